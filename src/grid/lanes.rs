//! Sets of points in vector registers.
//!
//! A kernel is a function generic over [`Lanes`], entered through `with_lanes!`. It is compiled
//! for the instruction sets and widths that the macro lists. Code gets those instructions only by
//! being inlined into the kernel, which is why so much here is `#[inline(always)]`.

use std::ops::{BitAnd, BitOr, BitXor, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::instructions::{InstructionSet, Kernel};
use super::slide::slide;
use super::{Bits, Geometry};
use crate::grid::{Point, Size};

/// `for $index in 0..$count`, for up to three vectors. A kernel has thousands of set operations;
/// with a real loop inlined for each, it takes the compiler minutes to find that they are none.
macro_rules! each_vector {
    ($index:ident in $count:ident $body:block) => {
        each_vector!($index = 0, $count $body);
        each_vector!($index = 1, $count $body);
        each_vector!($index = 2, $count $body);
    };
    ($index:ident = $value:literal, $count:ident $body:block) => {
        if const { $value < $count } {
            const $index: usize = $value;
            $body
        }
    };
}

/// `$body` as a small function, which the compiler simplifies once and then inlines. Inlined at once,
/// it would be simplified anew at each of its thousands of uses.
macro_rules! simplified {
    ($set:expr, $body:block) => {
        $set.0[0].simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}

/// An instruction set and a board size, which settles how many vectors a set needs.
pub trait Lanes: Copy {
    type Simd: InstructionSet;
    type Set: Set;

    fn simd(self) -> Self::Simd;
    fn size(self) -> Size;
    fn geometry(self) -> &'static Geometry;
    fn load(self, bits: &Bits) -> Self::Set;
    fn none(self) -> Self::Set;
    fn only(self, point: Point) -> Self::Set;

    /// Runs `kernel` as a function of its own, for code that is large or recursive.
    #[inline(always)]
    fn outlined<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel.call_apart(self.simd())
    }
}

/// A set of points; `a - b` is the difference.
pub trait Set:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Sub<Output = Self>
    + Not<Output = Self>
{
    /// Moves every bit to an action `by` lower, for `by` from 1 to 63.
    fn lower(self, by: u32) -> Self;
    /// Moves every bit to an action `by` higher, for `by` from 1 to 63.
    fn raise(self, by: u32) -> Self;
    fn any(self) -> bool;
    fn count(self) -> u32;
    fn contains(&self, point: Point) -> bool;
    /// Overwrites the words of `bits` that the board uses.
    fn store(self, bits: &mut Bits);

    #[inline(always)]
    fn bits(self) -> Bits {
        let mut bits = Bits::EMPTY;
        self.store(&mut bits);
        bits
    }
}

/// `N` vectors for each set. With `USUAL`, the size is [`Size::USUAL`] at compile time, which
/// makes constants of all shifts, masks and loop bounds.
#[derive(Clone, Copy)]
pub struct Vectors<S: Simd, const N: usize, const USUAL: bool>(pub S, pub Size);

#[derive(Clone, Copy)]
pub struct VectorSet<S: Simd, const N: usize>([u64x4<S>; N]);

impl<S: InstructionSet, const N: usize, const USUAL: bool> Lanes for Vectors<S, N, USUAL> {
    type Simd = S;
    type Set = VectorSet<S, N>;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    #[inline(always)]
    fn size(self) -> Size {
        if USUAL { Size::USUAL } else { self.1 }
    }

    #[inline(always)]
    fn geometry(self) -> &'static Geometry {
        if USUAL { Geometry::USUAL } else { Geometry::of(self.1) }
    }

    #[inline(always)]
    fn load(self, bits: &Bits) -> Self::Set {
        let mut set = self.none();
        each_vector!(I in N {
            set.0[I] = u64x4::load_array_ref(self.0, &bits.0.as_chunks().0[I]);
        });
        set
    }

    #[inline(always)]
    fn none(self) -> Self::Set {
        VectorSet([u64x4::splat(self.0, 0); N])
    }

    #[inline(always)]
    fn only(self, point: Point) -> Self::Set {
        let mut set = self.none();
        let (word, bit) =
            (point.index() as u64 / 64, u64x4::splat(self.0, 1 << (point.index() % 64)));
        each_vector!(I in N {
            let words = u64x4::from_slice(self.0, &[0, 1, 2, 3]) + 4 * I as u64;
            set.0[I] = words.simd_eq(word).select(bit, set.0[I]);
        });
        set
    }
}

impl<S: Simd, const N: usize> VectorSet<S, N> {
    #[inline(always)]
    fn splat(self, word: u32) -> u64x4<S> {
        u64x4::splat(self.0[0].simd, word.into())
    }
}

impl<S: Simd, const N: usize> Set for VectorSet<S, N> {
    #[inline(always)]
    fn lower(mut self, by: u32) -> Self {
        simplified!(self, {
            each_vector!(I in N {
                let above = if const { I + 1 < N } { self.0[(I + 1) % N] } else { self.splat(0) };
                let carried = slide::<1, S>(self.0[I], above);
                self.0[I] = self.0[I] >> by | carried << (64 - by);
            });
        });
        self
    }

    #[inline(always)]
    fn raise(mut self, by: u32) -> Self {
        simplified!(self, {
            let mut below = self.splat(0);
            each_vector!(I in N {
                let carried = slide::<3, S>(std::mem::replace(&mut below, self.0[I]), self.0[I]);
                self.0[I] = self.0[I] << by | carried >> (64 - by);
            });
        });
        self
    }

    #[inline(always)]
    fn any(self) -> bool {
        simplified!(self, {
            let mut union = self.0[0];
            each_vector!(I in N {
                union |= self.0[I];
            });
            !union.simd_eq(0).all_true()
        })
    }

    #[inline(always)]
    fn count(self) -> u32 {
        let mut count = 0;
        for i in 0..4 * N {
            count += self.0[i / 4][i % 4].count_ones();
        }
        count
    }

    #[inline(always)]
    fn contains(&self, point: Point) -> bool {
        let word = point.index() / 64;
        self.0[word / 4 % N][word % 4] >> (point.index() % 64) & 1 == 1
    }

    #[inline(always)]
    fn store(self, bits: &mut Bits) {
        each_vector!(I in N {
            self.0[I].store_slice(&mut bits.0[4 * I..4 * I + 4]);
        });
    }
}

macro_rules! set_operator {
    ($operator:ident, $method:ident, |$a:ident, $b:ident| $vectors:expr) => {
        impl<S: Simd, const N: usize> $operator for VectorSet<S, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                simplified!(self, {
                    each_vector!(I in N {
                        let ($a, $b) = (self.0[I], other.0[I]);
                        self.0[I] = $vectors;
                    });
                });
                self
            }
        }
    };
}
set_operator!(BitAnd, bitand, |a, b| a & b);
set_operator!(BitOr, bitor, |a, b| a | b);
set_operator!(BitXor, bitxor, |a, b| a ^ b);
set_operator!(Sub, sub, |a, b| a & !b);

impl<S: Simd, const N: usize> Not for VectorSet<S, N> {
    type Output = Self;

    #[inline(always)]
    fn not(mut self) -> Self {
        simplified!(self, {
            each_vector!(I in N {
                self.0[I] = !self.0[I];
            });
        });
        self
    }
}
