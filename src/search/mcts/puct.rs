//! PUCT, as in AlphaZero.

use std::f64::consts::TAU;

use libm::{cos, exp, log};

use super::node::{Child, Node};
use crate::grid::Point;
use crate::runtime::Rng;

/// KataGo's reduction: an untried move is thought this much worse than its node, once all the
/// likely ones are tried.
const FIRST_PLAY_REDUCTION: f32 = 0.2;

#[derive(Debug, Clone, Copy)]
pub struct Puct {
    pub exploration: f32,
    /// The sum of the Dirichlet noise's parameters, however many moves there are.
    pub concentration: f64,
    /// The value of an untried move, in place of the reduction.
    pub first_play: Option<f32>,
    /// KataGo's `k`: a root move that has been tried gets `sqrt(k * prior * visits)` visits.
    pub forced_playouts: f32,
}

impl Puct {
    /// `None` if every move waits for the evaluator.
    pub fn select(&self, node: &Node, is_root: bool) -> Option<Point> {
        let (reach, may_force) = (self.reach(node), is_root && self.forced_playouts > 0.0);
        // A proven loss is not worth a visit just because the other moves are busy.
        let (mut chosen, mut highest) = (None, f32::MIN);
        for child in node.visited().filter(|child| child.node.result_for(node.mover) != Some(-1.0))
        {
            let (pending, begun) = (child.node.pending, child.node.visits + child.node.pending);
            if may_force && (begun as f32) < self.forced(node, child) {
                return Some(child.point);
            }
            let mut value = child.node.value_for(node.mover);
            if pending > 0 {
                // A pending visit counts as a loss, so that the next goes elsewhere.
                value -= (value + 1.0) * pending as f32 / begun as f32;
            }
            let score = value + reach * child.prior / (1 + begun) as f32;
            if score > highest {
                (chosen, highest) = (Some(child.point), score);
            }
        }
        let reduction = FIRST_PLAY_REDUCTION * (1.0 - node.untried.sum).max(0.0).sqrt();
        let guess = self.first_play.unwrap_or(node.value_for(node.mover) - reduction);
        let untried = node.untried.best.filter(|(_, prior)| guess + reach * prior > highest);
        untried.map(|(point, _)| point).or(chosen)
    }

    /// A root move's visits in the policy to learn: without the forced ones that PUCT would not have
    /// made beside the `favourite`, and none if that leaves one.
    pub fn pruned_visits(&self, root: &Node, child: &Child, favourite: &Child) -> u32 {
        if self.forced_playouts == 0.0 || child.point == favourite.point {
            return child.node.visits;
        }
        let score = |child: &Child, visits: u32| {
            child.node.value_for(root.mover) + self.reach(root) * child.prior / (1 + visits) as f32
        };
        let (best, mut visits) = (score(favourite, favourite.node.visits), child.node.visits);
        let least = visits.saturating_sub(self.forced(root, child) as u32);
        while visits > least && score(child, visits - 1) < best {
            visits -= 1;
        }
        if visits > 1 { visits } else { 0 }
    }

    fn reach(&self, node: &Node) -> f32 {
        self.exploration * ((node.visits + node.pending) as f32).sqrt()
    }

    fn forced(&self, root: &Node, child: &Child) -> f32 {
        (self.forced_playouts * child.prior * (root.visits - 1) as f32).sqrt()
    }

    /// Gives Dirichlet noise the share `weight` of the priors.
    pub fn add_noise(&self, root: &mut Node, weight: f32, rng: &mut Rng) {
        let moves = root.priors().count();
        // With so small a shape most draws would be zero in `f32`.
        let draws: Vec<f64> =
            (0..moves).map(|_| gamma(self.concentration / moves as f64, rng)).collect();
        let (sum, mut draws) = (draws.iter().sum::<f64>().max(f64::MIN_POSITIVE), draws.iter());
        root.change_priors(|prior| {
            (1.0 - weight) * prior + weight * draws.next().map_or(0.0, |draw| draw / sum) as f32
        });
    }
}

/// Marsaglia and Tsang's method for `shape + 1`, scaled down to `shape`.
fn gamma(shape: f64, rng: &mut Rng) -> f64 {
    let mut uniform = || 1.0 - rng.f64();
    let centre = shape + 2.0 / 3.0;
    loop {
        let normal = (-2.0 * log(uniform())).sqrt() * cos(TAU * uniform());
        let root = 1.0 + normal / (9.0 * centre).sqrt();
        let (cube, square) = (root * root * root, normal * normal);
        // The first test is their squeeze, which spares most draws the logarithms.
        let is_accepted = |draw: f64| {
            draw < 1.0 - 0.0331 * square * square
                || log(draw) < square / 2.0 + centre * (1.0 - cube + log(cube))
        };
        if cube > 0.0 && is_accepted(uniform()) {
            return centre * cube * exp(log(uniform()) / shape);
        }
    }
}
