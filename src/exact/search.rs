//! Whether the attacker wins a race: a depth-first search with relevance zones. One proof that the
//! attacker fails after some move settles every other move outside that proof's zone.

use super::race::{ATTACKER, DEFENDER, Graph, Race};
use super::set::Set;
use super::table::{Answer, Finding, Table};
use crate::grid::with_simd;
use crate::runtime::Budget;

/// Quick wins are looked for first, with up to so many moves of the attacker before its fours.
const QUICK_DEPTH: u8 = 3;
/// A depth that never runs out.
const UNLIMITED: u8 = u8::MAX;
/// How many fours each look for a win by fours may try.
const FOURS_TRIED: u32 = 16;
/// Symmetric positions are looked for up to so many moves from the first one.
const SYMMETRIC_PLIES: usize = 6;
/// On a large, open board a line can outgrow a thread's stack. One that takes this much of it could
/// never be searched in full, and is charged so many nodes that it ends the search.
const MOST_STACK_BYTES: usize = 768 << 10;
const HOPELESS_NODES: u64 = 1 << 50;
/// Wider sets are of positions that are seldom solved, and are compiled for the baseline alone.
const WIDEST_TUNED: usize = 9;

pub struct Search<const N: usize> {
    pub graph: Graph<N>,
    pub table: Table<N>,
    /// The moves of each position on the path, with their ranks in the high bits.
    moves: Vec<u64>,
    /// How many moves were chosen on the path.
    ply: usize,
    stack_start: usize,
}

impl<const N: usize> Search<N> {
    pub fn new(graph: Graph<N>) -> Self {
        Self { graph, table: Table::new(), moves: Vec::new(), ply: 0, stack_start: stack_address() }
    }

    /// The answer is open only if the budget runs out.
    pub fn solve(&mut self, race: &Race<N>, budget: &mut Budget) -> Finding<N> {
        let mut quick = (1..=QUICK_DEPTH).map(|depth| self.search(race, depth, budget));
        if let Some(found) = quick.find(|found| found.answer != Answer::Open) {
            return found;
        }
        // Most draws need no threats of the defender, and without those far more positions merge.
        match self.search(&race.only_blocking(), UNLIMITED, budget) {
            Finding { answer: Answer::Wins, .. } => self.search(race, UNLIMITED, budget),
            found => found,
        }
    }

    /// Pays for `nodes`. False if the search must stop instead.
    #[inline(always)]
    pub fn spend(&self, nodes: u64, budget: &mut Budget) -> bool {
        let is_too_deep = stack_address().abs_diff(self.stack_start) > MOST_STACK_BYTES;
        budget.spend(if is_too_deep { HOPELESS_NODES } else { nodes }) && !is_too_deep
    }

    /// The attacker may choose a move `depth` times.
    fn search(&mut self, race: &Race<N>, depth: u8, budget: &mut Budget) -> Finding<N> {
        // The work grows with the width of the sets and with the number of points.
        match self.spend(N as u64 * u64::from(race.empty.len().div_ceil(64).max(1)), budget) {
            true if const { N > WIDEST_TUNED } => self.after_blocks(*race, depth, budget),
            true => with_simd!(_simd => self.after_blocks(*race, depth, budget)),
            false => Answer::Open.into(),
        }
    }

    /// Plays the blocks that leave no choice, and searches on from there.
    #[inline(always)]
    fn after_blocks(&mut self, mut race: Race<N>, depth: u8, budget: &mut Budget) -> Finding<N> {
        let (graph, mut zone) = (&self.graph, Set::EMPTY);
        let points = loop {
            if race.sides[race.mover].lacking(race.stones_left).any() {
                return favouring(race.mover).into();
            }
            let threats = race.sides[1 - race.mover].lacking(graph.stones_per_turn);
            let Some(threat) = threats.first() else { break Set::ALL };
            // The order of a turn's stones is free, so the first may as well stop this threat.
            let stopped = if race.stones_left == 1 { threats } else { Set::only(threat) };
            let blocks = graph.gaps_of_all(&race, stopped);
            // An attacker with more stones might not have had to block.
            zone = zone | if race.mover == DEFENDER { blocks } else { Set::ALL };
            match blocks.first() {
                None => return favouring(1 - race.mover).into(),
                Some(block) if blocks.len() == 1 => race = graph.after(&race, block),
                Some(_) => break blocks,
            }
        };
        self.after_pairs(race, points, depth, budget).needing(zone)
    }

