//! The native half of `gomokit.Env` and `gomokit.VectorEnv`.

use std::sync::Arc;

use numpy::{Element, IntoPyArray, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::IllegalMoveError;
use super::arrays::{PlaneType, Recycler, copied, filled};
use super::board::PyBoard;
use super::convert::{self, Array, Integer};
use super::exclusive::Exclusive;
use crate::game::{Board, Color, Rule};
use crate::grid::Point;
use crate::grid::cells::Cell;
use crate::play::agents::Agent;
use crate::play::env::{
    Change, Environment, Episode, Opponent, Refusal, Report, Restart, Settings,
};
use crate::runtime::{Rng, Workers, available_cores};

/// The planes, masks, movers, rewards and which games are done; and whether any is forfeited.
type Step<'py> = Bound<'py, PyTuple>;
/// A game's board, generator, player, forfeit, and the number of its opponent.
type SavedGame<B> = (B, u64, i8, Option<usize>, u32);

/// Enough for a loop that holds this step's and the previous step's results.
const KEPT_RESULTS: usize = 3;

/// Games with common settings. Each change has the number of the `call` that it belongs to.
#[pyclass(module = "gomokit._core", frozen)]
pub struct Games(Exclusive<State>);

struct State {
    env: Environment,
    raise_illegal: bool,
    dtype: PlaneType,
    threads: usize,
    planes: Recycler,
    masks: Recycler,
    movers: Recycler,
    rewards: Recycler,
    done: Recycler,
    flags: [Recycler; 3],
}

impl From<Refusal> for PyErr {
    fn from(refusal: Refusal) -> Self {
        IllegalMoveError::new_err(refusal.to_string())
    }
}

impl FromPyObject<'_, '_> for Opponent {
    type Error = PyErr;

    /// `None`, the name of a native agent, or any callable for one that the caller asks.
    fn extract(opponent: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(match opponent.is_none() {
            true => Self::Nobody,
            false if opponent.is_callable() => Self::Hosted,
            false => Self::Native(opponent.extract::<Agent>()?),
        })
    }
}

fn in_game(py: Python<'_>, index: usize, error: impl Into<PyErr>) -> PyErr {
    convert::located(py, error.into(), &format!("game {index}"))
}

impl State {
    fn shape(&self) -> [usize; 3] {
        let Settings { planes, size, .. } = &self.env.settings;
        [planes.count(), size.side(), size.side()]
    }

    fn points(&self, actions: &Array<'_>) -> PyResult<Vec<Point>> {
        let (py, count, size) = (actions.py(), self.env.games.len(), self.env.settings.size);
        let points = if let Some(actions) = copied::<i64>(actions, count) {
            size.actions(&actions)
        } else if let Some(actions) = copied::<i32>(actions, count) {
            size.actions(&actions)
        } else {
            let inputs = py.import(intern!(py, "gomokit._support.inputs"))?;
            let actions: PyReadonlyArray1<'_, i64> =
                inputs.call_method1("actions", (actions, count))?.extract()?;
            size.actions(actions.as_slice()?)
        };
        points.map_err(|(index, error)| in_game(py, index, error))
    }

    /// Does `change` and reports, with a batch axis or for the only game without one.
    fn advance<'py>(
        &mut self,
        py: Python<'py>,
        call: u64,
        change: Change<'_>,
        is_batch: bool,
    ) -> PyResult<Step<'py>> {
        match (self.dtype, is_batch) {
            (PlaneType::Uint8, true) => self.advance_batch::<u8>(py, call, change),
            (PlaneType::Float32, true) => self.advance_batch::<f32>(py, call, change),
            (PlaneType::Uint8, false) => self.advance_one::<u8>(py, call, change),
            (PlaneType::Float32, false) => self.advance_one::<f32>(py, call, change),
        }
    }

    fn advance_one<'py, T: Element + Cell>(
        &mut self,
        py: Python<'py>,
        call: u64,
        change: Change<'_>,
    ) -> PyResult<Step<'py>> {
        let mut planes = self.planes.take::<T>(py, &self.shape())?;
        let mut mask = self.masks.take(py, &[self.env.settings.size.area()])?;
        let (mut mover, mut reward, mut done) = ([0], [0.0], [false]);
        let report = Report {
            planes: planes.rows(1),
            masks: mask.rows(1),
            movers: &mut mover,
            rewards: &mut reward,
            done: &mut done,
        };
        let is_forfeited = self.env.advance(call, change, report, &Workers::ALONE);
        (planes.finish(), mask.finish(), mover[0], reward[0], done[0], is_forfeited)
            .into_pyobject(py)
    }

    fn advance_batch<'py, T: Element + Cell>(
        &mut self,
        py: Python<'py>,
        call: u64,
        change: Change<'_>,
    ) -> PyResult<Step<'py>> {
        let (count, [channels, side, _]) = (self.env.games.len(), self.shape());
        let mut planes = self.planes.take::<T>(py, &[count, channels, side, side])?;
        let mut masks = self.masks.take::<i8>(py, &[count, side * side])?;
        let mut movers = self.movers.take(py, &[count])?;
        let mut rewards = self.rewards.take(py, &[count])?;
        let mut done = self.done.take(py, &[count])?;
        let report = Report {
            planes: planes.rows(count),
            masks: masks.rows(count),
            movers: movers.cells(),
            rewards: rewards.cells(),
            done: done.cells(),
        };
        let env = &mut self.env;
        let nanos = env.settings.step_nanos() + env.settings.planes.nanos::<T>(env.settings.size);
        let workers = Workers::new(Some(self.threads), count, nanos);
        let any_forfeit = py.detach(|| env.advance(call, change, report, &workers));
        (
            planes.finish(),
            masks.finish(),
            movers.finish(),
            rewards.finish(),
            done.finish(),
            any_forfeit,
        )
            .into_pyobject(py)
    }
}

