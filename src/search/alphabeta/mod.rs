//! Principal-variation search. A score beyond `MOST_SCORE` is always proven: moves are left out
//! on a guess only where the score that results is not one of those.

mod moves;
mod order;
mod shortcuts;

use order::Order;

use super::table::{Bound, Entry, Table};
use super::tuning::TRUST;
use crate::eval::{Evaluation, Guess, Network, Summary, is_proof};
use crate::game::{Color, Position, stone_key};
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Forcing, Situation};
use crate::runtime::{Budget, scramble};
use crate::solve::Vcf;

/// The score of a win on the board. Each stone until then takes one off.
pub const WIN: i32 = 30_000;
/// Roughly what a node takes, to size the table for a time limit.
pub const NANOS_PER_NODE: u64 = 500;
const MOST_PLIES: usize = 120;

pub struct Search<'a, 'b> {
    pub budget: &'a mut Budget<'b>,
    evaluation: Evaluation<'a>,
    table: &'a Table,
    /// A hash of the rule, the size and the stones.
    key: u64,
    /// The stones since the root.
    ply: usize,
    order: Order,
    /// For each ply, the best line found from there.
    lines: Vec<Vec<Point>>,
    /// For each colour.
    fours: [Vcf; 2],
}

/// A position that the rules and the table have not settled.
struct Node {
    forcing: Forcing,
    key: u64,
    known: Option<Entry>,
    /// The network's guess, unless the mover must block; and its summary, if it had to be asked.
    guess: Guess,
    summary: Option<Summary>,
    /// How little its likeliest move stands out, once its moves were listed: see `Order::openness`.
    openness: i32,
    depth: i32,
    /// Whether its exact score and its line are wanted.
    is_main: bool,
}

impl Node {
    /// Its score, by the network and the table.
    #[inline(always)]
    fn estimate(&self) -> i32 {
        let guess = self.guess.score;
        self.known.map_or(guess, |entry| guess + (entry.estimate() - guess) * TRUST / 16)
    }
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(
        position: Position<'_>,
        network: &'a Network,
        table: &'a Table,
        budget: &'a mut Budget<'b>,
    ) -> Self {
        let Position { stones, rule, .. } = position;
        let mut key = scramble(!((rule as u64) << 8 | stones.size().side() as u64));
        for color in Color::ALL {
            stones.of(color).iter().for_each(|point| key ^= stone_key(color, point));
        }
        Self {
            budget,
            evaluation: Evaluation::new(position, network),
            table,
            key,
            ply: 0,
            order: Order::new(stones.size()),
            lines: vec![Vec::new(); MOST_PLIES + 2],
            fours: Color::ALL.map(|color| Vcf::quick(rule, color)),
        }
    }

    pub fn static_score(&mut self) -> i32 {
        self.evaluation.judge().guess().score
    }

    /// `points`, the most promising first.
    pub fn ordered(&mut self, points: Bits) -> Vec<Point> {
        let mut logits = Vec::new();
        self.evaluation.judge_moves(&points, &mut logits);
        logits.sort_unstable_by_key(|&(logit, point)| (-logit, point));
        logits.into_iter().map(|(_, point)| point).collect()
    }

    /// The line that follows the root move searched last, if its score was inside the window.
    pub fn continuation(&self) -> &[Point] {
        &self.lines[1]
    }

    /// The mover's score after playing `point`. Meaningless once the budget is spent.
    #[inline]
    pub fn after(&mut self, point: Point, depth: i32, (alpha, beta): (i32, i32)) -> i32 {
        let turn = self.evaluation.position().turn;
        self.evaluation.play(point);
        self.key ^= stone_key(turn.color, point);
        self.ply += 1;
        let score = match turn.stones_left {
            1 => -self.node(depth, -beta, -alpha),
            _ => self.node(depth, alpha, beta),
        };
        self.ply -= 1;
        self.key ^= stone_key(turn.color, point);
        self.evaluation.undo();
        score
    }

    fn node(&mut self, depth: i32, alpha: i32, beta: i32) -> i32 {
        let (position, ply) = (self.evaluation.position(), self.ply as i32);
        let key = self.key
            ^ (2 * position.turn.color as u64 + u64::from(position.turn.stones_left)) << 61;
        self.table.prefetch(key);
        self.lines[self.ply].clear();
        if !self.budget.spend(1) {
            return 0;
        }
        let forcing = Forcing::of(position);
        let is_forced = match &forcing.situation {
            Situation::Decided(result, stones) => return result * (WIN - ply - stones),
            _ if self.ply >= MOST_PLIES => return self.static_score(),
            Situation::Forced(stops) => match stops.only() {
                Some(block) if position.turn.stones_left == 1 => {
                    return self.block(block, depth, alpha, beta);
                }
                _ => true,
            },
            _ => false,
        };

        let (known, is_main) = (self.table.get(key), beta - alpha > 1);
        if let Some(entry) = known.filter(|_| !is_main) {
            let score = shifted(entry.score, -ply);
            let wrong_side = if score >= beta { Bound::Upper } else { Bound::Lower };
            if (entry.depth >= depth || is_proof(score)) && entry.bound != wrong_side {
                return score;
            }
        }
        let (guess, openness) = (Guess::default(), known.map_or(0, |entry| entry.openness));
        let mut node = Node { forcing, key, known, guess, summary: None, openness, depth, is_main };
        if !is_forced {
            node.guess = match known {
                Some(entry) => entry.guess,
                None => node.summary.insert(self.evaluation.judge()).guess(),
            };
            if let Some(score) = self.shortcut(&node, beta) {
                return score;
            }
        }
        let (score, best) = self.try_moves(&mut node, alpha, beta);
        let (bound, best) =
            (Bound::of(score, alpha, beta), best.or(known.and_then(|entry| entry.best)));
        let Node { guess, openness, .. } = node;
        self.store(key, Entry { score: shifted(score, ply), guess, openness, depth, bound, best });
        score
    }

    /// The table may outlive this search, and an unfinished score could pass for a proof.
    fn store(&self, key: u64, entry: Entry) {
        if !self.budget.is_spent() {
            self.table.put(key, entry);
        }
    }

    /// The only move takes no depth, and needs neither the table nor the network.
    fn block(&mut self, point: Point, depth: i32, alpha: i32, beta: i32) -> i32 {
        let score = self.after(point, depth, (alpha, beta));
        if beta - alpha > 1 {
            self.extend_line(point);
        }
        score
    }

    fn extend_line(&mut self, point: Point) {
        let [line, rest] =
            self.lines.get_disjoint_mut([self.ply, self.ply + 1]).expect("two plies");
        line.clear();
        line.push(point);
        line.extend_from_slice(rest);
    }
}

/// A proven score counts stones from the root, but from its own position in the table.
pub fn shifted(score: i32, stones: i32) -> i32 {
    if is_proof(score) { score + score.signum() * stones } else { score }
}
