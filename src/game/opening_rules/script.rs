//! Each opening rule as the list of its steps.

use crate::grid::{Point, Size};

/// The rules by which tournaments take away the first player's advantage.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OpeningRule {
    Swap,
    Swap2,
    Rif,
    Soosyrv8,
    Taraguchi10,
    Pro,
    LongPro,
}

/// Where a stone may go, by the most columns or rows between it and the centre.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    Anywhere,
    Within(usize),
    Beyond(usize),
}

/// What a player may do instead of taking a colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Alternative {
    TwoMoreStones,
    TenOffers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The player who has the next stone's colour places it.
    Place(Zone),
    /// The player who acted last places the next stone too, whatever its colour.
    PlaceAgain(Zone),
    /// The player who did not act last takes a colour.
    Swap(Option<Alternative>),
    /// The player who acted last says how many fifth moves Black must offer, up to this many.
    Announce(u8),
    /// Black offers so many fifth moves, or as many as were announced.
    Offer(Option<u8>),
    /// White keeps one of the offers as the fifth stone.
    Keep,
}

use Step::*;
use Zone::*;

impl OpeningRule {
    pub const ALL: [Self; 7] = [
        Self::Swap,
        Self::Swap2,
        Self::Rif,
        Self::Soosyrv8,
        Self::Taraguchi10,
        Self::Pro,
        Self::LongPro,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Swap => "swap",
            Self::Swap2 => "swap2",
            Self::Rif => "rif",
            Self::Soosyrv8 => "soosyrv8",
            Self::Taraguchi10 => "taraguchi10",
            Self::Pro => "pro",
            Self::LongPro => "long_pro",
        }
    }

    #[rustfmt::skip]
    pub const fn steps(self) -> &'static [Step] {
        match self {
            Self::Swap => &[Place(Anywhere), PlaceAgain(Anywhere), PlaceAgain(Anywhere), Swap(None)],
            Self::Swap2 => &[
                Place(Anywhere), PlaceAgain(Anywhere), PlaceAgain(Anywhere),
                Swap(Some(Alternative::TwoMoreStones)),
            ],
            Self::Rif => &[
                Place(Within(0)), PlaceAgain(Within(1)), PlaceAgain(Within(2)), Swap(None),
                Place(Anywhere), Offer(Some(2)), Keep,
            ],
            Self::Soosyrv8 => &[
                Place(Within(0)), PlaceAgain(Within(1)), PlaceAgain(Within(2)), Swap(None),
                Place(Anywhere), Announce(8), Swap(None), Offer(None), Keep,
            ],
            Self::Taraguchi10 => &[
                Place(Within(0)), Swap(None),
                Place(Within(1)), Swap(None),
                Place(Within(2)), Swap(None),
                Place(Within(3)), Swap(Some(Alternative::TenOffers)),
                Place(Within(4)), Swap(None),
            ],
            Self::Pro => &[Place(Within(0)), Place(Anywhere), Place(Beyond(2))],
            Self::LongPro => &[Place(Within(0)), Place(Anywhere), Place(Beyond(3))],
        }
    }

    /// The side of the smallest board, if the rule counts from the centre.
    pub fn least_side(self) -> Option<usize> {
        // Seven points a side leave room for ten different offers.
        let least = |step: &Step| match step {
            Place(Within(_)) => Some(7),
            Place(Beyond(reach)) => Some(2 * reach + 3),
            _ => None,
        };
        self.steps().iter().filter_map(least).max()
    }
}

impl Alternative {
    /// The steps that replace the rest of the rule.
    pub const fn steps(self) -> &'static [Step] {
        match self {
            Self::TwoMoreStones => &[PlaceAgain(Anywhere), PlaceAgain(Anywhere), Swap(None)],
            Self::TenOffers => &[Offer(Some(10)), Keep],
        }
    }
}

impl Step {
    pub const fn phase(self) -> &'static str {
        match self {
            Place(_) | PlaceAgain(_) => "place",
            Swap(_) => "swap",
            Announce(_) => "announce",
            Offer(_) => "offer",
            Keep => "keep",
        }
    }
}

impl Zone {
    pub(super) fn contains(self, size: Size, point: Point) -> bool {
        let ((row, col), centre) = (size.row_col(point), size.side() / 2);
        let distance = row.abs_diff(centre).max(col.abs_diff(centre));
        match self {
            Self::Anywhere => true,
            Self::Within(reach) => distance <= reach,
            Self::Beyond(reach) => distance > reach,
        }
    }
}

impl std::fmt::Display for Zone {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Anywhere => write!(f, "on the board"),
            Self::Within(0) => write!(f, "the centre"),
            Self::Within(reach) => write!(f, "in the central {0}x{0} points", 2 * reach + 1),
            Self::Beyond(reach) => write!(f, "outside the central {0}x{0} points", 2 * reach + 1),
        }
    }
}

impl Alternative {
    pub(super) const fn name(self) -> &'static str {
        match self {
            Self::TwoMoreStones => "two_more",
            Self::TenOffers => "ten_offers",
        }
    }
}
