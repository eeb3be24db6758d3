//! One search. It stops at the leaves that need the evaluator, so that the caller can evaluate those
//! of many trees at once.

mod conclusion;
mod native;

use std::mem::take;
use std::sync::Arc;

pub use conclusion::MoveRows;

use super::batch::Evaluations;
use super::gumbel::{Gumbel, Halving};
use super::logits::LogitStore;
use super::node::{Node, Prospect};
use super::puct::Puct;
use crate::game::Board;
use crate::grid::{Bits, Point, Symmetry};
use crate::runtime::{Rng, prefetch, seeded};

const PREFETCHED_CHILDREN: usize = 16;

#[derive(Debug, Clone, Copy)]
pub enum Method {
    Gumbel(Gumbel),
    Puct(Puct),
}

#[derive(Debug, Clone)]
pub struct Options {
    pub method: Method,
    pub simulations: u32,
    /// The scale of the Gumbel noise, or the weight of the Dirichlet noise.
    pub noise: f32,
    /// By the number of moves played. The last entry holds from there on.
    pub temperatures: Arc<[f32]>,
    /// Whether wins and forced blocks are settled without the evaluator, and proofs pass up.
    pub tactics: bool,
    /// Whether the evaluator sees each leaf under a random symmetry.
    pub symmetry: bool,
    /// Whether a search keeps what the search before it found about its position.
    pub reuse: bool,
    /// The share of searches that are quick: without noise, and with `quick_simulations`.
    pub quick_share: f32,
    pub quick_simulations: u32,
    /// The most leaves that wait for the evaluator at a time, beside those found by looking ahead.
    pub leaves: usize,
}

impl Options {
    /// For the best move, as in a match: a full search with nothing left to chance or kept.
    pub fn without_exploration(mut self) -> Self {
        self.drop_noise();
        Self { temperatures: Arc::new([0.0]), quick_share: 0.0, reuse: false, ..self }
    }

    /// The most simulations whose leaves a tree can know at once by looking ahead.
    pub fn most_in_a_round(&self) -> usize {
        match self.method {
            // Random symmetries are drawn in the order of the visits.
            Method::Gumbel(gumbel) if self.leaves == 1 && !self.symmetry => {
                gumbel.candidates.min(self.simulations as usize).max(1)
            }
            _ => 1,
        }
    }

    /// Forced playouts go too, as they only serve to follow the noise up.
    fn drop_noise(&mut self) {
        self.noise = 0.0;
        if let Method::Puct(puct) = &mut self.method {
            puct.forced_playouts = 0.0;
        }
    }
}

/// A position that waits for the evaluator.
pub struct Leaf {
    path: Vec<Point>,
    pub(super) board: Board,
    pub(super) open: Bits,
    pub(super) view: Symmetry,
}

pub struct Tree {
    options: Options,
    board: Board,
    root: Option<Node>,
    store: LogitStore,
    rng: Rng,
    is_full: bool,
    simulations_left: u32,
    share_of_time: f32,
    halving: Halving,
    /// The root's priors, if noise has changed them since.
    noiseless_priors: Vec<(Point, f32)>,
    /// The first `waiting` belong to simulations under way, and the next `ahead` to later ones.
    /// The others are kept for their memory.
    leaves: Vec<Leaf>,
    waiting: usize,
    ahead: usize,
    /// Root moves, each with the new node at which its next simulation will end.
    foreseen: Vec<(Point, Node)>,
    odds: Vec<f32>,
}

/// Where a simulation ends.
#[derive(PartialEq)]
enum Arrival {
    NewNode,
    ProvenNode,
    /// The simulation cannot go on until the evaluator has answered.
    Blocked,
}

impl Leaf {
    /// The board as the evaluator is to see it.
    pub fn seen<R>(&self, look: impl FnOnce(&Board) -> R) -> R {
        match self.view {
            Symmetry::IDENTITY => look(&self.board),
            view => look(&self.board.transformed(view)),
        }
    }
}

