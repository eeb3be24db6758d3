//! The native half of `gomokit.pettingzoo`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use super::board::PyBoard;
use super::player::PyPlayer;
use super::signals::in_parallel;
use super::{IllegalMoveError, convert};
use crate::game::opening_rules::{Action, IllegalAction, OpeningGame, OpeningRule};
use crate::game::{Board, Color};
use crate::grid::Point;
use crate::play::agents::{Kind, OpeningPlayer};

impl FromPyObject<'_, '_> for OpeningRule {
    type Error = PyErr;

    fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        convert::named("opening_rule", &name, &Self::ALL, Self::name)
    }
}

impl From<IllegalAction> for PyErr {
    fn from(error: IllegalAction) -> Self {
        IllegalMoveError::new_err(error.to_string())
    }
}

/// A game with its two players, 0 and 1. It never changes: an action gives a new one.
// Boxed because Python objects are less strictly aligned than vectors.
#[pyclass(name = "OpeningGame", module = "gomokit._core", frozen)]
pub struct PyOpeningGame(Box<OpeningGame>);

#[pymethods]
impl PyOpeningGame {
    #[new]
    fn new(board: &PyBoard, opening_rule: Option<OpeningRule>) -> PyResult<Self> {
        Ok(Self(Box::new(OpeningGame::new(Board::clone(&board.0), opening_rule)?)))
    }

    #[staticmethod]
    fn in_swap2(board: &PyBoard) -> PyResult<Self> {
        Ok(Self(Box::new(OpeningGame::in_swap2(Board::clone(&board.0))?)))
    }

    fn after(&self, action: usize) -> PyResult<Self> {
        let mut next = self.0.clone();
        next.act(Action::from_number(self.0.board().size(), action))?;
        Ok(Self(next))
    }

    #[getter]
    fn board(&self) -> PyBoard {
        self.0.board().clone().into()
    }

    #[getter]
    fn action_count(&self) -> usize {
        self.0.action_count()
    }

    #[getter]
    fn actor(&self) -> usize {
        self.0.actor()
    }

    #[getter]
    fn phase(&self) -> &'static str {
        self.0.steps().first().map_or("play", |step| step.phase())
    }

    #[getter]
    fn offers(&self) -> Vec<usize> {
        self.0.offers().iter().map(Point::index).collect()
    }

    #[getter]
    fn offers_left(&self) -> usize {
        self.0.offers_left()
    }

    fn color(&self, player: usize) -> Option<&'static str> {
        self.0.color_of(player % 2).map(Color::name)
    }

    fn legal_actions(&self) -> Vec<usize> {
        self.numbers(self.0.legal_actions())
    }

    /// The engine's next action, and those that it plans to follow it with.
    fn plan(&self, py: Python<'_>, player: PyPlayer) -> PyResult<Vec<usize>> {
        let Kind::Engine(engine) = &player.0.kind else {
            return Err(PyTypeError::new_err("only an Engine knows the opening rules"));
        };
        if self.0.board().is_over() {
            return Err(super::game_over());
        }
        engine.check(self.0.board().rule())?;
        let plan = |_, interrupted: &dyn Fn() -> bool| {
            OpeningPlayer { engine, seed: player.0.seed, interrupted }.plan(&self.0)
        };
        Ok(self.numbers(in_parallel(py, 1, 1, None, plan)?.concat()))
    }
}

impl PyOpeningGame {
    fn numbers(&self, actions: Vec<Action>) -> Vec<usize> {
        actions.into_iter().map(|action| action.number(self.0.board().size())).collect()
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyOpeningGame>()
}
