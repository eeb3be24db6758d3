//! Guesses at how hard each move is to prove and to disprove, and all that the solver asks of the
//! built-in network. They only order the search, so no verdict depends on them.
//!
//! Worth is in 64ths of a logit. The numbers were fitted by simultaneous perturbation, to the nodes
//! that the solver needs for published Renju problems.

use super::proof::Edge;
use crate::eval::{Evaluation, Network};
use crate::game::{Color, Position};
use crate::grid::{Bits, Geometry, Point};
use crate::patterns::threats::points_of_order;

/// What an attack's worth gains if it is a three, and if it is a four, which had best be kept.
const THREE: i32 = 60;
const FOUR: i32 = -60;
/// What it gains if it is in line with the attacker's last stone, and with the one before.
const IN_LINE: [i32; 2] = [90, 55];
/// What it gains if it won elsewhere after the same defence, and after the same attack.
const WON_ELSEWHERE: [i32; 2] = [210, 110];
/// What a defence's worth gains if it held elsewhere against the same attack, and if it is a four.
const HELD_ELSEWHERE: i32 = 60;
const COUNTER_FOUR: i32 = -45;
/// Up to this score, the better it is for the attacker, the easier a proof is taken to be.
const PROMISING: i32 = 420;
/// The guess for a four's block.
pub const FORCED: [i32; 2] = [14, 2];
/// How the guesses at proof and disproof numbers change with a move's gap to the best one.
const ATTACK_PROOF: Curve = Curve { start: 35, slope: 32, bend: (1, 560) };
const ATTACK_DISPROOF: Curve = Curve { start: 40, slope: 0, bend: (9, 32) };
const DEFENCE_PROOF: Curve = Curve { start: 31, slope: 0, bend: (1, 16) };
const DEFENCE_DISPROOF: Curve = Curve { start: 10, slope: 27, bend: (0, 1) };
const MOST_GAP: i32 = 4096;
/// So much more of the defender's score adds 1 to the proof number of its best move.
const SCORE_PER_PROOF: i32 = 16;

/// `start`, with a `slope` in 64ths and the fraction `bend` of the gap's square.
struct Curve {
    start: i32,
    slope: i32,
    bend: (i32, i32),
}

impl Curve {
    fn rising(&self, gap: i32) -> i32 {
        self.start + self.change(gap)
    }

    fn falling(&self, gap: i32) -> i32 {
        self.start * MOST_GAP / (MOST_GAP + self.change(gap))
    }

    #[inline(always)]
    fn change(&self, gap: i32) -> i32 {
        let (numerator, denominator) = self.bend;
        gap * self.slope / 64 + gap * gap * numerator / denominator
    }
}

pub struct MoveOrdering {
    evaluation: Evaluation<'static>,
    /// By the mover's colour and a point, the move that last succeeded one move after that point,
    /// and two moves after it.
    successes: [Vec<[Option<Point>; 2]>; 2],
    ranked: Vec<(i32, Point)>,
}

impl MoveOrdering {
    pub fn new(position: Position<'_>) -> Self {
        Self {
            evaluation: Evaluation::new(position, Network::built_in(position.rule)),
            successes: [(); 2].map(|()| vec![[None; 2]; position.stones.size().area()]),
            ranked: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn position(&self) -> Position<'_> {
        self.evaluation.position()
    }

    /// How many stones were played since the start.
    pub fn depth(&self) -> usize {
        self.evaluation.played().len()
    }

    pub fn play(&mut self, point: Point) {
        self.evaluation.play(point);
    }

    pub fn undo(&mut self) {
        self.evaluation.undo();
    }

    /// The move that was played `back` moves before the last.
    pub fn earlier(&self, back: usize) -> Option<Point> {
        self.evaluation.played().iter().rev().nth(back).map(|&(point, _)| point)
    }

    /// Remembers that the mover reached its aim by `point`.
    pub fn note_success(&mut self, point: Point) {
        for back in 0..2 {
            if let Some(earlier) = self.earlier(back) {
                self.successes[self.mover() as usize][earlier.index()][back] = Some(point);
            }
        }
    }

    /// Lists the `most` promising of the attacker's `points`, some of which may be `fours`.
    pub fn list_attacks(&mut self, points: Bits, fours: Bits, most: usize, list: &mut Vec<Edge>) {
        let (score, Position { stones, rule, .. }) = (self.rank(&points), self.position());
        let threes = points_of_order(stones, rule, self.mover(), 3) - fours;
        let in_line = [self.in_line_with(1), self.in_line_with(3)];
        let won = [self.success(0), self.success(1)];
        for (worth, point) in &mut self.ranked {
            let follows = |back: usize| {
                IN_LINE[back] * i32::from(in_line[back].contains(*point))
                    + WON_ELSEWHERE[back] * i32::from(won[back] == Some(*point))
            };
            let force = THREE * i32::from(threes.contains(*point))
                + FOUR * i32::from(fours.contains(*point));
            *worth = -(*worth + force + follows(0) + follows(1));
        }
        let ranked = &mut self.ranked;
        if ranked.len() > most {
            ranked.select_nth_unstable(most);
            ranked.truncate(most);
        }
        // Ties must fall the same way whatever the library's selection does.
        ranked.sort_unstable();
        let doubt = (PROMISING - score).max(0);
        for &(rank, point) in ranked.iter() {
            let gap = (rank - ranked[0].0 + doubt).min(MOST_GAP);
            let guess = [ATTACK_PROOF.rising(gap), ATTACK_DISPROOF.falling(gap)];
            list.push(Edge::new((point, None), guess));
        }
    }

    pub fn list_defences(&mut self, points: Bits, fours: Bits, list: &mut Vec<Edge>) {
        let (score, held) = (self.rank(&points), self.success(0));
        for (worth, point) in &mut self.ranked {
            *worth += HELD_ELSEWHERE * i32::from(held == Some(*point))
                + COUNTER_FOUR * i32::from(fours.contains(*point));
        }
        let best = self.ranked.iter().map(|&(worth, _)| worth).max().unwrap_or(0);
        let hardest = DEFENCE_PROOF.start + (PROMISING + score).max(0) / SCORE_PER_PROOF;
        for &(worth, point) in &self.ranked {
            let gap = (best - worth).min(MOST_GAP);
            let guess = [
                Curve { start: hardest, ..DEFENCE_PROOF }.falling(gap),
                DEFENCE_DISPROOF.rising(gap),
            ];
            list.push(Edge::new((point, None), guess));
        }
    }

    /// Lists `points` with their logits, and returns the mover's score.
    fn rank(&mut self, points: &Bits) -> i32 {
        self.evaluation.judge_moves(points, &mut self.ranked).guess().score
    }

    fn mover(&self) -> Color {
        self.position().turn.color
    }

    fn success(&self, back: usize) -> Option<Point> {
        self.successes[self.mover() as usize][self.earlier(back)?.index()][back]
    }

    /// The points that may share a window with an [`Self::earlier`] stone of the mover.
    fn in_line_with(&self, back: usize) -> Bits {
        let (mut points, stones) = (Bits::EMPTY, self.position().stones);
        let Some(centre) = self.earlier(back) else { return points };
        let is_free = |point: &Point| !stones.of(!self.mover()).contains(*point);
        for axis in &Geometry::of(stones.size()).axes {
            let before = std::iter::successors(axis.previous(centre), |&at| axis.previous(at));
            let after = std::iter::successors(axis.next(centre), |&at| axis.next(at));
            let near = before.take(4).take_while(is_free).chain(after.take(4).take_while(is_free));
            near.for_each(|point| points.insert(point));
        }
        points
    }
}
