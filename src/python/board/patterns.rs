//! What `Board.explain` and `Board.shapes` return, as the package's plain result classes.

use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::game::Board;
use crate::game::renju::Foul;
use crate::grid::{Point, Size};
use crate::patterns::explain::{Explanation, Flaw, Row};
use crate::patterns::shapes::{Group, list_shapes};
use crate::python::convert;

const CLASSES: &str = "gomokit._support.explanations";

fn names(size: Size, points: impl Iterator<Item = Point>) -> Vec<String> {
    points.map(|point| size.name(point).to_string()).collect()
}

pub fn explain<'py>(board: &Board, point: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let (py, size) = (point.py(), board.size());
    let found = Explanation::of(board.stones(), board.rule(), convert::point(size, point)?);
    let (classes, name) = (py.import(CLASSES)?, |point| size.name(point).to_string());
    let row = |row: &Row| {
        let flaws = row.extensions.iter().map(|&(point, flaw)| (name(point), flaw.map(Flaw::name)));
        let stones = names(size, row.stones.iter());
        classes.call_method1("Row", (row.kind.name(), stones, flaws.into_py_dict(py)?))
    };
    let rows: Vec<_> = found.rows.iter().map(row).collect::<PyResult<_>>()?;
    let fields = (name(found.point), found.foul.map(Foul::name), rows, found.to_string());
    classes.call_method1("Explanation", fields)
}

pub fn shapes<'py>(py: Python<'py>, board: &Board) -> PyResult<Vec<Bound<'py, PyAny>>> {
    board.rule().check_shapes("shapes")?;
    let (class, size) = (py.import(CLASSES)?.getattr("Shape")?, board.size());
    let shape = |group: &Group| {
        class.call1((group.shape.name(), group.color.name(), names(size, group.stones(size))))
    };
    list_shapes(board.stones(), board.rule()).iter().map(shape).collect()
}
