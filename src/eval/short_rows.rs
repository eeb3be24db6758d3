//! Judging by counting windows: for rows of three and four, which have no shapes and no weights,
//! and to order the last moves of any game.

use super::summary::{MOST_SCORE, SCORE_UNIT, value_of};
use crate::game::{Color, Position};
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Tactics, Window, windows};

/// What a window is worth by the stones that it lacks: little with none in it, most with one to go.
const WORTH: [i32; 5] = [0, 16, 6, 2, 1];
/// Having the move is worth about as much as a stone in four windows.
const TEMPO: i32 = 8;
/// The lead whose value is `tanh(1)`.
const CLEAR_LEAD: i32 = 64;
/// The promise that is worth one logit.
const LOGIT_PROMISE: f32 = 16.0;

/// The mover's value, which is its result if this turn or the next settles that. Nobody must have won.
pub fn value(position: Position<'_>) -> f32 {
    let draw = position.stones.empty_points().is_empty().then_some(0.0);
    Tactics::of(position).result().or(draw).unwrap_or_else(|| value_of(score(position)))
}

/// Writes a logit for each of `points`.
pub fn write_logits(position: Position<'_>, points: &Bits, logits: &mut [f32]) {
    let promise = promise(position);
    points.iter().for_each(|point| logits[point.index()] = promise(point) as f32 / LOGIT_PROMISE);
}

/// The mover's score. The rule must have no shapes.
pub fn score(position: Position<'_>) -> i32 {
    let Position { stones, rule, turn, .. } = position;
    let [own, opposing] = [turn.color, !turn.color].map(|color| {
        let mut total = 0;
        // The windows that lack at most so many stones include those that lack fewer.
        for lacking in 1..=rule.row_length() {
            let starts = stones.windows(rule.goal(color), color, lacking);
            let count: usize = starts.iter().flatten().map(|starts| starts.len()).sum();
            let next = if lacking < rule.row_length() { WORTH[lacking + 1] } else { 0 };
            total += count as i32 * (WORTH[lacking] - next);
        }
        total
    });
    ((own + TEMPO.min(own) - opposing) * SCORE_UNIT / CLEAR_LEAD).clamp(-MOST_SCORE, MOST_SCORE)
}

/// For each point, the worth of the windows that a stone there would add to or end. It is 0 for a
/// point that can be part of no winning row.
pub fn promise(Position { stones, rule, turn, .. }: Position<'_>) -> impl Fn(Point) -> i32 + use<> {
    let mut promise = vec![0; stones.size().area()];
    for color in Color::ALL {
        let weight = if color == turn.color { 5 } else { 4 };
        for Window { gaps, .. } in windows(stones, rule, color, rule.row_length().min(4) as u8) {
            gaps.iter().for_each(|gap| promise[gap.index()] += weight * WORTH[gaps.len()]);
        }
    }
    move |point| promise[point.index()]
}
