//! The thread that retries jobs which could not start when they were submitted.

use std::collections::VecDeque;
use std::thread;

use parking_lot::{Condvar, Mutex};

use super::job::Job;
use crate::value::error::{Result, error};

static JOBS: Mutex<VecDeque<Job>> = Mutex::new(VecDeque::new());
static HAS_JOBS: Condvar = Condvar::new();

/// Starts the thread on first need. Call it before a job is left anywhere.
pub(super) fn start() -> Result<()> {
    static IS_RUNNING: Mutex<bool> = Mutex::new(false);
    let mut is_running = IS_RUNNING.lock();
    if !*is_running {
        thread::Builder::new().name("sycl-pending".into()).spawn(run).map_err(|cause| {
            error!(
                Runtime,
                "cannot start a thread for waiting commands: {cause}; raise the thread limit"
            )
        })?;
        *is_running = true;
    }
    Ok(())
}

#[inline]
pub(super) fn retry(jobs: Vec<Job>) {
    if !jobs.is_empty() {
        JOBS.lock().extend(jobs);
        HAS_JOBS.notify_one();
    }
}

fn run() {
    loop {
        let mut jobs = JOBS.lock();
        HAS_JOBS.wait_while(&mut jobs, |jobs| jobs.is_empty());
        let next = jobs.pop_front();
        drop(jobs);
        next.into_iter().for_each(Job::try_start);
    }
}
