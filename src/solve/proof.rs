//! Depth-first proof-number search, for any kind of forcing attack.
//!
//! Each position has two numbers: the effort that it should still take to prove the attacker's win,
//! and to disprove it. A side needs only one good turn, so its number is the least of its turns',
//! and the other side's is their sum. The search always follows the mover's least.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::vcf::ANY_LENGTH;
use crate::grid::{Bits, Point};
use crate::runtime::Budget;

/// With their room to grow, tables that hold this much take up to 300 MB.
const MOST_BYTES: usize = 220 << 20;
/// A node with its entry in the table of known positions, and a line with its own.
const NODE_BYTES: usize = size_of::<Node>() + 40;
const ENDING_BYTES: usize = 100;
/// In sixteenths of its guess, what a turn of the attacker and of the defender goes on costing once
/// it is tried. Without that, any line that leaves few answers would seem good.
const TOLL: [u32; 2] = [9, 0];
/// In sixteenths, how far past its runner-up each side's turn is followed, which saves much
/// switching back and forth.
const PATIENCE: [u32; 2] = [1, 6];
const INFINITE: u32 = 1 << 30;
const PROVEN: [u32; 2] = [0, INFINITE];
const DISPROVEN: [u32; 2] = [INFINITE, 0];
/// The node that stands for every position that fails on sight.
const FAILED: u32 = 1;
const UNTRIED: u32 = 0;

/// The stones of one turn.
pub type Play = (Point, Option<Point>);

/// A win of the attacker, who is to move.
#[derive(Debug, Clone)]
pub struct Win {
    /// Both sides' stones against one defence. It may stop short of the obvious end.
    pub line: Vec<Point>,
    /// The attacker's turns against the longest defence, the winning one included.
    pub turns: u16,
}

pub enum Proof {
    Won(Win),
    Failed,
    Undecided,
}

pub enum Options {
    Won(Win),
    Failed,
    /// The turns to try are in the list. Any defence left out of it loses within so many turns.
    Listed(u16),
}

/// A turn to try.
#[derive(Clone, Copy)]
pub struct Edge {
    first: Point,
    /// The same as `first` in a turn of one stone.
    second: Point,
    guess: [u16; 2],
    child: u32,
}

/// A position in which one side attacks and the other answers.
pub trait Attack {
    fn key(&self) -> u64;
    fn play(&mut self, turn: Play);
    fn undo(&mut self, turn: Play);
    /// The attacker's options, who has `turns` turns before the one that wins.
    fn attacks(&mut self, turns: u16, list: &mut Vec<Edge>, budget: &mut Budget) -> Options;
    /// Every answer that is not already known to lose.
    fn defences(&mut self, turns: u16, list: &mut Vec<Edge>, budget: &mut Budget) -> Options;
    /// Lets the attacker begin only with one of `points`, as far as this attack can.
    fn begin_with(&mut self, _points: Bits) {}
    /// Is told the turn by which the mover reached its aim here, which may serve elsewhere too.
    fn note_success(&mut self, _turn: Play) {}
}

struct Node {
    numbers: [u32; 2],
    first_edge: u32,
    edges: u16,
    /// Once it is proven, as in [`Win`].
    turns: u16,
}

/// The tables outlive each call, so a search that ran out of budget can be taken up again.
pub struct Prover<A: ?Sized> {
    pub attack: Box<A>,
    /// A search ends undecided once its tables hold this much.
    pub most_bytes: usize,
    /// The most turns before the one that wins.
    limit: u16,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    known: FxHashMap<u64, u32>,
    /// The lines of the nodes that were won without children.
    endings: FxHashMap<u32, Vec<Point>>,
}

impl Win {
    /// From the line of [`super::Vcf`], which ends with the four that cannot be stopped.
    pub fn by_fours(line: Vec<Point>) -> Self {
        Self { turns: line.len().div_ceil(2) as u16 + 1, line }
    }
}

impl Edge {
    /// `guess` is how hard the turn looks to prove and to disprove.
    pub fn new((first, second): Play, guess: [i32; 2]) -> Self {
        let guess = guess.map(|number| number.clamp(1, u16::MAX.into()) as u16);
        Self { first, second: second.unwrap_or(first), guess, child: UNTRIED }
    }

