//! The shapes that a stone would make on each empty point, where five in a row win.
//!
//! A window is known by its first point. All windows of one direction are judged at once, and the
//! verdicts are then spread over their points.

use super::{FIVE_LADDER, Shape};
use crate::game::{Color, Goal, Stones};
use crate::grid::{Axis, Lanes, Set, unroll};

/// One colour's windows in one direction.
pub struct Windows<S> {
    /// Entry `k` holds the points that have an own stone `k` steps ahead. It may wrap round the
    /// edge, which does no harm where a window fits.
    own: [S; 7],
    /// The windows with no opposing stone, and those of them that would win if filled.
    free: S,
    live: S,
    /// Entry `k` holds the windows with at least `k` stones on their last four points.
    tails: [S; 5],
    /// The live windows that could be the first, and the second, of two threats.
    firsts: S,
    seconds: S,
}

impl<S: Set> Windows<S> {
    #[inline(always)]
    pub fn new<L: Lanes<Set = S>>(
        lanes: L,
        stones: &Stones,
        (goal, color): (Goal, Color),
        axis: &Axis,
    ) -> Self {
        let (own, free) = (lanes.load(stones.of(color)), stones.free_for(lanes, color));
        let three = free & axis.next_in(lanes, free) & axis.second_in(lanes, free);
        let free = three & three.lower(2 * axis.step);
        let own = ahead(lanes, axis, own);
        let mut live = free;
        if goal.is_exact() {
            live = live - axis.previous_in(lanes, own[0]) - own[5];
        }
        let (mut firsts, mut seconds) = (live, live);
        if goal.can_be_blocked() {
            // With an opposing stone beyond one window, the stone that stops the other ends both.
            let opposing = lanes.load(stones.of(!color));
            firsts = live - axis.previous_in(lanes, opposing);
            seconds = live - ahead(lanes, axis, opposing)[5];
            live = firsts | seconds;
        }
        let [_, a, b, c, d, ..] = own;
        let (left, right) = ([a | b, a & b], [c | d, c & d]);
        let tails = [
            !lanes.none(),
            left[0] | right[0],
            left[1] | right[1] | left[0] & right[0],
            left[1] & right[0] | left[0] & right[1],
            left[1] & right[1],
        ];
        Self { own, free, live, tails, firsts, seconds }
    }

    /// The live windows that have at least `stones`, from 1 to 4.
    #[inline(always)]
    pub fn holding(&self, stones: usize) -> S {
        self.live & self.at_least(stones)
    }

    /// For each shape of the ladder, the points that fit it, whether or not they fit a better one.
    #[inline(always)]
    pub fn fitting(&self, none: S, axis: &Axis) -> [S; FIVE_LADDER.len()] {
        let (mut sets, pairs) = ([none; FIVE_LADDER.len()], self.pairs(axis));
        sets[Shape::ClosedTwo.index()] = axis.cover(self.holding(1), 5);
        sets[Shape::OpenTwo.index()] = self.open(axis, pairs, 2);
        // Early in a game most lines hold a single stone, and at any time few hold four.
        if (self.free & self.at_least(2)).any() {
            let [open_four, open_three] = self.open_by_long_wings(none, axis);
            sets[Shape::ClosedThree.index()] = axis.cover(self.holding(2), 5);
            sets[Shape::OpenThree.index()] = self.open(axis, pairs, 1) | open_three;
            sets[Shape::Four.index()] = axis.cover(self.holding(3), 5);
            sets[Shape::OpenFour.index()] = self.open(axis, pairs, 0) | open_four;
            if (self.free & self.at_least(4)).any() {
                let full_but_one = self.at_least(4) & self.own[5] | self.tails[4] & self.own[0];
                let sixes = self.free & self.free.lower(axis.step) & full_but_one;
                sets[Shape::Five.index()] = axis.cover(self.holding(4), 5);
                sets[Shape::Overline.index()] = axis.cover(sixes, 6);
            }
        }
        sets
    }

    /// The points that fit an open four.
    #[inline(always)]
    pub fn open_fours(&self, none: S, axis: &Axis) -> S {
        self.open(axis, self.pairs(axis), 0) | self.open_by_long_wings(none, axis)[0]
    }

    #[inline(always)]
    fn at_least(&self, stones: usize) -> S {
        self.tails[stones] | self.tails[stones - 1] & self.own[0]
    }

    /// Two windows through a point share a *core*, and each has a *wing* beyond it. They are two
    /// threats once the core is full and each wing lacks one stone. These are the first windows of
    /// the pairs with wings of one and of two:
    ///
    /// ```text
    /// . X X * X .        X . X * X . X
    /// [-------]          [-------]
    ///   [-------]            [-------]
    /// ```
    ///
    /// A wing's gap is next to the core, or else the pair is also one with shorter wings.
    #[inline(always)]
    fn pairs(&self, axis: &Axis) -> [S; 2] {
        let (next, next_but_one) =
            (self.seconds.lower(axis.step), self.seconds.lower(2 * axis.step));
        [self.firsts & next, self.firsts & next_but_one & self.own[0] & self.own[6]]
    }

    /// The cores of those `pairs` that a stone and `more` others would fill.
    #[inline(always)]
    fn open(&self, axis: &Axis, [short, long]: [S; 2], more: usize) -> S {
        let [_, _, a, b, c, ..] = self.own;
        let short = short & self.tails[3 - more];
        let either = short | [long & (a & b | c & (a | b)), long & (a | b | c), long][more];
        let last_three = either | either.raise(axis.step) | either.raise(2 * axis.step);
        (short | last_three.raise(axis.step)).raise(axis.step)
    }

    /// The open fours and the open threes that only wings of three or four make.
    ///
    /// ```text
    /// X X . X * . X X        X X X . * . X X X
    /// ```
    #[inline(always)]
    fn open_by_long_wings(&self, none: S, axis: &Axis) -> [S; 2] {
        let (own, step) = (&self.own, axis.step);
        let firsts = self.firsts & own[0] & own[1] & own[6];
        if !firsts.any() {
            return [none; 2];
        }
        let seconds = self.seconds.lower(2 * step);
        let firsts = firsts & own[6].lower(step);
        let threes = firsts & seconds.lower(step);
        let fours = firsts & seconds.lower(2 * step) & own[2] & own[6].lower(2 * step);
        let mut points = [threes & (own[3] | own[4]), threes];
        unroll!(index in [0, 1] {
            let starts = points[index].raise(step);
            points[index] = (starts | starts.raise(step)).raise(2 * step);
        });
        [points[0] | fours.raise(2 * step).raise(2 * step), points[1]]
    }
}

/// Entry `k` holds the points from which `set` is `k` steps ahead. A point at the start of a line is
/// ahead of none, so the entry after a window's last is exact too.
#[inline(always)]
fn ahead<L: Lanes>(lanes: L, axis: &Axis, set: L::Set) -> [L::Set; 7] {
    let mut ahead = [set; 7];
    ahead[1] = axis.next_in(lanes, set);
    unroll!(steps in [1, 3] {
        ahead[steps + 1] = ahead[steps].lower(axis.step);
        ahead[steps + 2] = ahead[steps].lower(2 * axis.step);
    });
    ahead[6] = ahead[5].lower(axis.step);
    ahead
}
