//! What has nothing to do with the games: errors, seeds, threads and limits on work.

mod budget;
mod error;
mod pages;
mod parallel;
mod prefetch;
mod random;

pub use budget::{Budget, Limits, surcharge, take_surcharge};
pub use error::{InvalidInput, OutOfMemory, by_name, excerpt};
pub use pages::prefer_huge_pages;
pub use parallel::{MOST_THREADS, POLL_INTERVAL, SEARCH_NANOS, Workers, available_cores, lock};
pub use prefetch::prefetch;
pub use random::{Rng, below, child_seed, scramble, seeded, shuffle, uniform};
