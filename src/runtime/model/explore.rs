//! Runs a scenario under many seeded schedules. All of its threads are coroutines on the test's own.

use std::cell::Cell;
use std::env;
use std::time::Duration;

use shuttle::rand::{Rng, thread_rng};
use shuttle::scheduler::{PctScheduler, RandomScheduler, Schedule, Scheduler, Task, TaskId};
use shuttle::{Config, FailurePersistence, Runner};

use super::machine;
use crate::Result;

thread_local! {
    static IS_CHECKING: Cell<bool> = const { Cell::new(false) };
    /// The thread in [`until_idle`].
    static LAST_TO_RUN: Cell<Option<TaskId>> = const { Cell::new(None) };
}

pub(crate) fn is_checking() -> bool {
    IS_CHECKING.get()
}

/// Lets another thread run.
pub(crate) fn step() {
    if is_checking() {
        shuttle::thread::sleep(Duration::ZERO);
    }
}

pub(super) fn below(limit: usize) -> usize {
    thread_rng().gen_range(0..limit)
}

pub(crate) fn one_in(times: usize) -> bool {
    below(times) == 0
}

/// Starts a thread that may still be waiting when the execution ends.
pub(crate) fn spawn_detached(body: impl FnOnce() + Send + 'static) {
    drop(shuttle::future::spawn(async { body() }));
}

/// Returns when no other thread can take a step.
pub(super) fn until_idle() {
    LAST_TO_RUN.set(Some(shuttle::current::me()));
    step();
    LAST_TO_RUN.set(None);
}

/// Fails if, in any schedule, `scenario` fails, hangs, or leaves a stream or device memory behind.
pub(super) fn explore(schedules: usize, scenario: fn() -> Result<()>) {
    let factor = env::var("SYCL_TEST_EFFORT").map_or(1, |text| text.parse().unwrap());
    let share = schedules * factor / 4;
    // Even choices find races that take many switches. PCT finds those in which a thread stalls for long.
    run(RandomScheduler::new_from_seed(0, share), scenario);
    for depth in [2, 4, 12] {
        run(PctScheduler::new_from_seed(depth as u64, depth, share), scenario);
    }
}

fn run(scheduler: impl Scheduler + 'static, scenario: fn() -> Result<()>) {
    let mut config = Config::new();
    config.stack_size = 1 << 20;
    config.silence_warnings = true;
    // The seed is enough to repeat a failure.
    config.failure_persistence = FailurePersistence::None;
    IS_CHECKING.set(true);
    Runner::new(WithIdling(scheduler), config).run(move || {
        machine::reset();
        scenario().unwrap();
        until_idle();
        machine::assert_all_released();
    });
    IS_CHECKING.set(false);
}

struct WithIdling<S>(S);

impl<S: Scheduler> Scheduler for WithIdling<S> {
    fn new_execution(&mut self) -> Option<Schedule> {
        self.0.new_execution()
    }

    fn next_task(
        &mut self,
        runnable: &[&Task],
        current: Option<TaskId>,
        is_yielding: bool,
    ) -> Option<TaskId> {
        match (runnable, LAST_TO_RUN.get()) {
            ([_, _, ..], Some(last)) => {
                let others = Vec::from_iter(runnable.iter().copied().filter(|it| it.id() != last));
                self.0.next_task(&others, current, is_yielding)
            }
            _ => self.0.next_task(runnable, current, is_yielding),
        }
    }

    fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }
}
