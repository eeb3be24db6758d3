//! Which moves leave the opponent no win.

use crate::exact::can_force_win;
use crate::game::{Board, Move, Rule};
use crate::grid::{Bits, Point};
use crate::runtime::{Budget, InvalidInput};
use crate::solve::{Method, Verdict, has_win, solve, win_zone};

/// The mover's legal moves that were shown to hold, and those that were not settled.
#[derive(Clone, Copy)]
pub struct Defences {
    pub holding: Bits,
    pub undecided: Bits,
    /// Whether a trial used up its budget.
    is_spent: bool,
}

/// The search for one move, with a budget of its own.
pub type Trial<'a> = &'a (dyn Fn(Point, &mut Budget) -> Defences + Sync);

impl Defences {
    const NONE: Self = Self { holding: Bits::EMPTY, undecided: Bits::EMPTY, is_spent: false };

    /// What follows for `points` from whether the opponent wins, if that is known.
    fn of(points: Bits, opponent_wins: Option<bool>) -> Self {
        match opponent_wins {
            Some(true) => Self::NONE,
            Some(false) => Self { holding: points, ..Self::NONE },
            None => Self { undecided: points, ..Self::NONE },
        }
    }

    fn merged(self, other: Self) -> Self {
        let holding = self.holding | other.holding;
        Self { holding, undecided: (self.undecided | other.undecided) - holding, ..Self::NONE }
    }
}

/// Rows of three and four have no kinds of threat to choose from: every forced win counts.
pub fn check_defences(rule: Rule, method: Method) -> Result<(), InvalidInput> {
    match method {
        Method::Threats => Ok(()),
        _ => rule.check_shapes(&format!("the method {:?}", method.name())),
    }
}

/// The moves after which the opponent has no win by `method`. With two stones left, a stone holds
/// if some second one completes a defence. `try_each` gives a trial's result for each point.
pub fn defences<E>(
    board: &Board,
    method: Method,
    try_each: impl Fn(&[Point], Trial) -> Result<Vec<Defences>, E>,
) -> Result<Defences, E> {
    let points: Vec<Point> = board.legal().iter().collect();
    let found = match board.turn().stones_left {
        1 => {
            let trial = |point, budget: &mut Budget| {
                Defences::of(only(point), opponent_wins(&board.after(point), method, budget))
            };
            try_each(&points, &trial)?.into_iter().fold(Defences::NONE, Defences::merged)
        }
        _ => with_two_stones(board, &points, method, &try_each)?,
    };
    if found.undecided.is_empty() || !board.rule().has_shapes() {
        return Ok(found);
    }
    // A turn that wins is a defence, however long the opponent's tries take to refute.
    let own_win = |_, budget: &mut Budget| match solve(board, method, false, budget) {
        Verdict::Win { line, .. } => Defences::of(
            line.into_iter().take(board.turn().stones_left.into()).collect(),
            Some(false),
        ),
        _ => Defences::NONE,
    };
    Ok(try_each(&points[..1], &own_win)?.into_iter().fold(found, Defences::merged))
}

fn with_two_stones<E>(
    board: &Board,
    points: &[Point],
    method: Method,
    try_each: impl Fn(&[Point], Trial) -> Result<Vec<Defences>, E>,
) -> Result<Defences, E> {
    // Each stone is tried alone. A win against it tells which second stones might still matter.
    let alone = |first, budget: &mut Budget| {
        let mut passed = board.after(first);
        match passed.make(Move::PASS).map(|()| win_zone(&passed, method, budget)) {
            Ok(Some(zone)) => Defences { is_spent: budget.is_spent(), ..Defences::of(zone, None) },
            _ => Defences::of(board.legal(), Some(false)),
        }
    };
    let mut partners = vec![Bits::EMPTY; board.size().area()];
    // The stones that hold, and those that have used up their budgets.
    let (mut holding, mut spent) = (Bits::EMPTY, Bits::EMPTY);
    // If nothing is threatened, the first stone shows it.
    for firsts in <[_; 2]>::from(points.split_at(points.len().min(1))) {
        for (&first, found) in firsts.iter().zip(try_each(firsts, &alone)?) {
            if !found.holding.is_empty() {
                return Ok(found);
            }
            partners[first.index()] = found.undecided;
            if found.is_spent {
                spent.insert(first);
            }
        }
    }
    // The first round meets each pair once, so that a lost position is not refuted twice over.
    for is_first_round in [true, false] {
        let due = |partners: &[Bits], first: Point| -> Bits {
            open_partners(partners, first)
                .filter(|&second| second > first || !is_first_round)
                .collect()
        };
        let trial = |first, budget: &mut Budget| {
            second_stones(&board.after(first), due(&partners, first), method, budget)
        };
        let firsts: Vec<Point> = (board.legal() - holding - spent).iter().collect();
        for (&first, found) in firsts.iter().zip(try_each(&firsts, &trial)?) {
            let refuted = due(&partners, first) - found.undecided;
            partners[first.index()] = partners[first.index()] - refuted;
            if !found.holding.is_empty() {
                holding = holding | found.holding | only(first);
            } else if found.is_spent {
                spent.insert(first);
            }
        }
    }
    let is_open = |&first: &Point| open_partners(&partners, first).next().is_some();
    Ok(Defences {
        holding,
        undecided: (board.legal() - holding).iter().filter(is_open).collect(),
        ..Defences::NONE
    })
}

/// The second stones that neither stone's list of `partners` rules out.
fn open_partners(partners: &[Bits], first: Point) -> impl Iterator<Item = Point> {
    partners[first.index()].iter().filter(move |second| partners[second.index()].contains(first))
}

/// Tries `points` until one holds. Those that it does not reach are undecided.
fn second_stones(board: &Board, points: Bits, method: Method, budget: &mut Budget) -> Defences {
    let mut undecided = points;
    for point in points.iter() {
        // One hard turn must not take the whole budget from the others.
        match budget.share(2, |part| opponent_wins(&board.after(point), method, part)) {
            Some(true) => undecided.remove(point),
            Some(false) => return Defences { holding: only(point), undecided, is_spent: false },
            None if budget.expected_nodes(1) <= 1 || !budget.spend(1) => break,
            None => {}
        }
    }
    Defences { is_spent: !undecided.is_empty(), ..Defences::of(undecided, None) }
}

/// For a board on which the opponent is now to move. `None` if the budget runs out.
fn opponent_wins(board: &Board, method: Method, budget: &mut Budget) -> Option<bool> {
    match board.rule().has_shapes() {
        true => has_win(board, method, budget),
        false => can_force_win(board, board.turn().color, budget),
    }
}

fn only(point: Point) -> Bits {
    [point].into_iter().collect()
}
