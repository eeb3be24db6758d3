//! Reading Python arguments strictly: nothing is rounded, wrapped or guessed.

use std::time::Duration;

use numpy::PyUntypedArray;
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyInt, PyList, PyString, PyTuple};

use crate::game::{Color, Move, Rule, Setting, TypedMoves};
use crate::grid::{BadPoint, Point, Size};
use crate::patterns::Planes;
use crate::runtime::{InvalidInput, Limits, by_name, excerpt};

const MOST_PLANES: usize = 10_000;

/// An `int` or a numpy integer, but not a `bool`.
#[derive(Clone, Copy)]
pub struct Integer(pub i64);

impl FromPyObject<'_, '_> for Integer {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match integer(&value) {
            Ok(number) => Ok(Self(number)),
            Err(NotInteger::Type) => Err(wrong_type("an integer", &value)),
            Err(NotInteger::Huge) => {
                Err(PyValueError::new_err(format!("{} is too large", show(&value))))
            }
        }
    }
}

impl FromPyObject<'_, '_> for Rule {
    type Error = PyErr;

    fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        named("rule", &name, &Self::ALL, Self::name)
    }
}

impl FromPyObject<'_, '_> for Setting {
    type Error = PyErr;

    fn extract(setting: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (rule, side) = setting.extract()?;
        Ok(Self { rule, size: size(rule, side)? })
    }
}

impl FromPyObject<'_, '_> for Color {
    type Error = PyErr;

    /// A name, or +1 or -1 as in arrays.
    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let Ok(sign) = integer(&value) else {
            return named("colour", &value, &Self::ALL, Self::name);
        };
        let color = i8::try_from(sign).ok().and_then(Self::from_sign);
        Ok(color.ok_or_else(|| InvalidInput(format!("a colour is 1 or -1, not {sign}")))?)
    }
}

enum NotInteger {
    Type,
    Huge,
}

fn integer(value: &Bound<'_, PyAny>) -> Result<i64, NotInteger> {
    if !value.is_exact_instance_of::<PyInt>() && value.extract::<bool>().is_ok() {
        return Err(NotInteger::Type);
    }
    value.extract().map_err(|error: PyErr| {
        match error.is_instance_of::<PyOverflowError>(value.py()) {
            true => NotInteger::Huge,
            false => NotInteger::Type,
        }
    })
}

fn show(value: &Bound<'_, PyAny>) -> String {
    value.repr().map_or_else(|_| "the value".into(), |text| excerpt(&text.to_string()))
}

pub fn wrong_type(expected: &str, value: &Bound<'_, PyAny>) -> PyErr {
    PyTypeError::new_err(format!("expected {expected}, not {}", show(value)))
}

pub fn named<T: Copy>(
    kind: &str,
    name: &Bound<'_, PyAny>,
    choices: &[T],
    name_of: fn(T) -> &'static str,
) -> PyResult<T> {
    let text =
        name.cast::<PyString>().map_err(|_| wrong_type(&format!("the {kind} as a name"), name))?;
    Ok(by_name(kind, &text.to_string_lossy(), choices, name_of)?)
}

pub fn size(rule: Rule, side: Option<Integer>) -> PyResult<Size> {
    Ok(rule.size(side.map(|side| side.0))?)
}

/// The size of grids with that `shape`, whose cells must be `in_order`.
pub fn grid_size(rule: Rule, shape: &[usize], in_order: bool) -> PyResult<Size> {
    let (rows, cols) = (shape[0], shape[1]);
    if rows != cols || !in_order {
        return Err(PyValueError::new_err(format!("a grid must be square, not {rows} by {cols}")));
    }
    Ok(rule.size(Some(rows as i64))?)
}

pub type Array<'py> = Bound<'py, PyAny>;

/// A count that must be at least 1.
pub fn positive(name: &str, count: Integer) -> PyResult<usize> {
    let refused = || PyValueError::new_err(format!("{name} must be at least 1, not {}", count.0));
    usize::try_from(count.0).ok().filter(|&count| count > 0).ok_or_else(refused)
}

pub fn threads(threads: Option<Integer>) -> PyResult<Option<usize>> {
    threads.map(|threads| positive("threads", threads)).transpose()
}

/// A point given as an action only.
pub fn action(size: Size, value: &Bound<'_, PyAny>) -> PyResult<Point> {
    match integer(value) {
        Ok(action) => Ok(size.action(action)?),
        Err(NotInteger::Huge) => {
            Err(BadPoint::OffBoard(format!("action {}", show(value)), size).into())
        }
        Err(NotInteger::Type) => Err(wrong_type("an integer action", value)),
    }
}

