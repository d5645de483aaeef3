//! A driver dies during exit, while other threads may still be running. So exit turns new calls
//! away, and waits for those in progress.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// How long exit waits for other threads to come out of the driver.
const PATIENCE: Duration = Duration::from_secs(10);

/// Calls in progress. Threads count in different cache lines, so that polling slows nobody's launch.
#[repr(align(128))]
struct Tally(AtomicUsize);

static TALLIES: [Tally; 32] = [const { Tally(AtomicUsize::new(0)) }; 32];
static NEXT_TALLY: AtomicUsize = AtomicUsize::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// It has no destructor, so it outlives the user's thread-locals.
    static TALLY: &'static Tally =
        &TALLIES[NEXT_TALLY.fetch_add(1, Ordering::Relaxed) % TALLIES.len()];
}

/// The driver is alive for as long as this is.
pub(in crate::backend) struct Visit(&'static Tally);

impl Visit {
    /// `None` once the process is exiting.
    #[inline]
    pub(in crate::backend) fn begin() -> Option<Self> {
        let visit = Self(TALLY.with(|&tally| tally));
        visit.0.0.fetch_add(1, Ordering::SeqCst);
        (!IS_EXITING.load(Ordering::SeqCst)).then_some(visit)
    }
}

impl Drop for Visit {
    #[inline]
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Release);
    }
}

/// Call it after whatever may have given the driver an exit handler, since the last one runs first.
pub(in crate::backend) fn precede_the_driver() {
    extern "C" fn close_the_door() {
        if IS_EXITING.swap(true, Ordering::SeqCst) {
            return;
        }
        let start = Instant::now();
        for Tally(calls) in &TALLIES {
            while calls.load(Ordering::SeqCst) > 0 && start.elapsed() < PATIENCE {
                thread::yield_now();
            }
        }
    }
    // SAFETY: the handler cannot unwind.
    unsafe { libc::atexit(close_the_door) };
}
