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

/// The moves worth playing: a proven win if there is one, and no proven loss unless all moves are.
struct Worthy {
    listed: Vec<Choice>,
    /// If the untried moves are among them: what is added to their logits, and their one value.
    untried: Option<(f32, f32)>,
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
        let moves = self.worthy_moves(root);
        let expected = moves.write_policy(root, policy);
        let value = root.proven.unwrap_or(unproven(expected));

        let halved = match self.options.method {
            Method::Gumbel(gumbel) if root.proven.is_none() => {
                Some(gumbel.winner(root, &self.halving))
            }
            _ => None,
        };
        let (schedule, rng) = (&self.options.temperatures, &mut self.rng);
        let temperature = schedule[self.board.moves().len().min(schedule.len() - 1)];
        let is_kept = |winner: &Point| {
            moves.listed.iter().any(|choice| choice.point == *winner)
                || moves.untried.is_some() && root.place_of(*winner).is_none()
        };
        let point =
            halved.filter(|winner| temperature == 0.0 && is_kept(winner)).unwrap_or_else(|| {
                let draw = |(point, logit)| (point, logit + temperature * draws::draw(rng));
                best(moves.logits(root).map(draw)).expect("there is a move")
            });
        (point, value)
    }

    fn worthy_moves(&self, root: &Node) -> Worthy {
        if let (Some(value), []) = (root.proven, &root.children[..]) {
            let choice = |point| Choice { point, logit: 0.0, value };
            let listed = last_resorts(&self.board).iter().map(choice).collect();
            return Worthy { listed, untried: None };
        }
        let tried = root.children.iter().filter(|child| match root.proven {
            Some(_) => child.node.result_for(root.mover) == root.proven,
            None => child.node.result_for(root.mover) != Some(-1.0),
        });
        let tried = tried.map(|child| (child, child.node.value_for(root.mover)));
        let mut listed = Vec::with_capacity(root.children.len());
        let untried = match self.options.method {
            Method::Gumbel(gumbel) => {
                let completion = gumbel.completion(root);
                listed.extend(tried.map(|(child, value)| {
                    let logit = libm::logf(child.prior) + completion.gain(value);
                    Choice { point: child.point, logit, value }
                }));
                root.proven.is_none().then(|| (completion.gain(completion.mixed), completion.mixed))
            }
            Method::Puct(puct) => {
                let favourite =
                    tried.clone().map(|(child, _)| child).max_by_key(|one| one.node.visits);
                listed.extend(tried.filter_map(|(child, value)| {
                    let visits = puct.pruned_visits(root, child, favourite?);
                    // Among equal visits, the better value is the better move.
                    let logit = libm::logf(visits as f32 + 1e-3 * value);
                    (visits > 0).then_some(Choice { point: child.point, logit, value })
                }));
                listed.is_empty().then_some((0.0, root.guess))
            }
        };
        Worthy { listed, untried }
    }
}

impl Worthy {
    fn logits(&self, root: &Node) -> impl Iterator<Item = (Point, f32)> {
        let untried = self.untried.into_iter().flat_map(|(gain, _)| {
            root.untried.iter().map(move |(point, prior)| (point, libm::logf(prior) + gain))
        });
        untried.chain(self.listed.iter().map(|choice| (choice.point, choice.logit)))
    }

    /// Writes the softmax of the [`Self::logits`], and returns the value to expect of it. That of
    /// the untried moves is a multiple of their priors.
    fn write_policy(&self, root: &Node, policy: &mut [f32]) -> f32 {
        let untried = self.untried.zip(root.untried.best);
        let first = untried.map_or(f32::MIN, |((gain, _), (_, prior))| libm::logf(prior) + gain);
        let highest = self.listed.iter().map(|choice| choice.logit).fold(first, f32::max);
        let (factor, value) =
            untried.map_or((0.0, 0.0), |((gain, value), _)| (libm::expf(gain - highest), value));
        policy.fill(0.0);
        policy
            .iter_mut()
            .zip(root.untried.shares())
            .for_each(|(odds, prior)| *odds = factor * prior);
        let mut sum = f64::from(factor * root.untried.sum);
        let mut total = sum * f64::from(value);
        for choice in &self.listed {
            let odds = libm::expf(choice.logit - highest);
            policy[choice.point.index()] = odds;
            (sum, total) = (sum + f64::from(odds), total + f64::from(odds * choice.value));
        }
        policy.iter_mut().for_each(|share| *share /= sum as f32);
        (total / sum) as f32
    }
}
