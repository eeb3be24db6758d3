//! How far threats limit the mover's choice.

use super::fives::{covered, stops};
use super::{Tactics, wins_by_double_threat};
use crate::game::{Color, Position, Rule, Stones, renju};
use crate::grid::{Bits, Lanes, Set, unroll, with_lanes};
use crate::patterns::shapes::Windows;

/// How free the mover is, in a game that nobody has won.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Situation {
    /// The game ends with this result after so many stones.
    Decided(i32, i32),
    /// The opponent threatens to win, and these points stop it.
    Forced(Bits),
    /// The opponent threatens to make a double threat. Every move but these loses.
    Defending(Bits),
    Free,
}

pub struct Forcing {
    pub situation: Situation,
    /// Where the mover makes a four, be it forbidden. None in Connect6.
    pub fours: Bits,
}

/// What one colour can do with one stone, where rows of five win.
struct Fours<S> {
    /// For each direction, the starts of the windows that lack at most two stones, and at most one.
    threes: [S; 4],
    fours: [S; 4],
    /// Where it makes a four, and where two threats at once.
    points: S,
    doubles: S,
}

impl Forcing {
    /// The rule must have shapes.
    pub fn of(position: Position<'_>) -> Self {
        let Position { stones, rule, turn, .. } = position;
        if rule.stones_per_turn() > 1 {
            let situation = match Tactics::of(position) {
                Tactics::Win(_) => {
                    let lacks_one = stones.windows(rule.goal(turn.color), turn.color, 1).is_some();
                    Situation::Decided(1, if lacks_one { 1 } else { 2 })
                }
                Tactics::Block(stops) => forced(position, stops),
                Tactics::Free => Situation::Free,
            };
            return Self { situation, fours: Bits::EMPTY };
        }
        with_lanes!(stones.size(), lanes => {
            let own = Fours::of(lanes, stones, rule, turn.color);
            Self { situation: situation(lanes, position, &own), fours: own.points.bits() }
        })
    }
}

#[inline(always)]
fn situation<L: Lanes>(lanes: L, position: Position<'_>, own: &Fours<L::Set>) -> Situation {
    let Position { stones, rule, turn, .. } = position;
    if own.can_win() {
        return Situation::Decided(1, 1);
    }
    let (attacker, opposing) = (!turn.color, Fours::of(lanes, stones, rule, !turn.color));
    let mut open = stones.empty(lanes);
    if opposing.can_win() {
        let sides = [lanes.load(stones.of(attacker)), lanes.load(stones.of(turn.color))];
        open = stops(lanes, rule, attacker, sides, covered(lanes, &opposing.fours) & open);
    }
    if (own.doubles & open).any() && wins_by_double_threat(position, (own.doubles & open).bits()) {
        return Situation::Decided(1, 3);
    }
    if opposing.can_win() {
        return forced(position, position.allowed(open.bits()));
    }
    let Some(stops) = opposing.quiet_defences(lanes, position) else { return Situation::Free };
    match position.allowed((stops | own.points).bits()) {
        answers if answers.is_empty() => lost(position, 4),
        answers => Situation::Defending(answers),
    }
}

fn forced(position: Position<'_>, stops: Bits) -> Situation {
    match stops.is_empty() {
        true => lost(position, position.stones_in_round()),
        false => Situation::Forced(stops),
    }
}

/// A side that cannot move has drawn.
fn lost(position: Position<'_>, stones: i32) -> Situation {
    match position.open_points().is_empty() {
        true => Situation::Decided(0, 0),
        false => Situation::Decided(-1, stones),
    }
}

impl<S: Set> Fours<S> {
    #[inline(always)]
    fn of<L: Lanes<Set = S>>(lanes: L, stones: &Stones, rule: Rule, color: Color) -> Self {
        lanes.outlined(
            #[inline(always)]
            || {
                let (none, empty) = (lanes.none(), stones.empty(lanes));
                let mut found =
                    Self { threes: [none; 4], fours: [none; 4], points: none, doubles: none };
                unroll!(direction in [0, 1, 2, 3] {
                    let axis = &lanes.geometry().axes[direction];
                    let windows = Windows::new(lanes, stones, (rule.goal(color), color), axis);
                    found.threes[direction] = windows.holding(3);
                    if found.threes[direction].any() {
                        found.fours[direction] = windows.holding(4);
                        let points = axis.cover(found.threes[direction], 5) & empty;
                        let doubles = found.points | windows.open_fours(none, axis);
                        found.doubles = found.doubles | points & doubles;
                        found.points = found.points | points;
                    }
                });
                found
            },
        )
    }

    #[inline(always)]
    fn can_win(&self) -> bool {
        let [a, b, c, d] = self.fours;
        (a | b | c | d).any()
    }

    /// If the next stone of this side, the mover's opponent, can make two threats: the points
    /// outside which every quiet move loses.
    ///
    /// ```text
    /// . . X X X . .    the attacker's line
    /// * *       *      the gaps of the windows through one open four
    ///   *       * *    and through the other
    ///   *       *      what stops both
    /// ```
    #[inline(always)]
    fn quiet_defences<L: Lanes<Set = S>>(&self, lanes: L, position: Position<'_>) -> Option<S> {
        let Position { stones, rule, turn, .. } = position;
        // Black might draw by leaving itself no legal point.
        if !self.doubles.any() || rule.restricts(turn.color) && !renju::has_room(stones) {
            return None;
        }
        let mut doubles = self.doubles;
        if rule.restricts(!turn.color) {
            // A white stone anywhere might make two false threes real, and a point forbidden.
            doubles = doubles - renju::suspects(lanes, stones);
        }
        let mut common = stones.empty(lanes);
        for point in doubles.bits().iter() {
            let mut stops = lanes.none();
            for (axis, &threes) in lanes.geometry().axes.iter().zip(&self.threes) {
                let points = axis.cover(threes & axis.starts_through(lanes.only(point)), 5);
                stops = stops | points;
                if rule.goal(!turn.color).can_be_blocked() {
                    stops = stops | axis.beside(lanes, points);
                }
            }
            common = common & stops;
        }
        doubles.any().then_some(common)
    }
}

/// The empty points at which a stone of `color` brings some window to at least `order` stones,
/// which must leave it short of at most three more.
pub fn points_of_order(stones: &Stones, rule: Rule, color: Color, order: usize) -> Bits {
    let Some(starts) = stones.windows(rule.goal(color), color, rule.row_length() + 1 - order)
    else {
        return Bits::EMPTY;
    };
    with_lanes!(stones.size(), lanes => {
        let mut points = lanes.none();
        for (axis, starts) in lanes.geometry().axes.iter().zip(&starts) {
            points = points | axis.cover(lanes.load(starts), rule.row_length());
        }
        (points & stones.empty(lanes)).bits()
    })
}
