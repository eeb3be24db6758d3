//! The rules: what wins, what is forbidden, whose turn it is, and the board that keeps to them.

mod board;
mod color;
mod lines;
mod moves;
pub mod opening_rules;
mod position;
pub mod renju;
mod rule;
mod setting;
mod stones;
mod text;

pub use board::{Board, IllegalMove, Outcome};
pub use color::Color;
pub use lines::Lines;
pub use moves::{Closing, Move, TypedMoves, is_move};
pub use position::{Position, stone_key};
pub use rule::{Goal, Rule, Turn};
pub use setting::Setting;
pub use stones::Stones;
