//! From the sums of a position's channels to its scores, and to the weights of its policy.
//!
//! Floats are summed in one order and never fused, so that all instruction sets agree.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x32, i32x16, u8x64};

use super::network::{BLOCK, CHANNELS, Channels, Sums, turned};
use super::parts::{Part, Parts};
use super::summary::Summary;
use super::windows::{MOST_GAPS, Thresholds};
use crate::game::Color;
use crate::grid::{Size, unroll};

/// The sums over the points, over the mover's windows, and over the opponent's.
pub const INPUTS: usize = 3 * CHANNELS;
/// The units of the two hidden layers, and how many of the first the policy reads.
pub const FIRST: usize = 64;
pub const SECOND: usize = 32;
pub const POLICY_UNITS: usize = 32;
/// That for searches, that for values, and the logarithms of a `Guess`'s rise and fall.
pub const SCORES: usize = 4;
/// The first layer reads `sqrt(sum + SUM_OFFSET) - ROOT_OFFSET`, rounded to 32nds.
const SUM_OFFSET: i32 = 16;
pub const ROOT_OFFSET: f32 = 8.0;
const ROOT_PARTS: f32 = 32.0;
/// Logits are whole numbers of such parts.
pub const LOGIT_UNIT: i32 = 64;
/// The weights of the policy are rounded to this much finer parts.
pub const POLICY_FINENESS: i32 = 64;
/// They have 16 bits, and so are cut off here.
pub const MOST_POLICY: f32 = (i16::MAX as f32) / (LOGIT_UNIT * POLICY_FINENESS) as f32;

type Blocks<const N: usize> = [[f32; BLOCK]; N];

/// A linear layer with `N` blocks of outputs.
#[repr(align(64))]
struct Layer<const INPUTS: usize, const N: usize> {
    rows: [Blocks<N>; INPUTS],
    bias: Blocks<N>,
}

/// The first layer takes the most time, so its weights are rounded to 16 bits.
#[repr(align(64))]
struct FirstLayer {
    /// For each pair of inputs and each unit, the two weights.
    pairs: [[[i16; 2 * BLOCK]; FIRST / BLOCK]; INPUTS / 2],
    /// What each unit's sum is multiplied by.
    scales: Blocks<{ FIRST / BLOCK }>,
    bias: Blocks<{ FIRST / BLOCK }>,
}

/// The weights that make a logit of some channels, in fine parts.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Policy(pub [[i16; CHANNELS / 2]; 2]);

/// The weights for one colour's windows.
pub struct WindowWeights {
    pub thresholds: Thresholds,
    pub policies: [Policy; MOST_GAPS],
}

/// What depends on the mover's role.
pub struct Head {
    /// By the colour of the mover, and that of the windows.
    pub windows: [[WindowWeights; 2]; 2],
    first: FirstLayer,
    second: Layer<FIRST, { SECOND / BLOCK }>,
    scores: [(Blocks<{ SECOND / BLOCK }>, f32); SCORES],
    policy: Layer<POLICY_UNITS, { CHANNELS / BLOCK }>,
}

/// What the layers hold for one position.
pub struct Activations {
    pub inputs: Blocks<{ INPUTS / BLOCK }>,
    pub first: Blocks<{ FIRST / BLOCK }>,
    pub second: Blocks<{ SECOND / BLOCK }>,
    /// A search gains from a score that guesses at long forced wins. But those guesses are often
    /// wrong, so `evaluate` has the second, which was fitted to open games.
    pub scores: [f32; SCORES],
}

