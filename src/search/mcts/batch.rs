//! What goes to the evaluator, and what comes back.

use std::sync::{Arc, Mutex};

use ndarray::{Array1, Array2};

use super::tree::{Leaf, Tree};
use crate::grid::cells::Cell;
use crate::grid::{Size, with_simd};
use crate::patterns::Planes;
use crate::runtime::{InvalidInput, OutOfMemory, Workers, lock};

/// How the evaluator wants its leaves.
#[derive(Clone)]
pub struct LeafFormat {
    pub planes: Planes,
    /// Bytes are a quarter of what floats are to write and to send to a device.
    pub as_bytes: bool,
}

/// Longer than the planes in them, if they were used for more before.
pub enum Cells {
    Bytes(Vec<u8>),
    Floats(Vec<f32>),
}

/// The memory of batches that have been dropped. Fresh pages are many times slower to write.
#[derive(Clone, Default)]
pub struct Buffers(Arc<Mutex<Vec<Cells>>>);

/// The planes of some leaves. The evaluator may keep them as long as it likes.
pub struct LeafBatch {
    pub cells: Cells,
    pub shape: [usize; 4],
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
        LeafFormat { planes, as_bytes }: &LeafFormat,
        size: Size,
        home: &Buffers,
        workers: &Workers,
    ) -> Result<Self, OutOfMemory> {
        let leaves: Vec<&Leaf> = trees.flat_map(Tree::leaves).collect();
        let fits = |cells: &Cells| matches!(cells, Cells::Bytes(_)) == *as_bytes;
        let mut cells = match lock(&home.0).extract_if(.., |cells| fits(cells)).next() {
            Some(cells) => cells,
            None if *as_bytes => Cells::Bytes(Vec::new()),
            None => Cells::Floats(Vec::new()),
        };
        match &mut cells {
            Cells::Bytes(cells) => write(&leaves, planes, size, workers, cells)?,
            Cells::Floats(cells) => write(&leaves, planes, size, workers, cells)?,
        }
        let shape = [leaves.len(), planes.count(), size.side(), size.side()];
        Ok(Self { cells, shape, home: home.clone() })
    }
}

fn write<T: Cell>(
    leaves: &[&Leaf],
    planes: &Planes,
    size: Size,
    workers: &Workers,
    cells: &mut Vec<T>,
) -> Result<(), OutOfMemory> {
    let width = planes.count() * size.area();
    if let Some(lacking) = (leaves.len() * width).checked_sub(cells.len()) {
        cells.try_reserve_exact(lacking).map_err(|_| OutOfMemory)?;
        cells.resize(leaves.len() * width, T::from_byte(0));
    }
    let workers = workers.for_work(leaves.len(), planes.nanos::<T>(size));
    let pieces =
        leaves.chunks(workers.piece_len()).zip(cells.chunks_mut(workers.piece_len() * width));
    let write = |(leaves, rows): (&[&Leaf], &mut [T])| {
        for (leaf, row) in leaves.iter().zip(rows.chunks_mut(width)) {
            leaf.seen(|board| planes.write(board.position(), row));
        }
        Ok(())
    };
    workers.run(pieces, write, || Ok(()))
}

impl Drop for LeafBatch {
    fn drop(&mut self) {
        lock(&self.home.0).push(std::mem::replace(&mut self.cells, Cells::Bytes(Vec::new())));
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
