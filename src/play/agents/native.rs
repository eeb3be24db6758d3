//! The players that need nothing from outside: the heuristics and the engine.

use super::{Agent, Engine};
use crate::eval::evaluate;
use crate::game::{Board, Rule};
use crate::grid::{Point, Size};
use crate::runtime::{InvalidInput, SEARCH_NANOS, scramble, seeded};
use crate::search::Table;

pub enum Native {
    Heuristic(Agent),
    Engine(Engine),
}

/// The seed of one move, from those of the player and of the game.
pub fn move_seed(player: u64, game: u64, board: &Board) -> u64 {
    game ^ scramble(player) ^ board.key()
}

impl Native {
    /// Roughly how long one move takes, to plan threads.
    pub const fn nanos(&self, size: Size) -> usize {
        match self {
            Self::Heuristic(agent) => agent.nanos(size),
            Self::Engine(_) => SEARCH_NANOS,
        }
    }

    /// Refuses a rule that it cannot play.
    pub fn check(&self, rule: Rule) -> Result<(), InvalidInput> {
        match self {
            Self::Heuristic(_) => Ok(()),
            Self::Engine(engine) => engine.check(rule),
        }
    }

    /// The move to play in earnest. The game must not be over.
    pub fn play(&self, board: &Board, seed: u64, interrupted: &dyn Fn() -> bool) -> Point {
        match self {
            Self::Heuristic(agent) => {
                agent.choose(board, &mut seeded(seed)).expect("the game goes on")
            }
            Self::Engine(engine) => engine.play(board, seed, interrupted),
        }
    }

    /// A move to learn from and the mover's value. It writes its `policy`, a cell for each point.
    /// If it plays the whole game, that has a place for the engine's `table`.
    pub fn teach(
        &self,
        board: &Board,
        seed: u64,
        table: Option<&mut Option<Table>>,
        interrupted: &dyn Fn() -> bool,
        policy: &mut [f32],
    ) -> (Point, f32) {
        policy.fill(0.0);
        if let Self::Engine(engine) = self {
            let table = table.map(|table| &*table.get_or_insert_with(|| engine.new_table()));
            return engine.teach(board, seed, table, interrupted, policy);
        }
        let point = self.play(board, seed, interrupted);
        policy[point.index()] = 1.0;
        (point, evaluate(board.position()).expect("the game goes on"))
    }
}
