//! Short openings that a search finds level.

use std::iter;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::quiet::add_quiet_stone;
use crate::eval::evaluate;
use crate::exact::can_force_win;
use crate::game::{Board, Rule, Setting};
use crate::runtime::{Budget, Rng, below, scramble};
use crate::search::{Request, analyse};

/// The nodes of each search that judges an opening, and how far from level it may find it. No
/// nodes stand for the static value.
pub(super) type Checks = [(u64, f32); 3];
pub(super) const CAREFUL: Checks = [(0, 0.25), (1_500, 0.2), (8_000, 0.15)];
pub(super) const QUICK: Checks = [(0, 0.2), (50, 0.15), (400, 0.1)];
const MOST_ATTEMPTS: usize = 300;
/// One opening in so many is kept for matches.
const MATCH_SHARE: u64 = 4;
/// A smaller board has too few level openings to divide them.
const LEAST_AREA_TO_DIVIDE: usize = 25;
/// The nodes in which a win with short rows is looked for.
const EXACT_NODES: u64 = 1_500;
/// On this board draws are too rare to look for at the start of each game.
static DRAWS_6X6: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("draws_6x6.txt").lines().collect());

/// What an opening is for. No position is both for training and for matches, whatever the seeds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Training,
    Match,
    Any,
}

impl Purpose {
    pub const ALL: [Self; 3] = [Self::Training, Self::Match, Self::Any];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Training => "training",
            Self::Match => "match",
            Self::Any => "any",
        }
    }

    pub(super) fn allows(self, board: &Board) -> bool {
        let is_for_matches = scramble(board.position().canonical_key()).is_multiple_of(MATCH_SHARE);
        let is_divided = self != Self::Any && board.size().area() >= LEAST_AREA_TO_DIVIDE;
        !is_divided || is_for_matches == (self == Self::Match)
    }
}

/// An opening that passes the `checks`, or the nearest to that among many.
pub(super) fn find(setting: Setting, purpose: Purpose, checks: &Checks, rng: &mut Rng) -> Board {
    if (setting.rule, setting.size.side()) == (Rule::FourInARow, 6) {
        let mut drawn =
            iter::repeat_with(|| replayed(setting, DRAWS_6X6[below(rng, DRAWS_6X6.len())]));
        return drawn.find(|board| purpose.allows(board)).expect("there is no end");
    }
    let mut nearest = (f32::INFINITY, setting.empty_board());
    let attempts =
        iter::repeat_with(|| cluster(setting, rng)).take(MOST_ATTEMPTS * MATCH_SHARE as usize);
    for board in attempts.flatten().filter(|board| purpose.allows(board)).take(MOST_ATTEMPTS) {
        let distance = match setting.rule.has_shapes() {
            true => distance_from_level(&board, checks),
            false => f32::from(is_won(&board)),
        };
        if distance == 0.0 {
            return board;
        }
        if distance < nearest.0 {
            nearest = (distance, board);
        }
    }
    nearest.1
}

fn replayed(setting: Setting, moves: &str) -> Board {
    let mut board = setting.empty_board();
    for name in moves.split(' ') {
        board.play(setting.size.parse(name).expect("a point")).expect("a legal move");
    }
    board
}

/// 0 if it passes. Each search is longer than the one before, and sees only what that let through.
fn distance_from_level(board: &Board, checks: &Checks) -> f32 {
    for (stage, &(nodes, most)) in checks.iter().enumerate() {
        let value = match nodes {
            0 => evaluate(board.position(), None).expect("the game goes on"),
            _ => analyse(board, Request::DEEPEST, &mut Budget::of_nodes(nodes)).value,
        };
        if value.abs() > most {
            return value.abs() + (checks.len() - stage) as f32;
        }
    }
    0.0
}

/// Whether either side is soon proven to win. Short rows have no network to say more.
fn is_won(board: &Board) -> bool {
    let (mover, budget) = (board.turn().color, &mut Budget::of_nodes(EXACT_NODES));
    [mover, !mover].into_iter().any(|color| can_force_win(board, color, budget) == Some(true))
}

pub(super) fn cluster_stones(Setting { rule, size }: Setting) -> RangeInclusive<usize> {
    if rule.has_shapes() { 3..=7 } else { (size.area() / 9).min(3)..=(size.area() / 4).min(8) }
}

/// A few quiet stones, ending with a whole turn, in a square somewhere off the edge.
fn cluster(setting: Setting, rng: &mut Rng) -> Option<Board> {
    let Setting { rule, size } = setting;
    let side = size.side().min(5 + below(rng, 3));
    let margin = (size.side() - side) / 4;
    let mut span = || {
        let first = margin + below(rng, size.side() - side - 2 * margin + 1);
        first..first + side
    };
    let (rows, cols) = (span(), span());
    let area = rows.flat_map(|row| cols.clone().map(move |col| size.at(row, col))).collect();
    let stones = cluster_stones(setting).start() + below(rng, cluster_stones(setting).count());
    let mut board = setting.empty_board();
    while board.moves().len() < stones || board.turn().stones_left < rule.stones_per_turn() {
        add_quiet_stone(&mut board, &area, rng).then_some(())?;
    }
    Some(board)
}
