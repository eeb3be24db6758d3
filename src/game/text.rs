//! A board drawn as text.

use std::fmt::{self, Write};

use super::{Board, Outcome};
use crate::game::Color;

/// `X` is black, `O` white and `#` forbidden for Black; the last move is in brackets.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.size();
        let letters: String = ('a'..).take(size.side()).flat_map(|letter| [' ', letter]).collect();
        let fouls = self.fouls();
        writeln!(f, "  {letters}")?;
        for row in 0..size.side() {
            let rank = size.side() - row;
            write!(f, "{rank:2}")?;
            let mut gap = ' ';
            for point in (0..size.side()).map(|col| size.at(row, col)) {
                let is_last = self.moves().last() == Some(&point.into());
                f.write_char(if is_last { '[' } else { gap })?;
                f.write_char(match self.stones().color_at(point) {
                    Some(Color::Black) => 'X',
                    Some(Color::White) => 'O',
                    None if fouls.iter().any(|&(foul, _)| foul == point) => '#',
                    None => '.',
                })?;
                gap = if is_last { ']' } else { ' ' };
            }
            writeln!(f, "{gap}{rank}")?;
        }
        writeln!(f, "  {letters}")?;
        write!(f, "{}: {}", self.rule().name(), self.status())
    }
}

impl Board {
    /// Who is to move, or how the game ended.
    fn status(&self) -> String {
        let mover = self.turn().color.name();
        match self.outcome() {
            Some(Outcome::Win(color)) => format!("{} wins", color.name()),
            Some(Outcome::Draw) => "draw".into(),
            None if self.turn().stones_left > 1 => format!("{mover} to move, two stones"),
            None => format!("{mover} to move"),
        }
    }
}
