//! What the network sees from an empty point: for each direction and colour, the line through it.
//!
//! One side of a line runs for up to five points, until an opposing stone or the edge. Its code
//! has a bit for each own stone, the nearest lowest, and one more bit for where it ends.
//!
//! ```text
//! O . X * X X . . .    for X, the side behind is 0b101 and the side ahead 0b100011
//! ```

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{u16x8, u64x2};

use super::network::CHANNELS;
use crate::game::{Color, Stones};
use crate::grid::{Geometry, Point, Size, unroll};

const REACH: usize = 5;
/// Every side's code is below this.
const SIDES: usize = 2 << REACH;
/// A file has a row for each line that is no greater than its mirror image.
pub const LINE_ROWS: usize = SIDES * (SIDES - 1) / 2;
/// The most points whose codes one stone changes.
pub const MOST_NEIGHBOURS: usize = 8 * REACH;

/// Where a line keeps the side behind, and the side ahead. Its colour is above them.
const SHIFTS: [usize; 2] = [9, 3];
/// A line's row begins at this multiple of it, which a processor finds at no cost.
const ROW_STEP: usize = CHANNELS >> SHIFTS[1];

/// A row of channels for each line of each colour.
#[repr(align(64))]
pub struct Rows([i8; (ROW_STEP << 16) + CHANNELS]);

/// Eight lines of 16 bits, by direction and then colour. Given them as an array, the compiler loads
/// a vector and takes it apart again, which is far slower.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(16))]
pub struct LineCodes([u64; 2]);

/// The codes of all points. An occupied point keeps the codes that it had when its stone came.
pub struct CodeGrid {
    grid: Vec<LineCodes>,
    blank: &'static Blank,
}

/// The empty board of one size.
struct Blank {
    grid: Vec<LineCodes>,
    /// From a stone's action to each *neighbour's*: 16 for each direction, which are 8 for the
    /// points ahead of the stone and 8 for those behind it, the nearest first.
    offsets: [i16; 64],
}

/// For each neighbour, the bit of its lines that stands for the stone, and the bits beyond that.
static PLACES: [[LineCodes; 2]; 64] = {
    let (mut places, mut neighbour) = ([[LineCodes([0; 2]); 2]; 64], 0);
    while neighbour < 64 {
        let (black, shift) = (neighbour / 16 * 2, SHIFTS[neighbour / 8 % 2]);
        let (mut bit, mut beyond) = ([0; 8], [0; 8]);
        if neighbour % 8 < REACH {
            bit[black] = 1 << (neighbour % 8 + shift);
            beyond[black] = (SIDES as u16 - (2 << (neighbour % 8))) << shift;
            (bit[black + 1], beyond[black + 1]) = (bit[black], beyond[black]);
        }
        places[neighbour] = [LineCodes::of(bit), LineCodes::of(beyond)];
        neighbour += 1;
    }
    places
};

/// For each side, a bit for each of its empty points.
static GAPS: [u8; SIDES] = {
    let (mut gaps, mut side) = ([0; SIDES], 1_u8);
    while side < SIDES as u8 {
        gaps[side as usize] = !side & ((1 << side.ilog2()) - 1);
        side += 1;
    }
    gaps
};

/// For each pair of sides, their row in a file, and whether they have a stone.
static FILE_ROWS: [(u16, bool); SIDES * SIDES] = {
    let (mut rows, mut row, mut sides) = ([(0, false); SIDES * SIDES], 0, SIDES);
    while sides < SIDES * SIDES {
        let (less, more) = (sides / SIDES, sides % SIDES);
        if less <= more {
            rows[sides] = (row, sides.count_ones() > 2);
            rows[more * SIDES + less] = rows[sides];
            row += 1;
        }
        sides += 1;
    }
    rows
};

/// The two sides of each row of a file.
pub fn lines_in_file() -> impl Iterator<Item = (usize, usize)> {
    (1..SIDES).flat_map(|less| (less..SIDES).map(move |more| (less, more)))
}

const fn line(color: Color, behind: usize, ahead: usize) -> u16 {
    (((color as usize * SIDES + behind) * SIDES + ahead) << SHIFTS[1]) as u16
}

impl Rows {
    pub fn zeros() -> Box<Self> {
        Box::new(Self([0; _]))
    }

    pub fn set(&mut self, color: Color, behind: usize, ahead: usize, row: &[i8; CHANNELS]) {
        self.0[ROW_STEP * usize::from(line(color, behind, ahead))..][..CHANNELS]
            .copy_from_slice(row);
    }

