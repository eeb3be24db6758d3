//! Trying the moves of a position: which of them, and how deeply.

use super::order::List;
use super::{Node, Search, WIN};
use crate::eval::MOST_SCORE;
use crate::game::{Color, Position};
use crate::grid::{Bits, Point};
use crate::patterns::threats::{Situation, points_of_order};
use crate::search::tuning::*;

/// The moves of a node that have not been tried.
struct Untried {
    /// The table's move often refutes the line alone, and then the others are never listed.
    hint: Option<Point>,
    others: Bits,
    list: Option<List>,
    /// How many are worth a try, and how far below the best.
    width: i32,
    gap: i32,
    /// Whether none was left out.
    is_whole: bool,
}

impl Search<'_, '_> {
    /// The best score, and its move if that raised `alpha`.
    pub(super) fn try_moves(
        &mut self,
        node: &mut Node,
        mut alpha: i32,
        beta: i32,
    ) -> (i32, Option<Point>) {
        let position = self.evaluation.position();
        let mut points = match node.forcing.situation {
            Situation::Forced(points) | Situation::Defending(points) => points,
            _ => position.open_points(),
        };
        if points.is_empty() {
            return (0, None);
        }
        let hint = node.known.and_then(|entry| entry.best).filter(|&hint| points.contains(hint));
        hint.inspect(|&hint| points.remove(hint));
        let (mover, depth) = (position.turn.color, node.depth.max(0));
        let last = self.evaluation.played().last().map(|&(point, _)| point);
        let width = at_depth([WIDTH[0], at_depth([WIDTH[1], WIDTH[2]], depth)], depth) / 16;
        let behind = match node.forcing.situation {
            Situation::Forced(_) => 0,
            _ => (alpha - node.estimate()).clamp(-128, 256),
        };
        let gap = (at_depth(GAP, depth) - behind * GAP_BEHIND / 64).max(0);
        let mut untried = Untried { hint, others: points, list: None, width, gap, is_whole: true };
        let (mut best, mut best_point, listed) = (-WIN, None, self.order.length());
        for tried in 0.. {
            let is_losing = best < -MOST_SCORE;
            let Some((point, gap)) = self.next_move(node, &mut untried, tried, is_losing) else {
                break;
            };
            let left = node.depth - cost(node, point);
            let mut score = alpha + 1;
            if tried > 0 {
                let late = LATE * log(depth / PLY + 1) * log(tried + 1) / 8;
                let hopeless = at_depth(UNLIKELY, depth) * gap + BEHIND * behind;
                let reduction = ((late + hopeless) / 512 - SPARED).max(0);
                score = self.after(point, left - reduction, (alpha, alpha + 1));
                if score > alpha && reduction > 0 && left > 0 {
                    score = self.after(point, left, (alpha, alpha + 1));
                }
            }
            if score > alpha && (tried == 0 || node.is_main) {
                score = self.after(point, left, (alpha, beta));
            }
            if self.budget.is_spent() {
                break;
            }
            best = best.max(score);
            if score > alpha {
                (alpha, best_point) = (score, Some(point));
                if node.is_main {
                    self.extend_line(point);
                }
            }
            if tried == 0 || !is_losing || score >= beta {
                self.order.note(point, mover, last, depth, score >= beta);
            }
            if score >= beta {
                break;
            }
        }
        self.order.truncate(listed);
        (if untried.is_whole || best >= beta { best } else { best.max(-MOST_SCORE) }, best_point)
    }

    /// A move that is worth a try, and how far its worth is below the best. While all that were
    /// `tried` lose, the search for one that does not goes further.
    #[inline(always)]
    fn next_move(
        &mut self,
        node: &mut Node,
        untried: &mut Untried,
        tried: i32,
        is_losing: bool,
    ) -> Option<(Point, i32)> {
        if let Some(hint) = untried.hint.take() {
            return Some((hint, 0));
        }
        let is_free = matches!(node.forcing.situation, Situation::Free);
        let most = match (is_losing, is_free) {
            (false, _) => untried.width,
            (true, true) => 2 * untried.width + 4,
            (true, false) => i32::MAX,
        };
        if tried >= most {
            untried.is_whole = false;
            return None;
        }
        let list = untried.list.get_or_insert_with(|| {
            if is_free && node.depth < QUIET_DEPTH {
                let threes = untried.others & threes_or_more(self.evaluation.position());
                if threes.iter().nth(2 * untried.width as usize).is_some() {
                    (untried.others, untried.is_whole) = (threes, false);
                }
            }
            let summary = node.summary.unwrap_or_else(|| self.evaluation.judge());
            let list = self.order.list(&mut self.evaluation, &summary, &untried.others);
            if tried == 0 {
                node.openness = self.order.openness(&list);
            }
            list
        });
        self.order.take(list).filter(|&(_, gap)| is_losing || gap <= untried.gap)
    }
}

/// The depth that a move takes.
#[inline(always)]
fn cost(node: &Node, point: Point) -> i32 {
    let usual = match (&node.forcing.situation, node.forcing.fours.contains(point)) {
        (Situation::Forced(_), _) => return BLOCK_COST,
        (Situation::Defending(_), true) => COUNTER_FOUR_COST,
        (Situation::Defending(_), false) => DEFENCE_COST,
        (_, true) => FOUR_COST,
        (_, false) => PLY,
    };
    let doubt = RISE_GAIN * node.guess.rise.0 + FALL_GAIN * node.guess.fall.0;
    (usual + (OPENNESS_COST * node.openness - doubt) / 32).max(LEAST_COST)
}

/// The points at which either side makes a three or more.
fn threes_or_more(Position { stones, rule, .. }: Position<'_>) -> Bits {
    let [black, white] = Color::ALL.map(|color| points_of_order(stones, rule, color, 3));
    black | white
}
