//! The shapes on a single line.

use super::{Definition, Shape};
use crate::game::{Color, Goal, Rule};
use crate::grid::Size;
use crate::runtime::{InvalidInput, excerpt};

/// A window threatens once it holds four stones: one turn then fills it, in every rule.
const THREATENING: u32 = 4;

/// One colour's view of a line, a bit for each point.
#[derive(Clone, Copy)]
pub struct Line {
    pub own: u32,
    pub opposing: u32,
    /// The points that are on the board.
    pub points: u32,
}

/// The strongest shape of `X` on a line of `X`, `O` and `.`; or, if the line has a `*`, the shape
/// that a stone there would make. In Renju `X` is Black.
pub fn line_shape(text: &str, rule: Rule) -> Result<Option<Shape>, InvalidInput> {
    let refuse = |reason: &str| InvalidInput(format!("the line {:?} {reason}", excerpt(text)));
    rule.check_shapes("line_shape")?;
    let (mut own, mut opposing, mut points, mut marked) = (0, 0, 0, None);
    for (index, symbol) in text.trim().chars().enumerate() {
        if index == Size::MAX {
            return Err(refuse(&format!("is longer than {} points", Size::MAX)));
        }
        points |= 1 << index;
        match symbol {
            'X' | 'x' => own |= 1 << index,
            'O' | 'o' => opposing |= 1 << index,
            '*' if marked.is_none() => (own, marked) = (own | 1 << index, Some(index as u32)),
            '.' => {}
            _ => return Err(refuse(&format!("has {symbol:?}; use X, O, . and at most one *"))),
        }
    }
    let line = Line { own, opposing, points };
    if let Some(point) = marked {
        return Ok(line.shape_through(rule, Color::Black, point, point));
    }
    let mut shapes = Vec::new();
    line.for_each_shape(rule, Color::Black, |shape, _| shapes.push(shape));
    let is_idle = |shape| shape == Shape::Overline && rule.goal(Color::Black).is_exact();
    Ok(shapes.into_iter().min_by_key(|&shape| (is_idle(shape), shape.index())))
}

impl Line {
    /// Visits the shape and the stones of each group: stones that are near enough to share a window with a
    /// neighbour, with no opposing stone between them.
    #[inline(always)]
    pub fn for_each_shape(self, rule: Rule, color: Color, mut visit: impl FnMut(Shape, u32)) {
        let length = rule.goal(color).length() as u32;
        let mut rest = self.own;
        while rest != 0 {
            let first = rest.trailing_zeros();
            let mut last = first;
            loop {
                rest &= rest - 1;
                let next = rest.trailing_zeros();
                if rest == 0 || next - last >= length || self.opposing & span(last, next) != 0 {
                    break;
                }
                last = next;
            }
            if last > first
                && let Some(shape) = self.shape_through(rule, color, first, last)
            {
                visit(shape, self.own & span(first, last));
            }
        }
    }

    /// The shape made by the windows and rows that touch the points `first..=last`, looking
    /// five points beyond them.
    #[inline(always)]
    fn shape_through(self, rule: Rule, color: Color, first: u32, last: u32) -> Option<Shape> {
        let goal = rule.goal(color);
        let length = goal.length() as u32;
        let windows = self.windows(goal) & span(first.saturating_sub(length - 1), last);
        let in_reach = self.own & span(first.saturating_sub(5), last + 5);
        let mut order = 0;
        for start in ones(windows) {
            order = order.max((self.own & window(goal, start)).count_ones() as usize);
        }
        for &shape in Shape::ladder(rule) {
            let fits = match shape.definition() {
                Definition::Overline => runs(in_reach, length + 1) != 0,
                Definition::Order(least) => order >= least,
                Definition::Open { order: least, within } => {
                    order >= least && self.reaches_two_threats(goal, windows, within as u32)
                }
                Definition::Dead(least) => {
                    windows == 0 && (self.own & self.segment(first)).count_ones() as usize >= least
                }
            };
            if fits {
                return Some(shape);
            }
        }
        None
    }

    /// The starts of the windows that would win if filled.
    #[inline(always)]
    fn windows(self, goal: Goal) -> u32 {
        let mut starts = runs(self.points & !self.opposing, goal.length() as u32);
        if goal.is_exact() {
            starts &= !(self.own << 1 | self.own >> 5);
        }
        if goal.can_be_blocked() {
            starts &= !(self.opposing << 1 & self.opposing >> 5);
        }
        starts
    }

    /// Whether `stones` more can make two of `windows` threaten with no stop in common.
    #[inline(always)]
    fn reaches_two_threats(self, goal: Goal, windows: u32, stones: u32) -> bool {
        let lacks =
            |start| THREATENING.saturating_sub((self.own & window(goal, start)).count_ones());
        let mut near = 0;
        for start in ones(windows) {
            near |= u32::from(lacks(start) <= stones) << start;
        }
        for left in ones(near) {
            for right in ones(near >> left >> 1 << left << 1) {
                // The common stops must be filled, and a stone outside a window would spoil it.
                let common = self.stops(goal, left) & self.stops(goal, right);
                let filled = common.count_ones();
                let extra =
                    lacks(left).saturating_sub(filled) + lacks(right).saturating_sub(filled);
                let overlap = window(goal, left) & window(goal, right);
                if common & !overlap == 0 && filled + extra <= stones {
                    return true;
                }
            }
        }
        false
    }

    /// The points where an opposing stone ends the window at `start`.
    #[inline(always)]
    fn stops(self, goal: Goal, start: u32) -> u32 {
        let inside = window(goal, start);
        let ends = (inside << 1 | inside >> 1) & !inside;
        let half_blocked = goal.can_be_blocked() && ends & self.opposing != 0;
        let stops = if half_blocked { inside | ends } else { inside };
        stops & self.points & !(self.own | self.opposing)
    }

    /// The longest stretch around `point` without an opposing stone.
    #[inline(always)]
    fn segment(self, point: u32) -> u32 {
        let free = self.points & !self.opposing;
        let (below, above) =
            ((free << (31 - point)).leading_ones(), (free >> point).trailing_ones());
        span(point + 1 - below, point + above - 1)
    }
}

#[inline(always)]
pub fn span(first: u32, last: u32) -> u32 {
    (2 << last) - (1 << first)
}

#[inline(always)]
fn window(goal: Goal, start: u32) -> u32 {
    span(0, goal.length() as u32 - 1) << start
}

/// The starts of `length` (5 to 7) set bits in a row.
#[inline(always)]
fn runs(bits: u32, length: u32) -> u32 {
    let two = bits & bits >> 1;
    let four = two & two >> 2;
    four & four >> (length - 4)
}

#[inline(always)]
pub fn ones(mut bits: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
