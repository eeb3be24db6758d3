//! The evaluator's logits for the nodes that no simulation has passed through yet.
//!
//! Most nodes stay leaves, and so need no softmax.

use std::sync::Arc;

use super::batch::Evaluations;
use super::node::Node;
use super::priors::Priors;
use super::tree::Leaf;
use crate::grid::{Bits, Size, Symmetry};
use crate::runtime::prefetch;

#[derive(Default)]
pub struct LogitStore {
    batches: Vec<Arc<Evaluations>>,
    /// Rows that were copied, and which of them are free again.
    copies: Vec<f32>,
    free: Vec<usize>,
    slots: Vec<Place>,
}

/// Where a leaf's logits are, and how its board was turned for them.
struct Place {
    /// `None` for the copies.
    batch: Option<usize>,
    start: usize,
    open: Bits,
    view: Symmetry,
}

impl LogitStore {
    /// Returns the slot of the logits in that `row` of the `answers`. A tree's only row is copied:
    /// such a tree needs many batches, and none of their memory could be used again.
    pub fn put(
        &mut self,
        answers: &Arc<Evaluations>,
        row: usize,
        is_only_row: bool,
        leaf: &Leaf,
    ) -> u32 {
        let area = leaf.board.size().area();
        let (batch, start) = if is_only_row {
            (None, self.copy(&answers.logits[row * area..][..area]))
        } else {
            if !self.batches.last().is_some_and(|last| Arc::ptr_eq(last, answers)) {
                self.batches.push(Arc::clone(answers));
            }
            (Some(self.batches.len() - 1), row * area)
        };
        self.slots.push(Place { batch, start, open: leaf.open, view: leaf.view });
        self.slots.len() as u32 - 1
    }

    /// Hints that [`Self::put`] comes soon.
    pub fn prefetch(&self) {
        prefetch(self.slots.as_ptr_range().end, 1);
        prefetch(self.free.as_ptr_range().end.wrapping_sub(1), 1);
    }

    fn copy(&mut self, logits: &[f32]) -> usize {
        let Some(start) = self.free.pop() else {
            self.copies.extend_from_slice(logits);
            return self.copies.len() - logits.len();
        };
        self.copies[start..][..logits.len()].copy_from_slice(logits);
        start
    }

    /// Gives `node` its priors, unless it has them.
    #[inline]
    pub fn expand(&mut self, node: &mut Node, size: Size) {
        let Some(slot) = node.pending_logits.take() else { return };
        let Place { batch, start, open, view } = &self.slots[slot as usize];
        let rows = batch.map_or(&self.copies, |batch| &self.batches[batch].logits);
        let logits = &rows[*start..][..size.area()];
        node.untried = match *view {
            Symmetry::IDENTITY => Priors::softmax(logits.iter().copied(), open),
            _ => Priors::softmax(view.table(size).iter().map(|at| logits[at.index()]), open),
        };
        if batch.is_none() {
            self.free.push(*start);
        }
    }

    /// Lets go of all batches, once `kept` and the nodes below it have their priors.
    pub fn clear(&mut self, kept: Option<&mut Node>, size: Size) {
        let mut nodes = Vec::from_iter(kept);
        while let Some(node) = nodes.pop() {
            self.expand(node, size);
            nodes.extend(node.children.iter_mut().map(|child| &mut child.node));
        }
        self.batches.clear();
        self.copies.clear();
        self.free.clear();
        self.slots.clear();
    }
}