    /// Settles the race by pairs or potential if it can, and else searches what the pairs leave.
    #[inline(always)]
    fn after_pairs(
        &mut self,
        race: Race<N>,
        points: Set<N>,
        depth: u8,
        budget: &mut Budget,
    ) -> Finding<N> {
        if let Some(zone) = self.graph.pairing(&race) {
            return Finding { answer: Answer::Fails, zone };
        }
        let mut unpaired = race.only_blocking();
        let pairs = self.graph.remove_pairs(&mut unpaired);
        if let Some(zone) = self.graph.potential_zone(&unpaired) {
            return Finding { answer: Answer::Fails, zone: zone | pairs };
        }
        // A stone on a pair's point would block a window of the defender at no cost.
        let (mut race, pairs) =
            if race.sides[DEFENDER].all().any() { (race, Set::EMPTY) } else { (unpaired, pairs) };
        race.empty = self.graph.gaps_of_any(&race, race.windows());
        self.node(&race, points, depth, budget).within(race.empty).needing(pairs)
    }

    /// The mover's moves are among `points`, and every empty point lies in some window.
    #[inline(always)]
    fn node(
        &mut self,
        race: &Race<N>,
        mut points: Set<N>,
        depth: u8,
        budget: &mut Budget,
    ) -> Finding<N> {
        let (graph, start) = (&self.graph, budget.used());
        let is_symmetric = self.ply < SYMMETRIC_PLIES && !graph.symmetries.is_empty();
        let key = graph.key(race, is_symmetric);
        // A zone would have to be turned with its position.
        let unknown_zone = if is_symmetric { Set::ALL } else { Set::EMPTY };
        if let Some(known) = self.table.get(key, depth) {
            return known.needing(unknown_zone);
        }
        if graph.win_by_fours(race, FOURS_TRIED).is_some() {
            return favouring(race.mover).into();
        }
        if depth == 0 && race.mover == ATTACKER {
            return Answer::Open.into();
        }
        points = points & graph.win_by_fours(&graph.passed(race), FOURS_TRIED).unwrap_or(points);
        let found = match race.mover {
            ATTACKER if (race.empty - points).any() => {
                self.choose(race, points, depth, budget).needing(Set::ALL)
            }
            _ => self.choose(race, points, depth, budget),
        };
        if !budget.is_spent() {
            self.table.put(key, found.needing(unknown_zone), depth, budget.used() - start);
        }
        found
    }

    /// The finding after the best of the mover's `points`.
    #[inline(always)]
    fn choose(
        &mut self,
        race: &Race<N>,
        mut points: Set<N>,
        depth: u8,
        budget: &mut Budget,
    ) -> Finding<N> {
        let (first, mover) = (self.moves.len(), race.mover);
        for point in (points & race.empty).iter() {
            let [attacker, defender] = &race.sides;
            let windows = self.graph.windows_at[point];
            let worth =
                self.graph.potential(attacker, windows) + self.graph.potential(defender, windows);
            self.moves.push(u64::from(!worth) << 32 | point as u64);
        }
        let depth = depth - u8::from(mover == ATTACKER && depth != UNLIMITED);
        let (last, mut tried) = (self.moves.len(), Set::EMPTY);
        let mut best = Finding { answer: favouring(1 - mover), zone: Set::EMPTY };
        self.ply += 1;
        for index in first..last {
            let likeliest = (index..last).min_by_key(|&index| self.moves[index]).unwrap_or(index);
            self.moves.swap(index, likeliest);
            let point = self.moves[index] as u32 as usize;
            if !points.contains(point) {
                continue;
            }
            // A point is no better than one that lies in all of its windows.
            let windows = self.graph.windows_at[point] & race.windows();
            if let Some(better) = (self.graph.gaps_of_all(race, windows) & tried).first() {
                best = best.needing(Set::only(better));
                continue;
            }
            tried = tried | Set::only(point);
            let found = self.search(&self.graph.after(race, point), depth, budget);
            if found.answer != favouring(1 - mover) {
                best = found.needing(Set::only(point));
                // The defender keeps to a move until a deeper search refutes it.
                if found.answer != Answer::Open || mover == DEFENDER || budget.is_spent() {
                    break;
                }
            } else if mover == ATTACKER {
                (points, best) = (points & found.zone, best.needing(found.zone));
            }
        }
        self.ply -= 1;
        self.moves.truncate(first);
        best
    }
}

#[inline(always)]
fn stack_address() -> usize {
    let local = 0_u8;
    (&raw const local).addr()
}

/// The answer if `side` gets its way.
#[inline(always)]
fn favouring(side: usize) -> Answer {
    if side == ATTACKER { Answer::Wins } else { Answer::Fails }
}