/// A point given as a name, an action or `(row, col)`.
pub fn point(size: Size, value: &Bound<'_, PyAny>) -> PyResult<Point> {
    if let Ok(name) = value.cast::<PyString>() {
        return Ok(size.parse(&name.to_string_lossy())?);
    }
    let is_sequence = value.is_instance_of::<PyTuple>()
        || value.is_instance_of::<PyList>()
        || value.is_instance_of::<PyUntypedArray>();
    if is_sequence && value.len().is_ok_and(|len| len == 2) {
        let (row, col): (Integer, Integer) =
            (value.get_item(0)?.extract()?, value.get_item(1)?.extract()?);
        return Ok(size.pair(row.0, col.0)?);
    }
    action(size, value).map_err(|error| match error.is_instance_of::<PyTypeError>(value.py()) {
        true => wrong_type("a point: a name like \"h8\", an integer action or (row, col)", value),
        false => error,
    })
}

/// A point in any form, or "pass".
pub fn one_move(size: Size, value: &Bound<'_, PyAny>) -> PyResult<Move> {
    match value.cast::<PyString>() {
        Ok(name) => Ok(Move::parse(size, &name.to_string_lossy())?),
        Err(_) => Ok(point(size, value)?.into()),
    }
}

/// Visits the moves of a move string or of an iterable. An error says which of the `kind` it is
/// about, counting from 1.
pub fn for_each_move(
    kind: &str,
    size: Size,
    moves: Option<&Bound<'_, PyAny>>,
    mut visit: impl FnMut(Move) -> PyResult<()>,
) -> PyResult<()> {
    let Some(moves) = moves else { return Ok(()) };
    let mut visit = |index: usize, next: PyResult<Move>| {
        let place = || format!("{kind} {}", index + 1);
        next.and_then(&mut visit).map_err(|error| located(moves.py(), error, &place()))
    };
    if let Ok(text) = moves.cast::<PyString>() {
        let text = text.to_string_lossy();
        let parsed = |word| Move::parse(size, word).map_err(PyErr::from);
        let typed = TypedMoves::new(&text);
        return typed.words().enumerate().try_for_each(|(i, word)| visit(i, parsed(word)));
    }
    let is_bytes = moves.is_instance_of::<PyBytes>() || moves.is_instance_of::<PyByteArray>();
    let items = moves.try_iter().ok().filter(|_| !is_bytes);
    let items = items.ok_or_else(|| wrong_type("a move string or an iterable of points", moves))?;
    items.enumerate().try_for_each(|(i, item)| visit(i, one_move(size, &item?)))
}

/// The same kind of error, with `place` before its message.
pub fn located(py: Python<'_>, error: PyErr, place: &str) -> PyErr {
    PyErr::from_type(error.get_type(py), format!("{place}: {}", error.value(py)))
}

/// A set's name or a list of plane names; `None` is the default set.
pub fn planes(rule: Rule, planes: Option<&Bound<'_, PyAny>>) -> PyResult<Planes> {
    let Some(planes) = planes else { return Ok(Planes::set("stones", rule)?) };
    if let Ok(set) = planes.cast::<PyString>() {
        return Ok(Planes::set(&set.to_string_lossy(), rule)?);
    }
    let expected = || wrong_type("a plane set's name or a list of plane names", planes);
    let is_ordered = planes.is_instance_of::<PyUntypedArray>() || planes.hasattr("__getitem__")?;
    let items = planes.try_iter().ok().filter(|_| is_ordered && !planes.is_instance_of::<PyDict>());
    // One by one, as a sequence may claim any length.
    let names = items.ok_or_else(expected)?.take(MOST_PLANES + 1);
    let names = names.map(|name| name?.extract().map_err(|_| expected()));
    let names: Vec<String> = names.collect::<PyResult<_>>()?;
    if names.len() > MOST_PLANES {
        return Err(PyValueError::new_err(format!("a list of planes has at most {MOST_PLANES}")));
    }
    Ok(Planes::named(&names, rule)?)
}

/// The limits of a search.
pub fn limits(nodes: Option<Integer>, seconds: Option<f64>) -> PyResult<Limits> {
    let nodes = nodes.map(|nodes| positive("nodes", nodes)).transpose()?;
    let duration = |seconds: f64| {
        let time = Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0);
        time.ok_or_else(|| {
            PyValueError::new_err(format!("seconds must be positive and finite, not {seconds}"))
        })
    };
    Ok(Limits { nodes: nodes.map(|nodes| nodes as u64), time: seconds.map(duration).transpose()? })
}
