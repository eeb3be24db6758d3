//! The solver's part in an analysis. After each depth it gets nodes in proportion to those that
//! alpha-beta took. A good score gives it more to prove a win, and a bad score more to refute the
//! best moves.

use super::alphabeta::WIN;
use super::request::{Candidate, score_of_win, turns_within};
use crate::eval::MOST_SCORE;
use crate::game::Board;
use crate::grid::{Bits, Point};
use crate::runtime::Budget;
use crate::solve::{ANY_LENGTH, IncrementalProver, Proof, Win};

/// Fewer nodes than this are saved up, since the solver could do nothing with them.
const LEAST_NODES: u64 = 100;
/// The search for a quicker win may take this many nodes more than it took to find the first.
const SHORTENING_NODES: u64 = 50_000;
/// From this score down, it is worth refuting every move in turn.
const HOPELESS: i32 = -MOST_SCORE * 2 / 3;
/// The solver's shares are in sixteenths of the nodes that alpha-beta took. Up to this score a
/// position has few proofs, and its search should lose little depth.
const LEVEL: i32 = 36;
const SCORE_PER_WIN_SHARE: i32 = 6;
const MOST_WIN_SHARE: i32 = 96;
const SCORE_PER_LOSS_SHARE: i32 = 40;
const HOPELESS_SHARE: i32 = 48;

pub struct Proofs<'a> {
    board: &'a Board,
    /// The moves to choose from.
    points: Bits,
    /// The prover that tries only threats, and the one that tries quiet moves too.
    provers: [Option<IncrementalProver>; 2],
    /// Whether the last proof came from the second.
    tried_quiet: bool,
    /// The moves that the solver has proven to win or to lose.
    proven: Vec<Candidate>,
    /// The moves that it may yet prove to win as threats, to win as quiet moves, and to lose.
    may_threaten: Bits,
    may_win_quietly: Bits,
    may_lose: Bits,
    /// The nodes that the solver is owed to prove a win, and to prove a loss.
    win_credit: u64,
    loss_credit: u64,
    /// The nodes used when the solver last stopped.
    used: u64,
}

impl<'a> Proofs<'a> {
    pub fn new(board: &'a Board, points: Bits, used: u64) -> Self {
        let only_if = |is_possible| if is_possible { points } else { Bits::EMPTY };
        Self {
            board,
            points,
            provers: [None, None],
            tried_quiet: false,
            proven: Vec::new(),
            may_threaten: points,
            // Turns of two stones are too many to refute one by one.
            may_win_quietly: only_if(board.rule().stones_per_turn() == 1),
            may_lose: only_if(board.turn().stones_left == 1),
            win_credit: 0,
            loss_credit: 0,
            used,
        }
    }

    pub fn of(&self, point: Point) -> Option<&Candidate> {
        self.proven.iter().find(|one| one.line[0] == point)
    }

    /// Whether every move is proven to lose.
    pub fn is_lost(&self) -> bool {
        self.proven.iter().filter(|one| one.is_lost()).count() == self.points.len()
    }

    /// Gives the solver its turn. True if it proved something, which is then among the `best`.
    pub fn look(&mut self, best: &mut Vec<Candidate>, budget: &mut Budget) -> bool {
        let Some(open) = best.iter().find(|one| !one.is_proven()) else { return false };
        let searched = budget.used() - self.used;
        self.win_credit += searched
            * ((open.score - LEVEL) / SCORE_PER_WIN_SHARE).clamp(1, MOST_WIN_SHARE) as u64
            / 16;
        let to_lose = if open.score <= HOPELESS {
            HOPELESS_SHARE
        } else {
            (-open.score / SCORE_PER_LOSS_SHARE).max(0)
        };
        self.loss_credit += searched * to_lose as u64 / 16;
        best.iter().filter(|one| one.is_proven()).for_each(|one| self.close(one.line[0]));
        let win = self.win_quietly(open, budget).or_else(|| self.attack(budget));
        let found = match win {
            Some(win) => vec![win],
            None if best[0].score <= HOPELESS => self.refute_all(open, budget),
            None => self.refute(best, budget).into_iter().collect(),
        };
        self.used = budget.used();
        for one in &found {
            self.close(one.line[0]);
            best.retain(|other| other.line[0] != one.line[0]);
            best.push(one.clone());
            self.proven.retain(|other| other.line[0] != one.line[0]);
            self.proven.push(one.clone());
        }
        best.sort_by_key(|one| -one.score);
        !found.is_empty()
    }

    /// Brings the end of a win or loss that the solver proved nearer: its first proof is seldom the
    /// quickest.
    pub fn shorten(&self, best: &mut Vec<Candidate>, budget: &mut Budget) {
        if self.of(best[0].line[0]).is_none() {
            return;
        }
        let (board, mover) = (self.board, self.board.turn().color);
        let winner = if best[0].is_won() { mover } else { !mover };
        let nodes = (SHORTENING_NODES + budget.used()).min(budget.expected_nodes(1) / 2);
        budget.lend(nodes, |part| {
            while let turns @ 3.. = turns_within(board, winner, WIN - best[0].score.abs()) {
                let (prover, first) = (
                    &mut IncrementalProver::new(board, turns - 2, self.tried_quiet),
                    best[0].line[0],
                );
                let quicker = if winner == mover {
                    let points = self.points - best[1..].iter().map(|one| one.line[0]).collect();
                    won(board, prover.attack(points, part), points).map(|win| vec![win])
                } else {
                    losses(prover, board, first_then(first, self.points), part).ok()
                };
                let Some(mut quicker) = quicker else { break };
                quicker.truncate(best.len());
                best.splice(..quicker.len(), quicker);
            }
        });
    }

