//! The channels of every point and their sums, kept current stone by stone.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, i16x32, u8x64};

use super::knights::Rings;
use super::line_codes::{CodeGrid, LineCodes, MOST_NEIGHBOURS};
use super::network::{Channels, Network, Sums};
use crate::game::{Color, Stones};
use crate::grid::Point;

/// A stone changes its own point, those on its lines, and those a knight's move away.
const MOST_CHANGES: usize = 1 + MOST_NEIGHBOURS + 8;

pub struct Accumulator {
    pub codes: CodeGrid,
    pub rings: Rings,
    /// A stone's are 0.
    channels: Vec<Channels>,
    /// Points as they were before a stone changed them. These two are longer than they need be: the
    /// last frame says how much is in use.
    old_codes: Vec<(LineCodes, Point)>,
    old_channels: Vec<Channels>,
    /// The start, and each stone since.
    frames: Vec<Frame>,
}

struct Frame {
    sums: Sums,
    changes: usize,
    stone: (Point, Color),
}

/// A sum of up to 256 points' channels, or of their changes.
struct Subtotal<S: Simd>([i16x32<S>; 2]);

impl<S: Simd> Subtotal<S> {
    const MOST_TERMS: usize = 256;

    #[inline(always)]
    fn new(simd: S) -> Self {
        Self([i16x32::splat(simd, 0); 2])
    }

    #[inline(always)]
    fn add(&mut self, channels: u8x64<S>) {
        let (low, high) = channels.bitcast::<i8x64<S>>().widen();
        self.0 = [self.0[0] + low, self.0[1] + high];
    }

    #[inline(always)]
    fn move_into(&mut self, sums: &mut Sums) {
        let ((a, b), (c, d)) = (self.0[0].widen(), self.0[1].widen());
        sums.add([a, b, c, d]);
        *self = Self::new(a.simd);
    }
}

impl Accumulator {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, network: &Network, stones: &Stones) -> Self {
        let (codes, mut rings) = (CodeGrid::of(simd, stones), Rings::new(stones.size()));
        for color in Color::ALL {
            for stone in stones.of(color).iter() {
                rings.toggle(stone, color);
            }
        }
        let mut channels = vec![Channels::ZERO; stones.size().area()];
        let (mut sums, mut subtotal) = (Sums::ZERO, Subtotal::new(simd));
        for (count, point) in (1..).zip(stones.empty_points().iter()) {
            let its = network.channels(simd, codes.at(point), rings.at(point));
            its.store_array(&mut channels[point.index()].0);
            subtotal.add(its);
            if count % Subtotal::<S>::MOST_TERMS == 0 {
                subtotal.move_into(&mut sums);
            }
        }
        subtotal.move_into(&mut sums);
        let frames = vec![Frame { sums, changes: 0, stone: (Point::new(0), Color::Black) }];
        Self { codes, rings, channels, old_codes: Vec::new(), old_channels: Vec::new(), frames }
    }

    #[inline(always)]
    pub fn sums(&self) -> &Sums {
        &self.frame().sums
    }

    #[inline(always)]
    pub fn channels(&self) -> &[Channels] {
        &self.channels
    }

    #[inline(always)]
    pub fn place<S: Simd>(&mut self, simd: S, network: &Network, stone: Point, color: Color) {
        let &Frame { mut sums, mut changes, .. } = self.frame();
        if self.old_codes.len() < changes + MOST_CHANGES {
            self.grow();
        }
        let (channels, old_codes) = (&mut self.channels[..], &mut self.old_codes[..]);
        let old_channels = &mut self.old_channels[..old_codes.len()];
        let mut subtotal = Subtotal::new(simd);
        macro_rules! change {
            ($point:expr, $codes:expr, $new:expr) => {{
                let (new, its): (u8x64<S>, _) = ($new, &mut channels[$point.index()]);
                let old = its.load(simd);
                new.store_array(&mut its.0);
                old_codes[changes] = ($codes, $point);
                old.store_array(&mut old_channels[changes].0);
                subtotal.add(new - old);
                changes += 1;
            }};
        }

        change!(stone, *self.codes.at(stone), u8x64::splat(simd, 0));
        self.rings.toggle(stone, color);
        let rings = &self.rings;
        self.codes.place(
            simd,
            stone,
            color,
            #[inline(always)]
            |point, before, after| {
                // Reading the lines back from memory is quicker than taking a vector apart.
                change!(point, before, network.channels(simd, black_box(after), rings.at(point)));
            },
        );
        for point in rings.empty_around(stone) {
            let codes = self.codes.at(point);
            change!(point, *codes, network.channels(simd, codes, rings.at(point)));
        }
        subtotal.move_into(&mut sums);
        self.frames.push(Frame { sums, changes, stone: (stone, color) });
    }

    /// Takes back all but the first `kept` stones.
    #[inline(always)]
    pub fn rewind(&mut self, kept: usize) {
        let undone = self.frames[kept].changes..self.frame().changes;
        let old = self.old_codes[undone.clone()].iter().zip(&self.old_channels[undone]);
        for (&(codes, point), &channels) in old.rev() {
            self.codes.restore(point, codes);
            self.channels[point.index()] = channels;
        }
        for &Frame { stone: (stone, color), .. } in &self.frames[kept + 1..] {
            self.rings.toggle(stone, color);
        }
        self.frames.truncate(kept + 1);
    }

    #[inline(always)]
    fn frame(&self) -> &Frame {
        self.frames.last().expect("the start is a frame")
    }

    #[cold]
    fn grow(&mut self) {
        let length = self.old_codes.len() + 4 * MOST_CHANGES;
        self.old_codes.resize(length, (LineCodes::default(), Point::new(0)));
        self.old_channels.resize(length, Channels::ZERO);
    }
}
