//! The network backwards, so that PyTorch can train it on a processor as sparsely as it runs. Rounding
//! counts as doing nothing. `gomokit.torch` has the same network in plain operations.

use std::array::from_fn;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::evaluation::Evaluation;
use super::head::{
    Activations, FIRST, INPUTS, MOST_POLICY, POLICY_UNITS, ROOT_OFFSET, SCORES, SECOND,
};
use super::knights::{KNIGHT_ROWS, ROW_OF_RING};
use super::line_codes::LINE_ROWS;
use super::network::{BLOCK, CHANNELS, Channels, Network, turned};
use super::parts::{Part, Parts};
use super::windows::MOST_GAPS;
use crate::game::{Color, Position};
use crate::grid::{Size, with_simd};

type Row = [f32; CHANNELS];

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned(Row);

const ZERO: Aligned = Aligned([0.0; CHANNELS]);

/// The gradient of a loss, summed over positions. Lines without a stone get none.
pub struct Gradient<'a> {
    parts: &'a Parts,
    network: &'a Network,
    total: Parts,
    /// Black's lines and knights and then White's, with Black's channels first.
    tables: Vec<Aligned>,
    /// Of the channels of each point in the position at hand.
    points: Vec<Aligned>,
}

const TABLE_ROWS: usize = LINE_ROWS + KNIGHT_ROWS;

#[inline(always)]
fn add<const N: usize>(sum: &mut [f32; N], term: impl Fn(usize) -> f32) {
    for (index, sum) in sum.iter_mut().enumerate() {
        *sum += term(index);
    }
}

/// Through a linear layer with its bias in the last row: adds to the gradient of its `weights`, and
/// to that of its `inputs`.
#[inline(always)]
fn back_through<S: Simd, const N: usize>(
    simd: S,
    (weights, of_weights): (&[f32], &mut [f32]),
    (inputs, of_inputs): (&[f32], &mut [f32]),
    of_outputs: &[f32; N],
) {
    let (weights, of_weights) = (weights.as_chunks::<N>().0, of_weights.as_chunks_mut::<N>().0);
    for (row, (&input, of_input)) in inputs.iter().zip(of_inputs).enumerate() {
        let mut sums = f32x16::splat(simd, 0.0);
        for block in 0..N / BLOCK {
            let of_outputs = f32x16::load_array_ref(simd, &of_outputs.as_chunks().0[block]);
            sums += f32x16::load_array_ref(simd, &weights[row].as_chunks().0[block]) * of_outputs;
            let of_weights = &mut of_weights[row].as_chunks_mut().0[block];
            (f32x16::load_array_ref(simd, of_weights) + of_outputs * input).store_array(of_weights);
        }
        *of_input += sums.reduce_sum();
    }
    add(&mut of_weights[inputs.len()], |output| of_outputs[output]);
}

#[inline(always)]
fn back_through_rectifier(units: &[f32], of_units: &mut [f32]) {
    for (&unit, of_unit) in units.iter().zip(of_units) {
        *of_unit = if unit > 0.0 { *of_unit } else { 0.0 };
    }
}

impl<'a> Gradient<'a> {
    /// `network` must have been made of `parts`.
    pub fn new(parts: &'a Parts, network: &'a Network) -> Self {
        let (total, tables) = (Parts::zeros(parts.rule), vec![ZERO; 2 * TABLE_ROWS]);
        Self { parts, network, total, tables, points: Vec::new() }
    }

