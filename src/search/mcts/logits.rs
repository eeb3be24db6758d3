//! The evaluator's logits for the nodes that no simulation has passed through yet.
//!
//! Most nodes stay leaves, and so never need the softmax that is the costliest part of a visit.

use super::node::Node;
use super::priors::Priors;
use crate::grid::{Bits, Size, Symmetry};

pub struct LogitStore {
    size: Size,
    /// A row for each slot, as the evaluator saw the board.
    logits: Vec<f32>,
    /// For each slot, the open points and how the board was turned.
    views: Vec<(Bits, Symmetry)>,
    free: Vec<u32>,
}

impl LogitStore {
    pub const fn new(size: Size) -> Self {
        Self { size, logits: Vec::new(), views: Vec::new(), free: Vec::new() }
    }

    /// Keeps the memory, and the logits of `root` and the nodes below it.
    pub fn keep_only(&mut self, root: Option<&Node>, size: Size) {
        self.free.clear();
        let Some(root) = root else {
            self.size = size;
            self.logits.clear();
            return self.views.clear();
        };
        let (mut is_kept, mut nodes) = (vec![false; self.views.len()], vec![root]);
        while let Some(node) = nodes.pop() {
            node.pending_logits.inspect(|&slot| is_kept[slot as usize] = true);
            nodes.extend(node.children.iter().map(|child| &child.node));
        }
        self.free.extend((0..is_kept.len() as u32).filter(|&slot| !is_kept[slot as usize]));
    }

    /// Returns their slot.
    pub fn put(&mut self, logits: &[f32], open: &Bits, view: Symmetry) -> u32 {
        let Some(slot) = self.free.pop() else {
            self.logits.extend_from_slice(logits);
            self.views.push((*open, view));
            return self.views.len() as u32 - 1;
        };
        self.logits[slot as usize * logits.len()..][..logits.len()].copy_from_slice(logits);
        self.views[slot as usize] = (*open, view);
        slot
    }

    /// Gives `node` its priors, unless it has them.
    pub fn expand(&mut self, node: &mut Node) {
        let Some(slot) = node.pending_logits.take() else { return };
        let ((open, view), area) = (&self.views[slot as usize], self.size.area());
        let logits = &self.logits[slot as usize * area..][..area];
        node.untried = match *view {
            Symmetry::IDENTITY => Priors::softmax(logits.iter().copied(), open),
            _ => {
                let seen_at = view.table(self.size).iter();
                Priors::softmax(seen_at.map(|point| logits[point.index()]), open)
            }
        };
        self.free.push(slot);
    }
}
