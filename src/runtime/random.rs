//! Seeded randomness and hashing that are the same on every platform.

pub use fastrand::Rng;

/// A generator whose stream is unrelated to those of neighbouring seeds.
pub fn seeded(seed: u64) -> Rng {
    Rng::with_seed(scramble(seed))
}

/// An index below `len`. Drawn as `u32`, because a `usize` draw depends on the platform.
#[inline]
pub fn below(rng: &mut Rng, len: usize) -> usize {
    rng.u32(..len as u32) as usize
}

pub fn shuffle<T>(items: &mut [T], rng: &mut Rng) {
    (1..items.len()).for_each(|last| items.swap(last, below(rng, last + 1)));
}

/// A bijection in which every input bit affects every output bit (SplitMix64).
pub const fn scramble(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// The seed of one part of a job, unrelated to those of other parts and other jobs.
pub const fn child_seed(seed: u64, part: u64) -> u64 {
    scramble(scramble(seed) ^ part)
}

/// A number from 0 up to 1 that `seed` alone decides.
pub fn uniform(seed: u64) -> f64 {
    (scramble(seed) >> 11) as f64 / (1_u64 << 53) as f64
}