    fn close(&mut self, point: Point) {
        for points in [&mut self.may_threaten, &mut self.may_win_quietly, &mut self.may_lose] {
            points.remove(point);
        }
    }

    /// Lets a prover `work` with up to `nodes`.
    fn lend<R>(
        &mut self,
        tries_quiet: bool,
        nodes: u64,
        budget: &mut Budget,
        work: impl FnOnce(&mut IncrementalProver, &mut Budget) -> R,
    ) -> R {
        self.tried_quiet = tries_quiet;
        let new = || IncrementalProver::new(self.board, ANY_LENGTH, tries_quiet);
        let prover = self.provers[usize::from(tries_quiet)].get_or_insert_with(new);
        budget.lend(nodes.min(budget.expected_nodes(1)), |part| work(prover, part))
    }

    fn attack(&mut self, budget: &mut Budget) -> Option<Candidate> {
        if self.win_credit < LEAST_NODES || self.may_threaten.is_empty() {
            return None;
        }
        let (nodes, points) = (std::mem::take(&mut self.win_credit), self.may_threaten);
        let proof = self.lend(false, nodes, budget, |prover, part| prover.attack(points, part));
        let is_decided = !matches!(proof, Proof::Undecided);
        let found = won(self.board, proof, points);
        if is_decided && found.is_none() {
            self.may_threaten = Bits::EMPTY;
        }
        found
    }

    /// Alpha-beta gives the highest unproven score where all the defences that it tried lose. Only
    /// then are quiet moves worth their cost.
    fn win_quietly(&mut self, one: &Candidate, budget: &mut Budget) -> Option<Candidate> {
        let point = self.may_win_quietly & [one.line[0]].into_iter().collect();
        if one.score < MOST_SCORE || point.is_empty() {
            return None;
        }
        let nodes = self.win_credit / if self.may_threaten.is_empty() { 1 } else { 2 };
        self.win_credit -= nodes;
        let proof = self.lend(true, nodes, budget, |prover, part| prover.attack(point, part));
        if matches!(proof, Proof::Failed) {
            self.may_win_quietly = self.may_win_quietly - point;
        }
        won(self.board, proof, point)
    }

    /// The first of the `best` that is found to lose.
    fn refute(&mut self, best: &[Candidate], budget: &mut Budget) -> Option<Candidate> {
        let points: Vec<Point> = best
            .iter()
            .map(|one| one.line[0])
            .filter(|&point| self.may_lose.contains(point))
            .collect();
        // Half of what is left is kept, to find another move if this one falls.
        let nodes = self.loss_credit.min(budget.expected_nodes(1) / 2) / points.len().max(1) as u64;
        let board = self.board;
        for point in points.into_iter().filter(|_| nodes >= LEAST_NODES) {
            match self
                .lend(false, nodes, budget, |prover, part| losses(prover, board, [point], part))
            {
                // That costs no credit: the next move may well fall too.
                Ok(mut loss) => return loss.pop(),
                Err(Proof::Failed) => self.may_lose.remove(point),
                Err(_) => self.loss_credit -= nodes,
            }
        }
        None
    }

    /// Every move's loss, beginning with the likeliest defence; or none.
    fn refute_all(&mut self, likeliest: &Candidate, budget: &mut Budget) -> Vec<Candidate> {
        if self.board.turn().stones_left > 1 {
            return Vec::new();
        }
        let (board, nodes) = (self.board, std::mem::take(&mut self.loss_credit));
        let (moves, tries_quiet) =
            (first_then(likeliest.line[0], self.points), likeliest.score == -MOST_SCORE);
        self.lend(tries_quiet, nodes, budget, |prover, part| losses(prover, board, moves, part))
            .unwrap_or_default()
    }
}

fn first_then(first: Point, points: Bits) -> Vec<Point> {
    [first].into_iter().chain(points.iter().filter(|&point| point != first)).collect()
}

/// The mover's win as a candidate, if it begins with one of `points`.
fn won(board: &Board, proof: Proof, points: Bits) -> Option<Candidate> {
    let Proof::Won(Win { line, turns }) = proof else { return None };
    points.contains(*line.first()?).then(|| Candidate::new(score_of_win(board, turns), line))
}

/// How each of `moves` loses on `board`, the slowest first; or the first proof that was not found.
fn losses(
    prover: &mut IncrementalProver,
    board: &Board,
    moves: impl IntoIterator<Item = Point>,
    budget: &mut Budget,
) -> Result<Vec<Candidate>, Proof> {
    let mut losses = Vec::new();
    for point in moves {
        let after = board.after(point);
        match if after.is_over() { Proof::Failed } else { prover.refute(point, budget) } {
            Proof::Won(Win { line, turns }) => {
                losses.push(Candidate::new(
                    1 - score_of_win(&after, turns),
                    [vec![point], line].concat(),
                ));
            }
            other => return Err(other),
        }
    }
    losses.sort_by_key(|one| -one.score);
    Ok(losses)
}
