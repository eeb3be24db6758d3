//! A labelled position under a symmetry, and its rows in a batch.

use std::ops::Range;

use arrayvec::ArrayVec;
use ndarray::ArrayViewMut2;

use super::games::{Game, Games, Label, SHARE_SLACK};
use crate::game::{Color, Move, Position, Stones};
use crate::grid::cells;
use crate::grid::floats::PlaneCell;
use crate::grid::{Bits, Lanes, Point, Set, Symmetry, with_lanes};
use crate::patterns::Planes;
use crate::runtime::{prefetch, scramble};

/// Shuffled samples lie all over memory, so each is fetched this many before it is written.
const SAMPLES_AHEAD: usize = 6;

/// An auxiliary target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    Move,
    NextMove,
    MovesLeft,
    /// The row of the game in its shard.
    Game,
    Ply,
}

pub struct Sample<'a> {
    games: &'a Games,
    label: &'a Label,
    /// Where the symmetry takes each point.
    turned: &'static [Point],
}

/// The large arrays of a batch, with a row for each sample. Every cell gets written.
pub struct Rows<'a, T> {
    pub planes: ArrayViewMut2<'a, T>,
    pub legal: ArrayViewMut2<'a, bool>,
    pub policy: ArrayViewMut2<'a, f32>,
}

impl Extra {
    pub const ALL: [Self; 5] = [Self::Move, Self::NextMove, Self::MovesLeft, Self::Game, Self::Ply];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Move => "move",
            Self::NextMove => "next_move",
            Self::MovesLeft => "moves_left",
            Self::Game => "game",
            Self::Ply => "ply",
        }
    }
}

#[inline(always)]
fn part<'a, T>(items: &'a [T], span: &Range<u32>) -> &'a [T] {
    &items[span.start as usize..span.end as usize]
}

impl Games {
    /// The labelled position number `index`, if there is one.
    pub fn sample(&self, index: usize, symmetry: Symmetry) -> Option<Sample<'_>> {
        let label = self.labels.get(index)?;
        Some(Sample { games: self, label, turned: symmetry.table(self.size) })
    }

    /// Every labelled position, as it was played.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = Sample<'_>> {
        let turned = Symmetry::IDENTITY.table(self.size);
        self.labels.iter().map(move |label| Sample { games: self, label, turned })
    }

    /// For each labelled position, a key that is the same under all symmetries and wherever on the
    /// board its stones lie.
    pub fn shape_keys(&self) -> Vec<u64> {
        let key = |sample: &Sample<'_>| {
            let stones = Color::ALL.into_iter().flat_map(|color| {
                let cells =
                    sample.placed(color).iter().map(|&one| self.size.row_col(sample.turned(one)));
                cells.map(move |(row, col)| (color as usize, row, col))
            });
            let corner = |(top, left): (usize, usize), (_, row, col)| (top.min(row), left.min(col));
            let (top, left) = stones.clone().fold((usize::MAX, usize::MAX), corner);
            let hash = |(color, row, col)| {
                scramble((color << 16 | (row - top) << 8 | (col - left)) as u64)
            };
            stones.map(hash).fold(sample.mover() as u64, u64::wrapping_add)
        };
        let turned =
            |index| Symmetry::all().filter_map(move |symmetry| self.sample(index, symmetry));
        (0..self.labels.len())
            .map(|index| turned(index).map(|one| key(&one)).fold(u64::MAX, u64::min))
            .collect()
    }

    /// For each labelled position, a key that is the same under all symmetries.
    pub fn canonical_keys(&self) -> Vec<u64> {
        let mut grid = vec![0; self.size.area()];
        let key = |sample: Sample<'_>| {
            let stones = &with_lanes!(self.size, lanes => sample.stones(lanes, &mut grid));
            let position =
                Position { stones, rule: self.rule, turn: sample.label.turn, moves: &[] };
            position.canonical_key()
        };
        self.samples().map(key).collect()
    }
}

