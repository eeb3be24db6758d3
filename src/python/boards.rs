//! Reading many boards at once.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::board::PyBoard;
use super::convert::wrong_type;
use super::signals::no_memory;
use crate::game::{Board, Rule, Setting};

/// The boards as they are now. The caller's stay free to use while the GIL is released.
pub fn shared(boards: &Bound<'_, PyAny>) -> PyResult<Vec<Arc<Board>>> {
    let mut shared = Vec::new();
    for item in boards.try_iter().map_err(|_| wrong_type("a Board or Boards", boards))? {
        let (item, index) = (item?, shared.len());
        let expected = |_| wrong_type(&format!("a Board as position {index}"), &item);
        shared.try_reserve(1).map_err(|_| no_memory(index, "boards"))?;
        shared.push(Arc::clone(&item.cast::<PyBoard>().map_err(expected)?.try_borrow()?.0));
    }
    Ok(shared)
}

/// The rule and size that all of `boards` must have.
pub fn common_setting(mut rule: Option<Rule>, boards: &[Arc<Board>]) -> PyResult<Setting> {
    let mut size = None;
    for (index, board) in boards.iter().enumerate() {
        let (rule, size) = (*rule.get_or_insert(board.rule()), *size.get_or_insert(board.size()));
        if (board.rule(), board.size()) != (rule, size) {
            return Err(PyValueError::new_err(format!(
                "position {index} is {} on {}, but the batch is {} on {size}",
                board.rule().name(),
                board.size(),
                rule.name()
            )));
        }
    }
    let rule = rule.unwrap_or(Rule::Freestyle);
    Ok(Setting { rule, size: size.map_or_else(|| rule.size(None), Ok)? })
}
