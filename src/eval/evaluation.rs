//! All that a search asks of the network: play, undo, the score and the policy.

use fearless_simd::Simd;

use super::accumulator::Accumulator;
use super::network::{Network, Summary};
use crate::game::{Color, Position, Rule, Stones, Turn};
use crate::grid::{Bits, Point, with_simd};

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
    accumulator: Accumulator,
}

impl<'a> Evaluation<'a> {
    pub fn new(Position { stones, rule, turn, .. }: Position<'_>, network: &'a Network) -> Self {
        let accumulator = with_simd!(simd => Accumulator::new(simd, network, stones));
        let (played, shown) = (Vec::new(), Vec::new());
        Self { network, rule, stones: *stones, turn, played, shown, agreed: 0, accumulator }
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

    /// The mover's score for a search, and what [`Self::policy`] needs for this position.
    pub fn score(&mut self) -> (i32, Summary<'a>) {
        with_simd!(simd => {
            self.catch_up(simd);
            self.network.score(simd, self.accumulator.sums(), self.turn)
        })
    }

    /// The mover's value, as `evaluate` gives it in an open game.
    pub fn value(&mut self) -> f32 {
        with_simd!(simd => {
            self.catch_up(simd);
            self.network.value(simd, self.accumulator.sums(), self.turn)
        })
    }

    /// Adds each of the empty `points` to `list`, with its logit in 64ths.
    pub fn policy(&mut self, summary: &Summary<'_>, points: &Bits, list: &mut Vec<(i32, Point)>) {
        with_simd!(simd => {
            self.catch_up(simd);
            let policy = summary.policy(simd);
            for point in points.iter() {
                list.push((policy.logit(self.accumulator.channels(point).load(simd)), point));
            }
        });
    }

    /// [`Self::score`], after which `list` is the [`Self::policy`] for `points`.
    pub fn score_and_policy(&mut self, points: &Bits, list: &mut Vec<(i32, Point)>) -> i32 {
        let (score, summary) = self.score();
        list.clear();
        self.policy(&summary, points, list);
        score
    }

    #[inline(always)]
    fn catch_up<S: Simd>(&mut self, simd: S) {
        self.accumulator.rewind(self.agreed);
        self.shown.truncate(self.agreed);
        for &(point, color) in &self.played[self.agreed..] {
            self.accumulator.place(simd, self.network, point, color);
            self.shown.push((point, color));
        }
        self.agreed = self.played.len();
    }
}
