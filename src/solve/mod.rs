//! Proving wins by forcing moves.

mod connect6;
mod failures;
mod ordering;
mod proof;
mod threats;
mod vcf;
mod zone;

use connect6::Connect6;
use proof::{Attack, Prover};
pub use proof::{Proof, Win};
use threats::Threats;
pub use vcf::{ANY_LENGTH, Vcf};

use crate::game::{Board, Color, Rule};
use crate::grid::{Bits, Point};
use crate::patterns::threats::{blocking_points, threats, winning_points};
use crate::runtime::{Budget, InvalidInput, SEARCH_NANOS};

/// The quick search for fours gets no more nodes than this before the thorough one starts.
const QUICK_NODES: u64 = 200;
/// The other methods first give one part in so many of their budget to fours alone.
const FOURS_SHARE: u32 = 16;

/// In Connect6 the first two mean continuous double threats, and the last adds single ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Vcf,
    Vct,
    Threats,
}

/// Which turns an attacker tries besides those that must be blocked with every stone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Width {
    /// Threes; none in Connect6.
    ThreesOnly,
    /// The turns that look best, if a quick search shows their threat. A failure proves nothing.
    Likely,
    /// The likely turns, and quiet moves: a first move, or an answer to a threat, that threatens
    /// nothing. Every reply to one must be refuted, which takes hundreds of times as long.
    QuietToo,
    /// Every turn that threatens a win by [`Method::Vcf`].
    All,
}

/// A search for either side's wins by threats, which can be given its budget little by little. It
/// tries only likely turns, so [`Proof::Failed`] means no more than that it has given up.
pub struct IncrementalProver(Prover<dyn Attack>);

/// Running out of nodes proves nothing, so it is not the same answer as `NoWin`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// `turns` are the attacker's against the longest defence, the winning one included.
    Win {
        line: Vec<Point>,
        turns: u16,
        is_shortest: bool,
    },
    NoWin,
    Unknown,
}

impl Method {
    pub const ALL: [Self; 3] = [Self::Vcf, Self::Vct, Self::Threats];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Vcf => "vcf",
            Self::Vct => "vct",
            Self::Threats => "threats",
        }
    }

    /// What to plan with for one position.
    pub const fn usual_nanos(self) -> usize {
        if matches!(self, Self::Vcf) { 30_000 } else { SEARCH_NANOS }
    }
}

impl Verdict {
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Win { .. } => "win",
            Self::NoWin => "no_win",
            Self::Unknown => "unknown",
        }
    }
}

impl IncrementalProver {
    /// For wins with at most `turns` turns before the last. The rule must have shapes.
    /// With `tries_quiet` it also tries some moves that are no threats.
    pub fn new(board: &Board, turns: u16, tries_quiet: bool) -> Self {
        let mut prover =
            prover(board, if tries_quiet { Width::QuietToo } else { Width::Likely }, turns);
        // An analysis may have one of each kind, and one more to look for a quicker win.
        prover.most_bytes /= 3;
        Self(prover)
    }

    /// Looks for a win of the mover that begins with one of `points`; in Connect6, with any.
    pub fn attack(&mut self, points: Bits, budget: &mut Budget) -> Proof {
        self.0.attack.begin_with(points);
        self.0.forget_root();
        self.0.prove(budget)
    }

    /// Looks for a win of the opponent after `point`, which must end the turn but not the game.
    pub fn refute(&mut self, point: Point, budget: &mut Budget) -> Proof {
        self.0.attack.play((point, None));
        let proof = self.0.prove(budget);
        self.0.attack.undo((point, None));
        proof
    }
}

/// The solver reads shapes.
pub fn check_rule(rule: Rule) -> Result<(), InvalidInput> {
    let advise = |error| InvalidInput(format!("{error}; exact_values solves its games"));
    rule.check_shapes("solve").map_err(advise)
}

/// In Connect6, `None` if the mover has no win by `method`. Else the points outside which one more
/// opposing stone leaves it that win, or all empty points if the budget runs out.
pub fn win_zone(board: &Board, method: Method, budget: &mut Budget) -> Option<Bits> {
    let search = |width, budget: &mut Budget| {
        Connect6::new(board.position(), width).win_and_zone(ANY_LENGTH, 1, budget)
    };
    let found = match method {
        Method::Threats => budget
            .share(FOURS_SHARE, |part| search(Width::ThreesOnly, part))
            .or_else(|_| search(Width::Likely, budget))
            .or_else(|_| search(Width::All, budget)),
        _ => search(Width::ThreesOnly, budget),
    };
    match found {
        Ok(win) => Some(win.zone),
        Err(Proof::Failed) => None,
        Err(_) => Some(board.stones().empty_points()),
    }
}

