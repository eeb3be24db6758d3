//! Stored games, replayed once under the rules: that checks them, and leaves little to do for each
//! sample.

use std::ops::Range;

use crate::game::{Board, Color, Move, Rule, Stones, Turn};
use crate::grid::{Point, Size};
use crate::runtime::InvalidInput;

/// How far the sum of a policy's shares may be from 1 and still count as 1: half a stored step.
pub(super) const SHARE_SLACK: f32 = 0.5 / super::labels::SHARE_STEPS as f32;

/// Lists stored end to end: list `i` is `items[offsets[i]..offsets[i + 1]]`.
#[derive(Clone, Copy)]
pub struct Lists<'a, T> {
    pub offsets: &'a [i32],
    pub items: &'a [T],
}

/// The columns of a shard. None of their contents is trusted.
pub struct Columns<'a> {
    pub numbers: &'a [i64],
    /// Black's, or NaN if it is unknown.
    pub results: &'a [f32],
    pub moves: Lists<'a, u16>,
    /// Black's and White's.
    pub start_stones: [Lists<'a, u16>; 2],
    pub start_movers: &'a [i8],
    pub start_stones_left: &'a [u8],
    pub plies: Lists<'a, u16>,
    /// These three have an entry for each of the plies' items.
    pub values: &'a [f32],
    pub actions: Lists<'a, u16>,
    pub shares: Lists<'a, f32>,
}

pub(super) struct Game {
    pub result: Option<i8>,
    pub moves: Range<u32>,
    /// Where its stones begin in each of [`Games::stones`].
    pub first_stones: [u32; 2],
}

/// A labelled position. It lies within one cache line.
#[repr(align(32))]
pub(super) struct Label {
    pub game: u32,
    pub ply: u16,
    pub turn: Turn,
    /// How many of the game's black and white stones are on the board.
    pub stones: [u16; 2],
    pub value: f32,
    pub policy: Range<u32>,
    pub barred: Range<u32>,
}

/// Games of one rule and size, whose moves are legal and whose labels are possible.
pub struct Games {
    pub(super) rule: Rule,
    pub(super) size: Size,
    pub(super) games: Vec<Game>,
    pub(super) labels: Vec<Label>,
    pub(super) moves: Vec<Move>,
    /// For each colour, each game's stones: those that were set up, then those that were played.
    pub(super) stones: [Vec<Point>; 2],
    pub(super) policies: Vec<(Point, f32)>,
    /// The empty points that may not be played: forbidden ones, or all once the game is over.
    pub(super) barred: Vec<Point>,
    has_set_up: bool,
}

fn refuse<T>(cause: impl ToString) -> Result<T, InvalidInput> {
    Err(InvalidInput(cause.to_string()))
}

fn found<T>(entry: Option<T>) -> Result<T, InvalidInput> {
    entry.map_or_else(|| refuse("the columns do not fit each other"), Ok)
}

/// From `start` to the end of `items`. Arrow's offsets are 32 bits, so these fit.
fn since<T>(start: usize, items: &[T]) -> Range<u32> {
    start as u32..items.len() as u32
}

impl<'a, T> Lists<'a, T> {
    fn span(&self, index: usize) -> Result<Range<usize>, InvalidInput> {
        let offset = |index| usize::try_from(*self.offsets.get(index)?).ok();
        Ok(found(offset(index))?..found(offset(index + 1))?)
    }

    fn get(&self, index: usize) -> Result<&'a [T], InvalidInput> {
        found(self.items.get(self.span(index)?))
    }
}

impl Games {
    pub fn new(rule: Rule, size: Size, columns: &Columns<'_>) -> Result<Self, InvalidInput> {
        let moves = columns.moves.items.len();
        let mut games = Self {
            rule,
            size,
            games: Vec::with_capacity(columns.numbers.len()),
            labels: Vec::with_capacity(columns.values.len()),
            moves: Vec::with_capacity(moves),
            stones: Color::ALL.map(|_| Vec::with_capacity(moves / 2 + columns.numbers.len())),
            policies: Vec::with_capacity(columns.actions.items.len()),
            barred: Vec::new(),
            has_set_up: false,
        };
        let mut board = Board::new(rule, size);
        for (row, number) in columns.numbers.iter().enumerate() {
            let located = |error| InvalidInput(format!("game {number}: {error}"));
            games.add_game(columns, row, &mut board).map_err(located)?;
        }
        Ok(games)
    }

    pub const fn setting(&self) -> (Rule, Size) {
        (self.rule, self.size)
    }

    /// Whether any game starts from other than the empty board.
    pub const fn has_set_up(&self) -> bool {
        self.has_set_up
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let points = self.stones[0].len() + self.stones[1].len() + self.barred.len();
        size_of_val(&*self.games)
            + size_of_val(&*self.labels)
            + size_of_val(&*self.moves)
            + size_of_val(&*self.policies)
            + points * size_of::<Point>()
    }

