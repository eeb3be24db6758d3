//! How likely the network thinks each move.

use super::evaluate::result;
use super::evaluation::Evaluation;
use super::network::{LOGIT_UNIT, MOST_SCORE, Network, SCORE_UNIT};
use super::short_rows;
use crate::game::Position;
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Forcing, Situation, Tactics, blocking_points};
use crate::runtime::InvalidInput;

/// The likeliest moves share their probability anew, by the scores that they lead to: at most so
/// many, whose logits are this near the best.
const COMPARED: usize = 5;
const COMPARED_GAP: i32 = 3 * LOGIT_UNIT;
/// What a logit gains for a lead of 1 in `atanh(value)`.
const SCORE_WEIGHT: f32 = 3.0;

/// Writes a logit for each of the `open` points, and returns what `evaluate` does. Nobody must have
/// won.
pub fn logits_and_value(position: Position<'_>, open: &Bits, logits: &mut [f32]) -> f32 {
    if !position.rule.has_shapes() {
        short_rows::write_logits(position, open, logits);
        return short_rows::value(position);
    }
    let evaluation = &mut Evaluation::new(position, Network::built_in(position.rule));
    write_logits(evaluation, open, logits);
    result(position).unwrap_or_else(|| evaluation.value())
}

fn write_logits(evaluation: &mut Evaluation, open: &Bits, logits: &mut [f32]) {
    let size = evaluation.position().stones.size();
    // The network tells points apart only by the stones that they see.
    if evaluation.position().stones.is_empty() {
        return open.iter().for_each(|point| logits[point.index()] = -size.off_centre(point) / 4.0);
    }
    let mut ranked = Vec::with_capacity(size.area());
    evaluation.score_and_policy(open, &mut ranked);
    for &(logit, point) in &ranked {
        logits[point.index()] = logit as f32 / LOGIT_UNIT as f32;
    }
    let likeliest = likeliest(ranked);
    if likeliest.len() > 1 && !matches!(Tactics::of(evaluation.position()), Tactics::Win(_)) {
        let before = log_of_total(&likeliest, logits);
        for &point in &likeliest {
            let score = score_after(evaluation, point);
            logits[point.index()] += SCORE_WEIGHT * score as f32 / SCORE_UNIT as f32;
        }
        let gain = log_of_total(&likeliest, logits) - before;
        likeliest.iter().for_each(|point| logits[point.index()] -= gain as f32);
    }
}

/// Equal moves are all taken or all left, so that symmetric positions are treated alike.
fn likeliest(mut ranked: Vec<(i32, Point)>) -> Vec<Point> {
    let best = ranked.iter().map(|&(logit, _)| logit).max().unwrap_or(0);
    ranked.retain(|&(logit, _)| logit > best - COMPARED_GAP);
    ranked.sort_unstable_by_key(|&(logit, _)| -logit);
    let floor = ranked.get(COMPARED).map_or(i32::MIN, |&(logit, _)| logit);
    ranked.into_iter().filter(|&(logit, _)| logit > floor).map(|(_, point)| point).collect()
}

fn log_of_total(points: &[Point], logits: &[f32]) -> f64 {
    libm::log(points.iter().map(|point| libm::exp(logits[point.index()].into())).sum())
}

/// The mover's score once it has played `point`, and each block that leaves no choice has followed.
fn score_after(evaluation: &mut Evaluation, point: Point) -> i32 {
    let mover = evaluation.position().turn.color;
    evaluation.play(point);
    let score = match Forcing::of(evaluation.position()).situation {
        Situation::Decided(result, stones) => result * (2 * MOST_SCORE - SCORE_UNIT * stones),
        Situation::Forced(stops) => match stops.only() {
            Some(block) => score_after(evaluation, block),
            None => evaluation.score().0,
        },
        _ => evaluation.score().0,
    };
    let sign = if evaluation.position().turn.color == mover { 1 } else { -1 };
    evaluation.undo();
    sign * score
}

/// Writes a probability for each point, or all 0 if the game is over. Where the mover can win, or
/// can stop a win or else a part of one, no other move gets any.
pub fn priors(position: Position<'_>, out: &mut [f32]) -> Result<(), InvalidInput> {
    if position.stones.winner(position.rule)?.is_some() {
        out.fill(0.0);
        return Ok(());
    }
    let urgent = match Tactics::of(position) {
        Tactics::Block(stops) if stops.is_empty() => blocking_points(position),
        Tactics::Win(points) | Tactics::Block(points) => Some(points),
        Tactics::Free => None,
    };
    let points = urgent.unwrap_or_else(|| position.open_points());
    if position.rule.has_shapes() {
        write_logits(
            &mut Evaluation::new(position, Network::built_in(position.rule)),
            &points,
            out,
        );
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
