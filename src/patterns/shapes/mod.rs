//! The shapes that stones form on a line, and their definitions.
//!
//! A *window* is a stretch of five points (six in Connect6) that would win if filled. A shape's
//! *order* is the most own stones in any window, and its *threats* are the fewest opposing stones
//! that stop a win on the owner's next turn. Windows lie on a line, so one stone stops them all
//! unless two of them have no stopping point in common: two threats are always a pair of windows.

mod counts;
mod fives;
mod line;
mod points;
mod sixes;

pub use counts::{Group, count_shapes, list_shapes};
pub use fives::Windows;
pub use line::line_shape;
pub use points::{Combined, DoubleThreat, ShapeSets, write_point_shapes};

use crate::game::Rule;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Overline,

    Five,
    OpenFour,
    Four,
    OpenThree,
    ClosedThree,
    OpenTwo,
    ClosedTwo,

    Six,
    LiveFive,
    SleepingFive,
    LiveFour,
    SleepingFour,
    LiveThree,
    HazyThree,
    SleepingThree,
    LiveTwo,
    SleepingTwo,
    DeadFive,
    DeadFour,
    DeadThree,
    DeadTwo,
}

/// A shape is the first of its ladder whose definition fits.
#[derive(Clone, Copy)]
enum Definition {
    /// An unbroken row longer than a window.
    Overline,
    /// A window holds at least this many stones.
    Order(usize),
    /// As `Order`, and `within` more stones can reach two threats.
    Open { order: usize, within: usize },
    /// No window, and at least this many stones between the opposing stones or walls.
    Dead(usize),
}

/// The length of the longest ladder.
pub const MOST_SHAPES: usize = 15;

const FIVE_LADDER: [Shape; 8] = {
    use Shape::*;
    [Overline, Five, OpenFour, Four, OpenThree, ClosedThree, OpenTwo, ClosedTwo]
};

const SIX_LADDER: [Shape; MOST_SHAPES] = {
    use Shape::*;
    [
        Overline,
        Six,
        LiveFive,
        SleepingFive,
        LiveFour,
        SleepingFour,
        LiveThree,
        HazyThree,
        SleepingThree,
        LiveTwo,
        SleepingTwo,
        DeadFive,
        DeadFour,
        DeadThree,
        DeadTwo,
    ]
};

impl Shape {
    /// The rule's shapes, strongest first; none for rows shorter than five.
    pub const fn ladder(rule: Rule) -> &'static [Self] {
        match rule.row_length() {
            6 => &SIX_LADDER,
            5 => &FIVE_LADDER,
            _ => &[],
        }
    }

    /// The shape's place in its ladder.
    #[inline(always)]
    pub const fn index(self) -> usize {
        match self as usize {
            number if number < Self::Six as usize => number,
            number => number - Self::Six as usize + 1,
        }
    }

    pub const fn name(self) -> &'static str {
        self.described().0
    }

    /// The stones in the shape's fullest window, or 0 for a shape that no window defines.
    pub const fn order(self) -> usize {
        match self.definition() {
            Definition::Order(order) | Definition::Open { order, .. } => order,
            Definition::Overline | Definition::Dead(_) => 0,
        }
    }

    #[inline(always)]
    const fn definition(self) -> Definition {
        self.described().1
    }

    #[inline(always)]
    const fn described(self) -> (&'static str, Definition) {
        use Definition::{Dead, Order};
        const fn open(order: usize, within: usize) -> Definition {
            Definition::Open { order, within }
        }
        match self {
            Self::Overline => ("overline", Definition::Overline),

            Self::Five => ("five", Order(5)),
            Self::OpenFour => ("open_four", open(4, 0)),
            Self::Four => ("four", Order(4)),
            Self::OpenThree => ("open_three", open(3, 1)),
            Self::ClosedThree => ("closed_three", Order(3)),
            Self::OpenTwo => ("open_two", open(2, 2)),
            Self::ClosedTwo => ("closed_two", Order(2)),

            Self::Six => ("six", Order(6)),
            Self::LiveFive => ("live_five", open(5, 0)),
            Self::SleepingFive => ("sleeping_five", Order(5)),
            Self::LiveFour => ("live_four", open(4, 0)),
            Self::SleepingFour => ("sleeping_four", Order(4)),
            Self::LiveThree => ("live_three", open(3, 1)),
            Self::HazyThree => ("hazy_three", open(3, 2)),
            Self::SleepingThree => ("sleeping_three", Order(3)),
            Self::LiveTwo => ("live_two", open(2, 2)),
            Self::SleepingTwo => ("sleeping_two", Order(2)),
            Self::DeadFive => ("dead_five", Dead(5)),
            Self::DeadFour => ("dead_four", Dead(4)),
            Self::DeadThree => ("dead_three", Dead(3)),
            Self::DeadTwo => ("dead_two", Dead(2)),
        }
    }
}
