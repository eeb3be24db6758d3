//! What is asked of a search and what it answers. It looks for a win by fours before all else.

use super::alphabeta::WIN;
use super::plain;
use super::root::deepen;
use super::table::Table;
use crate::eval::{MOST_SCORE, Network, is_proof, value_of};
use crate::game::{Board, Color, Turn};
use crate::grid::{Bits, Point, Symmetry};
use crate::runtime::{Budget, InvalidInput};
use crate::solve::{Method, Verdict, finished, solve};

/// What is wanted from a search.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// How many moves get a score.
    pub top: usize,
    /// Moves that score this much below the best are left out.
    pub spread: i32,
    /// Whether a lone sensible move is returned without thought for its score.
    pub is_playing: bool,
    /// The search sees the board this way round, which decides its ties.
    pub view: Symmetry,
    /// The only moves to consider, of which at least one must be legal.
    pub among: Option<Bits>,
    /// Whether the solver gets a share of the budget to prove wins and losses by threats.
    pub seeks_proofs: bool,
    /// How many threads search. With more than one, the result is left to chance.
    pub workers: usize,
    /// The table of earlier searches with the same network, to use and to add to.
    pub table: Option<&'a Table>,
    /// Another network than the built-in one. The solver's ordering does not use it.
    pub network: Option<&'a Network>,
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub score: i32,
    /// Begins with the move.
    pub line: Vec<Point>,
    /// Whether every line was followed to the end of the game, which proves a draw too.
    pub is_final: bool,
}

#[derive(Debug, Clone)]
pub struct Analysis {
    /// The best first; none if the game is over.
    pub candidates: Vec<Candidate>,
    pub value: f32,
    pub is_proven: bool,
    pub depth: i32,
    /// In a proven win or loss, the most turns that the winner needs.
    pub win_in: Option<u16>,
    pub nodes: u64,
}

/// Is told the candidates of each finished depth, that depth, and the nodes used.
pub(super) type Progress<'a> = &'a mut dyn FnMut(&[Candidate], i32, u64);

impl Request<'_> {
    /// More candidates than any board has points.
    pub const MOST_TOP: usize = 1000;
    pub const BEST: Self = Self {
        top: 1,
        spread: 2 * WIN,
        is_playing: false,
        view: Symmetry::IDENTITY,
        among: None,
        seeks_proofs: true,
        workers: 1,
        table: None,
        network: None,
    };
    /// For choosing moves, where depth wins more games than early proofs do.
    pub const DEEPEST: Self = Self { seeks_proofs: false, ..Self::BEST };

    pub(super) fn points(&self, board: &Board) -> Bits {
        self.among.map_or(board.legal(), |among| among & board.legal())
    }

    /// Whether other moves are still of interest beside one that wins.
    pub(super) fn wants_runners_up(&self) -> bool {
        self.top > 1 && self.spread > WIN
    }

    /// A move must score more than this to join the `best` so far.
    pub(super) fn score_to_beat(&self, best: &[Candidate]) -> i32 {
        let last = best.get(self.top - 1).map_or(-WIN, |last| last.score);
        last.max(best.first().map_or(-WIN, |first| first.score - self.spread))
    }

    /// Puts `candidate` in its place among the `best`, and drops those that no longer belong.
    pub(super) fn admit(&self, best: &mut Vec<Candidate>, candidate: Candidate) {
        let place = best.partition_point(|better| better.score >= candidate.score);
        best.insert(place, candidate);
        let floor = best[0].score - self.spread;
        best.retain(|candidate| candidate.score > floor);
        best.truncate(self.top);
    }
}

impl Candidate {
    pub(super) fn new(score: i32, line: Vec<Point>) -> Self {
        Self { score, line, is_final: false }
    }

    pub fn value(&self) -> f32 {
        value_of(self.score)
    }

    pub(super) fn is_won(&self) -> bool {
        self.score > MOST_SCORE
    }

    pub(super) fn is_lost(&self) -> bool {
        self.score < -MOST_SCORE
    }

    /// Whether the score is the certain result, which may be a draw.
    pub fn is_proven(&self) -> bool {
        self.is_final || is_proof(self.score)
    }
}

/// What [`Request::among`] takes: the `chosen` points, or else all legal ones, less the `excluded`.
pub fn considered(
    board: &Board,
    chosen: Option<Bits>,
    excluded: Bits,
) -> Result<Bits, InvalidInput> {
    let points = chosen.unwrap_or_else(|| board.legal()) - excluded;
    if points.is_empty() && !board.is_over() {
        return Err(InvalidInput("moves and exclude leave no move to analyse".into()));
    }
    Ok(points)
}

