//! The stones that are on the board when a game starts.

use std::ops::RangeInclusive;

use crate::eval::evaluate;
use crate::game::{Board, Rule};
use crate::grid::{Bits, Size};
use crate::runtime::{Budget, InvalidInput, Rng, SEARCH_NANOS, below};
use crate::search::{Request, analyse};

/// The nodes of each search that judges an opening, and how far from level it may find it.
const LEVEL: [(u64, f32); 3] = [(0, 0.25), (1_500, 0.2), (8_000, 0.15)];
const MOST_ATTEMPTS: usize = 300;

#[derive(Debug, Clone)]
pub enum Opening {
    /// This many random stones inside `area`, none of which threatens to win.
    Random { stones: usize, area: Bits },
    /// A new one that a search finds level.
    Balanced,
    /// One of these games, none of which is over.
    Listed(Vec<Board>),
}

impl Opening {
    /// `stones` random stones in a central square of at least five points a side and at least
    /// twice as many points as stones.
    pub fn random(rule: Rule, size: Size, stones: i64) -> Result<Self, InvalidInput> {
        // With short rows, more stones than this can hardly all be quiet.
        let quiet = rule.row_length() * (rule.row_length() - 1);
        let most = if rule.has_shapes() { size.area() / 3 } else { quiet.min(size.area() / 3) };
        let stones =
            usize::try_from(stones).ok().filter(|&stones| stones <= most).ok_or_else(|| {
                InvalidInput(format!(
                    "a random opening on {size} has 0 to {most} stones, not {stones}"
                ))
            })?;
        let is_roomy = |margin: &usize| (size.side() - 2 * margin).pow(2) >= (2 * stones).max(25);
        let margin = (0..size.side() / 2).rfind(is_roomy).unwrap_or(0);
        let inside = margin..size.side() - margin;
        let area = size.points().filter(|&point| {
            let (row, col) = size.row_col(point);
            inside.contains(&row) && inside.contains(&col)
        });
        Ok(Self::Random { stones, area: area.collect() })
    }

    pub fn listed(boards: Vec<Board>) -> Result<Self, InvalidInput> {
        if boards.is_empty() {
            return Err(InvalidInput("the list of openings is empty".into()));
        }
        if let Some(index) = boards.iter().position(Board::is_over) {
            return Err(InvalidInput(format!("opening {index} ends the game")));
        }
        Ok(Self::Listed(boards))
    }

    /// Roughly how long [`Self::set_up`] takes, to plan threads.
    pub const fn nanos(&self) -> usize {
        match self {
            Self::Balanced => SEARCH_NANOS,
            Self::Random { stones, .. } => 100 + 200 * *stones,
            Self::Listed(_) => 100,
        }
    }

    /// The most moves that it can have.
    pub fn longest(&self, rule: Rule) -> usize {
        match self {
            Self::Balanced => *cluster_stones(rule).end(),
            Self::Random { stones, .. } => *stones,
            Self::Listed(boards) => {
                boards.iter().map(|board| board.moves().len()).max().unwrap_or(0)
            }
        }
    }

    /// Replaces the game on `board` by an opening.
    pub fn set_up(&self, board: &mut Board, rng: &mut Rng) {
        match self {
            Self::Balanced => *board = balanced(board.rule(), board.size(), rng),
            Self::Listed(openings) => board.copy_from(&openings[below(rng, openings.len())]),
            Self::Random { stones, area } => {
                board.clear();
                while board.moves().len() < *stones {
                    if !add_quiet_stone(board, area, rng) {
                        board.clear();
                    }
                }
            }
        }
    }
}

/// A short opening that a search finds level, or the nearest to that among many.
fn balanced(rule: Rule, size: Size, rng: &mut Rng) -> Board {
    let mut nearest = (f32::INFINITY, Board::new(rule, size));
    for _ in 0..MOST_ATTEMPTS {
        let Some(board) = cluster(rule, size, rng) else { continue };
        // Each search is longer than the one before, and sees only what that one let through.
        let mut worst = 0.0;
        for (stage, (nodes, most)) in LEVEL.into_iter().enumerate() {
            let value = match nodes {
                0 => evaluate(board.position()).expect("the game goes on"),
                _ => analyse(&board, Request::DEEPEST, &mut Budget::of_nodes(nodes)).value,
            };
            if value.abs() > most {
                worst = value.abs() + (LEVEL.len() - stage) as f32;
                break;
            }
        }
        if worst == 0.0 {
            return board;
        }
        if worst < nearest.0 {
            nearest = (worst, board);
        }
    }
    nearest.1
}

fn cluster_stones(rule: Rule) -> RangeInclusive<usize> {
    if rule.has_shapes() { 3..=7 } else { 1..=rule.row_length() }
}

/// A few quiet stones, ending with a whole turn, in a square somewhere off the edge.
fn cluster(rule: Rule, size: Size, rng: &mut Rng) -> Option<Board> {
    let side = size.side().min(5 + below(rng, 3));
    let margin = (size.side() - side) / 4;
    let mut span = || {
        let first = margin + below(rng, size.side() - side - 2 * margin + 1);
        first..first + side
    };
    let (rows, cols) = (span(), span());
    let area = rows.flat_map(|row| cols.clone().map(move |col| size.at(row, col))).collect();
    let stones = cluster_stones(rule).start() + below(rng, cluster_stones(rule).count());
    let mut board = Board::new(rule, size);
    while board.moves().len() < stones || board.turn().stones_left < rule.stones_per_turn() {
        add_quiet_stone(&mut board, &area, rng).then_some(())?;
    }
    Some(board)
}

/// False if every legal point of `area` threatens to win or ends the game.
fn add_quiet_stone(board: &mut Board, area: &Bits, rng: &mut Rng) -> bool {
    let (rule, color) = (board.rule(), board.turn().color);
    let mut untried = board.legal() & *area;
    while let Some(point) = untried.choose(rng) {
        board.play(point).expect("the point is legal");
        let threats =
            board.stones().windows(rule.goal(color), color, rule.stones_per_turn().into());
        if threats.is_none() && !board.is_over() {
            return true;
        }
        board.undo();
        untried.remove(point);
    }
    false
}
