//! How threats limit the mover, against trying every move.

use gomokit::game::{Board, Color};
use gomokit::grid::{Bits, Point};
use gomokit::patterns::threats::{
    Forcing, Situation, Tactics, defences, points_of_order, threats, windows,
};
use gomokit::runtime::seeded;
use proptest::prelude::*;
use proptest::sample::select;

use crate::generate::{RULES_WITH_SHAPES, cases, tense};

/// Whether the mover can leave the opponent no win, no way to stop one, and a move to make.
fn has_double_threat(board: &Board) -> bool {
    let is_double = |point| {
        let next = board.after(point);
        let threats = threats(next.stones(), next.rule(), board.turn().color);
        let is_unstoppable = defences(&threats, 1).is_empty();
        !next.is_over()
            && is_unstoppable
            && matches!(Tactics::of(next.position()), Tactics::Block(_))
    };
    board.legal().iter().any(is_double)
}

fn gaps(board: &Board, color: Color, lacking: usize) -> Bits {
    let windows = windows(board.stones(), board.rule(), color, lacking as u8);
    windows.iter().flat_map(|window| window.gaps.clone()).collect()
}

/// A tense position, perhaps some careless stones later.
fn position() -> impl Strategy<Value = Board> {
    (select(&RULES_WITH_SHAPES[..]), select(&[7, 8, 9, 15, 17, 23][..]), any::<u64>(), 0..3_usize)
        .prop_map(|(rule, side, seed, more)| {
            let (mut board, rng) = (tense(rule, side, seed), &mut seeded(seed));
            for _ in 0..more {
                board.random_move(rng).inspect(|&point| board.play(point).unwrap());
            }
            board
        })
        .prop_filter("over", |board| !board.is_over())
}

proptest! {
    #![proptest_config(cases(500))]

    #[test]
    fn a_safe_move_leaves_the_tactics_that_a_full_look_finds(board in position()) {
        let safe = match Tactics::of(board.position()) {
            Tactics::Win(_) => Bits::EMPTY,
            Tactics::Block(stops) => stops,
            Tactics::Free => board.legal(),
        };
        for next in safe.iter().map(|point| board.after(point)) {
            prop_assert_eq!(Tactics::after_safe_move(next.position()), Tactics::of(next.position()));
        }
    }

    #[test]
    fn the_situation_is_what_trying_moves_shows(board in position()) {
        let Forcing { situation, fours } = Forcing::of(board.position());
        let (in_pairs, mover) = (board.rule().stones_per_turn() > 1, board.turn().color);
        match Tactics::of(board.position()) {
            Tactics::Win(points) => {
                let at_once = points.iter().any(|point| board.after(point).is_over());
                prop_assert_eq!(situation, Situation::Decided(1, if at_once { 1 } else { 2 }));
                return Ok(());
            }
            _ if !in_pairs && has_double_threat(&board) => prop_assert_eq!(situation, Situation::Decided(1, 3)),
            Tactics::Block(stops) if stops.is_empty() => prop_assert!(matches!(situation, Situation::Decided(-1, 2..=4))),
            Tactics::Block(stops) => prop_assert_eq!(situation, Situation::Forced(stops)),
            Tactics::Free => {
                let answers = match situation {
                    Situation::Free => board.legal(),
                    Situation::Defending(answers) => answers,
                    _ => {
                        prop_assert_eq!(situation, Situation::Decided(-1, 4));
                        Bits::EMPTY
                    }
                };
                let loses = |point: Point| has_double_threat(&board.after(point));
                prop_assert!((answers - board.legal()).is_empty());
                // On a large board, only the stones that touch the threat have a chance.
                let tried = if board.size().side() < 10 { board.legal() } else { gaps(&board, !mover, 3) & board.legal() };
                prop_assert!((tried - answers).iter().all(loses));
            }
        }
        prop_assert_eq!(fours, if in_pairs { Bits::EMPTY } else { gaps(&board, mover, 2) });
    }

    #[test]
    fn points_of_an_order_are_the_gaps_of_windows(board in position(), lacking in 1..=4_usize) {
        let order = board.rule().row_length() + 1 - lacking;
        for color in Color::ALL {
            prop_assert_eq!(points_of_order(board.stones(), board.rule(), color, order), gaps(&board, color, lacking));
        }
    }
}