impl Sample<'_> {
    pub const fn mover(&self) -> Color {
        self.label.turn.color
    }

    pub const fn value(&self) -> f32 {
        self.label.value
    }

    /// The game's result for the mover, or NaN if it is unknown.
    pub fn outcome(&self) -> f32 {
        let sign = self.label.turn.color.sign();
        self.game().result.map_or(f32::NAN, |result| (result * sign).into())
    }

    pub fn extra(&self, extra: Extra) -> i64 {
        let to_come = self.moves().1;
        let action = |ahead: usize| {
            let point = to_come.get(ahead).and_then(|next| next.point());
            point.map_or(-1, |point| self.turned(point).index() as i64)
        };
        match extra {
            Extra::Move => action(0),
            Extra::NextMove => action(1),
            Extra::MovesLeft => to_come.len() as i64,
            Extra::Game => self.label.game.into(),
            Extra::Ply => self.label.ply.into(),
        }
    }

    #[inline(always)]
    fn game(&self) -> &Game {
        &self.games.games[self.label.game as usize]
    }

    /// The stones of one colour, as they are stored.
    #[inline(always)]
    fn placed(&self, color: Color) -> &[Point] {
        let side = color as usize;
        let of_game = &self.games.stones[side][self.game().first_stones[side] as usize..];
        &of_game[..self.label.stones[side].into()]
    }

    #[inline(always)]
    fn prefetch(&self) {
        for color in Color::ALL {
            let placed = self.placed(color);
            prefetch(placed.as_ptr(), 1);
            prefetch(placed.as_ptr_range().end, 1);
        }
        prefetch(self.moves().1.as_ptr().wrapping_sub(Planes::MOVES_SHOWN), 1);
        prefetch(self.moves().1.as_ptr(), 1);
        let listed = part(&self.games.policies, &self.label.policy);
        prefetch(listed.as_ptr(), listed.len());
    }

    #[inline(always)]
    fn turned(&self, point: Point) -> Point {
        self.turned[point.index()]
    }

    /// The game's moves before the position and from it on, as they are stored.
    #[inline(always)]
    pub fn moves(&self) -> (&[Move], &[Move]) {
        part(&self.games.moves, &self.game().moves).split_at(self.label.ply.into())
    }

    /// `grid` is scratch space, a cell for each point. Its stores do not wait for each other, as
    /// those to the words of a set would.
    #[inline(always)]
    fn stones<L: Lanes>(&self, lanes: L, grid: &mut [i8]) -> Stones {
        cells::fill(lanes, 0, grid);
        let turned = &self.turned[..grid.len()];
        for color in Color::ALL {
            for point in self.placed(color) {
                grid[turned[point.index()].index()] = color.sign();
            }
        }
        let mut sets = [Bits::EMPTY; 2];
        cells::read(lanes, grid, &mut sets);
        Stones::of_sets(lanes, Color::Black, lanes.load(&sets[0]), lanes.load(&sets[1]))
    }

    #[inline(always)]
    fn write<L: Lanes>(
        &self,
        lanes: L,
        write_planes: impl FnOnce(Position<'_>),
        stones: &Stones,
        (legal, policy): (&mut [bool], &mut [f32]),
    ) {
        let played = self.moves().0;
        let mut moves = ArrayVec::<Move, { Planes::MOVES_SHOWN }>::new();
        for one in &played[played.len().saturating_sub(Planes::MOVES_SHOWN)..] {
            moves.push(one.map(|point| self.turned(point)));
        }
        let (rule, turn) = (self.games.rule, self.label.turn);
        write_planes(Position { stones, rule, turn, moves: &moves });

        cells::write(lanes, &stones.empty(lanes).bits(), legal);
        for &point in part(&self.games.barred, &self.label.barred) {
            legal[self.turned(point).index()] = false;
        }
        self.write_policy(legal, policy);
    }

    /// What the shares leave of 1 is spread evenly over the other legal points.
    #[inline(always)]
    fn write_policy(&self, legal: &[bool], policy: &mut [f32]) {
        let listed = part(&self.games.policies, &self.label.policy);
        let rest = 1.0 - listed.iter().map(|&(_, share)| share).sum::<f32>();
        if rest > SHARE_SLACK {
            let others = legal.iter().filter(|&&is_legal| is_legal).count() - listed.len();
            let each = rest / others.max(1) as f32;
            for (share, &is_legal) in policy.iter_mut().zip(legal) {
                *share = if is_legal { each } else { 0.0 };
            }
        } else {
            policy.fill(0.0);
        }
        for &(point, share) in listed {
            policy[self.turned(point).index()] = share;
        }
    }
}

/// Writes samples that are all of one rule and size.
pub fn write_samples<T: PlaneCell>(samples: &[Sample<'_>], planes: &Planes, rows: Rows<'_, T>) {
    let Rows { planes: mut cells, legal, policy } = rows;
    let write_planes =
        &mut |index, position: Position<'_>| planes.write(position, row(&mut cells, index));
    write_all(samples, write_planes, legal, policy);
}

/// Apart from the type of the planes, so that it is compiled once.
fn write_all(
    samples: &[Sample<'_>],
    write_planes: &mut dyn FnMut(usize, Position<'_>),
    mut legal: ArrayViewMut2<'_, bool>,
    mut policy: ArrayViewMut2<'_, f32>,
) {
    let Some(first) = samples.first() else { return };
    let mut grid = vec![0; first.games.size.area()];
    with_lanes!(first.games.size, lanes => {
        for (index, sample) in samples.iter().enumerate() {
            // A label says where the rest is, so it has to arrive first.
            if let Some(later) = samples.get(index + 2 * SAMPLES_AHEAD) {
                prefetch(later.label, 1);
            }
            if let Some(later) = samples.get(index + SAMPLES_AHEAD) {
                later.prefetch();
            }
            let rows = (row(&mut legal, index), row(&mut policy, index));
            let stones = &sample.stones(lanes, &mut grid);
            sample.write(lanes, |position| write_planes(index, position), stones, rows);
        }
    });
}

#[inline(always)]
fn row<'a, T>(rows: &'a mut ArrayViewMut2<'_, T>, index: usize) -> &'a mut [T] {
    rows.row_mut(index).into_slice().expect("a row is contiguous")
}