/// [`solve`] without the line. `None` if the budget runs out.
pub fn has_win(board: &Board, method: Method, budget: &mut Budget) -> Option<bool> {
    if board.is_over() || winning_points(board).is_some() {
        return Some(!board.is_over());
    }
    let fours = &mut Vcf::thorough(board.rule(), board.turn().color);
    match attempt(board, method, ANY_LENGTH, fours, budget) {
        Proof::Won(_) => Some(true),
        Proof::Failed => Some(false),
        Proof::Undecided => None,
    }
}

/// Whether the side to move wins by `method`. The rule must have shapes.
pub fn solve(board: &Board, method: Method, shortest: bool, budget: &mut Budget) -> Verdict {
    if board.is_over() {
        return Verdict::NoWin;
    }
    let attacker = board.turn().color;
    let verdict = |Win { line, turns }, is_shortest| Verdict::Win {
        line: finished(board, line, attacker),
        turns,
        is_shortest,
    };
    if winning_points(board).is_some() {
        return verdict(Win { line: Vec::new(), turns: 1 }, true);
    }
    let mut fours = Vcf::thorough(board.rule(), attacker);
    let mut best = match attempt(board, method, ANY_LENGTH, &mut fours, budget) {
        Proof::Won(win) => win,
        Proof::Failed => return Verdict::NoWin,
        Proof::Undecided => return Verdict::Unknown,
    };
    while shortest && best.turns > 2 {
        match attempt(board, method, best.turns - 2, &mut fours, budget) {
            Proof::Won(win) => best = win,
            Proof::Failed => break,
            Proof::Undecided => return verdict(best, false),
        }
    }
    verdict(best, shortest)
}

/// Looks for a win with at most `turns` turns before the last.
fn attempt(
    board: &Board,
    method: Method,
    turns: u16,
    fours: &mut Vcf,
    budget: &mut Budget,
) -> Proof {
    let mut by_fours = |budget: &mut Budget| {
        if board.rule().stones_per_turn() > 1 {
            return prover(board, Width::ThreesOnly, turns).prove(budget);
        }
        let (mut search, stones) = (Vcf::quick(board.rule(), board.turn().color), board.stones());
        let quick =
            search.find_within(stones, turns, QUICK_NODES.min(budget.expected_nodes(1)), budget);
        match quick.or_else(|| fours.find(stones, turns, budget)) {
            Some(line) => Proof::Won(Win::by_fours(line)),
            None if budget.is_spent() => Proof::Undecided,
            None => Proof::Failed,
        }
    };
    if method == Method::Vcf || method == Method::Vct && board.rule().stones_per_turn() > 1 {
        return by_fours(budget);
    }
    if let won @ Proof::Won(_) = budget.share(FOURS_SHARE, by_fours) {
        return won;
    }
    if method == Method::Vct {
        return prover(board, Width::ThreesOnly, turns).prove(budget);
    }
    let likely = prover(board, Width::Likely, turns).prove(budget);
    match likely {
        Proof::Failed => prover(board, Width::All, turns).prove(budget),
        proof => proof,
    }
}

fn prover(board: &Board, width: Width, turns: u16) -> Prover<dyn Attack> {
    let attack: Box<dyn Attack> = match board.rule().stones_per_turn() {
        1 => Box::new(Threats::new(board.position(), width)),
        _ => Box::new(Connect6::new(board.position(), width)),
    };
    Prover::new(attack, turns)
}

/// A line that is won for `winner`, played on to the winning stone or to the four that Black may
/// not block. It must stop where the rest is a matter of fours.
pub fn finished(board: &Board, mut line: Vec<Point>, winner: Color) -> Vec<Point> {
    let mut board = board.clone();
    line.iter().for_each(|&point| board.play(point).expect("the line is legal"));
    while !board.is_over() {
        let mover = board.turn().color;
        let next = if mover == winner {
            winning_points(&board).and_then(|points| points.iter().next()).or_else(|| {
                let mut fours = Vcf::thorough(board.rule(), winner);
                let found =
                    |limit| fours.find(board.stones(), limit, &mut Budget::of_nodes(10_000));
                (1..20).find_map(found).map(|line| line[0])
            })
        } else {
            resistance(&board)
        };
        let Some(next) = next else { break };
        board.play(next).expect("the point is legal");
        line.push(next);
    }
    line
}

/// A natural move for a side that is lost; `None` for Black who may not block.
fn resistance(board: &Board) -> Option<Point> {
    let (legal, winner) = (board.legal(), !board.turn().color);
    if let Some(blocks) = blocking_points(board.position()) {
        return blocks.iter().next();
    }
    if !threats(board.stones(), board.rule(), winner).is_empty() {
        return None;
    }
    let threat = Vcf::quick(board.rule(), winner).find(board.stones(), 1, &mut Budget::of_nodes(1));
    threat.into_iter().flatten().chain(legal.iter()).find(|&point| legal.contains(point))
}
