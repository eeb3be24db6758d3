//! The transposition table: what earlier visits learned about a position.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::alphabeta::WIN;
use super::tuning::PLY;
use crate::eval::{Doubt, Guess, MOST_SCORE};
use crate::grid::{Point, Size};
use crate::runtime::{prefer_huge_pages, prefetch};

/// With 32 bytes a bucket, a table takes at most 16 MB.
const MOST_BUCKETS: u64 = 1 << 19;
const LEAST_BUCKETS: u64 = 1 << 7;
/// A bucket keeps its newest entry of at least this depth, and its newest of less.
const DEEP: i32 = 2 * PLY;
const LEAST_DEPTH: i32 = -1024;
// What a packed entry has room for.
const _: () = assert!(WIN < 1 << 15 && MOST_SCORE < 1 << 11 && Size::MAX * Size::MAX < 1 << 10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Upper,
    Lower,
    Exact,
}

#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub score: i32,
    pub guess: Guess,
    /// That of its `Node`.
    pub openness: i32,
    pub depth: i32,
    pub bound: Bound,
    pub best: Option<Point>,
}

/// Keys beside packed entries: zeroed memory is an empty table, and costs nothing until used.
///
/// Threads share it without locks. A key is stored xor its entry, so that a pair which two threads
/// wrote half each matches no position.
pub struct Table {
    words: Vec<AtomicU64>,
    /// Where the buckets begin, so that none lies in two cache lines.
    start: usize,
    buckets: usize,
}

impl Entry {
    /// The network's score, as far as the search has not shown it wrong. It is never a proof.
    #[inline(always)]
    pub fn estimate(&self) -> i32 {
        let score = self.score.clamp(-MOST_SCORE, MOST_SCORE);
        match self.bound {
            Bound::Upper => self.guess.score.min(score),
            Bound::Lower => self.guess.score.max(score),
            Bound::Exact => score,
        }
    }

    /// For a position that was not searched. It has the least depth, so that searches ignore its score.
    pub fn of_guess(guess: Guess) -> Self {
        let (score, depth) = (guess.score, LEAST_DEPTH);
        Self { score, guess, openness: 0, depth, bound: Bound::Exact, best: None }
    }

    /// Each field gets so many bits.
    #[inline(always)]
    fn packed(&self) -> u64 {
        let fields = [
            (self.score, 16),
            (self.guess.score, 12),
            (self.guess.rise.0, 4),
            (self.guess.fall.0, 4),
            (self.openness, 5),
            (self.depth.clamp(LEAST_DEPTH, !LEAST_DEPTH), 11),
            (self.bound as i32, 2),
            (self.best.map_or(0, |point| point.index() as i32 + 1), 10),
        ];
        let add =
            |word: u64, &(field, bits): &(i32, u32)| word << bits | field as u64 & !(!0 << bits);
        fields.iter().rev().fold(0, add)
    }

    #[inline(always)]
    fn unpacked(mut word: u64) -> Self {
        let mut take = |bits: u32| {
            word = word.rotate_right(bits);
            (word as i64 >> (64 - bits)) as i32
        };
        Self {
            score: take(16),
            guess: Guess { score: take(12), rise: Doubt(take(4)), fall: Doubt(take(4)) },
            openness: take(5),
            depth: take(11),
            bound: [Bound::Upper, Bound::Lower, Bound::Exact][take(2) as usize & 3],
            best: (take(10) as usize & 1023).checked_sub(1).map(Point::new),
        }
    }
}

impl Bound {
    /// What a search between `alpha` and `beta` knows when it returns `score`.
    #[inline(always)]
    pub fn of(score: i32, alpha: i32, beta: i32) -> Self {
        match score {
            _ if score >= beta => Self::Lower,
            _ if score > alpha => Self::Exact,
            _ => Self::Upper,
        }
    }
}

impl Table {
    pub fn for_nodes(nodes: u64) -> Self {
        let buckets = (nodes / 4).clamp(LEAST_BUCKETS, MOST_BUCKETS).next_power_of_two() as usize;
        Self::in_words(vec![0; 4 * buckets + 3].into_iter().map(AtomicU64::new).collect())
    }

    /// The largest table, for many searches. Its pages are all mapped now: a short search would
    /// meet a new one at nearly every node, and spend most of its time on that.
    pub fn lasting() -> Self {
        let length = 4 * MOST_BUCKETS as usize + 3;
        let mut words = Vec::with_capacity(length);
        prefer_huge_pages(words.spare_capacity_mut());
        // The compiler would otherwise ask for zeroed memory, and write nothing.
        black_box(&mut words).resize_with(length, AtomicU64::default);
        Self::in_words(words)
    }

    fn in_words(words: Vec<AtomicU64>) -> Self {
        Self {
            start: words.as_ptr().addr().wrapping_neg() % 32 / 8,
            buckets: words.len() / 4,
            words,
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        prefetch(self.bucket(key).as_ptr(), 1);
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Entry> {
        let mut slots =
            self.bucket(key).iter().map(|slot| slot.each_ref().map(|half| half.load(Relaxed)));
        let [_, word] = slots.find(|[stored, word]| stored ^ word == key)?;
        Some(Entry::unpacked(word))
    }

    #[inline(always)]
    pub fn put(&self, key: u64, entry: Entry) {
        let word = entry.packed();
        let [stored, slot] = &self.bucket(key)[usize::from(entry.depth < DEEP)];
        stored.store(key ^ word, Relaxed);
        slot.store(word, Relaxed);
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &[[AtomicU64; 2]] {
        let first = self.start + 4 * (key as usize & (self.buckets - 1));
        self.words[first..first + 4].as_chunks().0
    }
}
