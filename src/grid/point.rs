//! Board sizes, points and the names of points.

use std::fmt;

use crate::runtime::{InvalidInput, excerpt};

/// The side length of a square board.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size(u8);

/// A point as its action, `row * size + col`, with row 0 at the top.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point(u16);

/// A point as people write it: `h8`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Name {
    col: u8,
    rank: u8,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadPoint {
    #[error("cannot read {0:?} as a point; write a column letter and a row number, like \"h8\"")]
    Unreadable(String),
    #[error("a pass is not a point, and has no action")]
    Pass,
    #[error("{0} is off the {1} board")]
    OffBoard(String, Size),
}

impl Point {
    pub const fn new(index: usize) -> Self {
        Self(index as u16)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl Size {
    pub const MIN: usize = 3;
    /// One column for each letter.
    pub const MAX: usize = 26;
    /// The tournament board of the five-in-a-row games.
    pub const USUAL: Self = Self(15);

    pub fn new(side: i64) -> Result<Self, InvalidInput> {
        let (min, max) = (Self::MIN as i64, Self::MAX as i64);
        if (min..=max).contains(&side) {
            Ok(Self(side as u8))
        } else {
            Err(InvalidInput(format!("the board size must be from {min} to {max}, not {side}")))
        }
    }

    pub const fn side(self) -> usize {
        self.0 as usize
    }

    pub const fn area(self) -> usize {
        self.side() * self.side()
    }

    pub fn points(self) -> impl Iterator<Item = Point> {
        (0..self.area()).map(Point::new)
    }

    pub const fn at(self, row: usize, col: usize) -> Point {
        Point::new(row * self.side() + col)
    }

    pub const fn row_col(self, point: Point) -> (usize, usize) {
        let side = self.0 as u16;
        ((point.0 / side) as usize, (point.0 % side) as usize)
    }

    /// The square of the point's distance from the middle of the board.
    pub fn off_centre(self, point: Point) -> f32 {
        let (row, col) = self.row_col(point);
        [row, col].map(|at| (at as f32 - (self.side() - 1) as f32 / 2.0).powi(2)).iter().sum()
    }

    pub fn name(self, point: Point) -> Name {
        let (row, col) = self.row_col(point);
        Name { col: col as u8, rank: (self.side() - row) as u8 }
    }

    #[inline]
    pub fn action(self, action: i64) -> Result<Point, BadPoint> {
        if (0..self.area() as i64).contains(&action) {
            Ok(Point::new(action as usize))
        } else {
            Err(BadPoint::OffBoard(format!("action {action}"), self))
        }
    }

    /// The points of many actions, or the place of the first bad one.
    pub fn actions<T: Copy + Into<i64>>(
        self,
        actions: &[T],
    ) -> Result<Vec<Point>, (usize, BadPoint)> {
        let actions = actions.iter().map(|&action| action.into());
        // Without branches, so that the usual case is vectorised.
        let signs = actions.clone().fold(0, |signs, action| {
            signs | action | (self.area() as i64 - 1).wrapping_sub(action)
        });
        if signs >= 0 {
            return Ok(actions.map(|action| Point(action as u16)).collect());
        }
        let checked = |(index, action)| self.action(action).map_err(|error| (index, error));
        actions.enumerate().map(checked).collect()
    }

    pub fn pair(self, row: i64, col: i64) -> Result<Point, BadPoint> {
        let range = 0..self.side() as i64;
        if range.contains(&row) && range.contains(&col) {
            Ok(self.at(row as usize, col as usize))
        } else {
            Err(BadPoint::OffBoard(format!("({row}, {col})"), self))
        }
    }

    /// Reads one name, in either letter case.
    pub fn parse(self, name: &str) -> Result<Point, BadPoint> {
        let name = name.trim();
        let letter = match name.as_bytes() {
            [letter, digits @ ..]
                if letter.is_ascii_alphabetic()
                    && !digits.is_empty()
                    && digits.iter().all(u8::is_ascii_digit) =>
            {
                letter.to_ascii_lowercase()
            }
            _ if name.eq_ignore_ascii_case("pass") => return Err(BadPoint::Pass),
            _ => return Err(BadPoint::Unreadable(excerpt(name))),
        };
        let rank = name[1..].parse().unwrap_or(i64::MAX);
        self.pair(self.side() as i64 - rank, i64::from(letter - b'a'))
            .map_err(|_| BadPoint::OffBoard(excerpt(name), self))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{0}x{0}", self.0)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", char::from(b'a' + self.col), self.rank)
    }
}
