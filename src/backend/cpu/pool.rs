//! The threads of a CPU device: one for each of its cores, asleep when idle.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::{Arc, LazyLock};
use std::{ops, thread};

use parking_lot::{Condvar, Mutex};

use super::task::Task;
use crate::value::error::{Result, error};

/// As a main thread has, since a work-item of a plain range runs right on it.
const STACK_SIZE: usize = 8 << 20;

/// How many cores the process may use.
pub(super) fn all_cores() -> usize {
    static COUNT: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    *COUNT
}

pub(super) struct Pool {
    /// Among [`all_cores`].
    pub(super) cores: ops::Range<usize>,
    running: Mutex<usize>,
    /// One entry for each thread that a task could use.
    invitations: Mutex<VecDeque<Arc<Task>>>,
    invited: Condvar,
}

impl Pool {
    /// The one pool for these cores.
    pub(super) fn on(cores: ops::Range<usize>) -> &'static Self {
        static POOLS: Mutex<Vec<&'static Pool>> = Mutex::new(Vec::new());
        let mut pools = POOLS.lock();
        pools.iter().copied().find(|pool| pool.cores == cores).unwrap_or_else(|| {
            let (running, invitations, invited) = Default::default();
            let pool = &*Box::leak(Box::new(Self { cores, running, invitations, invited }));
            pools.push(pool);
            pool
        })
    }

    pub(super) fn size(&self) -> usize {
        self.cores.len()
    }

    /// Starts the threads that are not running yet. One is enough to go on.
    pub(super) fn start(&'static self) -> Result<()> {
        let mut running = self.running.lock();
        while *running < self.size() {
            let name = format!("sycl-cpu-{}", self.cores.start + *running);
            match thread::Builder::new().name(name).stack_size(STACK_SIZE).spawn(|| self.work()) {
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

    pub(super) fn run(&self, task: Arc<Task>) {
        let helpers = task.useful_threads().min(self.size());
        self.invitations.lock().extend(std::iter::repeat_n(task, helpers));
        for _ in 0..helpers {
            self.invited.notify_one();
        }
    }

    fn work(&self) {
        #[cfg(target_os = "linux")]
        if self.size() < all_cores() {
            stay_on(&self.cores);
        }
        loop {
            let mut invitations = self.invitations.lock();
            self.invited.wait_while(&mut invitations, |invitations| invitations.is_empty());
            let task = invitations.pop_front();
            drop(invitations);
            task.inspect(|task| task.help());
        }
    }
}

/// Keeps this thread to some of the process's cores. Under a quota the process has no particular ones,
/// and then the thread is left free.
#[cfg(target_os = "linux")]
fn stay_on(cores: &ops::Range<usize>) {
    let size = size_of::<libc::cpu_set_t>();
    // SAFETY: a set is plain bits, every number is within it, and the calls are given its size.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sched_getaffinity(libc::getpid(), size, &raw mut set);
        let allowed: Vec<_> = (0..8 * size).filter(|&core| libc::CPU_ISSET(core, &set)).collect();
        if allowed.len() == all_cores() {
            libc::CPU_ZERO(&mut set);
            allowed[cores.clone()].iter().for_each(|&core| libc::CPU_SET(core, &mut set));
            libc::sched_setaffinity(0, size, &raw const set);
        }
    }
}
