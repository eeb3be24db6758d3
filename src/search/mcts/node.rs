//! A node of a search tree. Of its hundreds of moves, only those tried have a node of their own.

use super::priors::{LEAST_PRIOR, Priors};
use crate::game::{Board, Color};
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Tactics, urgent_points};

#[derive(Debug)]
pub struct Node {
    pub mover: Color,
    /// The mover's result, once it is certain.
    pub proven: Option<f32>,
    /// The evaluator's value.
    pub guess: f32,
    /// 0 while the node itself waits for the evaluator.
    pub visits: u32,
    /// The simulations through this node that wait for the evaluator.
    pub pending: u32,
    total: f32,
    /// The mover's result if it is proven, or else the mean of the visits.
    value: f32,
    /// The slot of the evaluator's logits, until they are turned into the priors of `untried`.
    pub pending_logits: Option<u32>,
    pub untried: Priors,
    pub children: Vec<Child>,
}

#[derive(Debug)]
pub struct Child {
    pub point: Point,
    pub prior: f32,
    pub node: Node,
}

/// What the rules say about a position.
pub enum Prospect {
    /// The mover's result.
    Settled(f32),
    /// The moves that do not lose at once.
    Open(Bits),
}

impl Prospect {
    /// Below the root, each move was an open one. Without `tactics`, only a game's end is settled.
    pub fn of(board: &Board, is_root: bool, tactics: bool) -> Self {
        if board.is_over() {
            return Self::Settled(board.result_for(board.turn().color));
        }
        if !tactics {
            return Self::Open(board.legal());
        }
        let tactics =
            if is_root { Tactics::of } else { Tactics::after_safe_move }(board.position());
        match (tactics.result(), &tactics) {
            (Some(result), _) => Self::Settled(result),
            (None, Tactics::Block(stops)) => Self::Open(*stops),
            (None, _) => Self::Open(board.legal()),
        }
    }
}

/// What is left to play where the result is settled.
pub fn last_resorts(board: &Board) -> Bits {
    urgent_points(board).unwrap_or_else(|| board.legal())
}

impl Node {
    pub fn settled(mover: Color, result: f32) -> Self {
        Self { proven: Some(result), ..Self::new(mover, result, None) }
    }

    pub fn new(mover: Color, guess: f32, pending_logits: Option<u32>) -> Self {
        Self {
            mover,
            proven: None,
            guess,
            visits: 1,
            pending: 0,
            total: guess,
            value: guess,
            pending_logits,
            untried: Priors::default(),
            children: Vec::new(),
        }
    }

    /// The value for `color`.
    #[inline]
    pub fn value_for(&self, color: Color) -> f32 {
        if color == self.mover { self.value } else { -self.value }
    }

    pub fn result_for(&self, color: Color) -> Option<f32> {
        self.proven.map(|_| self.value_for(color))
    }

    pub fn place_of(&self, point: Point) -> Option<usize> {
        self.children.iter().position(|child| child.point == point)
    }

    pub fn child_mut(&mut self, point: Point) -> Option<&mut Child> {
        self.children.iter_mut().find(|child| child.point == point)
    }

    /// The children that have a value.
    pub fn visited(&self) -> impl Iterator<Item = &Child> + Clone {
        self.children.iter().filter(|child| child.node.visits > 0)
    }

    /// Every open move, and its prior.
    pub fn priors(&self) -> impl Iterator<Item = (Point, f32)> {
        self.untried.iter().chain(self.children.iter().map(|child| (child.point, child.prior)))
    }

    pub fn change_priors(&mut self, mut change: impl FnMut(f32) -> f32) {
        self.untried.change(&mut change);
        for child in &mut self.children {
            child.prior = change(child.prior).max(LEAST_PRIOR);
        }
    }

    /// Marks a simulation along `path` as pending. If its last move is untried, that gets a node
    /// which waits for [`Self::back_up`].
    pub fn reserve(&mut self, path: &[Point]) {
        self.pending += 1;
        let Some((&point, rest)) = path.split_first() else { return };
        match self.child_mut(point) {
            Some(child) => child.node.reserve(rest),
            None => {
                let node = Self { visits: 0, pending: 1, ..Self::new(self.mover, 0.0, None) };
                self.children.push(Child { point, prior: self.untried.take(point), node });
            }
        }
    }

    /// Counts the pending visit that followed `path` to a new `leaf`, or else to a proven node.
    /// Returns its value for this node's mover: the sign changes only where the mover does.
    /// With `proves`, proven results pass up too.
    pub fn back_up(&mut self, path: &[Point], leaf: Option<Node>, proves: bool) -> f32 {
        self.pending -= 1;
        let Some((&point, rest)) = path.split_first() else {
            match leaf {
                Some(leaf) => *self = leaf,
                None => self.visits += 1,
            }
            return self.value_for(self.mover);
        };
        let child = &mut self.child_mut(point).expect("the path was reserved").node;
        let value = child.back_up(rest, leaf, proves);
        let (mover, is_proven) = (child.mover, child.proven.is_some());
        let value = if mover == self.mover { value } else { -value };
        (self.visits, self.total) = (self.visits + 1, self.total + value);
        if is_proven && proves {
            self.settle();
        }
        self.value = self.proven.unwrap_or(self.total / self.visits as f32);
        value
    }

    /// A node is proven by one winning move, or once all its moves are proven.
    fn settle(&mut self) {
        let results = self.children.iter().map(|child| child.node.result_for(self.mover));
        let best = results.clone().flatten().fold(-1.0, f32::max);
        if best == 1.0
            || self.untried.best.is_none() && results.clone().all(|result| result.is_some())
        {
            self.proven = Some(best);
        }
    }
}

/// The first of the points with the highest score.
pub fn best(scores: impl Iterator<Item = (Point, f32)>) -> Option<Point> {
    let highest = scores.reduce(|best, other| if other.1 > best.1 { other } else { best });
    highest.map(|(point, _)| point)
}
