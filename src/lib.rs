//! The core of gomokit: rules, shapes, searches and environments for Gomoku, Renju and Connect6.
//! The crate is internal; the public interface is the Python package.
//!
//! A module imports only from those above it.

pub mod runtime;

pub mod grid;

pub mod game;

pub mod patterns;

pub mod eval;

pub mod solve;

pub mod exact;

pub mod search;

pub mod play;

#[cfg(feature = "python")]
mod python;
