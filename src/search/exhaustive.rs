//! Alpha-beta without a network, for the rules that have no shapes and for the ends of the others'
//! games. It leaves out no move that might matter, so a search that reaches the end of the game is
//! a proof, also of a draw.

use std::cmp::Reverse;

use super::alphabeta::NANOS_PER_NODE;
use super::alphabeta::{WIN, shifted};
use super::request::{Candidate, Progress, Request};
use super::table::{Bound, Entry, Table};
use super::tuning::PLY;
use crate::eval::short_rows::{promise, score};
use crate::game::{Board, Color, Goal};
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Tactics, urgent_points};
use crate::runtime::Budget;

/// So few empty points are searched to the end whatever the budget, in well under a millisecond.
const FEW_POINTS: usize = 9;

struct Search<'a, 'b> {
    board: Board,
    budget: &'a mut Budget<'b>,
    table: &'a Table,
}

/// The candidates, and the last depth that was searched in full.
pub fn best_moves(
    board: &Board,
    request: Request,
    budget: &mut Budget,
    progress: Progress,
) -> (Vec<Candidate>, i32) {
    if board.legal().len() > FEW_POINTS {
        return deepen(board, request, 1, budget, progress);
    }
    let enough = &mut Budget::of_nodes(20_000);
    let found = deepen(board, request, board.legal().len() as i32, enough, progress);
    budget.spend(enough.used());
    found
}

/// The candidates with their exact results, if the budget is enough to search to the end.
pub fn to_the_end(board: &Board, request: Request, budget: &mut Budget) -> Option<Vec<Candidate>> {
    let table = &new_table(budget);
    let mut search = Search { board: board.clone(), budget, table };
    search.root(&ordered(board, request.points(board), None), request, empty_count(board))
}

/// How many stones may yet be placed before the result is certain.
pub fn stones_until_certain(board: &Board) -> i32 {
    if Color::ALL.into_iter().any(|color| can_win(board, color)) { empty_count(board) } else { 0 }
}

fn empty_count(board: &Board) -> i32 {
    board.stones().empty_points().len() as i32
}

/// Whether `color` would have a long enough row if it got every empty point.
fn can_win(board: &Board, color: Color) -> bool {
    let goal = Goal::at_least(board.rule().row_length() as u8);
    board.stones().filled(color).windows(goal, color, 0).is_some()
}

fn deepen(
    board: &Board,
    request: Request,
    first: i32,
    budget: &mut Budget,
    progress: Progress,
) -> (Vec<Candidate>, i32) {
    let table = match request.table {
        Some(table) => table,
        None => &new_table(budget),
    };
    let mut search = Search { board: board.clone(), budget, table };
    let mut order = ordered(board, request.points(board), None);
    let urgent = urgent_points(board).unwrap_or(Bits::EMPTY);
    order.sort_by_key(|&point| !urgent.contains(point));
    let guessed = |&point: &Point| Candidate::new(score(board.position()), vec![point]);
    let mut best: Vec<Candidate> = order.iter().take(request.top).map(guessed).collect();
    let end = empty_count(board);
    for depth in first..=end {
        let Some(found) = search.root(&order, request, depth) else { return (best, depth - 1) };
        best = found;
        progress(&best, depth, search.budget.used());
        let rank = |point: &Point| best.iter().position(|found| found.line[0] == *point);
        order.sort_by_key(|point| rank(point).unwrap_or(usize::MAX));
        if best.iter().all(Candidate::is_proven) {
            return (best, depth);
        }
    }
    (best, end)
}

fn new_table(budget: &Budget) -> Table {
    Table::for_nodes(budget.expected_nodes(NANOS_PER_NODE))
}

