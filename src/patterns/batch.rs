//! Applying a function of a position to many, on several threads.

use ndarray::{ArrayView1, ArrayView3, ArrayViewMut2, Axis};

use crate::game::{Board, Color, Position, Rule, Stones, Turn};
use crate::grid::Size;
use crate::runtime::{InvalidInput, Workers, take_surcharge};

/// Positions of one rule and size.
#[derive(Clone, Copy)]
pub enum Positions<'a> {
    /// C-order cells, and the movers' signs if they were given.
    Grids {
        rule: Rule,
        size: Size,
        cells: ArrayView3<'a, i8>,
        movers: Option<ArrayView1<'a, i8>>,
    },
    Boards(&'a [&'a Board]),
}

impl Positions<'_> {
    /// Lets `write` fill a row of `out`, which is in C order, for each position. Unless it
    /// `needs_mover`, the stone counts of a grid need not say whose move it is.
    pub fn fill<T: Send, E: From<InvalidInput> + Send>(
        self,
        workers: &Workers,
        mut out: ArrayViewMut2<'_, T>,
        needs_mover: bool,
        write: impl Fn(Position<'_>, &mut [T]) -> Result<(), InvalidInput> + Sync,
        is_interrupted: impl Fn() -> bool + Sync,
        poll: impl FnMut() -> Result<(), E>,
    ) -> Result<(), E> {
        let (len, width) = (workers.piece_len(), out.ncols());
        let work = |(piece, rows): (usize, ArrayViewMut2<'_, T>)| {
            let rows = rows.into_slice().expect("the rows are in order").chunks_exact_mut(width);
            for (index, row) in (piece * len..).zip(rows) {
                self.visit(index, needs_mover, |position| write(position, row))
                    .map_err(|error| InvalidInput(format!("position {index}: {error}")))?;
                // A contrived Renju position takes far longer than the piece was planned to.
                if index % 4 == 0 && take_surcharge() > 0 && is_interrupted() {
                    break;
                }
            }
            Ok(())
        };
        workers.run(out.axis_chunks_iter_mut(Axis(0), len).enumerate(), work, poll)
    }

    #[inline(always)]
    fn visit(
        &self,
        index: usize,
        needs_mover: bool,
        visit: impl FnOnce(Position<'_>) -> Result<(), InvalidInput>,
    ) -> Result<(), InvalidInput> {
        let (rule, size, cells, movers) = match self {
            Self::Boards(boards) => return visit(boards[index].position()),
            Self::Grids { rule, size, cells, movers } => (*rule, *size, cells, movers),
        };
        let grid = cells.index_axis(Axis(0), index).to_slice().expect("the cells are in order");
        let stones = &Stones::from_grid(size, grid)?;
        let mover = movers.and_then(|signs| Color::from_sign(signs[index]));
        let turn = match mover.or((!needs_mover).then_some(Color::Black)) {
            Some(color) if rule.stones_per_turn() == 1 => Turn { color, stones_left: 1 },
            mover => rule.turn_from_counts(stones.counts(), mover)?,
        };
        visit(Position { stones, rule, turn, moves: &[] })
    }
}
