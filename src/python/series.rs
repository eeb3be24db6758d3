//! The native half of `generate` and `arena`.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::board::PyBoard;
use super::boards;
use super::convert::{self, Array, Integer};
use super::mcts::{lend, take_evaluations};
use super::openings;
use super::player::PyPlayer;
use super::samples::{LabelArrays, label_arrays};
use super::signals::Signals;
use crate::game::{Board, Color, Setting};
use crate::grid::Size;
use crate::play::opening::Opening;
use crate::play::series::{Endings, Finished, Fixtures, Host, Reply, Series};
use crate::runtime::{SEARCH_NANOS, Workers, seeded, shuffle};
use crate::search::mcts::{Evaluations, LeafBatch};

// Boxed because Python objects are less strictly aligned than vectors.
#[pyclass(module = "gomokit._core", frozen)]
struct FinishedGame(Box<Finished>);

#[pymethods]
impl FinishedGame {
    #[getter]
    fn number(&self) -> u64 {
        self.0.number
    }

    #[getter]
    fn board(&self) -> PyBoard {
        self.0.board.clone().into()
    }

    /// Black's, if it is known: 1, 0 or -1.
    #[getter]
    fn result(&self) -> Option<i8> {
        (!self.0.is_unfinished).then(|| self.0.winner.map_or(0, Color::sign))
    }

    #[getter]
    fn fault(&self) -> Option<&str> {
        self.0.fault.as_deref()
    }

    /// How many positions have labels.
    #[getter]
    fn positions(&self) -> usize {
        self.0.labels.plies.len()
    }
}

#[pyfunction]
fn labels_of_games<'py>(py: Python<'py>, games: Vec<Bound<'py, FinishedGame>>) -> LabelArrays<'py> {
    label_arrays(py, games.iter().map(|game| &game.get().0.labels))
}

/// A hosted player's answer: why it has lost, an action, or a `Choice`.
#[derive(FromPyObject)]
enum PyReply<'py> {
    Fault(String),
    Move(i64),
    Choice { action: i64, policy: PyReadonlyArray1<'py, f32>, value: f32 },
}

/// What a series calls in Python, and how much it does at once.
#[derive(FromPyObject)]
struct SeriesHost {
    evaluate: Py<PyAny>,
    ask: Py<PyAny>,
    take: Py<PyAny>,
    parallel: usize,
    threads: Option<Integer>,
}

struct PythonHost {
    size: Size,
    calls: SeriesHost,
    signals: Signals,
}

impl Host for PythonHost {
    type Error = PyErr;

    fn evaluate(&self, host: usize, leaves: LeafBatch) -> PyResult<Evaluations> {
        Python::attach(|py| {
            take_evaluations(&self.calls.evaluate.bind(py).call1((host, lend(py, leaves)?))?)
        })
    }

    fn ask(&self, host: usize, games: Vec<(Board, u64)>) -> PyResult<Vec<Reply>> {
        let (boards, seeds): (Vec<PyBoard>, Vec<u64>) =
            games.into_iter().map(|(board, seed)| (board.into(), seed)).unzip();
        let read = |reply: PyReply<'_>| {
            Ok(match reply {
                PyReply::Fault(reason) => Reply::Fault(reason),
                PyReply::Move(action) => Reply::Move(self.size.action(action)?, None),
                PyReply::Choice { action, policy, value } => Reply::Move(
                    self.size.action(action)?,
                    Some((policy.as_array().to_vec(), value)),
                ),
            })
        };
        Python::attach(|py| {
            let replies = self.calls.ask.bind(py).call1((host, boards, seeds))?;
            replies.extract::<Vec<PyReply>>()?.into_iter().map(read).collect()
        })
    }

    fn take(&self, games: Vec<Finished>) -> PyResult<bool> {
        let games: Vec<_> = games.into_iter().map(|game| FinishedGame(Box::new(game))).collect();
        Python::attach(|py| self.calls.take.bind(py).call1((games,))?.extract())
    }

    fn is_interrupted(&self) -> bool {
        self.signals.is_raised()
    }

    fn poll(&self) -> PyResult<()> {
        self.signals.poll()
    }
}

fn play(py: Python<'_>, series: &Series, calls: SeriesHost) -> PyResult<()> {
    series.players.iter().try_for_each(|player| player.check(series.setting.rule))?;
    let workers = Workers::new(convert::threads(calls.threads)?, series.parallel, SEARCH_NANOS);
    let host = PythonHost { size: series.setting.size, calls, signals: Signals::new() };
    py.detach(|| series.play(&host, &workers))
}

/// The attributes of a `gomokit.data._selfplay.Job`.
#[derive(FromPyObject)]
struct Job<'py> {
    setting: Setting,
    opening: Array<'py>,
    seed: u64,
    resign: Option<f32>,
    played_out: u64,
    max_moves: Option<usize>,
    max_new_moves: Option<usize>,
}

/// Plays the games whose numbers lie in the ranges `numbers`.
#[pyfunction]
fn play_itself(
    player: PyPlayer,
    job: Job<'_>,
    numbers: Vec<(u64, u64)>,
    host: SeriesHost,
) -> PyResult<()> {
    let Job { setting, opening, seed, resign, played_out, max_moves, max_new_moves } = job;
    let numbers = numbers.into_iter().map(|(first, end)| first..end).collect();
    let (py, mut opening) = (opening.py(), openings::read(setting, &opening)?);
    if let Opening::Listed(boards) = &mut opening {
        shuffle(boards, &mut seeded(seed));
    }
    let series = Series {
        setting,
        players: vec![player.0],
        fixtures: Fixtures::Drawn { numbers, opening, seed },
        parallel: host.parallel,
        endings: Endings { resign, played_out, max_moves, max_new_moves },
    };
    play(py, &series, host)
}

/// Plays a game from each of `starts`. The first player is Black in the even ones.
#[pyfunction]
fn play_match(
    players: [PyPlayer; 2],
    starts: &Array<'_>,
    seeds: Vec<u64>,
    host: SeriesHost,
) -> PyResult<()> {
    let boards = boards::shared(starts)?;
    let series = Series {
        setting: boards::common_setting(None, &boards)?,
        players: players.map(|player| player.0).into(),
        fixtures: Fixtures::Listed(boards.into_iter().zip(seeds).collect()),
        parallel: host.parallel,
        endings: Endings::default(),
    };
    play(starts.py(), &series, host)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<FinishedGame>()?;
    module.add_function(wrap_pyfunction!(labels_of_games, module)?)?;
    module.add_function(wrap_pyfunction!(play_itself, module)?)?;
    module.add_function(wrap_pyfunction!(play_match, module)?)
}
