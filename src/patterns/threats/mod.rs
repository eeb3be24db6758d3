//! Wins that are one turn away, and the stones that stop them.

pub mod fives;
mod forcing;
mod windows;

pub use forcing::{Forcing, Situation, points_of_order};
pub use windows::{Window, common_stops, defences, surviving, threats, windows};

use crate::game::{Board, Position, Turn, renju};
use crate::grid::{Bits, Lanes, Set, with_lanes};

/// What the next turn of each side settles, in a game that nobody has won.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tactics {
    /// The mover wins during this turn, soonest by these points. They are all legal: in Renju a
    /// five outranks every foul.
    Win(Bits),
    /// The opponent threatens to win, and these legal points belong to a full defence. If there
    /// are none, every move loses.
    Block(Bits),
    Free,
}

impl Tactics {
    pub fn of(position: Position<'_>) -> Self {
        Self::with_knowledge(position, true)
    }

    /// [`Self::of`], after a stone that left standing no threat of the side that is now to move.
    pub fn after_safe_move(position: Position<'_>) -> Self {
        Self::with_knowledge(position, false)
    }

    #[inline(always)]
    fn with_knowledge(position: Position<'_>, may_win: bool) -> Self {
        let found = match position.rule.row_length() {
            5 => Self::by_sets(position, may_win),
            _ => Self::by_windows(position),
        };
        match found {
            Self::Block(stops) => Self::Block(position.allowed(stops)),
            found => found,
        }
    }

    /// The mover's result, if it is settled.
    pub fn result(&self) -> Option<f32> {
        match self {
            Self::Win(_) => Some(1.0),
            Self::Block(stops) if stops.is_empty() => Some(-1.0),
            _ => None,
        }
    }

    fn by_sets(position: Position<'_>, may_win: bool) -> Self {
        let Position { stones, rule, turn: Turn { color, .. }, .. } = position;
        with_lanes!(stones.size(), lanes => {
            let mut sides = [lanes.load(stones.of(color)), lanes.load(stones.of(!color))];
            for side in [color, !color] {
                let starts = match sides[0].count() {
                    ..4 => [lanes.none(); 4],
                    _ if side == color && !may_win => [lanes.none(); 4],
                    _ => fives::window_starts(lanes, rule.goal(side), sides[0], sides[1], 1),
                };
                if (starts[0] | starts[1] | starts[2] | starts[3]).any() {
                    let fives = fives::covered(lanes, &starts) - sides[0];
                    return match side == color {
                        true => Self::Win(fives.bits()),
                        false => Self::Block(fives::stops(lanes, rule, side, sides, fives).bits()),
                    };
                }
                sides.reverse();
            }
            Self::Free
        })
    }

    fn by_windows(Position { stones, rule, turn, .. }: Position<'_>) -> Self {
        let own = windows(stones, rule, turn.color, turn.stones_left);
        if let Some(fewest) = own.iter().map(|window| window.gaps.len()).min() {
            let nearest = own.iter().filter(|window| window.gaps.len() == fewest);
            return Self::Win(nearest.flat_map(|window| window.gaps.iter().copied()).collect());
        }
        match threats(stones, rule, !turn.color) {
            threats if threats.is_empty() => Self::Free,
            threats => Self::Block(defences(&threats, turn.stones_left)),
        }
    }
}

/// Whether the mover wins by one of `doubles`: points that leave the opponent no win and make two
/// threats that one stone cannot stop. The point must be legal, and so must some reply, since a
/// side that cannot move has drawn.
fn wins_by_double_threat(position: Position<'_>, doubles: Bits) -> bool {
    let Position { stones, rule, turn, .. } = position;
    let leaves_a_reply = |point| {
        let mut stones = *stones;
        stones.place(point, turn.color);
        !(stones.empty_points() - renju::forbidden_points(&stones)).is_empty()
    };
    match rule.restricts(!turn.color) && !renju::has_room(stones) {
        true => doubles.iter().any(leaves_a_reply),
        false => !position.allowed(doubles).is_empty(),
    }
}

/// The points of [`Tactics::Win`].
pub fn winning_points(board: &Board) -> Option<Bits> {
    match Tactics::of(board.position()) {
        Tactics::Win(points) => Some(points),
        _ => None,
    }
}

/// If the opponent threatens to win next turn, the legal points that best stop it: those that
/// begin a full defence with the fewest stones, or else any that stop part of it. Nobody must have
/// won.
pub fn blocking_points(position: Position<'_>) -> Option<Bits> {
    let Position { stones, rule, turn, .. } = position;
    let threats = threats(stones, rule, !turn.color);
    if threats.is_empty() {
        return None;
    }
    let (legal, partial) =
        (position.open_points(), threats.iter().flat_map(Window::stops).collect());
    let full = (1..=turn.stones_left).map(|stones| defences(&threats, stones));
    full.chain([partial]).map(|points| points & legal).find(|points| !points.is_empty())
}

/// The points to which a sensible move is limited: a win, or else a block.
pub fn urgent_points(board: &Board) -> Option<Bits> {
    match Tactics::of(board.position()) {
        Tactics::Win(points) => Some(points),
        Tactics::Block(stops) if board.turn().stones_left == 1 && !stops.is_empty() => Some(stops),
        Tactics::Block(_) => blocking_points(board.position()),
        Tactics::Free => None,
    }
}
