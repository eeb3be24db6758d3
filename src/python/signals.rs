//! Letting Ctrl-C, or a lack of memory, stop work that is done without the GIL.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use super::convert::{self, Integer};
use crate::runtime::{OutOfMemory, Workers, lock};

/// Taking the GIL can mean waiting 5 ms for a busy thread, so it is done seldom.
const INTERVAL: Duration = Duration::from_millis(50);
/// More bytes than any search takes between two looks. They are asked for but never touched, so
/// even Windows, which counts them against its commit limit, supplies no pages for them.
const HEADROOM: usize = 160 << 20;

/// A Python thread may have a function `gomokit_should_finish` as an attribute. Once that returns
/// true, the searches that the thread started end with what they have found.
fn is_told_to_finish(py: Python<'_>) -> PyResult<bool> {
    let thread = py.import("threading")?.call_method0("current_thread")?;
    thread.getattr_opt("gomokit_should_finish")?.map_or(Ok(false), |asks| asks.call0()?.is_truthy())
}

/// Python handles signals only on the calling thread, which tells the others through a flag.
pub struct Signals {
    caller: ThreadId,
    raised: AtomicBool,
    told_to_finish: AtomicBool,
    /// When Python was last asked, and what it raised.
    state: Mutex<(Instant, Option<PyErr>)>,
}

impl Signals {
    pub fn new() -> Self {
        let state = Mutex::new((Instant::now(), None));
        let (raised, told_to_finish) = Default::default();
        Self { caller: thread::current().id(), raised, told_to_finish, state }
    }

    /// Whether the work should stop. For any thread.
    pub fn is_raised(&self) -> bool {
        if thread::current().id() == self.caller && !self.raised.load(Relaxed) {
            let mut state = lock(&self.state);
            if state.0.elapsed() >= INTERVAL {
                let error = Python::attach(|py| self.ask(py)).err();
                self.raised.store(error.is_some(), Relaxed);
                *state = (Instant::now(), error);
            }
        }
        self.raised.load(Relaxed)
    }

    /// Whether a search should return what it has, be it to raise or because of
    /// [`is_told_to_finish`]. For any thread.
    pub fn should_finish(&self) -> bool {
        self.is_raised() || self.told_to_finish.load(Relaxed)
    }

    fn ask(&self, py: Python<'_>) -> PyResult<()> {
        py.check_signals()?;
        self.told_to_finish.store(is_told_to_finish(py)?, Relaxed);
        check_memory(HEADROOM)
    }

    /// The exception that a signal handler raised, once. For the calling thread.
    pub fn poll(&self) -> PyResult<()> {
        self.is_raised();
        lock(&self.state).1.take().map_or(Ok(()), Err)
    }
}

/// About what a result takes as Python objects. PyO3 panics where it cannot make one.
const BYTES_PER_RESULT: usize = 512;

/// Runs `search` on each index up to `count`, each taking about `nanos`.
pub fn in_parallel<R: Send>(
    py: Python<'_>,
    count: usize,
    nanos: usize,
    threads: Option<Integer>,
    search: impl Fn(usize, &dyn Fn() -> bool) -> R + Sync,
) -> PyResult<Vec<R>> {
    let workers = Workers::new(convert::threads(threads)?, count, nanos);
    let mut results: Vec<Option<R>> = Vec::new();
    results.try_reserve_exact(count).map_err(|_| no_memory(count, "results"))?;
    results.resize_with(count, || None);
    let signals = Signals::new();
    let work = |(index, result): (usize, &mut Option<R>)| {
        *result = Some(search(index, &|| signals.should_finish()));
        Ok(())
    };
    py.detach(|| workers.run(results.iter_mut().enumerate(), work, || signals.poll()))?;
    check_memory(count.saturating_mul(BYTES_PER_RESULT))?;
    Ok(results.into_iter().flatten().collect())
}

pub fn no_memory(count: usize, things: &str) -> PyErr {
    PyMemoryError::new_err(format!("no memory for {count} {things}"))
}

/// Raises unless `bytes` more can be had. Rust aborts where an allocation fails, so work that keeps
/// growing asks first.
pub fn check_memory(bytes: usize) -> PyResult<()> {
    let mut probe = Vec::<u8>::new();
    let found = probe.try_reserve_exact(bytes);
    std::hint::black_box(&probe);
    Ok(found.map_err(|_| OutOfMemory)?)
}
