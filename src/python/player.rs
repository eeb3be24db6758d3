//! Players, as `gomokit.agents` describes them to the core.

use std::sync::{Arc, OnceLock};

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::board::PyBoard;
use super::boards;
use super::convert::{self, Array, Integer};
use super::engine::{Memory, PyWeights, worker_count};
use super::game_over;
use super::signals::in_parallel;
use crate::exact;
use crate::game::{Board, Rule};
use crate::grid::Point;
use crate::play::agents::{Engine, Heuristic, Kind, Player, move_seed};
use crate::runtime::{Limits, Rng, SEARCH_NANOS, seeded, uniform};
use crate::search::mcts::{self, Evaluator, Gumbel, LeafFormat, Method, Puct};

impl FromPyObject<'_, '_> for Heuristic {
    type Error = PyErr;

    fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        convert::named("agent", &name, &Self::ALL, Self::name)
    }
}

impl FromPyObject<'_, '_> for mcts::Options {
    type Error = PyErr;

    /// The attributes of a `gomokit.MCTS`, which has checked them.
    fn extract(mcts: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let method = match mcts.getattr("method")?.extract()? {
            "puct" => Method::Puct(Puct {
                exploration: mcts.getattr("exploration")?.extract()?,
                concentration: mcts.getattr("concentration")?.extract()?,
                first_play: mcts.getattr("first_play")?.extract()?,
                forced_playouts: mcts.getattr("forced_playouts")?.extract()?,
            }),
            _ => Method::Gumbel(Gumbel {
                candidates: mcts.getattr("candidates")?.extract()?,
                value_scale: mcts.getattr("value_scale")?.extract()?,
                visit_constant: mcts.getattr("visit_constant")?.extract()?,
                rescale: mcts.getattr("rescale")?.extract()?,
            }),
        };
        let temperature = mcts.getattr("temperature")?;
        let temperatures =
            temperature.extract().map(|one| vec![one]).or_else(|_| temperature.extract())?;
        Ok(Self {
            method,
            simulations: mcts.getattr("simulations")?.extract()?,
            noise: mcts.getattr("noise")?.extract()?,
            temperatures: temperatures.into(),
            tactics: mcts.getattr("tactics")?.extract()?,
            symmetry: mcts.getattr("symmetry")?.extract()?,
            reuse: mcts.getattr("reuse")?.extract()?,
            quick_share: mcts.getattr("quick_share")?.extract()?,
            quick_simulations: mcts.getattr("quick_simulations")?.extract()?,
            leaves: mcts.getattr("leaves")?.extract()?,
        })
    }
}

#[pyclass(name = "Evaluator", frozen, from_py_object, module = "gomokit._core")]
#[derive(Clone)]
pub struct PyEvaluator(Evaluator);

#[pymethods]
impl PyEvaluator {
    #[staticmethod]
    fn network(weights: Option<PyWeights>) -> Self {
        Self(Evaluator::Network(weights.map(|one| one.0)))
    }

    #[staticmethod]
    fn hosted(host: usize, planes: &Array<'_>, rule: Rule, as_bytes: bool) -> PyResult<Self> {
        let format = LeafFormat { planes: convert::planes(rule, Some(planes))?, as_bytes };
        Ok(Self(Evaluator::Hosted { host, format }))
    }
}

/// A player holds no Python object: what lives in Python is known by a number.
#[pyclass(name = "Player", frozen, from_py_object, module = "gomokit._core")]
#[derive(Clone)]
pub struct PyPlayer(pub Arc<Player>);

impl PyPlayer {
    fn of(kind: Kind, seed: u64) -> Self {
        Self(Arc::new(Player { kind, seed }))
    }

    /// Asks it about each board, with its game's seed.
    fn for_each<R: Send>(
        &self,
        boards: &Array<'_>,
        seeds: Vec<u64>,
        threads: Option<Integer>,
        ask: impl Fn(&Board, u64, &dyn Fn() -> bool) -> R + Sync,
    ) -> PyResult<Vec<R>> {
        if self.0.movers().iter().any(|mover| mover.host().is_some()) {
            return Err(PyTypeError::new_err("this player lives in Python"));
        }
        let games = open_games(boards, seeds)?;
        games.iter().try_for_each(|(board, _)| self.0.check(board.rule()))?;
        let nanos = games.first().map_or(1, |(board, _)| self.0.nanos(board.size()));
        in_parallel(boards.py(), games.len(), nanos, threads, |index, interrupted| {
            ask(&games[index].0, games[index].1, interrupted)
        })
    }
}

/// The fields of a `gomokit.agents._agent.Choice`.
#[derive(IntoPyObject)]
struct Choice<'py> {
    action: usize,
    policy: Bound<'py, PyArray1<f32>>,
    value: f32,
}

#[pymethods]
impl PyPlayer {
    #[staticmethod]
    fn heuristic(name: Heuristic, seed: u64) -> Self {
        Self::of(Kind::Heuristic(name), seed)
    }

