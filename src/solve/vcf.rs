//! Wins by continuous fours, searched depth first on bitboards.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::failures::Failures;
use crate::game::{Color, Lines, Rule, Stones, renju, stone_key};
use crate::grid::{Lanes, Point, Set, in_two, unroll, with_lanes};
use crate::patterns::threats::fives::{covered, stops};
use crate::runtime::Budget;

/// A limit on the number of fours that no board can reach.
pub const ANY_LENGTH: u16 = 1000;

/// A search for one attacker. A thorough one remembers its failures, so it serves one root position.
pub struct Vcf {
    rule: Rule,
    attacker: Color,
    /// Tries only the fours that the attacker's last stone made possible: this finds most wins,
    /// and far sooner, but a failure proves nothing.
    is_quick: bool,
    failed: Failures,
    /// The threes of each node on the path, the newest first within a node.
    threes: Vec<Three>,
}

/// A window that lacks two stones: one on either gap makes a four, and leaves the other to block.
#[derive(Clone, Copy)]
struct Three {
    direction: u8,
    start: Point,
    gaps: [Point; 2],
    /// What a four on each gap, with its block, adds to a position's key.
    keys: [u64; 2],
}

/// A position with the attacker to move and no five to make.
#[derive(Clone, Copy)]
struct Node<S> {
    own: S,
    opposing: S,
    key: u64,
    fours_left: u16,
    /// Where the threes of the node before begin in the list.
    inherited: usize,
    /// The gaps of those threes, and perhaps some other points.
    gaps: S,
    /// Whether two of those threes might share a gap.
    had_double: bool,
}

impl Vcf {
    pub fn thorough(rule: Rule, attacker: Color) -> Self {
        Self { rule, attacker, is_quick: false, failed: Failures::default(), threes: Vec::new() }
    }

    pub fn quick(rule: Rule, attacker: Color) -> Self {
        Self { is_quick: true, ..Self::thorough(rule, attacker) }
    }

    /// Both sides' stones up to the four that cannot be stopped, with at most `fours` fours. The
    /// attacker must have no five to make.
    pub fn find(&mut self, stones: &Stones, fours: u16, budget: &mut Budget) -> Option<Vec<Point>> {
        let mut line = with_lanes!(stones.size(), lanes => {
            let own = lanes.load(stones.of(self.attacker));
            let opposing = lanes.load(stones.of(!self.attacker));
            let (gaps, had_double) = (lanes.none(), false);
            let root = Node { own, opposing, key: 0, fours_left: fours, inherited: 0, gaps, had_double };
            self.attack(lanes, root, &[lanes.none(); 4], budget)
        })?;
        line.reverse();
        Some(line)
    }

    /// [`Self::find`], giving up after `nodes`.
    pub fn find_within(
        &mut self,
        stones: &Stones,
        fours: u16,
        nodes: u64,
        budget: &mut Budget,
    ) -> Option<Vec<Point>> {
        budget.lend(nodes, |part| self.find(stones, fours, part))
    }

    /// The winning line, backwards. `earlier` are the windows of three of the node before.
    #[inline(always)]
    fn attack<L: Lanes>(
        &mut self,
        lanes: L,
        node: Node<L::Set>,
        earlier: &[L::Set; 4],
        budget: &mut Budget,
    ) -> Option<Vec<Point>> {
        if node.fours_left == 0 || self.failed.has(node.key, node.fours_left) {
            return None;
        }
        let listed = self.threes.len();
        let line = lanes.outlined(
            #[inline(always)]
            || self.try_fours(lanes, node, earlier, budget),
        );
        self.threes.truncate(listed);
        if line.is_none() && !self.is_quick && !budget.is_spent() {
            self.failed.insert(node.key, node.fours_left);
        }
        line
    }

