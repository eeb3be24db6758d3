//! How likely the network thinks each move.

use super::evaluation::Evaluation;
use super::network::Network;
use super::short_rows;
use crate::game::Position;
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Tactics, blocking_points};
use crate::runtime::InvalidInput;

/// Writes a logit for each of the `open` points, and returns the mover's value, both with no regard
/// to threats. Without a `network` it takes the built-in one. Nobody must have won.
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
    let network = network.unwrap_or_else(|| Network::built_in(position.rule));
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
    let urgent = match Tactics::of(position) {
        Tactics::Block(stops) if stops.is_empty() => blocking_points(position),
        Tactics::Win(points) | Tactics::Block(points) => Some(points),
        Tactics::Free => None,
    };
    let points = urgent.unwrap_or_else(|| position.open_points());
    logits_and_value(position, network, &points, out);
    let best = points.iter().map(|point| out[point.index()]).fold(f32::MIN, f32::max);
    for (index, cell) in out.iter_mut().enumerate() {
        *cell = if points.contains(Point::new(index)) { libm::expf(*cell - best) } else { 0.0 };
    }
    let total: f64 = out.iter().copied().map(f64::from).sum();
    points.iter().for_each(|point| out[point.index()] /= total as f32);
    Ok(())
}
