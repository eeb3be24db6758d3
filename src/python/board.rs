//! `gomokit.Board`. `gomokit._board` adds the methods that are written in Python.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyFrozenSet, PySet, PyString, PyTuple, PyType};

use super::arrays::{PlaneType, filled};
use super::convert::{self, Integer};
use crate::game::{Board, Closing, Color, IllegalMove, Rule, Stones, TypedMoves, is_move};
use crate::grid::{BadPoint, Point, Symmetry};
use crate::patterns::shapes::{Shape, count_shapes};

/// A game of Gomoku, Renju or Connect6.
///
/// `moves` is a string such as "h8 i9 i7" or an iterable of points and passes. A point is a name,
/// an action (`row * size + col`, row 0 at the top) or `(row, col)`. The default size is the rule's
/// usual one. Boards are equal when their rule, stones and turn are.
///
/// >>> board = Board("h8 i9", rule="renju")
/// >>> board.play("i7")
/// >>> board.moves, board.to_move
/// (['h8', 'i9', 'i7'], 'white')
#[pyclass(name = "Board", module = "gomokit", eq)]
#[derive(PartialEq)]
// Shared until it is changed, so that a call that only reads it holds no borrow while it works.
pub struct PyBoard(pub Arc<Board>);

impl From<Board> for PyBoard {
    fn from(board: Board) -> Self {
        Self(Arc::new(board))
    }
}

impl PyBoard {
    fn names(&self, points: impl Iterator<Item = Point>) -> Vec<String> {
        points.map(|point| self.0.size().name(point).to_string()).collect()
    }

    /// Black's stones and White's.
    fn stone_lists(&self) -> [String; 2] {
        Color::ALL.map(|color| self.names(self.0.stones().of(color).iter()).join(" "))
    }
}

fn played_on(mut board: Board, moves: Option<&Bound<'_, PyAny>>) -> PyResult<PyBoard> {
    let is_set = |moves: &&Bound<'_, PyAny>| {
        moves.is_instance_of::<PySet>() || moves.is_instance_of::<PyFrozenSet>()
    };
    if let Some(set) = moves.filter(is_set) {
        return Err(convert::wrong_type("moves in order", set));
    }
    convert::for_each_move("move", board.size(), moves, |next| Ok(board.make(next)?))?;
    Ok(board.into())
}

/// A new board: `board` after `moves`, which are read as `Board` reads them.
#[pyfunction]
pub fn continued(board: &Bound<'_, PyBoard>, moves: &Bound<'_, PyAny>) -> PyResult<PyBoard> {
    let board = Board::clone(&board.try_borrow()?.0);
    played_on(board, Some(moves))
}

/// The stones of a C-order grid, set up.
#[pyfunction]
fn board_of_grid(
    grid: PyReadonlyArray2<'_, i8>,
    to_move: Option<Color>,
    rule: Rule,
) -> PyResult<PyBoard> {
    let size = convert::grid_size(rule, grid.shape(), grid.is_c_contiguous())?;
    let stones = Stones::from_grid(size, grid.as_slice()?)?;
    let turn = rule.turn_from_counts(stones.counts(), to_move)?;
    Ok(Board::from_stones(rule, stones, turn)?.into())
}

/// The names in typed moves, what closes them, and the word at which reading stopped, if any.
#[pyfunction]
pub fn read_moves(
    text: &Bound<'_, PyString>,
) -> (Vec<String>, Option<&'static str>, Option<String>) {
    let text = text.to_string_lossy();
    let typed = TypedMoves::new(&text);
    let names: Vec<String> = typed.words().take_while(is_move).map(String::from).collect();
    let unreadable = typed.words().nth(names.len()).map(String::from);
    (names, typed.closing.map(Closing::name), unreadable)
}

#[pymethods]
impl PyBoard {
    #[new]
    #[pyo3(signature = (moves=None, rule=Rule::Freestyle, size=None))]
    #[pyo3(text_signature = "(moves=None, rule='freestyle', size=None)")]
    fn new(moves: Option<&Bound<'_, PyAny>>, rule: Rule, size: Option<Integer>) -> PyResult<Self> {
        played_on(Board::new(rule, convert::size(rule, size)?), moves)
    }

