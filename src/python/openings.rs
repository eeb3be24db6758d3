//! Starting positions.

use pyo3::prelude::*;

use super::board::PyBoard;
use super::convert::{self, Integer};
use super::signals::in_parallel;
use crate::game::Setting;
use crate::runtime::seeded;

/// For each seed, a board with `opening`: a number of random stones, "balanced", or boards to
/// choose from.
#[pyfunction]
pub fn opening_boards(
    setting: Setting,
    opening: &Bound<'_, PyAny>,
    seeds: Vec<u64>,
    threads: Option<Integer>,
) -> PyResult<Vec<PyBoard>> {
    let (py, opening) = (opening.py(), convert::opening(setting, opening)?);
    in_parallel(py, seeds.len(), opening.nanos(), threads, |index, _| {
        let mut board = setting.empty_board();
        opening.set_up(&mut board, &mut seeded(seeds[index]));
        board.into()
    })
}

#[pyfunction]
fn longest_opening(setting: Setting, opening: &Bound<'_, PyAny>) -> PyResult<usize> {
    Ok(convert::opening(setting, opening)?.longest(setting.rule))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(longest_opening, module)?)?;
    module.add_function(wrap_pyfunction!(opening_boards, module)?)
}
