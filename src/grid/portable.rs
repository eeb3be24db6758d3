//! Sets of points as plain words, for large boards on processors without AVX2 or NEON.
//!
//! Few people need that, yet unrolled vectors for it would be the largest copy of every kernel. Here
//! each operation is a call, which is slow to run and quick to compile.

use std::ops::{BitAnd, BitOr, BitXor, Not, Sub};

use super::instructions::InstructionSet;
use super::{Bits, Geometry, Lanes, Point, Set, Size};

#[derive(Clone, Copy)]
pub struct Portable<S>(pub S, pub Size);

#[derive(Clone, Copy)]
pub struct Words(Bits);

impl<S: InstructionSet> Lanes for Portable<S> {
    type Simd = S;
    type Set = Words;

    fn simd(self) -> S {
        self.0
    }

    fn size(self) -> Size {
        self.1
    }

    fn geometry(self) -> &'static Geometry {
        Geometry::of(self.1)
    }

    fn load(self, bits: &Bits) -> Words {
        Words(*bits)
    }

    fn none(self) -> Words {
        Words(Bits::EMPTY)
    }

    fn only(self, point: Point) -> Words {
        Words(Bits::from_iter([point]))
    }
}

impl Words {
    #[inline(always)]
    fn from_fn(word: impl FnMut(usize) -> u64) -> Self {
        Self(Bits(std::array::from_fn(word)))
    }

    #[inline(always)]
    fn word(&self, index: usize) -> u64 {
        self.0.0.get(index).copied().unwrap_or(0)
    }
}

impl Set for Words {
    #[inline(never)]
    fn lower(self, by: u32) -> Self {
        Self::from_fn(|index| self.word(index) >> by | self.word(index + 1) << (64 - by))
    }

    #[inline(never)]
    fn raise(self, by: u32) -> Self {
        Self::from_fn(|index| {
            self.word(index) << by | self.word(index.wrapping_sub(1)) >> (64 - by)
        })
    }

    #[inline(never)]
    fn any(self) -> bool {
        !self.0.is_empty()
    }

    #[inline(never)]
    fn count(self) -> u32 {
        self.0.len() as u32
    }

    fn contains(&self, point: Point) -> bool {
        self.0.contains(point)
    }

    fn store(self, bits: &mut Bits) {
        *bits = self.0;
    }
}

macro_rules! set_operator {
    ($operator:ident, $method:ident, |$a:ident, $b:ident| $word:expr) => {
        impl $operator for Words {
            type Output = Self;

            #[inline(never)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|index| {
                    let ($a, $b) = (self.word(index), other.word(index));
                    $word
                })
            }
        }
    };
}
set_operator!(BitAnd, bitand, |a, b| a & b);
set_operator!(BitOr, bitor, |a, b| a | b);
set_operator!(BitXor, bitxor, |a, b| a ^ b);
set_operator!(Sub, sub, |a, b| a & !b);

impl Not for Words {
    type Output = Self;

    #[inline(never)]
    fn not(self) -> Self {
        Self::from_fn(|index| !self.word(index))
    }
}
