//! The learned evaluation: the network, its weights, and the value of a position without search.

mod accumulator;
mod evaluate;
mod evaluation;
mod line_codes;
mod network;
mod priors;
pub mod short_rows;
mod weights;

pub use evaluate::{evaluate, evaluate_with};
pub use evaluation::Evaluation;
pub use network::{MOST_SCORE, Network, SCORE_UNIT, Summary, is_proof, value_of};
pub use priors::{logits_and_value, priors};
pub use weights::Weights;
