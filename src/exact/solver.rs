//! Whether a colour can force a win, under the full rules. Races answer where they can, and where
//! they only give bounds that differ, the moves are tried on the board.

use std::cmp::Reverse;

use super::layout::{Layout, Window};
use super::search::Search;
use super::table::{Answer, Key};
use crate::game::{Board, Color};
use crate::grid::{Bits, Point};
use crate::patterns::threats::Tactics;
use crate::runtime::Budget;

/// Making the races of a board takes about as long as a node for every so many windows.
const WINDOWS_PER_NODE: u64 = 4;

/// Answers for a first position and those that follow from it, and remembers what it finds. An
/// answer is open only if the budget runs out.
pub trait Solver {
    fn wins(&mut self, board: &Board, attacker: Color, budget: &mut Budget) -> Answer;
    /// Whether the mover is shown not to lose, whichever move it makes.
    fn is_safe(&mut self, board: &Board, budget: &mut Budget) -> bool;
}

struct OfWidth<const N: usize> {
    layout: Layout,
    search: Search<N>,
}

/// The solver with the narrowest sets that hold the windows of `board`.
pub fn solver(board: &Board) -> Box<dyn Solver> {
    fn of_width<const N: usize>(layout: Layout, board: &Board) -> Box<dyn Solver> {
        Box::new(OfWidth::<N> { search: Search::new(layout.graph(board)), layout })
    }
    let layout = Layout::new(board);
    match layout.width().div_ceil(64) {
        ..=1 => of_width::<1>(layout, board),
        2 => of_width::<2>(layout, board),
        3..=9 => of_width::<9>(layout, board),
        // The largest board has 2,400 windows of three.
        _ => of_width::<38>(layout, board),
    }
}

impl<const N: usize> Solver for OfWidth<N> {
    fn wins(&mut self, board: &Board, attacker: Color, budget: &mut Budget) -> Answer {
        let (mover, start) = (board.turn().color, budget.used());
        let favouring = |color| if color == attacker { Answer::Wins } else { Answer::Fails };
        if board.is_over() {
            return favouring(board.winner().unwrap_or(!attacker));
        }
        let points = match Tactics::of(board.position()) {
            Tactics::Win(_) => return favouring(mover),
            Tactics::Block(stops) if stops.is_empty() => return favouring(!mover),
            Tactics::Block(stops) => stops,
            Tactics::Free => board.legal(),
        };
        if !self.search.spend(1 + self.layout.windows.len() as u64 / WINDOWS_PER_NODE, budget) {
            return Answer::Open;
        }
        let relevant = self.relevant_points(board);
        let key = key(board, attacker, relevant);
        if let Some(known) = self.search.table.get(key, 0) {
            return known.answer;
        }
        let answer = self.by_races(board, attacker, budget).unwrap_or_else(|| {
            let moves = self.ordered(board, points, relevant).into_iter();
            let mut answers = moves.map(|point| self.wins(&board.after(point), attacker, budget));
            answers.find(|&answer| answer != favouring(!mover)).unwrap_or(favouring(!mover))
        });
        if answer != Answer::Open {
            self.search.table.put(key, answer.into(), 0, budget.used() - start);
        }
        answer
    }

    fn is_safe(&mut self, board: &Board, budget: &mut Budget) -> bool {
        let opponent = !board.turn().color;
        // No stone harms its owner in a race, so the worst that the mover can do is to pass.
        self.layout.race(board, opponent, opponent).is_some_and(|race| {
            self.search.solve(&self.search.graph.passed(&race), budget).answer == Answer::Fails
        })
    }
}

impl<const N: usize> OfWidth<N> {
    /// `None` if the races leave it in doubt.
    fn by_races(&mut self, board: &Board, attacker: Color, budget: &mut Budget) -> Option<Answer> {
        let [most, least] =
            [attacker, !attacker].map(|favoured| self.layout.race(board, attacker, favoured));
        if let Some(race) = most.filter(|_| most == least) {
            return Some(self.search.solve(&race, budget).answer);
        }
        for (race, conclusive) in [(most, Answer::Fails), (least, Answer::Wins)] {
            let answer = race.map(|race| self.search.solve(&race, budget).answer);
            if answer == Some(conclusive) || answer == Some(Answer::Open) {
                return answer;
            }
        }
        (board.rule().restricts(!attacker) && self.blocks_without_fouls(board, budget))
            .then_some(Answer::Fails)
    }

    /// In Renju, whether Black blocks White with so few points that none of them can be forbidden.
    fn blocks_without_fouls(&mut self, board: &Board, budget: &mut Budget) -> bool {
        let mut points = board.stones().empty_points();
        while let Some(race) = self.layout.blocking_race(board, points) {
            let found = self.search.solve(&race, budget);
            let is_needed = |&point: &Point| {
                self.layout.number(point).is_some_and(|number| found.zone.contains(number))
            };
            if found.answer != Answer::Fails {
                break;
            }
            let fouls =
                self.layout.possible_fouls(board, points.iter().filter(is_needed).collect());
            if fouls.is_empty() {
                return true;
            }
            points = points - fouls;
        }
        false
    }

    /// The points that have a bearing on some row or foul. A stone elsewhere only passes the turn.
    fn relevant_points(&self, board: &Board) -> Bits {
        let open = self.layout.windows.iter().filter(|window| window.is_open_to_either(board));
        let with_ends =
            |window: &Window| window.points | window.ends.into_iter().flatten().collect();
        open.fold(Bits::EMPTY, |all, window| all | with_ends(window))
    }

    /// The `relevant` ones of `points`, those in the fullest windows first, and one other point to
    /// stand for the rest.
    fn ordered(&self, board: &Board, points: Bits, relevant: Bits) -> Vec<Point> {
        let mut potentials = vec![0; board.size().area()];
        for window in &self.layout.windows {
            for color in Color::ALL.into_iter().filter(|&color| window.is_open(board, color)) {
                let potential = 1 << (window.points & *board.stones().of(color)).len();
                window.points.iter().for_each(|point| potentials[point.index()] += potential);
            }
        }
        let idle = (points - relevant).iter().next();
        let mut ordered: Vec<Point> = (points & relevant).iter().chain(idle).collect();
        ordered.sort_by_key(|point| Reverse(potentials[point.index()]));
        ordered
    }
}

/// The same for boards that differ only outside their `relevant` points, and have as many stones.
fn key(board: &Board, attacker: Color, relevant: Bits) -> Key {
    let (stones, turn) = (board.stones(), board.turn());
    let [black, white] = Color::ALL.map(|color| *stones.of(color) & relevant);
    let rest = [turn.color as u64, turn.stones_left.into(), attacker as u64];
    Key::of(stones.empty_points().len() as u64, &[&rest, &relevant.0, &black.0, &white.0])
}