#[pymethods]
impl Games {
    /// It starts as self-play.
    #[new]
    #[pyo3(signature = (*, count, rule, size, color, planes, dtype, opening, raise_illegal, threads, copy))]
    #[expect(clippy::too_many_arguments, reason = "they are Python keywords")]
    fn new(
        count: Integer,
        rule: Rule,
        size: Option<Integer>,
        color: Option<Color>,
        planes: &Array<'_>,
        dtype: PlaneType,
        opening: &Array<'_>,
        raise_illegal: bool,
        threads: Option<Integer>,
        copy: bool,
    ) -> PyResult<Self> {
        let (count, size) = (convert::positive("num_envs", count)?, convert::size(rule, size)?);
        let (opening, planes) =
            (convert::opening(rule, size, opening)?, convert::planes(rule, Some(planes))?);
        let settings =
            Settings { rule, size, opponent: (Opponent::Nobody, 0), color, opening, planes };
        let state = State {
            env: Environment::new(settings, count)?,
            raise_illegal,
            dtype,
            threads: convert::threads(threads)?.unwrap_or_else(available_cores),
            planes: Recycler::new(KEPT_RESULTS, copy),
            masks: Recycler::new(KEPT_RESULTS, copy),
            movers: Recycler::new(KEPT_RESULTS, true),
            rewards: Recycler::new(KEPT_RESULTS, true),
            done: Recycler::new(KEPT_RESULTS, true),
            flags: [const { Recycler::new(KEPT_RESULTS, true) }; 3],
        };
        Ok(Self(Exclusive::new(state, "environment")))
    }

    /// The shape of one game's planes.
    #[getter]
    fn shape(&self) -> PyResult<(usize, usize, usize)> {
        Ok(self.0.take()?.shape().into())
    }

    #[getter]
    fn started(&self) -> PyResult<bool> {
        Ok(self.0.take()?.env.is_started)
    }

    fn set_opponent(&self, opponent: Opponent, number: u32) -> PyResult<()> {
        Ok(self.0.take()?.env.set_opponent(opponent, number)?)
    }

