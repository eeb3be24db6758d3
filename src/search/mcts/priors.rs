//! The priors of the moves that a node has not tried yet.
//!
//! Sums run in one order and nothing is fused, so all instruction sets round alike.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use crate::grid::{Bits, Point, with_simd};

const BLOCK: usize = 16;
/// No open move's prior is less, so that 0 can mean a move that is not open.
pub const LEAST_PRIOR: f32 = 1e-30;
/// About the logarithm of [`LEAST_PRIOR`].
const LEAST_EXPONENT: f32 = -69.0;

#[derive(Debug, Default)]
pub struct Priors {
    /// For each point, padded to whole blocks; 0 unless the move is open and untried.
    shares: Vec<f32>,
    /// The first of the likeliest moves.
    pub best: Option<(Point, f32)>,
    pub sum: f32,
}

impl Priors {
    /// The softmax of `logits`, one for each point, over the `open` points.
    pub fn softmax(logits: impl ExactSizeIterator<Item = f32>, open: &Bits) -> Self {
        let padded = logits.len().next_multiple_of(BLOCK);
        let mut shares = Vec::with_capacity(padded);
        shares.extend(logits);
        shares.resize(padded, 0.0);
        with_simd!(simd => softmax(simd, shares.as_chunks_mut().0, open));
        let mut priors = Self { shares, ..Self::default() };
        priors.refresh();
        priors
    }

    /// For each point, or none if the evaluator never saw the position.
    pub fn shares(&self) -> &[f32] {
        &self.shares
    }

    pub fn iter(&self) -> impl Iterator<Item = (Point, f32)> {
        let open = self.shares.iter().enumerate().filter(|(_, share)| **share > 0.0);
        open.map(|(index, &share)| (Point::new(index), share))
    }

    /// Removes a move, and returns its prior.
    pub fn take(&mut self, point: Point) -> f32 {
        let prior = std::mem::take(&mut self.shares[point.index()]);
        self.refresh();
        prior
    }

    pub fn change(&mut self, mut change: impl FnMut(f32) -> f32) {
        for share in self.shares.iter_mut().filter(|share| **share > 0.0) {
            *share = change(*share).max(LEAST_PRIOR);
        }
        self.refresh();
    }

    fn refresh(&mut self) {
        (self.best, self.sum) = with_simd!(simd => refresh(simd, self.shares.as_chunks().0));
    }
}

#[inline(always)]
fn softmax<S: Simd>(simd: S, blocks: &mut [[f32; BLOCK]], open: &Bits) {
    // A logit may be minus infinity, and so may all of them.
    let (lowest, zeros) = (f32x16::splat(simd, f32::MIN), f32x16::splat(simd, 0.0));
    let mut highest = lowest;
    for (index, block) in blocks.iter().enumerate() {
        let logits = f32x16::load_array_ref(simd, block);
        highest = highest.max(members(simd, open, index).select(logits, lowest));
    }
    let (highest, mut sums) = (highest.reduce_max(), zeros);
    for (index, block) in blocks.iter_mut().enumerate() {
        let exponents = f32x16::load_array_ref(simd, block).max(lowest) - highest;
        let odds = exp(exponents.max(LEAST_EXPONENT).min(0.0));
        let odds = members(simd, open, index).select(odds, zeros);
        odds.store_array(block);
        sums += odds;
    }
    let scale = sums.as_slice().iter().sum::<f32>().recip();
    for share in blocks.as_flattened_mut() {
        *share *= scale;
    }
}

#[inline(always)]
fn members<S: Simd>(simd: S, points: &Bits, block: usize) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, points.0[block * BLOCK / 64] >> (block * BLOCK % 64))
}

/// The first of the highest shares above 0, and the sum of all.
#[inline(always)]
fn refresh<S: Simd>(simd: S, blocks: &[[f32; BLOCK]]) -> (Option<(Point, f32)>, f32) {
    let (mut highest, mut sums) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for block in blocks {
        let shares = f32x16::load_array_ref(simd, block);
        (highest, sums) = (highest.max(shares), sums + shares);
    }
    let (highest, sum) = (highest.reduce_max(), sums.as_slice().iter().sum());
    for (index, block) in blocks.iter().enumerate() {
        let hits = f32x16::load_array_ref(simd, block).simd_eq(highest).to_bitmask();
        if hits != 0 && highest > 0.0 {
            let point = Point::new(BLOCK * index + hits.trailing_zeros() as usize);
            return (Some((point, highest)), sum);
        }
    }
    (None, sum)
}

/// For exponents from [`LEAST_EXPONENT`] to 0: a whole power of two, times the Taylor series of
/// what is left.
#[inline(always)]
fn exp<S: Simd>(exponents: f32x16<S>) -> f32x16<S> {
    // Adding this rounds to a whole number, and leaves it with its bias in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32 + 127.0;
    // The logarithm of 2 in two parts, the first so short that its multiples are exact.
    const LN_2_HIGH: f32 = 177.0 / 256.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
    let biased = exponents * LOG2_E + ROUNDER;
    let twos = biased - ROUNDER;
    let rest = exponents - twos * LN_2_HIGH - twos * LN_2_LOW;
    let mut series = f32x16::splat(exponents.simd, 1.0 / 720.0);
    for factorial in [120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * rest + 1.0 / factorial;
    }
    series * (biased.bitcast::<u32x16<S>>() << 23).bitcast::<f32x16<S>>()
}
