//! Sharing a batch among threads, in a way that survives `fork` and can be interrupted.

use std::num::NonZero;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{iter, mem, process, thread};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// Waking a thread takes tens of microseconds, so it must be given more work than that.
const NANOS_PER_THREAD: usize = 60_000;
/// A piece must be long enough to make taking it from the queue free.
const LEAST_NANOS_PER_PIECE: usize = 10_000;
/// Many pieces keep the threads level to the end.
const PIECES_PER_THREAD: usize = 32;
/// No piece is planned to take longer than this, so that an interrupt is prompt.
const MOST_NANOS_PER_PIECE: usize = 4_000_000;
/// What to plan with for a search, whose time is not known: long enough for a thread of its own.
pub const SEARCH_NANOS: usize = 1_000_000;
/// How often the calling thread polls while it waits for the others.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// More threads than this are never started, whatever is asked for.
pub const MOST_THREADS: usize = 256;

/// The pool, and the process that owns its threads.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

/// The threads for one batch: the caller's, and helpers if the work is worth waking them.
pub struct Workers {
    helpers: Option<(usize, Arc<ThreadPool>)>,
    piece_len: usize,
}

/// The cores this process may use.
pub fn available_cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

impl Workers {
    /// The calling thread, with all the work in one piece.
    pub const ALONE: Self = Self { helpers: None, piece_len: usize::MAX };

    /// Plans for `items` that take about `nanos` each. `None` means every core.
    ///
    /// Call this while holding the GIL: Python forks with it held, so a child never inherits
    /// the pool's lock in its locked state.
    pub fn new(threads: Option<usize>, items: usize, nanos: usize) -> Self {
        let threads = useful_threads(items, nanos, || threads.unwrap_or_else(available_cores));
        Self::planned(threads, items, nanos, pool_of_at_least)
    }

    /// A plan for other work, on no more threads than these. It needs no GIL.
    pub fn for_work(&self, items: usize, nanos: usize) -> Self {
        let threads = useful_threads(items, nanos, || self.threads());
        Self::planned(threads, items, nanos, |_| Some(Arc::clone(&self.helpers.as_ref()?.1)))
    }

    pub fn threads(&self) -> usize {
        1 + self.helpers.as_ref().map_or(0, |(count, _)| *count)
    }

    fn planned(
        threads: usize,
        items: usize,
        nanos: usize,
        pool: impl FnOnce(usize) -> Option<Arc<ThreadPool>>,
    ) -> Self {
        let helpers = NonZero::new(threads.saturating_sub(1)).map(NonZero::get);
        let pieces = if threads > 1 { threads * PIECES_PER_THREAD } else { 1 };
        Self {
            helpers: helpers.and_then(|count| Some((count, pool(count)?))),
            piece_len: items
                .div_ceil(pieces)
                .clamp(LEAST_NANOS_PER_PIECE / nanos, MOST_NANOS_PER_PIECE / nanos)
                .max(1),
        }
    }

    /// How many items belong in each piece given to `run`.
    pub fn piece_len(&self) -> usize {
        self.piece_len
    }

    /// Does `work` on every piece. Only the calling thread runs `poll`: between its pieces, and
    /// then until the other threads are done.
    ///
    /// An error stops the pieces after its own. The earliest is returned, so it does not depend
    /// on the number of threads.
    pub fn run<P: Send, E: Send>(
        &self,
        pieces: impl Iterator<Item = P>,
        work: impl Fn(P) -> Result<(), E> + Sync,
        mut poll: impl FnMut() -> Result<(), E>,
    ) -> Result<(), E> {
        let Some((helpers, pool)) = &self.helpers else {
            return { pieces }.try_for_each(|piece| work(piece).and_then(|()| poll()));
        };
        let pieces: Vec<_> = pieces.map(|piece| Mutex::new(Some(piece))).collect();
        // With the number of its piece. An error of `poll` has none, and so is the earliest.
        let failure = Mutex::new(None::<(Option<usize>, E)>);
        let is_earliest = |failure: &Option<(Option<usize>, E)>, number: Option<usize>| {
            failure.as_ref().is_none_or(|(first, _)| number <= *first)
        };
        let note = |number, outcome: Result<(), E>| {
            let Err(error) = outcome else { return };
            let failure = &mut *lock(&failure);
            if is_earliest(failure, number) {
                *failure = Some((number, error));
            }
        };
        let work_on = |number: usize| {
            let is_wanted = is_earliest(&lock(&failure), Some(number));
            if let Some(piece) = lock(&pieces[number]).take_if(|_| is_wanted) {
                note(Some(number), work(piece));
            }
        };
        share(pool, *helpers, pieces.len(), &work_on, &mut || note(None, poll()));
        lock(&failure).take().map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// Does `work` on each number below `count`. It is not generic, so that it is compiled once.
fn share(
    pool: &ThreadPool,
    helpers: usize,
    count: usize,
    work: &(dyn Fn(usize) + Sync),
    poll: &mut dyn FnMut(),
) {
    // Threads that write next to each other would fault in, and clear, the same huge page.
    // So pieces are dealt in turn from as many far-apart regions as there are threads.
    let region_len = count.div_ceil(helpers + 1);
    let queue = Mutex::new((0..region_len).flat_map(|first| (first..count).step_by(region_len)));
    let taken = || iter::from_fn(|| lock(&queue).next());
    pool.in_place_scope(|scope| {
        // Nothing is sent: the channel closes when the last helper is done.
        let (busy, done) = mpsc::channel::<()>();
        for busy in iter::repeat_n(busy, helpers) {
            scope.spawn(|_| {
                taken().for_each(work);
                drop(busy);
            });
        }
        for number in taken() {
            work(number);
            poll();
        }
        while done.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            poll();
        }
    });
}

fn useful_threads(items: usize, nanos: usize, most: impl FnOnce() -> usize) -> usize {
    match (items.saturating_mul(nanos) / NANOS_PER_THREAD).min(MOST_THREADS) {
        0 | 1 => 1,
        useful => useful.min(items).min(most()),
    }
}

/// `None` if the system refuses more threads; the caller then works alone.
fn pool_of_at_least(threads: usize) -> Option<Arc<ThreadPool>> {
    let mut slot = lock(&POOL);
    let pid = process::id();
    // A forked child has the parent's pool but none of its threads: even dropping it could hang.
    mem::forget(slot.take_if(|(owner, _)| *owner != pid));
    if slot.as_ref().is_none_or(|(_, pool)| pool.current_num_threads() < threads) {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().ok()?;
        *slot = Some((pid, Arc::new(pool)));
    }
    slot.as_ref().map(|(_, pool)| Arc::clone(pool))
}

/// A panic elsewhere has been reported already, and leaves nothing here half done.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
