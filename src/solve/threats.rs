//! Attacks under the rules with rows of five, in which every move threatens a win by fours. A three
//! is the simplest such threat: one more four would win.

use super::Width;
use super::ordering::{FORCED, MoveOrdering};
use super::proof::{Attack, Edge, Options, Play, Win};
use super::vcf::Vcf;
use super::zone::zone;
use crate::game::{Color, Position, Rule, Stones, stone_key};
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Forcing, Situation, Tactics, points_of_order};
use crate::runtime::Budget;

/// The quick searches for the attacker's win, for its threat, and for a win of the defender.
const QUICK_WIN: Effort = Effort { fours: 12, nodes: 64 };
const QUICK_THREAT: Effort = Effort { fours: 8, nodes: 60 };
const QUICK_COUNTER: Effort = Effort { fours: 12, nodes: 14 };
/// How many moves count as likely, and how many at the start.
const LIKELY: usize = 24;
const LIKELY_FIRST: usize = 72;
/// Listing the moves of a position takes about as long as this many nodes of other searches.
const LISTING_NODES: u64 = 6;

/// The limits of a quick search for a win by fours.
struct Effort {
    fours: u16,
    nodes: u64,
}

pub struct Threats {
    width: Width,
    key: u64,
    /// The attacker's first move is one of these.
    firsts: Bits,
    /// Also keeps the current position.
    ordering: MoveOrdering,
}

impl Threats {
    pub fn new(position: Position<'_>, width: Width) -> Self {
        Self {
            width,
            key: 0,
            firsts: position.stones.empty_points(),
            ordering: MoveOrdering::new(position),
        }
    }

    fn position(&self) -> Position<'_> {
        self.ordering.position()
    }

    fn legal(&self) -> Bits {
        self.position().open_points()
    }

    /// A quick search for the mover's win by at most `turns` fours.
    fn quick_win(&self, turns: u16, effort: Effort, budget: &mut Budget) -> Option<Vec<Point>> {
        let Position { stones, rule, turn, .. } = self.position();
        quick_win(rule, stones, turn.color, turns, effort, budget)
    }

    /// The attacker's win by at most `turns` fours if the defender, who is to move, passed.
    fn threat(&self, turns: u16, budget: &mut Budget) -> Option<Vec<Point>> {
        let Position { stones, rule, turn, .. } = self.position();
        let attacker = !turn.color;
        if self.width == Width::ThreesOnly {
            return Vcf::quick(rule, attacker).find(stones, turns.min(1), budget);
        }
        let quick = quick_win(rule, stones, attacker, turns, QUICK_THREAT, budget);
        match self.width {
            Width::All => {
                quick.or_else(|| Vcf::thorough(rule, attacker).find(stones, turns, budget))
            }
            _ => quick,
        }
    }

    /// The attacker's moves that may be threats, when it need not block a four.
    fn candidates(&self, forcing: &Forcing, turns: u16) -> Bits {
        let position @ Position { stones, rule, turn, .. } = self.position();
        let of_order = |order| points_of_order(stones, rule, turn.color, order);
        let quiet = match (self.width, forcing.situation) {
            _ if turns < 2 => Bits::EMPTY,
            // Under the threat of a double threat, a move is in time only if it also defends.
            (Width::ThreesOnly, Situation::Defending(stops)) => of_order(3) & stops,
            (Width::ThreesOnly, _) => of_order(3),
            (_, Situation::Defending(stops)) => stops,
            (Width::QuietToo, _) if self.ordering.depth() == 0 => self.firsts,
            (Width::All, _) => stones.empty_points(),
            _ => of_order(2),
        };
        position.allowed(quiet | forcing.fours)
    }

    /// Whether the attacker's last move was its first, or had to answer a four or a three.
    fn needs_no_threat(&mut self) -> bool {
        let last = self.ordering.earlier(0).expect("the attacker has moved");
        self.ordering.undo();
        let is_free =
            self.ordering.depth() > 0 && Forcing::of(self.position()).situation == Situation::Free;
        self.ordering.play(last);
        !is_free
    }

    /// The `legal` points that may stop `threat`, and the most turns in which the others
    /// lose.
    fn answers(
        &self,
        legal: Bits,
        forcing: &Forcing,
        threat: Vec<Point>,
        turns: u16,
        budget: &mut Budget,
    ) -> (Bits, u16) {
        let Position { stones, rule, turn, .. } = self.position();
        let (defender, threat, fours) = (turn.color, Win::by_fours(threat), forcing.fours);
        let near = match forcing.situation {
            Situation::Defending(answers) => Some(answers),
            _ => zone(stones, rule, !defender, &threat.line, budget),
        };
        if let Some(near) = near {
            return (legal & near, threat.turns);
        }
        // Where a stone anywhere might matter, each is tried. The threat's own point is kept, so
        // that the proof has a natural line to show.
        let (mut answers, mut longest) = (legal, threat.turns);
        for point in (legal - fours).iter().filter(|&point| point != threat.line[0]) {
            let mut stones = *stones;
            stones.place(point, defender);
            if let Some(line) = quick_win(rule, &stones, !defender, turns, QUICK_WIN, budget) {
                longest = longest.max(Win::by_fours(line).turns);
                answers.remove(point);
            }
        }
        (answers, longest)
    }
}

