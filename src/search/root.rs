//! Iterative deepening over the moves of the root, with the solver's help between depths.

use super::alphabeta::{NANOS_PER_NODE, Search, WIN};
use super::exhaustive;
use super::helpers::with_helpers;
use super::proofs::Proofs;
use super::request::{Candidate, Progress, Request};
use super::table::Table;
use super::tuning::{PLY, ROOT_LATE, ROOT_WIDTH, WINDOW, at_depth, log};
use crate::eval::{MOST_SCORE, Network, is_proof};
use crate::game::Board;
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Forcing, Situation, urgent_points, winning_points};
use crate::runtime::Budget;

const MOST_DEPTH: i32 = 60;

/// The best of `points`, and the last depth that was searched in full.
pub fn deepen(
    board: &Board,
    points: Bits,
    request: Request,
    budget: &mut Budget,
    progress: Progress,
) -> (Vec<Candidate>, i32) {
    let nodes = budget.expected_nodes(NANOS_PER_NODE).saturating_mul(request.workers as u64);
    let table = match request.table {
        Some(table) => table,
        None => &Table::for_nodes(nodes),
    };
    let network = Network::or_built_in(request.network, board.rule());
    let help = |number, budget: &mut Budget| {
        help(Search::new(board.position(), network, table, budget), board, points, request, number);
    };
    with_helpers(request.workers - 1, budget, help, |budget| {
        lead(
            Search::new(board.position(), network, table, budget),
            board,
            points,
            request,
            progress,
        )
    })
}

/// Fills the table for the main search.
fn help(mut search: Search, board: &Board, points: Bits, request: Request, number: usize) {
    let mut order = worth_searching(&mut search, board, points, request.top);
    let (proofs, mut expected) = (Proofs::new(board, points, 0), search.static_score());
    // Helpers that took the same depths as each other would repeat each other's work.
    for depth in (2 + number as i32 % 2..=MOST_DEPTH).step_by(1 + number.min(1)) {
        let (best, _) = search_moves(&mut search, board, &order, &proofs, request, depth, expected);
        if best.iter().all(Candidate::is_proven) || search.budget.is_spent() {
            return;
        }
        put_first(&mut order, &best);
        expected = best[0].score;
    }
}

/// The main search.
fn lead(
    mut search: Search,
    board: &Board,
    points: Bits,
    request: Request,
    progress: Progress,
) -> (Vec<Candidate>, i32) {
    let mut order = worth_searching(&mut search, board, points, request.top);
    let guess = search.static_score();
    let guessed = |&point: &Point| Candidate::new(guess, vec![point]);
    let mut best: Vec<Candidate> = order.iter().take(request.top).map(guessed).collect();
    if request.is_playing && order.len() == 1 {
        return (best, 0);
    }
    let mut proofs = Proofs::new(board, points, search.budget.used());
    // By half way through the empty points, the rest is worth one try without any guessing.
    let near_the_end = (exhaustive::stones_until_certain(board) / 2).max(1);
    let mut depth = 1;
    while depth <= MOST_DEPTH {
        let (found, searched) =
            search_moves(&mut search, board, &order, &proofs, request, depth, best[0].score);
        if searched < order.len() {
            return (merged(found, best, &order[searched..]), depth - 1);
        }
        best = found;
        if request.seeks_proofs && proofs.look(&mut best, search.budget) {
            let is_settled = best[0].is_won() && !request.wants_runners_up();
            best.truncate(if is_settled { 1 } else { request.top });
            if !is_settled && !proofs.is_lost() {
                // The moves that were second best need a search of their own now.
                put_first(&mut order, &best);
                order.sort_by_key(|&point| proofs.of(point).is_some_and(Candidate::is_lost));
                continue;
            }
        }
        if depth == near_the_end && !best.iter().all(Candidate::is_proven) {
            let among = Request { among: Some(points), ..request };
            best = search
                .budget
                .share(2, |part| exhaustive::to_the_end(board, among, part))
                .unwrap_or(best);
        }
        if best.iter().all(Candidate::is_proven) {
            proofs.shorten(&mut best, search.budget);
            progress(&best, depth, search.budget.used());
            return (best, depth);
        }
        progress(&best, depth, search.budget.used());
        put_first(&mut order, &best);
        depth += 1;
    }
    (best, MOST_DEPTH)
}

/// The `points` that do not lose at once, and as many others as make `top`; the most promising
/// first.
fn worth_searching(search: &mut Search, board: &Board, points: Bits, top: usize) -> Vec<Point> {
    let sensible = match Forcing::of(board.position()).situation {
        Situation::Forced(points) | Situation::Defending(points) => points,
        _ if board.stones().is_empty() => central(board, points, top),
        // Beside a win, any move may be the next best.
        _ if winning_points(board).is_some() => points,
        _ => urgent_points(board).unwrap_or(points),
    };
    // A block that may not be the first stone of a turn can still be its second.
    let may_wait = board.turn().stones_left > 1 && !(sensible - points).is_empty();
    let sensible = if may_wait { points } else { sensible };
    let mut order = search.ordered(points & sensible);
    if order.len() < top {
        let wanted = top - order.len();
        order.extend(search.ordered(points - sensible).into_iter().take(wanted));
    }
    order
}

