//! Choosing moves: by alpha-beta with the built-in evaluation, and by Monte Carlo tree search.

mod alphabeta;
mod analyse;
pub mod mcts;
mod name;
mod plain;
mod proofs;
mod root;
mod table;
mod tuning;
mod workers;

pub use alphabeta::NANOS_PER_NODE;
pub use analyse::{Analysis, Candidate, Request, analyse, analyse_watched};
pub use name::engine_name;
pub use table::Table;