impl Tree {
    /// `board` must not be over. What `earlier` knows is kept if its game has gone on to `board`.
    pub fn new(board: Board, options: &Options, seed: u64, earlier: Option<Self>) -> Self {
        let (mut options, mut rng) = (options.clone(), seeded(seed));
        let is_full = rng.f32() >= options.quick_share;
        if !is_full {
            options.simulations = options.quick_simulations;
            options.drop_noise();
        }
        let (mut root, mut store, leaves, mut foreseen, odds) = match earlier {
            Some(mut earlier) => {
                let root = options.reuse.then(|| earlier.subtree(&board)).flatten();
                (root, earlier.store, earlier.leaves, earlier.foreseen, earlier.odds)
            }
            None => Default::default(),
        };
        store.clear(root.as_mut(), board.size());
        foreseen.clear();
        let mut tree = Self {
            root: None,
            store,
            simulations_left: options.simulations,
            share_of_time: 0.0,
            halving: Halving::default(),
            noiseless_priors: Vec::new(),
            leaves,
            waiting: 0,
            ahead: 0,
            foreseen,
            odds,
            options,
            board,
            rng,
            is_full,
        };
        if let Some(root) = root {
            tree.plant(root);
        }
        tree
    }

    /// The positions that wait for the evaluator. After [`Self::advance`], none means done.
    pub fn leaves(&self) -> &[Leaf] {
        &self.leaves[..self.waiting + self.ahead]
    }

    /// Whether this search was not a quick one.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// Says how much of a time limit is used up. From 1 on, the search ends as soon as it can.
    pub fn note_time(&mut self, share: f32) {
        self.share_of_time = share;
        if share >= 1.0 {
            self.simulations_left = 0;
        }
    }

    /// Searches on until the search is done or has all the [`Self::leaves`] that it may.
    pub fn advance(&mut self) {
        while self.waiting < self.options.leaves && !self.is_done() {
            let arrival = self.descend(self.waiting, None);
            if arrival == Arrival::Blocked {
                return;
            }
            let path = &self.leaves[self.waiting].path;
            if let Some(root) = &mut self.root {
                root.reserve(path);
                self.simulations_left -= 1;
                if let Method::Gumbel(_) = self.options.method {
                    self.halving.count(root, path[0], self.share_of_time);
                }
            }
            if arrival == Arrival::ProvenNode {
                self.count(self.waiting, None);
            } else if let Some(place) = self.foreseen.iter().position(|(at, _)| *at == path[0]) {
                let (_, node) = self.foreseen.swap_remove(place);
                self.count(self.waiting, Some(node));
            } else if let Some(settled) = self.prepare(self.waiting) {
                self.count(self.waiting, Some(settled));
            } else {
                self.waiting += 1;
            }
        }
    }

    /// How many of the [`Self::leaves`] were added by [`Self::look_ahead`].
    pub fn leaves_ahead(&self) -> usize {
        self.ahead
    }

    /// After [`Self::advance`], adds the leaves that later simulations are bound to reach, as many
    /// as it can `claim` room for. That saves calls of the evaluator and changes no result: a round
    /// of Gumbel search visits each candidate once, and no visit depends on those below another.
    pub fn look_ahead(&mut self, claim: impl FnOnce(usize) -> usize) {
        if self.waiting == 0 || self.options.most_in_a_round() == 1 {
            return;
        }
        let mut points = self.halving.rest_of_round(self.simulations_left);
        points.retain(|point| {
            let is_foreseen = self.foreseen.iter().any(|(at, _)| at == point);
            !is_foreseen && self.leaves[0].path.first() != Some(point)
        });
        points.truncate(claim(points.len()));
        for point in points {
            let index = self.waiting + self.ahead;
            if self.descend(index, Some(point)) != Arrival::NewNode {
                continue;
            }
            // A settled leaf may well end the search.
            if self.prepare(index).is_some() {
                return;
            }
            self.ahead += 1;
        }
    }

    /// Hints that [`Self::back_up`] comes soon. Other trees have driven this one out of the caches.
    pub fn prefetch(&self) {
        prefetch(self.leaves.as_ptr(), self.leaves().len());
        if let Some(Node { children, .. }) = &self.root {
            prefetch(children.as_ptr(), children.len().min(PREFETCHED_CHILDREN));
        }
        self.store.prefetch();
    }

