//! PUCT, as in AlphaZero.

use std::f64::consts::TAU;

use libm::{cos, log, pow};

use super::node::{Node, best};
use crate::grid::Point;
use crate::runtime::Rng;

/// The sum of the Dirichlet noise's parameters, however many moves there are.
const CONCENTRATION: f64 = 10.8;
/// An untried move is thought this much worse than its node, once all the likely ones are tried.
const PESSIMISM: f32 = 0.2;

#[derive(Debug, Clone, Copy)]
pub struct Puct {
    pub exploration: f32,
}

impl Puct {
    /// `None` if every move waits for the evaluator.
    pub fn select(&self, node: &Node) -> Option<Point> {
        let reach = self.exploration * ((node.visits + node.pending) as f32).sqrt();
        let tried = node.visited().map(|child| {
            let (visits, pending) = (child.node.visits, child.node.pending);
            let bonus = reach * child.prior / (1 + visits + pending) as f32;
            // A pending visit counts as a loss, so that the next goes elsewhere.
            let value = child.node.value_for(node.mover);
            let value = value - (value + 1.0) * pending as f32 / (visits + pending) as f32;
            let is_lost = child.node.result_for(node.mover) == Some(-1.0);
            (child.point, if is_lost { f32::MIN } else { value + bonus })
        });
        let guess =
            node.value_for(node.mover) - PESSIMISM * (1.0 - node.untried.sum).max(0.0).sqrt();
        let untried = node.untried.best.map(|(point, prior)| (point, guess + reach * prior));
        // A proven loss is not worth a visit just because the other moves are busy.
        best(tried.chain(untried).filter(|&(_, score)| score > f32::MIN))
    }
}

/// Gives Dirichlet noise the share `weight` of the priors.
pub fn add_noise(root: &mut Node, weight: f32, rng: &mut Rng) {
    let moves = root.priors().count();
    // With so small a shape most draws would be zero in `f32`.
    let draws: Vec<f64> = (0..moves).map(|_| gamma(CONCENTRATION / moves as f64, rng)).collect();
    let (sum, mut draws) = (draws.iter().sum::<f64>(), draws.iter());
    root.change_priors(|prior| {
        (1.0 - weight) * prior + weight * draws.next().map_or(0.0, |draw| draw / sum) as f32
    });
}

/// Marsaglia and Tsang's method for `shape + 1`, scaled down to `shape`.
fn gamma(shape: f64, rng: &mut Rng) -> f64 {
    let mut uniform = || 1.0 - rng.f64();
    let centre = shape + 2.0 / 3.0;
    loop {
        let normal = (-2.0 * log(uniform())).sqrt() * cos(TAU * uniform());
        let root = 1.0 + normal / (9.0 * centre).sqrt();
        let cube = root * root * root;
        if cube > 0.0 && log(uniform()) < normal * normal / 2.0 + centre * (1.0 - cube + log(cube))
        {
            return centre * cube * pow(uniform(), shape.recip());
        }
    }
}
