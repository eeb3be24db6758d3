//! The learned evaluation: the network, its weights, and the value of a position without search.

mod accumulator;
mod evaluate;
mod evaluation;
mod gradient;
mod head;
mod knights;
mod line_codes;
mod migration;
mod network;
mod parts;
mod priors;
pub mod short_rows;
mod summary;
mod weights;
mod windows;

pub use evaluate::{evaluate, forced_result};
pub use evaluation::Evaluation;
pub use gradient::Gradient;
pub use head::SCORES;
pub use network::Network;
pub use parts::{Part, Parts};
pub use priors::{logits_and_value, priors};
pub use summary::{Doubt, Guess, MOST_SCORE, SCORE_UNIT, Summary, is_proof, value_of};
pub use weights::Weights;
