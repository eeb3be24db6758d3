//! Feature planes: a position as the mover sees it.

use crate::game::{Board, Color, Position, Rule};
use crate::grid::cells;
use crate::grid::floats::{Destination, PlaneCell};
use crate::grid::{Lanes, Set, Size, unroll, with_lanes};
use crate::patterns::shapes::{Combined, DoubleThreat, MOST_SHAPES, Shape};
use crate::runtime::{InvalidInput, by_name, prefetch};

/// The most moves that any plane looks back.
const HISTORY_LENGTH: u8 = 8;
/// A side's shapes and double threats, and the legal or the forbidden points.
const SIDE_SETS: usize = MOST_SHAPES + DoubleThreat::ALL.len() + 1;
/// More bytes of planes than this would push those being written out of the cache.
const MOST_PREFETCHED: usize = 8192;
const SET_NAMES: [&str; 3] = ["stones", "patterns", "history"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Side {
    Own,
    Opponent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Plane {
    Stones(Side),
    LastMove,
    BlackToMove,
    LastStoneOfTurn,
    Legal,
    Forbidden,
    Shape(Side, Shape),
    Double(Side, DoubleThreat),
    /// The stone placed this many moves ago, from 1; empty for a pass.
    History(u8),
}

/// Every named set begins with these.
const USUAL: [Plane; 4] =
    [Plane::Stones(Side::Own), Plane::Stones(Side::Opponent), Plane::LastMove, Plane::BlackToMove];

/// A choice of planes, in order.
#[derive(Debug, Clone)]
pub struct Planes {
    planes: Vec<Plane>,
    places: Vec<Option<usize>>,
    /// Whether any plane needs shapes or the rules, which cost far more than stones.
    needs_analysis: bool,
    starts_as_usual: bool,
}

impl Side {
    const ALL: [Self; 2] = [Self::Own, Self::Opponent];

    const fn name(self) -> &'static str {
        match self {
            Self::Own => "own",
            Self::Opponent => "opponent",
        }
    }

    #[inline(always)]
    fn color(self, mover: Color) -> Color {
        if self == Self::Own { mover } else { !mover }
    }
}

impl Plane {
    fn name(self) -> String {
        match self {
            Self::Stones(side) => side.name().into(),
            Self::LastMove => "last_move".into(),
            Self::BlackToMove => "black_to_move".into(),
            Self::LastStoneOfTurn => "last_stone_of_turn".into(),
            Self::Legal => "legal".into(),
            Self::Forbidden => "forbidden".into(),
            Self::Shape(side, shape) => format!("{}_{}", side.name(), shape.name()),
            Self::Double(side, threat) => format!("{}_{}", side.name(), threat.name()),
            Self::History(age) => format!("history_{age}"),
        }
    }

    /// Where [`analyse`] puts its set, if it needs an analysis.
    fn place(self) -> Option<usize> {
        match self {
            Self::Shape(side, shape) => Some(side as usize * SIDE_SETS + shape.index()),
            Self::Double(side, both) => {
                Some(side as usize * SIDE_SETS + MOST_SHAPES + both as usize)
            }
            Self::Legal => Some(SIDE_SETS - 1),
            Self::Forbidden => Some(2 * SIDE_SETS - 1),
            _ => None,
        }
    }

    fn stones(rule: Rule) -> impl Iterator<Item = Self> {
        let mid_turn = (rule.stones_per_turn() > 1).then_some(Self::LastStoneOfTurn);
        USUAL.into_iter().chain(mid_turn)
    }

    fn patterns(rule: Rule) -> impl Iterator<Item = Self> {
        let of_side = move |side| {
            let shapes = Shape::ladder(rule).iter().map(move |&shape| Self::Shape(side, shape));
            shapes.chain(DoubleThreat::ALL.map(|threat| Self::Double(side, threat)))
        };
        [Self::Legal, Self::Forbidden].into_iter().chain(Side::ALL.into_iter().flat_map(of_side))
    }

    fn history() -> impl Iterator<Item = Self> {
        (1..=HISTORY_LENGTH).map(Self::History)
    }
}

impl Planes {
    /// No plane shows a move that is older than this.
    pub const MOVES_SHOWN: usize = HISTORY_LENGTH as usize;

    /// One of the named sets.
    pub fn set(name: &str, rule: Rule) -> Result<Self, InvalidInput> {
        let stones = Plane::stones(rule);
        let planes = match by_name("plane set", name, &SET_NAMES, |name| name)? {
            "patterns" => stones.chain(Plane::patterns(rule)).collect(),
            "history" => stones.chain(Plane::history()).collect(),
            _ => stones.collect(),
        };
        Self::new(planes, rule)
    }

    /// Planes by their own names, or by those of sets. A set adds the planes not listed before it.
    pub fn named(names: &[String], rule: Rule) -> Result<Self, InvalidInput> {
        if names.is_empty() {
            return Err(InvalidInput("the list of planes is empty".into()));
        }
        let known = USUAL.into_iter().chain([Plane::LastStoneOfTurn]).chain(Plane::patterns(rule));
        let known: Vec<Plane> = known.chain(Plane::history()).collect();
        let mut planes = Vec::new();
        for name in names {
            if SET_NAMES.contains(&name.as_str()) {
                let mut added = Self::set(name, rule)?.planes;
                added.retain(|plane| !planes.contains(plane));
                planes.extend(added);
            } else {
                planes.push(by_name("plane", name, &known, Plane::name)?);
            }
        }
        Self::new(planes, rule)
    }

    fn new(planes: Vec<Plane>, rule: Rule) -> Result<Self, InvalidInput> {
        use Plane::*;
        if planes.iter().any(|plane| matches!(plane, Shape(..) | Double(..))) {
            rule.check_shapes("a plane of \"patterns\"")?;
        }
        let places: Vec<_> = planes.iter().map(|plane| plane.place()).collect();
        Ok(Self {
            needs_analysis: places.iter().any(Option::is_some),
            places,
            starts_as_usual: planes.starts_with(&USUAL),
            planes,
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.planes.iter().map(|plane| plane.name()).collect()
    }

    pub fn count(&self) -> usize {
        self.planes.len()
    }

    pub fn depend_on_mover(&self, rule: Rule) -> bool {
        self.planes.iter().any(|plane| match plane {
            Plane::Legal => rule.has_fouls(),
            Plane::LastMove | Plane::LastStoneOfTurn | Plane::Forbidden | Plane::History(_) => {
                false
            }
            _ => true,
        })
    }

    /// Roughly how long one position takes, to plan threads.
    pub fn nanos<T>(&self, size: Size) -> usize {
        let analysis = if self.needs_analysis { size.area() } else { 0 };
        analysis + self.count() * size.area() * size_of::<T>() / 40 + 1
    }

    /// How many cells are worth fetching before [`Self::write_in`], which asks for any others.
    pub fn cells_to_prefetch(&self, size: Size) -> usize {
        let planes = if self.needs_analysis { USUAL.len() } else { self.count() };
        (planes * size.area()).min(MOST_PREFETCHED)
    }

    /// Writes every cell of `out`, one plane after another.
    pub fn write<T: PlaneCell>(&self, position: Position<'_>, out: &mut [T]) {
        let write = &mut |_, bytes: &mut [u8]| self.write_bytes(position, bytes);
        T::write_rows(out, out.len(), Destination::Cache, write);
    }

    pub fn write_bytes(&self, position: Position<'_>, out: &mut [u8]) {
        with_lanes!(position.stones.size(), lanes => self.write_in(lanes, position, None, out));
    }

    /// [`Self::write_bytes`], for a caller that is a kernel already and may have the position's
    /// `board`, which knows some answers.
    #[inline(always)]
    pub fn write_in<L: Lanes>(
        &self,
        lanes: L,
        position: Position<'_>,
        board: Option<&Board>,
        out: &mut [u8],
    ) {
        let mut out = out;
        let mut planes = &self.planes[..];
        if self.starts_as_usual {
            // Spelt out, these cost little more than the stores themselves.
            unroll!(index in [0, 1, 2, 3] {
                out = write_plane(lanes, USUAL[index], position, out);
            });
            planes = &planes[USUAL.len()..];
        }
        if planes.is_empty() {
            return;
        }
        lanes.outlined(
            #[inline(always)]
            move || {
                if !self.needs_analysis {
                    for &plane in planes {
                        out = write_plane(lanes, plane, position, out);
                    }
                    return;
                }
                let mut sets = [[lanes.none(); SIDE_SETS]; 2];
                analyse(lanes, position, board, out, &mut sets);
                let places = &self.places[self.planes.len() - planes.len()..];
                for (&plane, place) in planes.iter().zip(places) {
                    let Some(place) = *place else {
                        out = write_plane(lanes, plane, position, out);
                        continue;
                    };
                    let cells;
                    (cells, out) = out.split_at_mut(lanes.size().area());
                    cells::write(lanes, &sets.as_flattened()[place].bits(), cells);
                }
            },
        );
    }
}

/// Writes the first plane of `out` and returns the others.
#[inline(always)]
fn write_plane<'a, L: Lanes>(
    lanes: L,
    plane: Plane,
    position: Position<'_>,
    out: &'a mut [u8],
) -> &'a mut [u8] {
    let Position { stones, turn, .. } = position;
    let (out, rest) = out.split_at_mut(lanes.size().area());
    match plane {
        Plane::Stones(side) => cells::write(lanes, stones.of(side.color(turn.color)), out),
        Plane::LastMove => write_move(lanes, position, 1, out),
        Plane::History(age) => write_move(lanes, position, age.into(), out),
        Plane::BlackToMove => cells::fill(lanes, (turn.color == Color::Black).into(), out),
        Plane::LastStoneOfTurn => cells::fill(lanes, (turn.stones_left == 1).into(), out),
        _ => unreachable!("{plane:?} needs an analysis"),
    }
    rest
}

#[inline(always)]
fn write_move<L: Lanes>(lanes: L, position: Position<'_>, age: usize, out: &mut [u8]) {
    cells::fill(lanes, 0, out);
    if let Some(index) = position.moves.len().checked_sub(age)
        && let Some(point) = position.moves[index].point()
    {
        out[point.index()] = 1;
    }
}

/// The sets of the planes that need shapes or the rules, each at its [`Plane::place`]. The memory of
/// `out` is fetched meanwhile, a little at a time, so that the wait for it is hidden.
#[inline(always)]
fn analyse<L: Lanes>(
    lanes: L,
    position: Position<'_>,
    board: Option<&Board>,
    out: &[u8],
    sets: &mut [[L::Set; SIDE_SETS]; 2],
) {
    let Position { stones, rule, turn, .. } = position;
    lanes.outlined(
        #[inline(always)]
        || {
            let wanted = &out[..out.len().min(MOST_PREFETCHED)];
            let mut parts = wanted.chunks(wanted.len().div_ceil(8));
            for (side, sets) in Side::ALL.into_iter().zip(&mut *sets) {
                let fetch = || {
                    parts.next().into_iter().for_each(|part| prefetch(part.as_ptr(), part.len()))
                };
                let shapes = Combined::of(lanes, stones, (rule, side.color(turn.color)), fetch);
                sets[..MOST_SHAPES].copy_from_slice(&shapes.any.0);
                sets[MOST_SHAPES..SIDE_SETS - 1].copy_from_slice(&shapes.doubles(rule));
            }
            let forbidden = match board.and_then(Board::known_forbidden) {
                Some(known) => lanes.load(known),
                None => position.forbidden(lanes),
            };
            sets[0][SIDE_SETS - 1] = match board {
                Some(board) => board.legal_set(lanes),
                None => position.legal(lanes, forbidden),
            };
            sets[1][SIDE_SETS - 1] = forbidden;
        },
    )
}
