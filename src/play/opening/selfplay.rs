//! The balanced openings of self-play, where a search for each would cost more than its game.
//!
//! Games come in blocks. Most of a block start from one level cluster of stones, each at another
//! place on the board. The first starts before any cluster is laid, so that the first moves of a
//! game get labels too, with the outcome of a game that was really played from them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use super::balanced::{self, Purpose, QUICK};
use super::quiet::add_quiet_stone;
use crate::eval::evaluate;
use crate::game::{Board, Setting};
use crate::grid::Symmetry;
use crate::runtime::{Rng, child_seed, lock, seeded, shuffle};

pub const BLOCK_GAMES: u64 = 8;
/// The first game of a block starts with fewer stones than this.
const EARLY_STONES: u64 = 3;
/// How many rows and columns a cluster may be moved, and how much that may change its value.
const REACH: isize = 2;
const MOST_CHANGE: f32 = 0.06;
/// Games begin in order, so only the latest blocks are needed again.
const KEPT_BLOCKS: usize = 64;

type Block = Arc<OnceLock<Vec<Board>>>;

#[derive(Default)]
pub struct SelfPlayOpenings {
    blocks: Mutex<VecDeque<(u64, Block)>>,
}

impl SelfPlayOpenings {
    /// The opening of game `number`, which depends on that and `seed` alone.
    pub fn get(&self, setting: Setting, seed: u64, number: u64) -> Board {
        let (index, place) = (number / BLOCK_GAMES, (number % BLOCK_GAMES) as usize);
        // Games have the seeds of their numbers, so blocks count from the other end.
        let rng = &mut seeded(child_seed(seed, !index));
        if place == 0 {
            return early(setting, index % EARLY_STONES, rng);
        }
        self.block(index).get_or_init(|| level_starts(setting, rng))[place - 1].clone()
    }

    fn block(&self, index: u64) -> Block {
        let blocks = &mut *lock(&self.blocks);
        if let Some((_, block)) = blocks.iter().find(|(one, _)| *one == index) {
            return Arc::clone(block);
        }
        blocks.truncate(KEPT_BLOCKS);
        blocks.push_front((index, Block::default()));
        Arc::clone(&blocks[0].1)
    }
}

/// So many stones around the centre, which is where most first moves are.
fn early(setting: Setting, stones: u64, rng: &mut Rng) -> Board {
    let (size, mut board) = (setting.size, setting.empty_board());
    let reach = (size.side() as f32 / 4.0).max(1.5);
    let area = size.points().filter(|&point| size.off_centre(point) <= reach * reach).collect();
    (0..stones).for_each(|_| _ = add_quiet_stone(&mut board, &area, rng));
    board
}

fn level_starts(setting: Setting, rng: &mut Rng) -> Vec<Board> {
    let (wanted, mut starts) = (BLOCK_GAMES as usize - 1, Vec::new());
    let value = |board: &Board| evaluate(board.position(), None).expect("the game goes on");
    while starts.len() < wanted {
        let found = balanced::find(setting, Purpose::Training, &QUICK, rng);
        let mut shifts: Vec<_> =
            (-REACH..=REACH).flat_map(|row| (-REACH..=REACH).map(move |col| (row, col))).collect();
        shuffle(&mut shifts, rng);
        let (level, first) = (value(&found), starts.len());
        starts.push(found);
        // A proven draw does not hold elsewhere on the board.
        for shift in shifts.into_iter().filter(|_| setting.rule.has_shapes()) {
            let Some(moved) = shifted(&starts[first], shift) else { continue };
            let key = moved.position().canonical_key();
            let is_new = starts.iter().all(|start| start.position().canonical_key() != key);
            let is_as_level = (value(&moved) - level).abs() <= MOST_CHANGE;
            if starts.len() < wanted && is_new && is_as_level && Purpose::Training.allows(&moved) {
                starts.push(moved);
            }
        }
    }
    starts.iter().map(|start| start.transformed(Symmetry::random(rng))).collect()
}

/// `None` if a stone would leave the board.
fn shifted(board: &Board, (rows, cols): (isize, isize)) -> Option<Board> {
    let (size, mut moved) = (board.size(), Setting::of(board).empty_board());
    for stone in board.moves() {
        let (row, col) = size.row_col(stone.point()?);
        let point = size.pair((row as isize + rows) as i64, (col as isize + cols) as i64).ok()?;
        moved.play(point).ok()?;
    }
    Some(moved)
}
