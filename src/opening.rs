//! The stones that are on the board when a game starts.

use crate::board::Board;
use crate::error::InvalidInput;
use crate::lines::Bits;
use crate::point::{Point, Size};
use crate::random::{Rng, below};

#[derive(Debug, Clone)]
pub enum Opening {
    /// This many random stones inside `area`, none of which makes a four.
    Random { stones: usize, area: Bits },
    /// One of these legal move lists.
    Listed(Vec<Vec<Point>>),
}

impl Opening {
    /// `stones` random stones in a central square of at least five points a side and at least
    /// twice as many points as stones.
    pub fn random(size: Size, stones: i64) -> Result<Self, InvalidInput> {
        let most = size.area() / 3;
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

    /// The positions of `boards`, which must have been played from the empty board.
    pub fn listed(boards: &[Board]) -> Result<Self, InvalidInput> {
        if boards.is_empty() {
            return Err(InvalidInput("the list of openings is empty".into()));
        }
        if let Some(index) = boards.iter().position(Board::is_over) {
            return Err(InvalidInput(format!("opening {index} ends the game")));
        }
        Ok(Self::Listed(boards.iter().map(|board| board.moves().to_vec()).collect()))
    }

    /// Replaces the game on `board` by an opening.
    pub fn set_up(&self, board: &mut Board, rng: &mut Rng) {
        board.clear();
        match self {
            Self::Listed(openings) => {
                for &point in &openings[below(rng, openings.len())] {
                    board.play(point).expect("the opening was checked");
                }
            }
            Self::Random { stones, area } => {
                while board.moves().len() < *stones {
                    if !add_quiet_stone(board, area, rng) {
                        board.clear();
                    }
                }
            }
        }
    }
}

/// False if every legal point of `area` makes a four or ends the game.
fn add_quiet_stone(board: &mut Board, area: &Bits, rng: &mut Rng) -> bool {
    let (rule, color) = (board.rule(), board.turn().color);
    let mut untried = board.legal() & *area;
    while let Some(point) = untried.choose(rng) {
        board.play(point).expect("the point is legal");
        let threats =
            board.stones().windows(rule.goal(color), color, rule.stones_per_turn().into());
        if threats.is_none() && !board.is_over() {
            return true;
        }
        board.undo();
        untried.remove(point);
    }
    false
}
