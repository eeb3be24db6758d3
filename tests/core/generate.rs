//! Seeded random positions and games.

use gomokit::game::{Board, Rule, Stones};
use gomokit::grid::{Bits, Point, Size};
use gomokit::patterns::threats::{Window, threats, windows, winning_points};
use gomokit::play::agents::Heuristic;
use gomokit::runtime::{Rng, below, seeded};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::literal::Grid;

pub fn cases(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

pub const RULES_WITH_SHAPES: [Rule; 5] =
    [Rule::Freestyle, Rule::Standard, Rule::Renju, Rule::Caro, Rule::Connect6];

/// Any rule and size, with extra weight on small boards and on the sizes at which a board
/// crosses into another word or vector.
pub fn any_setting() -> impl Strategy<Value = (Rule, Size)> {
    let side = prop_oneof![3..=26_i64, 3..=9_i64, select(&[8, 15, 16, 17, 22, 23, 26][..])];
    (select(&Rule::ALL[..]), side)
        .prop_filter_map("too small", |(rule, side)| Some((rule, rule.size(Some(side)).ok()?)))
}

pub fn any_setting_with_shapes() -> impl Strategy<Value = (Rule, Size)> {
    any_setting().prop_filter("no shapes", |(rule, _)| rule.has_shapes())
}

pub fn any_rng() -> impl Strategy<Value = Rng> {
    any::<u64>().prop_map(seeded)
}

/// Stones of each colour at their own density, so that long rows of one colour are common.
pub fn scattered(size: Size, rng: &mut Rng) -> (Grid, Stones) {
    let (black, white) = (below(rng, 55), below(rng, 30));
    let cell = |_| match below(rng, 100) {
        draw if draw < black => 1,
        draw if draw < black + white => -1,
        _ => 0,
    };
    let grid = Grid { side: size.side() as i32, cells: (0..size.area()).map(cell).collect() };
    let stones = Stones::from_grid(size, &grid.cells).unwrap();
    (grid, stones)
}

/// A finished game of random and sensible moves.
pub fn game(rule: Rule, size: Size, rng: &mut Rng) -> Board {
    let mut board = Board::new(rule, size);
    let sensible = below(rng, 4);
    loop {
        let agent = if below(rng, 4) < sensible { Heuristic::Blocker } else { Heuristic::Random };
        match agent.choose(&board, rng) {
            Some(point) => board.play(point).unwrap(),
            None => return board,
        }
    }
}

pub fn points_of(board: &Board) -> Vec<Point> {
    board.moves().iter().map(|one| one.point().unwrap()).collect()
}

pub fn grid_of(board: &Board) -> Grid {
    let mut cells = vec![9; board.size().area()];
    board.stones().write_grid(&mut cells);
    Grid { side: board.size().side() as i32, cells }
}

/// A position with many threes and no win on the spot: each side adds to its own lines at random.
pub fn tense(rule: Rule, side: i64, seed: u64) -> Board {
    let (size, rng) = (rule.size(Some(side)).unwrap(), &mut seeded(seed));
    let mut board = Board::new(rule, size);
    let stones =
        (size.area() / 5 + below(rng, size.area() / 4)) / usize::from(rule.stones_per_turn());
    for _ in 0..3 * stones {
        let mover = board.turn().color;
        let lines = windows(board.stones(), rule, mover, 3 + below(rng, 2) as u8);
        let growing: Bits = lines.iter().flat_map(Window::stops).collect();
        let point = (growing & board.legal()).choose(rng).filter(|_| below(rng, 3) > 0);
        board.play(point.or_else(|| board.random_move(rng)).unwrap()).unwrap();
        let is_last = board.moves().len() == stones;
        let threatens = !threats(board.stones(), rule, mover).is_empty();
        if board.is_over() || winning_points(&board).is_some() || threatens && !is_last {
            board.undo();
        } else if is_last {
            break;
        }
    }
    board
}
