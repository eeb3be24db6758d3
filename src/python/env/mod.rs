//! The native half of `gomokit.Env` and `gomokit.VectorEnv`.

mod step;

use std::collections::BTreeSet;
use std::sync::Arc;

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use step::{Arrays, Output, Step};

use super::IllegalMoveError;
use super::arrays::{PlaneType, copied, filled};
use super::board::PyBoard;
use super::convert::{self, Array, Integer};
use super::exclusive::Exclusive;
use super::openings;
use super::player::PyPlayer;
use super::signals::in_parallel;
use crate::game::{Board, Color, Setting};
use crate::grid::Point;
use crate::play::agents::Kind;
use crate::play::env::{
    Change, Environment, Episode, Opponent, Options, Refusal, Restart, SavedEpisode,
};
use crate::runtime::{Rng, available_cores};

/// Games with common options. Each change has the number of the `call` that it belongs to.
#[pyclass(module = "gomokit._core", frozen)]
pub struct Games(Exclusive<State>);

struct State {
    env: Environment,
    output: Output,
    raise_illegal: bool,
    /// Turns any array of actions into C-order int64.
    read_actions: Py<PyAny>,
}

/// An episode as a pickle holds it.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct StoredEpisode {
    board: Py<PyBoard>,
    rng: u64,
    player: i8,
    forfeit: Option<i64>,
    opponent: u32,
    is_truncated: bool,
}

/// Everything that play changes.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Stored {
    is_started: bool,
    sampler: u64,
    episodes: Vec<StoredEpisode>,
}

impl From<Refusal> for PyErr {
    fn from(refusal: Refusal) -> Self {
        IllegalMoveError::new_err(refusal.to_string())
    }
}

fn in_game(py: Python<'_>, index: usize, error: impl Into<PyErr>) -> PyErr {
    convert::located(py, error.into(), &format!("game {index}"))
}

impl State {
    fn points(&self, actions: &Array<'_>) -> PyResult<Vec<Point>> {
        let (py, count, size) = (actions.py(), self.env.games.len(), self.env.options.setting.size);
        let points = if let Some(actions) = copied::<i64>(actions, count) {
            size.actions(&actions)
        } else if let Some(actions) = copied::<i32>(actions, count) {
            size.actions(&actions)
        } else {
            let actions = self.read_actions.bind(py).call1((actions, count))?;
            size.actions(actions.extract::<PyReadonlyArray1<'_, i64>>()?.as_slice()?)
        };
        points.map_err(|(index, error)| in_game(py, index, error))
    }

    fn advance<'py>(
        &mut self,
        py: Python<'py>,
        call: u64,
        change: Change<'_>,
    ) -> PyResult<Step<'py>> {
        self.output.advance(py, &mut self.env, call, change)
    }

    fn opponent(&mut self, number: u32, player: Option<PyPlayer>) -> Opponent {
        let player = player.map(|player| player.0);
        self.output.has_pools |=
            player.as_ref().is_some_and(|one| matches!(one.kind, Kind::Pool(_)));
        Opponent { number, player }
    }
}

impl Games {
    /// Lends the boards to `look`.
    pub fn with_boards<R>(&self, look: impl FnOnce(&[&Board]) -> PyResult<R>) -> PyResult<R> {
        look(&self.0.take()?.env.games.iter().map(|game| &game.board).collect::<Vec<_>>())
    }
}

#[pymethods]
impl Games {
    /// Self-play, until an opponent is set. `count=None` is one game with no batch axis.
    #[new]
    #[pyo3(signature = (
        setting, read_actions, describe_forfeits, *,
        count, color, planes, dtype, as_dict, opening, max_moves, raise_illegal, threads, copy
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python keywords")]
    fn new(
        setting: Setting,
        read_actions: Py<PyAny>,
        describe_forfeits: Py<PyAny>,
        count: Option<Integer>,
        color: Option<Color>,
        planes: &Array<'_>,
        dtype: PlaneType,
        as_dict: bool,
        opening: &Array<'_>,
        max_moves: Option<Integer>,
        raise_illegal: bool,
        threads: Option<Integer>,
        copy: bool,
    ) -> PyResult<Self> {
        let options = Options {
            setting,
            opponent: Arc::new(Opponent { player: None, number: 0 }),
            color,
            opening: openings::read(setting, opening)?,
            planes: convert::planes(setting.rule, Some(planes))?,
            max_moves: max_moves.map(|most| convert::positive("max_moves", most)).transpose()?,
        };
        let output = Output {
            is_batch: count.is_some(),
            dtype,
            as_dict,
            threads: convert::threads(threads)?.unwrap_or_else(available_cores),
            has_pools: false,
            describe_forfeits,
            arrays: Arrays::new(copy),
        };
        let count = convert::positive("num_envs", count.unwrap_or(Integer(1)))?;
        let state =
            State { env: Environment::new(options, count)?, output, raise_illegal, read_actions };
        Ok(Self(Exclusive::new(state, "environment")))
    }

