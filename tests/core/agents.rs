use gomokit::game::{Board, Rule};
use gomokit::patterns::threats::winning_points;
use gomokit::play::agents::Heuristic;
use gomokit::play::opening::Opening;
use gomokit::runtime::below;
use proptest::prelude::*;
use proptest::sample::select;

use crate::generate::{any_rng, any_setting, cases, game};

/// Whether some way of finishing the mover's turn leads to a position that is `good`.
fn some_turn(board: &mut Board, good: &dyn Fn(&mut Board) -> bool) -> bool {
    let mover = board.turn().color;
    board.legal().iter().any(|point| {
        board.play(point).unwrap();
        let goes_on = !board.is_over() && board.turn().color == mover;
        let found = if goes_on { some_turn(board, good) } else { good(board) };
        board.undo();
        found
    })
}

fn can_win(board: &mut Board) -> bool {
    some_turn(board, &|board| board.winner().is_some())
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn agents_take_a_win_and_else_stop_one(
        rule in select(&Rule::ALL[..]),
        agent in select(&[Heuristic::Blocker, Heuristic::Greedy][..]),
        side in 6..=9_i64,
        mut rng in any_rng(),
    ) {
        let mut board = game(rule, rule.size(Some(side)).unwrap(), &mut rng);
        (0..=below(&mut rng, 6)).for_each(|_| _ = board.undo());
        let (mover, could_win) = (board.turn().color, can_win(&mut board));
        prop_assert_eq!(winning_points(&board).is_some(), could_win);
        let is_safe = |board: &mut Board| board.is_over() || winning_points(board).is_none();
        let could_defend = some_turn(&mut board, &is_safe);
        while !board.is_over() && board.turn().color == mover {
            board.play(agent.choose(&board, &mut rng).unwrap()).unwrap();
        }
        prop_assert_eq!(board.winner() == Some(mover), could_win);
        prop_assert_eq!(!can_win(&mut board), could_defend, "\n{}", board);
    }

    #[test]
    fn agents_play_legally_to_the_end((rule, size) in any_setting(), mut rng in any_rng()) {
        let agents = [0, 1].map(|_| Heuristic::ALL[below(&mut rng, Heuristic::ALL.len())]);
        let mut board = Board::new(rule, size);
        while let Some(point) = agents[board.turn().color as usize].choose(&board, &mut rng) {
            prop_assert!(board.play(point).is_ok());
        }
        prop_assert!(board.is_over());
    }

    #[test]
    fn random_openings_leave_no_win_in_reach((rule, size) in any_setting(), mut rng in any_rng()) {
        let is_allowed = |stones: &usize| Opening::random(rule, size, *stones as i64).is_ok();
        let most = (0..size.area()).rfind(is_allowed).unwrap();
        let stones = below(&mut rng, 2 * most).min(most);
        let mut board = Board::new(rule, size);
        Opening::random(rule, size, stones as i64).unwrap().set_up(&mut board, &mut rng);
        prop_assert_eq!(board.moves().len(), stones);
        prop_assert!(!board.is_over() && winning_points(&board).is_none());
    }
}
