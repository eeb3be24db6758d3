//! The eight symmetries of the board.

use std::sync::OnceLock;

use crate::grid::{Bits, Point, Size};
use crate::runtime::{InvalidInput, Rng, below};

/// Number `k` mirrors left to right if `k >= 4`, then turns anticlockwise `k % 4` times.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Symmetry(u8);

impl Symmetry {
    pub const IDENTITY: Self = Self(0);

    pub fn new(k: i64) -> Result<Self, InvalidInput> {
        match k {
            0..8 => Ok(Self(k as u8)),
            _ => Err(InvalidInput(format!("k must be from 0 to 7, not {k}"))),
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(Self)
    }

    pub fn random(rng: &mut Rng) -> Self {
        Self(below(rng, 8) as u8)
    }

    /// A mirror image is its own inverse.
    pub const fn inverse(self) -> Self {
        if self.0 >= 4 { self } else { Self((4 - self.0) % 4) }
    }

    /// [`Self::apply`] for every point.
    pub fn table(self, size: Size) -> &'static [Point] {
        static TABLES: [OnceLock<Vec<Point>>; Size::MAX + 1] = [const { OnceLock::new() }; _];
        let moved = |symmetry: Self| size.points().map(move |point| symmetry.apply(size, point));
        let tables = TABLES[size.side()].get_or_init(|| Self::all().flat_map(moved).collect());
        &tables[usize::from(self.0) * size.area()..][..size.area()]
    }

    /// Where stones on `points` go.
    pub fn apply_to_all(self, size: Size, points: &Bits) -> Bits {
        let table = self.table(size);
        points.iter().map(|point| table[point.index()]).collect()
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
