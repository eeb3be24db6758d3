//! The network's second layer, which lets it see what two points of one window could do together.
//!
//! It takes each window that has no opposing stone and from one to [`MOST_GAPS`] empty points, adds
//! up the channels of those points, and keeps what is above a threshold.

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u16x32};

use super::network::{CHANNELS, Channels, Sums};
use crate::game::{Color, Lines, Stones};
use crate::grid::{Bits, Geometry, Lanes, Set, Size, with_lanes};

pub const MOST_GAPS: usize = 4;

/// For one colour's windows, by their gaps less one.
pub type Thresholds = [Channels; MOST_GAPS];

/// The windows of a position.
pub struct Windows {
    /// By colour and direction: their starts, and the two bits of their gaps less one.
    sets: [[[Bits; 3]; 4]; 2],
    size: Size,
    length: usize,
}

#[derive(Clone, Copy)]
pub struct Window<S: Simd> {
    start: usize,
    step: usize,
    length: usize,
    /// Its gaps less one.
    pub kind: usize,
    /// The channels of its points, added up as far as a byte holds them.
    pub total: u8x64<S>,
}

impl<S: Simd> Window<S> {
    /// The actions of its points, stones included.
    #[inline(always)]
    pub fn points(self) -> impl Iterator<Item = usize> {
        (0..self.length).map(move |index| self.start + index * self.step)
    }

    #[inline(always)]
    pub fn channels(self, thresholds: &Thresholds) -> u8x64<S> {
        self.total.saturating_sub(thresholds[self.kind].load(self.total.simd))
    }
}

impl Windows {
    pub fn new(size: Size, length: usize) -> Self {
        Self { sets: [[[Bits::EMPTY; 3]; 4]; 2], size, length }
    }

    /// Finds those of `stones`, or only the ones `through` any of some points.
    #[inline(never)]
    pub fn find(&mut self, stones: &Stones, through: Option<&Bits>) {
        with_lanes!(self.size, lanes => {
            let through = through.map(|points| lanes.load(points));
            for (color, sets) in Color::ALL.into_iter().zip(&mut self.sets) {
                let (own, free) = (lanes.load(stones.of(color)), stones.free_for(lanes, color));
                for (axis, [starts, low, high]) in lanes.geometry().axes.iter().zip(sets) {
                    let stretches = Lines::new(lanes, axis, own, free).stretches();
                    let at_most = if self.length == 5 { stretches[5] } else { stretches[6] };
                    let mut found = at_most[4] - at_most[0];
                    if let Some(points) = through {
                        let mut near = points;
                        for _ in 1..self.length {
                            near = points | near.lower(axis.step);
                        }
                        found = found & near;
                    }
                    found.store(starts);
                    (at_most[1] ^ at_most[2] ^ at_most[3] ^ at_most[4]).store(low);
                    (at_most[2] ^ at_most[4]).store(high);
                }
            }
        });
    }

    /// `channels` are those of all points, and 0 for a stone.
    #[inline(always)]
    pub fn for_each<S: Simd>(
        &self,
        simd: S,
        color: Color,
        channels: &[Channels],
        visit: impl FnMut(Window<S>),
    ) {
        match self.length {
            5 => self.for_each_of_length::<S, 5>(simd, color, channels, visit),
            _ => self.for_each_of_length::<S, 6>(simd, color, channels, visit),
        }
    }

    #[inline(always)]
    fn for_each_of_length<S: Simd, const LENGTH: usize>(
        &self,
        simd: S,
        color: Color,
        channels: &[Channels],
        mut visit: impl FnMut(Window<S>),
    ) {
        let (axes, length) = (&Geometry::of(self.size).axes, LENGTH);
        for (axis, [starts, low, high]) in axes.iter().zip(&self.sets[color as usize]) {
            // Slices of one length, so that one check of the bounds serves all of a window.
            let step = axis.step as usize;
            let count = channels.len() - (length - 1) * step;
            let from = |index: usize| &channels[index * step..][..count];
            let [a, b, c, d, e] = [from(0), from(1), from(2), from(3), from(4)];
            let last = from(length - 1);
            for word in 0..count.div_ceil(64) {
                let (mut left, low, high) = (starts.0[word], low.0[word], high.0[word]);
                while left != 0 {
                    let bit = left.trailing_zeros() as usize;
                    left &= left - 1;
                    let start = 64 * word + bit;
                    // No point's channel is above 127, so two of them fit a byte.
                    let mut fifth = e[start].load(simd);
                    if length == 6 {
                        fifth += last[start].load(simd);
                    }
                    let total = (a[start].load(simd) + b[start].load(simd))
                        .saturating_add(c[start].load(simd) + d[start].load(simd))
                        .saturating_add(fifth);
                    let kind = (low >> bit & 1 | (high >> bit & 1) << 1) as usize;
                    visit(Window { start, step, length, kind, total });
                }
            }
        }
    }

    /// Each channel, summed over the windows of `color`.
    #[inline(always)]
    pub fn sums<S: Simd>(
        &self,
        simd: S,
        color: Color,
        channels: &[Channels],
        thresholds: &Thresholds,
    ) -> Sums {
        let (mut sums, mut subtotal) = (Sums::ZERO, ByteSums::new(simd));
        self.for_each(
            simd,
            color,
            channels,
            #[inline(always)]
            |window| {
                subtotal.add(window.channels(thresholds));
                if subtotal.terms == ByteSums::<S>::MOST_TERMS {
                    subtotal.move_into(&mut sums);
                }
            },
        );
        subtotal.move_into(&mut sums);
        sums
    }
}

/// Sums of bytes that are read as pairs, which is quicker than widening them.
struct ByteSums<S: Simd> {
    pairs: u16x32<S>,
    odd: u16x32<S>,
    terms: usize,
}

impl<S: Simd> ByteSums<S> {
    const MOST_TERMS: usize = 256;

    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { pairs: u16x32::splat(simd, 0), odd: u16x32::splat(simd, 0), terms: 0 }
    }

    #[inline(always)]
    fn add(&mut self, bytes: u8x64<S>) {
        let pairs: u16x32<S> = bytes.bitcast();
        (self.pairs, self.odd) = (self.pairs + pairs, self.odd + (pairs >> 8));
        self.terms += 1;
    }

    #[inline(always)]
    fn move_into(&mut self, sums: &mut Sums) {
        const { assert!(CHANNELS == 64 && cfg!(target_endian = "little")) };
        let (low, high) = (self.pairs - (self.odd << 8)).interleave(self.odd);
        let ((a, b), (c, d)) = (low.widen(), high.widen());
        sums.add([a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]);
        *self = Self::new(low.simd);
    }
}
