//! The value of a position, without search.

use super::accumulator::sum_up;
use super::line_codes::CodeGrid;
use super::network::Network;
use super::short_rows;
use crate::game::Position;
use crate::grid::with_simd;
use crate::patterns::threats::{Forcing, Situation};
use crate::runtime::InvalidInput;

/// The mover's value: exactly 1 or -1 if the game is over, or one threat decides it.
pub fn evaluate(position: Position<'_>) -> Result<f32, InvalidInput> {
    evaluate_with(position, None)
}

/// [`evaluate`], with another `network` than the built-in one if that is given.
pub fn evaluate_with(
    position: Position<'_>,
    network: Option<&Network>,
) -> Result<f32, InvalidInput> {
    let Position { stones, rule, turn, .. } = position;
    if let Some(winner) = stones.winner(rule)? {
        return Ok((winner.sign() * turn.color.sign()).into());
    }
    if !rule.has_shapes() {
        return Ok(short_rows::value(position));
    }
    let network = network.unwrap_or_else(|| Network::built_in(rule));
    Ok(result(position).unwrap_or_else(|| {
        with_simd!(simd => {
            let sums = sum_up(simd, network, stones, &CodeGrid::of(simd, stones), |_, _| {});
            network.value(simd, &sums, turn)
        })
    }))
}

/// The result, if the mover wins at once or with a double threat, cannot stop the opponent's next
/// turn, or cannot move. Nobody must have won.
pub(super) fn result(position: Position<'_>) -> Option<f32> {
    match Forcing::of(position).situation {
        Situation::Decided(result, stones)
            if result >= 0 || stones <= position.stones_in_round() =>
        {
            Some(result as f32)
        }
        Situation::Free if position.open_points().is_empty() => Some(0.0),
        _ => None,
    }
}
