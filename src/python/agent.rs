//! The built-in players.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::board::PyBoard;
use super::convert::{self, Array, Integer};
use super::engine::{Memory, PyWeights, worker_count};
use super::game_over;
use super::signals::in_parallel;
use crate::game::Board;
use crate::grid::Point;
use crate::play::agents::{Agent, Engine, Native, move_seed};
use crate::runtime::{Rng, seeded, uniform};

impl FromPyObject<'_, '_> for Agent {
    type Error = PyErr;

    fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        convert::named("agent", &name, &Self::ALL, Self::name)
    }
}

/// A built-in player. `agent(board)` returns a legal action for the side to move.
#[pyclass(name = "Agent", module = "gomokit._core")]
pub struct PyAgent {
    agent: Agent,
    seed: u64,
    rng: Rng,
}

#[pymethods]
impl PyAgent {
    #[new]
    fn new(name: Agent, seed: u64) -> Self {
        Self { agent: name, seed, rng: seeded(seed) }
    }

    fn __call__(&mut self, board: &PyBoard) -> PyResult<usize> {
        let point = self.agent.choose(&board.0, &mut self.rng);
        Ok(point.ok_or_else(game_over)?.index())
    }

    fn __repr__(&self) -> String {
        format!("<{} agent>", self.agent.name())
    }

    fn __getnewargs__(&self) -> (&'static str, u64) {
        (self.agent.name(), self.seed)
    }

    fn __getstate__(&self) -> (u64,) {
        (self.rng.get_seed(),)
    }

    fn __setstate__(&mut self, state: (u64,)) {
        self.rng.seed(state.0);
    }
}

/// A dictionary from `gomokit.agents`, known by its keys.
#[derive(FromPyObject)]
pub enum NativePlayer {
    #[pyo3(from_item_all)]
    Heuristic { name: Agent, seed: u64 },
    #[pyo3(from_item_all)]
    Engine {
        nodes: Option<Integer>,
        seconds: Option<f64>,
        seed: u64,
        #[pyo3(default = Integer(1))]
        workers: Integer,
        #[pyo3(default)]
        network: Option<PyWeights>,
        #[pyo3(default)]
        memory: Option<Memory>,
    },
}

impl NativePlayer {
    pub fn read(self) -> PyResult<(Native, u64)> {
        Ok(match self {
            Self::Heuristic { name, seed } => (Native::Heuristic(name), seed),
            Self::Engine { nodes, seconds, seed, workers, network, memory } => {
                let (nodes, time) = convert::limits(nodes, seconds)?;
                let workers = worker_count(workers, time)?;
                let (weights, table) = (network.map(|one| one.0), memory.map(|one| one.0));
                (Native::Engine(Engine { nodes, time, workers, weights, table }), seed)
            }
        })
    }
}

/// Each board with its game's seed.
fn open_games(boards: &Array<'_>, seeds: Vec<u64>) -> PyResult<Vec<(Arc<Board>, u64)>> {
    let boards = convert::boards(boards)?;
    if boards.len() != seeds.len() {
        let (boards, seeds) = (boards.len(), seeds.len());
        return Err(PyValueError::new_err(format!("there are {boards} boards, but {seeds} seeds")));
    }
    if boards.iter().any(|board| board.is_over()) {
        return Err(game_over());
    }
    Ok(boards.into_iter().zip(seeds).collect())
}

/// The seed of each board's next move, from those of the player and of the games.
#[pyfunction]
fn move_seeds<'py>(
    player: u64,
    boards: &Array<'py>,
    seeds: Vec<u64>,
) -> PyResult<Bound<'py, PyArray1<u64>>> {
    let games = open_games(boards, seeds)?.into_iter();
    Ok(PyArray1::from_iter(boards.py(), games.map(|(board, seed)| move_seed(player, seed, &board))))
}

/// For each seed, a number from 0 up to 1.
#[pyfunction]
fn uniforms<'py>(seeds: PyReadonlyArray1<'py, u64>) -> Bound<'py, PyArray1<f64>> {
    seeds.as_array().mapv(uniform).into_pyarray(seeds.py())
}

/// Asks a built-in agent about each board, with its game's seed.
fn each_move<R: Send>(
    player: NativePlayer,
    boards: &Array<'_>,
    seeds: Vec<u64>,
    threads: Option<Integer>,
    choose: impl Fn(&Native, &Board, u64, &dyn Fn() -> bool) -> R + Sync,
) -> PyResult<Vec<R>> {
    let (py, (native, own_seed)) = (boards.py(), player.read()?);
    let games = open_games(boards, seeds)?;
    games.iter().try_for_each(|(board, _)| native.check(board.rule()))?;
    let nanos = games.first().map_or(1, |(board, _)| native.nanos(board.size()));
    in_parallel(py, games.len(), nanos, threads, |index, interrupted| {
        let (board, seed) = &games[index];
        choose(&native, board, move_seed(own_seed, *seed, board), interrupted)
    })
}

/// The actions.
#[pyfunction]
fn native_actions(
    player: NativePlayer,
    boards: &Array<'_>,
    seeds: Vec<u64>,
    threads: Option<Integer>,
) -> PyResult<Vec<usize>> {
    Ok(each_move(player, boards, seeds, threads, Native::play)?
        .into_iter()
        .map(Point::index)
        .collect())
}

/// For each board the action, the policy and the value to learn.
#[pyfunction]
fn native_choices<'py>(
    player: NativePlayer,
    boards: &Array<'py>,
    seeds: Vec<u64>,
    threads: Option<Integer>,
) -> PyResult<Vec<(usize, Array<'py>, f32)>> {
    let choices = each_move(player, boards, seeds, threads, |native, board, seed, interrupted| {
        let mut policy = vec![0.0; board.size().area()];
        (native.teach(board, seed, None, interrupted, &mut policy), policy)
    })?;
    let plain = |((point, value), policy): ((Point, f32), Vec<f32>)| {
        (point.index(), policy.into_pyarray(boards.py()).into_any(), value)
    };
    Ok(choices.into_iter().map(plain).collect())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(move_seeds, module)?)?;
    module.add_function(wrap_pyfunction!(uniforms, module)?)?;
    module.add_function(wrap_pyfunction!(native_actions, module)?)?;
    module.add_function(wrap_pyfunction!(native_choices, module)?)?;
    module.add_class::<PyAgent>()
}
