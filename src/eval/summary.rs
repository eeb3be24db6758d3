//! What the network says of a position, in the whole numbers that searches use.

use std::array::from_fn;

use super::head::{Activations, POLICY_UNITS, SCORES};
use super::network::BLOCK;

/// The score whose value is `tanh(1)`.
pub const SCORE_UNIT: i32 = 256;
/// No evaluation goes beyond this, so its value stays short of 1.
pub const MOST_SCORE: i32 = 6 * SCORE_UNIT;

/// What is kept of a position's [`Activations`].
#[derive(Clone, Copy)]
pub struct Summary {
    pub(super) units: [[f32; BLOCK]; POLICY_UNITS / BLOCK],
    pub scores: [f32; SCORES],
}

/// The mover's score for a search, and how far the search is expected to raise and to lower it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Guess {
    pub score: i32,
    pub rise: Doubt,
    pub fall: Doubt,
}

/// Three times the natural logarithm of a change, from -8 to 7. The usual change has 0.
#[derive(Debug, Clone, Copy, Default)]
pub struct Doubt(pub i32);

impl Doubt {
    /// The network gives the logarithm of the change over 0.2, which is above the usual one. So
    /// weights that never learned it get wide margins.
    #[inline(always)]
    fn of(logarithm: f32) -> Self {
        Self(((3.0 * logarithm + 10.5) as i32).clamp(0, 15) - 8)
    }

    /// `amount` times this change over the usual one.
    #[inline(always)]
    pub fn times(self, amount: i32) -> i32 {
        const THIRTY_SECONDS: [i32; 16] =
            [2, 3, 4, 6, 8, 12, 16, 23, 32, 45, 62, 87, 121, 169, 236, 330];
        amount * THIRTY_SECONDS[(self.0 + 8) as usize % 16] / 32
    }
}

impl Summary {
    #[inline(always)]
    pub fn of(activations: &Activations) -> Self {
        Self { units: from_fn(|block| activations.first[block]), scores: activations.scores }
    }

    #[inline(always)]
    pub fn guess(&self) -> Guess {
        let [score, _, rise, fall] = self.scores;
        Guess { score: whole_score(score), rise: Doubt::of(rise), fall: Doubt::of(fall) }
    }

    /// The mover's value, as `evaluate` gives it in an open game.
    pub fn value(&self) -> f32 {
        value_of(whole_score(self.scores[1]))
    }
}

#[inline(always)]
fn whole_score(score: f32) -> i32 {
    ((score * SCORE_UNIT as f32) as i32).clamp(-MOST_SCORE, MOST_SCORE)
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
