//! What an `Engine` has beside its budget: weights, a table and threads.

use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;

use super::convert::{self, Integer};
use crate::eval::{Network, Weights};
use crate::game::Rule;
use crate::runtime::{InvalidInput, MOST_THREADS};
use crate::search::{self, Table};

/// The networks of a file of weights.
#[pyclass(name = "Weights", frozen, from_py_object, module = "gomokit._core")]
#[derive(Clone)]
pub struct PyWeights(pub Arc<Weights>);

impl PyWeights {
    pub fn network(weights: Option<&Self>, rule: Rule) -> PyResult<Option<&Network>> {
        Ok(Weights::network(weights.map(|one| &*one.0), rule)?)
    }
}

#[pymethods]
impl PyWeights {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(Weights::read(file)?)))
    }
}

/// What the searches with one set of weights have found.
#[pyclass(frozen, from_py_object, module = "gomokit._core")]
#[derive(Clone)]
pub struct Memory(pub Arc<Table>);

#[pymethods]
impl Memory {
    #[new]
    fn new() -> Self {
        Self(Arc::new(Table::lasting()))
    }
}

/// The threads for one position, which must have a `time` if they are several.
pub fn worker_count(workers: Integer, time: Option<Duration>) -> PyResult<usize> {
    let refusal = match convert::positive("workers", workers)? {
        count if count > MOST_THREADS => {
            format!("workers must be at most {MOST_THREADS}, not {count}")
        }
        2.. if time.is_none() => {
            "several workers need seconds: a budget of nodes is for one".into()
        }
        count => return Ok(count),
    };
    Err(InvalidInput(refusal).into())
}

#[pyfunction]
fn engine_name(rule: Rule) -> String {
    search::engine_name(rule)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(engine_name, module)?)?;
    module.add_class::<PyWeights>()?;
    module.add_class::<Memory>()
}
