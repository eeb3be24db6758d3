//! The shape that a stone would make on each empty point, for the whole board at once.

use std::ops::Index;

use super::{MOST_SHAPES, Shape, Windows, sixes};
use crate::game::{Color, Rule, Stones};
use crate::grid::{Axis, Lanes, Set, cells, unroll, with_lanes};

/// For each shape of a ladder, a set of empty points.
#[derive(Clone, Copy)]
pub struct ShapeSets<S>(pub [S; MOST_SHAPES]);

/// Two threatening shapes made by one stone, in different directions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DoubleThreat {
    DoubleFour,
    FourThree,
    DoubleThree,
}

impl DoubleThreat {
    pub const ALL: [Self; 3] = [Self::DoubleFour, Self::FourThree, Self::DoubleThree];

    pub const fn name(self) -> &'static str {
        match self {
            Self::DoubleFour => "double_four",
            Self::FourThree => "four_three",
            Self::DoubleThree => "double_three",
        }
    }
}

impl<S> Index<Shape> for ShapeSets<S> {
    type Output = S;

    #[inline(always)]
    fn index(&self, shape: Shape) -> &S {
        &self.0[shape.index()]
    }
}

impl<S: Set> ShapeSets<S> {
    #[inline(always)]
    pub fn none<L: Lanes<Set = S>>(lanes: L) -> Self {
        Self([lanes.none(); MOST_SHAPES])
    }

    /// Becomes what a stone of `color` would make along `axis`. No point is in two of the sets.
    /// The sets are written in place, because copying them would take a sixth as long as finding them.
    #[inline(always)]
    pub fn find<L: Lanes<Set = S>>(
        &mut self,
        lanes: L,
        stones: &Stones,
        (rule, color): (Rule, Color),
        axis: &Axis,
    ) {
        lanes.outlined(
            #[inline(always)]
            || match rule.row_length() {
                6 => self.rank(lanes, stones, sixes::fitting(lanes, stones, color, axis)),
                _ => {
                    let windows = Windows::new(lanes, stones, (rule.goal(color), color), axis);
                    self.rank(lanes, stones, windows.fitting(lanes.none(), axis));
                }
            },
        );
    }

    /// Gives each empty point the first shape that it fits.
    #[inline(always)]
    fn rank<L: Lanes<Set = S>, const N: usize>(&mut self, lanes: L, stones: &Stones, fits: [S; N]) {
        let mut unclassed = stones.empty(lanes);
        unroll!(index in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14] {
            if let Some(&fitting) = fits.get(index) {
                if let Some(before) = usize::checked_sub(index, 1) {
                    unclassed = unclassed - fits[before];
                }
                self.0[index] = fitting & unclassed;
            }
        });
    }

    /// Each point's code, as a set for each binary digit: 0, or 1 + its place in the ladder.
    #[inline(always)]
    fn digits<L: Lanes<Set = S>>(&self, lanes: L) -> [S; 4] {
        let mut digits = [lanes.none(); 4];
        unroll!(digit in [0, 1, 2, 3] {
            for index in 0..MOST_SHAPES {
                if (index + 1) >> digit & 1 == 1 {
                    digits[digit] = digits[digit] | self.0[index];
                }
            }
        });
        digits
    }

    /// The points that threaten to win on the next turn.
    #[inline(always)]
    fn fours(&self, rule: Rule) -> S {
        use Shape::*;
        match rule.row_length() {
            6 => self[LiveFive] | self[SleepingFive] | self[LiveFour] | self[SleepingFour],
            _ => self[OpenFour] | self[Four],
        }
    }

    /// The points that threaten to make two threats at once.
    #[inline(always)]
    fn threes(&self, rule: Rule) -> S {
        self[if rule.row_length() == 6 { Shape::LiveThree } else { Shape::OpenThree }]
    }
}

/// What a stone would make in the directions that have been added so far.
pub struct Combined<S> {
    pub any: ShapeSets<S>,
    double_four: S,
    double_three: S,
}

impl<S: Set> Combined<S> {
    #[inline(always)]
    pub fn none<L: Lanes<Set = S>>(lanes: L) -> Self {
        Self { any: ShapeSets::none(lanes), double_four: lanes.none(), double_three: lanes.none() }
    }

    /// The shapes of `color` in all directions. `meanwhile` is called before each of the four.
    #[inline(always)]
    pub fn of<L: Lanes<Set = S>>(
        lanes: L,
        stones: &Stones,
        (rule, color): (Rule, Color),
        mut meanwhile: impl FnMut(),
    ) -> Self {
        let (mut all, mut found) = (Self::none(lanes), ShapeSets::none(lanes));
        if rule.row_length() == 6 {
            let mut found = ShapeSets::none(lanes);
            for axis in &lanes.geometry().axes {
                meanwhile();
                found.find(lanes, stones, (rule, color), axis);
                all.add(&found, Rule::Connect6);
            }
            return all;
        }
        // Without the call that `find` makes, the sets stay in registers.
        for axis in &lanes.geometry().axes {
            meanwhile();
            let windows = Windows::new(lanes, stones, (rule.goal(color), color), axis);
            found.rank(lanes, stones, windows.fitting(lanes.none(), axis));
            all.add(&found, Rule::Freestyle);
        }
        all
    }

    /// Only the ladder of `rule` matters. If that is a constant, the other shapes fold away.
    #[inline(always)]
    pub fn add(&mut self, direction: &ShapeSets<S>, rule: Rule) {
        self.double_four = self.double_four | self.any.fours(rule) & direction.fours(rule);
        self.double_three = self.double_three | self.any.threes(rule) & direction.threes(rule);
        unroll!(index in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14] {
            if index < Shape::ladder(rule).len() {
                self.any.0[index] = self.any.0[index] | direction.0[index];
            }
        });
    }

    /// The points of each [`DoubleThreat`].
    #[inline(always)]
    pub fn doubles(&self, rule: Rule) -> [S; 3] {
        [self.double_four, self.any.fours(rule) & self.any.threes(rule), self.double_three]
    }
}

/// Writes a plane for each colour and direction: 0 for no shape, else 1 + its place in the ladder.
pub fn write_point_shapes(stones: &Stones, rule: Rule, out: &mut [u8]) {
    with_lanes!(stones.size(), lanes => {
        let mut sets = ShapeSets::none(lanes);
        for (index, plane) in out.chunks_exact_mut(stones.size().area()).enumerate() {
            let (color, axis) = (Color::ALL[index / 4], &lanes.geometry().axes[index % 4]);
            sets.find(lanes, stones, (rule, color), axis);
            let [a, b, c, d] = sets.digits(lanes);
            let values = [(&a.bits(), 1), (&b.bits(), 2), (&c.bits(), 4), (&d.bits(), 8)];
            cells::write_values(lanes, &values, plane);
        }
    });
}
