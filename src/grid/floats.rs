//! Planes of bytes or of floats. Kernels write bytes alone, and floats are widened from a few rows of
//! those at a time: that halves the kernels, and each store of floats fills a whole cache line.

use std::cell::Cell;

use super::with_simd;
use crate::runtime::prefetch;

/// So many bytes stay in the first cache while their floats are written.
const BYTES_AT_A_TIME: usize = 4096;
/// The floats of a cache line.
const LINE: usize = 16;
const FLOATS_AHEAD: usize = 2048;

thread_local! {
    static BYTES: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// Gets the number of a row, and writes the bytes of the rows from there on.
pub type RowWriter<'a> = &'a mut dyn FnMut(usize, &mut [u8]);

/// Where the floats should be once they are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Cache,
    /// For more than the caches hold. Their lines then need not be read before they are written.
    Memory,
}

/// An element type of planes.
pub trait PlaneCell: Copy + Default + Send {
    /// Fills `out`, which has rows of `width` cells.
    fn write_rows(out: &mut [Self], width: usize, destination: Destination, write: RowWriter);
}

impl PlaneCell for u8 {
    #[inline(always)]
    fn write_rows(out: &mut [u8], _: usize, _: Destination, write: RowWriter) {
        write(0, out);
    }
}

impl PlaneCell for f32 {
    fn write_rows(out: &mut [f32], width: usize, destination: Destination, write: RowWriter) {
        let (rows, mut bytes) = ((BYTES_AT_A_TIME / width).max(1), BYTES.take());
        bytes.resize(bytes.len().max(rows * width), 0);
        for (number, floats) in out.chunks_mut(rows * width).enumerate() {
            let bytes = &mut bytes[..floats.len()];
            write(number * rows, bytes);
            widen(bytes, floats, destination);
        }
        BYTES.set(bytes);
    }
}

fn widen(bytes: &[u8], floats: &mut [f32], destination: Destination) {
    let unaligned = floats.as_ptr().align_offset(size_of::<[f32; LINE]>()).min(floats.len());
    let ((first_bytes, bytes), (first_floats, floats)) =
        (bytes.split_at(unaligned), floats.split_at_mut(unaligned));
    let ((bytes, last_bytes), (lines, last_floats)) =
        (bytes.as_chunks::<LINE>(), floats.as_chunks_mut::<LINE>());
    with_simd!(_simd => {
        widen_each(first_bytes, first_floats);
        if destination == Destination::Memory {
            stream(bytes, lines);
        } else {
            for (bytes, line) in bytes.iter().zip(lines) {
                prefetch(line.as_ptr().wrapping_add(FLOATS_AHEAD), 1);
                *line = widened(bytes);
            }
        }
        widen_each(last_bytes, last_floats);
    });
}

#[inline(always)]
fn widen_each(bytes: &[u8], floats: &mut [f32]) {
    floats.iter_mut().zip(bytes).for_each(|(float, &byte)| *float = byte.into());
}

#[inline(always)]
fn widened(bytes: &[u8; LINE]) -> [f32; LINE] {
    let mut floats = [0.0; LINE];
    widen_each(bytes, &mut floats);
    floats
}

/// Writes past the caches. The `lines` must be aligned.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn stream(bytes: &[[u8; LINE]], lines: &mut [[f32; LINE]]) {
    use std::arch::x86_64::{_mm_loadu_ps, _mm_sfence, _mm_stream_ps};
    assert!(lines.is_empty() || lines.as_ptr().addr().is_multiple_of(16));
    for (bytes, line) in bytes.iter().zip(lines) {
        for (floats, out) in
            widened(bytes).as_chunks::<4>().0.iter().zip(line.as_chunks_mut::<4>().0)
        {
            // SAFETY: both are four floats, `out` is aligned, and x86-64 includes SSE.
            unsafe { _mm_stream_ps(out.as_mut_ptr(), _mm_loadu_ps(floats.as_ptr())) };
        }
    }
    // SAFETY: x86-64 includes SSE. This orders those stores before any other use of the lines.
    unsafe { _mm_sfence() };
}

/// Other processors notice whole lines by themselves.
#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn stream(bytes: &[[u8; LINE]], lines: &mut [[f32; LINE]]) {
    widen_each(bytes.as_flattened(), lines.as_flattened_mut());
}
