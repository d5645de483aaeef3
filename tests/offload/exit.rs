//! A program ends cleanly, whatever it still holds or has left running.

use std::cell::OnceCell;
use std::sync::{OnceLock, mpsc};
use std::{mem, panic, process, thread};

use offload_double::Script;
use sycl::prelude::*;

use crate::harness::{Child, Gpu, as_child, counting, one, queues, touch};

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

/// Leaves every kind of command unfinished on each device: running, queued, and held up for good.
fn leave_work_everywhere() -> sycl::Result<impl Sized> {
    let leave = |queue: Queue| {
        let (data, held, usm) = (counting([1 << 14]), counting([4]), Usm::host(4, &queue)?);
        let recording = queue.record(|r| (0..3).try_for_each(|value| r.fill(&usm, value)))?;
        mem::forget(held.host_write()?);
        queue.copy(&held, &counting([4]))?;
        queue.host_task((), |()| -> () {
            loop {
                thread::park()
            }
        })?;
        for _ in 0..10 {
            queue.replay(&recording)?;
            touch(&queue, &data)?;
        }
        queue.fill(&data, 1)?;
        queue.fill(&usm, 1)?;
        Ok((queue, data, usm, recording))
    };
    queues::<2>().into_iter().map(leave).collect::<sycl::Result<Vec<_>>>()
}

fn slow_gpu() -> Script {
    one(Gpu::cuda()).graphs().polls(30)
}

#[test]
fn with_every_kind_of_work_left_on_the_gpu_and_the_cpu() {
    ends_cleanly(6, slow_gpu(), || {
        let _kept = leave_work_everywhere()?;
        drop(leave_work_everywhere()?);
        process::exit(0)
    });
}

#[test]
fn from_inside_a_host_task_that_another_thread_waits_for() {
    ends_cleanly(4, slow_gpu(), || {
        let _kept = leave_work_everywhere()?;
        Queue::new()?.host_task((), |()| -> () { process::exit(0) })?.wait()
    });
}

/// Uses the runtime as it is dropped, and then says so.
struct LastWords([Queue; 2], mpsc::Sender<Vec<u32>>);

impl Drop for LastWords {
    fn drop(&mut self) {
        let (Self([gpu, cpu], report), data) = (&*self, counting([4]));
        let guard = data.host_write().unwrap();
        gpu.fill(&data.slice(0..1).unwrap(), 7).unwrap();
        touch(cpu, &data).unwrap();
        gpu.host_task(data.each_mut(), |x| x[1] = 8).unwrap();
        touch(gpu, &data).unwrap();
        drop(guard);
        gpu.fill(&data.slice(3..4).unwrap(), 9).unwrap();
        let values = data.to_vec().unwrap();
        assert_eq!(values, [7, 8, 2, 9]);
        report.send(values).unwrap();
    }
}

#[test]
fn after_the_destructors_of_thread_locals_have_used_the_runtime() {
    thread_local!(static LAST: OnceCell<LastWords> = const { OnceCell::new() });
    ends_cleanly(4, one(Gpu::cuda()), || {
        let (report, reports) = mpsc::channel();
        let arm = move || {
            // It is registered first, so it outlives any that the runtime makes.
            LAST.with(|last| _ = last.get_or_init(|| LastWords(queues(), report)));
            busy_handles().2.wait()
        };
        thread::spawn(arm.clone()).join().unwrap()?;
        reports.try_recv().unwrap();
        arm()?;
        process::exit(0)
    });
}

#[test]
fn after_a_panic_has_unwound_through_guards_handles_and_work_in_flight() {
    ends_cleanly(4, one(Gpu::cuda()).graphs().polls(20), || {
        panic::set_hook(Box::new(|info| {
            if info.payload_as_str() != Some("on purpose") {
                eprintln!("{info}");
            }
        }));
        let (data, copy, (report, reports)) = (counting([4]), counting([4]), mpsc::channel());
        let unwound = panic::catch_unwind(panic::AssertUnwindSafe(|| {
            let _last = LastWords(queues(), report);
            let _work = leave_work_everywhere()?;
            // A second panic, from its handler, would abort.
            let handled = Queue::builder().async_handler(|_| panic!("a failure")).build()?;
            let failed = handled.host_task((), |()| Err(Error::new(Errc::Invalid, "unseen")))?;
            while !failed.is_complete() {
                thread::yield_now();
            }
            let mut guard = data.host_write()?;
            handled.copy(&data, &copy)?;
            guard[0] = 7;
            handled.submit(|h| -> () {
                h.fill(&copy, 0);
                panic!("on purpose")
            })
        }));
        assert!(unwound.is_err());
        reports.try_recv().unwrap();
        assert_eq!(copy.to_vec()?, [7, 1, 2, 3]);
        Ok(())
    });
}
