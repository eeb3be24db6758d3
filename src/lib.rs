//! The core of gomokit: rules, shapes, feature planes and environments for Gomoku, Renju and
//! Connect6. The crate is internal; the public interface is the Python package.
//!
//! A module imports only from the groups above its own.

pub mod budget;
pub mod color;
pub mod error;
pub mod parallel;
pub mod point;
pub mod prefetch;
pub mod random;
pub mod rule;
pub mod symmetry;

pub mod lines;

pub mod renju;
pub mod shapes;

pub mod board;

pub mod planes;
pub mod threats;

pub mod tracker;

pub mod solve;

pub mod search;

pub mod agents;
pub mod opening;

pub mod env;
pub mod examples;

#[cfg(feature = "python")]
mod python;
