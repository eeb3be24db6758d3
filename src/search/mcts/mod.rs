//! Monte Carlo tree search, with an evaluator that is asked about many positions at once.

mod batch;
pub mod draws;
mod forest;
mod gumbel;
mod node;
mod priors;
mod puct;
mod shelf;
mod tree;

pub use batch::{Answers, Buffers, Question};
pub use forest::{Forest, Search};
pub use gumbel::Gumbel;
pub use priors::Priors;
pub use puct::Puct;
pub use tree::{Method, Settings, Tree};
