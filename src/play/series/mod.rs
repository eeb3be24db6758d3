//! A series of games, many in play at once: self-play, and matches.
//!
//! A finished game is replaced at once, so that the evaluator's batches stay full. With many games
//! they form two groups: while the evaluator has the leaves of one, the trees of the other grow.
//! No game depends on any other, and so none depends on how they are grouped.

mod group;
mod seat;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{mem, thread};

use group::Group;
pub use seat::{Finished, Reply};

use crate::game::{Board, IllegalMove, Rule};
use crate::grid::Size;
use crate::patterns::Planes;
use crate::play::agents::Native;
use crate::play::opening::Opening;
use crate::runtime::{OutOfMemory, POLL_INTERVAL, Workers, lock};
use crate::search::mcts::{Answers, Buffers, Question, Settings};

/// With fewer positions than this, a second call of the evaluator costs more than waiting for the trees.
const LEAST_TO_SPLIT: usize = 256;
/// Play pauses while so many finished games have not been taken, so that memory stays flat.
const MOST_UNTAKEN: usize = 4096;
/// Time for the evaluator to set its device going, before the trees take every core.
const HEAD_START: Duration = Duration::from_micros(200);

/// Each player but the last kind has its own seed.
pub enum Player {
    Native(Native, u64),
    /// Tree search with the host's evaluator, or without `planes` with the built-in network.
    Tree {
        settings: Settings,
        planes: Option<Planes>,
        reuses_trees: bool,
        seed: u64,
    },
    /// The host is asked for its moves.
    Hosted,
}

pub enum Fixtures {
    /// The games of these numbers, each from an opening that its number and `seed` decide.
    Drawn { numbers: Vec<Range<u64>>, opening: Opening, seed: u64 },
    /// Each game's start and seed.
    Listed(Vec<(Arc<Board>, u64)>),
}

pub struct Series {
    pub rule: Rule,
    pub size: Size,
    /// One plays itself and labels the positions. Of two, the first is Black in the even games.
    pub players: Vec<Player>,
    pub fixtures: Fixtures,
    pub parallel: usize,
    /// A mover whose labelled value is at most this resigns, unless its game is played out.
    pub resign: Option<f32>,
    /// The games whose number is a multiple of this are played out.
    pub played_out: u64,
    pub max_moves: Option<usize>,
}

/// The answers, and the rows at which the evaluator failed, with why; their games are lost.
pub type Evaluated = (Answers, Vec<(usize, String)>);

/// What a series needs from outside. Only `take` and `is_interrupted` are called from other
/// threads.
pub trait Host: Sync {
    type Error: From<OutOfMemory> + From<IllegalMove> + Send;

    fn evaluate(&self, player: usize, question: Question) -> Result<Evaluated, Self::Error>;
    /// A reply for each board and its game's seed.
    fn ask(&self, player: usize, games: Vec<(Board, u64)>) -> Result<Vec<Reply>, Self::Error>;
    /// Takes games as they end, in any order. False stops the series.
    fn take(&self, games: Vec<Finished>) -> Result<bool, Self::Error>;
    fn is_interrupted(&self) -> bool;
    fn poll(&self) -> Result<(), Self::Error>;
}

/// What the seats of a running series share.
struct Run<'a> {
    series: &'a Series,
    numbers: Mutex<Box<dyn Iterator<Item = u64> + Send + 'a>>,
    finished: Mutex<Vec<Finished>>,
    buffers: Buffers,
    workers: &'a Workers,
    is_stopped: AtomicBool,
    is_interrupted: &'a (dyn Fn() -> bool + Sync),
}

impl Series {
    pub fn play<H: Host>(&self, host: &H, workers: &Workers) -> Result<(), H::Error> {
        let numbers: Box<dyn Iterator<Item = u64> + Send> = match &self.fixtures {
            Fixtures::Drawn { numbers, .. } => Box::new(numbers.iter().cloned().flatten()),
            Fixtures::Listed(games) => Box::new(0..games.len() as u64),
        };
        let run = Run {
            series: self,
            numbers: Mutex::new(numbers),
            finished: Mutex::default(),
            buffers: Buffers::default(),
            workers,
            is_stopped: AtomicBool::new(false),
            is_interrupted: &|| host.is_interrupted(),
        };
        run.play(host)
    }

