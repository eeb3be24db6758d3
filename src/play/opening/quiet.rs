//! Random stones that threaten nothing.

use crate::game::Board;
use crate::grid::Bits;
use crate::runtime::Rng;

/// False if every legal point of `area` threatens to win or ends the game.
pub(super) fn add_quiet_stone(board: &mut Board, area: &Bits, rng: &mut Rng) -> bool {
    let (rule, color) = (board.rule(), board.turn().color);
    let mut untried = board.legal() & *area;
    while let Some(point) = untried.choose(rng) {
        board.play(point).expect("the point is legal");
        let threats =
            board.stones().windows(rule.goal(color), color, rule.stones_per_turn().into());
        if threats.is_none() && !board.is_over() {
            return true;
        }
        board.undo();
        untried.remove(point);
    }
    false
}
