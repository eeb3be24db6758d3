//! Connect6 attacks. A double threat takes both of the defender's stones to stop. A single threat
//! takes one, and counts only if each block would leave a win by double threats.

use super::Width;
use super::proof::{Attack, Edge, Options, Play, Proof, Prover, Win};
use crate::game::{Position, Rule, Stones, Turn, stone_key};
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Window, common_stops, defences, surviving, threats, windows};
use crate::runtime::Budget;

/// Trying this many pairs of stones costs about as much as a node of the other searches.
const PAIRS_PER_NODE: u64 = 16;
/// How many single threats count as likely, and the nodes of the quick search for what they leave.
const LIKELY_SINGLES: usize = 24;
const QUICK_NODES: u64 = 200;

#[derive(Clone)]
pub struct Connect6 {
    rule: Rule,
    width: Width,
    stones: Stones,
    turn: Turn,
    key: u64,
}

pub struct ZonedWin {
    turns: u16,
    /// The empty points outside which added stones of the defender do not change the win.
    pub zone: Bits,
}

impl Connect6 {
    pub fn new(Position { stones, rule, turn, .. }: Position<'_>, width: Width) -> Self {
        Self { rule, width, stones: *stones, turn, key: 0 }
    }

    /// [`Self::win_and_zone`] if the defender played `block` and gave up its other stone.
    fn win_after(
        &self,
        block: Point,
        turns: u16,
        stones: u8,
        budget: &mut Budget,
    ) -> Result<ZonedWin, Proof> {
        let mut doubles = Self { width: Width::ThreesOnly, ..self.clone() };
        doubles.play((block, None));
        doubles.turn = self.rule.turn_after(doubles.turn);
        match self.width {
            Width::All => doubles.win_and_zone(turns, stones, budget),
            _ => budget.lend(QUICK_NODES, |part| doubles.win_and_zone(turns, stones, part)),
        }
    }

    /// The mover's win, with its zone against so many more `stones` of the defender. Against two,
    /// the mover must try only double threats.
    pub fn win_and_zone(
        self,
        turns: u16,
        stones: u8,
        budget: &mut Budget,
    ) -> Result<ZonedWin, Proof> {
        let (rule, defender, empty) = (self.rule, !self.turn.color, self.stones.empty_points());
        let (has_singles, lacking) =
            (self.width != Width::ThreesOnly, rule.stones_per_turn() + stones);
        let mut prover = Prover::new(Box::new(self), turns);
        let win = match prover.prove(budget) {
            Proof::Won(win) => win,
            other => return Err(other),
        };
        let mut zone = Bits::EMPTY;
        prover.walk(&mut |position, attacking, ending| {
            let mut stones = position.stones;
            if attacking {
                // The defender's added stones would make a threat of any of these windows.
                zone = zone | gaps(&windows(&stones, rule, defender, lacking));
            } else if has_singles {
                // The block of a single threat leaves the defender a stone to join the added one.
                for block in common_stops(threats(&stones, rule, !defender).iter()) {
                    zone = zone
                        | position.win_after(block, turns, 2, budget).map_or(empty, |win| win.zone);
                }
            }
            ending.iter().for_each(|&point| stones.place(point, !defender));
            zone = zone | *stones.of(!defender) | gaps(&threats(&stones, rule, !defender));
        });
        Ok(ZonedWin { turns: win.turns, zone: zone & empty })
    }
}

fn pair(first: Point, second: Point) -> Play {
    (first.min(second), Some(first.max(second)))
}

/// Those of `windows` that lack at most `lacking` stones once `point` is taken.
fn after(windows: &[Window], point: Point, lacking: usize) -> impl Iterator<Item = Window> {
    let is_near = move |window: &&Window| {
        window.gaps.len() - usize::from(window.gaps.contains(&point)) <= lacking
    };
    windows.iter().filter(is_near).cloned().map(move |mut window| {
        window.gaps.retain(|gap| *gap != point);
        window
    })
}

/// How many stones stop all of `threats`; 3 stands for more too.
fn stones_to_stop(threats: &[Window]) -> u8 {
    let Some(first) = threats.first() else { return 0 };
    if common_stops(threats.iter()).next().is_some() {
        return 1;
    }
    let leaves_one = |point| common_stops(surviving(threats, point)).next().is_some();
    if first.stops().any(leaves_one) { 2 } else { 3 }
}

fn gaps(windows: &[Window]) -> Bits {
    windows.iter().flat_map(Window::stops).collect()
}

impl Attack for Connect6 {
    fn key(&self) -> u64 {
        self.key
    }

