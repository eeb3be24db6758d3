//! Gumbel search (Danihelka, Guez, Schrittwieser and Silver, 2022).

use super::draws::highest_draws;
use super::node::{Node, best};
use crate::grid::Point;
use crate::runtime::Rng;

#[derive(Debug, Clone, Copy)]
pub struct Gumbel {
    pub candidates: usize,
    pub value_scale: f32,
    pub visit_constant: f32,
    /// Whether a node's values are stretched to fill [0, 1].
    pub rescale: bool,
}

/// Turns the values at one node into what is added to the logits.
pub struct Completion {
    /// The value of the moves that have not been tried.
    pub mixed: f32,
    /// No value is higher, so every gain is at most 0 and its exponential cannot overflow.
    highest: f32,
    slope: f32,
}

#[derive(Debug)]
struct Candidate {
    point: Point,
    noisy_logit: f32,
    /// In this search.
    visits: u32,
    /// The move's place among the root's children, once it has been tried.
    child: Option<usize>,
}

/// Sequential halving among the root's candidates.
#[derive(Debug, Default)]
pub struct Halving {
    candidates: Vec<Candidate>,
    simulations: usize,
    phases: u32,
    phase: u32,
    /// How many candidates this phase has, and how many more rounds of a visit to each.
    width: usize,
    rounds_left: usize,
    /// The visits so far in this round, and the visits that its candidates had before it.
    done_in_round: usize,
    level: u32,
    /// Whether candidates are about to be dropped, which should wait for all their values.
    pub is_narrowing: bool,
}

impl Halving {
    /// Counts a visit to `point`. A phase also ends once it has had its share of a time limit.
    pub fn count(&mut self, root: &Node, point: Point, share_of_time: f32) {
        if let Some(chosen) = self.candidates.iter_mut().find(|chosen| chosen.point == point) {
            chosen.visits += 1;
            chosen.child = chosen.child.or_else(|| root.place_of(point));
        }
        (self.done_in_round, self.is_narrowing) = (self.done_in_round + 1, false);
        if self.done_in_round < self.width {
            return;
        }
        (self.done_in_round, self.level) = (0, self.level + 1);
        self.rounds_left -= 1;
        if self.rounds_left == 0 || share_of_time * self.phases as f32 > (self.phase + 1) as f32 {
            (self.phase, self.is_narrowing) = (self.phase + 1, self.width > 2);
            self.begin_phase((self.width / 2).max(2).min(self.width));
        }
    }

    /// The candidates that this round has yet to visit, if it is certain which they are.
    pub fn rest_of_round(&self, simulations_left: u32) -> Vec<Point> {
        let due = self.candidates.iter().filter(|candidate| candidate.visits == self.level);
        let visits = (self.width - self.done_in_round).min(simulations_left as usize);
        match due.clone().count() <= visits {
            true => due.map(|candidate| candidate.point).collect(),
            false => Vec::new(),
        }
    }

    fn begin_phase(&mut self, width: usize) {
        self.width = width;
        self.rounds_left = (self.simulations / (self.phases as usize * width)).max(1);
    }
}

impl Completion {
    pub fn gain(&self, value: f32) -> f32 {
        self.slope * (value - self.highest)
    }
}

impl Gumbel {
    pub fn completion(&self, node: &Node) -> Completion {
        let (mut mass, mut weighted, mut visits, mut most) = (0.0, 0.0, 0.0, 0);
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for child in node.visited() {
            let value = child.node.value_for(node.mover);
            (mass, weighted) = (mass + child.prior, weighted + child.prior * value);
            (visits, most) = (visits + child.node.visits as f32, most.max(child.node.visits));
            // No value is NaN, so these need not be the slower `min` and `max`.
            lowest = if value < lowest { value } else { lowest };
            highest = if value > highest { value } else { highest };
        }
        let searched = if mass > 0.0 { visits * weighted / mass } else { 0.0 };
        let mixed = (node.guess + searched) / (1.0 + visits);
        let (lowest, highest) = (lowest.min(mixed), highest.max(mixed));
        let range = if self.rescale { (highest - lowest).max(1e-8) } else { 1.0 };
        let slope = (self.visit_constant + most as f32) * self.value_scale / range;
        Completion { mixed, highest, slope }
    }

    /// The move whose visits lag furthest behind the improved policy. All untried moves have one
    /// value, so only the likeliest of them can be it.
    /// `None` if every move waits for the evaluator.
    pub fn select(&self, node: &Node, odds: &mut Vec<f32>) -> Option<Point> {
        let completion = self.completion(node);
        let weight = |value| libm::expf(completion.gain(value));
        odds.clear();
        odds.extend(node.visited().map(|c| c.prior * weight(c.node.value_for(node.mover))));
        let untried = weight(completion.mixed);
        let sum = (odds.iter().sum::<f32>() + untried * node.untried.sum).max(f32::MIN_POSITIVE);
        let begun = |node: &Node| (node.visits + node.pending) as f32;
        let tried = node.visited().zip(odds.iter());
        let tried =
            tried.map(|(child, odds)| (child.point, odds / sum - begun(&child.node) / begun(node)));
        best(tried.chain(node.untried.best.map(|(point, prior)| (point, prior * untried / sum))))
    }

    pub fn plan(&self, root: &Node, simulations: u32, noise: f32, rng: &mut Rng) -> Halving {
        let candidate = |(point, noisy_logit)| Candidate {
            point,
            noisy_logit,
            visits: 0,
            child: root.place_of(point),
        };
        let drawn = highest_draws(root.priors(), self.candidates, noise, rng);
        let candidates: Vec<_> = drawn.into_iter().map(candidate).collect();
        let (width, simulations) = (candidates.len(), simulations as usize);
        let phases = width.next_power_of_two().ilog2().max(1);
        let mut halving = Halving { candidates, simulations, phases, ..Halving::default() };
        halving.begin_phase(width);
        halving
    }

    /// The root move for the next simulation.
    pub fn next(&self, root: &Node, halving: &Halving) -> Point {
        self.leader(root, halving, halving.level)
    }

    /// The candidate that is left at the end.
    pub fn winner(&self, root: &Node, halving: &Halving) -> Point {
        let most = halving.candidates.iter().map(|candidate| candidate.visits).max();
        self.leader(root, halving, most.unwrap_or(0))
    }

    fn leader(&self, root: &Node, halving: &Halving, visits: u32) -> Point {
        let rivals = halving.candidates.iter().filter(|candidate| candidate.visits == visits);
        // Moves that are all untried have one value, and the candidates are in order.
        let first = rivals.clone().next().expect("a candidate has so many visits");
        if rivals.clone().nth(1).is_none() || rivals.clone().all(|rival| rival.child.is_none()) {
            return first.point;
        }
        let completion = self.completion(root);
        let score = |candidate: &Candidate| {
            let node = candidate.child.map(|place| &root.children[place].node);
            let node = node.filter(|node| node.visits > 0);
            let value = node.map_or(completion.mixed, |node| node.value_for(root.mover));
            (candidate.point, candidate.noisy_logit + completion.gain(value))
        };
        best(rivals.map(score)).unwrap_or(first.point)
    }
}