    /// Adds a position, given the gradient of its scores and of each point's logit.
    pub fn add(&mut self, position: Position<'_>, of_logits: &[f32], of_scores: [f32; SCORES]) {
        let (mut evaluation, mover) =
            (Evaluation::new(position, self.network), position.turn.color);
        let role = self.network.role(position.turn);
        // A stone's logit is fixed, and so are all on the empty board.
        let mut cells = [0.0; Size::MAX * Size::MAX];
        let is_played = !position.stones.is_empty();
        for point in position.stones.empty_points().iter().filter(|_| is_played) {
            cells[point.index()] = of_logits[point.index()];
        }
        let of_logits = &cells[..of_logits.len()];
        with_simd!(simd => {
            let activations = evaluation.activations(simd);
            let mut of_policy = [0.0; CHANNELS];
            for (channels, &of_logit) in evaluation.accumulator.channels().iter().zip(of_logits) {
                add(&mut of_policy, |channel| of_logit * f32::from(channels.0[channel]));
            }
            let mut policy = turned(&self.policy(role, &activations), mover);
            for (weight, of_weight) in policy.iter_mut().zip(&mut of_policy) {
                *of_weight = if weight.abs() > MOST_POLICY { 0.0 } else { *of_weight };
                *weight = weight.clamp(-MOST_POLICY, MOST_POLICY);
            }
            let of_sums = self.add_head(simd, role, &activations, &turned(&of_policy, mover), of_scores);

            let of_sum = turned(&of_sums[0], mover);
            self.points.resize(of_logits.len(), ZERO);
            for (of_point, &of_logit) in self.points.iter_mut().zip(of_logits) {
                of_point.0 = of_sum;
                add(&mut of_point.0, |channel| of_logit * policy[channel]);
            }
            for (side, color) in [mover, !mover].into_iter().enumerate() {
                let of_sum = turned(&of_sums[1 + side], mover);
                self.add_windows(simd, &evaluation, color, &of_sum, of_logits);
            }
            self.add_points(&evaluation);
        });
    }

    pub fn finish(mut self) -> Parts {
        for (color, rows) in Color::ALL.into_iter().zip(self.tables.chunks(TABLE_ROWS)) {
            let (lines, knights) = rows.split_at(LINE_ROWS);
            for (part, rows) in [(Part::Lines, lines), (Part::Knights, knights)] {
                let first = self.parts.table(color) * rows.len();
                for (sum, row) in self.total[part].as_chunks_mut().0[first..].iter_mut().zip(rows) {
                    let row = turned(&row.0, color);
                    add::<CHANNELS>(sum, |channel| row[channel]);
                }
            }
        }
        self.total
    }

    /// The weights that make a logit of a point's channels, with the mover's first.
    #[inline(always)]
    fn policy(&self, role: usize, activations: &Activations) -> Row {
        let rows = self.parts.of_role(Part::Policy, role).as_chunks::<CHANNELS>().0;
        let mut policy = rows[POLICY_UNITS];
        for (row, &unit) in rows.iter().zip(&activations.first.as_flattened()[..POLICY_UNITS]) {
            add(&mut policy, |channel| unit * row[channel]);
        }
        policy
    }

    /// Returns the gradient of the three sums, with the mover's channels first.
    #[inline(always)]
    fn add_head<S: Simd>(
        &mut self,
        simd: S,
        role: usize,
        Activations { inputs, first, second, .. }: &Activations,
        of_policy: &Row,
        of_scores: [f32; SCORES],
    ) -> [Row; 3] {
        let (inputs, first, second) =
            (inputs.as_flattened(), first.as_flattened(), second.as_flattened());
        let (mut of_inputs, mut of_first, mut of_second) =
            ([0.0; INPUTS], [0.0; FIRST], [0.0; SECOND]);
        macro_rules! layer {
            ($part:expr) => {
                (self.parts.of_role($part, role), self.total.of_role_mut($part, role))
            };
        }

        let (weights, of_weights) = layer!(Part::Scores);
        let rows = weights.chunks(SECOND + 1).zip(of_weights.as_chunks_mut::<{ SECOND + 1 }>().0);
        for ((weights, of_weights), of_score) in rows.zip(of_scores) {
            add(of_weights, |unit| of_score * second.get(unit).unwrap_or(&1.0));
            add(&mut of_second, |unit| of_score * weights[unit]);
        }
        back_through_rectifier(second, &mut of_second);
        back_through(simd, layer!(Part::Second), (first, &mut of_first), &of_second);
        back_through(
            simd,
            layer!(Part::Policy),
            (&first[..POLICY_UNITS], &mut of_first),
            of_policy,
        );
        back_through_rectifier(first, &mut of_first);
        back_through(simd, layer!(Part::First), (inputs, &mut of_inputs), &of_first);

        let mut of_sums = [[0.0; CHANNELS]; 3];
        for (index, of_sum) in of_sums.as_flattened_mut().iter_mut().enumerate() {
            *of_sum = of_inputs[index] / (2.0 * (inputs[index] + ROOT_OFFSET));
        }
        of_sums
    }

