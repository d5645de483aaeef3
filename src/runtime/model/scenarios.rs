//! Races that random programs seldom or never set up.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Waker};

use parking_lot::Mutex;
use shuttle::future::block_on;
use shuttle::sync::Barrier;
use shuttle::thread;

use super::device::{self, BACKEND, Kind};
use super::explore::{below, explore, one_in, step, until_idle};
use super::history::Cause;
use super::machine::{self, Fault, Service};
use crate::runtime::command::Phase;
use crate::{Buffer, Event, Result};

fn any_kind() -> Kind {
    Kind::ALL[below(Kind::ALL.len())]
}

fn plan(value: u32, fault: Fault) {
    machine::with(|machine| machine.faults.insert(value, fault));
}

fn cause<T>(result: Result<T>) -> Option<Cause> {
    result.err().as_ref().map(Cause::of)
}

fn assert_one_deadlock(causes: [Option<Cause>; 2]) {
    assert!(causes.contains(&None) && causes.contains(&Some(Cause::Deadlock)), "{causes:?}");
}

#[test]
fn a_retired_command_is_used_again_only_once_nothing_has_it() {
    explore(200, || {
        let (queue, data) = (any_kind().queue()?, Buffer::from([0u32]));
        plan(3, Fault::Crashes);
        let kept = queue.fill(&data, 1u32)?;
        let (other_queue, other_data) = (queue.clone(), data.clone());
        let watcher = thread::spawn(move || {
            kept.wait().unwrap();
            for _ in 0..3 {
                assert!(kept.is_complete() && kept.wait_list().is_empty());
                assert_ne!(other_queue.submit(|h| h.update_host(&other_data)).unwrap(), kept);
            }
        });
        for value in 2..6 {
            let outcome = cause(queue.fill(&data, value)?.wait());
            assert_eq!(outcome, (value == 3).then_some(Cause::Fault(3)));
            assert!(machine::has_run(value));
        }
        watcher.join().unwrap();
        assert_eq!(data.to_vec()?, [5]);
        Ok(())
    });
}

#[test]
fn a_failure_reaches_readers_that_are_submitted_as_it_retires() {
    explore(400, || {
        let queues = [any_kind().queue()?, Kind::Gpu.queue()?];
        let [x, y, z] = [0u32; 3].map(|zero| Buffer::from([zero]));
        plan(1, Fault::Crashes);
        let first = queues[0].fill(&x, 1)?;
        let waiter = thread::spawn(move || cause(first.wait()));
        queues[below(2)].copy(&x, &y)?;
        let clearing = queues[below(2)].fill(&x, 2)?;
        let last = queues[below(2)].copy(&y, &z)?;
        assert_eq!([cause(last.wait()), waiter.join().unwrap()], [Some(Cause::Fault(1)); 2]);
        clearing.wait()?;
        assert_eq!(x.to_vec()?, [2]);
        Ok(())
    });
}

#[test]
fn the_cpu_never_runs_on_what_a_failed_command_wrote() {
    explore(400, || {
        let (queue, x, y) = (Kind::Cpu.queue()?, Buffer::from([0u32]), Buffer::from([0u32]));
        plan(1, Fault::Crashes);
        let first = queue.fill(&x, 1)?;
        let waiter = thread::spawn(move || cause(first.wait()));
        let second = cause(queue.copy(&x, &y)?.wait());
        assert_eq!([second, waiter.join().unwrap()], [Some(Cause::Fault(1)); 2]);
        Ok(())
    });
}

#[test]
fn another_queue_follows_a_command_that_is_being_issued() {
    explore(400, || {
        let (queues, data) = ([Kind::Gpu.queue()?, Kind::Gpu.queue()?], Buffer::from([0u32]));
        let guard = data.host_write()?;
        plan(1, Fault::Stalls);
        let first = queues[0].fill(&data, 1)?;
        drop(guard);
        while matches!(first.0.phase(), Phase::Pending { .. }) {
            thread::yield_now();
        }
        queues[1].fill(&data, 2)?;
        until_idle();
        assert!(!machine::has_run(2));
        device::resume();
        assert_eq!(data.to_vec()?, [2]);
        Ok(())
    });
}

#[test]
fn an_in_order_queue_runs_one_task_at_a_time_whoever_submits() {
    explore(200, || {
        let (queue, turn) = (any_kind().builder().in_order().build()?, Arc::new(Mutex::new(())));
        let threads =
            [(queue.clone(), turn.clone()), (queue.clone(), turn)].map(|(queue, turn)| {
                let task = move |()| {
                    let _turn = turn.try_lock().expect("the other task is not running");
                    step();
                };
                thread::spawn(move || queue.host_task((), task).map(drop))
            });
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())?;
        queue.wait()
    });
}

#[test]
fn a_command_has_let_go_of_its_buffers_when_it_is_seen_complete() {
    explore(200, || {
        let (queue, data) = (any_kind().queue()?, Buffer::from([0u32]));
        let guard = one_in(2).then(|| data.host_write()).transpose()?;
        let event = match one_in(3) {
            true => queue.host_task(data.read(), |_| ())?,
            false => queue.fill(&data, 1)?,
        };
        let storage = Arc::downgrade(&data.area.storage);
        // It leaves the command to a watcher.
        drop((guard, queue, data));
        while !event.0.is_complete() {
            thread::yield_now();
        }
        assert_eq!(storage.strong_count(), 0);
        Ok(())
    });
}

