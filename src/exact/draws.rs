//! Showing without search that the defender can block every window: by pairs, and by a potential.

use super::race::{ATTACKER, DEFENDER, Graph, LONGEST, Race, Windows};
use super::set::Set;

/// The potential of a full window.
const FULL: u32 = 1 << 12;

/// A window's potential by its gaps, from one up, for turns of one stone and of two. Each gap
/// divides it by 2 (Erdős and Selfridge) or by the root of 3 (Beck), and it is rounded up.
const POTENTIALS: [[u32; LONGEST]; 2] =
    [[2048, 1024, 512, 256, 128, 64], [2365, 1366, 789, 456, 263, 152]];

impl<const N: usize> Graph<N> {
    /// The summed potential of those of a side's windows that are `among` the given ones.
    #[inline(always)]
    pub fn potential(&self, side: &Windows<N>, among: Set<N>) -> u32 {
        let potentials = &POTENTIALS[usize::from(self.stones_per_turn > 1)];
        let mut total = 0;
        // The windows with at most so many gaps include those with fewer.
        for gaps in 0..LONGEST {
            let step = potentials[gaps] - potentials.get(gaps + 1).unwrap_or(&0);
            total += step * (side.0[gaps] & among).len();
        }
        total
    }

    /// Takes away the attacker's windows that the defender blocks by pairs: if two points lie in
    /// just the same windows, it answers a stone on either with one on the other. Returns the
    /// pairs' points. Against two stones a turn no pair holds.
    #[inline(always)]
    pub fn remove_pairs(&self, race: &mut Race<N>) -> Set<N> {
        let (mut pairs, mut unseen) = (Set::EMPTY, race.empty);
        while let Some(point) = unseen.first().filter(|_| self.stones_per_turn == 1) {
            unseen = unseen - Set::only(point);
            let all = race.sides[ATTACKER].all();
            let windows = self.windows_at[point] & all;
            let Some(window) = windows.first() else { continue };
            let others = self.gaps(race, window) - Set::only(point);
            if let Some(other) =
                others.iter().find(|&other| self.windows_at[other] & all == windows)
            {
                pairs = pairs | Set::only(point) | Set::only(other);
                race.sides[ATTACKER].remove(windows);
                unseen = unseen | self.gaps_of_any(race, windows);
            }
        }
        pairs
    }

    /// The points with which the defender holds by always taking the one of most potential, if it
    /// does. That keeps the sum from growing between its turns, and a sum below [`FULL`] has no
    /// full window.
    #[inline(always)]
    pub fn potential_zone(&self, race: &Race<N>) -> Option<Set<N>> {
        let mut attacker = race.sides[ATTACKER];
        let total = self.potential(&attacker, attacker.all());
        if total >= FULL {
            return None;
        }
        let mut zone = self.gaps_of_any(race, attacker.all());
        if race.mover != DEFENDER || race.stones_left != self.stones_per_turn {
            // Until the defender's next full turn, each stone of the attacker adds at most this.
            let at = |point| self.potential(&attacker, self.windows_at[point]);
            let most = zone.iter().map(at).max().unwrap_or(0);
            return (total + u32::from(self.stones_per_turn) * most < FULL).then_some(zone);
        }
        // The attacker may have the weakest points, as long as the sum stays low.
        let mut unseen = zone;
        while let Some(point) = unseen.last() {
            unseen = unseen - Set::only(point);
            let mut stronger = attacker;
            stronger.advance(self.windows_at[point]);
            let fills = (attacker.lacking(1) & self.windows_at[point]).any();
            if !fills && self.potential(&stronger, stronger.all()) < FULL {
                (attacker, zone) = (stronger, zone - Set::only(point));
            }
        }
        Some(zone)
    }
}
