//! The network's arithmetic. docs/engine.md has the whole picture.
//!
//! The points' channels are integers, which add up the same in any order, so symmetric positions get
//! exactly the same value. Floats are summed in one order and never fused, so that all instruction
//! sets agree.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i8x64, i16x32, i32x16};

use super::line_codes::{LineCodes, Rows};
use crate::game::{Color, Turn};
use crate::grid::unroll;

/// The first half see the board as Black does, and the second half as White does.
pub const CHANNELS: usize = 64;
/// The units of the two hidden layers.
pub const FIRST: usize = 32;
pub const SECOND: usize = 16;
/// The first layer reads the square root of each channel's sum plus this.
const SUM_OFFSET: i32 = 16;
/// The score whose value is `tanh(1)`.
pub const SCORE_UNIT: i32 = 256;
/// No evaluation goes beyond this, so its value stays short of 1.
pub const MOST_SCORE: i32 = 6 * SCORE_UNIT;
/// Logits are whole numbers of such parts.
pub const LOGIT_UNIT: i32 = 64;
/// The weights of the policy are rounded to this much finer parts.
const POLICY_FINENESS: i32 = 64;

const BLOCK: usize = 16;

/// The first hidden layer.
type Units = [[f32; BLOCK]; FIRST / BLOCK];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
pub struct Channels(pub [i8; CHANNELS]);

/// Each channel, summed over the empty points.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
pub struct Sums(pub [[i32; BLOCK]; CHANNELS / BLOCK]);

/// A linear layer with `N` blocks of outputs.
#[repr(align(64))]
pub struct Layer<const INPUTS: usize, const N: usize> {
    pub rows: [[[f32; BLOCK]; N]; INPUTS],
    pub bias: [[f32; BLOCK]; N],
}

/// The layers from the sums, with the mover's half first, to a score.
pub struct Scorer {
    pub first: Layer<CHANNELS, { FIRST / BLOCK }>,
    pub second: Layer<FIRST, { SECOND / BLOCK }>,
    pub weights: [f32; SECOND],
    pub bias: f32,
}

/// What depends on the turn.
pub struct Head {
    /// A search gains from a score that guesses at long forced wins. But those guesses are often
    /// wrong, so `evaluate` has a score that was fitted to open games.
    pub searching: Scorer,
    pub calibrated: Scorer,
    /// From the first layer of `searching`, the weights by which a point's channels make its logit.
    pub policy: Layer<FIRST, { CHANNELS / BLOCK }>,
}

/// The weights for one rule.
pub struct Network {
    /// Each entry is from -32 to 31, so that those of four directions add up without overflow.
    pub lines: Box<Rows>,
    pub thresholds: Channels,
    /// By the mover's colour and stones left.
    pub heads: Box<[[Head; 2]; 2]>,
}

/// What the policy needs to know of a whole position.
#[derive(Clone, Copy)]
pub struct Summary<'a> {
    head: &'a Head,
    mover: Color,
    units: Units,
}

/// The weights that make a logit of a point's channels.
#[derive(Clone, Copy)]
pub struct Policy<S: Simd>([i16x32<S>; 2]);

/// A sum of up to 256 points' channels, or of their changes.
#[derive(Clone, Copy)]
pub struct Subtotal<S: Simd>([i16x32<S>; 2]);

impl Channels {
    pub const ZERO: Self = Self([0; CHANNELS]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i8x64<S> {
        i8x64::load_array_ref(simd, &self.0)
    }
}

impl<S: Simd> Subtotal<S> {
    pub const MOST_TERMS: usize = 256;

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self([i16x32::splat(simd, 0); 2])
    }

    #[inline(always)]
    pub fn add(&mut self, channels: i8x64<S>) {
        let (low, high) = channels.widen();
        self.0 = [self.0[0] + low, self.0[1] + high];
    }
}

impl Sums {
    pub const ZERO: Self = Self([[0; BLOCK]; _]);

    #[inline(always)]
    pub fn plus<S: Simd>(mut self, Subtotal([low, high]): Subtotal<S>) -> Self {
        let ((a, b), (c, d)) = (low.widen(), high.widen());
        for (block, term) in self.0.iter_mut().zip([a, b, c, d]) {
            (i32x16::load_array_ref(low.simd, block) + term).store_array(block);
        }
        self
    }
}

