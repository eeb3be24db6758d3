//! The stones that are on the board when a game starts.

mod balanced;
mod quiet;
mod selfplay;

pub use balanced::Purpose;
use quiet::add_quiet_stone;
pub use selfplay::{BLOCK_GAMES, SelfPlayOpenings};

use crate::game::{Board, Rule, Setting};
use crate::grid::{Bits, Size};
use crate::runtime::{InvalidInput, Rng, SEARCH_NANOS, below};

#[derive(Debug, Clone)]
pub enum Opening {
    /// This many random stones inside `area`, none of which threatens to win.
    Random { stones: usize, area: Bits },
    /// A new one that a search finds level.
    Balanced(Purpose),
    /// One of these games, none of which is over.
    Listed(Vec<Board>),
}

impl Opening {
    /// `stones` random stones in a central square of at least five points a side and at least
    /// twice as many points as stones.
    pub fn random(rule: Rule, size: Size, stones: i64) -> Result<Self, InvalidInput> {
        // With short rows, more stones than this can hardly all be quiet.
        let quiet = rule.row_length() * (rule.row_length() - 1);
        let most = if rule.has_shapes() { size.area() / 3 } else { quiet.min(size.area() / 3) };
        let stones =
            usize::try_from(stones).ok().filter(|&stones| stones <= most).ok_or_else(|| {
                InvalidInput(format!(
                    "a random opening on {size} has 0 to {most} stones, not {stones}"
                ))
            })?;
        let is_roomy = |margin: &usize| (size.side() - 2 * margin).pow(2) >= (2 * stones).max(25);
        let margin = (0..size.side() / 2).rfind(is_roomy).unwrap_or(0);
        let inside = margin..size.side() - margin;
        let area = size.points().filter(|&point| {
            let (row, col) = size.row_col(point);
            inside.contains(&row) && inside.contains(&col)
        });
        Ok(Self::Random { stones, area: area.collect() })
    }

    pub fn listed(boards: Vec<Board>) -> Result<Self, InvalidInput> {
        if boards.is_empty() {
            return Err(InvalidInput("the list of openings is empty".into()));
        }
        if let Some(index) = boards.iter().position(Board::is_over) {
            return Err(InvalidInput(format!("opening {index} ends the game")));
        }
        Ok(Self::Listed(boards))
    }

    /// Roughly how long [`Self::set_up`] takes, to plan threads.
    pub const fn nanos(&self) -> usize {
        match self {
            Self::Balanced(_) => SEARCH_NANOS,
            Self::Random { stones, .. } => 100 + 200 * *stones,
            Self::Listed(_) => 100,
        }
    }

    /// The most moves that it can have.
    pub fn longest(&self, setting: Setting) -> usize {
        match self {
            Self::Balanced(_) => *balanced::cluster_stones(setting).end(),
            Self::Random { stones, .. } => *stones,
            Self::Listed(boards) => {
                boards.iter().map(|board| board.moves().len()).max().unwrap_or(0)
            }
        }
    }

    /// Replaces the game on `board` by an opening.
    pub fn set_up(&self, board: &mut Board, rng: &mut Rng) {
        match self {
            Self::Balanced(purpose) => {
                *board = balanced::find(Setting::of(board), *purpose, &balanced::CAREFUL, rng)
            }
            Self::Listed(openings) => board.copy_from(&openings[below(rng, openings.len())]),
            Self::Random { stones, area } => {
                board.clear();
                while board.moves().len() < *stones {
                    if !add_quiet_stone(board, area, rng) {
                        board.clear();
                    }
                }
            }
        }
    }
}
