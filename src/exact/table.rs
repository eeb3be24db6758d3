//! What is known about the positions that were searched.

use super::set::Set;
use crate::runtime::scramble;

/// While the table grows to this, it takes a quarter more.
const MOST_BYTES: usize = 128 << 20;
const LEAST_BUCKETS: usize = 1 << 6;

/// Whether the attacker can force a win.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Wins,
    Fails,
    /// The depth or the budget did not suffice to tell.
    Open,
}

#[derive(Clone, Copy)]
pub struct Finding<const N: usize> {
    pub answer: Answer,
    /// An attacker who fails would fail even with stones on all the empty points outside these.
    pub zone: Set<N>,
}

/// A hash of 96 bits, which makes it safe to take equal keys for equal positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    place: u64,
    check: u32,
}

/// A key and a finding, taken apart so that they pack.
#[derive(Clone, Copy)]
struct Entry<const N: usize> {
    place: u64,
    check: u32,
    zone: Set<N>,
    answer: Answer,
    /// The depth at which the answer was left open.
    depth: u8,
    /// The number of bits in the count of nodes that the answer took; 0 in an empty slot.
    work: u8,
}

/// Grows with the search, and once it is full forgets what is cheapest to find again.
pub struct Table<const N: usize> {
    buckets: Vec<[Entry<N>; 4]>,
    stored: usize,
}

impl<const N: usize> From<Answer> for Finding<N> {
    #[inline(always)]
    fn from(answer: Answer) -> Self {
        Self { answer, zone: Set::ALL }
    }
}

impl<const N: usize> Finding<N> {
    #[inline(always)]
    pub fn needing(self, points: Set<N>) -> Self {
        Self { zone: self.zone | points, ..self }
    }

    #[inline(always)]
    pub fn within(self, points: Set<N>) -> Self {
        Self { zone: self.zone & points, ..self }
    }
}

impl Key {
    #[inline(always)]
    pub fn of(header: u64, sets: &[&[u64]]) -> Self {
        let (mut place, mut check) = (scramble(header), scramble(!header));
        for &word in sets.iter().copied().flatten() {
            (place, check) = (scramble(place ^ word), scramble(check.wrapping_add(word)));
        }
        Self { place, check: check as u32 }
    }
}

impl<const N: usize> Entry<N> {
    const NONE: Self =
        Self { place: 0, check: 0, zone: Set::EMPTY, answer: Answer::Open, depth: 0, work: 0 };

    #[inline(always)]
    fn key(&self) -> Key {
        Key { place: self.place, check: self.check }
    }
}

impl<const N: usize> Table<N> {
    pub fn new() -> Self {
        Self { buckets: vec![[Entry::NONE; 4]; LEAST_BUCKETS], stored: 0 }
    }

    /// What a search of `depth` would find, if that is known.
    #[inline(always)]
    pub fn get(&self, key: Key, depth: u8) -> Option<Finding<N>> {
        let entry = self.buckets[self.index(key)].iter().find(|entry| entry.key() == key)?;
        let suffices = entry.answer != Answer::Open || entry.depth >= depth;
        suffices.then_some(Finding { answer: entry.answer, zone: entry.zone })
    }

    pub fn put(&mut self, key: Key, Finding { answer, zone }: Finding<N>, depth: u8, nodes: u64) {
        if self.stored >= 2 * self.buckets.len() && 4 * size_of_val(&*self.buckets) <= MOST_BYTES {
            let larger = vec![[Entry::NONE; 4]; 4 * self.buckets.len()];
            let old = std::mem::replace(&mut self.buckets, larger).into_iter().flatten();
            old.filter(|entry| entry.work > 0).for_each(|entry| self.insert(entry));
        }
        self.stored += 1;
        let work = (nodes | 1).ilog2() as u8 + 1;
        self.insert(Entry { place: key.place, check: key.check, zone, answer, depth, work });
    }

    #[inline(always)]
    fn index(&self, key: Key) -> usize {
        key.place as usize & (self.buckets.len() - 1)
    }

    fn insert(&mut self, entry: Entry<N>) {
        let index = self.index(entry.key());
        let worth = |old: &&mut Entry<N>| if old.key() == entry.key() { 0 } else { old.work + 1 };
        *self.buckets[index].iter_mut().min_by_key(worth).expect("a bucket has slots") = entry;
    }
}
