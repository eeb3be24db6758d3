//! The built-in players.

mod blocker;
mod engine;
mod greedy;
mod opening_player;
mod player;
mod short_rows;

pub use engine::Engine;
pub use opening_player::OpeningPlayer;
pub use player::{Kind, Player, move_seed};

use crate::game::Board;
use crate::grid::{Bits, Lanes, Point, Set, Size, with_lanes};
use crate::patterns::threats::urgent_points;
use crate::runtime::Rng;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Heuristic {
    Random,
    Blocker,
    Greedy,
}

impl Heuristic {
    pub const ALL: [Self; 3] = [Self::Random, Self::Blocker, Self::Greedy];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Blocker => "blocker",
            Self::Greedy => "greedy",
        }
    }

    /// Roughly how long one move takes, to plan threads.
    pub const fn nanos(self, size: Size) -> usize {
        match self {
            Self::Random => 30,
            Self::Blocker | Self::Greedy => 2 * size.area(),
        }
    }

    /// A legal move, or `None` once the game is over.
    pub fn choose(self, board: &Board, rng: &mut Rng) -> Option<Point> {
        if self == Self::Random || board.is_over() {
            return board.random_move(rng);
        }
        if board.stones().is_empty() {
            return centre(board.size()).choose(rng);
        }
        let urgent = urgent_points(board);
        if !board.rule().has_shapes() {
            let allowed = urgent.unwrap_or_else(|| board.legal());
            return match self {
                Self::Blocker => short_rows::blocker(board, allowed).choose(rng),
                _ => short_rows::greedy(board, allowed).choose(rng),
            };
        }
        with_lanes!(board.size(), lanes => {
            let allowed = match &urgent {
                Some(points) => lanes.load(points),
                None => board.legal_set(lanes),
            };
            let best = match self {
                Self::Blocker => blocker::best_points(lanes, board, allowed),
                _ => greedy::best_points(lanes, board, allowed),
            };
            best.bits().choose(rng)
        })
    }
}

/// The middle point, or the middle four.
fn centre(size: Size) -> Bits {
    let middle = [(size.side() - 1) / 2, size.side() / 2];
    middle.into_iter().flat_map(|row| middle.map(|col| size.at(row, col))).collect()
}
