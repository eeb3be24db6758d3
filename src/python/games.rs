//! The native half of `gomokit.Env` and `gomokit.VectorEnv`.

use std::convert::Infallible;

use numpy::{Element, PyReadonlyArray1};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

use super::IllegalMoveError;
use super::arrays::{PlaneType, Recycler, filled};
use super::board::PyBoard;
use super::convert::{self, Integer};
use crate::agents::Agent;
use crate::board::Board;
use crate::color::Color;
use crate::env::{Game, Opponent, Settings};
use crate::lines::cells::Cell;
use crate::opening::Opening;
use crate::parallel::{Workers, available_cores};
use crate::point::Point;
use crate::random::{Rng, seeded};
use crate::rule::Rule;

type Array<'py> = Bound<'py, PyAny>;
/// One game's planes, mask, mover, reward, whether it is done, and why it was forfeited.
type Seen<'py> = (Array<'py>, Array<'py>, i8, f32, bool, Option<String>);
/// The same for every game, with the forfeits listed by game.
type SeenAll<'py> =
    (Array<'py>, Array<'py>, Array<'py>, Array<'py>, Array<'py>, Vec<(usize, String)>);
/// Whether the games have started, the sampler, and each game's board, generator, player and forfeit.
type State<B> = (bool, u64, Vec<(B, u64, i8, Option<usize>)>);

/// Games with common settings.
#[pyclass(module = "gomokit._core")]
pub struct Games {
    settings: Box<Settings>,
    games: Vec<Game>,
    started: bool,
    raise_illegal: bool,
    dtype: PlaneType,
    threads: usize,
    /// Apart from the games' generators, so that sampling never changes what an opponent does.
    sampler: Rng,
    planes: Recycler,
    masks: Recycler,
}

fn in_game(py: Python<'_>, index: usize, error: impl Into<PyErr>) -> PyErr {
    convert::located(py, error.into(), &format!("game {index}"))
}

impl Games {
    fn game(&self, index: usize) -> PyResult<&Game> {
        self.games
            .get(index)
            .ok_or_else(|| PyValueError::new_err(format!("there is no game {index}")))
    }

    fn check_started(&self) -> PyResult<()> {
        match self.started {
            true => Ok(()),
            false => Err(IllegalMoveError::new_err("no game has started; call reset() first")),
        }
    }

    /// Raises for an action that must not reach the game.
    fn check_action(&self, game: &Game, action: Point, autoreset: bool) -> PyResult<()> {
        match game.is_done() {
            true if !autoreset => Err(IllegalMoveError::new_err("the game is over; call reset()")),
            false if self.raise_illegal => Ok(game.board.check(action)?),
            _ => Ok(()),
        }
    }

    /// Shares the games among the threads. A step is short and cannot be taken back, so it is not
    /// interrupted: Ctrl-C takes effect when it ends.
    fn for_each_piece(
        &mut self,
        py: Python<'_>,
        work: impl Fn(&Settings, usize, &mut [Game]) + Sync,
    ) {
        let Self { settings, games, .. } = self;
        let workers = Workers::new(Some(self.threads), games.len(), settings.step_nanos());
        let len = workers.piece_len();
        let work = |(piece, games)| {
            work(settings, piece * len, games);
            Ok::<_, Infallible>(())
        };
        let Ok(()) = py.detach(|| workers.run(games.chunks_mut(len).enumerate(), work, || Ok(())));
    }

    fn observe_one_as<'py, T: Element + Cell>(
        &self,
        py: Python<'py>,
        game: &Game,
    ) -> (Array<'py>, Array<'py>) {
        let (count, side) = (self.settings.planes.count(), self.settings.size.side());
        let planes = filled::<T>(py, &[count, side, side], |out| {
            self.settings.planes.write(game.board.position(), out);
        });
        (planes, filled::<i8>(py, &[side * side], |out| game.write_mask(out)))
    }

    fn observe_as<'py, T: Element + Cell>(
        &mut self,
        py: Python<'py>,
    ) -> PyResult<(Array<'py>, Array<'py>)> {
        let (mut planes, mut masks) = (self.planes.take::<T>(py)?, self.masks.take::<i8>(py)?);
        let Self { settings, games, .. } = self;
        let workers = Workers::new(
            Some(self.threads),
            games.len(),
            settings.planes.nanos::<T>(settings.size),
        );
        let (len, area) = (workers.piece_len(), settings.size.area());
        let pieces = (games.chunks(len))
            .zip(planes.as_slice_mut()?.chunks_mut(len * settings.planes.count() * area))
            .zip(masks.as_slice_mut()?.chunks_mut(len * area));
        let work = |((games, planes), masks)| {
            settings.observe(games, planes, masks);
            Ok::<_, Infallible>(())
        };
        let Ok(()) = py.detach(|| workers.run(pieces, work, || Ok(())));
        Ok((planes.as_any().clone(), masks.as_any().clone()))
    }

    fn column<'py, T: Element>(&self, py: Python<'py>, value: impl Fn(&Game) -> T) -> Array<'py> {
        filled(py, &[self.games.len()], |out| {
            out.iter_mut().zip(&self.games).for_each(|(cell, game)| *cell = value(game));
        })
    }
}

