//! All that a search asks of the network: play, undo, the score and the policy.

use fearless_simd::Simd;

use super::accumulator::Accumulator;
use super::head::{Activations, LOGIT_UNIT, POLICY_FINENESS};
use super::network::Network;
use super::summary::Summary;
use super::windows::Windows;
use crate::game::{Color, Position, Rule, Stones, Turn};
use crate::grid::{Bits, Point, with_simd};

/// A search packs a logit and its point into 32 bits.
const MOST_LOGIT: i64 = 1024 * LOGIT_UNIT as i64;

/// A position to search in. Many positions of a search need no judgement, so the network catches up
/// with the moves only when it is asked.
pub struct Evaluation<'a> {
    network: &'a Network,
    rule: Rule,
    stones: Stones,
    turn: Turn,
    /// The stones since the start.
    played: Vec<(Point, Color)>,
    /// The stones that the accumulator has, of which the first `agreed` are also those `played`.
    shown: Vec<(Point, Color)>,
    agreed: usize,
    pub(super) accumulator: Accumulator,
    pub(super) windows: Windows,
    /// For each point, what its windows add to its logit.
    window_logits: Vec<i64>,
}

impl<'a> Evaluation<'a> {
    pub fn new(Position { stones, rule, turn, .. }: Position<'_>, network: &'a Network) -> Self {
        let accumulator = with_simd!(simd => Accumulator::new(simd, network, stones));
        let (played, shown, window_logits) = Default::default();
        let (windows, stones) = (Windows::new(stones.size(), rule.row_length()), *stones);
        Self {
            network,
            rule,
            stones,
            turn,
            played,
            shown,
            agreed: 0,
            accumulator,
            windows,
            window_logits,
        }
    }

    /// The position without its moves.
    #[inline(always)]
    pub fn position(&self) -> Position<'_> {
        Position { stones: &self.stones, rule: self.rule, turn: self.turn, moves: &[] }
    }

    /// The stones that were played since the start.
    #[inline(always)]
    pub fn played(&self) -> &[(Point, Color)] {
        &self.played
    }

    /// Places the mover's stone on an empty point. Nothing is checked, and no game ends.
    #[inline(always)]
    pub fn play(&mut self, point: Point) {
        let stone = (point, self.turn.color);
        if self.agreed == self.played.len() && self.shown.get(self.agreed) == Some(&stone) {
            self.agreed += 1;
        }
        self.played.push(stone);
        self.stones.place(point, self.turn.color);
        self.turn = self.rule.turn_after(self.turn);
    }

    #[inline(always)]
    pub fn undo(&mut self) {
        let (point, _) = self.played.pop().expect("a stone was played");
        self.agreed = self.agreed.min(self.played.len());
        self.stones.remove(point);
        self.turn = self.rule.turn_before(self.turn);
    }

    /// The mover's scores, and what [`Self::policy`] needs for this position.
    pub fn judge(&mut self) -> Summary {
        self.catch_up();
        with_simd!(simd => Summary::of(&self.activations(simd)))
    }

    /// Adds each of the empty `points` to `list`, with its logit in 64ths.
    pub fn policy(&mut self, summary: &Summary, points: &Bits, list: &mut Vec<(i32, Point)>) {
        self.catch_up();
        self.windows.find(&self.stones, Some(points));
        self.window_logits.clear();
        self.window_logits.resize(self.stones.size().area(), 0);
        let (head, mover) = (self.network.head(self.turn), self.turn.color);
        let (channels, logits) = (self.accumulator.channels(), &mut self.window_logits[..]);
        with_simd!(simd => {
            for (color, weights) in Color::ALL.into_iter().zip(&head.windows[mover as usize]) {
                self.windows.for_each(simd, color, channels, #[inline(always)] |window| {
                    let logit = weights.policies[window.kind].logit(window.channels(&weights.thresholds));
                    window.points().for_each(|point| logits[point] += logit);
                });
            }
            let policy = head.policy(simd, summary, mover);
            for point in points.iter() {
                let logit = logits[point.index()] + policy.logit(channels[point.index()].load(simd));
                let logit = (logit >> POLICY_FINENESS.ilog2()).clamp(-MOST_LOGIT, MOST_LOGIT);
                list.push((logit as i32, point));
            }
        });
    }

    /// [`Self::judge`], after which `list` is the [`Self::policy`] for `points`.
    pub fn judge_moves(&mut self, points: &Bits, list: &mut Vec<(i32, Point)>) -> Summary {
        let summary = self.judge();
        list.clear();
        self.policy(&summary, points, list);
        summary
    }

    /// [`Self::judge`], which also writes the logit of each of the empty `points`.
    pub fn write_logits(&mut self, points: &Bits, logits: &mut [f32]) -> Summary {
        let (size, is_empty) = (self.stones.size(), self.stones.is_empty());
        let mut list = Vec::with_capacity(size.area());
        let summary = self.judge_moves(points, &mut list);
        for (logit, point) in list {
            // The network tells points apart only by the stones that they see.
            logits[point.index()] = if is_empty {
                -size.off_centre(point) / 4.0
            } else {
                logit as f32 / LOGIT_UNIT as f32
            };
        }
        summary
    }

    /// The accumulator must have caught up. It leaves all the position's windows found.
    #[inline(always)]
    pub(super) fn activations<S: Simd>(&mut self, simd: S) -> Activations {
        self.windows.find(&self.stones, None);
        let (head, mover) = (self.network.head(self.turn), self.turn.color);
        let mut sums = [*self.accumulator.sums(); 3];
        for (sums, color) in sums[1..].iter_mut().zip([mover, !mover]) {
            let thresholds = &head.windows[mover as usize][color as usize].thresholds;
            *sums = self.windows.sums(simd, color, self.accumulator.channels(), thresholds);
        }
        head.apply(simd, &sums, mover)
    }

    fn catch_up(&mut self) {
        with_simd!(simd => {
            self.accumulator.rewind(self.agreed);
            self.shown.truncate(self.agreed);
            for &(point, color) in &self.played[self.agreed..] {
                self.accumulator.place(simd, self.network, point, color);
                self.shown.push((point, color));
            }
        });
        self.agreed = self.played.len();
    }
}
