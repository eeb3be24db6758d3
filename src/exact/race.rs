//! The game without its board: two sides race to fill a window, and nothing else counts.
//!
//! The points and windows that still matter are numbered, and a position is a few sets of those
//! numbers. Positions that differ only in stones that no longer matter are the same.

use super::set::Set;
use super::table::Key;

pub const ATTACKER: usize = 0;
pub const DEFENDER: usize = 1;
/// The most stones in a winning row.
pub const LONGEST: usize = 6;

/// Which points lie in which windows.
pub struct Graph<const N: usize> {
    pub points_of: Vec<Set<N>>,
    pub windows_at: Vec<Set<N>>,
    pub stones_per_turn: u8,
    /// The symmetries of the first position, without the identity.
    pub symmetries: Vec<Renumbering>,
}

/// Where a symmetry takes each point and each window.
pub struct Renumbering {
    pub points: Vec<usize>,
    pub windows: Vec<usize>,
}

/// The windows that one side can still fill. Entry `k` holds those with at most `k + 1` gaps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Windows<const N: usize>(pub [Set<N>; LONGEST]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Race<const N: usize> {
    /// The attacker's and the defender's.
    pub sides: [Windows<N>; 2],
    pub empty: Set<N>,
    pub mover: usize,
    pub stones_left: u8,
}

impl<const N: usize> Windows<N> {
    pub const NONE: Self = Self([Set::EMPTY; LONGEST]);

    #[inline(always)]
    pub fn all(&self) -> Set<N> {
        self.0[LONGEST - 1]
    }

    /// The windows with at most so many gaps.
    #[inline(always)]
    pub fn lacking(&self, gaps: u8) -> Set<N> {
        self.0[usize::from(gaps) - 1]
    }

    pub fn insert(&mut self, window: usize, gaps: usize) {
        self.0[gaps - 1..].iter_mut().for_each(|set| *set = *set | Set::only(window));
    }

    #[inline(always)]
    pub fn remove(&mut self, windows: Set<N>) {
        self.0.iter_mut().for_each(|set| *set = *set - windows);
    }

    /// Adds a stone to each of `windows`.
    #[inline(always)]
    pub fn advance(&mut self, windows: Set<N>) {
        for gaps in 0..LONGEST - 1 {
            self.0[gaps] = self.0[gaps] | self.0[gaps + 1] & windows;
        }
    }
}

impl<const N: usize> Race<N> {
    /// The windows of either side.
    #[inline(always)]
    pub fn windows(&self) -> Set<N> {
        self.sides[ATTACKER].all() | self.sides[DEFENDER].all()
    }

    /// The race against a defender who cannot win, and so makes no threats.
    #[inline(always)]
    pub fn only_blocking(&self) -> Self {
        Self { sides: [self.sides[ATTACKER], Windows::NONE], ..*self }
    }
}

impl<const N: usize> Graph<N> {
    #[inline(always)]
    pub fn gaps(&self, race: &Race<N>, window: usize) -> Set<N> {
        self.points_of[window] & race.empty
    }

    /// The empty points in any of `windows`.
    #[inline(always)]
    pub fn gaps_of_any(&self, race: &Race<N>, windows: Set<N>) -> Set<N> {
        windows.iter().fold(Set::EMPTY, |gaps, window| gaps | self.points_of[window]) & race.empty
    }

    /// The empty points in all of `windows`.
    #[inline(always)]
    pub fn gaps_of_all(&self, race: &Race<N>, windows: Set<N>) -> Set<N> {
        windows.iter().fold(race.empty, |gaps, window| gaps & self.points_of[window])
    }

    /// The race after a stone of the mover that fills no window.
    #[inline(always)]
    pub fn after(&self, race: &Race<N>, point: usize) -> Race<N> {
        let mut next = self.passed(race);
        next.sides[race.mover].advance(self.windows_at[point]);
        next.sides[1 - race.mover].remove(self.windows_at[point]);
        next.empty = race.empty - Set::only(point);
        next
    }

    /// The race after the mover gives up one stone.
    #[inline(always)]
    pub fn passed(&self, race: &Race<N>) -> Race<N> {
        match race.stones_left {
            1 => Race { mover: 1 - race.mover, stones_left: self.stones_per_turn, ..*race },
            left => Race { stones_left: left - 1, ..*race },
        }
    }

    /// With `is_symmetric`, the key is the same for positions that a symmetry joins.
    #[inline(always)]
    pub fn key(&self, race: &Race<N>, is_symmetric: bool) -> Key {
        let header = (2 * usize::from(race.stones_left) + race.mover) as u64;
        let [attacker, defender] = [race.sides[ATTACKER].all(), race.sides[DEFENDER].all()];
        let key = Key::of(header, &[&attacker.0, &defender.0, &race.empty.0]);
        if !is_symmetric {
            return key;
        }
        let moved =
            |set: Set<N>, to: &[usize]| set.iter().map(|from| to[from]).collect::<Set<N>>().0;
        let keys = self.symmetries.iter().map(|Renumbering { points, windows }| {
            let sets = [moved(attacker, windows), moved(defender, windows)];
            Key::of(header, &[&sets[0], &sets[1], &moved(race.empty, points)])
        });
        keys.fold(key, Key::min)
    }
}
