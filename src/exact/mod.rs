//! Exact values: what a move leads to if both sides play perfectly, and neither passes.

mod bounds;
mod draws;
mod fours;
mod layout;
mod pairing;
mod race;
mod search;
mod set;
mod solver;
mod table;

use solver::{Solver, solver};
use table::Answer;

use crate::game::{Board, Color, Position};
use crate::grid::{Point, Symmetry};
use crate::runtime::{Budget, InvalidInput, Limits, Rng, below};
use crate::solve::{Method, Verdict, solve};

/// Questions of which one answer is enough take turns, at first with this many nodes each.
const FIRST_TURN_NODES: u64 = 20_000;
/// With more empty points than this, the solver of threats finds wins far sooner than a race does.
const OPEN_BOARD: usize = 64;
const THREAT_NODES: u64 = 500_000;
/// The budget for one position if none is given: about a minute or two.
pub const USUAL_NODES: u64 = 100_000_000;

/// Whether `color` can force a win. `None` if the budget runs out.
pub fn can_force_win(board: &Board, color: Color, budget: &mut Budget) -> Option<bool> {
    Some(winner(&mut *solver(board), board, &[color], budget)?.is_some())
}

/// Each legal move with the mover's result after it: 1, 0 or -1. `None` if the budget runs out.
pub fn move_values(board: &Board, budget: &mut Budget) -> Option<Vec<(Point, i8)>> {
    let (solver, mover) = (&mut *solver(board), board.turn().color);
    let is_safe = !board.is_over() && solver.is_safe(board, budget);
    let winners = if is_safe { &[mover][..] } else { &[!mover, mover] };
    let value = |point| {
        let next = board.after(point);
        let winner = winner(solver, &next, winners, budget)?;
        Some((point, winner.map_or(0, |winner| winner.sign() * mover.sign())))
    };
    board.legal().iter().map(value).collect()
}

/// Writes [`move_values`] for each point, and NaN for the others. Once `interrupted`, it gives up
/// without an error, since the caller has a better one.
pub fn write_values(
    position: Position<'_>,
    nodes: u64,
    interrupted: &dyn Fn() -> bool,
    out: &mut [f32],
) -> Result<(), InvalidInput> {
    let board = Board::from_stones(position.rule, *position.stones, position.turn)?;
    out.fill(f32::NAN);
    match move_values(&board, &mut Limits { nodes: Some(nodes), time: None }.start(interrupted)) {
        Some(values) => {
            values.into_iter().for_each(|(point, value)| out[point.index()] = value.into())
        }
        None if interrupted() => {}
        None => {
            return Err(InvalidInput(format!(
                "the budget of {nodes} nodes ran out before the values of its {} moves were known",
                board.legal().len()
            )));
        }
    }
    Ok(())
}

/// A move of the best exact value, drawn by `rng`. Where some such moves are far harder to prove
/// than others, it is one of the easier. `None` if the game is over or the budget runs out.
pub fn perfect_move(board: &Board, rng: &mut Rng, budget: &mut Budget) -> Option<Point> {
    if board.rule().has_shapes() && board.legal().len() > OPEN_BOARD {
        let nodes = THREAT_NODES.min(budget.expected_nodes(1) / 2);
        // The view decides the solver's ties.
        let view = Symmetry::random(rng);
        let by_threats =
            |part: &mut Budget| solve(&board.transformed(view), Method::Threats, false, part);
        if let Verdict::Win { line, .. } = budget.lend(nodes, by_threats) {
            return Some(view.inverse().apply(board.size(), line[0]));
        }
    }
    let (solver, mover) = (&mut *solver(board), board.turn().color);
    let mut points: Vec<Point> = board.legal().iter().collect();
    (1..points.len()).for_each(|last| points.swap(last, below(rng, last + 1)));
    let (attacker, wanted) = match winner(solver, board, &[mover, !mover], budget)? {
        Some(winner) if winner == mover => (mover, Answer::Wins),
        Some(_) => return points.pop(),
        None => (!mover, Answer::Fails),
    };
    let ask = |point, budget: &mut Budget| solver.wins(&board.after(point), attacker, budget);
    first_with(wanted, points, ask, budget)?
}

/// The one of `colors` that can force a win, if any. `None` if the budget runs out.
fn winner(
    solver: &mut dyn Solver,
    board: &Board,
    colors: &[Color],
    budget: &mut Budget,
) -> Option<Option<Color>> {
    first_with(Answer::Wins, colors.to_vec(), |color, part| solver.wins(board, color, part), budget)
}

/// One of `questions` that has the `wanted` answer, if any. They get growing shares of the budget
/// in turn, so that a hard one does not hold up an easy one. `None` if the budget runs out.
fn first_with<Q: Copy>(
    wanted: Answer,
    mut questions: Vec<Q>,
    mut ask: impl FnMut(Q, &mut Budget) -> Answer,
    budget: &mut Budget,
) -> Option<Option<Q>> {
    let mut nodes = FIRST_TURN_NODES;
    while !questions.is_empty() {
        let (mut open, share) =
            (Vec::new(), if questions.len() > 1 { nodes } else { u64::MAX / 2 });
        for question in questions {
            budget.spend(1).then_some(())?;
            match budget.lend(share.min(budget.expected_nodes(1)), |part| ask(question, part)) {
                Answer::Open => open.push(question),
                answer if answer == wanted => return Some(Some(question)),
                _ => {}
            }
        }
        (questions, nodes) = (open, nodes.saturating_mul(2));
    }
    Some(None)
}
