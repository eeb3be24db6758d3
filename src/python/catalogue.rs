//! What needs no position: the names of planes and shapes, the shape of a line, and symmetries.

use numpy::PyArray2;
use pyo3::prelude::*;

use super::convert::{self, Integer};
use crate::game::Rule;
use crate::grid::{Size, Symmetry};
use crate::patterns::shapes::{self, Shape};

/// The names of the planes that `planes` selects, in order.
///
/// >>> plane_names("stones")
/// ['own', 'opponent', 'last_move', 'black_to_move']
#[pyfunction]
#[pyo3(signature = (planes=None, rule=Rule::Freestyle), text_signature = "(planes='stones', rule='freestyle')")]
pub fn plane_names(planes: Option<&Bound<'_, PyAny>>, rule: Rule) -> PyResult<Vec<String>> {
    Ok(convert::planes(rule, planes)?.names())
}

/// The rule's shapes, strongest first: the columns of `count_shapes`.
///
/// >>> shape_names("renju")[:4]
/// ['overline', 'five', 'open_four', 'four']
#[pyfunction]
#[pyo3(signature = (rule=Rule::Freestyle), text_signature = "(rule='freestyle')")]
pub fn shape_names(rule: Rule) -> PyResult<Vec<&'static str>> {
    rule.check_shapes("counting or naming shapes")?;
    Ok(Shape::ladder(rule).iter().map(|shape| shape.name()).collect())
}

/// The strongest shape of `X` on a line of `X`, `O` and `.` between two walls, or `None`.
///
/// With one `*` in the line, the shape that a stone there would make. In Renju `X` is Black.
///
/// >>> line_shape("..XXXX..", rule="connect6"), line_shape("OXX*X.")
/// ('live_four', 'four')
#[pyfunction]
#[pyo3(signature = (line, rule=Rule::Freestyle), text_signature = "(line, rule='freestyle')")]
pub fn line_shape(line: &str, rule: Rule) -> PyResult<Option<&'static str>> {
    Ok(shapes::line_shape(line, rule)?.map(Shape::name))
}

/// Row `k` holds, for each action, the action that symmetry `k` moves there.
#[pyfunction]
pub fn symmetries(py: Python<'_>, size: Integer) -> PyResult<Bound<'_, PyArray2<isize>>> {
    let size = Size::new(size.0)?;
    let tables: Vec<_> = Symmetry::all().map(|symmetry| symmetry.inverse().table(size)).collect();
    let source = |(k, action): (usize, usize)| tables[k][action].index() as isize;
    let sources = ndarray::Array2::from_shape_fn((tables.len(), size.area()), source);
    Ok(PyArray2::from_owned_array(py, sources))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(line_shape, module)?)?;
    module.add_function(wrap_pyfunction!(plane_names, module)?)?;
    module.add_function(wrap_pyfunction!(shape_names, module)?)?;
    module.add_function(wrap_pyfunction!(symmetries, module)?)
}
