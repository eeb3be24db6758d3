//! The square grid: its points and symmetries, and sets of points as bitboards.
//!
//! A set of points has one bit for each action. [`Bits`] stores a set; a [`Set`] is the same
//! thing in vector registers, as few as the board's size allows.

mod axis;
mod bits;
pub mod cells;
pub mod floats;
pub mod instructions;
pub mod lanes;
mod point;
pub mod portable;
mod slide;
mod symmetry;

pub use axis::{Axis, Geometry};
pub use bits::Bits;
pub(crate) use instructions::{with_lanes, with_simd};
pub use lanes::{Lanes, Set};
pub use point::{BadPoint, Name, Point, Size};
pub use symmetry::Symmetry;

/// The points that are in at least two of the sets.
#[inline(always)]
pub fn in_two<S: Set>([a, b, c, d]: [S; 4]) -> S {
    a & b | c & d | (a | b) & (c | d)
}

/// A `for` loop that is always unrolled, so that arrays of sets stay in registers and the
/// entries nobody reads are never computed.
macro_rules! unroll {
    ($index:ident in [$($value:expr),+] $body:block) => {
        $({
            let $index: usize = $value;
            $body
        })+
    };
}
pub(crate) use unroll;
