//! Waiting without sleeping, for what usually comes sooner than a thread could be woken.

use std::cell::Cell;
use std::time::{Duration, Instant};
use std::{hint, thread};

/// After this, a thread that could do real work on this core gets its turn.
const GREEDY: Duration = Duration::from_micros(4);
/// A yield that lasts this long gave a busy thread a whole time slice. A sleeper would have been let
/// back in at once.
const TIME_SLICE: Duration = Duration::from_millis(1);
/// How long a thread then sleeps instead of yielding.
const CROWDED: Duration = Duration::from_millis(100);

thread_local! {
    static CROWDED_UNTIL: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Says whether `is_done` came to hold within `patience`. On a crowded core it gives up sooner.
pub(super) fn until(patience: Duration, is_done: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    loop {
        for _ in 0..16 {
            if is_done() {
                return true;
            }
            hint::spin_loop();
        }
        let now = Instant::now();
        if now - start > patience || now - start > GREEDY && !yield_unless_crowded(now) {
            return false;
        }
    }
}

/// Says whether it yielded.
fn yield_unless_crowded(now: Instant) -> bool {
    if CROWDED_UNTIL.get().is_some_and(|end| now < end) {
        return false;
    }
    thread::yield_now();
    let back = Instant::now();
    if back - now > TIME_SLICE {
        CROWDED_UNTIL.set(Some(back + CROWDED));
    }
    true
}
