//! A game in progress: playing, undoing, the outcome and the legal moves.

use crate::game::renju::{self, Foul, Fouls};
use crate::game::{Color, Move, Position, Rule, Stones, Turn};
use crate::grid::cells::{self, Cell};
use crate::grid::{Bits, Geometry, Lanes, Name, Point, Set, Size, Symmetry, with_lanes};
use crate::runtime::{InvalidInput, Rng};

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum IllegalMove {
    #[error("{0} is already occupied")]
    Occupied(Name),
    #[error("{0} is forbidden for black: {1}")]
    Forbidden(Name, Foul),
    #[error("{0} cannot be played: the game is over")]
    GameOver(Name),
    #[error("cannot pass: the game is over")]
    LatePass,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Win(Color),
    /// The side to move has no legal point.
    Draw,
}

/// A start, which may be set up, and the moves since. Boards are equal when their positions are,
/// whatever moves led to them.
#[derive(Debug, Clone)]
pub struct Board {
    stones: Stones,
    /// The points that the side to move may not play. Only Renju touches this memory.
    forbidden: Bits,
    rule: Rule,
    turn: Turn,
    outcome: Option<Outcome>,
    moves: Vec<Move>,
}

impl Board {
    pub const fn new(rule: Rule, size: Size) -> Self {
        Self {
            stones: Stones::new(size),
            forbidden: Bits::EMPTY,
            rule,
            turn: Turn::FIRST,
            outcome: None,
            moves: Vec::new(),
        }
    }

    /// A position that is set up rather than played: it has no moves to undo.
    pub fn from_stones(rule: Rule, stones: Stones, turn: Turn) -> Result<Self, InvalidInput> {
        let winner = stones.winner(rule)?;
        let mut board = Self { stones, turn, ..Self::new(rule, stones.size()) };
        board.settle(winner);
        Ok(board)
    }

    pub const fn rule(&self) -> Rule {
        self.rule
    }

    pub const fn size(&self) -> Size {
        self.stones.size()
    }

    pub const fn stones(&self) -> &Stones {
        &self.stones
    }

    pub const fn turn(&self) -> Turn {
        self.turn
    }

    pub const fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    pub const fn is_over(&self) -> bool {
        self.outcome.is_some()
    }

    pub const fn winner(&self) -> Option<Color> {
        match self.outcome {
            Some(Outcome::Win(color)) => Some(color),
            _ => None,
        }
    }

    /// 1 if `color` has won, -1 if it has lost, and otherwise 0.
    pub fn result_for(&self, color: Color) -> f32 {
        self.winner().map_or(0, |winner| winner.sign() * color.sign()).into()
    }

    /// The stones of the rows that won the game.
    pub fn winning_line(&self) -> Bits {
        let Some(color) = self.winner() else { return Bits::EMPTY };
        let goal = self.rule.goal(color);
        let starts = self.stones.windows(goal, color, 0).expect("the winner has a row");
        let rows = Geometry::of(self.size()).axes.iter().zip(&starts).flat_map(|(axis, starts)| {
            starts.iter().flat_map(move |start| axis.stretch(start, goal.length()))
        });
        rows.collect()
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The board before its first move.
    pub fn start(&self) -> Self {
        let mut start = Self { moves: Vec::new(), ..*self };
        if !self.moves.is_empty() {
            self.moves.iter().rev().for_each(|&last| start.take_back(last));
            start.settle(None);
        }
        start
    }

    /// Whether the moves alone give this position, with nothing set up.
    pub fn is_played_from_empty(&self) -> bool {
        self.start() == Self::new(self.rule, self.size())
    }

    #[inline(always)]
    pub fn position(&self) -> Position<'_> {
        Position { stones: &self.stones, rule: self.rule, turn: self.turn, moves: &self.moves }
    }

    /// Black's forbidden points, where they had to be found anyway.
    #[inline(always)]
    pub fn known_forbidden(&self) -> Option<&Bits> {
        (self.rule.restricts(self.turn.color) && !self.is_over()).then_some(&self.forbidden)
    }

    /// A hash of everything that equality compares.
    pub fn key(&self) -> u64 {
        self.position().key()
    }

    #[inline(always)]
    pub fn legal_set<L: Lanes>(&self, lanes: L) -> L::Set {
        if self.is_over() { lanes.none() } else { self.open_points(lanes) }
    }

    pub fn legal(&self) -> Bits {
        with_lanes!(self.size(), lanes => self.legal_set(lanes).bits())
    }

    pub fn write_legal<T: Cell>(&self, out: &mut [T]) {
        with_lanes!(self.size(), lanes => cells::write(lanes, &self.legal_set(lanes).bits(), out));
    }

    pub fn random_move(&self, rng: &mut Rng) -> Option<Point> {
        with_lanes!(self.size(), lanes => self.legal_set(lanes).bits().choose(rng))
    }

    /// Black's forbidden points, whoever is to move; none outside Renju.
    pub fn fouls(&self) -> Vec<(Point, Foul)> {
        if !self.rule.has_fouls() {
            return Vec::new();
        }
        let fouls = Fouls::of(&self.stones);
        self.size().points().filter_map(|point| Some((point, fouls.at(point)?))).collect()
    }