impl<const INPUTS: usize, const N: usize> Layer<INPUTS, N> {
    /// From a row for each input, and one for the bias.
    fn new(numbers: &[f32]) -> Self {
        let rows = numbers.as_chunks().0.as_chunks().0;
        Self { rows: from_fn(|input| rows[input]), bias: rows[INPUTS] }
    }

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

impl FirstLayer {
    fn new(numbers: &[f32]) -> Self {
        let (rows, bias) = numbers.as_chunks::<FIRST>().0.split_at(INPUTS);
        // Each unit's weights are made as large as they can be without its sum overflowing.
        let most_sum = (4 * Size::MAX * Size::MAX * 255) as f32;
        let most_weights = i32::MAX as f32 / (ROOT_PARTS * most_sum.sqrt()) - INPUTS as f32;
        let scales: [f32; FIRST] = from_fn(|unit| {
            let weights = || rows.iter().map(|row| row[unit]);
            let above: f32 = weights().map(|weight| weight.max(0.0)).sum();
            let below: f32 = weights().map(|weight| (-weight).max(0.0)).sum();
            let largest = weights().map(f32::abs).fold(1e-20, f32::max);
            (above.max(below) / most_weights).max(largest / f32::from(i16::MAX))
        });
        let whole = |pair: usize, block: usize, index: usize| {
            let unit = BLOCK * block + index / 2;
            (rows[2 * pair + index % 2][unit] / scales[unit]).round() as i16
        };
        Self {
            pairs: from_fn(|pair| from_fn(|block| from_fn(|index| whole(pair, block, index)))),
            scales: from_fn(|block| from_fn(|unit| scales[BLOCK * block + unit] / ROOT_PARTS)),
            bias: from_fn(|block| bias[0].as_chunks().0[block]),
        }
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, inputs: &Blocks<{ INPUTS / BLOCK }>) -> [f32x16<S>; 4] {
        let mut pairs = [[0; BLOCK]; INPUTS / BLOCK / 2];
        for (pairs, [low, high]) in pairs.iter_mut().zip(inputs.as_chunks().0) {
            // Only a positive number is rounded by adding a half and cutting the rest off.
            let offset = ROOT_OFFSET * ROOT_PARTS;
            let low = f32x16::load_array_ref(simd, low) * ROOT_PARTS + (offset + 0.5);
            let high = f32x16::load_array_ref(simd, high) * ROOT_PARTS + (offset + 0.5);
            let whole = low.to_int::<i32x16<S>>().narrow(high.to_int::<i32x16<S>>());
            (whole - offset as i16).bitcast::<i32x16<S>>().store_array(pairs);
        }
        let mut sums = [[i32x16::splat(simd, 0); 4]; 2];
        let (pairs, rows) =
            (pairs.as_flattened().as_chunks::<2>().0, self.pairs.as_chunks::<2>().0);
        for (pairs, rows) in pairs.iter().zip(rows) {
            unroll!(index in [0, 1] {
                let pair: i16x32<S> = i32x16::splat(simd, pairs[index]).bitcast();
                unroll!(block in [0, 1, 2, 3] {
                    let weights = i16x32::load_array_ref(simd, &rows[index][block]);
                    sums[index][block] += weights.pairwise_dot_product(pair);
                });
            });
        }
        let mut units = [f32x16::splat(simd, 0.0); 4];
        unroll!(block in [0, 1, 2, 3] {
            let sum: f32x16<S> = (sums[0][block] + sums[1][block]).to_float();
            units[block] = sum * f32x16::load_array_ref(simd, &self.scales[block])
                + f32x16::load_array_ref(simd, &self.bias[block]);
        });
        units
    }
}

impl Head {
    pub fn new(parts: &Parts, role: usize) -> Self {
        let windows = |mover: Color, color: Color| {
            let row = |part, kind: usize| {
                let rows = parts.of_role(part, role).as_chunks().0;
                turned(&rows[usize::from(color != mover) * MOST_GAPS + kind], mover)
            };
            let fine =
                |weight: f32| (weight * (LOGIT_UNIT * POLICY_FINENESS) as f32).round() as i16;
            WindowWeights {
                thresholds: from_fn(|kind| {
                    Channels(row(Part::WindowThresholds, kind).map(|threshold| threshold as u8))
                }),
                policies: from_fn(|kind| {
                    let weights = row(Part::WindowPolicy, kind).map(fine);
                    Policy(from_fn(|half| weights.as_chunks().0[half]))
                }),
            }
        };
        let scores = parts.of_role(Part::Scores, role).as_chunks::<{ SECOND + 1 }>().0;
        let score = |row: &[f32]| (from_fn(|block| row.as_chunks().0[block]), row[SECOND]);
        Self {
            windows: Color::ALL.map(|mover| Color::ALL.map(|color| windows(mover, color))),
            first: FirstLayer::new(parts.of_role(Part::First, role)),
            second: Layer::new(parts.of_role(Part::Second, role)),
            scores: from_fn(|index| score(&scores[index])),
            policy: Layer::new(parts.of_role(Part::Policy, role)),
        }
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, sums: &[Sums; 3], mover: Color) -> Activations {
        let (inputs, first, second) = Default::default();
        let mut found = Activations { inputs, first, second, scores: [0.0; SCORES] };
        for (block, inputs) in found.inputs.iter_mut().enumerate() {
            let sums = &sums[block / 4].0[(block % 4) ^ (2 * mover as usize)];
            let sums: f32x16<S> = (i32x16::load_array_ref(simd, sums) + SUM_OFFSET).to_float();
            (sums.sqrt() - ROOT_OFFSET).store_array(inputs);
        }
        for (units, sums) in found.first.iter_mut().zip(self.first.apply(simd, &found.inputs)) {
            sums.max(0.0).store_array(units);
        }
        let [low, high] = self.second.apply(simd, found.first.as_flattened());
        let (low, high) = (low.max(0.0), high.max(0.0));
        low.store_array(&mut found.second[0]);
        high.store_array(&mut found.second[1]);
        for (score, (weights, bias)) in found.scores.iter_mut().zip(&self.scores) {
            let terms = low * f32x16::load_array_ref(simd, &weights[0])
                + high * f32x16::load_array_ref(simd, &weights[1]);
            *score = terms.reduce_sum() + bias;
        }
        found
    }

    /// For the points' channels.
    #[inline(always)]
    pub fn policy<S: Simd>(&self, simd: S, summary: &Summary, mover: Color) -> Policy {
        let (most, mut whole) = (f32::from(i16::MAX), [i32x16::splat(simd, 0); 4]);
        let weights = self.policy.apply(simd, summary.units.as_flattened());
        for (whole, weights) in whole.iter_mut().zip(weights) {
            let fine = weights * (LOGIT_UNIT * POLICY_FINENESS) as f32;
            *whole = fine.max(-most).min(most).round_ties_even().to_int();
        }
        let (own, opposing) = (whole[0].narrow(whole[1]).into(), whole[2].narrow(whole[3]).into());
        Policy(if mover == Color::Black { [own, opposing] } else { [opposing, own] })
    }
}

impl Policy {
    /// In fine parts.
    #[inline(always)]
    pub fn logit<S: Simd>(&self, channels: u8x64<S>) -> i64 {
        let ((low, high), simd) = (channels.widen(), channels.simd);
        let products = i16x32::load_array_ref(simd, &self.0[0])
            .pairwise_dot_product(low.bitcast::<i16x32<S>>())
            + i16x32::load_array_ref(simd, &self.0[1])
                .pairwise_dot_product(high.bitcast::<i16x32<S>>());
        products.reduce_sum().into()
    }
}
