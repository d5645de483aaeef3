//! Paces a loop that polls a device.

use std::time::{Duration, Instant};
use std::{hint, thread};

/// Enough to see a short kernel out without reading the clock.
const UNTIMED_POLLS: u32 = 64;
const SPIN_TIME: Duration = Duration::from_micros(500);
/// The shortest sleep lasts 60 µs, which is a noticeable part of any wait below this.
const YIELD_TIME: Duration = Duration::from_millis(20);
const LONGEST_NAP: Duration = Duration::from_millis(1);

/// It spins, then yields, then sleeps, and overshoots by less than a hundredth of the time spent.
#[derive(Default)]
pub(in crate::backend) struct Backoff {
    polls: u32,
    start: Option<Instant>,
    spent: Duration,
}

impl Backoff {
    pub(super) fn is_long(&self) -> bool {
        self.spent >= SPIN_TIME
    }

    pub(in crate::backend) fn pause(&mut self) {
        if self.polls < UNTIMED_POLLS {
            self.polls += 1;
            return;
        }
        self.spent = self.start.get_or_insert_with(Instant::now).elapsed();
        match self.spent {
            spent if spent < SPIN_TIME => hint::spin_loop(),
            spent if spent < YIELD_TIME => thread::yield_now(),
            spent => thread::sleep((spent / 256).min(LONGEST_NAP)),
        }
    }
}
