//! Black's forbidden points in Renju (RIF rules, sections 3 and 9).

mod scan;

use std::fmt;

use scan::FoulScan;

use crate::game::{Color, Lines, Stones};
use crate::grid::{Bits, Lanes, Point, Set, cells, with_lanes};
use crate::runtime::surcharge;

/// A position from real play needs far fewer. Any more count against the budget of a search.
const FREE_SCANS: u64 = 64;

/// Why a point is forbidden. The number is its value in arrays; where kinds coincide, the
/// highest is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Foul {
    DoubleThree = 1,
    DoubleFour = 2,
    Overline = 3,
}

/// The forbidden points of a position, in three disjoint sets.
pub struct Fouls {
    double_three: Bits,
    double_four: Bits,
    overline: Bits,
}

impl Foul {
    pub const fn name(self) -> &'static str {
        match self {
            Self::DoubleThree => "double_three",
            Self::DoubleFour => "double_four",
            Self::Overline => "overline",
        }
    }
}

impl fmt::Display for Foul {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name().replace('_', " "))
    }
}

impl Fouls {
    pub fn of(stones: &Stones) -> Self {
        with_lanes!(stones.size(), lanes => {
            let [double_three, double_four, overline] = judge(lanes, stones);
            Self {
                double_three: double_three.bits(),
                double_four: double_four.bits(),
                overline: overline.bits(),
            }
        })
    }

    pub fn at(&self, point: Point) -> Option<Foul> {
        let holds_point = |(points, foul): (&Bits, Foul)| points.contains(point).then_some(foul);
        self.kinds().into_iter().find_map(holds_point)
    }

    pub fn write(stones: &Stones, out: &mut [u8]) {
        let fouls = Self::of(stones);
        let values = fouls.kinds().map(|(points, foul)| (points, foul as u8));
        with_lanes!(stones.size(), lanes => cells::write_values(lanes, &values, out));
    }

    fn kinds(&self) -> [(&Bits, Foul); 3] {
        [
            (&self.double_three, Foul::DoubleThree),
            (&self.double_four, Foul::DoubleFour),
            (&self.overline, Foul::Overline),
        ]
    }
}

/// Every point that Black may not play.
#[inline(always)]
pub fn forbidden<L: Lanes>(lanes: L, stones: &Stones) -> L::Set {
    let [double_three, double_four, overline] = judge(lanes, stones);
    double_three | double_four | overline
}

/// [`forbidden`], for a caller that is no kernel.
pub fn forbidden_points(stones: &Stones) -> Bits {
    with_lanes!(stones.size(), lanes => forbidden(lanes, stones).bits())
}

/// The points that are forbidden, or that more white stones might make so.
#[inline(always)]
pub fn suspects<L: Lanes>(lanes: L, stones: &Stones) -> L::Set {
    let scan = FoulScan::apart(lanes, stones);
    scan.suspects | scan.double_four | scan.overline
}

/// Whether Black is sure to have a legal point after one more stone of each colour. If not, even a
/// threat that cannot be stopped may end in a draw.
#[inline]
pub fn has_room(stones: &Stones) -> bool {
    // A foul needs two directions with two black stones in a window, or one with three. So a point
    // that has no such direction stays legal, and three of them outlast two stones.
    with_lanes!(stones.size(), lanes => {
        let (own, free) = (lanes.load(stones.of(Color::Black)), stones.free_for(lanes, Color::Black));
        let mut harmless = free - own;
        for axis in &lanes.geometry().axes {
            harmless = harmless - axis.cover(Lines::new(lanes, axis, own, free).stretches()[5][3], 5);
        }
        harmless.count() >= 3
    })
}

/// The double threes, the double fours and the overlines.
#[inline(always)]
fn judge<L: Lanes>(lanes: L, stones: &Stones) -> [L::Set; 3] {
    lanes.outlined(
        #[inline(always)]
        || {
            let scan = FoulScan::new(lanes, stones);
            let mut double_three = lanes.none();
            if scan.suspects.any() {
                double_three = scan.certain_double_threes(lanes, stones);
            }
            let doubtful = scan.suspects - double_three;
            if doubtful.any() {
                let mut scans = 0;
                for point in doubtful.bits().iter() {
                    if scan.is_double_three(lanes, stones, point, &mut scans) {
                        double_three = double_three | lanes.only(point);
                    }
                }
                if scans > FREE_SCANS {
                    surcharge(scans);
                }
            }
            [double_three, scan.double_four, scan.overline]
        },
    )
}
