//! The fields of what `Board.explain` and `Board.shapes` return.

use pyo3::prelude::*;

use super::board::PyBoard;
use super::convert::{self, Array};
use crate::game::renju::Foul;
use crate::grid::{Point, Size};
use crate::patterns::explain::{self, Flaw};
use crate::patterns::shapes::{Group, list_shapes};

#[derive(IntoPyObject)]
struct Row {
    kind: &'static str,
    stones: Vec<String>,
    extensions: Vec<(String, Option<&'static str>)>,
}

#[derive(IntoPyObject)]
struct Explanation {
    point: String,
    forbidden: Option<&'static str>,
    lines: Vec<Row>,
    text: String,
}

#[derive(IntoPyObject)]
struct Shape {
    name: &'static str,
    color: &'static str,
    stones: Vec<String>,
}

fn names(size: Size, points: impl Iterator<Item = Point>) -> Vec<String> {
    points.map(|point| size.name(point).to_string()).collect()
}

#[pyfunction]
fn explanation(board: &PyBoard, point: &Array<'_>) -> PyResult<Explanation> {
    let (board, size) = (&board.0, board.0.size());
    let found =
        explain::Explanation::of(board.stones(), board.rule(), convert::point(size, point)?);
    let name = |point| size.name(point).to_string();
    let extension = |&(point, flaw): &(_, Option<Flaw>)| (name(point), flaw.map(Flaw::name));
    let row = |row: &explain::Row| Row {
        kind: row.kind.name(),
        stones: names(size, row.stones.iter()),
        extensions: row.extensions.iter().map(extension).collect(),
    };
    Ok(Explanation {
        point: name(found.point),
        forbidden: found.foul.map(Foul::name),
        lines: found.rows.iter().map(row).collect(),
        text: found.to_string(),
    })
}

#[pyfunction]
fn shapes(board: &PyBoard) -> PyResult<Vec<Shape>> {
    let (board, size) = (&board.0, board.0.size());
    board.rule().check_shapes("shapes")?;
    let shape = |group: &Group| Shape {
        name: group.shape.name(),
        color: group.color.name(),
        stones: names(size, group.stones(size)),
    };
    Ok(list_shapes(board.stones(), board.rule()).iter().map(shape).collect())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(explanation, module)?)?;
    module.add_function(wrap_pyfunction!(shapes, module)?)
}
