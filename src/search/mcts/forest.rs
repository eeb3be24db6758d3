//! Searches of many boards that share each call of the evaluator.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ndarray::{Array1, Array2, ArrayViewMut1};

use super::batch::{Buffers, Evaluations, LeafBatch, LeafFormat};
use super::evaluator::Evaluator;
use super::tree::{MoveRows, Options, Tree};
use crate::game::Board;
use crate::grid::Size;
use crate::runtime::{InvalidInput, OutOfMemory, Workers};

const LEAVES_IN_A_TURN: usize = 16;

/// The trees of the last search, in the order of its boards.
#[derive(Default)]
pub struct Forest {
    trees: Vec<Tree>,
    buffers: Buffers,
}

pub struct Request<'a> {
    /// Each with the seed of its search.
    pub boards: &'a [(Arc<Board>, u64)],
    pub size: Size,
    pub options: &'a Options,
    pub evaluator: &'a Evaluator,
    pub time: Option<Duration>,
    /// Once this returns true, the time is up.
    pub should_finish: &'a (dyn Fn() -> bool + Sync),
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
    pub fn search<E: From<InvalidInput> + From<OutOfMemory> + Send>(
        &mut self,
        request: &Request<'_>,
        workers: &Workers,
        evaluate: impl FnMut(LeafBatch) -> Result<Evaluations, E>,
        poll: impl Fn() -> Result<(), E>,
    ) -> Result<Findings, E> {
        let (start, mut earlier) = (Instant::now(), std::mem::take(&mut self.trees).into_iter());
        let (mut trees, count) = (Vec::new(), request.boards.len());
        trees.try_reserve_exact(count).map_err(|_| OutOfMemory)?;
        for (index, (board, seed)) in request.boards.iter().enumerate() {
            if board.is_over() {
                return Err(InvalidInput(format!("position {index}: the game is over")).into());
            }
            let board = Board::clone(board);
            trees.push(Tree::new(board, request.options, *seed, earlier.next()));
            if index % 1024 == 1023 {
                poll()?;
            }
        }
        drop(earlier);

        let growth = Growth { request, workers, start };
        match request.evaluator {
            Evaluator::Hosted { format, .. } => {
                growth.with_host(&mut trees, format, &self.buffers, evaluate, poll)?
            }
            Evaluator::Network(_) => growth.natively(&mut trees, poll)?,
        }
        let findings = Findings::of(&mut trees, request.size);
        self.trees = trees;
        Ok(findings)
    }
}

/// A search that is under way.
struct Growth<'a> {
    request: &'a Request<'a>,
    workers: &'a Workers,
    start: Instant,
}

impl Growth<'_> {
    fn with_host<E: From<OutOfMemory> + Send>(
        &self,
        trees: &mut [Tree],
        format: &LeafFormat,
        buffers: &Buffers,
        mut evaluate: impl FnMut(LeafBatch) -> Result<Evaluations, E>,
        poll: impl Fn() -> Result<(), E>,
    ) -> Result<(), E> {
        let Self { request, workers, .. } = self;
        // Each tree that is not done, with the row of its first leaf among the answers.
        let mut growing: Vec<(&mut Tree, usize)> = trees.iter_mut().map(|t| (t, 0)).collect();
        let mut answers = Arc::default();
        loop {
            let share = self.share_of_time();
            let nanos = request.evaluator.nanos(request.options, request.size);
            let team = workers.for_work(growing.len(), nanos);
            let grow = |trees: &mut [(&mut Tree, usize)]| {
                for index in 0..trees.len() {
                    trees.get(index + 1).inspect(|(next, _)| next.prefetch());
                    let (tree, first) = &mut trees[index];
                    tree.back_up(&answers, *first);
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
            let leaves = LeafBatch::of(waiting, format, request.size, buffers, workers)?;
            answers = Arc::new(evaluate(leaves)?);
        }
    }

    fn share_of_time(&self) -> f32 {
        if (self.request.should_finish)() {
            return 1.0;
        }
        self.request.time.map_or(0.0, |time| self.start.elapsed().div_duration_f32(time))
    }

    /// The trees take short turns, so that they share the time and Ctrl-C is seen.
    fn natively<E: From<InvalidInput> + Send>(
        &self,
        trees: &mut [Tree],
        poll: impl Fn() -> Result<(), E>,
    ) -> Result<(), E> {
        let Self { request, workers, .. } = self;
        let Some((board, _)) = request.boards.first() else { return Ok(()) };
        let network = request.evaluator.network(board.rule())?;
        let rounds = LEAVES_IN_A_TURN.div_ceil(request.options.leaves);
        let nanos = rounds * request.options.leaves * request.evaluator.leaf_nanos(request.size);
        let mut growing: Vec<&mut Tree> = trees.iter_mut().collect();
        while !growing.is_empty() {
            let grow = |trees: &mut [&mut Tree]| {
                for tree in trees {
                    tree.note_time(self.share_of_time());
                    let mut left = 0..rounds;
                    tree.search_natively(network, || left.next().is_none());
                }
                Ok(())
            };
            let team = workers.for_work(growing.len(), nanos);
            team.run(growing.chunks_mut(team.piece_len()), grow, &poll)?;
            growing.retain(|tree| !tree.is_done());
        }
        Ok(())
    }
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
