//! The network of one rule, and the channels of a point. docs/engine.md has the whole picture.
//!
//! Channels are integers, which add up the same in any order, so symmetric positions get exactly the
//! same value.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, i32x16, u8x64};

use super::head::Head;
use super::knights::{KNIGHT_ROWS, ROW_OF_RING};
use super::line_codes::{LINE_ROWS, LineCodes, Rows, lines_in_file};
use super::parts::{Part, Parts};
use crate::game::{Color, Rule, Turn};
use crate::grid::unroll;

/// The first half see the board as Black does, and the second half as White does.
pub const CHANNELS: usize = 64;
pub const BLOCK: usize = 16;

/// From 0 to 127 for a point, and to 255 for a window.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
pub struct Channels(pub [u8; CHANNELS]);

/// Each channel, summed over points or over windows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
pub struct Sums(pub [[i32; BLOCK]; CHANNELS / BLOCK]);

pub struct Network {
    pub rule: Rule,
    /// Each entry is from -32 to 31, so that those of four directions add up without overflow.
    lines: Box<Rows>,
    /// By colour and ring. These are signed too.
    knights: Box<[[Channels; 256]; 2]>,
    pub thresholds: Channels,
    /// One for each role.
    heads: Vec<Head>,
}

impl Channels {
    pub const ZERO: Self = Self([0; CHANNELS]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u8x64<S> {
        u8x64::load_array_ref(simd, &self.0)
    }
}

impl Sums {
    pub const ZERO: Self = Self([[0; BLOCK]; _]);

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, terms: [i32x16<S>; 4]) {
        unroll!(block in [0, 1, 2, 3] {
            let sums = &mut self.0[block];
            (i32x16::load_array_ref(terms[block].simd, sums) + terms[block]).store_array(sums);
        });
    }
}

/// In a file, a row begins with the half for its own colour or for the mover. This turns such a
/// row to begin with Black's half, and back.
#[inline(always)]
pub fn turned<T: Copy>(row: &[T; CHANNELS], color: Color) -> [T; CHANNELS] {
    let (halves, mut turned) = (row.as_chunks::<{ CHANNELS / 2 }>().0, *row);
    turned.as_chunks_mut().0[0] = halves[color as usize];
    turned.as_chunks_mut().0[1] = halves[!color as usize];
    turned
}

impl Network {
    pub fn new(parts: &Parts) -> Self {
        let (rule, mut lines) = (parts.rule, Rows::zeros());
        let mut knights = Box::new([[Channels::ZERO; 256]; 2]);
        for color in Color::ALL {
            let whole = |row: &[f32; CHANNELS]| turned(row, color).map(|entry| entry as i8);
            let rows = &parts.rows(Part::Lines)[parts.table(color) * LINE_ROWS..];
            for ((less, more), row) in lines_in_file().zip(rows.iter().map(whole)) {
                lines.set(color, less, more, &row);
                lines.set(color, more, less, &row);
            }
            let rows = &parts.rows(Part::Knights)[parts.table(color) * KNIGHT_ROWS..];
            knights[color as usize] =
                ROW_OF_RING.map(|row| Channels(whole(&rows[usize::from(row)]).map(|n| n as u8)));
        }
        let half = &parts[Part::Thresholds];
        let thresholds = Channels(std::array::from_fn(|channel| half[channel % half.len()] as u8));
        let heads = (0..Parts::roles(rule)).map(|role| Head::new(parts, role)).collect();
        Self { rule, lines, knights, thresholds, heads }
    }

    /// An empty point's channels.
    #[inline(always)]
    pub fn channels<S: Simd>(&self, simd: S, codes: &LineCodes, rings: [u8; 2]) -> u8x64<S> {
        let (mut sums, mut knights) = ([i8x64::splat(simd, 0); 2], u8x64::splat(simd, 0));
        unroll!(color in [0, 1] {
            unroll!(direction in [0, 1, 2, 3] {
                sums[color] += i8x64::from_slice(simd, self.lines.get(codes, direction, Color::ALL[color]));
            });
            knights += self.knights[color][usize::from(rings[color])].load(simd);
        });
        let sum = sums[0].saturating_add(sums[1]).saturating_add(knights.bitcast::<i8x64<S>>());
        let thresholds: i8x64<S> = self.thresholds.load(simd).bitcast();
        (sum.max(thresholds) - thresholds).bitcast()
    }

    /// The mover's colour in Renju, and otherwise its stones left less one.
    #[inline(always)]
    pub fn role(&self, turn: Turn) -> usize {
        if self.rule.has_fouls() { turn.color as usize } else { usize::from(turn.stones_left - 1) }
    }

    #[inline(always)]
    pub fn head(&self, turn: Turn) -> &Head {
        &self.heads[self.role(turn)]
    }
}
