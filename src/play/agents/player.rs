//! The one type of player, for environments, matches and self-play.

use std::sync::Arc;

use super::{Engine, Heuristic};
use crate::eval::evaluate;
use crate::game::{Board, Rule};
use crate::grid::{Point, Size};
use crate::runtime::{InvalidInput, SEARCH_NANOS, child_seed, scramble, seeded, uniform};
use crate::search::Table;
use crate::search::mcts::{self, Evaluator, Tree};

pub struct Player {
    pub kind: Kind,
    pub seed: u64,
}

pub enum Kind {
    Heuristic(Heuristic),
    Engine(Engine),
    Tree(mcts::Options, Evaluator),
    /// One member plays each game. Beside each is the chance of it or an earlier one.
    Pool(Vec<(Arc<Player>, f64)>),
    /// The host is asked for its moves, and knows it by this number.
    Hosted(usize),
}

/// The seed of one move, from those of the player and of the game.
pub fn move_seed(player: u64, game: u64, board: &Board) -> u64 {
    game ^ scramble(player) ^ board.key()
}

impl Player {
    /// The members' weights must not all be 0.
    pub fn pool(mut members: Vec<(Arc<Self>, f64)>, seed: u64) -> Self {
        let (total, mut so_far) = (members.iter().map(|(_, weight)| weight).sum::<f64>(), 0.0);
        for (_, weight) in &mut members {
            so_far += *weight;
            *weight = so_far / total;
        }
        Self { seed: child_seed(seed, members.len() as u64), kind: Kind::Pool(members) }
    }

    /// In a pool, the member that plays the game with this seed, and its index.
    #[inline]
    pub fn member(&self, game: u64) -> Option<(usize, &Self)> {
        let Kind::Pool(members) = &self.kind else { return None };
        let draw = uniform(game ^ self.seed);
        let index = members.partition_point(|&(_, chance)| chance <= draw);
        Some((index, &members[index].0))
    }

    /// Who moves in the game with this seed: never a pool.
    #[inline]
    pub fn in_game(&self, game: u64) -> &Self {
        let mut player = self;
        while let Some((_, member)) = player.member(game) {
            player = member;
        }
        player
    }

    /// Every player that [`Self::in_game`] may give.
    pub fn movers(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Pool(members) => members.iter().flat_map(|(one, _)| one.movers()).collect(),
            _ => vec![self],
        }
    }

    /// The host's number for it, if it needs the host for its moves or its evaluations.
    pub const fn host(&self) -> Option<usize> {
        match self.kind {
            Kind::Hosted(host) | Kind::Tree(_, Evaluator::Hosted { host, .. }) => Some(host),
            _ => None,
        }
    }

    /// Whether all its moves are those of heuristics, which are quick.
    pub fn is_heuristic(&self) -> bool {
        match &self.kind {
            Kind::Pool(members) => members.iter().all(|(one, _)| one.is_heuristic()),
            kind => matches!(kind, Kind::Heuristic(_)),
        }
    }

    /// Roughly how long it works on a move before it is made or the host is asked, to plan threads.
    pub fn nanos(&self, size: Size) -> usize {
        match &self.kind {
            Kind::Heuristic(heuristic) => heuristic.nanos(size),
            Kind::Engine(_) => SEARCH_NANOS,
            Kind::Tree(options, evaluator) => evaluator.nanos(options, size),
            Kind::Pool(members) => members.iter().map(|(one, _)| one.nanos(size)).fold(1, Ord::max),
            Kind::Hosted(_) => 100,
        }
    }

    /// Refuses a rule that it cannot play.
    pub fn check(&self, rule: Rule) -> Result<(), InvalidInput> {
        match &self.kind {
            Kind::Engine(engine) => engine.check(rule),
            Kind::Tree(_, evaluator) => evaluator.network(rule).map(drop),
            Kind::Pool(members) => members.iter().try_for_each(|(one, _)| one.check(rule)),
            _ => Ok(()),
        }
    }

    /// The best move in the game with that seed, which must not be over nor need the host.
    pub fn play(&self, board: &Board, game: u64, interrupted: &dyn Fn() -> bool) -> Point {
        let player = self.in_game(game);
        let seed = move_seed(player.seed, game, board);
        match &player.kind {
            Kind::Heuristic(heuristic) => {
                heuristic.choose(board, &mut seeded(seed)).expect("the game goes on")
            }
            Kind::Engine(engine) => engine.play(board, seed, interrupted),
            Kind::Tree(options, evaluator @ Evaluator::Network(_)) => {
                let network = evaluator.network(board.rule()).expect("the rule was checked");
                let mut tree = Tree::new(board.clone(), options, seed, None);
                tree.search_natively(network, interrupted);
                tree.conclude(&mut vec![0.0; board.size().area()]).0
            }
            _ => unreachable!("the host moves for this player"),
        }
    }

    /// A move to learn from and the mover's value. `policy` gets a probability for each point.
    /// A game that it plays to the end has a place for the engine's `table`.
    pub fn teach(
        &self,
        board: &Board,
        game: u64,
        table: Option<&mut Option<Table>>,
        interrupted: &dyn Fn() -> bool,
        policy: &mut [f32],
    ) -> (Point, f32) {
        policy.fill(0.0);
        if let Kind::Engine(engine) = &self.kind {
            let table = table.map(|table| &*table.get_or_insert_with(|| engine.new_table()));
            let seed = move_seed(self.seed, game, board);
            return engine.teach(board, seed, table, interrupted, policy);
        }
        let point = self.play(board, game, interrupted);
        policy[point.index()] = 1.0;
        (point, evaluate(board.position(), None).expect("the game goes on"))
    }
}
