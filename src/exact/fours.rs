//! Quick wins in which every stone makes a *four*: a window with one gap. Turns of two stones have none.

use super::race::{Graph, Race};
use super::set::Set;

impl<const N: usize> Graph<N> {
    /// Looks for such a win of the mover, who has no window with one gap, with at most `tries`
    /// threats in all. Returns the points outside which one more opposing stone leaves it a win.
    #[inline(always)]
    pub fn win_by_fours(&self, race: &Race<N>, mut tries: u32) -> Option<Set<N>> {
        let may_win = self.stones_per_turn == 1 && race.sides[race.mover].lacking(2).any();
        if may_win { self.try_fours(race, &mut tries) } else { None }
    }

    fn try_fours(&self, race: &Race<N>, tries: &mut u32) -> Option<Set<N>> {
        let (own, opposing) = (race.mover, 1 - race.mover);
        let threes = race.sides[own].lacking(2);
        let (mut fours, mut doubles) = (Set::EMPTY, Set::EMPTY);
        for window in threes.iter() {
            let gaps = self.gaps(race, window);
            (fours, doubles) = (fours | gaps, doubles | fours & gaps);
        }
        let allowed = self.gaps_of_all(race, race.sides[opposing].lacking(1));
        // An opposing stone in a window with two gaps would be a threat that must be answered.
        let counters = |next: &Race<N>| self.gaps_of_any(next, next.sides[opposing].lacking(2));
        let fives = |point| self.gaps_of_any(race, threes & self.windows_at[point]);
        if let Some(point) = (doubles & allowed).iter().find(|&point| fives(point).len() > 2) {
            return Some(fives(point) | counters(&self.after(race, point)));
        }
        for point in (fours & allowed).iter() {
            // A threat that makes no new one possible can only be of use later.
            let follows = race.sides[own].lacking(3) - threes;
            if !(follows & self.windows_at[point]).any() && !race.sides[opposing].lacking(1).any() {
                continue;
            }
            *tries = tries.checked_sub(1)?;
            let (threatened, block) = (self.after(race, point), fives(point) - Set::only(point));
            let blocked = self.after(&threatened, block.first()?);
            if let Some(zone) = self.try_fours(&blocked, tries) {
                return Some(zone | fives(point) | counters(&threatened));
            }
        }
        None
    }
}