    #[inline(always)]
    pub fn check(&self, point: Point) -> Result<(), IllegalMove> {
        let is_forbidden = self.rule.has_fouls() && self.forbidden.contains(point);
        if self.is_over() || self.stones.is_occupied(point) || is_forbidden {
            return Err(self.objection(point));
        }
        Ok(())
    }

    #[cold]
    fn objection(&self, point: Point) -> IllegalMove {
        let name = self.size().name(point);
        if self.is_over() {
            return IllegalMove::GameOver(name);
        }
        match Fouls::of(&self.stones).at(point) {
            Some(foul) => IllegalMove::Forbidden(name, foul),
            None => IllegalMove::Occupied(name),
        }
    }

    /// Places a stone for the side to move. A refused move changes nothing.
    pub fn play(&mut self, point: Point) -> Result<(), IllegalMove> {
        with_lanes!(self.size(), lanes => self.play_in(lanes, point))
    }

    /// [`Self::play`], for a caller that is a kernel already.
    #[inline(always)]
    pub fn play_in<L: Lanes>(&mut self, lanes: L, point: Point) -> Result<(), IllegalMove> {
        self.check(point)?;
        let color = self.turn.color;
        self.moves.push(point.into());
        self.stones.place_in(lanes, point, color);
        self.turn = self.rule.turn_after(self.turn);
        let won = self.stones.has_won(lanes, self.rule.goal(color), color);
        self.settle_in(lanes, won.then_some(color));
        Ok(())
    }

    /// Plays points that are known to be legal in turn, and judges only the last position.
    pub fn play_known(&mut self, line: &[Point]) {
        with_lanes!(self.size(), lanes => {
            let mut last = None;
            for &point in line {
                last = Some(self.turn.color);
                self.moves.push(point.into());
                self.stones.place_in(lanes, point, self.turn.color);
                self.turn = self.rule.turn_after(self.turn);
            }
            let Some(color) = last else { return };
            let won = self.stones.has_won(lanes, self.rule.goal(color), color);
            self.settle_in(lanes, won.then_some(color));
        });
    }

    /// Places a stone or passes. A refused move changes nothing.
    pub fn make(&mut self, next: Move) -> Result<(), IllegalMove> {
        match next.point() {
            Some(point) => return self.play(point),
            None if self.is_over() => return Err(IllegalMove::LatePass),
            None => {}
        }
        self.moves.push(next);
        self.turn = self.rule.turn_after(self.turn);
        self.settle(None);
        Ok(())
    }

    /// The board after a stone on `point`, which must be legal.
    pub fn after(&self, point: Point) -> Self {
        let mut next = self.clone();
        next.play(point).expect("the point is legal");
        next
    }

    /// Takes back the last move, if there is one.
    pub fn undo(&mut self) -> Option<Move> {
        let last = self.moves.pop()?;
        self.take_back(last);
        self.settle(None);
        Some(last)
    }

    /// Empties the board, keeping its memory.
    pub fn clear(&mut self) {
        self.copy_from(&Self::new(self.rule, self.size()));
    }

    /// Becomes a copy of `other`, keeping its memory.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        let mut moves = std::mem::take(&mut self.moves);
        moves.clone_from(&other.moves);
        *self = Self { moves, ..*other };
    }

    /// The same game, moves included, under a symmetry.
    pub fn transformed(&self, symmetry: Symmetry) -> Self {
        let table = symmetry.table(self.size());
        let turned = |one: &Move| one.map(|point| table[point.index()]);
        Self {
            stones: self.stones.transformed(symmetry),
            forbidden: symmetry.apply_to_all(self.size(), &self.forbidden),
            moves: self.moves.iter().map(turned).collect(),
            ..*self
        }
    }

    fn take_back(&mut self, last: Move) {
        if let Some(point) = last.point() {
            self.stones.remove(point);
        }
        self.turn = self.rule.turn_before(self.turn);
    }

    fn settle(&mut self, winner: Option<Color>) {
        with_lanes!(self.size(), lanes => self.settle_in(lanes, winner));
    }

    /// Brings what follows from the stones and the turn up to date.
    #[inline(always)]
    fn settle_in<L: Lanes>(&mut self, lanes: L, winner: Option<Color>) {
        if self.rule.has_fouls() {
            // A stone can change a verdict anywhere on the board, so none is kept.
            let forbidden = match self.rule.restricts(self.turn.color) {
                true => renju::forbidden(lanes, &self.stones),
                false => lanes.none(),
            };
            forbidden.store(&mut self.forbidden);
        }
        self.outcome = match winner {
            Some(color) => Some(Outcome::Win(color)),
            None if self.open_points(lanes).any() => None,
            None => Some(Outcome::Draw),
        };
    }

    #[inline(always)]
    fn open_points<L: Lanes>(&self, lanes: L) -> L::Set {
        match self.rule.has_fouls() {
            true => self.stones.empty(lanes) - lanes.load(&self.forbidden),
            false => self.stones.empty(lanes),
        }
    }
}

impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        (self.rule, self.turn, &self.stones) == (other.rule, other.turn, &other.stones)
    }
}
