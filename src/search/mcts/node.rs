//! A node of a search tree. Of its hundreds of moves, only those tried have a node of their own.

use crate::board::Board;
use crate::color::Color;
use crate::lines::Bits;
use crate::point::Point;
use crate::threats::{defences, threats, urgent_points, winning_points};

/// No open move's prior is less, so that 0 can mean a move that is not open.
const LEAST_PRIOR: f32 = 1e-30;

#[derive(Debug)]
pub struct Node {
    pub mover: Color,
    /// The mover's result, once it is certain.
    pub proven: Option<f32>,
    /// The evaluator's value.
    pub guess: f32,
    pub visits: u32,
    total: f32,
    /// For each point; 0 unless the move is open and has no child yet.
    untried: Vec<f32>,
    /// The best of those, and the sum of their priors.
    pub next: Option<(Point, f32)>,
    pub untried_mass: f32,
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
    pub fn of(board: &Board) -> Self {
        let turn = board.turn();
        if board.is_over() {
            return Self::Settled(
                board.winner().map_or(0, |w| w.sign() * turn.color.sign()).into(),
            );
        }
        if winning_points(board).is_some() {
            return Self::Settled(1.0);
        }
        let threats = threats(board.stones(), board.rule(), !turn.color);
        if threats.is_empty() {
            return Self::Open(board.legal());
        }
        match defences(&threats, turn.stones_left) & board.legal() {
            stops if stops.is_empty() => Self::Settled(-1.0),
            stops => Self::Open(stops),
        }
    }
}

/// What is left to play where the result is settled.
pub fn last_resorts(board: &Board) -> Bits {
    urgent_points(board).unwrap_or_else(|| board.legal())
}

impl Node {
    pub fn settled(mover: Color, result: f32) -> Self {
        Self { proven: Some(result), ..Self::new(mover, result, Vec::new()) }
    }

    /// `logit` gives the evaluator's for each of the `open` points.
    pub fn evaluated(board: &Board, open: &Bits, logit: impl Fn(Point) -> f32, value: f32) -> Self {
        let mut priors = vec![0.0; board.size().area()];
        let mut highest = f32::MIN;
        for point in open.iter() {
            priors[point.index()] = logit(point).max(f32::MIN);
            highest = highest.max(priors[point.index()]);
        }
        let mut sum = 0.0;
        for point in open.iter() {
            priors[point.index()] = (priors[point.index()] - highest).exp().max(LEAST_PRIOR);
            sum += priors[point.index()];
        }
        priors.iter_mut().for_each(|prior| *prior *= sum.recip());
        let mut node = Self::new(board.turn().color, value.clamp(-1.0, 1.0), priors);
        node.survey();
        node
    }

    fn new(mover: Color, guess: f32, untried: Vec<f32>) -> Self {
        let (proven, next, children) = (None, None, Vec::new());
        Self {
            mover,
            proven,
            guess,
            visits: 1,
            total: guess,
            untried,
            next,
            untried_mass: 0.0,
            children,
        }
    }

    /// The value for `color`.
    #[inline]
    pub fn value_for(&self, color: Color) -> f32 {
        let value = self.proven.unwrap_or(self.total / self.visits as f32);
        if color == self.mover { value } else { -value }
    }

    pub fn result_for(&self, color: Color) -> Option<f32> {
        self.proven.map(|_| self.value_for(color))
    }

    pub fn child(&self, point: Point) -> Option<&Child> {
        self.children.iter().find(|child| child.point == point)
    }

    /// The moves without a child, and their priors.
    pub fn untried(&self) -> impl Iterator<Item = (Point, f32)> {
        let priors = self.untried.iter().enumerate().filter(|(_, prior)| **prior > 0.0);
        priors.map(|(index, &prior)| (Point::new(index), prior))
    }

    /// Every open move, and its prior.
    pub fn priors(&self) -> impl Iterator<Item = (Point, f32)> {
        self.untried().chain(self.children.iter().map(|child| (child.point, child.prior)))
    }

    pub fn change_priors(&mut self, mut change: impl FnMut(f32) -> f32) {
        let tried = self.children.iter_mut().map(|child| &mut child.prior);
        for prior in self.untried.iter_mut().filter(|prior| **prior > 0.0).chain(tried) {
            *prior = change(*prior).max(LEAST_PRIOR);
        }
        self.survey();
    }

    /// Counts a visit that followed `path` to a new `leaf`, or else to a proven node. Returns its
    /// value for this node's mover: the sign changes only where the mover does.
    pub fn back_up(&mut self, path: &[Point], leaf: Option<Node>) -> f32 {
        let Some((&point, rest)) = path.split_first() else {
            self.visits += 1;
            return self.value_for(self.mover);
        };
        let (value, child) = match self.children.iter().position(|child| child.point == point) {
            Some(index) => (self.children[index].node.back_up(rest, leaf), index),
            None => {
                let node = leaf.expect("the path ends at the leaf");
                let (value, prior) = (node.guess, std::mem::take(&mut self.untried[point.index()]));
                self.children.push(Child { point, prior, node });
                self.survey();
                (value, self.children.len() - 1)
            }
        };
        let child = &self.children[child].node;
        let value = if child.mover == self.mover { value } else { -value };
        (self.visits, self.total) = (self.visits + 1, self.total + value);
        if child.proven.is_some() {
            self.settle();
        }
        value
    }

    /// A node is proven by one winning move, or once all its moves are proven.
    fn settle(&mut self) {
        let results = self.children.iter().map(|child| child.node.result_for(self.mover));
        let best = results.clone().flatten().fold(-1.0, f32::max);
        if best == 1.0 || self.next.is_none() && results.clone().all(|result| result.is_some()) {
            self.proven = Some(best);
        }
    }

    fn survey(&mut self) {
        // Positive floats are ordered as their bits, and integers vectorise.
        let best = self.untried.iter().map(|prior| prior.to_bits() as i32).max().unwrap_or(0);
        let index = self.untried.iter().position(|prior| prior.to_bits() as i32 == best);
        self.next = index.filter(|_| best > 0).map(|at| (Point::new(at), self.untried[at]));
        let (blocks, rest) = self.untried.as_chunks::<8>();
        let lanes =
            blocks.iter().fold([0.0; 8], |sums, block| std::array::from_fn(|i| sums[i] + block[i]));
        self.untried_mass = lanes.iter().chain(rest).sum();
    }
}
