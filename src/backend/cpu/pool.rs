//! The threads of a CPU device: one for each of its cores, asleep when idle.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{ops, thread};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::spin;
use super::task::Task;
use crate::value::error::{Result, error};

/// As a main thread has, since a work-item of a plain range runs right on it.
const STACK_SIZE: usize = 8 << 20;
/// How long an idle thread stays awake. A loop of launches comes back sooner than it could be woken.
const PATIENCE: Duration = Duration::from_micros(100);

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
    board: Mutex<Board>,
    /// What the board said last, for threads to watch without its lock.
    has_invitations: AtomicBool,
    invited: Condvar,
}

#[derive(Default)]
struct Board {
    /// One entry for each thread that a task could use.
    invitations: VecDeque<Arc<Task>>,
    /// The idle threads that will look here again without being woken.
    spinning: usize,
}

impl Pool {
    /// The one pool for these cores.
    pub(super) fn on(cores: ops::Range<usize>) -> &'static Self {
        static POOLS: Mutex<Vec<&'static Pool>> = Mutex::new(Vec::new());
        let mut pools = POOLS.lock();
        pools.iter().copied().find(|pool| pool.cores == cores).unwrap_or_else(|| {
            let (running, board, has_invitations, invited) = Default::default();
            let pool =
                &*Box::leak(Box::new(Self { cores, running, board, has_invitations, invited }));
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
        self.invite(&mut self.board.lock(), task, 0);
    }

    /// Wakes as many threads as `task` needs, beyond `coming` and those that are awake and idle.
    fn invite(&self, board: &mut Board, task: Arc<Task>, coming: usize) {
        let helpers = task.useful_threads().min(self.size());
        board.invitations.extend(std::iter::repeat_n(task, helpers));
        self.has_invitations.store(true, Ordering::Relaxed);
        let unanswered = board.invitations.len().saturating_sub(board.spinning + coming);
        for _ in 0..unanswered.min(helpers) {
            self.invited.notify_one();
        }
    }

    fn work(&self) {
        #[cfg(target_os = "linux")]
        if self.size() < all_cores() {
            stay_on(&self.cores);
        }
        let mut next = None;
        loop {
            // A chain of small launches stays on one thread, unless another queue is waiting for one.
            let is_free = !self.has_invitations.load(Ordering::Relaxed);
            let own = next.take_if(|task: &mut Arc<Task>| is_free && task.useful_threads() == 1);
            next = own.unwrap_or_else(|| self.take_invitation(next)).help();
        }
    }

    /// `next` is a task that this thread has to start.
    fn take_invitation(&self, next: Option<Arc<Task>>) -> Arc<Task> {
        let mut board = self.board.lock();
        next.into_iter().for_each(|task| self.invite(&mut board, task, 1));
        let mut may_spin = true;
        loop {
            if let Some(task) = board.invitations.pop_front() {
                self.has_invitations.store(!board.invitations.is_empty(), Ordering::Relaxed);
                return task;
            }
            // One core is left to the thread that submits.
            if may_spin && board.spinning + 1 < all_cores() {
                board.spinning += 1;
                let is_invited = || self.has_invitations.load(Ordering::Relaxed);
                may_spin = MutexGuard::unlocked(&mut board, || spin::until(PATIENCE, is_invited));
                board.spinning -= 1;
            } else {
                self.invited.wait(&mut board);
                may_spin = true;
            }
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
