//! Judging positions: without search, by alpha-beta, and by Monte Carlo tree search.

mod alphabeta;
mod analyse;
mod evaluate;
pub mod mcts;
mod network;
mod table;

pub use analyse::{Analysis, Candidate, Request, analyse};
pub use evaluate::evaluate;
pub use network::{Network, SCORE_UNIT, value_of};
