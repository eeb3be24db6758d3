//! The eight symmetries of the board.

use crate::error::InvalidInput;
use crate::point::{Point, Size};

/// Number `k` mirrors left to right if `k >= 4`, then turns anticlockwise `k % 4` times.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Symmetry(u8);

impl Symmetry {
    pub fn new(k: i64) -> Result<Self, InvalidInput> {
        match k {
            0..8 => Ok(Self(k as u8)),
            _ => Err(InvalidInput(format!("k must be from 0 to 7, not {k}"))),
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(Self)
    }

    /// Where a stone on `point` goes.
    pub fn apply(self, size: Size, point: Point) -> Point {
        let last = size.side() - 1;
        let (mut row, mut col) = size.row_col(point);
        if self.0 >= 4 {
            col = last - col;
        }
        for _ in 0..self.0 % 4 {
            (row, col) = (last - col, row);
        }
        size.at(row, col)
    }
}