impl Search<'_, '_> {
    /// The best of `order` at `depth`, unless the budget runs out.
    fn root(&mut self, order: &[Point], request: Request, depth: i32) -> Option<Vec<Candidate>> {
        let (mut found, is_final) = (Vec::new(), depth >= stones_until_certain(&self.board));
        for &point in order {
            let alpha = request.score_to_beat(&found);
            let score = self.after(point, depth - 1, (alpha, WIN), 1);
            if self.budget.is_spent() {
                return None;
            }
            if score > alpha {
                request.admit(&mut found, Candidate { score, line: self.line(point), is_final });
            }
        }
        Some(found)
    }

    /// The mover's score after playing `point` as stone number `ply` from the root.
    fn after(&mut self, point: Point, depth: i32, (alpha, beta): (i32, i32), ply: i32) -> i32 {
        let mover = self.board.turn().color;
        self.board.play(point).expect("the point is legal");
        let score = match self.board.is_over() {
            true => self.board.winner().map_or(0, |_| WIN - ply),
            false if self.board.turn().color == mover => self.node(depth, alpha, beta, ply),
            false => -self.node(depth, -beta, -alpha, ply),
        };
        self.board.undo();
        score
    }

    fn node(&mut self, depth: i32, alpha: i32, beta: i32, ply: i32) -> i32 {
        if !self.budget.spend(1) {
            return 0;
        }
        let (board, turn) = (&self.board, self.board.turn());
        let (stones, depth) = (ply + i32::from(turn.stones_left), depth.min(empty_count(board)));
        // A side that has no room for a row can at best draw.
        let is_drawn_enough = || match [turn.color, !turn.color].map(|color| can_win(board, color))
        {
            [false, false] => true,
            [own, opposing] => !own && alpha >= 0 || !opposing && beta <= 0,
        };
        let (points, depth_left) = match Tactics::of(board.position()) {
            Tactics::Win(_) => return WIN - stones,
            Tactics::Block(stops) if stops.is_empty() => return stones + 1 - WIN,
            Tactics::Free if is_drawn_enough() => return 0,
            Tactics::Block(stops) => (stops, depth),
            // Only short rows get here: the other rules are searched to the end or not at all.
            Tactics::Free if depth <= 0 => return score(self.board.position()),
            Tactics::Free => (self.board.legal(), depth - 1),
        };
        let key = self.board.key();
        let known = self.table.get(key);
        if let Some(entry) = known.filter(|entry| entry.depth >= depth * PLY) {
            let score = shifted(entry.score, -ply);
            match entry.bound {
                Bound::Lower if score < beta => {}
                Bound::Upper if score > alpha => {}
                _ => return score,
            }
        }
        let mut best = (-WIN, None);
        for point in ordered(&self.board, points, known.and_then(|entry| entry.best)) {
            let score = self.after(point, depth_left, (alpha.max(best.0), beta), ply + 1);
            if self.budget.is_spent() {
                return 0;
            }
            if score > best.0 {
                best = (score, Some(point));
            }
            if score >= beta {
                break;
            }
        }
        let bound = Bound::of(best.0, alpha, beta);
        let (score, depth) = (shifted(best.0, ply), depth * PLY);
        let unjudged = Entry::of_guess(Default::default());
        self.table.put(key, Entry { score, depth, bound, best: best.1, ..unjudged });
        best.0
    }

    /// `first`, and the best moves after it as far as they are known.
    fn line(&self, first: Point) -> Vec<Point> {
        let (mut board, mut line) = (self.board.after(first), vec![first]);
        while !board.is_over() {
            let urgent = urgent_points(&board).and_then(|points| points.iter().next());
            let stored = || self.table.get(board.key())?.best;
            let Some(point) = urgent.or_else(stored).filter(|&point| board.play(point).is_ok())
            else {
                break;
            };
            line.push(point);
        }
        line
    }
}

/// The `hint` and then the most promising first.
fn ordered(board: &Board, points: Bits, hint: Option<Point>) -> Vec<Point> {
    let mut points: Vec<Point> = points.iter().collect();
    if points.len() > 1 {
        let promise = promise(board.position());
        points.sort_by_key(|&point| Reverse((Some(point) == hint, promise(point))));
    }
    points
}
