//! How likely the network thinks each move.

use super::evaluation::Evaluation;
use super::network::Network;
use super::short_rows;
use super::summary::{MOST_SCORE, SCORE_UNIT};
use crate::game::Position;
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Forcing, Situation, Tactics, blocking_points};
use crate::runtime::InvalidInput;

/// In [`priors`] the likeliest moves share their probability anew, by the scores that they lead to:
/// at most so many, whose logits are this near the best.
const COMPARED: usize = 5;
const COMPARED_GAP: f32 = 3.0;
/// What a logit gains for a lead of 1 in `atanh(value)`.
const SCORE_WEIGHT: f32 = 3.0;

/// Writes a logit for each of the `open` points, and returns the mover's value, both with no regard
/// to threats. Without a `network` it takes the built-in one. They mean nothing if somebody has won.
pub fn logits_and_value(
    position: Position<'_>,
    network: Option<&Network>,
    open: &Bits,
    logits: &mut [f32],
) -> f32 {
    if !position.rule.has_shapes() {
        short_rows::write_logits(position, open, logits);
        return short_rows::value(position);
    }
    let network = Network::or_built_in(network, position.rule);
    Evaluation::new(position, network).write_logits(open, logits).value()
}

/// Writes a probability for each point, or all 0 if the game is over. Where the mover can win, or
/// can stop a win or else a part of one, no other move gets any.
pub fn priors(
    position: Position<'_>,
    network: Option<&Network>,
    out: &mut [f32],
) -> Result<(), InvalidInput> {
    if position.stones.winner(position.rule)?.is_some() {
        out.fill(0.0);
        return Ok(());
    }
    let tactics = Tactics::of(position);
    let urgent = match tactics {
        Tactics::Block(stops) if stops.is_empty() => blocking_points(position),
        Tactics::Win(points) | Tactics::Block(points) => Some(points),
        Tactics::Free => None,
    };
    let points = urgent.unwrap_or_else(|| position.open_points());
    if position.rule.has_shapes() {
        let network = Network::or_built_in(network, position.rule);
        let evaluation = &mut Evaluation::new(position, network);
        evaluation.write_logits(&points, out);
        if !matches!(tactics, Tactics::Win(_)) && !position.stones.is_empty() {
            compare(evaluation, &likeliest(&points, out), out);
        }
    } else {
        short_rows::write_logits(position, &points, out);
    }
    let best = points.iter().map(|point| out[point.index()]).fold(f32::MIN, f32::max);
    for (index, cell) in out.iter_mut().enumerate() {
        *cell = if points.contains(Point::new(index)) { libm::expf(*cell - best) } else { 0.0 };
    }
    let total: f64 = out.iter().copied().map(f64::from).sum();
    points.iter().for_each(|point| out[point.index()] /= total as f32);
    Ok(())
}

/// Equal moves are all taken or all left, so that symmetric positions are treated alike.
fn likeliest(points: &Bits, logits: &[f32]) -> Vec<Point> {
    let logit = |point: &Point| logits[point.index()];
    let best = points.iter().map(|point| logit(&point)).fold(f32::MIN, f32::max);
    let mut near: Vec<_> =
        points.iter().filter(|point| logit(point) > best - COMPARED_GAP).collect();
    near.sort_unstable_by(|a, b| logit(b).total_cmp(&logit(a)));
    let floor = near.get(COMPARED).map_or(f32::MIN, logit);
    near.retain(|point| logit(point) > floor);
    near
}

/// Shares the probability of some `points` anew.
fn compare(evaluation: &mut Evaluation, points: &[Point], logits: &mut [f32]) {
    if points.len() < 2 {
        return;
    }
    let best = f64::from(logits[points[0].index()]);
    let log_of_total = |logits: &[f32]| {
        libm::log(
            points.iter().map(|point| libm::exp(f64::from(logits[point.index()]) - best)).sum(),
        )
    };
    let before = log_of_total(logits);
    for &point in points {
        let score = score_after(evaluation, point);
        logits[point.index()] += SCORE_WEIGHT * score as f32 / SCORE_UNIT as f32;
    }
    let gain = log_of_total(logits) - before;
    points.iter().for_each(|point| logits[point.index()] -= gain as f32);
}

/// The mover's score once it has played `point`, and each block that leaves no choice has followed.
fn score_after(evaluation: &mut Evaluation, point: Point) -> i32 {
    let mover = evaluation.position().turn.color;
    evaluation.play(point);
    let score = match Forcing::of(evaluation.position()).situation {
        Situation::Decided(result, stones) => result * (2 * MOST_SCORE - SCORE_UNIT * stones),
        Situation::Forced(stops) => match stops.only() {
            Some(block) => score_after(evaluation, block),
            None => evaluation.judge().guess().score,
        },
        _ if evaluation.position().open_points().is_empty() => 0,
        _ => evaluation.judge().guess().score,
    };
    let sign = if evaluation.position().turn.color == mover { 1 } else { -1 };
    evaluation.undo();
    sign * score
}
