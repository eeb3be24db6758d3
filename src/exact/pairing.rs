//! Pairing strategies: if each of the attacker's windows holds a pair of points of its own, the
//! defender blocks them all by answering a stone on either point of a pair with one on the other.
//! Against turns of two stones, three points take the place of a pair.

use arrayvec::ArrayVec;

use super::race::{ATTACKER, Graph, Race};
use super::set::Set;
use crate::grid::with_simd;

/// No more pairs than this are looked for.
const MOST_PAIRS: usize = 64;

/// Shares out points among groups of windows, by augmenting paths.
struct Matching<const N: usize> {
    /// For each group, the points that lie in all of its windows, and those that it was given.
    options: ArrayVec<Set<N>, MOST_PAIRS>,
    given: ArrayVec<Set<N>, MOST_PAIRS>,
    unused: Set<N>,
}

impl<const N: usize> Graph<N> {
    /// The points of such pairs, if they are found.
    // Never inlined, or its lists would swell each frame of the search.
    #[inline(never)]
    pub fn pairing(&self, race: &Race<N>) -> Option<Set<N>> {
        with_simd!(_simd => self.find_pairing(race))
    }

    #[inline(always)]
    fn find_pairing(&self, race: &Race<N>) -> Option<Set<N>> {
        let needed = u32::from(self.stones_per_turn) + 1;
        let mut options = ArrayVec::<Set<N>, MOST_PAIRS>::new();
        // Neighbours in a line have successive numbers, and one pair serves as many as it can.
        for window in race.sides[ATTACKER].all().iter() {
            let gaps = self.gaps(race, window);
            match options.last_mut() {
                Some(shared) if (*shared & gaps).len() >= needed => *shared = *shared & gaps,
                _ => options.try_push(gaps).ok()?,
            }
        }
        let points = options.iter().fold(Set::EMPTY, |all, &points| all | points);
        if points.len() < needed * options.len() as u32 {
            return None;
        }
        let mut matching = Matching { options, given: ArrayVec::new(), unused: points };
        for group in 0..matching.options.len() {
            matching.given.push(Set::EMPTY);
            (0..needed).all(|_| matching.give(group, &mut 0)).then_some(())?;
        }
        Some(points - matching.unused)
    }
}

impl<const N: usize> Matching<N> {
    /// Gives `group` one more point, which it may take from a group that was not yet `asked`.
    fn give(&mut self, group: usize, asked: &mut u64) -> bool {
        let wanted = self.options[group] - self.given[group];
        if let Some(point) = (wanted & self.unused).first() {
            self.unused = self.unused - Set::only(point);
            self.given[group] = self.given[group] | Set::only(point);
            return true;
        }
        *asked |= 1 << group;
        for other in 0..self.given.len() {
            let Some(point) = (wanted & self.given[other]).first() else { continue };
            if *asked >> other & 1 == 0 && self.give(other, asked) {
                self.given[other] = self.given[other] - Set::only(point);
                self.given[group] = self.given[group] | Set::only(point);
                return true;
            }
        }
        false
    }
}
