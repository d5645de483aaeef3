//! Notices calls that overlap where the real library has no lock.

use std::sync::Mutex;
use std::thread::{self, ThreadId};

const MUTATE_PROGRAMS: [&str; 3] = ["olCreateProgram", "olDestroyProgram", "olGetSymbol"];

struct Visit {
    thread: ThreadId,
    function: &'static str,
    /// A function that was in the library at the same time.
    met: Option<&'static str>,
}

static VISITS: Mutex<Vec<Visit>> = Mutex::new(Vec::new());

/// Notes that this thread is in `function`.
pub(super) fn enter(function: &'static str) {
    let mut visits = VISITS.lock().unwrap();
    let mut met = None;
    for other in visits.iter_mut() {
        if MUTATE_PROGRAMS.contains(&function) && MUTATE_PROGRAMS.contains(&other.function) {
            misuse!("{function} overlaps {}, and programs have no lock", other.function);
        }
        other.met = Some(function);
        met = Some(other.function);
    }
    let thread = thread::current().id();
    visits.push(Visit { thread, function, met });
}

/// Notes that this thread's call is over.
pub(super) fn leave(failed: bool) {
    let mut visits = VISITS.lock().unwrap();
    let thread = thread::current().id();
    for Visit { function, met, .. } in visits.extract_if(.., |visit| visit.thread == thread) {
        if let (true, Some(other)) = (failed, met) {
            misuse!("{function} failed while overlapping {other}, and errors have no lock");
        }
    }
}
