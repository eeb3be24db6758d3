//! The value of a position, without search.

use super::evaluation::Evaluation;
use super::network::Network;
use super::short_rows;
use crate::game::Position;
use crate::patterns::threats::{Forcing, Situation};
use crate::runtime::InvalidInput;

/// The mover's value: exactly 1 or -1 if the game is over, or one threat decides it. Without a
/// `network` it takes the built-in one.
pub fn evaluate(position: Position<'_>, network: Option<&Network>) -> Result<f32, InvalidInput> {
    let Position { stones, rule, turn, .. } = position;
    if let Some(winner) = stones.winner(rule)? {
        return Ok((winner.sign() * turn.color.sign()).into());
    }
    if !rule.has_shapes() {
        return Ok(short_rows::value(position));
    }
    let network = Network::or_built_in(network, rule);
    Ok(forced_result(position)
        .unwrap_or_else(|| Evaluation::new(position, network).judge().value()))
}

/// The result, if the mover wins at once or with a double threat, cannot stop the opponent's next
/// turn, or cannot move. The rule must have shapes, and nobody must have won.
pub fn forced_result(position: Position<'_>) -> Option<f32> {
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