    fn is_native(&self) -> bool {
        self.players
            .iter()
            .all(|player| matches!(player, Player::Native(..) | Player::Tree { planes: None, .. }))
    }

    fn has_evaluator(&self) -> bool {
        self.players.iter().any(|player| matches!(player, Player::Tree { planes: Some(_), .. }))
    }
}

impl Run<'_> {
    fn play<H: Host>(&self, host: &H) -> Result<(), H::Error> {
        let series = self.series;
        let seats = if series.is_native() { self.workers.threads() } else { series.parallel };
        let seats = seats.min(series.parallel);
        let apart = if series.has_evaluator() && seats > LEAST_TO_SPLIT { seats / 2 } else { 0 };
        let groups = [Group::new(apart)?, Group::new(seats - apart)?];
        if apart == 0 {
            return self.play_in(groups, host, None);
        }
        // Storing games takes long enough to idle a device, so a thread of its own does that.
        thread::scope(|scope| {
            let (bell, rings) = mpsc::sync_channel(1);
            let serve =
                move || self.stop_if_failed(rings.iter().try_for_each(|()| self.hand_over(host)));
            let clerk =
                thread::Builder::new().spawn_scoped(scope, serve).map_err(|_| OutOfMemory)?;
            let played = self.play_in(groups, host, Some(bell));
            played.and(clerk.join().expect("handing over has panicked"))
        })
    }

    /// `asking` has a request for the host, and `answered` can go on. If there is a `bell`, another
    /// thread hands the finished games over when it rings.
    fn play_in<H: Host>(
        &self,
        [mut asking, mut answered]: [Group; 2],
        host: &H,
        bell: Option<SyncSender<()>>,
    ) -> Result<(), H::Error> {
        let advance = |group: &mut Group| {
            // If it cannot ring, an earlier ring has yet to be answered.
            group.advance(self).map(|()| _ = bell.as_ref().map(|bell| bell.try_send(())))
        };
        let attend = || {
            if bell.is_none() {
                self.hand_over(host)?;
            }
            host.poll()
        };
        while !(self.is_stopped() || asking.is_empty() && answered.is_empty()) {
            if self.series.is_native() {
                self.beside(|| advance(&mut answered), || Ok(()), attend)?;
            } else if asking.rows() + answered.len() > LEAST_TO_SPLIT && !asking.is_empty() {
                let work = || {
                    thread::sleep(HEAD_START);
                    advance(&mut answered)
                };
                self.beside(work, || asking.consult(host), attend)?;
                mem::swap(&mut asking, &mut answered);
            } else {
                answered.take_over(&mut asking);
                advance(&mut answered)?;
                answered.consult(host)?;
            }
            attend()?;
        }
        host.poll()
    }

    /// Does `work` on another thread, while this one does `errand` and then `attend`s now and then.
    fn beside<E: From<OutOfMemory>>(
        &self,
        work: impl FnOnce() -> Result<(), OutOfMemory> + Send,
        errand: impl FnOnce() -> Result<(), E>,
        attend: impl Fn() -> Result<(), E>,
    ) -> Result<(), E> {
        thread::scope(|scope| {
            let (sender, done) = mpsc::channel();
            let worker = thread::Builder::new().spawn_scoped(scope, move || sender.send(work()));
            worker.map_err(|_| OutOfMemory)?;
            let wait = || loop {
                match done.recv_timeout(POLL_INTERVAL) {
                    Ok(worked) => return Ok(worked?),
                    // The scope passes on the worker's panic.
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                    Err(RecvTimeoutError::Timeout) => attend()?,
                }
            };
            self.stop_if_failed(errand().and_then(|()| wait()))
        })
    }

    fn stop_if_failed<E>(&self, outcome: Result<(), E>) -> Result<(), E> {
        outcome.inspect_err(|_| self.is_stopped.store(true, Relaxed))
    }

    fn hand_over<H: Host>(&self, host: &H) -> Result<(), H::Error> {
        let games = mem::take(&mut *lock(&self.finished));
        if !games.is_empty() && !host.take(games)? {
            self.is_stopped.store(true, Relaxed);
        }
        Ok(())
    }

    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed) || (self.is_interrupted)()
    }

    fn must_pause(&self) -> bool {
        lock(&self.finished).len() >= MOST_UNTAKEN || self.is_stopped()
    }
}
