//! The thread that retries jobs which could not start when they were submitted.

use std::collections::VecDeque;

use super::job::Job;
use super::sync::{Condvar, Mutex, process_wide, thread};
use crate::value::error::{Result, error};

process_wide! {
    static JOBS: Mutex<VecDeque<Job>> = Mutex::new(VecDeque::new());
    static HAS_JOBS: Condvar = Condvar::new();
    static IS_RUNNING: Mutex<bool> = Mutex::new(false);
}

/// Starts the thread on first need. Call it before a job is left anywhere.
pub(super) fn start() -> Result<()> {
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
