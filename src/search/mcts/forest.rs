//! Searches of many boards that share each call of the evaluator.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ndarray::{Array1, Array2, ArrayViewMut1};
use rustc_hash::FxHashMap;

use super::batch::{Answers, Buffers, Question};
use super::tree::{MoveRows, Settings, Tree};
use crate::game::Board;
use crate::grid::Size;
use crate::patterns::Planes;
use crate::runtime::{InvalidInput, OutOfMemory, Workers};

const LEAVES_IN_A_TURN: usize = 16;

/// The trees of the last search, by their games' keys.
#[derive(Default)]
pub struct Forest {
    trees: FxHashMap<u64, Tree>,
    buffers: Buffers,
}

pub struct Search<'a> {
    /// Each with its game's key, and the seed of this search.
    pub boards: &'a [(Arc<Board>, u64, u64)],
    pub size: Size,
    pub settings: Settings,
    /// What the evaluator is shown. Without them, the built-in network answers instead.
    pub planes: Option<&'a Planes>,
    pub time: Option<Duration>,
}

/// A row for each board.
pub struct Findings {
    pub actions: Array1<i64>,
    pub policies: Array2<f32>,
    pub values: Array1<f32>,
    pub full: Array1<bool>,
    pub visits: Array2<i64>,
    pub move_values: Array2<f32>,
    pub priors: Array2<f32>,
}

impl Forest {
    /// Roughly how long a simulation takes outside the evaluator, to plan threads.
    pub const fn simulation_nanos(size: Size) -> usize {
        5 * size.area()
    }

    /// And how long the built-in network takes for a leaf.
    pub const fn network_nanos(size: Size) -> usize {
        20 * size.area()
    }

    pub fn search<E: From<InvalidInput> + From<OutOfMemory> + Send>(
        &mut self,
        search: &Search<'_>,
        workers: &Workers,
        evaluate: impl FnMut(Question) -> Result<Answers, E>,
        poll: impl Fn() -> Result<(), E>,
    ) -> Result<Findings, E> {
        let (start, mut earlier) = (Instant::now(), std::mem::take(&mut self.trees));
        let (mut trees, count) = (Vec::new(), search.boards.len());
        trees.try_reserve_exact(count).map_err(|_| OutOfMemory)?;
        for (index, (board, key, seed)) in search.boards.iter().enumerate() {
            if board.is_over() {
                return Err(InvalidInput(format!("position {index}: the game is over")).into());
            }
            let board = Board::clone(board);
            trees.push(Tree::new(board, search.settings, *seed, earlier.remove(key)));
            if index % 1024 == 1023 {
                poll()?;
            }
        }
        drop(earlier);

        match search.planes {
            Some(planes) => {
                self.grow(&mut trees, (search, planes), workers, evaluate, poll, start)?
            }
            None => grow_alone(&mut trees, search, workers, poll, start)?,
        }
        let findings = Findings::of(&mut trees, search.size);
        let keys = search.boards.iter().map(|(_, key, _)| *key);
        self.trees = keys.zip(trees).collect();
        Ok(findings)
    }

    fn grow<E: From<OutOfMemory> + Send>(
        &self,
        trees: &mut [Tree],
        (search, planes): (&Search<'_>, &Planes),
        workers: &Workers,
        mut evaluate: impl FnMut(Question) -> Result<Answers, E>,
        poll: impl Fn() -> Result<(), E>,
        start: Instant,
    ) -> Result<(), E> {
        // Each tree that is not done, with the row of its first leaf among the answers.
        let mut growing: Vec<(&mut Tree, usize)> = trees.iter_mut().map(|t| (t, 0)).collect();
        let mut answers = Answers::default();
        loop {
            let share = search.share_of_time(start);
            let nanos = search.settings.leaves * Self::simulation_nanos(search.size);
            let team = workers.for_work(growing.len(), nanos);
            let grow = |trees: &mut [(&mut Tree, usize)]| {
                for (tree, first) in trees {
                    tree.absorb(answers.rows_from(*first));
                    tree.note_time(share);
                    tree.advance();
                }
                Ok(())
            };
            team.run(growing.chunks_mut(team.piece_len()), grow, &poll)?;
            growing.retain(|(tree, _)| !tree.leaves().is_empty());
            let mut rows = 0;
            for (tree, first) in &mut growing {
                (*first, rows) = (rows, rows + tree.leaves().len());
            }
            if rows == 0 {
                return Ok(());
            }
            let waiting = growing.iter().map(|(tree, _)| &**tree);
            answers =
                evaluate(Question::of(waiting, (planes, search.size), &self.buffers, workers)?)?;
        }
    }
}

impl Search<'_> {
    fn share_of_time(&self, start: Instant) -> f32 {
        self.time.map_or(0.0, |time| start.elapsed().div_duration_f32(time))
    }
}

/// The trees take short turns, so that they share the time and Ctrl-C is seen.
fn grow_alone<E: Send>(
    trees: &mut [Tree],
    search: &Search<'_>,
    workers: &Workers,
    poll: impl Fn() -> Result<(), E>,
    start: Instant,
) -> Result<(), E> {
    let rounds = LEAVES_IN_A_TURN.div_ceil(search.settings.leaves);
    let nanos = rounds * search.settings.leaves * Forest::network_nanos(search.size);
    let mut growing: Vec<&mut Tree> = trees.iter_mut().collect();
    while !growing.is_empty() {
        let grow = |trees: &mut [&mut Tree]| {
            for tree in trees {
                tree.note_time(search.share_of_time(start));
                for _ in 0..rounds {
                    tree.answer_itself();
                    tree.advance();
                }
            }
            Ok(())
        };
        let team = workers.for_work(growing.len(), nanos);
        team.run(growing.chunks_mut(team.piece_len()), grow, &poll)?;
        growing.retain(|tree| !tree.leaves().is_empty());
    }
    Ok(())
}

impl Findings {
    fn of(trees: &mut [Tree], size: Size) -> Self {
        fn cells<T>(row: ArrayViewMut1<'_, T>) -> &mut [T] {
            row.into_slice().expect("the rows are in order")
        }
        let (count, shape) = (trees.len(), (trees.len(), size.area()));
        let mut found = Self {
            actions: Array1::zeros(count),
            policies: Array2::zeros(shape),
            values: Array1::zeros(count),
            full: trees.iter().map(|tree| tree.is_full()).collect(),
            visits: Array2::zeros(shape),
            move_values: Array2::zeros(shape),
            priors: Array2::zeros(shape),
        };
        for (index, tree) in trees.iter_mut().enumerate() {
            let (point, value) = tree.conclude(cells(found.policies.row_mut(index)));
            (found.actions[index], found.values[index]) = (point.index() as i64, value);
            tree.describe(MoveRows {
                visits: cells(found.visits.row_mut(index)),
                values: cells(found.move_values.row_mut(index)),
                priors: cells(found.priors.row_mut(index)),
            });
        }
        found
    }
}