#[pymethods]
impl Games {
    /// `opponent` names a native agent; `external` says that the caller will `reply` instead.
    #[new]
    #[pyo3(signature = (*, count, rule, size, opponent, external, color, planes, dtype, opening, raise_illegal, threads, copy))]
    #[expect(clippy::too_many_arguments, reason = "they are Python keywords")]
    fn new(
        count: Integer,
        rule: Rule,
        size: Option<Integer>,
        opponent: Option<Agent>,
        external: bool,
        color: Option<Color>,
        planes: &Bound<'_, PyAny>,
        dtype: PlaneType,
        opening: &Bound<'_, PyAny>,
        raise_illegal: bool,
        threads: Option<Integer>,
        copy: bool,
    ) -> PyResult<Self> {
        let (count, size) = (convert::positive("num_envs", count)?, convert::size(rule, size)?);
        let listed: Option<Vec<PyRef<'_, PyBoard>>> = opening.extract().ok();
        let listed: Option<Vec<Board>> =
            listed.map(|boards| boards.iter().map(|board| (*board.0).clone()).collect());
        let settings = Box::new(Settings {
            rule,
            size,
            opponent: match opponent {
                Some(agent) => Opponent::Native(agent),
                None if external => Opponent::External,
                None => Opponent::Nobody,
            },
            color,
            opening: match &listed {
                Some(boards) => Opening::listed(boards)?,
                None => Opening::random(size, opening.extract::<Integer>()?.0)?,
            },
            planes: convert::planes(rule, Some(planes))?,
        });
        for (index, board) in listed.iter().flatten().enumerate() {
            settings.check_opening(index, board)?;
        }
        let mut games = Vec::new();
        games
            .try_reserve_exact(count)
            .map_err(|_| PyMemoryError::new_err(format!("no memory for {count} games")))?;
        games.resize(count, Game::new(&settings));
        Ok(Self {
            planes: Recycler::new(
                vec![count, settings.planes.count(), size.side(), size.side()],
                copy,
            ),
            masks: Recycler::new(vec![count, size.area()], copy),
            settings,
            games,
            started: false,
            raise_illegal,
            dtype,
            threads: convert::threads(threads)?.unwrap_or_else(available_cores),
            sampler: seeded(0),
        })
    }

    /// The shape of one game's planes.
    #[getter]
    fn shape(&self) -> (usize, usize, usize) {
        let side = self.settings.size.side();
        (self.settings.planes.count(), side, side)
    }

    #[getter]
    fn started(&self) -> bool {
        self.started
    }

    /// Restarts the chosen games, or all. A game without a seed continues its random stream.
    fn reset(&mut self, py: Python<'_>, seeds: Vec<Option<u64>>, chosen: Option<Vec<bool>>) {
        self.started = true;
        self.for_each_piece(py, |settings, first, games| {
            for (index, game) in (first..).zip(games) {
                if chosen.as_ref().is_none_or(|chosen| chosen.get(index) == Some(&true)) {
                    if let Some(&Some(seed)) = seeds.get(index) {
                        game.rng = seeded(seed);
                    }
                    game.restart(settings);
                }
            }
        });
    }

    /// Restarts the games that are done.
    fn reset_done(&mut self, py: Python<'_>) {
        self.for_each_piece(py, |settings, _, games| {
            games.iter_mut().filter(|game| game.is_done()).for_each(|game| game.restart(settings));
        });
    }

    /// Steps the first game.
    fn step_one(&mut self, action: &Bound<'_, PyAny>) -> PyResult<()> {
        self.check_started()?;
        let action = convert::action(self.settings.size, action)?;
        self.check_action(&self.games[0], action, false)?;
        self.settings.step(&mut self.games[..1], &[action]);
        Ok(())
    }