pub fn analyse(board: &Board, request: Request, budget: &mut Budget) -> Analysis {
    analyse_watched(board, request, budget, None)
}

/// [`analyse`], showing `watcher` the result of each depth as it is finished.
pub fn analyse_watched(
    board: &Board,
    request: Request,
    budget: &mut Budget,
    watcher: Option<&dyn Fn(Analysis)>,
) -> Analysis {
    if board.is_over() {
        let (value, win_in) = (board.result_for(board.turn().color), board.winner().map(|_| 0));
        let candidates = Vec::new();
        return Analysis { candidates, value, is_proven: true, depth: 0, win_in, nodes: 0 };
    }
    let (seen, view) = (board.transformed(request.view), request.view);
    let among = request.among.map(|points| view.apply_to_all(board.size(), &points));
    let request = Request { among, ..request };
    let progress = &mut |candidates: &[Candidate], depth, nodes| {
        watcher.inspect(|tell| tell(concluded(&seen, view, candidates.to_vec(), depth, nodes)));
    };
    let (candidates, depth) = match board.rule().has_shapes() {
        true => best_moves(&seen, request, budget, progress),
        false => plain::best_moves(&seen, request, budget, progress),
    };
    concluded(&seen, view, candidates, depth, budget.used())
}

/// Plays the proven lines out, and turns all back from the `view` in which the board was `seen`.
fn concluded(
    seen: &Board,
    view: Symmetry,
    mut candidates: Vec<Candidate>,
    depth: i32,
    nodes: u64,
) -> Analysis {
    let mover = seen.turn().color;
    let winner = |candidate: &Candidate| {
        is_proof(candidate.score).then_some(if candidate.score > 0 { mover } else { !mover })
    };
    for candidate in &mut candidates {
        let mut line = std::mem::take(&mut candidate.line);
        if let Some(winner) = winner(candidate).filter(|_| seen.rule().has_shapes()) {
            line = finished(seen, line, winner);
        }
        let back = |point| view.inverse().apply(seen.size(), point);
        candidate.line = line.into_iter().map(back).collect();
    }
    let best = &candidates[0];
    let win_in = winner(best).map(|winner| turns_within(seen, winner, WIN - best.score.abs()));
    Analysis { value: best.value(), is_proven: best.is_proven(), depth, win_in, nodes, candidates }
}

/// How many turns of `color` the next `stones` are part of.
pub(super) fn turns_within(board: &Board, color: Color, stones: i32) -> u16 {
    let turns =
        std::iter::successors(Some(board.turn()), |&turn| Some(board.rule().turn_after(turn)));
    let own = turns.take(stones as usize).enumerate().filter(|(_, turn)| turn.color == color);
    let begins = |&(index, turn): &(usize, Turn)| {
        index == 0 || turn.stones_left == board.rule().stones_per_turn()
    };
    own.filter(begins).count() as u16
}

/// The score of a win on the last stone of the mover's turn number `turns`.
pub(super) fn score_of_win(board: &Board, turns: u16) -> i32 {
    let round = 2 * i32::from(board.rule().stones_per_turn());
    WIN - i32::from(board.turn().stones_left) - round * (i32::from(turns) - 1)
}

/// The candidates, and the last depth that was searched in full.
fn best_moves(
    board: &Board,
    request: Request,
    budget: &mut Budget,
    progress: Progress,
) -> (Vec<Candidate>, i32) {
    let share = if board.rule().stones_per_turn() > 1 { 4 } else { 8 };
    let mut others = request.points(board);
    let mut attempt =
        |shortest| match budget.share(share, |part| solve(board, Method::Vcf, shortest, part)) {
            Verdict::Win { line, turns, .. } if others.contains(line[0]) => {
                Some(Candidate::new(score_of_win(board, turns), line))
            }
            _ => None,
        };
    let Some(win) = attempt(false) else {
        return deepen(board, others, request, budget, progress);
    };
    // Each move of a win must bring the end nearer, or a player could follow new ones for long.
    let win = attempt(true).unwrap_or(win);
    others.remove(win.line[0]);
    let with_win = |rest: &[Candidate]| {
        let mut all = [std::slice::from_ref(&win), rest].concat();
        all.sort_by_key(|candidate| -candidate.score);
        all
    };
    progress(&with_win(&[]), 0, budget.used());
    if !request.wants_runners_up() || others.is_empty() {
        return (vec![win], 0);
    }
    let request = Request { top: request.top - 1, ..request };
    let progress = &mut |rest: &[Candidate], depth, nodes| progress(&with_win(rest), depth, nodes);
    let (rest, depth) = deepen(board, others, request, budget, progress);
    (with_win(&rest), depth)
}