    /// Sets up any stones, with no moves to undo.
    ///
    /// `to_move=None` infers the mover from the stone counts. In Connect6 the mover has one stone
    /// left if the counts are equal and two otherwise, unless `stones_left` says.
    #[classmethod]
    #[pyo3(signature = (black=None, white=None, to_move=Some(Color::Black), rule=Rule::Freestyle, size=None, stones_left=None))]
    #[pyo3(
        text_signature = "($cls, black=None, white=None, to_move='black', rule='freestyle', size=None, stones_left=None)"
    )]
    fn from_stones(
        _cls: &Bound<'_, PyType>,
        black: Option<&Bound<'_, PyAny>>,
        white: Option<&Bound<'_, PyAny>>,
        to_move: Option<Color>,
        rule: Rule,
        size: Option<Integer>,
        stones_left: Option<Integer>,
    ) -> PyResult<Self> {
        let size = convert::size(rule, size)?;
        let mut stones = Stones::new(size);
        for (color, points) in Color::ALL.into_iter().zip([black, white]) {
            convert::for_each_move(&format!("{} stone", color.name()), size, points, |stone| {
                let point = stone.point().ok_or(BadPoint::Pass)?;
                if stones.is_occupied(point) {
                    return Err(IllegalMove::Occupied(size.name(point)).into());
                }
                stones.place(point, color);
                Ok(())
            })?;
        }
        let mut turn = rule.turn_from_counts(stones.counts(), to_move)?;
        if let Some(Integer(left)) = stones_left {
            turn = rule.turn_with(turn.color, left)?;
        }
        Ok(Board::from_stones(rule, stones, turn)?.into())
    }

    /// Places one stone for the side to move, or with "pass" gives that stone up. A move that is
    /// refused raises `IllegalMoveError` and changes nothing.
    fn play(this: &Bound<'_, Self>, point: &Bound<'_, PyAny>) -> PyResult<()> {
        // Reading the point may run Python code, and so another thread.
        let size = this.try_borrow()?.0.size();
        let next = convert::one_move(size, point)?;
        Ok(Arc::make_mut(&mut this.try_borrow_mut()?.0).make(next)?)
    }

    /// Takes back the last move and returns its name.
    fn undo(&mut self) -> PyResult<String> {
        let last = Arc::make_mut(&mut self.0).undo();
        Ok(last
            .ok_or_else(|| PyValueError::new_err("there is no move to undo"))?
            .name(self.0.size()))
    }

    /// An independent board with the same position and moves.
    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    /// The rule's name.
    #[getter]
    fn rule(&self) -> &'static str {
        self.0.rule().name()
    }

    /// The number of points along a side.
    #[getter]
    fn size(&self) -> usize {
        self.0.size().side()
    }

    /// "black" or "white". The turn passes as usual after the last stone of a game.
    #[getter]
    fn to_move(&self) -> &'static str {
        self.0.turn().color.name()
    }

    /// How many stones the mover places before the turn passes: 1, or in Connect6 perhaps 2.
    #[getter]
    fn stones_left(&self) -> u8 {
        self.0.turn().stones_left
    }

    /// The names of the moves played, in order; "pass" for a pass.
    #[getter]
    fn moves(&self) -> Vec<String> {
        self.0.moves().iter().map(|one| one.name(self.0.size())).collect()
    }

    /// The board before its first move: empty, or the stones that were set up.
    #[getter]
    fn start(&self) -> Self {
        self.0.start().into()
    }

    /// Whether a side has won or the mover has no legal point.
    #[getter]
    fn is_over(&self) -> bool {
        self.0.is_over()
    }

    /// "black", "white", or `None` for a draw or an unfinished game.
    #[getter]
    fn winner(&self) -> Option<&'static str> {
        self.0.winner().map(Color::name)
    }

    /// The names of the stones in the winning row or rows; empty if nobody has won.
    #[getter]
    fn winning_line(&self) -> Vec<String> {
        self.names(self.0.winning_line().iter())
    }

    /// A 64-bit hash of the rule, stones and turn, the same in every process.
    #[getter]
    fn key(&self) -> u64 {
        self.0.key()
    }

    /// Like `key`, but the same under all eight symmetries.
    #[getter]
    fn canonical_key(&self) -> u64 {
        self.0.position().canonical_key()
    }

    /// The action of a point.
    fn action(&self, point: &Bound<'_, PyAny>) -> PyResult<usize> {
        Ok(convert::point(self.0.size(), point)?.index())
    }

    /// The name of a point.
    fn name(&self, point: &Bound<'_, PyAny>) -> PyResult<String> {
        Ok(self.0.size().name(convert::point(self.0.size(), point)?).to_string())
    }

    /// The stones as `(S, S)` int8: +1 black, -1 white, 0 empty.
    fn to_array<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        filled(py, &[self.size(); 2], |grid| self.0.stones().write_grid(grid))
    }

    /// The legal actions as `(S*S,)` bool; all False once the game is over.
    fn legal_mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        filled::<bool>(py, &[self.0.size().area()], |mask| self.0.write_legal(mask))
    }

    /// The legal actions as an ascending int64 array.
    fn legal_actions<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        let legal = self.0.legal();
        let mut actions = Vec::with_capacity(self.0.size().area());
        actions.extend(legal.iter().map(|point| point.index() as i64));
        PyArray1::from_slice(py, &actions)
    }

    /// Black's forbidden points, whoever is to move, as `{name: kind}`; empty outside Renju.
    fn forbidden<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let named = |(point, foul): (Point, crate::game::renju::Foul)| {
            (self.0.size().name(point).to_string(), foul.name())
        };
        self.0.fouls().into_iter().map(named).into_py_dict(py)
    }

    /// How many of each of the rule's shapes each colour has: `{"black": {...}, "white": {...}}`.
    fn shape_counts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.rule().check_shapes("shape_counts")?;
        let ladder = Shape::ladder(self.0.rule());
        let mut counts = vec![0; 2 * ladder.len()];
        count_shapes(self.0.stones(), self.0.rule(), &mut counts);
        let by_color = PyDict::new(py);
        for (color, counts) in Color::ALL.into_iter().zip(counts.chunks(ladder.len())) {
            let names = ladder.iter().map(|shape| shape.name());
            by_color.set_item(color.name(), names.zip(counts).into_py_dict(py)?)?;
        }
        Ok(by_color)
    }

    /// The mover's feature planes as `(C, S, S)`, uint8 or float32. See `plane_names`.
    #[pyo3(signature = (planes=None, dtype=PlaneType::Uint8))]
    #[pyo3(text_signature = "($self, planes='stones', dtype='uint8')")]
    fn planes<'py>(
        &self,
        py: Python<'py>,
        planes: Option<&Bound<'_, PyAny>>,
        dtype: PlaneType,
    ) -> PyResult<Bound<'py, PyAny>> {
        let planes = convert::planes(self.0.rule(), planes)?;
        let (shape, position) = ([planes.count(), self.size(), self.size()], self.0.position());
        Ok(match dtype {
            PlaneType::Uint8 => filled::<u8>(py, &shape, |out| planes.write(position, out)),
            PlaneType::Float32 => filled::<f32>(py, &shape, |out| planes.write(position, out)),
        })
    }

    /// The game under symmetry `k`: mirrored left to right if `k >= 4`, then turned anticlockwise
    /// `k % 4` times.
    fn transformed(&self, k: Integer) -> PyResult<Self> {
        Ok(self.0.transformed(Symmetry::new(k.0)?).into())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        let (board, rule, size) = (&self.0, self.rule(), self.size());
        if board.is_played_from_empty() {
            return format!("Board('{}', rule='{rule}', size={size})", self.moves().join(" "));
        }
        let [black, white] = self.stone_lists();
        let left = match board.rule().stones_per_turn() {
            2.. => format!(", stones_left={}", self.stones_left()),
            _ => String::new(),
        };
        let mover = self.to_move();
        format!(
            "Board.from_stones('{black}', '{white}', to_move='{mover}', rule='{rule}', size={size}{left})"
        )
    }

    fn __copy__(&self) -> Self {
        self.copy()
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.copy()
    }

    /// A pickle holds the stones that were set up, and the moves played since.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let start = self.start();
        let [black, white] = start.stone_lists();
        let set_up = (black, white, start.to_move(), self.rule(), self.size(), start.stones_left());
        let from_stones = py.get_type::<Self>().getattr("from_stones")?;
        (from_stones, set_up, self.moves().join(" ")).into_pyobject(py)
    }

    fn __setstate__(&mut self, moves: &Bound<'_, PyAny>) -> PyResult<()> {
        *self = played_on(Board::clone(&self.0), Some(moves))?;
        Ok(())
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyBoard>()?;
    module.add_function(wrap_pyfunction!(board_of_grid, module)?)?;
    module.add_function(wrap_pyfunction!(continued, module)?)?;
    module.add_function(wrap_pyfunction!(read_moves, module)?)
}