    /// Steps every game, or none if any action is refused. With `autoreset`, a game that is done
    /// starts again.
    fn step(&mut self, actions: PyReadonlyArray1<'_, i64>, autoreset: bool) -> PyResult<()> {
        self.check_started()?;
        let (py, count) = (actions.py(), self.games.len());
        let actions = actions.as_slice()?;
        if actions.len() != count {
            return Err(PyValueError::new_err(format!(
                "expected {count} actions, not {}",
                actions.len()
            )));
        }
        let points = self
            .settings
            .size
            .actions(actions)
            .map_err(|(index, error)| in_game(py, index, error))?;
        if self.raise_illegal || !autoreset {
            for (index, (game, &point)) in self.games.iter().zip(&points).enumerate() {
                self.check_action(game, point, autoreset)
                    .map_err(|error| in_game(py, index, error))?;
            }
        }
        self.for_each_piece(py, |settings, first, games| settings.step(games, &points[first..]));
        Ok(())
    }

    /// The games in which the external opponent is to move.
    fn waiting(&self) -> Vec<usize> {
        (0..self.games.len()).filter(|&index| self.games[index].awaits_opponent()).collect()
    }

    /// Plays the external opponent's move.
    fn reply(&mut self, index: usize, point: &Bound<'_, PyAny>) -> PyResult<()> {
        self.game(index)?;
        convert::point(self.settings.size, point)
            .and_then(|point| Ok(self.games[index].board.play(point)?))
            .map_err(|error| convert::located(point.py(), error, "the opponent's move"))
    }

    fn observe_one<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Seen<'py>> {
        let game = self.game(index)?;
        let (planes, mask) = match self.dtype {
            PlaneType::Uint8 => self.observe_one_as::<u8>(py, game),
            PlaneType::Float32 => self.observe_one_as::<f32>(py, game),
        };
        let illegal = game.illegal_move().map(|reason| reason.to_string());
        Ok((planes, mask, game.board.turn().color.sign(), game.reward(), game.is_done(), illegal))
    }

    fn observe<'py>(&mut self, py: Python<'py>) -> PyResult<SeenAll<'py>> {
        let movers = self.column(py, |game| game.board.turn().color.sign());
        let (rewards, done) = (self.column(py, Game::reward), self.column(py, Game::is_done));
        let reasons = self.games.iter().map(Game::illegal_move).enumerate();
        let illegal =
            reasons.filter_map(|(index, reason)| Some((index, reason?.to_string()))).collect();
        let (planes, masks) = match self.dtype {
            PlaneType::Uint8 => self.observe_as::<u8>(py)?,
            PlaneType::Float32 => self.observe_as::<f32>(py)?,
        };
        Ok((planes, masks, movers, rewards, done, illegal))
    }

    /// The games that are done.
    fn done(&self) -> Vec<usize> {
        (0..self.games.len()).filter(|&index| self.games[index].is_done()).collect()
    }

    fn action_masks<'py>(&self, py: Python<'py>) -> Array<'py> {
        let area = self.settings.size.area();
        filled::<bool>(py, &[self.games.len(), area], |masks| {
            self.games
                .iter()
                .zip(masks.chunks_exact_mut(area))
                .for_each(|(game, mask)| game.write_mask(mask));
        })
    }

    fn seed_sampler(&mut self, seed: u64) {
        self.sampler = seeded(seed);
    }

    /// A random legal action for each game; 0 for a game that is over.
    fn sample_actions<'py>(&mut self, py: Python<'py>) -> Array<'py> {
        filled::<i64>(py, &[self.games.len()], |actions| {
            for (action, game) in actions.iter_mut().zip(&self.games) {
                *action = game
                    .board
                    .random_move(&mut self.sampler)
                    .map_or(0, |point| point.index() as i64);
            }
        })
    }

    fn board(&self, index: usize) -> PyResult<PyBoard> {
        Ok(self.game(index)?.board.clone().into())
    }

    /// Everything that play changes.
    fn state(&self) -> State<PyBoard> {
        let saved = |game: &Game| {
            (
                game.board.clone().into(),
                game.rng.get_seed(),
                game.player.sign(),
                game.forfeit.map(Point::index),
            )
        };
        (self.started, self.sampler.get_seed(), self.games.iter().map(saved).collect())
    }

    fn restore(&mut self, state: State<PyRef<'_, PyBoard>>) {
        self.started = state.0;
        self.sampler.seed(state.1);
        for (game, (board, rng, player, forfeit)) in self.games.iter_mut().zip(state.2) {
            *game = Game {
                board: (*board.0).clone(),
                rng: Rng::with_seed(rng),
                player: Color::from_sign(player).unwrap_or(Color::Black),
                forfeit: forfeit.map(Point::new),
            };
        }
    }
}
