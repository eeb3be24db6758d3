//! Games that put their questions to the host together.

use std::convert::Infallible;

use super::seat::Seat;
use super::{Host, Player, Run};
use crate::runtime::{OutOfMemory, SEARCH_NANOS};
use crate::search::mcts::{Answers, Forest, Question};

pub struct Group {
    seats: Vec<Seat>,
    /// The player to consult next, with its leaves if it searches trees.
    request: Option<(usize, Option<Question>)>,
    answers: Answers,
    is_new: bool,
}

impl Group {
    pub fn new(count: usize) -> Result<Self, OutOfMemory> {
        let mut seats = Vec::new();
        seats.try_reserve_exact(count).map_err(|_| OutOfMemory)?;
        seats.resize_with(count, Seat::default);
        Ok(Self { seats, request: None, answers: Answers::default(), is_new: true })
    }

    pub fn len(&self) -> usize {
        self.seats.len()
    }

    /// How many positions it asks about, or else how many games it has.
    pub fn rows(&self) -> usize {
        match &self.request {
            Some((_, Some(question))) => self.len().max(question.planes().dim().0),
            _ => self.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.seats.is_empty()
    }

    /// Adds the games of `other`, whose request has not been put. They will ask again.
    pub fn take_over(&mut self, other: &mut Self) {
        self.seats.append(&mut other.seats);
        other.request = None;
    }

    /// Plays on in every game until it needs the host, and prepares the next request.
    pub fn advance(&mut self, run: &Run<'_>) -> Result<(), OutOfMemory> {
        let (players, size) = (&run.series.players, run.series.size);
        let room = run.series.parallel / self.seats.len().max(1);
        let nanos = players.iter().map(|player| match player {
            // Starting a game may take a search for its opening.
            _ if self.is_new || run.series.is_native() => SEARCH_NANOS,
            Player::Native(native, _) => native.nanos(size),
            Player::Tree { settings, planes: None, .. } => {
                settings.simulations as usize * Forest::network_nanos(size)
            }
            Player::Tree { settings, .. } => {
                settings.leaves.max(room.min(16)) * Forest::simulation_nanos(size)
            }
            Player::Hosted => 100,
        });
        let workers = run.workers.for_work(self.seats.len(), nanos.sum());
        let advance = |seats: &mut [Seat]| {
            seats.iter_mut().for_each(|seat| seat.advance(run, &self.answers, room));
            Ok::<_, Infallible>(())
        };
        // Asking lets the calling thread notice an interrupt, and tell the others.
        let poll = || {
            run.is_stopped();
            Ok(())
        };
        let Ok(()) = workers.run(self.seats.chunks_mut(workers.piece_len()), advance, poll);
        self.seats.retain(|seat| !seat.is_closed());
        self.is_new = false;

        // Games go over from one player to the other, so serving the longer queue starves neither.
        let waiting = |player| self.seats.iter().filter(move |seat| seat.awaits(player));
        let queues = (0..players.len()).map(|player| (waiting(player).count(), player));
        self.request = None;
        let Some((1.., player)) = queues.max() else { return Ok(()) };
        let mut question = None;
        if let Player::Tree { planes: Some(planes), .. } = &players[player] {
            let trees = waiting(player).filter_map(Seat::tree);
            question = Some(Question::of(trees, (planes, size), &run.buffers, run.workers)?);
        }
        self.request = Some((player, question));
        Ok(())
    }

    /// Puts the request to the host, and gives each game its part of the answer.
    pub fn consult<H: Host>(&mut self, host: &H) -> Result<(), H::Error> {
        let Some((player, question)) = self.request.take() else { return Ok(()) };
        let waiting = self.seats.iter_mut().filter(|seat| seat.awaits(player));
        let Some(question) = question else {
            let mut waiting: Vec<_> = waiting.collect();
            let replies = host.ask(player, waiting.iter().map(|seat| seat.position()).collect())?;
            for (seat, reply) in waiting.iter_mut().zip(replies) {
                seat.receive(reply)?;
            }
            return Ok(());
        };
        // Dropped first, so that the new answers get their memory.
        self.answers = Answers::default();
        let (faults, mut first);
        ((self.answers, faults), first) = (host.evaluate(player, question)?, 0);
        for seat in waiting {
            let rows = first..first + seat.tree().map_or(0, |tree| tree.leaves().len());
            let fault = faults.iter().find(|(row, _)| rows.contains(row));
            seat.expect_answers(first, fault.map(|(_, reason)| reason.clone()));
            first = rows.end;
        }
        Ok(())
    }
}
