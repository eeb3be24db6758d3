//! Monte Carlo tree search, with an evaluator that is asked about many positions at once.

mod batch;
pub mod draws;
mod evaluator;
mod forest;
mod gumbel;
mod logits;
mod node;
mod priors;
mod puct;
mod tree;

pub use batch::{Buffers, Cells, Evaluations, LeafBatch, LeafFormat};
pub use evaluator::Evaluator;
pub use forest::{Forest, Request};
pub use gumbel::Gumbel;
pub use priors::Priors;
pub use puct::Puct;
pub use tree::{Method, Options, Tree};