#[test]
fn commands_run_after_every_handle_is_dropped() {
    explore(200, || {
        let (x, y) = (Buffer::from([0u32]), Buffer::from([0u32]));
        let mut guard = x.host_write()?;
        any_kind().queue()?.copy(&x, &y)?;
        let task = |y: &[u32]| machine::run_as(y[0], || ());
        any_kind().queue()?.host_task(y.read(), task)?;
        any_kind().queue()?.fill(&y, 8)?;
        drop((x, y));
        guard[0] = 7;
        drop(guard);
        until_idle();
        assert!(machine::has_run(7) && machine::has_run(8));
        Ok(())
    });
}

#[test]
fn of_two_threads_that_wait_for_each_others_guards_one_is_told() {
    explore(200, || {
        let (queue, both_hold) = (any_kind().queue()?, Arc::new(Barrier::new(2)));
        let buffers = [Buffer::from([0u32]), Buffer::from([0u32])];
        let threads = [0, 1].map(|own| {
            let (queue, both_hold, buffers) = (queue.clone(), both_hold.clone(), buffers.clone());
            thread::spawn(move || {
                let (_guard, other) = (buffers[own].host_write().unwrap(), &buffers[1 - own]);
                both_hold.wait();
                cause(match one_in(2) {
                    true => other.to_vec().map(drop),
                    false => queue.fill(other, own as u32).unwrap().wait(),
                })
            })
        });
        assert_one_deadlock(threads.map(|thread| thread.join().unwrap()));
        queue.wait()
    });
}

#[test]
fn of_a_task_and_a_guard_that_wait_for_each_other_one_is_told() {
    explore(200, || {
        let (queue, data) = (any_kind().queue()?, Buffer::from([0u32]));
        let guard = data.host_write()?;
        let behind_guard = queue.fill(&data, 1)?;
        let task = queue.host_task((), move |()| behind_guard.wait())?;
        // Unlike the event's, this wait tells its own failure from the task's.
        let waited = cause(task.0.wait());
        drop(guard);
        assert_one_deadlock([waited, cause(task.wait())]);
        Ok(())
    });
}

#[test]
fn tasks_that_block_each_have_a_thread() {
    explore(200, || {
        let (queue, meeting) = (any_kind().queue()?, Arc::new(Barrier::new(2)));
        // Later rounds find threads that are idle, or leaving.
        for _ in 0..3 {
            for meeting in [meeting.clone(), meeting.clone()] {
                queue.host_task((), move |()| _ = meeting.wait())?;
            }
            queue.wait()?;
        }
        Ok(())
    });
}

#[test]
fn a_future_wakes_whoever_polled_it_last() {
    explore(200, || {
        let (queue, data) = (any_kind().queue()?, Buffer::from([0u32]));
        let event = queue.fill(&data, 1)?;
        let stranger = &mut Context::from_waker(Waker::noop());
        // A future that is dropped holds nothing up.
        drop(pin!(data.host_write_async()).poll(stranger));
        let mut future = pin!(event.into_future());
        if future.as_mut().poll(stranger).is_pending() {
            block_on(future)?;
        }
        assert!(machine::has_run(1));
        assert_eq!(data.to_vec()?, [1]);
        Ok(())
    });
}

#[test]
fn a_full_device_gets_back_the_memory_of_dropped_buffers() {
    explore(200, || {
        machine::with(|machine| machine.most_allocations = Some(1));
        let (cpu, kept) = (Kind::Cpu.queue()?, Kind::Gpu.queue()?);
        for value in 1..4u32 {
            let queue = if one_in(2) { kept.clone() } else { Kind::Gpu.queue()? };
            let before = if one_in(2) { cpu.submit(|_| ())? } else { Event::default() };
            let data = Buffer::from([0]);
            queue.submit(|h| {
                h.depends_on(&before);
                h.fill(&data, value);
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_slow_command_holds_up_only_its_dependents() {
    explore(200, || {
        let queue = any_kind().queue()?;
        let (quick, slow) = (Buffer::from([0u32]), Buffer::from([0u32]));
        plan(2, Fault::Stalls);
        queue.fill(&quick, 1)?;
        queue.fill(&slow, 2)?;
        let behind_slow = queue.host_task(slow.read(), |_| ())?;
        queue.host_task(quick.read(), |_| ())?.wait()?;
        device::resume();
        behind_slow.wait()
    });
}

#[test]
fn a_task_that_reads_two_copies_gets_both_or_fails() {
    explore(200, || {
        let (writer, reader) = (Kind::UnchainedGpu.queue()?, Kind::Gpu.queue()?);
        let data = Buffer::from([0u32]);
        let outage = (Service::Transfer, below(2));
        machine::with(|machine| machine.outage = Some(outage));
        writer.fill(&data, 1)?;
        let arguments = (data.native(BACKEND).read_only(), data.read());
        let task = reader.host_task(arguments, |(native, host)| {
            // SAFETY: the device's memory is the host's to read, and the task has this element.
            assert_eq!([unsafe { native.as_ptr().read() }, host[0]], [1, 1]);
        });
        let outcome = cause(task.and_then(|task| task.wait()));
        assert!(matches!(outcome, None | Some(Cause::Outage)), "{outcome:?}");
        // The failed transfer is not held against the elements.
        assert_eq!(data.to_vec()?, [1]);
        Ok(())
    });
}
