//! What goes to the evaluator, and what comes back.

use std::sync::{Arc, Mutex};

use super::tree::{Leaf, Tree};
use crate::grid::floats::{Destination, PlaneCell};
use crate::grid::{Size, with_simd};
use crate::patterns::Planes;
use crate::runtime::{InvalidInput, OutOfMemory, Workers, lock, prefer_huge_pages, prefetch};

/// A larger batch would not stay in the caches until it is read, and would drive the trees out.
const MOST_CACHED_BYTES: usize = 2 << 20;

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
    pub logits: Vec<f32>,
    pub values: Vec<f32>,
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

fn write<T: PlaneCell>(
    leaves: &[&Leaf],
    planes: &Planes,
    size: Size,
    workers: &Workers,
    cells: &mut Vec<T>,
) -> Result<(), OutOfMemory> {
    let width = planes.count() * size.area();
    if cells.capacity() < leaves.len() * width {
        // Batches grow a few rows at a time, and what they held need not be moved.
        *cells = Vec::new();
        let room = leaves.len().next_power_of_two() * width;
        cells.try_reserve_exact(room).map_err(|_| OutOfMemory)?;
        prefer_huge_pages(cells.spare_capacity_mut());
    }
    cells.resize(cells.len().max(leaves.len() * width), T::default());
    // The buffer may be longer, from an earlier batch.
    let cells = &mut cells[..leaves.len() * width];
    let is_large = size_of_val(cells) > MOST_CACHED_BYTES;
    let destination = if is_large { Destination::Memory } else { Destination::Cache };
    let workers = workers.for_work(leaves.len(), planes.nanos::<T>(size));
    let pieces =
        leaves.chunks(workers.piece_len()).zip(cells.chunks_mut(workers.piece_len() * width));
    let write = |(leaves, rows): (&[&Leaf], &mut [T])| {
        T::write_rows(rows, width, destination, &mut |first, rows| {
            for (index, row) in (first..).zip(rows.chunks_mut(width)) {
                leaves.get(index + 2).inspect(|&&soon| prefetch(soon, 1));
                leaves[index].seen(|board| planes.write_bytes(board.position(), row));
            }
        });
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

    /// A checked copy.
    pub fn of(logits: &[f32], values: &[f32]) -> Result<Self, InvalidInput> {
        let mut copy = Self { logits: Vec::with_capacity(logits.len()), values: values.to_vec() };
        // In parts, so that each is read from memory once.
        for part in logits.chunks(4096) {
            Self::check(part, &[])?;
            copy.logits.extend_from_slice(part);
        }
        Self::check(&[], values).map(|()| copy)
    }
}
