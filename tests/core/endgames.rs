//! Exact values against a search of every line, on boards that are nearly full.

use std::collections::HashMap;

use gomokit::eval::evaluate;
use gomokit::game::{Board, Color, Rule, Stones, Turn};
use gomokit::grid::Symmetry;
use gomokit::runtime::{Budget, Rng, below, seeded};
use gomokit::search::{Request, analyse};
use gomokit::solve::{Method, Verdict, solve};

use crate::exact::exhaustive;

/// Stones that make no winning row, with `empty` points left. Those that are forbidden for Black
/// tend to be left, as a game in which Black runs out of points needs them.
fn nearly_full(rule: Rule, side: i64, empty: usize, rng: &mut Rng) -> Option<Board> {
    let size = rule.size(Some(side)).unwrap();
    let (mut stones, black_share) = (Stones::new(size), 5 + below(rng, 4));
    let board = |stones, color| Board::from_stones(rule, stones, Turn { color, stones_left: 1 });
    for _ in 0..20 * size.area() {
        if stones.empty_points().len() == empty {
            return board(stones, Color::ALL[below(rng, 2)]).ok().filter(|board| !board.is_over());
        }
        let (mut next, point) = (stones, board(stones, Color::Black).ok()?.random_move(rng)?);
        next.place(point, if below(rng, 10) < black_share { Color::Black } else { Color::White });
        let is_quiet = |color| next.windows(rule.goal(color), color, 1).is_none();
        let may_threaten = below(rng, 30) == 0;
        if next.winner(rule) == Ok(None) && (may_threaten || Color::ALL.into_iter().all(is_quiet)) {
            stones = next;
        }
    }
    None
}

#[test]
fn no_exact_value_is_false() {
    for rule in Rule::ALL {
        let (mut results, tries) = (Vec::new(), if rule.has_fouls() { 6000 } else { 400 });
        for seed in 0..tries {
            let rng = &mut seeded(seed);
            let (side, empty) = (rule.row_length() + 1 + below(rng, 3), 3 + below(rng, 5));
            let Some(board) = nearly_full(rule, side as i64, empty, rng) else { continue };
            let (mover, known) = (board.turn().color, &mut HashMap::new());
            let truth = exhaustive(&board, mover, known);
            let value = evaluate(board.position(), None).unwrap();
            assert!(value.abs() < 1.0 || value == truth, "evaluate\n{board}");

            let request = Request { top: 9, view: Symmetry::random(rng), ..Request::BEST };
            let found = analyse(&board, request, &mut Budget::of_nodes(100_000));
            assert!(found.is_proven && found.value == truth, "analyse\n{board}");
            for candidate in &found.candidates {
                let after = board.after(candidate.line[0]);
                assert_eq!(candidate.value(), exhaustive(&after, mover, known), "{board}\n{after}");
            }
            for method in Method::ALL.into_iter().filter(|_| rule.has_shapes()) {
                let verdict = solve(&board, method, false, &mut Budget::of_nodes(5_000));
                assert!(!matches!(verdict, Verdict::Win { .. }) || truth == 1.0, "{board}");
            }
            results.push(truth);
        }
        assert!([1.0, -1.0].iter().all(|result| results.contains(result)), "{rule:?}");
    }
}

#[test]
fn the_engine_solves_every_position_of_tic_tac_toe_with_any_budget() {
    let rule = Rule::ThreeInARow;
    let (mut boards, known) =
        (vec![Board::new(rule, rule.size(None).unwrap())], &mut HashMap::new());
    let mut seen = std::collections::HashSet::new();
    while let Some(board) = boards.pop() {
        if board.is_over() || !seen.insert(board.key()) {
            continue;
        }
        let (mover, found) =
            (board.turn().color, analyse(&board, Request::BEST, &mut Budget::of_nodes(1)));
        assert_eq!(
            (found.is_proven, found.value),
            (true, exhaustive(&board, mover, known)),
            "{board}"
        );
        assert_eq!(
            exhaustive(&board.after(found.candidates[0].line[0]), mover, known),
            found.value
        );
        boards.extend(board.legal().iter().map(|point| board.after(point)));
    }
}
