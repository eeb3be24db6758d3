//! A stored set of points.

use std::ops::{BitAnd, BitOr, Sub};

use crate::grid::Point;
use crate::runtime::{Rng, below};

/// Three 256-bit vectors hold the largest board.
pub const WORDS: usize = 12;

/// Bit `i` is the point with action `i`. Bits past the board are zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(align(32))]
pub struct Bits(pub [u64; WORDS]);

impl Bits {
    pub const EMPTY: Self = Self([0; WORDS]);

    #[inline(always)]
    pub const fn contains(&self, point: Point) -> bool {
        self.0[point.index() / 64] >> (point.index() % 64) & 1 == 1
    }

    #[inline(always)]
    pub const fn insert(&mut self, point: Point) {
        self.0[point.index() / 64] |= 1 << (point.index() % 64);
    }

    #[inline(always)]
    pub const fn remove(&mut self, point: Point) {
        self.0[point.index() / 64] &= !(1 << (point.index() % 64));
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The member, if there is exactly one.
    #[inline(always)]
    pub fn only(&self) -> Option<Point> {
        let mut points = self.iter();
        points.next().filter(|_| points.next().is_none())
    }

    /// The points, in the order of their actions.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Point> {
        let (mut index, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.0.get(index)?;
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(Point::new(index * 64 + bit))
        })
    }

    /// A uniformly random member.
    #[inline(always)]
    pub fn choose(&self, rng: &mut Rng) -> Option<Point> {
        let len = self.len();
        if len == 0 {
            return None;
        }
        let mut skip = below(rng, len) as u32;
        let mut index = 0;
        while skip >= self.0[index].count_ones() {
            skip -= self.0[index].count_ones();
            index += 1;
        }
        let mut bit = 0;
        for half in [32, 16, 8, 4, 2, 1] {
            let lower = (self.0[index] >> bit & ((1 << half) - 1)).count_ones();
            let in_upper = u32::from(skip >= lower);
            skip -= lower * in_upper;
            bit += half * in_upper;
        }
        Some(Point::new(index * 64 + bit as usize))
    }

    #[inline(always)]
    fn merge(mut self, other: Self, merge_words: impl Fn(u64, u64) -> u64) -> Self {
        for (word, other) in self.0.iter_mut().zip(other.0) {
            *word = merge_words(*word, other);
        }
        self
    }
}

impl FromIterator<Point> for Bits {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        let mut bits = Self::EMPTY;
        points.into_iter().for_each(|point| bits.insert(point));
        bits
    }
}

impl BitAnd for Bits {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.merge(other, |a, b| a & b)
    }
}

impl BitOr for Bits {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.merge(other, |a, b| a | b)
    }
}

impl Sub for Bits {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.merge(other, |a, b| a & !b)
    }
}