    /// Takes the evaluator's answers for the leaves, which begin at row `first`.
    pub fn back_up(&mut self, answers: &Arc<Evaluations>, first: usize) {
        let (waiting, ahead) = (take(&mut self.waiting), take(&mut self.ahead));
        for leaf in &self.leaves[..waiting + ahead] {
            prefetch(leaf.path.as_ptr(), 1);
            prefetch(leaf.board.moves().as_ptr(), leaf.board.moves().len());
        }
        for (index, row) in (first..first + waiting + ahead).enumerate() {
            let leaf @ Leaf { path, board, .. } = &self.leaves[index];
            let slot = self.store.put(answers, row, waiting + ahead == 1, leaf);
            let value = answers.values[row].clamp(-1.0, 1.0);
            let node = Node::new(board.turn().color, value, Some(slot));
            match index < waiting {
                true => self.count(index, Some(node)),
                false => self.foreseen.push((path[0], node)),
            }
        }
    }

    /// Whether no more simulations will be begun.
    pub fn is_done(&self) -> bool {
        self.root.as_ref().is_some_and(|root| root.proven.is_some() || self.simulations_left == 0)
    }

    /// Chooses the path of one simulation, from the `first` move if that is given, into leaf number
    /// `index`.
    fn descend(&mut self, index: usize, first: Option<Point>) -> Arrival {
        if self.leaves.len() == index {
            let (path, board) = (Vec::new(), self.board.clone());
            self.leaves.push(Leaf { path, board, open: Bits::EMPTY, view: Symmetry::IDENTITY });
        }
        let path = &mut self.leaves[index].path;
        path.clear();
        if self.waiting > 0 && (self.root.is_none() || self.halving.is_narrowing) {
            return Arrival::Blocked;
        }
        let Some(mut node) = self.root.as_mut() else { return Arrival::NewNode };
        while node.proven.is_none() {
            self.store.expand(node, self.board.size());
            let point = match self.options.method {
                _ if node.visits == 0 => None,
                Method::Gumbel(gumbel) if path.is_empty() => {
                    first.or_else(|| Some(gumbel.next(node, &self.halving)))
                }
                Method::Gumbel(gumbel) => gumbel.select(node, &mut self.odds),
                Method::Puct(puct) => puct.select(node, path.is_empty()),
            };
            let Some(point) = point else { return Arrival::Blocked };
            path.push(point);
            let Some(child) = node.child_mut(point) else { return Arrival::NewNode };
            node = &mut child.node;
        }
        Arrival::ProvenNode
    }

    /// Makes leaf number `index` ready for the evaluator, or returns its node if the rules settle it.
    fn prepare(&mut self, index: usize) -> Option<Node> {
        let leaf = &mut self.leaves[index];
        leaf.board.copy_from(&self.board);
        leaf.board.play_known(&leaf.path);
        match Prospect::of(&leaf.board, leaf.path.is_empty(), self.options.tactics) {
            Prospect::Settled(result) => Some(Node::settled(leaf.board.turn().color, result)),
            Prospect::Open(open) => {
                let random = self.options.symmetry.then(|| Symmetry::random(&mut self.rng));
                (leaf.open, leaf.view) = (open, random.unwrap_or(Symmetry::IDENTITY));
                None
            }
        }
    }

    /// Finishes the simulation of leaf number `index`, at a new `node` or else at a proven one.
    #[inline]
    fn count(&mut self, index: usize, node: Option<Node>) {
        match &mut self.root {
            Some(root) => _ = root.back_up(&self.leaves[index].path, node, self.options.tactics),
            None => self.plant(node.expect("the first leaf is the root")),
        }
    }

    fn plant(&mut self, mut root: Node) {
        let Options { method, simulations, noise, .. } = self.options;
        self.store.expand(&mut root, self.board.size());
        match method {
            _ if root.proven.is_some() => {}
            Method::Gumbel(gumbel) => {
                root.children.reserve(gumbel.candidates.min(simulations as usize).min(64));
                self.halving = gumbel.plan(&root, simulations, noise, &mut self.rng)
            }
            Method::Puct(puct) if noise > 0.0 => {
                self.noiseless_priors = root.priors().collect();
                puct.add_noise(&mut root, noise, &mut self.rng);
            }
            Method::Puct(_) => {}
        }
        self.root = Some(root);
    }

    /// The node of `later`, if that is this tree's game some moves on.
    fn subtree(&mut self, later: &Board) -> Option<Node> {
        let moves =
            later.moves().strip_prefix(self.board.moves()).filter(|moves| !moves.is_empty())?;
        let mut node = self.root.take()?;
        for next in moves {
            let point = next.point()?;
            node = node.children.into_iter().find(|child| child.point == point)?.node;
            self.board.play(point).ok()?;
        }
        (self.board == *later).then_some(node)
    }
}
