//! A whole analysis: a look for a win by fours, then the search that suits the rule.

use super::alphabeta::WIN;
use super::exhaustive;
use super::request::{Candidate, Progress, Request, score_of_win, turns_within};
use super::root::deepen;
use crate::eval::is_proof;
use crate::game::Board;
use crate::grid::Symmetry;
use crate::runtime::Budget;
use crate::solve::{Method, Verdict, finished, solve};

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
        false => exhaustive::best_moves(&seen, request, budget, progress),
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
