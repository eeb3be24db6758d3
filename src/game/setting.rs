//! Which game is played.

use std::fmt;

use super::{Board, Rule};
use crate::grid::Size;

/// A rule, and a size that suits it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Setting {
    pub rule: Rule,
    pub size: Size,
}

impl Setting {
    pub const fn of(board: &Board) -> Self {
        Self { rule: board.rule(), size: board.size() }
    }

    pub const fn empty_board(self) -> Board {
        Board::new(self.rule, self.size)
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} on {}", self.rule.name(), self.size)
    }
}
