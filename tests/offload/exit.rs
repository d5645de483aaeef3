//! A program ends cleanly, whatever it still holds or has left running.

use std::cell::OnceCell;
use std::sync::OnceLock;
use std::{process, thread};

use offload_double::Script;
use sycl::prelude::*;

use crate::harness::{Child, Gpu, as_child, counting, one};

type Handles = (Queue, Buffer<u32>, Event);

static STATIC: OnceLock<Handles> = OnceLock::new();

thread_local! {
    static LOCAL: OnceCell<Handles> = const { OnceCell::new() };
}

fn busy_handles() -> Handles {
    let (queue, data) = (Queue::with_device(&Device::all().unwrap()[0]).unwrap(), counting([4]));
    let event = queue.fill(&data, 7).unwrap();
    (queue, data, event)
}

/// Fills both. The thread-local comes first, so it outlives any that the runtime makes.
fn keep(handles: impl Fn() -> Handles) {
    LOCAL.with(|local| local.set(handles()).unwrap());
    STATIC.set(handles()).unwrap();
}

fn ends_cleanly(runs: usize, script: Script, body: impl FnOnce() -> sycl::Result<()>) {
    if !as_child(body) {
        for _ in 0..runs {
            assert!(Child::new(script.clone()).run().count("olMemFill") >= 2);
        }
        for _ in 0..runs / 2 {
            assert!(Child::direct(script.clone()).run().count("cuMemsetD32Async") >= 2);
        }
    }
}

#[test]
fn with_idle_handles_in_a_static_and_a_thread_local() {
    ends_cleanly(100, one(Gpu::cuda()), || {
        keep(|| {
            let handles = busy_handles();
            handles.2.wait().unwrap();
            handles
        });
        // As a return from `main` does, this destroys the thread's locals inside `exit`.
        process::exit(0)
    });
}

#[test]
fn with_work_in_flight_on_them() {
    ends_cleanly(50, one(Gpu::cuda()).polls(u32::MAX), || {
        keep(busy_handles);
        process::exit(0)
    });
}

#[test]
fn after_the_thread_that_held_them_has_ended() {
    ends_cleanly(50, one(Gpu::cuda()).polls(200), || {
        keep(busy_handles);
        Ok(())
    });
}

#[test]
fn while_other_threads_submit_and_wait() {
    ends_cleanly(50, one(Gpu::cuda()), || {
        for (queue, data, _) in [busy_handles(), busy_handles()] {
            thread::spawn(move || while queue.fill(&data, 1).and_then(|e| e.wait()).is_ok() {});
        }
        Ok(())
    });
}
