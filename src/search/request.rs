//! What is asked of a search, and the candidates that it answers with.

use super::alphabeta::WIN;
use super::table::Table;
use crate::eval::{MOST_SCORE, Network, is_proof, value_of};
use crate::game::{Board, Color, Turn};
use crate::grid::{Bits, Point, Symmetry};
use crate::runtime::InvalidInput;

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

/// Receives the candidates of each finished depth, that depth, and the nodes used.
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
