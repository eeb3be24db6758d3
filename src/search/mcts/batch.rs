//! What goes to the evaluator, and what comes back.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use ndarray::{Array1, Array2, ArrayView4, ArrayViewMut4, Axis};

use super::tree::{Leaf, Tree};
use crate::grid::{Size, with_simd};
use crate::patterns::Planes;
use crate::runtime::{InvalidInput, OutOfMemory, Workers, lock};

/// The memory of batches that have been dropped. Fresh pages are many times slower to write.
#[derive(Clone, Default)]
pub struct Buffers(Arc<Mutex<Vec<Vec<f32>>>>);

/// The planes of some leaves. The evaluator may keep them as long as it likes.
pub struct LeafBatch {
    cells: Vec<f32>,
    shape: [usize; 4],
    home: Buffers,
}

/// Logits and a value for each leaf of a batch, in C order and without NaN.
#[derive(Default)]
pub struct Evaluations {
    pub logits: Array2<f32>,
    pub values: Array1<f32>,
}

impl LeafBatch {
    /// The leaves of `trees`, in order.
    pub fn of<'a>(
        trees: impl Iterator<Item = &'a Tree>,
        planes: &Planes,
        size: Size,
        home: &Buffers,
        workers: &Workers,
    ) -> Result<Self, OutOfMemory> {
        let leaves: Vec<&Leaf> = trees.flat_map(Tree::leaves).collect();
        let shape = [leaves.len(), planes.count(), size.side(), size.side()];
        let (mut cells, len) =
            (lock(&home.0).pop().unwrap_or_default(), shape.iter().product::<usize>());
        if cells.len() < len {
            cells.try_reserve_exact(len - cells.len()).map_err(|_| OutOfMemory)?;
            cells.resize(len, 0.0);
        }
        let mut batch = ArrayViewMut4::from_shape(shape, &mut cells[..len]).expect("there is room");
        let workers = workers.for_work(leaves.len(), planes.nanos::<f32>(size));
        let rows = batch.axis_chunks_iter_mut(Axis(0), workers.piece_len());
        let write = |(leaves, rows): (&[&Leaf], ArrayViewMut4<'_, f32>)| {
            let rows = rows.into_slice().expect("the rows are in order");
            for (leaf, row) in leaves.iter().zip(rows.chunks_mut(planes.count() * size.area())) {
                leaf.seen(|board| planes.write(board.position(), row));
            }
            Ok::<_, Infallible>(())
        };
        let Ok(()) = workers.run(leaves.chunks(workers.piece_len()).zip(rows), write, || Ok(()));
        Ok(Self { cells, shape, home: home.clone() })
    }

    pub fn planes(&self) -> ArrayView4<'_, f32> {
        ArrayView4::from_shape(self.shape, &self.cells).expect("there is room")
    }
}

impl Drop for LeafBatch {
    fn drop(&mut self) {
        lock(&self.home.0).push(std::mem::take(&mut self.cells));
    }
}

impl Evaluations {
    /// A logit may be minus infinity, to bar its move.
    pub fn check(logits: &[f32], values: &[f32]) -> Result<(), InvalidInput> {
        // Without an early exit, the loop becomes vector code.
        let are_logits_fine = with_simd!(_simd => logits.iter().fold(true, |fine, &logit| fine & (logit < f32::INFINITY)));
        let part = match (are_logits_fine, values.iter().all(|value| value.is_finite())) {
            (true, true) => return Ok(()),
            (false, _) => "logits",
            (true, false) => "values",
        };
        Err(InvalidInput(format!("the evaluator returned NaN or infinity among its {part}")))
    }

    /// The logits and the value of each leaf from number `first` on.
    pub fn rows_from(&self, first: usize) -> impl Iterator<Item = (&[f32], f32)> {
        let row = |index| self.logits.row(index).to_slice().expect("the rows are in order");
        (first..self.values.len()).map(move |index| (row(index), self.values[index]))
    }
}