    /// The shape of one game's planes.
    #[getter]
    fn shape(&self) -> PyResult<(usize, usize, usize)> {
        Ok(self.0.take()?.env.options.shape().into())
    }

    #[getter]
    fn started(&self) -> PyResult<bool> {
        Ok(self.0.take()?.env.is_started)
    }

    fn set_opponent(&self, number: u32, player: Option<PyPlayer>) -> PyResult<()> {
        let state = &mut **self.0.take()?;
        let opponent = state.opponent(number, player);
        Ok(state.env.set_opponent(opponent)?)
    }

    /// The numbers of the opponents that the games have.
    fn opponents(&self) -> PyResult<BTreeSet<u32>> {
        Ok(self.0.take()?.env.games.iter().map(|game| game.opponent.number).collect())
    }

    /// Restarts each game that has an entry: a seed, or else it continues its random stream, and a
    /// board, or else it starts from the opening.
    fn reset<'py>(
        &self,
        py: Python<'py>,
        call: u64,
        games: Vec<Option<Restart<PyRef<'_, PyBoard>>>>,
    ) -> PyResult<Step<'py>> {
        let state = &mut **self.0.take()?;
        let shared = |(seed, board): (_, Option<PyRef<'_, PyBoard>>)| {
            (seed, board.map(|b| Arc::clone(&b.0)))
        };
        let games: Vec<_> = games.into_iter().map(|game| game.map(shared)).collect();
        for (index, game) in games.iter().enumerate() {
            if let Some((_, Some(board))) = game
                && let Err(fault) = state.env.check_start(&state.env.options.opponent, board)
            {
                let owner =
                    if state.output.is_batch { format!(" of game {index}") } else { "".into() };
                return Err(PyValueError::new_err(format!("the board{owner} {fault}")));
            }
        }
        state.advance(py, call, Change::Restart(&games))
    }

    fn reset_done<'py>(&self, py: Python<'py>, call: u64) -> PyResult<Step<'py>> {
        self.0.take()?.advance(py, call, Change::RestartDone)
    }

    /// Steps every game, or none if any action is refused. With `autoreset`, a game that is done
    /// starts again.
    fn step<'py>(&self, call: u64, actions: &Array<'py>, autoreset: bool) -> PyResult<Step<'py>> {
        let (py, state) = (actions.py(), &mut **self.0.take()?);
        state.env.check_started()?;
        let is_batch = state.output.is_batch;
        let (one, all);
        let points: &[Point] = if is_batch {
            all = state.points(actions)?;
            &all
        } else {
            one = [convert::action(state.env.options.setting.size, actions)?];
            &one
        };
        state.env.check(points, autoreset, !state.raise_illegal).map_err(|(index, refusal)| {
            if is_batch { in_game(py, index, refusal) } else { refusal.into() }
        })?;
        state.advance(py, call, Change::Step(points))
    }

    fn observe<'py>(&self, py: Python<'py>, call: u64) -> PyResult<Step<'py>> {
        self.0.take()?.advance(py, call, Change::Nothing)
    }

    /// False if the call changed nothing, as when it found the games in use.
    fn undo(&self, call: u64) -> bool {
        self.0.take().is_ok_and(|mut state| state.env.undo(call))
    }

    /// Lets `player` finish its turn as that opponent, in the games where it needs no host.
    fn reply_natively(&self, py: Python<'_>, opponent: u32, player: PyPlayer) -> PyResult<()> {
        let (State { env, output, .. }, player) = (&mut **self.0.take()?, &player.0);
        player.check(env.options.setting.rule)?;
        let (nanos, threads) =
            (player.nanos(env.options.setting.size), Integer(output.threads as i64));
        for _ in 0..env.options.setting.rule.stones_per_turn() {
            let games: Vec<_> = env.waiting(opponent, None).collect();
            let moves =
                in_parallel(py, games.len(), nanos, Some(threads), |index, interrupted| {
                    let (place, game) = games[index];
                    (place, player.play(&game.board, game.seed(), interrupted))
                })?;
            moves.into_iter().try_for_each(|(place, point)| env.games[place].board.play(point))?;
        }
        Ok(())
    }

    /// The places, boards and seeds of the games in which that opponent waits for `host`.
    fn waiting(
        &self,
        opponent: u32,
        host: usize,
    ) -> PyResult<(Vec<usize>, Vec<PyBoard>, Vec<u64>)> {
        let describe =
            |(place, game): (_, &Episode)| (place, game.board.clone().into(), game.seed());
        Ok(self.0.take()?.env.waiting(opponent, Some(host)).map(describe).collect())
    }

    /// Plays a hosted opponent's moves.
    fn reply(&self, places: Vec<usize>, points: Vec<Array<'_>>) -> PyResult<()> {
        let env = &mut self.0.take()?.env;
        for (place, point) in places.into_iter().zip(points) {
            convert::point(env.options.setting.size, &point)
                .and_then(|point| Ok(env.games[place].board.play(point)?))
                .map_err(|error| convert::located(point.py(), error, "the opponent's move"))?;
        }
        Ok(())
    }

    fn action_masks<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        let Environment { games, options, .. } = &self.0.take()?.env;
        let area = options.setting.size.area();
        Ok(filled::<bool>(py, &[games.len(), area], |masks| {
            games
                .iter()
                .zip(masks.chunks_exact_mut(area))
                .for_each(|(game, mask)| game.write_mask(mask));
        }))
    }

    fn seed_sampler(&self, seed: u64) -> PyResult<()> {
        self.0.take()?.env.seed_sampler(seed);
        Ok(())
    }

    fn sample_actions<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        let env = &mut self.0.take()?.env;
        Ok(filled(py, &[env.games.len()], |actions| env.sample_actions(actions)))
    }

    fn boards(&self) -> PyResult<Vec<PyBoard>> {
        self.with_boards(|boards| Ok(boards.iter().map(|&board| board.clone().into()).collect()))
    }

    fn state(&self, py: Python<'_>) -> PyResult<Stored> {
        let env = &self.0.take()?.env;
        let stored = |game: &Episode| {
            Ok(StoredEpisode {
                board: Py::new(py, PyBoard::from(game.board.clone()))?,
                rng: game.seed(),
                player: game.player.sign(),
                forfeit: game.forfeit.map(|point| point.index() as i64),
                opponent: game.opponent.number,
                is_truncated: game.is_truncated(),
            })
        };
        let episodes = env.games.iter().map(stored).collect::<PyResult<_>>()?;
        Ok(Stored { is_started: env.is_started, sampler: env.sampler.get_seed(), episodes })
    }

    /// `opponents` are those that the episodes have, with their numbers.
    fn restore(
        &self,
        py: Python<'_>,
        state: Stored,
        opponents: Vec<(u32, Option<PyPlayer>)>,
    ) -> PyResult<()> {
        let own = &mut **self.0.take()?;
        let opponent = |(number, player)| Arc::new(own.opponent(number, player));
        let opponents: Vec<_> = opponents.into_iter().map(opponent).collect();
        let saved = |StoredEpisode { board, rng, player, forfeit, opponent, is_truncated }| {
            let board = Board::clone(&board.try_borrow(py)?.0);
            Ok(SavedEpisode { board, rng, player, forfeit, opponent, is_truncated })
        };
        own.env
            .restore(state.episodes.into_iter().map(saved).collect::<PyResult<_>>()?, &opponents)?;
        (own.env.is_started, own.env.sampler) = (state.is_started, Rng::with_seed(state.sampler));
        Ok(())
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Games>()
}
