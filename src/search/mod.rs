//! Choosing moves: by alpha-beta with the built-in evaluation, and by Monte Carlo tree search.

mod alphabeta;
mod analyse;
mod defences;
mod exhaustive;
mod helpers;
pub mod mcts;
mod name;
mod proofs;
mod request;
mod root;
mod table;
mod tuning;

pub use alphabeta::NANOS_PER_NODE;
pub use analyse::{Analysis, analyse, analyse_watched};
pub use defences::{Defences, check_defences, defences};
pub use helpers::check_workers;
pub use name::engine_name;
pub use request::{Candidate, Request, considered};
pub use table::Table;