    fn turn(&self) -> Play {
        (self.first, (self.second != self.first).then_some(self.second))
    }
}

impl Node {
    const fn settled(numbers: [u32; 2], turns: u16) -> Self {
        Self { numbers, first_edge: 0, edges: 0, turns }
    }

    fn edges(&self) -> Range<usize> {
        self.first_edge as usize..self.first_edge as usize + usize::from(self.edges)
    }
}

impl<A: Attack + ?Sized> Prover<A> {
    pub fn new(attack: Box<A>, limit: u16) -> Self {
        let nodes = [UNTRIED, FAILED].map(|_| Node::settled(DISPROVEN, 0)).into();
        let (known, endings) = Default::default();
        Self { attack, most_bytes: MOST_BYTES, limit, nodes, edges: Vec::new(), known, endings }
    }

    /// Looks for a win of the side to move in the attack's position.
    pub fn prove(&mut self, budget: &mut Budget) -> Proof {
        let Some(root) = self.node(true, self.limit, budget) else { return Proof::Undecided };
        self.deepen(root, true, self.limit, [INFINITE; 2], budget);
        let Node { numbers, turns, .. } = self.nodes[root as usize];
        match numbers {
            PROVEN => Proof::Won(Win { line: self.line(root), turns }),
            DISPROVEN => Proof::Failed,
            _ => Proof::Undecided,
        }
    }

    /// Makes the next search list the attacks of the attack's position anew.
    pub fn forget_root(&mut self) {
        self.known.remove(&self.key(true));
    }

    /// Shows `visit` each position of the proof that was just found, whether the attacker is to
    /// move in it, and its winning line if it has no children.
    pub fn walk(&mut self, visit: &mut impl FnMut(&A, bool, &[Point])) {
        self.walk_from(self.known[&self.key(true)], true, &mut FxHashSet::default(), visit);
    }

    fn walk_from(
        &mut self,
        node: u32,
        attacking: bool,
        seen: &mut FxHashSet<u32>,
        visit: &mut impl FnMut(&A, bool, &[Point]),
    ) {
        if !seen.insert(node) {
            return;
        }
        visit(&self.attack, attacking, self.endings.get(&node).map_or(&[], Vec::as_slice));
        let edges = match attacking {
            true => self.main_edge(node, true).into_iter().collect(),
            false => self.edges[self.nodes[node as usize].edges()].to_vec(),
        };
        for edge in edges {
            self.attack.play(edge.turn());
            self.walk_from(edge.child, !attacking, seen, visit);
            self.attack.undo(edge.turn());
        }
    }

    /// Either side may attack from the same stones.
    fn key(&self, attacking: bool) -> u64 {
        self.attack.key() ^ u64::from(attacking)
    }

    fn is_full(&self) -> bool {
        let listed = self.edges.len() * size_of::<Edge>();
        listed + self.nodes.len() * NODE_BYTES + self.endings.len() * ENDING_BYTES > self.most_bytes
    }

    /// The node of the current position, or `None` if the search must stop.
    fn node(&mut self, attacking: bool, turns: u16, budget: &mut Budget) -> Option<u32> {
        let key = self.key(attacking);
        if let Some(&node) = self.known.get(&key) {
            return Some(node);
        }
        let (index, start) = (self.nodes.len() as u32, self.edges.len());
        let options = match attacking {
            true => self.attack.attacks(turns, &mut self.edges, budget),
            false => self.attack.defences(turns, &mut self.edges, budget),
        };
        if !budget.spend(1) || self.is_full() {
            self.edges.truncate(start);
            return None;
        }
        let node = match options {
            Options::Failed => {
                self.edges.truncate(start);
                return Some(FAILED);
            }
            Options::Won(Win { line, turns }) => {
                self.edges.truncate(start);
                self.endings.insert(index, line);
                Node::settled(PROVEN, turns)
            }
            Options::Listed(turns) => {
                let edges = u16::try_from(self.edges.len() - start).ok()?;
                Node { numbers: [1, 1], first_edge: start as u32, edges, turns }
            }
        };
        self.nodes.push(node);
        self.known.insert(key, index);
        Some(index)
    }