    #[inline(always)]
    fn try_fours<L: Lanes>(
        &mut self,
        lanes: L,
        node: Node<L::Set>,
        earlier: &[L::Set; 4],
        budget: &mut Budget,
    ) -> Option<Vec<Point>> {
        if !budget.spend(1) {
            return None;
        }
        let Node { own, opposing, .. } = node;
        let (rule, attacker, axes) = (self.rule, self.attacker, &lanes.geometry().axes);
        let empty = lanes.load(&lanes.geometry().points) - own - opposing;
        let [threes, counters] = threes_and_counters(lanes, rule, attacker, own, opposing);
        let (mut fresh, mut any_fresh, mut against) = (threes, lanes.none(), lanes.none());
        unroll!(direction in [0, 1, 2, 3] {
            fresh[direction] = threes[direction] - earlier[direction];
            any_fresh = any_fresh | fresh[direction];
            against = against | counters[direction];
        });
        let has_fresh = any_fresh.any();
        let mut fours = empty;
        if against.any() {
            let fives = covered(lanes, &counters) & empty;
            fours = stops(lanes, rule, !attacker, [opposing, own], fives);
        } else if self.is_quick {
            if !has_fresh {
                return None;
            }
            fours = covered(lanes, &fresh);
        }
        // Most fours of a large search make no new three, and so no new gap or double.
        let (mut gaps, mut doubles) = (node.gaps & empty, lanes.none());
        if has_fresh || node.had_double {
            let mut covers = threes;
            unroll!(direction in [0, 1, 2, 3] {
                covers[direction] = axes[direction].cover(threes[direction], 5);
            });
            gaps = (covers[0] | covers[1] | covers[2] | covers[3]) & empty;
            doubles = gaps & (in_two(covers) | overlaps(lanes, &threes));
        }
        fours = fours & gaps;
        if !fours.any() {
            return None;
        }

        // Only a point in two windows, or one whose block may be forbidden, can win at once.
        let mut doubtful = fours & doubles;
        let stones = || Stones::of_sets(lanes, attacker, own, opposing);
        let mut suspects = lanes.none();
        if rule.restricts(attacker) && doubtful.any() {
            fours = fours - renju::forbidden(lanes, &stones());
        } else if rule.restricts(!attacker) {
            suspects = renju::suspects(lanes, &stones());
            doubtful = if (suspects & gaps).any() { fours } else { doubtful };
        }
        let (doubtful, mut fours) = (doubtful & fours, fours.bits());
        if doubtful.any() {
            for point in doubtful.bits().iter() {
                let (own, fives) =
                    (own | lanes.only(point), fives_after(lanes, &threes, empty, point));
                if !fives.any() {
                    continue;
                }
                let stops = stops(lanes, rule, attacker, [own, opposing], fives);
                let mut is_won = !stops.any();
                if rule.restricts(!attacker) && !(fives - suspects).any() {
                    let stones = Stones::of_sets(lanes, attacker, own, opposing);
                    let legal = empty - own - renju::forbidden(lanes, &stones);
                    is_won = !(stops & legal).any();
                    if !legal.any() {
                        // With no legal point at all, Black has drawn.
                        fours.remove(point);
                        continue;
                    }
                }
                if is_won {
                    return Some(vec![point]);
                }
            }
        }
        if node.fours_left == 1 {
            return None;
        }

        let inherited = self.threes.len();
        if has_fresh {
            self.list_fresh(lanes, &fresh, empty);
        }
        self.list_again(node.inherited..inherited, &threes);
        let fours_left = node.fours_left - u16::from(node.fours_left < ANY_LENGTH);
        // A bit for each gap that is worth a try. Most were tried in another order, and a branch on
        // each would mispredict.
        let (mut untried, mut first, mut next) = (0_u64, 0, inherited);
        'fours: while untried != 0 || next < self.threes.len() {
            if untried == 0 {
                (first, next) = (next, self.threes.len().min(next + 32));
                for Three { gaps, keys, .. } in self.threes[first..next].iter().rev() {
                    unroll!(side in [1, 0] {
                        let is_new = !self.failed.has(node.key ^ keys[side], fours_left);
                        untried = untried << 1 | u64::from(fours.contains(gaps[side]) & is_new);
                    });
                }
                continue;
            }
            let index = untried.trailing_zeros() as usize;
            untried &= untried - 1;
            let three = &self.threes[first + index / 2];
            let (point, five) = (three.gaps[index % 2], three.gaps[1 - index % 2]);
            // Two windows may have the same gaps.
            if !fours.contains(point) {
                continue;
            }
            let own = own | lanes.only(point);
            let mut blocks = ArrayVec::<Point, 2>::new();
            if rule.goal(attacker).can_be_blocked() {
                let fives = fives_after(lanes, &threes, empty, point);
                blocks.extend(stops(lanes, rule, attacker, [own, opposing], fives).bits().iter());
            } else {
                blocks.push(five);
            }
            fours.remove(point);
            let mut longest: Option<Vec<Point>> = None;
            for block in blocks {
                let next = Node {
                    own,
                    opposing: opposing | lanes.only(block),
                    key: node.key ^ stone_key(attacker, point) ^ stone_key(!attacker, block),
                    fours_left,
                    inherited,
                    gaps,
                    had_double: doubles.any(),
                };
                let Some(mut line) = self.attack(lanes, next, &threes, budget) else {
                    continue 'fours;
                };
                line.extend([block, point]);
                longest = longest.filter(|longest| longest.len() >= line.len()).or(Some(line));
            }
            // Few fours are forbidden and fewer win, so that is asked only of one that would.
            if !rule.restricts(attacker) || !renju::forbidden_points(&stones()).contains(point) {
                return longest;
            }
        }
        None
    }

    /// Adds the windows at `starts` to the list.
    #[inline(always)]
    fn list_fresh<L: Lanes>(&mut self, lanes: L, starts: &[L::Set; 4], empty: L::Set) {
        for (direction, axis) in lanes.geometry().axes.iter().enumerate() {
            if !starts[direction].any() {
                continue;
            }
            for start in starts[direction].bits().iter() {
                let is_gap = |steps| u32::from(empty.contains(axis.advance(start, steps))) << steps;
                let places = is_gap(0) | is_gap(1) | is_gap(2) | is_gap(3) | is_gap(4);
                let gaps = [places.trailing_zeros(), places.ilog2()];
                let gaps =
                    [axis.advance(start, gaps[0] as usize), axis.advance(start, gaps[1] as usize)];
                let key =
                    |four, block| stone_key(self.attacker, four) ^ stone_key(!self.attacker, block);
                let keys = [key(gaps[0], gaps[1]), key(gaps[1], gaps[0])];
                self.threes.push(Three { direction: direction as u8, start, gaps, keys });
            }
        }
    }

    /// Copies those of the `inherited` threes that are still at `starts` to the end of the list,
    /// which is far quicker than finding their gaps again.
    #[inline(always)]
    fn list_again(&mut self, inherited: Range<usize>, starts: &[impl Set; 4]) {
        let mut kept = self.threes.len();
        self.threes.extend_from_within(inherited.clone());
        for index in inherited {
            let three = self.threes[index];
            self.threes[kept] = three;
            kept += usize::from(starts[usize::from(three.direction % 4)].contains(three.start));
        }
        self.threes.truncate(kept);
    }
}