    fn play(&mut self, (first, second): Play) {
        for point in [first].into_iter().chain(second) {
            self.stones.place(point, self.turn.color);
            self.key ^= stone_key(self.turn.color, point);
            self.turn = self.rule.turn_after(self.turn);
        }
    }

    fn undo(&mut self, (first, second): Play) {
        for point in second.into_iter().chain([first]) {
            self.turn = self.rule.turn_before(self.turn);
            self.stones.remove(point);
            self.key ^= stone_key(self.turn.color, point);
        }
    }

    fn attacks(&mut self, turns: u16, list: &mut Vec<Edge>, budget: &mut Budget) -> Options {
        let Turn { color, stones_left } = self.turn;
        let own = windows(&self.stones, self.rule, color, 2 + stones_left);
        if own.iter().any(|window| window.gaps.len() <= stones_left.into()) {
            return Options::Won(Win { line: Vec::new(), turns: 1 });
        }
        if turns == 0 {
            return Options::Failed;
        }
        let (against, empty) =
            (threats(&self.stones, self.rule, !color), self.stones.empty_points());
        // A stone is promising if it adds to many windows, and to full ones most.
        let mut promise = vec![0; self.stones.size().area()];
        for window in &own {
            window.stops().for_each(|point| promise[point.index()] += 5 - window.gaps.len());
        }
        let firsts: Vec<Option<Point>> =
            if stones_left == 1 { vec![None] } else { gaps(&own).iter().map(Some).collect() };
        let with_single = match self.width {
            Width::ThreesOnly => None,
            Width::Likely | Width::QuietToo => Some(gaps(&own)),
            Width::All => Some(empty),
        };
        let (mut found, mut made, mut tried) = ([Vec::new(), Vec::new()], Vec::new(), 0);
        for first in firsts {
            let near = first.map_or_else(|| own.clone(), |first| after(&own, first, 3).collect());
            made.clear();
            made.extend(near.iter().filter(|window| window.gaps.len() <= 2).cloned());
            let mut seconds = match (stones_to_stop(&made), with_single) {
                (2.., _) => empty,
                (1, Some(_)) if !against.is_empty() => empty,
                (1, Some(points)) => points,
                _ => gaps(&near),
            };
            first.inspect(|&first| seconds.remove(first));
            let standing = against.iter().filter(|t| first.is_none_or(|p| !t.is_stopped_by(p)));
            if standing.clone().next().is_some() {
                seconds = seconds & common_stops(standing).collect();
            }
            for second in seconds.iter() {
                tried += 1;
                made.clear();
                made.extend(after(&near, second, 2));
                let turn = first.map_or((second, None), |first| pair(first, second));
                match stones_to_stop(&made) {
                    1 if with_single.is_some() => found[1].push(turn),
                    2 => found[0].push(turn),
                    3 => {
                        let line = first.into_iter().chain([second]).collect();
                        return Options::Won(Win { line, turns: 2 });
                    }
                    _ => {}
                }
            }
        }
        budget.spend(own.len() as u64 / 2 + tried / PAIRS_PER_NODE);
        if turns == 1 {
            return Options::Failed;
        }
        let promise = |point: Option<Point>| point.map_or(0, |point| promise[point.index()]);
        for (is_single, mut found) in [false, true].into_iter().zip(found) {
            found.sort_unstable_by_key(|&turn| (!(promise(Some(turn.0)) + promise(turn.1)), turn));
            found.dedup();
            if is_single && self.width != Width::All {
                found.truncate(LIKELY_SINGLES);
            }
            let guess = |rank| if is_single { 400 + 16 * rank } else { 32 + 4 * rank };
            list.extend(
                found.into_iter().zip(0..).map(|(turn, rank)| Edge::new(turn, [guess(rank), 16])),
            );
        }
        Options::Listed(0)
    }

    fn defences(&mut self, turns: u16, list: &mut Vec<Edge>, budget: &mut Budget) -> Options {
        let threats = threats(&self.stones, self.rule, !self.turn.color);
        let (mut pairs, mut longest) = (Vec::new(), 1);
        for first in defences(&threats, 2).iter() {
            let seconds = common_stops(surviving(&threats, first));
            pairs.extend(seconds.map(|second| pair(first, second)));
        }
        let mut guess = 16;
        for block in common_stops(threats.iter()) {
            let Ok(ZonedWin { turns, zone }) = self.win_after(block, turns, 1, budget) else {
                return Options::Failed;
            };
            pairs.extend(zone.iter().map(|second| pair(block, second)));
            longest = longest.max(turns);
            // Most second stones will fall to the same win.
            guess = 4;
        }
        pairs.sort_unstable();
        pairs.dedup();
        list.extend(pairs.into_iter().map(|turn| Edge::new(turn, [guess, 16])));
        Options::Listed(longest)
    }
}
