//! The native half of `generate` and `arena`.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::agent::NativePlayer;
use super::board::PyBoard;
use super::convert::{self, Array, Integer};
use super::mcts::{Options, answers, lend, shown_planes};
use super::samples::label_arrays;
use super::signals::Signals;
use crate::game::{Board, Color, Rule};
use crate::grid::Size;
use crate::play::series::{Evaluated, Finished, Fixtures, Host, Player, Reply, Series};
use crate::runtime::{SEARCH_NANOS, Workers};
use crate::search::mcts::Question;

#[derive(FromPyObject)]
enum AnyPlayer<'py> {
    #[pyo3(from_item_all)]
    Tree {
        options: Options,
        planes: Option<Array<'py>>,
        reuse: bool,
        seed: u64,
        evaluate: Py<PyAny>,
    },
    #[pyo3(from_item_all)]
    Hosted {
        ask: Py<PyAny>,
    },
    Native(NativePlayer),
}

#[derive(FromPyObject)]
enum AnyFixtures<'py> {
    #[pyo3(from_item_all)]
    Drawn { numbers: Vec<(u64, u64)>, opening: Array<'py>, seed: u64 },
    #[pyo3(from_item_all)]
    Listed { boards: Array<'py>, seeds: Vec<u64> },
}

#[derive(FromPyObject)]
enum AnyReply<'py> {
    Fault(String),
    Move(i64),
    Labelled(i64, Option<PyReadonlyArray1<'py, f32>>, f32),
}

struct PythonHost {
    size: Size,
    /// For each player, its `evaluate` or its `ask`.
    calls: Vec<Option<Py<PyAny>>>,
    take: Py<PyAny>,
    signals: Signals,
}

impl PythonHost {
    fn call<'py>(&self, py: Python<'py>, player: usize) -> &Bound<'py, PyAny> {
        self.calls[player].as_ref().expect("the player is not native").bind(py)
    }
}

impl Host for PythonHost {
    type Error = PyErr;

    fn evaluate(&self, player: usize, question: Question) -> PyResult<Evaluated> {
        Python::attach(|py| {
            let answer = self.call(py, player).call1((lend(py, question)?,))?;
            let (logits, values, faults) = answer.extract()?;
            Ok((answers(logits, values), faults))
        })
    }

    fn ask(&self, player: usize, games: Vec<(Board, u64)>) -> PyResult<Vec<Reply>> {
        let (boards, seeds): (Vec<PyBoard>, Vec<u64>) =
            games.into_iter().map(|(board, seed)| (board.into(), seed)).unzip();
        let read = |reply: AnyReply<'_>| {
            Ok(match reply {
                AnyReply::Fault(reason) => Reply::Fault(reason),
                AnyReply::Move(action) => Reply::Move(self.size.action(action)?, None),
                AnyReply::Labelled(action, policy, value) => {
                    let label = policy.map(|policy| (policy.as_array().to_vec(), value));
                    Reply::Move(self.size.action(action)?, label)
                }
            })
        };
        Python::attach(|py| {
            let replies: Vec<AnyReply> = self.call(py, player).call1((boards, seeds))?.extract()?;
            replies.into_iter().map(read).collect()
        })
    }

    fn take(&self, games: Vec<Finished>) -> PyResult<bool> {
        Python::attach(|py| {
            let plain = |Finished { number, board, winner, fault, labels }| {
                let (board, result) = (PyBoard::from(board), winner.map_or(0, Color::sign));
                (number, board, result, fault, label_arrays(py, &[labels]))
            };
            let games: Vec<_> = games.into_iter().map(plain).collect();
            self.take.bind(py).call1((games,))?.extract()
        })
    }

    fn is_interrupted(&self) -> bool {
        self.signals.is_raised()
    }

    fn poll(&self) -> PyResult<()> {
        self.signals.poll()
    }
}

/// Plays games, and gives each to `take` as its number, last board, result for Black, fault and
/// labels.
#[pyfunction]
#[pyo3(signature = (rule, size, players, fixtures, take, *, parallel, threads, resign=None, played_out=1, max_moves=None))]
#[expect(clippy::too_many_arguments, reason = "they are Python keywords")]
fn play_series(
    rule: Rule,
    size: Integer,
    players: Vec<AnyPlayer<'_>>,
    fixtures: AnyFixtures<'_>,
    take: Bound<'_, PyAny>,
    parallel: usize,
    threads: Option<Integer>,
    resign: Option<f32>,
    played_out: u64,
    max_moves: Option<usize>,
) -> PyResult<()> {
    let (py, size) = (take.py(), convert::size(rule, Some(size))?);
    let read = |player| {
        Ok(match player {
            AnyPlayer::Tree { options, planes, reuse: reuses_trees, seed, evaluate } => {
                let (settings, planes) = (options.into(), shown_planes(rule, planes.as_ref())?);
                (Player::Tree { settings, planes, reuses_trees, seed }, Some(evaluate))
            }
            AnyPlayer::Hosted { ask } => (Player::Hosted, Some(ask)),
            AnyPlayer::Native(native) => {
                let (native, seed) = native.read()?;
                native.check(rule)?;
                (Player::Native(native, seed), None)
            }
        })
    };
    let (players, calls) = players.into_iter().map(read).collect::<PyResult<_>>()?;
    let fixtures = match fixtures {
        AnyFixtures::Drawn { numbers, opening, seed } => Fixtures::Drawn {
            numbers: numbers.into_iter().map(|(first, end)| first..end).collect(),
            opening: convert::opening(rule, size, &opening)?,
            seed,
        },
        AnyFixtures::Listed { boards, seeds } => {
            Fixtures::Listed(convert::boards(&boards)?.into_iter().zip(seeds).collect())
        }
    };
    let series = Series { rule, size, players, fixtures, parallel, resign, played_out, max_moves };
    let workers = Workers::new(convert::threads(threads)?, parallel, SEARCH_NANOS);
    let host = PythonHost { size, calls, take: take.unbind(), signals: Signals::new() };
    py.detach(|| series.play(&host, &workers))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(play_series, module)?)
}
