//! Many episodes that are stepped together, and whose last changes can be taken back.

mod episode;
mod report;
mod saved;
pub mod stateless;

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub use episode::{Episode, Opponent, Options};
pub use report::Report;
pub use saved::SavedEpisode;

use crate::game::{Board, IllegalMove, Setting};
use crate::grid::Point;
use crate::grid::floats::PlaneCell;
use crate::play::agents::Player;
use crate::play::opening::Opening;
use crate::runtime::{InvalidInput, OutOfMemory, Rng, Workers, lock, scramble, seeded};

/// A game's new seed and its start, if it gets any.
pub type Restart<B> = (Option<u64>, Option<B>);

/// What is done to the games before they are described.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    Nothing,
    /// A game that is done ignores its action and starts again.
    Step(&'a [Point]),
    RestartDone,
    /// Restarts the games that have an entry.
    Restart(&'a [Option<Restart<Arc<Board>>>]),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("no game has started; call reset() first")]
    NotStarted,
    #[error("the game is over; call reset()")]
    Done,
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
}

pub struct Environment {
    pub options: Options,
    pub games: Vec<Episode>,
    pub is_started: bool,
    /// Apart from the games' generators, so that sampling never changes what an opponent does.
    pub sampler: Rng,
    journal: Journal,
}

/// What it takes to undo the changes of one call from outside.
#[derive(Default)]
struct Journal {
    call: u64,
    was_started: bool,
    replaced: Mutex<Replaced>,
    has_stepped: bool,
}

/// The games that were restarted: their places, how they stood, and whether they had been stepped.
#[derive(Default)]
struct Replaced {
    /// The first `count` are of this call, and the others are kept for their memory.
    games: Vec<(usize, Episode, bool)>,
    count: usize,
}

impl Replaced {
    /// Keeps room for what a step of `total` games may need, but not for all of them after a reset.
    fn clear(&mut self, total: usize) {
        let room = (2 * self.count).max(total / 8).max(16);
        self.games.truncate(room);
        self.games.shrink_to(2 * room);
        self.count = 0;
    }

    /// Leaves in `game` no more than its generator.
    fn take(&mut self, place: usize, game: &mut Episode, was_stepped: bool) {
        match self.games.get_mut(self.count) {
            Some(entry) => {
                std::mem::swap(&mut entry.1, game);
                (entry.0, entry.2, game.rng) = (place, was_stepped, entry.1.rng.clone());
            }
            None => self.games.push((place, game.clone(), was_stepped)),
        }
        self.count += 1;
    }
}

impl Environment {
    pub fn new(options: Options, count: usize) -> Result<Self, OutOfMemory> {
        let mut games = Vec::new();
        games.try_reserve_exact(count).map_err(|_| OutOfMemory)?;
        games.resize(count, Episode::new(&options));
        Ok(Self {
            options,
            games,
            is_started: false,
            sampler: seeded(0),
            journal: Journal::default(),
        })
    }

    /// Each game changes over when it next starts.
    pub fn set_opponent(&mut self, opponent: Opponent) -> Result<(), InvalidInput> {
        opponent.player.iter().try_for_each(|player| player.check(self.options.setting.rule))?;
        if let Opening::Listed(boards) = &self.options.opening {
            for (index, board) in boards.iter().enumerate() {
                self.check_start(&opponent, board)
                    .map_err(|fault| InvalidInput(format!("opening {index} {fault}")))?;
            }
        }
        self.options.opponent = Arc::new(opponent);
        Ok(())
    }

    /// What is wrong with `board` as the start of an episode.
    pub fn check_start(&self, opponent: &Opponent, board: &Board) -> Result<(), &'static str> {
        if Setting::of(board) != self.options.setting {
            return Err("has another rule or size");
        }
        if board.is_over() {
            return Err("ends the game");
        }
        match self.options.leaves_no_move(opponent, board) {
            true => Err("lets the opponent end the game before the player's first move"),
            false => Ok(()),
        }
    }

    pub fn check_started(&self) -> Result<(), Refusal> {
        self.is_started.then_some(()).ok_or(Refusal::NotStarted)
    }

    /// The first game that `actions` must not reach, and why.
    pub fn check(
        &self,
        actions: &[Point],
        may_be_done: bool,
        may_lose: bool,
    ) -> Result<(), (usize, Refusal)> {
        if may_be_done && may_lose {
            return Ok(());
        }
        let check = |(game, &action): (&Episode, &Point)| match game.is_done() {
            true if !may_be_done => Err(Refusal::Done),
            false if !may_lose => Ok(game.board.check(action)?),
            _ => Ok(()),
        };
        let mut checks = self.games.iter().zip(actions).map(check).enumerate();
        checks.try_for_each(|(index, checked)| checked.map_err(|refusal| (index, refusal)))
    }

    /// Does `change` and reports on the games. Returns whether any is forfeited. All changes with
    /// the same number `call` are undone together, and only the first of them may be a step.
    pub fn advance<T: PlaneCell>(
        &mut self,
        call: u64,
        change: Change<'_>,
        mut report: Report<'_, T>,
        workers: &Workers,
    ) -> bool {
        let Self { options, games, journal, is_started, .. } = self;
        if journal.call != call {
            (journal.call, journal.was_started, journal.has_stepped) = (call, *is_started, false);
            journal.replaced.get_mut().into_iter().for_each(|replaced| replaced.clear(games.len()));
        }
        let (len, any_forfeit) = (workers.piece_len(), AtomicBool::new(false));
        let work = |(piece, (games, report)): (usize, (&mut [Episode], Report<'_, T>))| {
            let first = piece * len;
            let restart = |index: usize, game: &mut Episode, seed, start| {
                lock(&journal.replaced).take(first + index, game, journal.has_stepped);
                game.restart(options, seed, start);
            };
            let mut actions = None;
            match change {
                Change::Nothing => {}
                Change::Step(all) => actions = Some(&all[first..]),
                Change::RestartDone => {
                    let done = games.iter_mut().enumerate().filter(|(_, game)| game.is_done());
                    done.for_each(|(index, game)| restart(index, game, None, None));
                }
                Change::Restart(all) => {
                    for ((index, game), wanted) in games.iter_mut().enumerate().zip(&all[first..]) {
                        if let Some((seed, start)) = wanted {
                            restart(index, game, *seed, start.as_deref());
                        }
                    }
                }
            }
            if report
                .fill(options, games, actions, &mut |index, game| restart(index, game, None, None))
            {
                any_forfeit.store(true, Relaxed);
            }
            Ok::<_, Infallible>(())
        };
        let Ok(()) = match games.len() <= len {
            true => work((0, (games, report))),
            false => {
                workers
                    .run(games.chunks_mut(len).zip(report.pieces(len)).enumerate(), work, || Ok(()))
            }
        };
        journal.has_stepped |= matches!(change, Change::Step(_));
        *is_started |= matches!(change, Change::Restart(_));
        any_forfeit.into_inner()
    }

    /// Takes back all that was done under the number `call`, and the opponents' replies since.
    /// False if nothing was.
    pub fn undo(&mut self, call: u64) -> bool {
        if self.journal.call != call {
            return false;
        }
        let Journal { was_started, replaced, has_stepped, .. } = std::mem::take(&mut self.journal);
        let mut is_stepped = vec![has_stepped; self.games.len()];
        let Replaced { games, count } = &mut *lock(&replaced);
        for (index, game, was_stepped) in games.drain(..*count).rev() {
            (self.games[index], is_stepped[index]) = (game, was_stepped);
        }
        let stepped = self.games.iter_mut().zip(is_stepped).filter(|(_, is_stepped)| *is_stepped);
        stepped.for_each(|(game, _)| game.rewind());
        self.is_started = was_started;
        true
    }

    /// The games, with their places, in which the opponent of this number is to move and needs
    /// that `host`, or none.
    pub fn waiting(
        &self,
        opponent: u32,
        host: Option<usize>,
    ) -> impl Iterator<Item = (usize, &Episode)> {
        let is_waiting = move |game: &Episode| {
            let needs_host = |player: &Arc<Player>| player.in_game(game.seed()).host() == host;
            let Opponent { number, player } = &*game.opponent;
            *number == opponent && game.awaits_opponent() && player.as_ref().is_some_and(needs_host)
        };
        self.games.iter().enumerate().filter(move |(_, game)| is_waiting(game))
    }

    pub fn seed_sampler(&mut self, seed: u64) {
        // The first game may have this seed too.
        self.sampler = seeded(scramble(seed));
    }

    /// A random legal action for each game; 0 for a game that is over.
    pub fn sample_actions(&mut self, actions: &mut [i64]) {
        for (action, game) in actions.iter_mut().zip(&self.games) {
            *action =
                game.board.random_move(&mut self.sampler).map_or(0, |point| point.index() as i64);
        }
    }
}
