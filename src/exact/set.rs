//! A set of small numbers, as wide as the position needs.

use std::ops::{BitAnd, BitOr, Sub};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Set<const N: usize>(pub [u64; N]);

impl<const N: usize> Set<N> {
    pub const EMPTY: Self = Self([0; N]);
    pub const ALL: Self = Self([u64::MAX; N]);

    #[inline(always)]
    pub fn only(member: usize) -> Self {
        let mut set = Self::EMPTY;
        set.0[member / 64 % N] = 1 << (member % 64);
        set
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) != 0
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline(always)]
    pub fn contains(self, member: usize) -> bool {
        self.0[member / 64 % N] >> (member % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn first(self) -> Option<usize> {
        self.iter().next()
    }

    #[inline(always)]
    pub fn last(self) -> Option<usize> {
        let index = self.0.iter().rposition(|&word| word != 0)?;
        Some(64 * index + self.0[index].ilog2() as usize)
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let (mut index, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.0.get(index)?;
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(index * 64 + bit)
        })
    }

    #[inline(always)]
    fn merge(mut self, other: Self, merge_words: impl Fn(u64, u64) -> u64) -> Self {
        for (word, other) in self.0.iter_mut().zip(other.0) {
            *word = merge_words(*word, other);
        }
        self
    }
}

impl<const N: usize> FromIterator<usize> for Set<N> {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Self {
        members.into_iter().fold(Self::EMPTY, |set, member| set | Self::only(member))
    }
}

impl<const N: usize> BitAnd for Set<N> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.merge(other, |a, b| a & b)
    }
}

impl<const N: usize> BitOr for Set<N> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.merge(other, |a, b| a | b)
    }
}

impl<const N: usize> Sub for Set<N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.merge(other, |a, b| a & !b)
    }
}
