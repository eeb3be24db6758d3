//! A series of games, many in play at once: self-play, and matches.
//!
//! A finished game is replaced at once if the evaluator's batches have room for it. With many games
//! they form two groups: while the evaluator has the leaves of one, the trees of the other grow.
//! No game depends on any other, and so none depends on how they are grouped.

mod group;
mod slot;

use std::iter::Peekable;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{mem, thread};

use group::Group;
pub use slot::{Finished, Reply};

use crate::game::{Board, IllegalMove, Setting};
use crate::play::agents::{Kind, Player};
use crate::play::opening::{Opening, SelfPlayOpenings};
use crate::runtime::{OutOfMemory, POLL_INTERVAL, Workers, lock};
use crate::search::mcts::{Buffers, Evaluations, Evaluator, LeafBatch};

/// With fewer positions than this, a second call of the evaluator costs more than waiting for the trees.
const LEAST_TO_SPLIT: usize = 256;
/// Play pauses while so many finished games have not been taken, so that memory stays flat.
const MOST_UNTAKEN: usize = 4096;
/// Time for the evaluator to set its device going, before the trees take every core.
const HEAD_START: Duration = Duration::from_micros(200);

pub enum Fixtures {
    /// The games of these numbers, each from an opening that its number and `seed` decide. Listed
    /// openings are taken in turn.
    Drawn { numbers: Vec<Range<u64>>, opening: Opening, seed: u64 },
    /// Each game's start and seed.
    Listed(Vec<(Arc<Board>, u64)>),
}

pub struct Series {
    pub setting: Setting,
    /// One plays itself and labels the positions. Of two, the first is Black in the even games.
    pub players: Vec<Arc<Player>>,
    pub fixtures: Fixtures,
    pub parallel: usize,
    pub endings: Endings,
}

/// How a game may end before the rules end it.
#[derive(Default)]
pub struct Endings {
    /// A mover whose labelled value is at most this resigns, unless its game is played out.
    pub resign: Option<f32>,
    /// The games whose number is a multiple of this are played out.
    pub played_out: u64,
    pub max_moves: Option<usize>,
    /// A game is left unfinished after so many moves beyond its opening.
    pub max_new_moves: Option<usize>,
}

/// What a series needs from outside. Only `take` and `is_interrupted` are called from other
/// threads.
pub trait Host: Sync {
    type Error: From<OutOfMemory> + From<IllegalMove> + Send;

    fn evaluate(&self, host: usize, leaves: LeafBatch) -> Result<Evaluations, Self::Error>;
    /// A reply for each board and its game's seed.
    fn ask(&self, host: usize, games: Vec<(Board, u64)>) -> Result<Vec<Reply>, Self::Error>;
    /// Takes games as they end, in any order. False stops the series.
    fn take(&self, games: Vec<Finished>) -> Result<bool, Self::Error>;
    fn is_interrupted(&self) -> bool;
    fn poll(&self) -> Result<(), Self::Error>;
}

/// What the slots of a running series share.
struct Run<'a> {
    series: &'a Series,
    /// The players that need the host, pools' members included.
    hosted: Vec<&'a Player>,
    numbers: Mutex<Peekable<Box<dyn Iterator<Item = u64> + Send + 'a>>>,
    finished: Mutex<Vec<Finished>>,
    openings: SelfPlayOpenings,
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
        let movers = self.players.iter().flat_map(|player| player.movers());
        let run = Run {
            series: self,
            hosted: movers.filter(|player| player.host().is_some()).collect(),
            numbers: Mutex::new(numbers.peekable()),
            finished: Mutex::default(),
            openings: SelfPlayOpenings::default(),
            buffers: Buffers::default(),
            workers,
            is_stopped: AtomicBool::new(false),
            is_interrupted: &|| host.is_interrupted(),
        };
        run.play(host)
    }

    /// The most rows of a batch that one game can fill, if its tree looks ahead. In a match that
    /// does not count, since the other player's batches need their games.
    fn rows_for_a_game(&self) -> usize {
        match (&self.players[0].kind, self.players.len()) {
            (Kind::Tree(options, Evaluator::Hosted { .. }), 1) => options.most_in_a_round(),
            _ => 1,
        }
    }
}

impl Run<'_> {
    fn play<H: Host>(&self, host: &H) -> Result<(), H::Error> {
        let slots = if self.is_native() { self.workers.threads() } else { usize::MAX };
        let slots = slots.min(self.series.parallel);
        let has_evaluator = self.hosted.iter().any(|player| matches!(player.kind, Kind::Tree(..)));
        let apart = if has_evaluator && slots > LEAST_TO_SPLIT { slots / 2 } else { 0 };
        let groups = [Group::new(apart)?, Group::new(slots - apart)?];
        if apart == 0 {
            return self.play_in(groups, host, None);
        }
        // Storing games takes long enough to idle a device, so a writer thread does that.
        thread::scope(|scope| {
            let (notify, notices) = mpsc::sync_channel(1);
            let write =
                move || self.stop_if_failed(notices.iter().try_for_each(|()| self.hand_over(host)));
            let writer =
                thread::Builder::new().spawn_scoped(scope, write).map_err(|_| OutOfMemory)?;
            let played = self.play_in(groups, host, Some(notify));
            played.and(writer.join().expect("handing over has panicked"))
        })
    }

    fn is_native(&self) -> bool {
        self.hosted.is_empty()
    }

    /// `asking` has a request for the host, and `answered` can go on. With `notify`, the writer
    /// thread hands the finished games over.
    fn play_in<H: Host>(
        &self,
        [mut asking, mut answered]: [Group; 2],
        host: &H,
        notify: Option<SyncSender<()>>,
    ) -> Result<(), H::Error> {
        let advance = |group: &mut Group| {
            // A full channel means that the writer is notified already.
            group.advance(self).map(|()| _ = notify.as_ref().map(|notify| notify.try_send(())))
        };
        let poll = || {
            if notify.is_none() {
                self.hand_over(host)?;
            }
            host.poll()
        };
        while !(self.is_stopped() || asking.is_empty() && answered.is_empty()) {
            if self.is_native() {
                self.overlap(|| advance(&mut answered), || Ok(()), poll)?;
            } else if asking.rows() + answered.rows() > LEAST_TO_SPLIT && !asking.is_empty() {
                let work = || {
                    thread::sleep(HEAD_START);
                    advance(&mut answered)
                };
                self.overlap(work, || asking.consult(host), poll)?;
                mem::swap(&mut asking, &mut answered);
            } else {
                answered.take_over(&mut asking);
                advance(&mut answered)?;
                answered.consult(host)?;
            }
            poll()?;
        }
        host.poll()
    }

    /// Runs `background` on another thread, while this one runs `foreground` and then polls.
    fn overlap<E: From<OutOfMemory>>(
        &self,
        background: impl FnOnce() -> Result<(), OutOfMemory> + Send,
        foreground: impl FnOnce() -> Result<(), E>,
        poll: impl Fn() -> Result<(), E>,
    ) -> Result<(), E> {
        thread::scope(|scope| {
            let (sender, done) = mpsc::channel();
            let work = move || sender.send(background());
            thread::Builder::new().spawn_scoped(scope, work).map_err(|_| OutOfMemory)?;
            let wait = || loop {
                match done.recv_timeout(POLL_INTERVAL) {
                    Ok(worked) => return Ok(worked?),
                    // The scope passes on the worker's panic.
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                    Err(RecvTimeoutError::Timeout) => poll()?,
                }
            };
            self.stop_if_failed(foreground().and_then(|()| wait()))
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