impl<const INPUTS: usize, const N: usize> Layer<INPUTS, N> {
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, inputs: &[f32]) -> [f32x16<S>; N] {
        // Several running sums, since each addition must wait for the one before.
        let mut sums = [[f32x16::splat(simd, 0.0); N]; 4];
        let (inputs, rows) = (inputs[..INPUTS].as_chunks::<4>().0, self.rows.as_chunks::<4>().0);
        for (inputs, rows) in inputs.iter().zip(rows) {
            unroll!(index in [0, 1, 2, 3] {
                for (sum, weights) in sums[index].iter_mut().zip(&rows[index]) {
                    *sum += f32x16::load_array_ref(simd, weights) * inputs[index];
                }
            });
        }
        let [mut outputs, b, c, d] = sums;
        for (block, output) in outputs.iter_mut().enumerate() {
            let bias = f32x16::load_array_ref(simd, &self.bias[block]);
            *output = (*output + b[block]) + (c[block] + d[block]) + bias;
        }
        outputs
    }
}

impl Network {
    /// A point's channels, each from 0 to 127.
    #[inline(always)]
    pub fn channels<S: Simd>(&self, simd: S, codes: &LineCodes) -> i8x64<S> {
        let mut sums = [i8x64::splat(simd, 0); 2];
        unroll!(color in [0, 1] {
            unroll!(direction in [0, 1, 2, 3] {
                sums[color] += i8x64::from_slice(simd, self.lines.get(codes, direction, Color::ALL[color]));
            });
        });
        let thresholds = self.thresholds.load(simd);
        sums[0].saturating_add(sums[1]).max(thresholds) - thresholds
    }

    /// The mover's score for a search.
    #[inline(always)]
    pub fn score<S: Simd>(&self, simd: S, sums: &Sums, turn: Turn) -> (i32, Summary<'_>) {
        let head = self.head(turn);
        let (score, units) = head.searching.apply(simd, sums, turn.color);
        (score, Summary { head, mover: turn.color, units })
    }

    /// The mover's value for `evaluate`.
    #[inline(always)]
    pub fn value<S: Simd>(&self, simd: S, sums: &Sums, turn: Turn) -> f32 {
        value_of(self.head(turn).calibrated.apply(simd, sums, turn.color).0)
    }

    #[inline(always)]
    fn head(&self, turn: Turn) -> &Head {
        &self.heads[turn.color as usize][usize::from(turn.stones_left - 1) % 2]
    }
}

impl Scorer {
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, sums: &Sums, mover: Color) -> (i32, Units) {
        let (mut inputs, mut units) = ([[0.0; BLOCK]; CHANNELS / BLOCK], Units::default());
        for (block, inputs) in inputs.iter_mut().enumerate() {
            let sums = i32x16::load_array_ref(simd, &sums.0[block ^ (2 * mover as usize)]);
            (sums + SUM_OFFSET).to_float::<f32x16<S>>().sqrt().store_array(inputs);
        }
        for (units, sums) in units.iter_mut().zip(self.first.apply(simd, inputs.as_flattened())) {
            sums.max(0.0).store_array(units);
        }
        let [second] = self.second.apply(simd, units.as_flattened());
        let terms = second.max(0.0) * f32x16::load_array_ref(simd, &self.weights);
        let score = (terms.reduce_sum() + self.bias) * SCORE_UNIT as f32;
        ((score as i32).clamp(-MOST_SCORE, MOST_SCORE), units)
    }
}

impl Summary<'_> {
    #[inline(always)]
    pub fn policy<S: Simd>(&self, simd: S) -> Policy<S> {
        let (most, mut whole) = (f32::from(i16::MAX), [i32x16::splat(simd, 0); 4]);
        let weights = self.head.policy.apply(simd, self.units.as_flattened());
        for (whole, weights) in whole.iter_mut().zip(weights) {
            *whole =
                (weights * (LOGIT_UNIT * POLICY_FINENESS) as f32).max(-most).min(most).to_int();
        }
        let (own, opposing) = (whole[0].narrow(whole[1]), whole[2].narrow(whole[3]));
        Policy(if self.mover == Color::Black { [own, opposing] } else { [opposing, own] })
    }
}

impl<S: Simd> Policy<S> {
    /// In parts of [`LOGIT_UNIT`].
    #[inline(always)]
    pub fn logit(&self, channels: i8x64<S>) -> i32 {
        let (low, high) = channels.widen();
        let products = low.pairwise_dot_product(self.0[0]) + high.pairwise_dot_product(self.0[1]);
        (products.reduce_sum() >> POLICY_FINENESS.ilog2()).clamp(-(1 << 16), 1 << 16)
    }
}

/// Whether the score is that of a certain win or loss.
#[inline(always)]
pub const fn is_proof(score: i32) -> bool {
    score.abs() > MOST_SCORE
}

/// A score as a value in [-1, 1]. Only a proven score reaches the ends.
pub fn value_of(score: i32) -> f32 {
    match is_proof(score) {
        true => score.signum() as f32,
        false => libm::tanh(f64::from(score) / f64::from(SCORE_UNIT)) as f32,
    }
}
