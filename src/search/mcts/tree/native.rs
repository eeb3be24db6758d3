//! Searching with the built-in network, which needs no batches.

use std::sync::Arc;

use super::{Leaf, Tree};
use crate::eval::{Evaluation, Network, forced_result, logits_and_value};
use crate::grid::Symmetry;
use crate::search::mcts::Evaluations;

impl Tree {
    /// Searches until it is done, or else has a root and should `pause`.
    pub fn search_natively(&mut self, network: Option<&Network>, mut pause: impl FnMut() -> bool) {
        let (area, tactics) = (self.board.size().area(), self.options.tactics);
        let position = self.board.position();
        let mut evaluation = position
            .rule
            .has_shapes()
            .then(|| Evaluation::new(position, Network::or_built_in(network, position.rule)));
        let mut answers = Arc::<Evaluations>::default();
        while !(self.is_done() || self.root.is_some() && pause()) {
            self.advance();
            if Arc::strong_count(&answers) > 1 {
                answers = Arc::default();
            }
            let Evaluations { logits, values } =
                Arc::get_mut(&mut answers).expect("it is not shared");
            logits.resize(self.waiting * area, 0.0);
            values.clear();
            for (leaf, logits) in self.leaves.iter_mut().zip(logits.chunks_mut(area)) {
                // The network is symmetric, so a leaf's view would change nothing.
                leaf.view = Symmetry::IDENTITY;
                values.push(match &mut evaluation {
                    Some(evaluation) => leaf.judge(evaluation, tactics, logits),
                    None => logits_and_value(leaf.board.position(), None, &leaf.open, logits),
                });
            }
            self.back_up(&answers, 0);
        }
    }
}

impl Leaf {
    /// Writes its logits, and returns its value. `root` is left as it was.
    fn judge(&self, root: &mut Evaluation, tactics: bool, logits: &mut [f32]) -> f32 {
        self.path.iter().for_each(|&point| root.play(point));
        let summary = root.write_logits(&self.open, logits);
        self.path.iter().for_each(|_| root.undo());
        let result = tactics.then(|| forced_result(self.board.position())).flatten();
        result.unwrap_or_else(|| summary.value())
    }
}
