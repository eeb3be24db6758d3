//! The alpha-beta search as a player.

use std::sync::Arc;

use crate::eval::{Network, SCORE_UNIT, Weights};
use crate::game::{Board, Rule};
use crate::grid::{Point, Symmetry};
use crate::runtime::{InvalidInput, Limits, seeded, uniform};
use crate::search::{NANOS_PER_NODE, Request, Table, analyse, check_workers};

/// A soft policy covers the best few moves, by how far each lies below the best in `atanh(value)`.
const POLICY_MOVES: usize = 6;
const POLICY_SPREAD: f32 = 0.3;
const POLICY_TEMPERATURE: f64 = 0.1;
/// So many moves of a self-play game are drawn from that policy, so that games differ.
const VARIED_MOVES: usize = 10;
/// The table of one game has room for the nodes of so many moves.
const REMEMBERED_MOVES: u64 = 4;

pub struct Engine {
    pub limits: Limits,
    pub workers: usize,
    /// Other weights than the built-in ones.
    pub weights: Option<Arc<Weights>>,
    /// What its earlier moves found. With it, the same board need not get the same move.
    pub table: Option<Arc<Table>>,
}

impl Engine {
    /// Refuses a rule that it cannot play.
    pub fn check(&self, rule: Rule) -> Result<(), InvalidInput> {
        check_workers(self.workers, rule)?;
        self.network(rule).map(drop)
    }

    fn network(&self, rule: Rule) -> Result<Option<&Network>, InvalidInput> {
        Weights::network(self.weights.as_deref(), rule)
    }

    /// The weights must be for `rule`.
    pub(super) fn request(&self, rule: Rule) -> Request<'_> {
        let network = self.network(rule).expect("the rule was checked");
        Request { workers: self.workers, network, ..Request::DEEPEST }
    }

    pub(super) fn new_table(&self) -> Table {
        let nodes = self.limits.start(&|| false).expected_nodes(NANOS_PER_NODE);
        Table::for_nodes(nodes.saturating_mul(REMEMBERED_MOVES))
    }

    pub(super) fn play(&self, board: &Board, seed: u64, interrupted: &dyn Fn() -> bool) -> Point {
        let request =
            Request { is_playing: true, ..self.seeded(board, seed, self.table.as_deref()) };
        analyse(board, request, &mut self.limits.start(interrupted)).candidates[0].line[0]
    }

    /// `policy` must be all 0.
    pub(super) fn teach(
        &self,
        board: &Board,
        seed: u64,
        table: Option<&Table>,
        interrupted: &dyn Fn() -> bool,
        policy: &mut [f32],
    ) -> (Point, f32) {
        let spread = (POLICY_SPREAD * SCORE_UNIT as f32) as i32;
        let request = Request { top: POLICY_MOVES, spread, ..self.seeded(board, seed, table) };
        let found = analyse(board, request, &mut self.limits.start(interrupted));
        let score = |value: f32| libm::atanh(0.99999 * f64::from(value));
        for candidate in &found.candidates {
            let behind = score(candidate.value()) - score(found.value);
            policy[candidate.line[0].index()] = libm::exp(behind / POLICY_TEMPERATURE) as f32;
        }
        let sum: f32 = policy.iter().sum();
        policy.iter_mut().for_each(|share| *share /= sum);
        let is_early = board.moves().len() < VARIED_MOVES;
        (if is_early { draw(policy, seed) } else { found.candidates[0].line[0] }, found.value)
    }

    /// The search sees the board under a symmetry, which decides its ties. A `table` is of use only
    /// if that stays the same through a game, so then the board is taken out of the move's `seed`.
    fn seeded<'a>(&'a self, board: &Board, seed: u64, table: Option<&'a Table>) -> Request<'a> {
        let seed = if table.is_some() { seed ^ board.key() } else { seed };
        Request { view: Symmetry::random(&mut seeded(seed)), table, ..self.request(board.rule()) }
    }
}

/// A point drawn in proportion to `odds`, which must not all be 0.
fn draw(odds: &[f32], seed: u64) -> Point {
    let total: f64 = odds.iter().copied().map(f64::from).sum();
    let (wanted, mut so_far) = (0.999999 * uniform(seed) * total, 0.0);
    let is_reached = |&share: &f32| {
        so_far += f64::from(share);
        so_far > wanted
    };
    Point::new(odds.iter().position(is_reached).expect("the odds are not all 0"))
}
