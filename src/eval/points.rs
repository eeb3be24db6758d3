//! The channels of every empty point and their sums, kept current stone by stone.

use std::hint::black_box;

use fearless_simd::prelude::*;

use super::network::{Channels, Network, Subtotal, Sums};
use super::sight::{MOST_NEIGHBOURS, Sight, Sights};
use crate::game::{Color, Stones};
use crate::grid::Point;

pub struct Points {
    sights: Sights,
    /// Channels are never overwritten, so taking a stone back moves none. These are those of the
    /// start by their actions, and then one for each entry of the journal.
    channels: Vec<Channels>,
    /// Where each point's channels are.
    places: Vec<u16>,
    /// It has room beyond the length that the last stage gives.
    journal: Vec<Change>,
    /// The start, and each stone since.
    stages: Vec<Stage>,
}

/// A point as it was before a stone came into its sight.
#[derive(Clone, Copy)]
struct Change {
    sight: Sight,
    point: Point,
    place: u16,
}

struct Stage {
    sums: Sums,
    journal_length: usize,
}

/// The sums for `stones`. Each empty point is `visit`ed with its channels.
#[inline(always)]
pub fn sum_up<S: Simd>(
    simd: S,
    network: &Network,
    (stones, sights): (&Stones, &Sights),
    mut visit: impl FnMut(Point, Channels),
) -> Sums {
    let (mut sums, mut subtotal) = (Sums::ZERO, Subtotal::new(simd));
    for (count, point) in (1..).zip(stones.empty_points().iter()) {
        let channels = network.channels(simd, sights.at(point));
        subtotal.add(channels);
        visit(point, Channels(channels.into()));
        if count % Subtotal::<S>::MOST_TERMS == 0 {
            (sums, subtotal) = (sums.plus(subtotal), Subtotal::new(simd));
        }
    }
    sums.plus(subtotal)
}

impl Points {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, network: &Network, stones: &Stones) -> Self {
        let (sights, area) = (Sights::of(simd, stones), stones.size().area());
        let mut channels = vec![Channels::ZERO; area];
        let sums =
            sum_up(simd, network, (stones, &sights), |point, its| channels[point.index()] = its);
        let (places, stages) =
            ((0..area as u16).collect(), vec![Stage { sums, journal_length: 0 }]);
        Self { sights, channels, places, journal: Vec::new(), stages }
    }

    #[inline(always)]
    pub fn sums(&self) -> &Sums {
        &self.stage().sums
    }

    /// Those of an empty point.
    #[inline(always)]
    pub fn channels(&self, point: Point) -> &Channels {
        &self.channels[usize::from(self.places[point.index()])]
    }

    #[inline(always)]
    pub fn place<S: Simd>(&mut self, simd: S, network: &Network, stone: Point, color: Color) {
        let (area, mut length) = (self.places.len(), self.stage().journal_length);
        if self.journal.len() < length + MOST_NEIGHBOURS {
            self.grow();
        }
        let mut change = Subtotal::new(simd);
        change.add(-self.channels(stone).load(simd));
        let (channels, places) = (&mut self.channels[..], &mut self.places[..]);
        let journal = &mut self.journal[..];
        self.sights.place(
            simd,
            stone,
            color,
            #[inline(always)]
            |point, before, after| {
                let place = std::mem::replace(&mut places[point.index()], (area + length) as u16);
                journal[length] = Change { sight: before, point, place };
                // Reading the lines back from memory is quicker than taking a vector apart.
                let new = network.channels(simd, black_box(after));
                change.add(new - channels[usize::from(place)].load(simd));
                new.store_array(&mut channels[area + length].0);
                length += 1;
            },
        );
        let sums = self.sums().plus(change);
        self.stages.push(Stage { sums, journal_length: length });
    }

    /// Takes back all but the first `kept` stones.
    #[inline(always)]
    pub fn rewind(&mut self, kept: usize) {
        let undone = self.stages[kept].journal_length..self.stage().journal_length;
        for &Change { sight, point, place } in self.journal[undone].iter().rev() {
            self.sights.restore(point, sight);
            self.places[point.index()] = place;
        }
        self.stages.truncate(kept + 1);
    }

    #[inline(always)]
    fn stage(&self) -> &Stage {
        self.stages.last().expect("the start is a stage")
    }

    #[cold]
    fn grow(&mut self) {
        let length = self.journal.len() + 8 * MOST_NEIGHBOURS;
        self.journal
            .resize(length, Change { sight: Sight::default(), point: Point::new(0), place: 0 });
        self.channels.resize(self.places.len() + length, Channels::ZERO);
    }
}