    #[staticmethod]
    #[pyo3(signature = (seed, *, nodes, seconds, workers, weights, memory))]
    fn engine(
        seed: u64,
        nodes: Option<Integer>,
        seconds: Option<f64>,
        workers: Integer,
        weights: Option<PyWeights>,
        memory: Option<Memory>,
    ) -> PyResult<Self> {
        let limits = convert::limits(nodes, seconds)?;
        let workers = worker_count(workers, limits.time)?;
        let (weights, table) = (weights.map(|one| one.0), memory.map(|one| one.0));
        Ok(Self::of(Kind::Engine(Engine { limits, workers, weights, table }), seed))
    }

    /// Unless it is to `explore`, as in self-play, it searches for the best move.
    #[staticmethod]
    fn tree(options: mcts::Options, evaluator: PyEvaluator, seed: u64, explore: bool) -> Self {
        let options = if explore { options } else { options.without_exploration() };
        Self::of(Kind::Tree(options, evaluator.0), seed)
    }

    /// The weights must add up to more than 0.
    #[staticmethod]
    fn pool(members: Vec<Self>, weights: Vec<f64>, seed: u64) -> Self {
        Self(Arc::new(Player::pool(
            members.into_iter().map(|one| one.0).zip(weights).collect(),
            seed,
        )))
    }

    #[staticmethod]
    fn hosted(host: usize) -> Self {
        Self::of(Kind::Hosted(host), 0)
    }

    #[getter]
    fn is_heuristic(&self) -> bool {
        self.0.is_heuristic()
    }

    /// In a pool, the index of the member that plays each game.
    fn members(&self, seeds: Vec<u64>) -> Vec<Option<usize>> {
        seeds.into_iter().map(|seed| Some(self.0.member(seed)?.0)).collect()
    }

    fn actions(
        &self,
        boards: &Array<'_>,
        seeds: Vec<u64>,
        threads: Option<Integer>,
    ) -> PyResult<Vec<usize>> {
        self.for_each(boards, seeds, threads, |board, seed, interrupted| {
            self.0.play(board, seed, interrupted).index()
        })
    }

    fn choices<'py>(
        &self,
        boards: &Array<'py>,
        seeds: Vec<u64>,
        threads: Option<Integer>,
    ) -> PyResult<Vec<Choice<'py>>> {
        let taught = self.for_each(boards, seeds, threads, |board, seed, interrupted| {
            let mut policy = vec![0.0; board.size().area()];
            let (point, value) = self.0.teach(board, seed, None, interrupted, &mut policy);
            (point.index(), policy, value)
        })?;
        let choice = |(action, policy, value): (_, Vec<f32>, _)| Choice {
            action,
            policy: policy.into_pyarray(boards.py()),
            value,
        };
        Ok(taught.into_iter().map(choice).collect())
    }
}

/// A move drawn with a generator in this `state`, and its state afterwards.
#[pyfunction]
fn heuristic_move(name: Heuristic, board: &PyBoard, state: u64) -> PyResult<(usize, u64)> {
    let mut rng = Rng::with_seed(state);
    Ok((name.choose(&board.0, &mut rng).ok_or_else(game_over)?.index(), rng.get_seed()))
}

/// For each board, an action of the best exact value.
#[pyfunction]
fn perfect_actions(
    player: u64,
    boards: &Array<'_>,
    seeds: Vec<u64>,
    threads: Option<Integer>,
) -> PyResult<Vec<usize>> {
    let games = open_games(boards, seeds)?;
    let limits = Limits { nodes: Some(exact::USUAL_NODES), time: None };
    // One position that is too hard ends the call, so the others need not be tried.
    let too_hard = OnceLock::new();
    let found =
        in_parallel(boards.py(), games.len(), SEARCH_NANOS, threads, |index, interrupted| {
            let (board, seed) = &games[index];
            let (rng, stops) = (&mut seeded(move_seed(player, *seed, board)), || {
                too_hard.get().is_some() || interrupted()
            });
            let point = exact::perfect_move(board, rng, &mut limits.start(&stops));
            point.map_or_else(|| *too_hard.get_or_init(|| index), Point::index)
        })?;
    let Some(&index) = too_hard.get() else { return Ok(found) };
    let board = &games[index].0;
    Err(PyValueError::new_err(format!(
        "the budget ran out before a perfect move was known in\n{board}"
    )))
}

/// Each board with its game's seed.
fn open_games(boards: &Array<'_>, seeds: Vec<u64>) -> PyResult<Vec<(Arc<Board>, u64)>> {
    let boards = boards::shared(boards)?;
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

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(heuristic_move, module)?)?;
    module.add_function(wrap_pyfunction!(move_seeds, module)?)?;
    module.add_function(wrap_pyfunction!(perfect_actions, module)?)?;
    module.add_function(wrap_pyfunction!(uniforms, module)?)?;
    module.add_class::<PyEvaluator>()?;
    module.add_class::<PyPlayer>()
}