fn quick_win(
    rule: Rule,
    stones: &Stones,
    color: Color,
    turns: u16,
    Effort { fours, nodes }: Effort,
    budget: &mut Budget,
) -> Option<Vec<Point>> {
    Vcf::quick(rule, color).find_within(stones, fours.min(turns), nodes, budget)
}

fn blocks(points: Bits, list: &mut Vec<Edge>) -> Options {
    list.extend(points.iter().map(|point| Edge::new((point, None), FORCED)));
    Options::Listed(1)
}

impl Attack for Threats {
    fn key(&self) -> u64 {
        self.key
    }

    fn play(&mut self, (point, _): Play) {
        self.key ^= stone_key(self.position().turn.color, point);
        self.ordering.play(point);
    }

    fn undo(&mut self, (point, _): Play) {
        self.ordering.undo();
        self.key ^= stone_key(self.position().turn.color, point);
    }

    fn attacks(&mut self, turns: u16, list: &mut Vec<Edge>, budget: &mut Budget) -> Options {
        let tactics = Tactics::of(self.position());
        if let Tactics::Win(_) = tactics {
            return Options::Won(Win { line: Vec::new(), turns: 1 });
        }
        if turns == 0 {
            return Options::Failed;
        }
        let allowed = if self.ordering.depth() == 0 {
            self.firsts
        } else {
            self.position().stones.empty_points()
        };
        let line = self.quick_win(turns, QUICK_WIN, budget);
        if let Some(line) = line.filter(|line| allowed.contains(line[0])) {
            return Options::Won(Win::by_fours(line));
        }
        if let Tactics::Block(stops) = tactics {
            return blocks(stops & allowed, list);
        }
        let most = match self.width {
            Width::ThreesOnly | Width::All => usize::MAX,
            _ if self.ordering.depth() < 2 => LIKELY_FIRST,
            _ => LIKELY,
        };
        let forcing = Forcing::of(self.position());
        self.ordering.list_attacks(
            self.candidates(&forcing, turns) & allowed,
            forcing.fours,
            most,
            list,
        );
        budget.spend(LISTING_NODES);
        Options::Listed(0)
    }

    fn defences(&mut self, turns: u16, list: &mut Vec<Edge>, budget: &mut Budget) -> Options {
        match Tactics::of(self.position()) {
            Tactics::Win(_) => return Options::Failed,
            // A side that cannot move has drawn.
            Tactics::Block(stops) if stops.is_empty() && self.legal().is_empty() => {
                return Options::Failed;
            }
            Tactics::Block(stops) => return blocks(stops, list),
            Tactics::Free => {}
        }
        let threat = self.threat(turns, budget);
        if threat.is_none() && !(self.width == Width::QuietToo && self.needs_no_threat()) {
            return Options::Failed;
        }
        let legal = self.legal();
        if legal.is_empty() || self.quick_win(u16::MAX, QUICK_COUNTER, budget).is_some() {
            return Options::Failed;
        }
        let forcing = Forcing::of(self.position());
        let (answers, longest) = threat
            .map_or((legal, 0), |threat| self.answers(legal, &forcing, threat, turns, budget));
        self.ordering.list_defences(answers, forcing.fours, list);
        budget.spend(LISTING_NODES);
        Options::Listed(longest)
    }

    fn begin_with(&mut self, points: Bits) {
        self.firsts = points;
    }

    fn note_success(&mut self, (point, _): Play) {
        self.ordering.note_success(point);
    }
}