    #[inline(always)]
    fn add_windows<S: Simd>(
        &mut self,
        simd: S,
        evaluation: &Evaluation,
        color: Color,
        of_sum: &Row,
        of_logits: &[f32],
    ) {
        let turn = evaluation.position().turn;
        let (mover, role) = (turn.color, self.network.role(turn));
        let thresholds =
            &self.network.head(turn).windows[mover as usize][color as usize].thresholds;
        let first = (2 * role + usize::from(color != mover)) * MOST_GAPS;
        let rows = &self.parts.rows(Part::WindowPolicy)[first..];
        let policies: [Row; MOST_GAPS] = from_fn(|kind| turned(&rows[kind], mover));
        let (mut of_policies, mut of_thresholds) = ([ZERO; MOST_GAPS], [ZERO; MOST_GAPS]);
        evaluation.windows.for_each(
            simd,
            color,
            evaluation.accumulator.channels(),
            #[inline(always)]
            |window| {
                let (total, channels): ([u8; CHANNELS], [u8; CHANNELS]) =
                    (window.total.into(), window.channels(thresholds).into());
                let of_logit: f32 = window.points().map(|point| of_logits[point]).sum();
                let mut of_total = [0.0; CHANNELS];
                for (channel, of_total) in of_total.iter_mut().enumerate() {
                    let of_channel = of_sum[channel] + of_logit * policies[window.kind][channel];
                    let of_channel = if channels[channel] > 0 { of_channel } else { 0.0 };
                    of_policies[window.kind].0[channel] += of_logit * f32::from(channels[channel]);
                    of_thresholds[window.kind].0[channel] -= of_channel;
                    *of_total = if total[channel] < u8::MAX { of_channel } else { 0.0 };
                }
                for point in window.points() {
                    add(&mut self.points[point].0, |channel| of_total[channel]);
                }
            },
        );
        for (part, rows) in
            [(Part::WindowPolicy, of_policies), (Part::WindowThresholds, of_thresholds)]
        {
            for (sum, row) in self.total[part].as_chunks_mut().0[first..].iter_mut().zip(rows) {
                let row = turned(&row.0, mover);
                add::<CHANNELS>(sum, |channel| row[channel]);
            }
        }
    }

    #[inline(always)]
    fn add_points(&mut self, evaluation: &Evaluation) {
        let (accumulator, mut of_thresholds) = (&evaluation.accumulator, [0.0; CHANNELS]);
        let highest = self.network.thresholds.0.map(|threshold| i8::MAX as u8 - threshold);
        for point in evaluation.position().stones.empty_points().iter() {
            let channels = &accumulator.channels()[point.index()];
            if *channels == Channels::ZERO {
                continue;
            }
            let mut of_sum = self.points[point.index()].0;
            for (channel, of_sum) in of_sum.iter_mut().enumerate() {
                let of_channel = if channels.0[channel] > 0 { *of_sum } else { 0.0 };
                of_thresholds[channel] -= of_channel;
                *of_sum = if channels.0[channel] < highest[channel] { of_channel } else { 0.0 };
            }
            // Which rows have a stone is too irregular for branches.
            let (mut rows, mut count) = ([0; 16], 0);
            for color in Color::ALL {
                let first = color as usize * TABLE_ROWS;
                for direction in 0..4 {
                    let (row, has_stone) = accumulator.codes.at(point).row(direction, color);
                    (rows[count], count) = (first + row, count + usize::from(has_stone));
                }
                let ring = usize::from(accumulator.rings.at(point)[color as usize]);
                rows[count] = first + LINE_ROWS + usize::from(ROW_OF_RING[ring]);
                count += usize::from(ring != 0);
            }
            for &row in &rows[..count] {
                add(&mut self.tables[row].0, |channel| of_sum[channel]);
            }
        }
        for (channel, of_threshold) in self.total[Part::Thresholds].iter_mut().enumerate() {
            *of_threshold += of_thresholds[channel] + of_thresholds[channel + CHANNELS / 2];
        }
    }
}
