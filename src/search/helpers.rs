//! More threads on one position. They search it by themselves, and help only through the table
//! that they share with the main search.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use crate::game::Rule;
use crate::runtime::{Budget, InvalidInput, Limits};

/// The search for short rows has no helpers.
pub fn check_workers(workers: usize, rule: Rule) -> Result<(), InvalidInput> {
    if workers > 1 { rule.check_shapes("a search with several workers") } else { Ok(()) }
}

/// Ends the helpers when it is dropped, also by a panic.
struct Dismissal<'a>(&'a AtomicBool);

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// Runs `main`, and until it ends `help` on `count` other threads, each with its number. Their
/// nodes are added to the `budget` afterwards. If the system refuses a thread, there are fewer.
pub fn with_helpers<R>(
    count: usize,
    budget: &mut Budget,
    help: impl Fn(usize, &mut Budget) + Sync,
    main: impl FnOnce(&mut Budget) -> R,
) -> R {
    if count == 0 {
        return main(budget);
    }
    let is_done = AtomicBool::new(false);
    let helper = |number| {
        let must_stop = || is_done.load(Relaxed);
        let budget = &mut Limits::default().start(&must_stop);
        help(number, budget);
        budget.used()
    };
    thread::scope(|scope| {
        let dismissal = Dismissal(&is_done);
        let start = |number| thread::Builder::new().spawn_scoped(scope, move || helper(number));
        let helpers: Vec<_> = (0..count).map_while(|number| start(number).ok()).collect();
        let result = main(budget);
        drop(dismissal);
        for helper in helpers {
            budget.spend(helper.join().expect("a helper has panicked"));
        }
        result
    })
}
