//! Exact values against a search of every line.

use std::collections::HashMap;

use gomokit::exact::{move_values, perfect_move};
use gomokit::game::{Board, Color, Move, Rule, Stones};
use gomokit::grid::{Bits, Point};
use gomokit::runtime::{Budget, Rng, below, seeded};

/// The result for `color` with best play, by trying each move until one wins.
pub fn exhaustive(board: &Board, color: Color, known: &mut HashMap<u64, f32>) -> f32 {
    let mover = board.turn().color;
    let value = match known.get(&board.key()) {
        _ if board.is_over() => board.result_for(mover),
        Some(&value) => value,
        None => board.legal().iter().fold(-1.0, |best: f32, point| match best {
            1.0 => best,
            _ => best.max(exhaustive(&board.after(point), mover, known)),
        }),
    };
    known.insert(board.key(), value);
    if color == mover { value } else { -value }
}

/// A board with about `empty` points left and no window that one stone fills. One colour prevails,
/// or one in each half, which leaves many windows open. The empty points are scattered, or lie
/// close together, and Black's forbidden points tend to be among them.
fn endgame(rule: Rule, side: usize, empty: usize, rng: &mut Rng) -> Option<Board> {
    let size = rule.size(Some(side as i64)).unwrap();
    let (mut stones, lean) = (Stones::new(size), below(rng, 3));
    let gaps = 1 + below(rng, rule.stones_per_turn().into());
    let spread = [side, 4, 5][below(rng, 3)].min(side);
    let mut near = || (side - spread) / 2 + below(rng, spread);
    let holes: Bits = (0..empty - 2).map(|_| size.at(near(), near())).collect();
    let board = |stones, color| Board::from_stones(rule, stones, rule.turn_with(color, 1).unwrap());
    for _ in 0..10 * size.area() {
        if stones.empty_points().len() == empty {
            let mut board = board(stones, Color::Black).ok()?;
            (0..below(rng, 4)).try_for_each(|_| board.make(Move::PASS)).ok()?;
            return Some(board).filter(|board| !board.is_over());
        }
        let point = (board(stones, Color::Black).ok()?.legal() - holes).choose(rng)?;
        let (row, col) = size.row_col(point);
        let usual = [Color::Black, Color::White, Color::ALL[usize::from(row > col)]][lean];
        let with = |color| {
            let mut next = stones;
            next.place(point, color);
            next.windows(rule.goal(color), color, gaps).is_none().then_some(next)
        };
        let first = if below(rng, 8) == 0 { !usual } else { usual };
        stones =
            with(first).or_else(|| with(!first).filter(|_| below(rng, 3) == 0)).unwrap_or(stones);
    }
    None
}

fn check(board: &Board, rng: &mut Rng) -> Vec<(Point, i8)> {
    let (mover, known) = (board.turn().color, &mut HashMap::new());
    let mut truth = |point| exhaustive(&board.after(point), mover, known) as i8;
    let values = move_values(board, &mut Budget::of_nodes(10_000_000)).unwrap();
    let expected: Vec<_> = board.legal().iter().map(|point| (point, truth(point))).collect();
    assert_eq!(values, expected, "{:?} {:?}\n{board}", board.rule(), board.turn());
    let chosen = perfect_move(board, rng, &mut Budget::of_nodes(10_000_000)).unwrap();
    assert_eq!(Some(truth(chosen)), values.iter().map(|&(_, value)| value).max(), "{board}");
    values
}

#[test]
fn every_value_is_that_of_an_exhaustive_search() {
    for rule in Rule::ALL {
        let (mut counts, mut with_fouls) = ([0; 3], 0);
        for seed in 0..if rule.has_fouls() { 200 } else { 100 } {
            let rng = &mut seeded(seed);
            let (side, empty) = (rule.row_length() + below(rng, 5), 7 + below(rng, 4));
            let Some(board) = endgame(rule, side, empty, rng) else { continue };
            check(&board, rng).iter().for_each(|&(_, value)| counts[(value + 1) as usize] += 1);
            with_fouls += usize::from(!board.fouls().is_empty());
        }
        assert!(counts.iter().all(|&count| count > 0), "{rule:?} {counts:?}");
        assert_eq!(with_fouls > 20, rule.has_fouls());
    }
}

#[test]
fn symmetric_starts_have_the_values_of_an_exhaustive_search() {
    let rng = &mut seeded(0);
    for (side, moves) in
        [(3, &[][..]), (3, &[4]), (3, &[0, 4, 8]), (4, &[5, 6, 10, 9]), (4, &[0, 5, 15, 10])]
    {
        for rule in [Rule::ThreeInARow, Rule::FourInARow] {
            let Ok(size) = rule.size(Some(side)) else { continue };
            check(
                &moves
                    .iter()
                    .fold(Board::new(rule, size), |board, &at| board.after(Point::new(at))),
                rng,
            );
        }
    }
}