    /// Restarts each game that has an entry: a seed, or else it continues its random stream, and a
    /// board, or else it starts from the opening.
    fn reset<'py>(
        &self,
        py: Python<'py>,
        call: u64,
        games: Vec<Option<Restart<PyRef<'_, PyBoard>>>>,
        is_batch: bool,
    ) -> PyResult<Step<'py>> {
        let state = &mut **self.0.take()?;
        let shared = |(seed, board): (_, Option<PyRef<'_, PyBoard>>)| {
            (seed, board.map(|b| Arc::clone(&b.0)))
        };
        let games: Vec<_> = games.into_iter().map(|game| game.map(shared)).collect();
        for (index, game) in games.iter().enumerate() {
            if let Some((_, Some(board))) = game {
                let checked = state.env.check_start(state.env.settings.opponent.0, board);
                let place = if is_batch {
                    format!("the board of game {index}")
                } else {
                    "the board".into()
                };
                checked.map_err(|fault| PyValueError::new_err(format!("{place} {fault}")))?;
            }
        }
        state.advance(py, call, Change::Restart(&games), is_batch)
    }

    fn reset_done<'py>(&self, py: Python<'py>, call: u64) -> PyResult<Step<'py>> {
        self.0.take()?.advance(py, call, Change::RestartDone, true)
    }

    /// Steps every game, or none if any action is refused. With `autoreset`, a game that is done
    /// starts again.
    fn step<'py>(&self, call: u64, actions: &Array<'py>, autoreset: bool) -> PyResult<Step<'py>> {
        let (py, state) = (actions.py(), &mut **self.0.take()?);
        state.env.check_started()?;
        let points = state.points(actions)?;
        let checked = state.env.check(&points, autoreset, !state.raise_illegal);
        checked.map_err(|(index, refusal)| in_game(py, index, refusal))?;
        state.advance(py, call, Change::Step(&points), true)
    }

    /// Steps the only game, and gives no batch axis.
    fn step_one<'py>(&self, call: u64, action: &Array<'py>) -> PyResult<Step<'py>> {
        let state = &mut **self.0.take()?;
        state.env.check_started()?;
        let points = [convert::action(state.env.settings.size, action)?];
        state.env.check(&points, false, !state.raise_illegal).map_err(|(_, refusal)| refusal)?;
        state.advance(action.py(), call, Change::Step(&points), false)
    }

    fn observe<'py>(&self, py: Python<'py>, call: u64, is_batch: bool) -> PyResult<Step<'py>> {
        self.0.take()?.advance(py, call, Change::Nothing, is_batch)
    }

    /// Arrays with a flag for each game: one of false and two of true. Numpy is slower to make them.
    fn flags<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py>, Array<'py>, Array<'py>)> {
        let State { env, flags, .. } = &mut **self.0.take()?;
        let mut full = |index: usize, flag: bool| {
            let mut array = flags[index].take(py, &[env.games.len()])?;
            array.cells().fill(flag);
            PyResult::Ok(array.finish())
        };
        Ok((full(0, false)?, full(1, true)?, full(2, true)?))
    }

    /// False if the call changed nothing, as when it found the games in use.
    fn undo(&self, call: u64) -> bool {
        self.0.take().is_ok_and(|mut state| state.env.undo(call))
    }

    /// The places, boards and seeds of the games that wait for the hosted opponent of this number.
    fn waiting(&self, opponent: u32) -> PyResult<(Vec<usize>, Vec<PyBoard>, Vec<u64>)> {
        let env = &self.0.take()?.env;
        let waiting = env.waiting().filter(|(_, game)| game.opponent.1 == opponent);
        Ok(waiting
            .map(|(index, game)| (index, game.board.clone().into(), game.rng.get_seed()))
            .collect())
    }

    /// Plays a hosted opponent's moves.
    fn reply(&self, places: Vec<usize>, points: Vec<Array<'_>>) -> PyResult<()> {
        let env = &mut self.0.take()?.env;
        for (place, point) in places.into_iter().zip(points) {
            convert::point(env.settings.size, &point)
                .and_then(|point| Ok(env.games[place].board.play(point)?))
                .map_err(|error| convert::located(point.py(), error, "the opponent's move"))?;
        }
        Ok(())
    }

    /// For each game the number of its opponent, and the seed that a hosted one gets.
    fn opponents<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py>, Array<'py>)> {
        let games = &self.0.take()?.env.games;
        let (numbers, seeds): (Vec<_>, Vec<_>) =
            games.iter().map(|game| (game.opponent.1, game.rng.get_seed())).unzip();
        Ok((numbers.into_pyarray(py).into_any(), seeds.into_pyarray(py).into_any()))
    }

    /// For each game, why it was forfeited if it was.
    fn illegal_moves(&self) -> PyResult<Vec<Option<String>>> {
        let reason = |game: &Episode| game.illegal_move().map(|reason| reason.to_string());
        Ok(self.0.take()?.env.games.iter().map(reason).collect())
    }

    fn action_masks<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        let Environment { games, settings, .. } = &self.0.take()?.env;
        Ok(filled::<bool>(py, &[games.len(), settings.size.area()], |masks| {
            let masks = masks.chunks_exact_mut(settings.size.area());
            games.iter().zip(masks).for_each(|(game, mask)| game.write_mask(mask));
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
        Ok(self.0.take()?.env.games.iter().map(|game| game.board.clone().into()).collect())
    }

    /// Everything that play changes: whether the games have started, the sampler, and the games.
    fn state(&self) -> PyResult<(bool, u64, Vec<SavedGame<PyBoard>>)> {
        let env = &self.0.take()?.env;
        let saved = |game: &Episode| {
            let (board, forfeit) = (game.board.clone().into(), game.forfeit.map(Point::index));
            (board, game.rng.get_seed(), game.player.sign(), forfeit, game.opponent.1)
        };
        Ok((env.is_started, env.sampler.get_seed(), env.games.iter().map(saved).collect()))
    }

    /// `opponents` has the opponent of each game.
    fn restore(
        &self,
        state: (bool, u64, Vec<SavedGame<PyRef<'_, PyBoard>>>),
        opponents: Vec<Opponent>,
    ) -> PyResult<()> {
        let env = &mut self.0.take()?.env;
        (env.is_started, env.sampler) = (state.0, Rng::with_seed(state.1));
        for ((game, saved), opponent) in env.games.iter_mut().zip(state.2).zip(opponents) {
            let (board, rng, player, forfeit, number) = saved;
            (game.board, game.rng) = (Board::clone(&board.0), Rng::with_seed(rng));
            game.player = Color::from_sign(player).unwrap_or(Color::Black);
            (game.forfeit, game.opponent) = (forfeit.map(Point::new), (opponent, number));
        }
        Ok(())
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Games>()
}
