//! Host tasks that fail, follow a failure, or wait for themselves.

use std::sync::mpsc;

use super::double;
use crate::support::*;

fn fail(queue: &Queue, window: &Window<usize>) -> sycl::Result<Event> {
    queue.host_task(window.read_write(), |data| {
        data[0] = 99;
        Err(Error::new(Errc::Accessor, "the disk is full"))
    })
}

/// Unwinds as a panic does, without the hook's message.
fn unwind(payload: impl Send + 'static) {
    std::panic::resume_unwind(Box::new(payload))
}

/// 4.10.1 (HT1): a task's error goes to its event, and stays with what it wrote until that is replaced.
#[apply(case)]
fn an_error_marks_the_output(queue: &Queue) -> Outcome {
    let (data, copy) = (numbered([4]), numbered([2]));
    let written = data.slice(0..2)?;
    let task = fail(queue, &written)?;
    queue.copy(&written, &copy)?;
    for result in [task.wait(), data.to_vec().map(drop), copy.to_vec().map(drop)] {
        assert_mentions(&refused(result, Errc::Accessor), "the disk is full");
    }
    expect(&data.slice(2..4)?, 2..4)?;
    queue.host_task(written.read_write().no_init(), |data| data.fill(7))?;
    expect(&data, [7, 7, 2, 3])
}

/// 4.10.1 (HT1): the queue reports an error that nobody has seen, once.
#[apply(case)]
fn the_queue_reports_an_unseen_error(queue: &Queue) -> Outcome {
    fail(queue, &numbered([1]))?;
    assert_mentions(&refused(queue.wait(), Errc::Accessor), "the disk is full");
    Ok(queue.wait()?)
}

/// 4.10.1 (HT1): a panic is an error with its message, and leaves what the task only read alone.
#[apply(case)]
fn a_panic_is_an_error(queue: &Queue) -> Outcome {
    let panics: [(fn(), _); 3] = [
        (|| unwind("a literal"), "a literal"),
        (|| unwind(format!("number {}", 7)), "number 7"),
        (|| unwind(7), "not text"),
    ];
    for (panic, words) in panics {
        let (from, to) = (numbered([2]), numbered([2]));
        let task = queue.host_task((from.read(), to.read_write()), move |_| panic())?;
        assert_mentions(&refused(task.wait(), Errc::Runtime), words);
        assert_mentions(&refused(to.to_vec(), Errc::Runtime), "host task panicked");
        double(queue, &from)?;
        expect(&from, [0, 2])?;
    }
    Ok(())
}

/// 4.10.1 (HT1): a task ends even if the value that it panicked with panics when it is dropped.
#[apply(case)]
fn a_payload_that_panics_again(queue: &Queue) -> Outcome {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            unwind(Bomb);
        }
    }
    let task = queue.host_task((), |()| unwind(Bomb))?;
    assert_mentions(&refused(task.wait(), Errc::Runtime), "host task panicked");
    Ok(())
}

/// 4.10.1 (HT1): commands that only come after a failed task still run.
#[apply(case)]
fn later_commands_still_run(queue: &Queue) -> Outcome {
    let (line, data) = (in_order(queue)?, numbered([3]));
    let failed = fail(&line, &numbered([1]))?;
    add(&line, &data, 1)?;
    queue.submit(|h| {
        h.depends_on(&failed);
        h.host_task(data.read_write(), |data| data.reverse());
    })?;
    expect(&data, [3, 2, 1])?;
    refused(line.wait(), Errc::Accessor);
    Ok(())
}

/// 4.10.1 (HT1): a task whose input has failed is dropped without running, and passes the error on.
#[apply(case)]
fn a_failed_input_skips_the_task(queue: &Queue) -> Outcome {
    for has_ended in [false, true] {
        let (from, to, (sender, ran)) = (numbered([2]), numbered([2]), mpsc::channel());
        let guard = (!has_ended).then(|| from.host_write()).transpose()?;
        let kernel = kernel!([x = from.each_mut()] |_: Item| assert!(*x != 1, "bad input"));
        let launch = queue.parallel_for(2, kernel)?;
        if has_ended {
            refused(launch.wait(), Errc::Kernel);
        }
        let task =
            queue.host_task((from.read(), to.read_write()), move |_| sender.send(()).unwrap())?;
        drop(guard);
        assert_mentions(&refused(task.wait(), Errc::Kernel), "bad input");
        assert_eq!(ran.try_recv(), Err(mpsc::TryRecvError::Disconnected));
        refused(to.to_vec(), Errc::Kernel);
    }
    Ok(())
}

/// A task that waits for itself, by any route, gets an error.
#[apply(case)]
fn waiting_for_itself_is_an_error(queue: &Queue) -> Outcome {
    type Wait = fn(&Queue, &Buffer<usize>) -> sycl::Result<()>;
    let waits: [Wait; 4] = [
        |queue, _| queue.wait(),
        |_, data| data.to_vec().map(drop),
        |queue, data| queue.update_host(data)?.wait(),
        |queue, _| queue.fill(&numbered([1]), 0)?.wait(),
    ];
    for wait in waits {
        let (queue, data) = (in_order(queue)?, numbered([2]));
        let handles = (queue.clone(), data.clone());
        queue.host_task(data.read_write(), move |data| {
            assert_mentions(&refused(wait(&handles.0, &handles.1), Errc::Invalid), "host task");
            data[0] = 7;
        })?;
        expect(&data, [7, 1])?;
    }
    Ok(())
}

/// A task waits behind a guard whose thread waits for the task. Whichever is second gets the error.
#[apply(case)]
fn a_cycle_through_a_guard_is_an_error(queue: &Queue) -> Outcome {
    let (data, (sender, inside)) = (numbered([2]), mpsc::channel());
    let guard = data.host_write()?;
    let task = queue.host_task((), move |()| sender.send(data.to_vec().map(drop)).unwrap())?;
    let outside = task.wait();
    drop(guard);
    let errors = [outside, inside.recv().unwrap()].into_iter().filter_map(Result::err);
    assert_eq!(Vec::from_iter(errors.map(|error| error.code())), [Errc::Invalid]);
    Ok(())
}