/// Moves the `best` to the front of `order`, where the solver's may be new.
fn put_first(order: &mut Vec<Point>, best: &[Candidate]) {
    order.retain(|&point| best.iter().all(|one| one.line[0] != point));
    order.splice(..0, best.iter().map(|one| one.line[0]));
}

/// The best of `order` at `depth`, and how many moves were searched before the budget ran out. The
/// first is `expected` to score about so much.
fn search_moves(
    search: &mut Search,
    board: &Board,
    order: &[Point],
    proofs: &Proofs,
    request: Request,
    depth: i32,
    expected: i32,
) -> (Vec<Candidate>, usize) {
    let (mut best, full) = (Vec::<Candidate>::new(), (depth - 1) * PLY);
    let width = request.top + at_depth(ROOT_WIDTH, full) as usize / 16;
    for (index, &point) in order.iter().enumerate() {
        let alpha = request.score_to_beat(&best);
        if index >= width && !best[0].is_lost() {
            break;
        }
        let next = board.after(point);
        let found = if let Some(proven) = proofs.of(point) {
            Some(proven.clone())
        } else if next.is_over() {
            let score = if next.winner().is_some() { WIN - 1 } else { 0 };
            Some(Candidate { score, line: vec![point], is_final: true })
        } else if alpha == -WIN {
            exact(search, point, full, alpha, expected)
        } else {
            let late = (index + 1).saturating_sub(request.top).max(1) as i32;
            let reduction = full * log(late) * ROOT_LATE / 4096;
            if_better(search, point, full - reduction, full, alpha)
        };
        let is_searched = found.is_some();
        if let Some(found) = found.filter(|found| found.score > alpha) {
            request.admit(&mut best, found);
        }
        if search.budget.is_spent() {
            return (best, index + usize::from(is_searched));
        }
    }
    (best, order.len())
}

/// A move's score if it is above `alpha`, which a search of `reduced` depth must show first.
fn if_better(
    search: &mut Search,
    point: Point,
    reduced: i32,
    full: i32,
    alpha: i32,
) -> Option<Candidate> {
    let mut scout = |depth| {
        let score = search.after(point, depth, (alpha, alpha + 1));
        (score > alpha && !search.budget.is_spent()).then_some(score)
    };
    let mut least = scout(reduced)?;
    if reduced < full {
        least = scout(full)?;
    }
    // Without the time to find its score, the move is still known to be better. A proof needs its line.
    let guessed = (!is_proof(least)).then(|| Candidate::new(least, vec![point]));
    exact(search, point, full, alpha, least).or(guessed)
}

/// A move's score, or any that is no more than `floor`; `None` if the budget runs out. A narrow
/// window around what is `expected` saves work, and is widened if the score falls outside.
fn exact(
    search: &mut Search,
    point: Point,
    depth: i32,
    floor: i32,
    expected: i32,
) -> Option<Candidate> {
    let mut margin = if depth < 2 * PLY { WIN } else { WINDOW };
    let edge = |score: i32, otherwise| if score.abs() < MOST_SCORE { score } else { otherwise };
    let (mut alpha, mut beta) =
        (edge(expected - margin, floor).max(floor), edge(expected + margin, WIN));
    loop {
        let score = search.after(point, depth, (alpha, beta));
        margin = WIN.min(3 * margin);
        match score {
            _ if search.budget.is_spent() => return None,
            _ if score <= alpha && alpha > floor => alpha = edge(score - margin, floor).max(floor),
            _ if score >= beta => beta = edge(score + margin, WIN),
            _ => return Some(Candidate::new(score, [&[point], search.continuation()].concat())),
        }
    }
}

/// What an unfinished depth `found`, with the moves of the depth before that it did not reach.
fn merged(found: Vec<Candidate>, earlier: Vec<Candidate>, unsearched: &[Point]) -> Vec<Candidate> {
    let wanted = earlier.len();
    let mut best = found;
    let ceiling = best.first().map(|first| first.score).filter(|&score| score >= -MOST_SCORE);
    for mut candidate in earlier.into_iter().filter(|one| unsearched.contains(&one.line[0])) {
        // Scores swing from depth to depth, and the deeper one is to be trusted.
        if !candidate.is_proven() {
            candidate.score = candidate.score.min(ceiling.unwrap_or(WIN));
        }
        best.push(candidate);
    }
    best.sort_by_key(|candidate| -candidate.score);
    if best[0].is_lost() {
        // All that was tried loses, but not all was tried.
        best.retain(|candidate| candidate.line[0] != unsearched[0]);
        best.insert(0, Candidate::new(-MOST_SCORE, vec![unsearched[0]]));
    }
    best.truncate(wanted);
    best
}

/// The `count` of `points` nearest the middle: on an empty board no stone tells points apart.
fn central(board: &Board, points: Bits, count: usize) -> Bits {
    let mut points: Vec<Point> = points.iter().collect();
    points.sort_by(|&a, &b| board.size().off_centre(a).total_cmp(&board.size().off_centre(b)));
    points.into_iter().take(count).collect()
}