    /// The numbers of a turn, and the toll that is part of the mover's.
    #[inline(always)]
    fn numbers(&self, edge: &Edge, own: usize) -> ([u32; 2], u32) {
        let guess = edge.guess.map(u32::from);
        let toll = guess[own] * TOLL[own] / 16;
        if edge.child == UNTRIED {
            let mut numbers = guess;
            numbers[own] += toll;
            return (numbers, toll);
        }
        let mut numbers = self.nodes[edge.child as usize].numbers;
        if !numbers.contains(&0) {
            numbers[own] = (numbers[own] + toll).min(INFINITE - 1);
        }
        (numbers, toll)
    }

    /// Works below `node` until one of its numbers reaches its bound. False if it must stop.
    fn deepen(
        &mut self,
        node: u32,
        attacking: bool,
        turns: u16,
        bounds: [u32; 2],
        budget: &mut Budget,
    ) -> bool {
        if self.nodes[node as usize].numbers.contains(&0) {
            return true;
        }
        let turns = turns - u16::from(attacking && turns < ANY_LENGTH);
        let (own, other) = (usize::from(!attacking), usize::from(attacking));
        loop {
            let (mut best, mut least, mut second, mut sum) = (0, INFINITE, INFINITE, 0);
            for index in self.nodes[node as usize].edges() {
                let (numbers, _) = self.numbers(&self.edges[index], own);
                sum = (sum + numbers[other]).min(INFINITE - 1);
                if numbers[own] < least {
                    (best, second, least) = (index, least, numbers[own]);
                } else {
                    second = second.min(numbers[own]);
                }
            }
            let mut numbers = [least; 2];
            numbers[other] = if least == 0 { INFINITE } else { sum };
            self.nodes[node as usize].numbers = numbers;
            if numbers == PROVEN {
                self.count_turns(node, attacking);
            }
            if least == 0 {
                self.attack.note_success(self.edges[best].turn());
            }
            if numbers[0] >= bounds[0] || numbers[1] >= bounds[1] {
                return true;
            }
            let edge = self.edges[best];
            let (of_best, toll) = self.numbers(&edge, own);
            let mut child_bounds = bounds;
            child_bounds[own] = bounds[own].min(second + second / 16 * PATIENCE[own] + 1) - toll;
            child_bounds[other] = bounds[other] - sum + of_best[other];
            self.attack.play(edge.turn());
            let child = match edge.child {
                UNTRIED => self.node(!attacking, turns, budget),
                child => Some(child),
            };
            self.edges[best].child = child.unwrap_or(UNTRIED);
            let goes_on = child.is_some_and(|child| {
                budget.spend(1) && self.deepen(child, !attacking, turns, child_bounds, budget)
            });
            self.attack.undo(edge.turn());
            if !goes_on {
                return false;
            }
        }
    }

    fn count_turns(&mut self, node: u32, attacking: bool) {
        let main = self.main_edge(node, attacking);
        let after = main.map_or(0, |edge| self.nodes[edge.child as usize].turns);
        let turns = &mut self.nodes[node as usize].turns;
        *turns = if attacking { after + 1 } else { after.max(*turns) };
    }

    /// In a proven node, the quickest attack or the stubbornest defence.
    fn main_edge(&self, node: u32, attacking: bool) -> Option<Edge> {
        let child = |edge: &Edge| &self.nodes[edge.child as usize];
        let edges = self.edges[self.nodes[node as usize].edges()].iter().copied();
        let won = edges.filter(|edge| child(edge).numbers == PROVEN);
        match attacking {
            true => won.min_by_key(|edge| child(edge).turns),
            false => won.max_by_key(|edge| child(edge).turns),
        }
    }

    fn line(&self, mut node: u32) -> Vec<Point> {
        let (mut line, mut attacking) = (Vec::new(), true);
        while let Some(edge) = self.main_edge(node, attacking) {
            line.extend([edge.first].into_iter().chain(edge.turn().1));
            (node, attacking) = (edge.child, !attacking);
        }
        line.extend(self.endings.get(&node).into_iter().flatten());
        line
    }
}
