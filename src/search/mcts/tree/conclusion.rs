//! What a finished search has found: the move, the policy to learn, and the values.

use super::{Method, Tree};
use crate::grid::Point;
use crate::search::mcts::draws;
use crate::search::mcts::node::{Node, best, last_resorts};

/// What a search found about each move, in rows with a cell for each point.
pub struct MoveRows<'a> {
    pub visits: &'a mut [i64],
    pub values: &'a mut [f32],
    pub priors: &'a mut [f32],
}

/// A move at the root, with its logit in the policy to learn and the mover's value after it.
struct Choice {
    point: Point,
    logit: f32,
    value: f32,
}

/// Only proofs are 1 or -1, even where an evaluator's `tanh` is saturated.
fn unproven(value: f32) -> f32 {
    let most = 1.0_f32.next_down();
    value.clamp(-most, most)
}

impl Tree {
    /// Fills rows that are all 0. A move without visits has the value NaN.
    pub fn describe(&self, MoveRows { visits, values, priors }: MoveRows<'_>) {
        let root = self.root.as_ref().expect("the search is done");
        values.fill(f32::NAN);
        for child in &root.children {
            visits[child.point.index()] = child.node.visits.into();
            let result = child.node.result_for(root.mover);
            values[child.point.index()] =
                result.unwrap_or(unproven(child.node.value_for(root.mover)));
        }
        for (point, prior) in root.priors().chain(self.noiseless_priors.iter().copied()) {
            priors[point.index()] = prior;
        }
        if root.priors().next().is_none() {
            // The rules settled the position, so the evaluator never saw it.
            let points = last_resorts(&self.board);
            points.iter().for_each(|point| priors[point.index()] = 1.0 / points.len() as f32);
        }
    }

    /// Writes the policy to learn, and returns the move and the mover's value.
    pub fn conclude(&mut self, policy: &mut [f32]) -> (Point, f32) {
        let root = self.root.as_ref().expect("the search is done");
        let mut moves = self.worthy_moves(root);
        let highest = moves.iter().map(|choice| choice.logit).fold(f32::MIN, f32::max);
        policy.fill(0.0);
        let mut sum = 0.0;
        for Choice { point, logit, .. } in &mut moves {
            *logit -= highest;
            policy[point.index()] = libm::expf(*logit);
            sum += f64::from(policy[point.index()]);
        }
        policy.iter_mut().for_each(|share| *share /= sum as f32);
        let expected = moves.iter().map(|choice| policy[choice.point.index()] * choice.value).sum();
        let value = root.proven.unwrap_or(unproven(expected));

        let halved = match self.options.method {
            Method::Gumbel(gumbel) if root.proven.is_none() => {
                Some(gumbel.winner(root, &self.halving))
            }
            _ => None,
        };
        let (schedule, rng) = (&self.options.temperatures, &mut self.rng);
        let temperature = schedule[self.board.moves().len().min(schedule.len() - 1)];
        let is_kept = |winner: &Point| moves.iter().rev().any(|choice| choice.point == *winner);
        let point =
            halved.filter(|winner| temperature == 0.0 && is_kept(winner)).unwrap_or_else(|| {
                let draw = |&Choice { point, logit, .. }: &Choice| {
                    (point, logit + temperature * draws::draw(rng))
                };
                best(moves.iter().map(draw)).expect("there is a move")
            });
        (point, value)
    }

    /// The moves worth playing: a proven win if there is one, and no proven loss unless all
    /// moves are.
    fn worthy_moves(&self, root: &Node) -> Vec<Choice> {
        if let (Some(value), []) = (root.proven, &root.children[..]) {
            let points = last_resorts(&self.board);
            return points.iter().map(|point| Choice { point, logit: 0.0, value }).collect();
        }
        let tried = root.children.iter().filter(|child| match root.proven {
            Some(_) => child.node.result_for(root.mover) == root.proven,
            None => child.node.result_for(root.mover) != Some(-1.0),
        });
        let tried = tried.map(|child| (child, child.node.value_for(root.mover)));
        let untried = |value, gain| {
            let choice = move |(point, prior): (_, f32)| Choice {
                point,
                logit: libm::logf(prior) + gain,
                value,
            };
            root.untried.iter().map(choice)
        };
        let mut moves = Vec::with_capacity(self.board.size().area());
        match self.options.method {
            Method::Gumbel(gumbel) => {
                let completion = gumbel.completion(root);
                if root.proven.is_none() {
                    moves.extend(untried(completion.mixed, completion.gain(completion.mixed)));
                }
                moves.extend(tried.map(|(child, value)| {
                    let logit = libm::logf(child.prior) + completion.gain(value);
                    Choice { point: child.point, logit, value }
                }));
            }
            Method::Puct(puct) => {
                let favourite =
                    tried.clone().map(|(child, _)| child).max_by_key(|one| one.node.visits);
                moves.extend(tried.filter_map(|(child, value)| {
                    let visits = puct.pruned_visits(root, child, favourite?);
                    // Among equal visits, the better value is the better move.
                    let logit = libm::logf(visits as f32 + 1e-3 * value);
                    (visits > 0).then_some(Choice { point: child.point, logit, value })
                }));
                if moves.is_empty() {
                    moves.extend(untried(root.guess, 0.0));
                }
            }
        }
        moves
    }
}
