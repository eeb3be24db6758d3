//! Choosing moves: by alpha-beta with the built-in evaluation, and by Monte Carlo tree search.

mod alphabeta;
mod analyse;
mod defences;
mod helpers;
pub mod mcts;
mod name;
mod plain;
mod proofs;
mod root;
mod table;
mod tuning;

pub use alphabeta::NANOS_PER_NODE;
pub use analyse::{Analysis, Candidate, Request, analyse, analyse_watched, considered};
pub use defences::{Defences, check_defences, defences};
pub use helpers::check_workers;
pub use name::engine_name;
pub use table::Table;
