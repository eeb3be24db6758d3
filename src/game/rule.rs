//! The rules, each described by its parts: the row that wins, the turn order and the fouls.

use crate::game::Color;
use crate::grid::Size;
use crate::runtime::InvalidInput;

/// A rule's number is part of every board's key, so new rules go at the end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Freestyle,
    Standard,
    Renju,
    Caro,
    Connect6,
    ThreeInARow,
    FourInARow,
}

/// The row that wins for one colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Goal {
    length: u8,
    is_exact: bool,
    can_be_blocked: bool,
}

/// Who places the next stone, and how many they place before the other side moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Turn {
    pub color: Color,
    pub stones_left: u8,
}

struct Parts {
    name: &'static str,
    usual_side: u8,
    /// Black's and White's.
    goals: [Goal; 2],
    /// Black's first turn is always one stone.
    stones_per_turn: u8,
    /// Whether Black has Renju's forbidden points.
    has_fouls: bool,
}

/// In the order of [`Rule`].
const PARTS: [Parts; Rule::ALL.len()] = {
    const fn symmetric(name: &'static str, usual_side: u8, goal: Goal) -> Parts {
        Parts { name, usual_side, goals: [goal; 2], stones_per_turn: 1, has_fouls: false }
    }
    [
        symmetric("freestyle", 15, Goal::at_least(5)),
        symmetric("standard", 15, Goal::EXACTLY_FIVE),
        Parts {
            goals: [Goal::EXACTLY_FIVE, Goal::at_least(5)],
            has_fouls: true,
            ..symmetric("renju", 15, Goal::EXACTLY_FIVE)
        },
        symmetric("caro", 15, Goal { can_be_blocked: true, ..Goal::EXACTLY_FIVE }),
        Parts { stones_per_turn: 2, ..symmetric("connect6", 19, Goal::at_least(6)) },
        symmetric("three_in_a_row", 3, Goal::at_least(3)),
        symmetric("four_in_a_row", 6, Goal::at_least(4)),
    ]
};

// The kernels for rows of six are also those for turns of two stones.
const _: () = {
    let mut index = 0;
    while index < PARTS.len() {
        assert!((PARTS[index].goals[0].length() == 6) == (PARTS[index].stones_per_turn == 2));
        index += 1;
    }
};

impl Turn {
    pub const FIRST: Self = Self { color: Color::Black, stones_left: 1 };
}

impl Goal {
    pub const EXACTLY_FIVE: Self = Self { is_exact: true, ..Self::at_least(5) };

    pub const fn at_least(length: u8) -> Self {
        Self { length, is_exact: false, can_be_blocked: false }
    }

    pub const fn length(self) -> usize {
        self.length as usize
    }

    /// Whether a longer row fails to win. Only rows of five are exact.
    pub const fn is_exact(self) -> bool {
        self.is_exact
    }

    /// Whether a row between two opposing stones fails to win. The edge does not block.
    pub const fn can_be_blocked(self) -> bool {
        self.can_be_blocked
    }
}

impl Rule {
    pub const ALL: [Self; 7] = [
        Self::Freestyle,
        Self::Standard,
        Self::Renju,
        Self::Caro,
        Self::Connect6,
        Self::ThreeInARow,
        Self::FourInARow,
    ];

    #[inline(always)]
    const fn parts(self) -> &'static Parts {
        &(&PARTS)[self as usize]
    }

    pub const fn name(self) -> &'static str {
        self.parts().name
    }

    #[inline(always)]
    pub const fn goal(self, color: Color) -> Goal {
        self.parts().goals[color as usize]
    }

    /// The stones in a winning row, which are as many for both colours.
    #[inline(always)]
    pub const fn row_length(self) -> usize {
        self.goal(Color::Black).length()
    }

    /// Whether Black has forbidden points.
    #[inline(always)]
    pub const fn has_fouls(self) -> bool {
        self.parts().has_fouls
    }

    /// Whether `color` has forbidden points.
    #[inline(always)]
    pub const fn restricts(self, color: Color) -> bool {
        self.has_fouls() && matches!(color, Color::Black)
    }

    #[inline(always)]
    pub const fn stones_per_turn(self) -> u8 {
        self.parts().stones_per_turn
    }

    /// Shapes, and the solver and the network that read them, are defined for rows of five and six.
    #[inline(always)]
    pub const fn has_shapes(self) -> bool {
        self.row_length() >= 5
    }

    /// Refuses `what` under a rule that has no shapes.
    pub fn check_shapes(self, what: &str) -> Result<(), InvalidInput> {
        if self.has_shapes() {
            return Ok(());
        }
        Err(InvalidInput(format!(
            "{what} needs the shapes of a rule with rows of five or six, and {} has none",
            self.name()
        )))
    }

    /// The board of the given side, or the rule's usual one.
    pub fn size(self, side: Option<i64>) -> Result<Size, InvalidInput> {
        let (side, least) = (side.unwrap_or(self.parts().usual_side.into()), self.row_length());
        Size::new(side).ok().filter(|size| size.side() >= least).ok_or_else(|| {
            let range = format!("the board size must be from {least} to {}, not {side}", Size::MAX);
            InvalidInput(match side < least as i64 {
                true => format!("{range}: {} needs rows of at least {least}", self.name()),
                false => range,
            })
        })
    }

    #[inline]
    pub fn turn_after(self, turn: Turn) -> Turn {
        match turn.stones_left {
            1 => Turn { color: !turn.color, stones_left: self.stones_per_turn() },
            left => Turn { stones_left: left - 1, ..turn },
        }
    }

    pub fn turn_before(self, turn: Turn) -> Turn {
        if turn.stones_left == self.stones_per_turn() {
            Turn { color: !turn.color, stones_left: 1 }
        } else {
            Turn { stones_left: turn.stones_left + 1, ..turn }
        }
    }

    pub fn turn_with(self, color: Color, stones_left: i64) -> Result<Turn, InvalidInput> {
        if (1..=self.stones_per_turn().into()).contains(&stones_left) {
            return Ok(Turn { color, stones_left: stones_left as u8 });
        }
        Err(InvalidInput(format!(
            "a turn of {} cannot have {stones_left} stones left",
            self.name()
        )))
    }

    /// The turn in a position that has no move list. Without `to_move`, the stone counts must be
    /// ones that play can reach.
    pub fn turn_from_counts(
        self,
        [black, white]: [usize; 2],
        to_move: Option<Color>,
    ) -> Result<Turn, InvalidInput> {
        let total = black + white;
        // Turns of two run B WW BB WW, so Black owns the stones numbered 0 and 3 of every four.
        let (next, black_in_play) = match self.stones_per_turn() {
            1 => (total % 2, total.div_ceil(2)),
            _ => (total.div_ceil(2) % 2, total.div_ceil(4) + total / 4),
        };
        let inferred = (black == black_in_play).then_some(Color::ALL[next]);
        let color = to_move.or(inferred).ok_or_else(|| {
            InvalidInput(format!(
                "{black} black and {white} white stones do not say whose move it is; pass to_move"
            ))
        })?;
        // In play, the counts are equal exactly when one stone of the turn is left.
        let stones_left = if black == white { 1 } else { self.stones_per_turn() };
        Ok(Turn { color, stones_left })
    }
}
