//! Scores that need no search of a position's moves.

use super::{Node, Search, WIN, shifted};
use crate::eval::MOST_SCORE;
use crate::game::Position;
use crate::patterns::threats::Situation;
use crate::search::table::{Bound, Entry};
use crate::search::tuning::*;

impl Search<'_, '_> {
    /// The score of a leaf, of a win by fours, or of a position so far from the window that its
    /// moves will hardly matter. The mover must not have to block.
    pub(super) fn shortcut(&mut self, node: &Node, beta: i32) -> Option<i32> {
        let &Node { key, known, guess, depth, is_main, .. } = node;
        let estimate = node.estimate();
        let may_guess = !is_main && beta.abs() < MOST_SCORE;
        let is_free = matches!(node.forcing.situation, Situation::Free);

        let margin = at_depth(FUTILITY, depth)
            + guess.fall.times(at_depth(FUTILITY_DOUBT, depth))
            + if is_free { 0 } else { FUTILITY_DEFENDING };
        if depth <= 0 && estimate >= beta || depth > 0 && may_guess && estimate - margin >= beta {
            if known.is_none() {
                self.store(key, Entry::of_guess(guess));
            }
            return Some(estimate);
        }

        let margin = at_depth(RAZOR, depth) + guess.rise.times(at_depth(RAZOR_DOUBT, depth));
        let is_leaf = depth <= 0 || may_guess && estimate + margin < beta;
        // Fours are tried where no search has left an entry, and on the main line, which wants their moves.
        let is_new = known.is_none_or(|entry| entry.depth < 0);
        if (is_new || is_main) && (is_leaf || depth >= FOURS_DEPTH) {
            let leaf = Entry { depth: 0, ..Entry::of_guess(guess) };
            if let Some(win) = self.win_by_fours(node) {
                let score = shifted(win, self.ply as i32);
                self.store(key, Entry { score, bound: Bound::Lower, ..leaf });
                return Some(win);
            }
            if is_leaf && is_new {
                self.store(key, leaf);
            }
        }
        is_leaf.then_some(estimate)
    }

    /// The score of the mover's win by fours, if a quick search finds one.
    fn win_by_fours(&mut self, node: &Node) -> Option<i32> {
        if node.forcing.fours.is_empty() {
            return None;
        }
        let Position { stones, turn, .. } = self.evaluation.position();
        let fours = &mut self.fours[turn.color as usize];
        self.lines[self.ply] = fours.find_within(stones, MOST_FOURS, FOURS_NODES, self.budget)?;
        Some(WIN - (self.ply + self.lines[self.ply].len() + 2) as i32)
    }
}
