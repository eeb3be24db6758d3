//! Games that ask the host together.

use std::convert::Infallible;

use super::slot::Slot;
use super::{Host, Run};
use crate::play::agents::{Kind, Player};
use crate::runtime::{OutOfMemory, SEARCH_NANOS};
use crate::search::mcts::{Evaluations, Evaluator, LeafBatch};

pub struct Group {
    slots: Vec<Slot>,
    /// The host's number for the player to consult next, with its leaves if it searches trees.
    request: Option<(usize, Option<LeafBatch>)>,
    answers: Evaluations,
    is_new: bool,
}

impl Group {
    pub fn new(count: usize) -> Result<Self, OutOfMemory> {
        let mut slots = Vec::new();
        slots.try_reserve_exact(count).map_err(|_| OutOfMemory)?;
        slots.resize_with(count, Slot::default);
        Ok(Self { slots, request: None, answers: Evaluations::default(), is_new: true })
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// How many positions it asks about, or else how many games it has.
    pub fn rows(&self) -> usize {
        match &self.request {
            Some((_, Some(leaves))) => self.len().max(leaves.shape[0]),
            _ => self.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Adds the games of `other`, whose request has not been put. They will ask again.
    pub fn take_over(&mut self, other: &mut Self) {
        self.slots.append(&mut other.slots);
        other.request = None;
    }

    /// Plays on in every game until it needs the host, and prepares the next request.
    pub fn advance(&mut self, run: &Run<'_>) -> Result<(), OutOfMemory> {
        let size = run.series.setting.size;
        let room = run.series.parallel / self.slots.len().max(1);
        let nanos = |player: &Player| match &player.kind {
            // Starting a game may take a search for its opening.
            _ if self.is_new || run.is_native() => SEARCH_NANOS,
            Kind::Tree(options, evaluator @ Evaluator::Hosted { .. }) => {
                options.leaves.max(room.min(16)) * evaluator.leaf_nanos(size)
            }
            _ => player.nanos(size),
        };
        let nanos = run.series.players.iter().map(|player| nanos(player)).sum();
        let workers = run.workers.for_work(self.slots.len(), nanos);
        let advance = |slots: &mut [Slot]| {
            slots.iter_mut().for_each(|slot| slot.advance(run, &self.answers, room));
            Ok::<_, Infallible>(())
        };
        // Asking lets the calling thread notice an interrupt, and tell the others.
        let poll = || {
            run.is_stopped();
            Ok(())
        };
        let Ok(()) = workers.run(self.slots.chunks_mut(workers.piece_len()), advance, poll);
        self.slots.retain(|slot| !slot.is_closed());
        self.is_new = false;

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
        // Dropped first, so that the new answers get their memory.
        self.answers = Evaluations::default();
        self.answers = host.evaluate(number, leaves)?;
        waiting.fold(0, |first_row, slot| first_row + slot.expect_answers(first_row));
        Ok(())
    }
}
