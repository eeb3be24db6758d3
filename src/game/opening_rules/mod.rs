//! A game between two players whose colours an opening rule decides.

mod equivalence;
mod script;

pub use equivalence::equivalent_points;
pub use script::{Alternative, OpeningRule, Step, Zone};

use crate::game::{Board, Color, IllegalMove};
use crate::grid::{Bits, Point, Size};
use crate::runtime::InvalidInput;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Places a stone, offers a fifth move or keeps one.
    Point(Point),
    Take(Color),
    Alternative,
    Announce(u8),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum IllegalAction {
    #[error(transparent)]
    Move(#[from] IllegalMove),
    #[error("{0}")]
    Rule(String),
}

/// The players are 0, who begins, and 1.
#[derive(Debug, Clone)]
pub struct OpeningGame {
    board: Board,
    /// What is left of the opening.
    steps: &'static [Step],
    /// Who has Black, for now.
    black: usize,
    last_actor: usize,
    announced: u8,
    offers: Bits,
}

impl Action {
    /// The points come first, then Black, White, the alternative, and the announcements from 1.
    pub fn from_number(size: Size, number: usize) -> Self {
        match number.checked_sub(size.area()) {
            None => Self::Point(Point::new(number)),
            Some(color @ 0..2) => Self::Take(Color::ALL[color]),
            Some(2) => Self::Alternative,
            Some(extra) => Self::Announce((extra - 2).min(u8::MAX.into()) as u8),
        }
    }

    pub fn number(self, size: Size) -> usize {
        match self {
            Self::Point(point) => point.index(),
            Self::Take(color) => size.area() + color as usize,
            Self::Alternative => size.area() + 2,
            Self::Announce(count) => size.area() + 2 + usize::from(count),
        }
    }
}

impl OpeningGame {
    /// Without an opening rule, player 0 has Black and any board will do.
    pub fn new(board: Board, rule: Option<OpeningRule>) -> Result<Self, InvalidInput> {
        let steps = rule.map_or(&[][..], OpeningRule::steps);
        if let Some(rule) = rule {
            let (name, side) = (rule.name(), board.size().side());
            if board.rule().row_length() != 5 || board != Board::new(board.rule(), board.size()) {
                return Err(InvalidInput(format!(
                    "{name} needs an empty board and a five-in-a-row rule"
                )));
            }
            if let Some(least) = rule.least_side().filter(|&least| side < least || side % 2 == 0) {
                return Err(InvalidInput(format!(
                    "{name} counts from the centre, and needs an odd size of at least {least}, not {side}"
                )));
            }
        }
        Ok(Self { board, steps, black: 0, last_actor: 0, announced: 0, offers: Bits::EMPTY })
    }

    /// Swap2 as far as the stones on `board` show: before its first choice, or its second.
    pub fn in_swap2(board: Board) -> Result<Self, InvalidInput> {
        let (first, second) = (OpeningRule::Swap2.steps(), Alternative::TwoMoreStones.steps());
        let steps = match (board.rule().row_length(), board.stones().counts().iter().sum()) {
            (5, 0) => first,
            (5, 3) => &first[3..],
            (5, 5) => &second[2..],
            _ => {
                let needed = "swap2 needs a five-in-a-row board with 0, 3 or 5 stones";
                return Err(InvalidInput(needed.into()));
            }
        };
        Ok(Self { steps, ..Self::new(board, None)? })
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// What is left of the opening, the present step first.
    pub fn steps(&self) -> &'static [Step] {
        self.steps
    }

    /// How many actions there are from here on, the points included.
    pub fn action_count(&self) -> usize {
        let size = self.board.size();
        let choices = self.steps.iter().flat_map(|&step| choices(step));
        choices.map(|choice| choice.number(size) + 1).fold(size.area(), usize::max)
    }

    pub fn actor(&self) -> usize {
        match self.steps.first() {
            None | Some(Step::Place(_) | Step::Offer(_)) => {
                self.black ^ self.board.turn().color as usize
            }
            Some(Step::PlaceAgain(_) | Step::Announce(_)) => self.last_actor,
            Some(Step::Swap(_) | Step::Keep) => 1 - self.last_actor,
        }
    }

    /// `None` while a swap may still change it.
    pub fn color_of(&self, player: usize) -> Option<Color> {
        let is_settled = !self.steps.iter().any(|step| matches!(step, Step::Swap(_)));
        is_settled.then(|| Color::ALL[self.black ^ player])
    }

    pub fn offers(&self) -> Bits {
        self.offers
    }

    /// How many fifth moves Black is known to have still to offer.
    pub fn offers_left(&self) -> usize {
        let wanted = self.steps.iter().find_map(|step| match step {
            Step::Offer(count) => Some(count.unwrap_or(self.announced)),
            _ => None,
        });
        wanted.map_or(0, |wanted| usize::from(wanted) - self.offers.len())
    }

    pub fn legal_points(&self) -> Bits {
        let (legal, size) = (self.board.legal(), self.board.size());
        match self.steps.first() {
            None => legal,
            Some(Step::Place(zone) | Step::PlaceAgain(zone)) => {
                legal.iter().filter(|&point| zone.contains(size, point)).collect()
            }
            Some(Step::Offer(_)) => {
                let repeats =
                    self.offers.iter().map(|offer| equivalent_points(self.board.stones(), offer));
                repeats.fold(legal, |legal, repeats| legal - repeats)
            }
            Some(Step::Keep) => self.offers,
            Some(Step::Swap(_) | Step::Announce(_)) => Bits::EMPTY,
        }
    }

    pub fn legal_actions(&self) -> Vec<Action> {
        let choices = self.steps.first().into_iter().flat_map(|&step| choices(step));
        self.legal_points().iter().map(Action::Point).chain(choices).collect()
    }

    /// A refused action changes nothing.
    pub fn act(&mut self, action: Action) -> Result<(), IllegalAction> {
        let (actor, step) = (self.actor(), self.steps.first().copied());
        match (step, action) {
            (None, Action::Point(point)) => return Ok(self.board.play(point)?),
            _ if !self.legal_actions().contains(&action) => return Err(self.objection(action)),
            (Some(Step::Offer(_)), Action::Point(point)) => self.offers.insert(point),
            (_, Action::Point(point)) => {
                self.board.play(point)?;
                self.offers = Bits::EMPTY;
            }
            (_, Action::Take(color)) => self.black = actor ^ color as usize,
            (_, Action::Announce(count)) => self.announced = count,
            (_, Action::Alternative) => {}
        }
        self.last_actor = actor;
        self.steps = match (step, action) {
            (Some(Step::Swap(Some(alternative))), Action::Alternative) => alternative.steps(),
            (Some(Step::Offer(_)), _) if self.offers_left() > 0 => self.steps,
            _ => &self.steps[1..],
        };
        Ok(())
    }

    fn objection(&self, action: Action) -> IllegalAction {
        let step = self.steps.first().copied();
        let names = |step| choices(step).map(|choice| name_of(choice, step)).collect::<Vec<_>>();
        IllegalAction::Rule(match (step, action) {
            (Some(Step::Announce(most)), _) => {
                format!("a number of offers from 1 to {most} is due")
            }
            (Some(step @ Step::Swap(_)), _) => {
                format!("the choice is now between {}", names(step).join(" and "))
            }
            (Some(step), Action::Point(point)) => {
                if let Err(illegal) = self.board.check(point) {
                    return illegal.into();
                }
                let name = self.board.size().name(point);
                match step {
                    Step::Place(zone) | Step::PlaceAgain(zone) => format!("{name} is not {zone}"),
                    Step::Keep => format!("{name} is not on offer"),
                    _ => format!("{name} is on offer already, or is equivalent to an offer"),
                }
            }
            _ => "nothing can be chosen now: a stone is due".into(),
        })
    }
}

/// The actions of a step, other than points.
fn choices(step: Step) -> impl Iterator<Item = Action> {
    let (colors, alternative, most) = match step {
        Step::Swap(alternative) => (&Color::ALL[..], alternative, 0),
        Step::Announce(most) => (&[][..], None, most),
        _ => (&[][..], None, 0),
    };
    let colors = colors.iter().copied().map(Action::Take);
    colors.chain(alternative.map(|_| Action::Alternative)).chain((1..=most).map(Action::Announce))
}

fn name_of(choice: Action, step: Step) -> &'static str {
    match (choice, step) {
        (Action::Take(color), _) => color.name(),
        (_, Step::Swap(Some(alternative))) => alternative.name(),
        _ => unreachable!("only colours and alternatives have names"),
    }
}
