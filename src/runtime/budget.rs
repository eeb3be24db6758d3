//! How much work a search may do.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// The clock and the interrupt are looked at after this many nodes.
const NODES_PER_CHECK: u64 = 128;

thread_local! {
    static UNPAID: Cell<u64> = const { Cell::new(0) };
}

/// Reports rare, long work by code that knows of no budget. A search on this thread pays for it as
/// for so many nodes, and so keeps to its limits.
pub fn surcharge(nodes: u64) {
    UNPAID.set(UNPAID.get() + nodes);
}

/// The nodes of [`surcharge`] since the last call.
#[inline(always)]
pub fn take_surcharge() -> u64 {
    UNPAID.take()
}

/// The most that one search may use. `None` sets no limit of that kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Limits {
    pub nodes: Option<u64>,
    pub time: Option<Duration>,
}

impl Limits {
    /// Starts the clock. The search also stops once `interrupted` returns true.
    pub fn start(self, interrupted: &dyn Fn() -> bool) -> Budget<'_> {
        // Earlier work on this thread is not this search's.
        take_surcharge();
        let deadline = self.time.and_then(|time| Instant::now().checked_add(time));
        let limit = self.nodes.unwrap_or(u64::MAX);
        Budget { used: 0, limit, deadline, interrupted, next_check: 0, is_spent: false }
    }
}

/// What is left of a running search's [`Limits`].
pub struct Budget<'a> {
    used: u64,
    limit: u64,
    deadline: Option<Instant>,
    interrupted: &'a dyn Fn() -> bool,
    next_check: u64,
    is_spent: bool,
}

impl<'a> Budget<'a> {
    pub fn of_nodes(nodes: u64) -> Self {
        Limits { nodes: Some(nodes), time: None }.start(&|| false)
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    /// About how many more nodes there is room for, if each takes `nanos`.
    pub fn expected_nodes(&self, nanos: u64) -> u64 {
        let in_time = self.time_left().map_or(u128::MAX, |time| time.as_nanos() / nanos as u128);
        in_time.min(self.limit.saturating_sub(self.used).into()) as u64
    }

    /// Pays for `nodes`. False if the search must stop instead.
    #[inline(always)]
    pub fn spend(&mut self, nodes: u64) -> bool {
        self.used += nodes + take_surcharge();
        self.used < self.next_check || self.check()
    }

    /// Gives `work` one part in `parts` of what is left.
    pub fn share<R>(&mut self, parts: u32, work: impl FnOnce(&mut Budget<'a>) -> R) -> R {
        self.used = self.limit.min(self.used + take_surcharge());
        let nodes = self.limit.saturating_sub(self.used) / u64::from(parts);
        let time = self.time_left().map(|time| time / parts);
        let mut part = Limits { nodes: Some(nodes), time }.start(self.interrupted);
        let result = work(&mut part);
        self.used += part.used;
        result
    }

    /// Gives `work` up to `nodes`, even if fewer are left, and pays for those that it uses.
    #[inline]
    pub fn lend<R>(&mut self, nodes: u64, work: impl FnOnce(&mut Budget<'a>) -> R) -> R {
        let next_check = NODES_PER_CHECK.min(nodes + 1);
        let mut part = Self { used: 0, limit: nodes, next_check, is_spent: false, ..*self };
        let result = work(&mut part);
        self.spend(part.used);
        result
    }

    fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    #[cold]
    fn check(&mut self) -> bool {
        self.is_spent = self.is_spent
            || self.used > self.limit
            || self.time_left().is_some_and(|time| time.is_zero())
            || (self.interrupted)();
        self.used = self.used.min(self.limit);
        self.next_check = match self.is_spent {
            true => 0,
            false => self.limit.saturating_add(1).min(self.used + NODES_PER_CHECK),
        };
        !self.is_spent
    }
}
