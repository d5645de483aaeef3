//! Host guards (4.7.6.10, 3.9.8.1).

mod futures;

use std::sync::Barrier;
use std::thread;

use crate::support::*;

/// 3.9.8.1 (DEP4): a guard sees earlier commands, and later commands see what it wrote.
#[apply(case)]
fn host_and_device_take_turns(queue: &Queue) -> Outcome {
    let data = numbered([3, 50]);
    for _ in 0..4 {
        add(queue, &data, 1)?;
        data.host_write()?.iter_mut().for_each(|x| *x *= 2);
    }
    expect(&data, (0..150).map(|x| 16 * x + 30))
}

/// 4.7.6.10 (ACC3): a window's guard is indexed from the window's corner.
#[apply(case)]
fn a_windows_guard_is_indexed_from_zero(queue: &Queue) -> Outcome {
    let data = numbered([3, 4]);
    add(queue, &data, 100)?;
    let mut guard = data.slice([1..3, 1..3])?.host_write()?;
    assert_eq!(guard.range(), [2, 2]);
    assert_eq!((guard[[0, 1]], guard[Id::new([1, 0])]), (106, 109));
    assert_eq!(guard.view().row(1), [109, 110]);
    guard[[1, 1]] = 0;
    drop(guard);
    add(queue, &data.slice([2..3, 0..4])?, 1)?;
    expect(&data, [100, 101, 102, 103, 104, 105, 106, 107, 109, 110, 1, 112])
}

/// 3.9.8.1 (DEP4): readers share a buffer with a read guard; writers wait for it.
#[apply(case)]
fn a_read_guard_holds_up_only_writers(queue: &Queue) -> Outcome {
    let (data, copy) = (numbered([4]), filled([4], 9));
    let (first, second) = (data.host_read()?, data.host_read()?);
    queue.copy(&data, &copy)?.wait()?;
    let write = add(queue, &data, 1)?;
    drop(first);
    assert_held_up(&write);
    assert_eq!(*second, [0, 1, 2, 3]);
    drop(second);
    expect(&copy, 0..4)?;
    expect(&data, 1..5)
}

/// 3.9.8.1 (DEP4): a reader submitted under a write guard sees the guard's last write.
#[apply(case)]
fn a_write_guard_holds_up_readers(queue: &Queue) -> Outcome {
    let (data, copy) = (numbered([4]), filled([4], 9));
    let mut guard = data.host_write()?;
    let read = queue.copy(&data, &copy)?;
    assert_held_up(&read);
    guard[3] = 77;
    drop(guard);
    expect(&copy, [0, 1, 2, 77])
}

/// 3.8.1 (DEP2): a guard on one window does not hold up the rest of the buffer.
#[apply(case)]
fn guards_go_by_rectangle(queue: &Queue) -> Outcome {
    let data = numbered([2, 4]);
    let mut left = data.slice([0..2, 0..2])?.host_write()?;
    let right = data.slice([0..2, 2..4])?;
    add(queue, &right, 10)?.wait()?;
    left[[1, 1]] = 99;
    expect(&right, [12, 13, 16, 17])?;
    drop(left);
    expect(&data, [0, 1, 12, 13, 4, 99, 16, 17])
}

/// A second guard that conflicts with this thread's first is an error, and leaves no trace.
#[apply(case)]
fn conflicting_guards_on_one_thread_are_errors(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let reading = data.host_read()?;
    refused(data.host_write(), Errc::Invalid);
    refused(data.copy_from_slice(&[9; 4]), Errc::Invalid);
    drop(reading);
    let writing = data.slice(1..2)?.host_write()?;
    refused(data.host_read(), Errc::Invalid);
    drop(writing);
    add(queue, &data, 1)?;
    expect(&data, 1..5)
}

/// The error also covers a wait that reaches the guard through other commands and devices.
#[apply(case)]
fn an_indirect_wait_for_ones_own_guard_is_an_error(queue: &Queue) -> Outcome {
    for peer in peers()? {
        let (a, b, c) = (numbered([4]), filled([4], 0), filled([4], 0));
        let guard = a.host_write()?;
        queue.copy(&a, &b)?;
        peer.copy(&b, &c)?;
        refused(c.host_read(), Errc::Invalid);
        refused(peer.wait(), Errc::Invalid);
        drop(guard);
        expect(&c, 0..4)?;
    }
    Ok(())
}

/// 3.9.8.1 (DEP4): waiting for another thread's guard is no error: it ends when that guard is dropped.
#[apply(case)]
fn another_threads_guard_is_waited_for(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let mut guard = data.host_write()?;
    let started = Barrier::new(2);
    let seen = thread::scope(|scope| {
        let reader = scope.spawn(|| {
            let submitted = add(queue, &data, 1);
            started.wait();
            submitted.and_then(|_| data.to_vec())
        });
        started.wait();
        guard[0] = 50;
        drop(guard);
        reader.join().unwrap()
    })?;
    assert_eq!(seen, [51, 2, 3, 4]);
    Ok(())
}

/// Two threads each wait behind the other's guard. Whichever closes the cycle gets the error.
#[apply(case)]
fn a_cycle_across_two_threads_is_an_error(queue: &Queue) -> Outcome {
    let (a, b, both_hold) = (numbered([4]), numbered([4]), Barrier::new(2));
    let cross = |mine: &Buffer<usize>, theirs: &Buffer<usize>| {
        let _guard = mine.host_write();
        both_hold.wait();
        add(queue, theirs, 1)?.wait()
    };
    let results = thread::scope(|scope| {
        [scope.spawn(|| cross(&a, &b)), scope.spawn(|| cross(&b, &a))].map(|t| t.join().unwrap())
    });
    let codes = Vec::from_iter(results.into_iter().filter_map(|result| Some(result.err()?.code())));
    assert_eq!(codes, [Errc::Invalid]);
    expect(&a, 1..5)?;
    expect(&b, 1..5)
}
