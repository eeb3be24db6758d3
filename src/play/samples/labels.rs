//! What there is to learn in the positions of one game.

use crate::grid::Size;

const MOST_ACTIONS: usize = 48;
/// Few distinct shares compress to about a byte each, and they add up without rounding.
pub(super) const SHARE_STEPS: f64 = 4096.0;
/// Adding this rounds to a whole number, which `round_ties_even` needs a call for.
const ROUNDER: f64 = (1_u64 << 52) as f64;

/// A ply, a value and a width for each labelled position, and their policies end to end.
#[derive(Debug, Default, Clone)]
pub struct Labels {
    /// How many moves, passes included, had been played.
    pub plies: Vec<u16>,
    pub values: Vec<f32>,
    /// How many of `actions` and `shares` are this position's.
    pub widths: Vec<u16>,
    pub actions: Vec<u16>,
    pub shares: Vec<f32>,
}

impl Labels {
    /// Labels the position after `ply` moves. Of `policy`, which has a probability for each point,
    /// the likeliest moves are kept.
    pub fn push(&mut self, ply: usize, value: f32, policy: &[f32]) {
        // Positive floats are ordered as their bits are, so these sort by falling probability and
        // then by action.
        let (mut keys, mut count) = ([0; Size::MAX * Size::MAX + 1], 0);
        for (action, odds) in policy.iter().enumerate() {
            keys[count] = u64::from(!odds.to_bits()) << 16 | action as u64;
            count += usize::from(*odds > 0.0);
        }
        if count > MOST_ACTIONS {
            keys[..count].select_nth_unstable(MOST_ACTIONS);
        }
        let keys = &mut keys[..count.min(MOST_ACTIONS)];
        keys.sort_unstable();

        // Rounding the running total keeps the errors from adding up.
        let (before, mut total, mut steps_given) = (self.actions.len(), 0.0, 0.0);
        for action in keys.iter().map(|&key| key as u16) {
            total += f64::from(policy[usize::from(action)]);
            let steps = total * SHARE_STEPS + ROUNDER - ROUNDER;
            if steps > steps_given {
                self.actions.push(action);
                self.shares.push(((steps - steps_given) / SHARE_STEPS) as f32);
            }
            steps_given = steps;
        }
        self.plies.push(u16::try_from(ply).expect("a stored game has at most 65,535 moves"));
        self.values.push(value);
        self.widths.push((self.actions.len() - before) as u16);
    }
}
