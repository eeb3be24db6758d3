//! The four directions of a board, as shifts of its bits.

use super::{Bits, Lanes, Set};
use crate::grid::{Point, Size};

/// One direction on a board of one size.
///
/// The slow part of a shift is carrying bits between words, and all shifts of one set share that.
/// So it pays to take one step and two from the same set, rather than each from the last.
pub struct Axis {
    /// The difference between the actions of neighbouring points.
    pub step: u32,
    // A shift wraps from one row into the next; these masks cut off what wrapped.
    has_next: Bits,
    has_second: Bits,
    has_previous: Bits,
    has_second_previous: Bits,
}

pub struct Geometry {
    pub points: Bits,
    /// Horizontal, vertical, down to the right, down to the left.
    pub axes: [Axis; 4],
}

const SIZES: usize = Size::MAX - Size::MIN + 1;

static GEOMETRIES: [Geometry; SIZES] = {
    let mut all = [const { Geometry::new(0) }; SIZES];
    let mut i = 0;
    while i < SIZES {
        all[i] = Geometry::new((Size::MIN + i) as isize);
        i += 1;
    }
    all
};

impl Geometry {
    pub const USUAL: &Self = &Self::new(Size::USUAL.side() as isize);

    #[inline(always)]
    pub fn of(size: Size) -> &'static Self {
        &GEOMETRIES[size.side() - Size::MIN]
    }

    const fn new(side: isize) -> Self {
        Self {
            points: reaching(side, 0, 0),
            axes: [
                Axis::new(side, 0, 1),
                Axis::new(side, 1, 0),
                Axis::new(side, 1, 1),
                Axis::new(side, 1, -1),
            ],
        }
    }
}

/// The points from which a move by `down` and `right` stays on the board.
const fn reaching(side: isize, down: isize, right: isize) -> Bits {
    let mut bits = Bits::EMPTY;
    let mut action = 0;
    while action < side * side {
        let (row, col) = (action / side + down, action % side + right);
        if 0 <= row && row < side && 0 <= col && col < side {
            bits.insert(Point::new(action as usize));
        }
        action += 1;
    }
    bits
}

impl Axis {
    const fn new(side: isize, down: isize, right: isize) -> Self {
        Self {
            step: (down * side + right) as u32,
            has_next: reaching(side, down, right),
            has_second: reaching(side, 2 * down, 2 * right),
            has_previous: reaching(side, -down, -right),
            has_second_previous: reaching(side, -2 * down, -2 * right),
        }
    }

    /// The points whose next point is in `set`.
    #[inline(always)]
    pub fn next_in<L: Lanes>(&self, lanes: L, set: L::Set) -> L::Set {
        set.lower(self.step) & lanes.load(&self.has_next)
    }

    /// The points whose next point but one is in `set`.
    #[inline(always)]
    pub fn second_in<L: Lanes>(&self, lanes: L, set: L::Set) -> L::Set {
        set.lower(2 * self.step) & lanes.load(&self.has_second)
    }

    /// The points whose previous point is in `set`.
    #[inline(always)]
    pub fn previous_in<L: Lanes>(&self, lanes: L, set: L::Set) -> L::Set {
        set.raise(self.step) & lanes.load(&self.has_previous)
    }

    /// The points whose previous point but one is in `set`.
    #[inline(always)]
    pub fn second_previous_in<L: Lanes>(&self, lanes: L, set: L::Set) -> L::Set {
        set.raise(2 * self.step) & lanes.load(&self.has_second_previous)
    }

    /// The points next to one of `set` in this direction, on either side.
    #[inline(always)]
    pub fn beside<L: Lanes>(&self, lanes: L, set: L::Set) -> L::Set {
        self.next_in(lanes, set) | self.previous_in(lanes, set)
    }

    /// All points of the stretches of `length` (4 to 6) that begin at `starts`. The stretches
    /// must lie on the board.
    #[inline(always)]
    pub fn cover<S: Set>(&self, starts: S, length: usize) -> S {
        let two = starts | starts.raise(self.step);
        let three = two | starts.raise(2 * self.step);
        let four = two | two.raise(2 * self.step);
        match length {
            4 => four,
            5 => three | three.raise(2 * self.step),
            _ => four | four.raise(2 * self.step),
        }
    }

    /// The starts of the stretches of five that hold one of `points`. Some may wrap round the edge.
    #[inline(always)]
    pub fn starts_through<S: Set>(&self, points: S) -> S {
        let two = points | points.lower(self.step);
        let four = two | two.lower(2 * self.step);
        four | four.lower(self.step)
    }

    /// The point `steps` further on, which must be on the board.
    #[inline(always)]
    pub fn advance(&self, point: Point, steps: usize) -> Point {
        Point::new(point.index() + steps * self.step as usize)
    }

    /// The `length` points from `start` on, which must be on the board.
    #[inline(always)]
    pub fn stretch(&self, start: Point, length: usize) -> impl Iterator<Item = Point> {
        (0..length).map(move |steps| self.advance(start, steps))
    }

    /// The point before `point`, if there is one.
    pub fn previous(&self, point: Point) -> Option<Point> {
        let before = || Point::new(point.index() - self.step as usize);
        self.has_previous.contains(point).then(before)
    }

    /// The point after `point`, if there is one.
    pub fn next(&self, point: Point) -> Option<Point> {
        self.has_next.contains(point).then(|| self.advance(point, 1))
    }
}
