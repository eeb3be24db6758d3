//! The extension module. Bindings convert their arguments, release the GIL around long work and
//! call the core; no rule lives here.

mod arrays;
mod batch;
mod board;
mod boards;
mod catalogue;
mod convert;
mod engine;
mod env;
mod exclusive;
mod explanations;
mod jax;
mod line_network;
mod mcts;
mod opening_rules;
mod openings;
mod player;
mod samples;
mod scoring;
mod series;
mod signals;
mod text;

use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

use crate::game::IllegalMove;
use crate::grid::BadPoint;
use crate::grid::instructions::Instructions;
use crate::runtime::{self, InvalidInput, OutOfMemory};

pyo3::create_exception!(
    gomokit,
    IllegalMoveError,
    PyValueError,
    "A move that names no point of the board, or that the rules refuse."
);

impl From<InvalidInput> for PyErr {
    fn from(error: InvalidInput) -> Self {
        PyValueError::new_err(error.0)
    }
}

impl From<OutOfMemory> for PyErr {
    fn from(error: OutOfMemory) -> Self {
        PyMemoryError::new_err(error.to_string())
    }
}

impl From<IllegalMove> for PyErr {
    fn from(error: IllegalMove) -> Self {
        IllegalMoveError::new_err(error.to_string())
    }
}

impl From<BadPoint> for PyErr {
    fn from(error: BadPoint) -> Self {
        IllegalMoveError::new_err(error.to_string())
    }
}

fn game_over() -> PyErr {
    IllegalMoveError::new_err("there is no move: the game is over")
}

/// Mixes the bits of a seed.
#[pyfunction]
fn scramble(seed: u64) -> u64 {
    runtime::scramble(seed)
}

/// How many threads `threads=` stands for.
#[pyfunction]
fn thread_count(threads: Option<convert::Integer>) -> PyResult<usize> {
    Ok(convert::threads(threads)?.unwrap_or_else(runtime::available_cores))
}

// Recycling arrays and telling a fork from its parent both rely on the GIL.
#[pymodule(gil_used = true)]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("SIMD", Instructions::requested()?.name())?;
    module.add("IllegalMoveError", module.py().get_type::<IllegalMoveError>())?;
    module.add_function(wrap_pyfunction!(scramble, module)?)?;
    module.add_function(wrap_pyfunction!(thread_count, module)?)?;
    arrays::register(module)?;
    batch::register(module)?;
    board::register(module)?;
    catalogue::register(module)?;
    engine::register(module)?;
    env::register(module)?;
    explanations::register(module)?;
    jax::register(module)?;
    line_network::register(module)?;
    mcts::register(module)?;
    opening_rules::register(module)?;
    openings::register(module)?;
    player::register(module)?;
    samples::register(module)?;
    scoring::register(module)?;
    series::register(module)?;
    text::register(module)
}
