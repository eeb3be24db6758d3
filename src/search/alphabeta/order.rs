//! The order in which a node tries its moves: by the network's logits, and by what refuted others.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use crate::eval::{Evaluation, Summary};
use crate::game::Color;
use crate::grid::{Bits, Point, Size, with_simd};
use crate::search::tuning::{COUNTER, HISTORY, PLY, log};

/// A point's history stays within this of 0.
const MOST_HISTORY: i32 = 1024;
/// A listed move is its worth above this many bits of its point.
const POINT_BITS: u32 = 10;
/// Lists are padded to whole vectors with this.
const NO_MOVE: i32 = i32::MIN;
const BLOCK: usize = 16;

pub struct Order {
    /// The lists of the nodes on the path.
    listed: Vec<i32>,
    logits: Vec<(i32, Point)>,
    /// By the mover's colour and a point: how often a move there refuted something, and the move
    /// that last refuted the stone before on that point.
    records: [Vec<(i16, Option<Point>)>; 2],
}

/// The moves of one node. Few are ever tried, so they are not sorted.
pub struct List {
    start: usize,
    end: usize,
    /// The last move taken, as it is listed. Moves are taken in falling order.
    taken: i32,
    best_worth: i32,
}

impl Order {
    pub fn new(size: Size) -> Self {
        let records = [(); 2].map(|()| vec![(0, None); size.area()]);
        Self { listed: Vec::new(), logits: Vec::new(), records }
    }

    pub fn list(&mut self, evaluation: &mut Evaluation, summary: &Summary, points: &Bits) -> List {
        self.logits.clear();
        evaluation.policy(summary, points, &mut self.logits);
        let records = &self.records[evaluation.position().turn.color as usize];
        let counter = evaluation.played().last().and_then(|(last, _)| records[last.index()].1);
        let (start, mut best_worth) = (self.listed.len(), NO_MOVE);
        self.listed.extend(self.logits.iter().map(|&(logit, point)| {
            let worth = logit
                + i32::from(records[point.index()].0) * HISTORY / MOST_HISTORY
                + i32::from(counter == Some(point)) * COUNTER;
            best_worth = best_worth.max(worth);
            worth << POINT_BITS | point.index() as i32
        }));
        self.listed.resize(self.listed.len().next_multiple_of(BLOCK), NO_MOVE);
        List { start, end: self.listed.len(), taken: i32::MAX, best_worth }
    }

    /// The best move that is left, and how far its worth is below the best of all.
    pub fn take(&self, list: &mut List) -> Option<(Point, i32)> {
        let (blocks, taken) =
            (self.listed[list.start..list.end].as_chunks::<BLOCK>().0, list.taken);
        list.taken = with_simd!(simd => {
            let mut best = i32x16::splat(simd, NO_MOVE);
            for block in blocks {
                let moves = i32x16::load_array_ref(simd, block);
                best = moves.simd_lt(taken).select(best.max(moves), best);
            }
            best.reduce_max()
        });
        let point = Point::new(list.taken as usize % (1 << POINT_BITS));
        (list.taken != NO_MOVE).then(|| (point, list.best_worth - (list.taken >> POINT_BITS)))
    }

    /// Eight times the natural logarithm of 1 over the best move's probability, less the usual 7.
    /// It is at most 15.
    pub fn openness(&self, list: &List) -> i32 {
        // The bits of a float are near its binary logarithm, in units of 2^-23.
        const BITS_FOR_A_LOGIT: i32 = ((1 << 23) as f64 * LOG2_E / 64.0) as i32;
        const BEST_ODDS: i32 = 1 << 16;
        let blocks = self.listed[list.start..list.end].as_chunks::<BLOCK>().0;
        let total = with_simd!(simd => {
            let mut total = i32x16::splat(simd, 0);
            for block in blocks {
                let leads = (i32x16::load_array_ref(simd, block) >> POINT_BITS) - list.best_worth;
                let bits = leads.max(-1024) * BITS_FOR_A_LOGIT + (BEST_ODDS as f32).to_bits() as i32;
                total += bits.bitcast::<f32x16<_>>().to_int::<i32x16<_>>();
            }
            total.reduce_sum()
        });
        ((log(total.max(BEST_ODDS)) - log(BEST_ODDS)) * 11 / 32 - 7).min(15)
    }

    pub fn length(&self) -> usize {
        self.listed.len()
    }

    /// Drops the lists that were made since it had this [`Self::length`].
    pub fn truncate(&mut self, length: usize) {
        self.listed.truncate(length);
    }

    /// Notes whether `point` refuted the `last` stone, in a search of `depth`.
    pub fn note(
        &mut self,
        point: Point,
        mover: Color,
        last: Option<Point>,
        depth: i32,
        refutes: bool,
    ) {
        let (records, weight) = (&mut self.records[mover as usize], depth.clamp(0, 8 * PLY));
        let (count, step) =
            (&mut records[point.index()].0, if refutes { 2 * weight } else { -weight / 2 });
        *count += (step - i32::from(*count) * step.abs() / MOST_HISTORY) as i16;
        if let Some(last) = last.filter(|_| refutes) {
            records[last.index()].1 = Some(point);
        }
    }
}