    /// `board` is scratch space.
    fn add_game(
        &mut self,
        columns: &Columns<'_>,
        row: usize,
        board: &mut Board,
    ) -> Result<(), InvalidInput> {
        let result = match *found(columns.results.get(row))? {
            result if result.is_nan() => None,
            result @ (-1.0 | 0.0 | 1.0) => Some(result as i8),
            result => return refuse(format!("its result is {result}, not 1, 0 or -1")),
        };
        let (codes, first_move) = (columns.moves.get(row)?, self.moves.len());
        self.games.push(Game {
            result,
            moves: first_move as u32..(first_move + codes.len()) as u32,
            first_stones: [0, 1].map(|color| self.stones[color].len() as u32),
        });
        self.set_up(columns, row, board)?;

        let mut labels = columns.plies.span(row)?.zip(columns.plies.get(row)?).peekable();
        for ply in 0..=codes.len() {
            if let Some((index, &at)) = labels.next_if(|&(_, &at)| usize::from(at) == ply) {
                let located = |error| InvalidInput(format!("after {ply} moves: {error}"));
                self.add_label(columns, index, at, board).map_err(located)?;
            }
            if let Some(&code) = codes.get(ply) {
                let located = |error| InvalidInput(format!("move {}: {error}", ply + 1));
                self.add_move(code, board).map_err(located)?;
            }
        }
        if labels.next().is_some() {
            return refuse("its plies do not rise within its moves");
        }
        match board.winner() {
            Some(winner) if result != Some(winner.sign()) => {
                refuse(format!("{} has a winning row, but its result differs", winner.name()))
            }
            _ => Ok(()),
        }
    }

    fn point(&self, action: u16) -> Result<Point, InvalidInput> {
        self.size.action(action.into()).or_else(refuse)
    }

    fn set_up(
        &mut self,
        columns: &Columns<'_>,
        row: usize,
        board: &mut Board,
    ) -> Result<(), InvalidInput> {
        let mut stones = Stones::new(self.size);
        for (color, lists) in Color::ALL.into_iter().zip(columns.start_stones) {
            for &action in lists.get(row)? {
                let point = self.point(action)?;
                if stones.is_occupied(point) {
                    return refuse(format!("{} is set up twice", self.size.name(point)));
                }
                stones.place(point, color);
                self.stones[color as usize].push(point);
            }
        }
        let sign = *found(columns.start_movers.get(row))?;
        let Some(mover) = Color::from_sign(sign) else {
            return refuse(format!("its first mover is {sign}, not 1 or -1"));
        };
        let stones_left = *found(columns.start_stones_left.get(row))?;
        let turn = self.rule.turn_with(mover, stones_left.into())?;
        board.copy_from(&Board::from_stones(self.rule, stones, turn)?);
        self.has_set_up |= !board.is_played_from_empty();
        Ok(())
    }

    fn add_move(&mut self, code: u16, board: &mut Board) -> Result<(), InvalidInput> {
        let mut next = Move::PASS;
        if code != next.code() {
            let point = self.point(code)?;
            self.stones[board.turn().color as usize].push(point);
            next = point.into();
        }
        self.moves.push(next);
        board.make(next).or_else(refuse)
    }

    fn add_label(
        &mut self,
        columns: &Columns<'_>,
        index: usize,
        ply: u16,
        board: &Board,
    ) -> Result<(), InvalidInput> {
        let value = *found(columns.values.get(index))?;
        // NaN is a value that is unknown.
        if value.abs() > 1.0 {
            return refuse(format!("the value is {value}, not from -1 to 1"));
        }
        let (first_share, first_barred) = (self.policies.len(), self.barred.len());
        let (actions, shares) = (columns.actions.get(index)?, columns.shares.get(index)?);
        found((actions.len() == shares.len()).then_some(()))?;
        let mut unlisted = board.legal();
        self.barred.extend((board.stones().empty_points() - unlisted).iter());
        for (&action, &share) in actions.iter().zip(shares) {
            let point = self.point(action)?;
            if !unlisted.contains(point) {
                return refuse(match board.check(point) {
                    Err(objection) => format!("the policy has an illegal move: {objection}"),
                    Ok(()) => format!("the policy lists {} twice", self.size.name(point)),
                });
            }
            if !(0.0..=1.0 + SHARE_SLACK).contains(&share) {
                return refuse(format!("the policy has a share of {share}"));
            }
            unlisted.remove(point);
            self.policies.push((point, share));
        }
        let total: f32 = shares.iter().sum();
        if total > 1.0 + SHARE_SLACK {
            return refuse(format!("the policy adds up to {total}"));
        }
        let game = self.games.len() - 1;
        let first_stones = self.games[game].first_stones;
        let placed = |color: usize| (self.stones[color].len() as u32 - first_stones[color]) as u16;
        self.labels.push(Label {
            game: game as u32,
            ply,
            turn: board.turn(),
            stones: [0, 1].map(placed),
            value,
            policy: since(first_share, &self.policies),
            barred: since(first_barred, &self.barred),
        });
        Ok(())
    }
}
