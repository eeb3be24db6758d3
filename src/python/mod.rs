//! The extension module. Bindings convert their arguments, release the GIL around long work and
//! call the core; no rule lives here.

mod agent;
mod arrays;
mod batch;
mod board;
mod convert;
mod games;

use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::board::IllegalMove;
use crate::error::InvalidInput;
use crate::point::BadPoint;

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

/// A poll that lets Ctrl-C stop work done without the GIL. It must run on the calling thread,
/// the only one on which Python handles signals.
fn interrupt_poll() -> impl FnMut() -> PyResult<()> {
    // Taking the GIL can mean waiting 5 ms for a busy thread, so it is done seldom.
    const INTERVAL: Duration = Duration::from_millis(50);
    let mut checked = Instant::now();
    move || {
        if checked.elapsed() < INTERVAL {
            return Ok(());
        }
        let result = Python::attach(|py| py.check_signals());
        checked = Instant::now();
        result
    }
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::IllegalMoveError;
    #[pymodule_export]
    use super::agent::PyAgent;
    #[pymodule_export]
    use super::batch::{Batch, line_shape, plane_names, planes_buffer, shape_names, symmetries};
    #[pymodule_export]
    use super::board::PyBoard;
    #[pymodule_export]
    use super::games::Games;
    use crate::lines::lanes::Instructions;

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("SIMD", Instructions::requested()?.name())
    }
}
