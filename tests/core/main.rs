//! Property tests: the fast core against a literal reading of the rules.

mod agents;
mod board;
mod draws;
mod endgames;
mod exact;
mod forcing;
mod generate;
mod literal;
mod network;
mod parallel;
mod shapes;
mod softmax;
mod solve;
