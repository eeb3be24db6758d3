//! The windows and points of a first position, with the numbers that its races give them.

use std::cmp::Reverse;
use std::iter::successors;

use super::race::{Graph, Renumbering};
use super::set::Set;
use crate::game::{Board, Color};
use crate::grid::{Bits, Geometry, Point, Symmetry};

/// A wider position is solved by threats or not at all, and turning its sets would only cost time.
const MOST_SYMMETRIC_WIDTH: usize = 128;

pub struct Layout {
    /// The windows that are open to a colour, line by line.
    pub windows: Vec<Window>,
    /// Their empty points.
    points: Vec<Point>,
    /// For each point of the board, its place among those.
    numbers: Vec<Option<usize>>,
}

pub struct Window {
    pub points: Bits,
    /// The points just outside, where the board has them.
    pub ends: [Option<Point>; 2],
    pub direction: usize,
}

impl Window {
    /// Whether it has no stone of the opponent of `color`.
    pub fn is_open(&self, board: &Board, color: Color) -> bool {
        (self.points & *board.stones().of(!color)).is_empty()
    }

    pub fn is_open_to_either(&self, board: &Board) -> bool {
        Color::ALL.into_iter().any(|color| self.is_open(board, color))
    }
}

impl Layout {
    pub fn new(board: &Board) -> Self {
        let (size, length) = (board.size(), board.rule().row_length());
        let (mut windows, mut counts) = (Vec::new(), vec![0; size.area()]);
        for (direction, axis) in Geometry::of(size).axes.iter().enumerate() {
            let along = |first| successors(Some(first), |&point| axis.next(point));
            for start in
                size.points().filter(|&point| axis.previous(point).is_none()).flat_map(along)
            {
                let ends = [axis.previous(start), along(start).nth(length)];
                let window =
                    Window { points: along(start).take(length).collect(), ends, direction };
                if window.points.len() == length && window.is_open_to_either(board) {
                    window.points.iter().for_each(|point| counts[point.index()] += 1);
                    windows.push(window);
                }
            }
        }
        let empty = board.stones().empty_points();
        let mut points: Vec<Point> =
            empty.iter().filter(|point| counts[point.index()] > 0).collect();
        // Pairings take the lowest numbers, so the points that they spare are the many weak moves.
        points.sort_by_key(|point| Reverse(counts[point.index()]));
        let mut numbers = vec![None; size.area()];
        points.iter().enumerate().for_each(|(number, point)| numbers[point.index()] = Some(number));
        Self { windows, points, numbers }
    }

    /// How many members the sets of a race must have room for.
    pub fn width(&self) -> usize {
        self.windows.len().max(self.points.len())
    }

    pub fn number(&self, point: Point) -> Option<usize> {
        self.numbers[point.index()]
    }

    pub fn numbers<const N: usize>(&self, points: Bits) -> Set<N> {
        points.iter().filter_map(|point| self.number(point)).collect()
    }

    /// `board` must be the first position.
    pub fn graph<const N: usize>(&self, board: &Board) -> Graph<N> {
        let points_of: Vec<Set<N>> =
            self.windows.iter().map(|window| self.numbers(window.points)).collect();
        let windows_at = |point| {
            (0..points_of.len()).filter(|&window| points_of[window].contains(point)).collect()
        };
        Graph {
            windows_at: (0..self.points.len()).map(windows_at).collect(),
            points_of,
            stones_per_turn: board.rule().stones_per_turn(),
            symmetries: Symmetry::all()
                .filter(|_| self.width() <= MOST_SYMMETRIC_WIDTH)
                .skip(1)
                .filter_map(|one| self.renumbering(board, one))
                .collect(),
        }
    }

    /// `None` unless `symmetry` leaves the stones of `board` as they are.
    fn renumbering(&self, board: &Board, symmetry: Symmetry) -> Option<Renumbering> {
        (board.stones().transformed(symmetry) == *board.stones()).then_some(())?;
        let point = |&point| self.number(symmetry.apply(board.size(), point));
        let window = |window: &Window| {
            let moved = symmetry.apply_to_all(board.size(), &window.points);
            self.windows.iter().position(|other| other.points == moved)
        };
        Some(Renumbering {
            points: self.points.iter().map(point).collect::<Option<_>>()?,
            windows: self.windows.iter().map(window).collect::<Option<_>>()?,
        })
    }
}
