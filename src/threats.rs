//! Wins that are one turn away, and the stones that stop them.

use crate::board::Board;
use crate::color::Color;
use crate::lines::{Bits, Geometry};

/// A window that its owner can fill.
struct Threat {
    gaps: Bits,
    /// Where an opposing stone ends it: the gaps and, in caro, perhaps a point just outside.
    stops: Bits,
}

/// The windows of `color` that lack at most `stones` stones.
fn threats(board: &Board, color: Color, stones: u8) -> Vec<Threat> {
    let (placed, goal) = (board.stones(), board.rule().goal(color));
    let Some(starts) = placed.windows(goal, color, stones.into()) else {
        return Vec::new();
    };
    let is_empty = |&point: &_| !placed.is_occupied(point);
    let mut threats = Vec::new();
    for (axis, starts) in Geometry::of(board.size()).axes.iter().zip(&starts) {
        for start in starts.iter() {
            let gaps: Bits = axis.stretch(start, goal.length()).filter(is_empty).collect();
            let ends = [axis.previous(start), axis.next(axis.advance(start, goal.length() - 1))];
            let ends = ends.into_iter().flatten();
            let half_blocked = ends.clone().any(|end| placed.of(!color).contains(end));
            let stops = match goal.can_be_blocked() && half_blocked {
                true => gaps | ends.filter(is_empty).collect(),
                false => gaps,
            };
            threats.push(Threat { gaps, stops });
        }
    }
    threats
}

/// The points that win for the side to move during this turn, with the fewest stones. They are
/// all legal: in Renju a five outranks every foul.
pub fn winning_points(board: &Board) -> Option<Bits> {
    let threats = threats(board, board.turn().color, board.turn().stones_left);
    let fewest = threats.iter().map(|threat| threat.gaps.len()).min()?;
    let nearest = threats.iter().filter(|threat| threat.gaps.len() == fewest);
    Some(nearest.fold(Bits::EMPTY, |points, threat| points | threat.gaps))
}

/// If the opponent threatens to win next turn, the legal points that best stop it: those that
/// begin a full defence with the fewest stones, or else any that stop part of it.
pub fn blocking_points(board: &Board) -> Option<Bits> {
    let turn = board.turn();
    let threats = threats(board, !turn.color, board.rule().stones_per_turn());
    if threats.is_empty() {
        return None;
    }
    let legal = board.legal();
    let stopping_some =
        legal & threats.iter().fold(Bits::EMPTY, |some, threat| some | threat.stops);
    let stopping_all = |threats: &mut dyn Iterator<Item = &Threat>| {
        threats.fold(legal, |common, threat| common & threat.stops)
    };
    let mut best = stopping_all(&mut threats.iter());
    if best.is_empty() && turn.stones_left > 1 {
        let leaves_one_stop = |&point: &_| {
            !stopping_all(&mut threats.iter().filter(|threat| !threat.stops.contains(point)))
                .is_empty()
        };
        best = stopping_some.iter().filter(leaves_one_stop).collect();
    }
    [best, stopping_some].into_iter().find(|points| !points.is_empty())
}

/// The points to which a sensible move is limited: a win, or else a block.
pub fn urgent_points(board: &Board) -> Option<Bits> {
    winning_points(board).or_else(|| blocking_points(board))
}
