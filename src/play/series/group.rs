//! Games that ask the host together.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::slot::Slot;
use super::{Host, Run};
use crate::play::agents::{Kind, Player};
use crate::runtime::{OutOfMemory, SEARCH_NANOS, lock};
use crate::search::mcts::{Evaluations, Evaluator, LeafBatch};

/// Fewer games than this could not be shared well among threads.
const LEAST_GAMES: usize = 64;

pub struct Group {
    slots: Vec<Slot>,
    /// How many games it may have. Trees that look ahead fill a batch with far fewer, which stay in
    /// the processor's caches, so a game is added only while the last batch had room for it.
    most_games: usize,
    spare_rows: usize,
    /// The host's number for the player to consult next, with its leaves if it searches trees.
    request: Option<(usize, Option<LeafBatch>)>,
    answers: Arc<Evaluations>,
}

/// What the games of a group share while they advance.
pub struct Round<'a> {
    pub answers: &'a Arc<Evaluations>,
    /// The rows of the next batch beyond one for each game.
    spare_rows: AtomicUsize,
    /// Whether a game that ends is not replaced.
    pub is_crowded: bool,
}

impl Round<'_> {
    /// Takes as many of the `wanted` rows as are left.
    pub fn claim_rows(&self, wanted: usize) -> usize {
        let take = |spare: usize| Some(spare.saturating_sub(wanted));
        self.spare_rows.fetch_update(Relaxed, Relaxed, take).unwrap_or(0).min(wanted)
    }
}

impl Group {
    pub fn new(most_games: usize) -> Result<Self, OutOfMemory> {
        let (mut slots, answers) = (Vec::new(), Arc::default());
        slots.try_reserve_exact(most_games).map_err(|_| OutOfMemory)?;
        Ok(Self { slots, most_games, spare_rows: usize::MAX, request: None, answers })
    }

    /// How many positions it asks about, or else how many games it may have.
    pub fn rows(&self) -> usize {
        match &self.request {
            Some((_, Some(leaves))) => self.most_games.max(leaves.shape[0]),
            _ => self.most_games,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.most_games == 0
    }

    /// Adds the games of `other`, whose request has not been put. They will ask again.
    pub fn take_over(&mut self, other: &mut Self) {
        self.slots.append(&mut other.slots);
        self.most_games += std::mem::take(&mut other.most_games);
        other.request = None;
    }

    /// Plays on in every game until it needs the host, and prepares the next request.
    pub fn advance(&mut self, run: &Run<'_>) -> Result<(), OutOfMemory> {
        let (size, parallel) = (run.series.setting.size, run.series.parallel);
        let (before, rows_for_each) = (self.slots.len(), run.series.rows_for_a_game());
        let games = before + self.spare_rows.min(parallel).div_ceil(rows_for_each);
        self.slots.resize_with(games.max(LEAST_GAMES).min(self.most_games), Slot::default);
        let round = Round {
            answers: &self.answers,
            spare_rows: parallel.saturating_sub(self.slots.iter().map(Slot::rows).sum()).into(),
            is_crowded: self.spare_rows == 0 && rows_for_each > 1 && before > LEAST_GAMES,
        };
        let room = parallel / self.slots.len().max(1);
        let nanos = |player: &Player| match &player.kind {
            // Starting a game may take a search for its opening.
            _ if before == 0 || run.is_native() => SEARCH_NANOS,
            Kind::Tree(options, evaluator @ Evaluator::Hosted { .. }) => {
                options.leaves.max(room.min(16)) * evaluator.leaf_nanos(size)
            }
            _ => player.nanos(size),
        };
        let nanos = run.series.players.iter().map(|player| nanos(player)).sum();
        let workers = run.workers.for_work(self.slots.len(), nanos);
        let advance = |slots: &mut [Slot]| {
            for index in 0..slots.len() {
                slots.get(index + 2).inspect(|soon| soon.prefetch());
                slots.get(index + 1).and_then(Slot::tree).inspect(|next| next.prefetch());
                slots[index].advance(run, &round);
            }
            Ok::<_, Infallible>(())
        };
        // Asking lets the calling thread notice an interrupt, and tell the others.
        let poll = || {
            run.is_stopped();
            Ok(())
        };
        let Ok(()) = workers.run(self.slots.chunks_mut(workers.piece_len()), advance, poll);
        self.slots.retain(|slot| !slot.is_closed());
        self.spare_rows = round.spare_rows.into_inner();
        if lock(&run.numbers).peek().is_none() {
            self.most_games = self.slots.len();
        }

        // Games go over from one player to the other, so serving the longer queue starves neither.
        let waiting = |host| self.slots.iter().filter(move |slot| slot.awaits(host));
        let queues = run.hosted.iter().filter_map(|player| {
            player.host().map(|host| (waiting(host).count(), host, &player.kind))
        });
        self.request = None;
        let Some((1.., host, kind)) = queues.max_by_key(|(count, ..)| *count) else {
            return Ok(());
        };
        let mut leaves = None;
        if let Kind::Tree(_, Evaluator::Hosted { format, .. }) = kind {
            let trees = waiting(host).filter_map(Slot::tree);
            leaves = Some(LeafBatch::of(trees, format, size, &run.buffers, run.workers)?);
        }
        self.request = Some((host, leaves));
        Ok(())
    }

    /// Puts the request to the host, and gives each game its part of the answer.
    pub fn consult<H: Host>(&mut self, host: &H) -> Result<(), H::Error> {
        let Some((number, leaves)) = self.request.take() else { return Ok(()) };
        let waiting = self.slots.iter_mut().filter(|slot| slot.awaits(number));
        let Some(leaves) = leaves else {
            let waiting: Vec<_> = waiting.collect();
            let replies = host.ask(number, waiting.iter().map(|slot| slot.position()).collect())?;
            return waiting
                .into_iter()
                .zip(replies)
                .try_for_each(|(slot, reply)| Ok(slot.receive(reply)?));
        };
        self.answers = Arc::new(host.evaluate(number, leaves)?);
        waiting.fold(0, |first_row, slot| first_row + slot.expect_answers(first_row));
        Ok(())
    }
}
