//! The channels of every empty point and their sums, kept current stone by stone.

use std::hint::black_box;

use fearless_simd::prelude::*;

use super::line_codes::{CodeGrid, LineCodes, MOST_NEIGHBOURS};
use super::network::{Channels, Network, Subtotal, Sums};
use crate::game::{Color, Stones};
use crate::grid::Point;

pub struct Accumulator {
    grid: CodeGrid,
    /// First each point's channels at the start, then the new ones of each change in the journal.
    /// None are overwritten, so taking a stone back copies none.
    channels: Vec<Channels>,
    /// For each point, the index of its current channels.
    places: Vec<u16>,
    /// Longer than it need be: the last frame says how much is in use.
    journal: Vec<Change>,
    /// The start, and each stone since.
    frames: Vec<Frame>,
}

/// A point as it was before a stone changed its lines.
#[derive(Clone, Copy)]
struct Change {
    codes: LineCodes,
    point: Point,
    place: u16,
}

struct Frame {
    sums: Sums,
    journal_length: usize,
}

/// The sums for `stones`. Each empty point is `visit`ed with its channels.
#[inline(always)]
pub fn sum_up<S: Simd>(
    simd: S,
    network: &Network,
    stones: &Stones,
    grid: &CodeGrid,
    mut visit: impl FnMut(Point, Channels),
) -> Sums {
    let (mut sums, mut subtotal) = (Sums::ZERO, Subtotal::new(simd));
    for (count, point) in (1..).zip(stones.empty_points().iter()) {
        let channels = network.channels(simd, grid.at(point));
        subtotal.add(channels);
        visit(point, Channels(channels.into()));
        if count % Subtotal::<S>::MOST_TERMS == 0 {
            (sums, subtotal) = (sums.plus(subtotal), Subtotal::new(simd));
        }
    }
    sums.plus(subtotal)
}

impl Accumulator {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, network: &Network, stones: &Stones) -> Self {
        let (grid, area) = (CodeGrid::of(simd, stones), stones.size().area());
        let mut channels = vec![Channels::ZERO; area];
        let sums = sum_up(simd, network, stones, &grid, |point, its| channels[point.index()] = its);
        let (places, frames) =
            ((0..area as u16).collect(), vec![Frame { sums, journal_length: 0 }]);
        Self { grid, channels, places, journal: Vec::new(), frames }
    }

    #[inline(always)]
    pub fn sums(&self) -> &Sums {
        &self.frame().sums
    }

    /// The point must be empty.
    #[inline(always)]
    pub fn channels(&self, point: Point) -> &Channels {
        &self.channels[usize::from(self.places[point.index()])]
    }

    #[inline(always)]
    pub fn place<S: Simd>(&mut self, simd: S, network: &Network, stone: Point, color: Color) {
        let (area, mut length) = (self.places.len(), self.frame().journal_length);
        if self.journal.len() < length + MOST_NEIGHBOURS {
            self.grow();
        }
        let mut change = Subtotal::new(simd);
        change.add(-self.channels(stone).load(simd));
        let (channels, places) = (&mut self.channels[..], &mut self.places[..]);
        let journal = &mut self.journal[..];
        self.grid.place(
            simd,
            stone,
            color,
            #[inline(always)]
            |point, before, after| {
                let place = std::mem::replace(&mut places[point.index()], (area + length) as u16);
                journal[length] = Change { codes: before, point, place };
                // Reading the lines back from memory is quicker than taking a vector apart.
                let new = network.channels(simd, black_box(after));
                change.add(new - channels[usize::from(place)].load(simd));
                new.store_array(&mut channels[area + length].0);
                length += 1;
            },
        );
        let sums = self.sums().plus(change);
        self.frames.push(Frame { sums, journal_length: length });
    }

    /// Takes back all but the first `kept` stones.
    #[inline(always)]
    pub fn rewind(&mut self, kept: usize) {
        let undone = self.frames[kept].journal_length..self.frame().journal_length;
        for &Change { codes, point, place } in self.journal[undone].iter().rev() {
            self.grid.restore(point, codes);
            self.places[point.index()] = place;
        }
        self.frames.truncate(kept + 1);
    }

    #[inline(always)]
    fn frame(&self) -> &Frame {
        self.frames.last().expect("the start is a frame")
    }

    #[cold]
    fn grow(&mut self) {
        let length = self.journal.len() + 8 * MOST_NEIGHBOURS;
        self.journal
            .resize(length, Change { codes: LineCodes::default(), point: Point::new(0), place: 0 });
        self.channels.resize(self.places.len() + length, Channels::ZERO);
    }
}
