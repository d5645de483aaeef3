//! The threads of the CPU device: one for each core that the process may use, asleep when idle.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::{Arc, LazyLock};
use std::thread;

use parking_lot::{Condvar, Mutex};

use super::task::Task;
use crate::value::error::{Result, error};

/// As a main thread has, since a work-item of a plain range runs right on it.
const STACK_SIZE: usize = 8 << 20;

/// One entry for each thread that a task could use.
static INVITATIONS: Mutex<VecDeque<Arc<Task>>> = Mutex::new(VecDeque::new());
static INVITED: Condvar = Condvar::new();

pub(super) fn size() -> usize {
    static SIZE: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    *SIZE
}

/// Starts the threads that are not running yet. One is enough to go on.
pub(super) fn start() -> Result<()> {
    static RUNNING: Mutex<usize> = Mutex::new(0);
    let mut running = RUNNING.lock();
    while *running < size() {
        let builder =
            thread::Builder::new().name(format!("sycl-cpu-{running}")).stack_size(STACK_SIZE);
        match builder.spawn(work) {
            Ok(_) => *running += 1,
            Err(_) if *running > 0 => break,
            Err(cause) => {
                return Err(error!(
                    Runtime,
                    "cannot start the CPU device's threads: {cause}; raise the thread limit"
                ));
            }
        }
    }
    Ok(())
}

pub(super) fn run(task: Arc<Task>) {
    let helpers = task.useful_threads().min(size());
    INVITATIONS.lock().extend(std::iter::repeat_n(task, helpers));
    for _ in 0..helpers {
        INVITED.notify_one();
    }
}

fn work() {
    loop {
        let mut invitations = INVITATIONS.lock();
        INVITED.wait_while(&mut invitations, |invitations| invitations.is_empty());
        let task = invitations.pop_front();
        drop(invitations);
        task.inspect(|task| task.help());
    }
}
