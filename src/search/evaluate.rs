//! The value of a position, without search.

use super::network::{Network, Sums, value_of};
use crate::board::Position;
use crate::color::Color;
use crate::error::InvalidInput;
use crate::lines::lanes::with_lanes;
use crate::lines::{Lanes, Set, cells, unroll};
use crate::point::Size;
use crate::rule::Rule;
use crate::shapes::{Shape, ShapeSets};
use crate::threats::{defences, threats};
use crate::tracker::{Class, Classes};

const MOST_POINTS: usize = Size::MAX * Size::MAX;

/// The mover's value: exactly 1 or -1 if the shapes alone decide the game.
pub fn evaluate(position: Position<'_>) -> Result<f32, InvalidInput> {
    let Position { stones, rule, turn, .. } = position;
    if let Some(winner) = stones.winner(rule)? {
        return Ok((winner.sign() * turn.color.sign()).into());
    }
    let network = Network::of(rule);
    let mut sums = Sums::default();
    let decided = with_lanes!(stones.size(), lanes => {
        let mut reach = [[lanes.none(); 2]; 2];
        for color in Color::ALL {
            let add = |class| sums.add(network.row(color, class));
            reach[color as usize] = lanes.outlined(
                #[inline(always)]
                || visit_classes(lanes, position, color, add),
            );
        }
        decide(lanes, position, reach[turn.color as usize], reach[!turn.color as usize])
    });
    Ok(decided.unwrap_or_else(|| value_of(network.score(&sums, turn))))
}

/// Visits the class of each point where `color` makes a shape. Returns where it wins with one stone, and where
/// it makes a double threat or, in Connect6, lacks one more stone.
#[inline(always)]
fn visit_classes<L: Lanes>(
    lanes: L,
    position: Position<'_>,
    color: Color,
    mut visit: impl FnMut(Class),
) -> [L::Set; 2] {
    let Position { stones, rule, .. } = position;
    let directions = ShapeSets::by_direction(lanes, stones, rule, color);
    let (any, [double_four, ..]) = ShapeSets::combine(&directions, rule);
    let mut codes = [[0_u8; MOST_POINTS]; 2];
    let mut shaped = lanes.none();
    unroll!(pair in [0, 1] {
        let ([a, b, c, d], [e, f, g, h]) =
            (directions[2 * pair].digits(lanes), directions[2 * pair + 1].digits(lanes));
        shaped = shaped | a | b | c | d | e | f | g | h;
        let digits = [
            (&a.bits(), 1), (&b.bits(), 2), (&c.bits(), 4), (&d.bits(), 8),
            (&e.bits(), 16), (&f.bits(), 32), (&g.bits(), 64), (&h.bits(), 128),
        ];
        cells::write_values(lanes, &digits, &mut codes[pair]);
    });
    let classes = Classes::of(rule, color);
    for point in shaped.bits().iter() {
        let code = u16::from_le_bytes([codes[0][point.index()], codes[1][point.index()]]);
        visit(classes.get(code));
    }
    let overline = if rule.goal(color).is_exact() { lanes.none() } else { any[Shape::Overline] };
    match rule {
        Rule::Connect6 => {
            [any[Shape::Six] | overline, any[Shape::LiveFive] | any[Shape::SleepingFive]]
        }
        _ => [any[Shape::Five] | overline, any[Shape::OpenFour] | double_four],
    }
}

/// The result, if the mover wins at once or with a double threat, or cannot stop the opponent.
#[inline(always)]
fn decide<L: Lanes>(
    lanes: L,
    position: Position<'_>,
    [wins, doubles]: [L::Set; 2],
    [opposing_wins, opposing_doubles]: [L::Set; 2],
) -> Option<f32> {
    let Position { stones, rule, turn, .. } = position;
    let mut legal = stones.empty(lanes);
    if rule.restricts(turn.color) {
        legal = legal - position.forbidden(lanes);
    }
    if !legal.any() {
        return Some(0.0);
    }
    if wins.any() || turn.stones_left > 1 && doubles.any() {
        return Some(1.0);
    }
    let in_pairs = rule.stones_per_turn() > 1;
    if opposing_wins.any() || in_pairs && opposing_doubles.any() {
        let stops = defences(&threats(stones, rule, !turn.color), turn.stones_left);
        legal = legal & lanes.load(&stops);
        if !legal.any() {
            return Some(-1.0);
        }
    }
    (!in_pairs && (doubles & legal).any()).then_some(1.0)
}