    #[inline(always)]
    pub fn get(&self, codes: &LineCodes, direction: usize, color: Color) -> &[i8] {
        &self.0[ROW_STEP * codes.line(2 * direction + color as usize)..][..CHANNELS]
    }
}

impl LineCodes {
    const fn of(lines: [u16; 8]) -> Self {
        let (mut words, mut index) = ([0; 2], 0);
        while index < 8 {
            words[index / 4] |= (lines[index] as u64) << (index % 4 * 16);
            index += 1;
        }
        Self(words)
    }

    #[inline(always)]
    fn line(&self, index: usize) -> usize {
        usize::from((self.0[index / 4] >> (index % 4 * 16)) as u16)
    }

    /// A line's row in a file, and whether it has a stone.
    #[inline(always)]
    pub fn row(&self, direction: usize, color: Color) -> (usize, bool) {
        let sides = self.line(2 * direction + color as usize) >> SHIFTS[1];
        let (row, has_stone) = FILE_ROWS[sides % FILE_ROWS.len()];
        (row.into(), has_stone)
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> u16x8<S> {
        u64x2::load_array_ref(simd, &self.0).bitcast()
    }

    /// A bit for each neighbour that is empty, and in a line of either colour.
    #[inline(always)]
    fn neighbours(&self) -> u64 {
        let mut neighbours = 0;
        unroll!(line in [0, 1, 2, 3, 4, 5, 6, 7] {
            let gaps = |side: usize| u64::from(GAPS[(self.line(line) >> SHIFTS[side]) % SIDES]);
            neighbours |= (gaps(1) | gaps(0) << 8) << (line / 2 * 16);
        });
        neighbours
    }
}

impl Blank {
    fn of(size: Size) -> &'static Self {
        static ALL: [OnceLock<Blank>; Size::MAX + 1] = [const { OnceLock::new() }; _];
        ALL[size.side()].get_or_init(|| Self::new(size))
    }

    fn new(size: Size) -> Self {
        let axes = &Geometry::of(size).axes;
        let codes = |point| {
            LineCodes::of(std::array::from_fn(|index| {
                let side = |step: &dyn Fn(Point) -> Option<Point>| {
                    1 << std::iter::successors(step(point), |&at| step(at)).take(REACH).count()
                };
                let (axis, color) = (&axes[index / 2], Color::ALL[index % 2]);
                let (behind, ahead) = (side(&|at| axis.previous(at)), side(&|at| axis.next(at)));
                line(color, behind, ahead)
            }))
        };
        let offset = |neighbour: usize| {
            axes[neighbour / 16].step as i16
                * (neighbour % 8 + 1) as i16
                * [1, -1][neighbour / 8 % 2]
        };
        Self { grid: size.points().map(codes).collect(), offsets: std::array::from_fn(offset) }
    }
}

impl CodeGrid {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, stones: &Stones) -> Self {
        let blank = Blank::of(stones.size());
        let mut grid = Self { grid: blank.grid.clone(), blank };
        for color in Color::ALL {
            for point in stones.of(color).iter() {
                grid.place(simd, point, color, |_, _, _| {});
            }
        }
        grid
    }

    #[inline(always)]
    pub fn at(&self, point: Point) -> &LineCodes {
        &self.grid[point.index()]
    }

    #[inline(always)]
    pub fn restore(&mut self, point: Point, codes: LineCodes) {
        self.grid[point.index()] = codes;
    }

    /// Shows a new stone to the points that can see it, and `visit`s each with its codes before
    /// and after.
    #[inline(always)]
    pub fn place<S: Simd>(
        &mut self,
        simd: S,
        stone: Point,
        color: Color,
        mut visit: impl FnMut(Point, LineCodes, &LineCodes),
    ) {
        let (grid, offsets) = (&mut self.grid[..], &self.blank.offsets);
        let opposing = u16x8::from_fn(simd, |line| if line % 2 == color as usize { 0 } else { !0 });
        let mut neighbours = grid[stone.index()].neighbours();
        while neighbours != 0 {
            let neighbour = neighbours.trailing_zeros() as usize;
            neighbours &= neighbours - 1;
            let index = stone.index().wrapping_add_signed(offsets[neighbour].into());
            let (codes, [bit, beyond]) = (&mut grid[index], &PLACES[neighbour]);
            let (before, lines) = (*codes, codes.load(simd));
            // A side that ends sooner has no bit beyond the stone's, and any such bit is the greater.
            let beyond = lines & beyond.load(simd);
            let bit = beyond.min(bit.load(simd));
            codes.0 = ((lines ^ (beyond & opposing)) | bit).bitcast::<u64x2<S>>().into();
            visit(Point::new(index), before, codes);
        }
    }
}