/// For each direction, the starts of the attacker's windows that lack at most two stones, and of
/// the defender's that lack at most one.
#[inline(always)]
fn threes_and_counters<L: Lanes>(
    lanes: L,
    rule: Rule,
    attacker: Color,
    own: L::Set,
    opposing: L::Set,
) -> [[L::Set; 4]; 2] {
    let mut starts = [[lanes.none(); 4]; 2];
    unroll!(direction in [0, 1, 2, 3] {
        let axis = &lanes.geometry().axes[direction];
        let [ours, theirs] = Lines::of_both(lanes, axis, own, opposing);
        starts[0][direction] = ours.stretches()[5][2] - ours.dead_windows(axis, rule.goal(attacker), opposing);
        starts[1][direction] = theirs.stretches()[5][1] - theirs.dead_windows(axis, rule.goal(!attacker), own);
    });
    starts
}

/// The points that lie in two of the windows at `starts` in one direction.
#[inline(always)]
fn overlaps<L: Lanes>(lanes: L, starts: &[L::Set; 4]) -> L::Set {
    let mut twice = lanes.none();
    unroll!(direction in [0, 1, 2, 3] {
        let (step, first) = (lanes.geometry().axes[direction].step, starts[direction]);
        let (second, third) = (first.raise(step), first.raise(2 * step));
        let (fourth, fifth) = (third.raise(step), third.raise(2 * step));
        twice = twice | in_two([first | second, third, fourth, fifth]) | first & second;
    });
    twice
}

/// Where a five can be made once a stone is on `point`.
#[inline(always)]
fn fives_after<L: Lanes>(lanes: L, threes: &[L::Set; 4], empty: L::Set, point: Point) -> L::Set {
    let (stone, mut through) = (lanes.only(point), *threes);
    unroll!(direction in [0, 1, 2, 3] {
        through[direction] = through[direction] & lanes.geometry().axes[direction].starts_through(stone);
    });
    (covered(lanes, &through) & empty) - stone
}
