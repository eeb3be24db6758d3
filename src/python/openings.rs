//! Starting positions.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::board::PyBoard;
use super::boards;
use super::convert::{self, Integer};
use super::signals::in_parallel;
use crate::game::Setting;
use crate::play::opening::{BLOCK_GAMES, Opening, Purpose};
use crate::runtime::seeded;

/// A number of random stones, a list of boards, or any text for balanced ones.
pub fn read(Setting { rule, size }: Setting, opening: &Bound<'_, PyAny>) -> PyResult<Opening> {
    if opening.is_instance_of::<PyString>() {
        return Ok(Opening::Balanced(Purpose::Training));
    }
    Ok(match opening.is_instance_of::<PyList>() {
        true => Opening::listed(
            boards::shared(opening)?.into_iter().map(Arc::unwrap_or_clone).collect(),
        )?,
        false => Opening::random(rule, size, opening.extract::<Integer>()?.0)?,
    })
}

impl FromPyObject<'_, '_> for Purpose {
    type Error = PyErr;

    fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        convert::named("purpose", &name, &Self::ALL, Self::name)
    }
}

/// For each seed, a board with `opening`. A balanced one suits the `purpose`.
#[pyfunction]
#[pyo3(signature = (setting, opening, seeds, threads, purpose=Purpose::Any))]
pub fn opening_boards(
    setting: Setting,
    opening: &Bound<'_, PyAny>,
    seeds: Vec<u64>,
    threads: Option<Integer>,
    purpose: Purpose,
) -> PyResult<Vec<PyBoard>> {
    let (py, mut opening) = (opening.py(), read(setting, opening)?);
    if let Opening::Balanced(usual) = &mut opening {
        *usual = purpose;
    }
    in_parallel(py, seeds.len(), opening.nanos(), threads, |index, _| {
        let mut board = setting.empty_board();
        opening.set_up(&mut board, &mut seeded(seeds[index]));
        board.into()
    })
}

#[pyfunction]
fn longest_opening(setting: Setting, opening: &Bound<'_, PyAny>) -> PyResult<usize> {
    Ok(read(setting, opening)?.longest(setting))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("BLOCK_GAMES", BLOCK_GAMES)?;
    module.add_function(wrap_pyfunction!(longest_opening, module)?)?;
    module.add_function(wrap_pyfunction!(opening_boards, module)?)
}
