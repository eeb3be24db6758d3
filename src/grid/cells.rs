//! Between sets of points and arrays with one cell for each point.
//!
//! Cells move in blocks of 64. A board's area is rarely a multiple of that, so its last block
//! overlaps the one before.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, mask8x64, u8x64};

use super::instructions::InstructionSet;
use super::{Bits, Lanes};

/// An element type of one byte.
pub trait Cell: Copy + Send {
    fn from_byte(byte: u8) -> Self;
}

macro_rules! cell {
    ($type:ty, |$byte:ident| $value:expr) => {
        impl Cell for $type {
            #[inline(always)]
            fn from_byte($byte: u8) -> Self {
                $value
            }
        }
    };
}
cell!(u8, |byte| byte);
cell!(i8, |byte| byte as i8);
cell!(bool, |byte| byte != 0);

/// Writes 1 for the points of `bits` and 0 for the others.
#[inline(always)]
pub fn write<L: Lanes, T: Cell>(lanes: L, bits: &Bits, out: &mut [T]) {
    write_values(lanes, &[(bits, 1)], out);
}

/// Writes for each point the bitwise or of the values of the sets that hold it.
#[inline(always)]
pub fn write_values<L: Lanes, T: Cell, const K: usize>(
    lanes: L,
    sets: &[(&Bits, u8); K],
    out: &mut [T],
) {
    let out = &mut out[..lanes.size().area()];
    if L::Simd::IS_BASELINE {
        write_blocks_apart(lanes.simd(), sets, out);
    } else {
        write_blocks(lanes.simd(), sets, out);
    }
}

/// The baseline takes several instructions for each cell, which is too much to inline.
#[inline(never)]
fn write_blocks_apart<S: Simd, T: Cell, const K: usize>(
    simd: S,
    sets: &[(&Bits, u8); K],
    out: &mut [T],
) {
    write_blocks(simd, sets, out);
}

#[inline(always)]
fn write_blocks<S: Simd, T: Cell, const K: usize>(simd: S, sets: &[(&Bits, u8); K], out: &mut [T]) {
    let area = out.len();
    for (index, block) in out.as_chunks_mut::<64>().0.iter_mut().enumerate() {
        store(bytes_from(simd, sets, 64 * index), block);
    }
    match out.last_chunk_mut::<64>() {
        Some(block) => store(bytes_from(simd, sets, area - 64), block),
        None => store(bytes_from(simd, sets, 0), out),
    }
}

/// Gives every cell the same value, without the call that `fill` would make.
#[inline(always)]
pub fn fill<L: Lanes, T: Cell>(lanes: L, value: u8, out: &mut [T]) {
    static EVERY_POINT: Bits = Bits([!0; super::bits::WORDS]);
    if L::Simd::IS_BASELINE {
        out[..lanes.size().area()].fill(T::from_byte(value));
    } else {
        write_values(lanes, &[(&EVERY_POINT, value)], out);
    }
}

/// The cells of the 64 points from the action `first` on.
#[inline(always)]
fn bytes_from<S: Simd, const K: usize>(simd: S, sets: &[(&Bits, u8); K], first: usize) -> u8x64<S> {
    let zeros = u8x64::splat(simd, 0);
    let mut bytes = zeros;
    for &(bits, value) in sets {
        let (index, shift) = (first / 64, first % 64);
        let pair = u128::from(bits.0[index + 1]) << 64 | u128::from(bits.0[index]);
        let members = mask8x64::from_bitmask(simd, (pair >> shift) as u64);
        bytes |= members.select(u8x64::splat(simd, value), zeros);
    }
    bytes
}

#[inline(always)]
fn store<S: Simd, T: Cell>(bytes: u8x64<S>, out: &mut [T]) {
    for (cell, byte) in out.iter_mut().zip(bytes.as_slice()) {
        *cell = T::from_byte(*byte);
    }
}

/// Adds a grid's black and white stones to `sets`. False if a cell is not 1, -1 or 0.
#[inline(always)]
pub fn read<L: Lanes>(lanes: L, grid: &[i8], sets: &mut [Bits; 2]) -> bool {
    let (simd, grid) = (lanes.simd(), &grid[..lanes.size().area()]);
    let (blocks, rest) = grid.as_chunks::<64>();
    let mut valid = true;
    for (index, block) in blocks.iter().enumerate() {
        valid &= read_block(simd, block, index, 0, sets);
    }
    match grid.last_chunk::<64>() {
        Some(_) if rest.is_empty() => valid,
        Some(block) => valid & read_block(simd, block, blocks.len(), 64 - rest.len(), sets),
        None => {
            let mut padded = [0; 64];
            padded[..rest.len()].copy_from_slice(rest);
            read_block(simd, &padded, 0, 0, sets)
        }
    }
}

#[inline(always)]
fn read_block<S: Simd>(
    simd: S,
    block: &[i8; 64],
    word: usize,
    overlap: usize,
    [black, white]: &mut [Bits; 2],
) -> bool {
    let cells = i8x64::from_slice(simd, block);
    let (ones, minus_ones) = (cells.simd_eq(1).to_bitmask(), cells.simd_eq(-1).to_bitmask());
    black.0[word] = ones >> overlap;
    white.0[word] = minus_ones >> overlap;
    ones | minus_ones | cells.simd_eq(0).to_bitmask() == !0
}
