//! A position as the functions of it need it: the stones, the rule, the turn and the latest moves.

use crate::game::{Color, Move, Rule, Stones, Turn, renju};
use crate::grid::{Bits, Lanes, Point, Set, Symmetry, cells, with_lanes};
use crate::runtime::scramble;

/// A board's, or that of a bare grid with no moves.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub stones: &'a Stones,
    pub rule: Rule,
    pub turn: Turn,
    pub moves: &'a [Move],
}

/// A stone's term in the hashes that searches keep up move by move.
#[inline(always)]
pub const fn stone_key(color: Color, point: Point) -> u64 {
    scramble((2 * point.index() + color as usize) as u64)
}

impl Position<'_> {
    /// A hash of the rule, the stones and the turn.
    pub fn key(&self) -> u64 {
        let (size, Turn { color, stones_left }) = (self.stones.size(), self.turn);
        let header = [self.rule as u8, size.side() as u8, color as u8, stones_left];
        let words = |color| &self.stones.of(color).0[..size.area().div_ceil(64)];
        let start = scramble(u32::from_le_bytes(header).into());
        Color::ALL.into_iter().flat_map(words).fold(start, |key, word| scramble(key ^ word))
    }

    /// Like [`Self::key`], but the same under all eight symmetries.
    pub fn canonical_key(&self) -> u64 {
        let key = |symmetry| Position { stones: &self.stones.transformed(symmetry), ..*self }.key();
        Symmetry::all().map(key).fold(u64::MAX, u64::min)
    }

    /// Black's forbidden points, whoever is to move; none outside Renju.
    #[inline(always)]
    pub fn forbidden<L: Lanes>(&self, lanes: L) -> L::Set {
        match self.rule.has_fouls() {
            true => renju::forbidden(lanes, self.stones),
            false => lanes.none(),
        }
    }

    /// Those of `points` that are not forbidden for the mover.
    pub fn allowed(&self, points: Bits) -> Bits {
        match self.rule.restricts(self.turn.color) && !points.is_empty() {
            true => points - renju::forbidden_points(self.stones),
            false => points,
        }
    }

    /// The mover's legal points, if nobody has won.
    pub fn open_points(&self) -> Bits {
        self.allowed(self.stones.empty_points())
    }

    /// How many stones are placed until the opponent's next turn is over.
    pub fn stones_in_round(&self) -> i32 {
        (self.turn.stones_left + self.rule.stones_per_turn()).into()
    }

    pub fn write_legal(&self, out: &mut [bool]) {
        with_lanes!(self.stones.size(), lanes => {
            let restricted = self.rule.restricts(self.turn.color);
            let forbidden = if restricted { self.forbidden(lanes) } else { lanes.none() };
            cells::write(lanes, &self.legal(lanes, forbidden).bits(), out);
        });
    }

    /// The legal points, given [`Self::forbidden`].
    #[inline(always)]
    pub fn legal<L: Lanes>(&self, lanes: L, forbidden: L::Set) -> L::Set {
        for color in Color::ALL {
            if self.stones.has_won(lanes, self.rule.goal(color), color) {
                return lanes.none();
            }
        }
        match self.rule.restricts(self.turn.color) {
            true => self.stones.empty(lanes) - forbidden,
            false => self.stones.empty(lanes),
        }
    }
}
