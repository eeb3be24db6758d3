//! From a board to a race. Where overlines, blocked rows or fouls count, a race cannot tell the
//! whole truth, but one that gives a side the benefit of every doubt bounds what that side can do.

use super::layout::{Layout, Window};
use super::race::{ATTACKER, DEFENDER, Race, Windows};
use crate::game::{Board, Color, renju};
use crate::grid::Bits;

/// Whether a colour would win by filling a window.
#[derive(PartialEq, PartialOrd)]
enum Prospect {
    Never,
    /// The stones that come to its ends will decide.
    Perhaps,
    Surely,
}

impl Window {
    fn prospect(&self, board: &Board, color: Color) -> Prospect {
        let goal = board.rule().goal(color);
        // Whether the row is spoilt, if each empty end may or may not be taken to hold any stone.
        let is_spoilt = |empty_counts: bool| {
            let holds = |color: Color| {
                let stone_at = |end| board.stones().color_at(end);
                self.ends.map(|end| {
                    end.is_some_and(|end| {
                        stone_at(end).map_or(empty_counts, |stone| stone == color)
                    })
                })
            };
            goal.is_exact() && holds(color).contains(&true)
                || goal.can_be_blocked() && holds(!color) == [true; 2]
        };
        if !self.is_open(board, color) || is_spoilt(false) {
            Prospect::Never
        } else if is_spoilt(true) {
            Prospect::Perhaps
        } else {
            Prospect::Surely
        }
    }
}

impl Layout {
    /// The race in which `favoured` does at least as well as on `board`. Its windows count if they
    /// might win, and its opponent's only if they must. `None` if no race is sure to do so.
    pub fn race<const N: usize>(
        &self,
        board: &Board,
        attacker: Color,
        favoured: Color,
    ) -> Option<Race<N>> {
        let empty = board.stones().empty_points();
        let fouls = self.possible_fouls(board, empty);
        if board.rule().restricts(!favoured) {
            return self.restricted_race(board, attacker, favoured, empty - fouls);
        }
        // A defender with forbidden points might draw by running out of legal ones.
        let is_sound = favoured == attacker || fouls.is_empty();
        self.restricted_race(board, attacker, favoured, empty).filter(|_| is_sound)
    }

    /// In Renju, the race in which Black only blocks White, and only on `points`.
    pub fn blocking_race<const N: usize>(&self, board: &Board, points: Bits) -> Option<Race<N>> {
        Some(self.restricted_race(board, Color::White, Color::White, points)?.only_blocking())
    }

    /// [`Self::race`], if `favoured` already has every empty point that is not `contested`.
    fn restricted_race<const N: usize>(
        &self,
        board: &Board,
        attacker: Color,
        favoured: Color,
        contested: Bits,
    ) -> Option<Race<N>> {
        let side = |color| if color == attacker { ATTACKER } else { DEFENDER };
        let (mut sides, conceded) = ([Windows::NONE; 2], board.stones().empty_points() - contested);
        for (number, window) in self.windows.iter().enumerate() {
            let gaps = || (window.points & contested).len();
            if window.prospect(board, favoured) >= Prospect::Perhaps {
                sides[side(favoured)].insert(number, Some(gaps()).filter(|&gaps| gaps > 0)?);
            }
            if window.prospect(board, !favoured) == Prospect::Surely
                && (window.points & conceded).is_empty()
            {
                sides[side(!favoured)].insert(number, gaps());
            }
        }
        let (mover, stones_left) = (side(board.turn().color), board.turn().stones_left);
        Some(Race { sides, empty: self.numbers(contested), mover, stones_left })
    }

    /// Those of `points` that may ever be forbidden, if Black plays nowhere else. A foul takes
    /// three black stones in windows of two directions, or four in each of two windows.
    pub fn possible_fouls(&self, board: &Board, points: Bits) -> Bits {
        if !board.rule().has_fouls() {
            return Bits::EMPTY;
        }
        // One window is enough at the end of an overline that was set up.
        let mut fouls = renju::forbidden_points(board.stones());
        let (mut threes, mut fours) = ([Bits::EMPTY; 4], Bits::EMPTY);
        for window in self.windows.iter().filter(|window| window.is_open(board, Color::Black)) {
            let stones = (window.points & (points | *board.stones().of(Color::Black))).len();
            if stones >= 3 {
                threes[window.direction] = threes[window.direction] | window.points;
            }
            if stones >= 4 {
                (fours, fouls) = (fours | window.points, fouls | fours & window.points);
            }
        }
        let [a, b, c, d] = threes;
        (fouls | a & b | c & d | (a | b) & (c | d)) & points
    }
}
