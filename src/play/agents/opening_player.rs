//! The engine as either player of an opening rule.

use super::{Engine, move_seed};
use crate::eval::evaluate;
use crate::game::opening_rules::{Action, Alternative, OpeningGame, Step, equivalent_points};
use crate::game::{Board, Color};
use crate::grid::{Bits, Point};
use crate::runtime::{Limits, Rng, seeded};
use crate::search::analyse;

/// How many random placements are compared by their static values.
const TRIES: usize = 96;
/// How many of the most level placements, or of the best moves, are then searched.
const SEARCHES: usize = 16;
/// A value no further from 0 is as good for one colour as for the other.
const LEVEL: f32 = 0.1;

/// Each search gets all the engine's nodes, and a share of its time.
pub struct OpeningPlayer<'a> {
    pub engine: &'a Engine,
    pub seed: u64,
    pub interrupted: &'a dyn Fn() -> bool,
}

impl OpeningPlayer<'_> {
    /// The actor's next action, and those that it plans to follow it with. The game must go on.
    pub fn plan(&self, game: &OpeningGame) -> Vec<Action> {
        let is_placing = |step: &&Step| matches!(step, Step::Place(_) | Step::PlaceAgain(_));
        let after_placing = game.steps().iter().find(|step| !is_placing(step));
        let ranked = || self.ranked(game.board(), game.legal_points());
        vec![match (game.steps().first(), after_placing) {
            (Some(Step::Swap(alternative)), _) => self.choice(game, *alternative),
            (Some(&Step::Announce(most)), _) => {
                let fifths = self.ranked(game.board(), game.board().legal());
                let lead = |count: &u8| fifths[usize::from(*count) - 1].1.abs();
                Action::Announce((1..=most).min_by(|a, b| lead(a).total_cmp(&lead(b))).unwrap_or(1))
            }
            (Some(Step::Keep), _) => Action::Point(ranked().pop().expect("there are offers").0),
            // The other player will pick a colour, so the most level position is the best.
            (Some(_), Some(Step::Swap(_) | Step::Announce(_))) => return self.level_stones(game),
            (Some(_), _) => Action::Point(ranked()[0].0),
            (None, _) => {
                let seed = move_seed(self.seed, 0, game.board());
                Action::Point(self.engine.play(game.board(), seed, self.interrupted))
            }
        }]
    }

    fn choice(&self, game: &OpeningGame, alternative: Option<Alternative>) -> Action {
        let board = game.board();
        // White will keep the worst of Black's offers.
        let worst_of = |offers: usize| self.ranked(board, board.legal())[offers - 1].1;
        if alternative == Some(Alternative::TenOffers) {
            return if worst_of(10) > LEVEL {
                Action::Alternative
            } else {
                Action::Take(Color::Black)
            };
        }
        let value = match (board.turn().color, game.offers_left()) {
            (Color::Black, offers @ 1..) => worst_of(offers),
            _ => self.value(board, 2),
        };
        match board.turn().color {
            _ if alternative.is_some() && value.abs() <= LEVEL => Action::Alternative,
            mover => Action::Take(if value > 0.0 { mover } else { !mover }),
        }
    }

    fn level_stones(&self, game: &OpeningGame) -> Vec<Action> {
        let rng = &mut seeded(self.seed ^ game.board().key());
        let mut tries: Vec<(f32, Board)> = (0..TRIES)
            .map(|_| placed_at_random(game.clone(), rng))
            .map(|board| (self.static_value(&board).abs(), board))
            .collect();
        tries.sort_by(|a, b| a.0.total_cmp(&b.0));
        tries.dedup_by(|a, b| a.1 == b.1);
        let searched = tries
            .iter()
            .take(SEARCHES)
            .map(|(_, board)| (self.value(board, 3 * SEARCHES).abs(), board));
        let (_, best) = searched.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there were tries");
        let placed = &best.moves()[game.board().moves().len()..];
        placed.iter().filter_map(|stone| stone.point()).map(Action::Point).collect()
    }

    /// The mover's best of `points`, no two of them equivalent, each with its value.
    fn ranked(&self, board: &Board, mut points: Bits) -> Vec<(Point, f32)> {
        let best_first = |moves: &mut Vec<(Point, f32)>| moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut moves =
            points.iter().map(|point| (point, -self.static_value(&board.after(point)))).collect();
        best_first(&mut moves);
        moves.retain(|&(point, _)| {
            let is_new = points.contains(point);
            points = points - equivalent_points(board.stones(), point);
            is_new
        });
        moves.truncate(SEARCHES);
        for (point, value) in &mut moves {
            *value = -self.value(&board.after(*point), SEARCHES);
        }
        best_first(&mut moves);
        moves
    }

    /// The mover's, with one part in `parts` of any time limit.
    fn value(&self, board: &Board, parts: usize) -> f32 {
        let time = self.engine.limits.time.map(|time| time / parts as u32);
        let budget = &mut Limits { time, ..self.engine.limits }.start(self.interrupted);
        analyse(board, self.engine.request(board.rule()), budget).value
    }

    fn static_value(&self, board: &Board) -> f32 {
        let network = self.engine.request(board.rule()).network;
        evaluate(board.position(), network).expect("one colour at most has won")
    }
}

/// The board once the actor has placed all its stones, each likelier the nearer to the centre.
fn placed_at_random(mut game: OpeningGame, rng: &mut Rng) -> Board {
    let (actor, size) = (game.actor(), game.board().size());
    while game.actor() == actor && !game.legal_points().is_empty() {
        let draw = |point| {
            let distance = f64::from(size.off_centre(point)).sqrt();
            (point, -libm::log(1.0 - rng.f64()) * libm::exp(distance / 2.0))
        };
        let points = game.legal_points();
        let (point, _) =
            points.iter().map(draw).min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a point");
        game.act(Action::Point(point)).expect("the point is legal");
    }
    game.board().clone()
}
