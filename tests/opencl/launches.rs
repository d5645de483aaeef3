//! Kernels on real drivers. The conformance suite has the rest.

use std::thread;

use sycl::prelude::*;

use crate::harness::{
    Child, NO_SPIRV, NO_USM, as_child, assert_error, devices, during, each_queue, has_opencl,
    increment, on_each, with_faults,
};

#[test]
fn a_buffer_moves_between_backends() {
    on_each(|queue| {
        let cpu = Queue::with_device(&Device::select(|it| {
            i32::from(it.backend() == Backend::NativeCpu) - 1
        })?)?;
        let mut others = Vec::from_iter(devices().iter().map(|it| Queue::with_device(it).unwrap()));
        others.push(cpu);
        let data = Buffer::from_iter(0..1000);
        for other in &others {
            increment(queue, &data)?;
            let half = data.slice(500..1000)?;
            other.parallel_for(500, kernel!([x = half.each_mut()] |_: Item| *x *= 3))?;
        }
        increment(queue, &data)?;
        let step = |at: u32, x: u32| (x + 1) * if at < 500 { 1 } else { 3 };
        let expected = (0..1000).map(|at| others.iter().fold(at, |x, _| step(at, x)) + 1);
        assert_eq!(data.to_vec()?, Vec::from_iter(expected));
        Ok(())
    });
}

#[test]
fn a_panic_fails_only_its_own_launch() {
    on_each(|queue| {
        let queue = Queue::builder().device(queue.device()).in_order().build()?;
        let launch = |culprit: usize| {
            let kernel =
                kernel!([culprit] |i: Item| assert!(i.linear_id() != culprit, "not {culprit}"));
            queue.parallel_for(100, kernel)
        };
        let events = [launch(100)?, launch(7)?, launch(100)?, launch(42)?, launch(100)?];
        let panics =
            events.map(|event| event.wait().err().map(|it| it.kernel_panic().cloned().unwrap()));
        let seen = panics.map(|panic| panic.map(|it| (it.work_item[0], it.message)));
        assert_eq!(
            seen,
            [None, Some((7, "not 7".into())), None, Some((42, "not 42".into())), None]
        );
        Ok(())
    });
}

#[test]
fn each_launch_prints_its_own_text() {
    let print = |queue: &Queue| {
        for round in 0..10u32 {
            queue.single_task(kernel!([round] || sycl::println!("round {round}")))?;
        }
        queue.wait()
    };
    if !as_child(|| each_queue(print)) && has_opencl() {
        for child in [Child::new(), Child::new().fault(NO_USM)] {
            let printed = child.run();
            let rounds =
                Vec::from_iter(printed.lines().filter_map(|line| line.strip_prefix("round ")));
            assert_eq!(rounds.concat(), "0123456789".repeat(printed.matches("on Device").count()));
        }
    }
}

#[test]
fn threads_launch_one_kernel_with_their_own_arguments() {
    on_each(|queue| {
        let work = |length: usize| -> sycl::Result<()> {
            let (queue, data) = (Queue::with_device(queue.device())?, Buffer::zeroed(length)?);
            (0..200).try_for_each(|_| increment(&queue, &data).map(drop))?;
            assert_eq!(data.to_vec()?, vec![200; length]);
            Ok(())
        };
        thread::scope(|scope| {
            let threads = [256, 512, 1024, 1 << 16].map(|length| scope.spawn(move || work(length)));
            threads.into_iter().try_for_each(|thread| thread.join().unwrap())
        })
    });
}

#[test]
fn a_reduction_is_right_each_time() {
    on_each(|queue| {
        let (data, sum) = (Buffer::from_iter(0..10_000u32), Buffer::from([0u32]));
        for round in 1..=3 {
            let kernel =
                kernel!([x = data.read(), sum = reduction(&sum, Plus)] |i: Item| sum.combine(x[i]));
            queue.parallel_for(data.range(), kernel)?;
            assert_eq!(sum.to_vec()?, [round * 49_995_000]);
        }
        Ok(())
    });
}

#[test]
fn a_kernel_with_doubles_fails_alone_where_there_are_none() {
    #[sycl::kernel]
    fn halve(_: Item, x: &mut f64) {
        *x /= 2.5;
    }
    with_faults(&["no-cl_khr_fp64"], |queue| {
        assert!(!queue.device().has(Aspect::Fp64));
        let (doubles, data) = (Buffer::from([1.0]), Buffer::from([1]));
        let launched = queue.parallel_for(1, halve(doubles.each_mut()));
        assert_error(launched, Errc::KernelNotSupported, &["halve", "`f64`"]);
        increment(queue, &data)?;
        assert_eq!(data.to_vec()?, [2]);
        Ok(())
    });
}

#[test]
fn a_failed_build_gives_the_log_and_is_tried_again() {
    with_faults(&[NO_SPIRV], |queue| {
        let data = Buffer::from([1]);
        queue.fill(&data, 1)?.wait()?;
        assert_error(
            during("bad-source", || increment(queue, &data)),
            Errc::Build,
            &["the layer objects"],
        );
        increment(queue, &data)?;
        assert_eq!(data.to_vec()?, [2]);
        Ok(())
    });
}

#[test]
fn a_launch_that_fails_in_the_driver_is_an_error() {
    with_faults(&[NO_SPIRV], |queue| {
        let data = Buffer::from([1]);
        increment(queue, &data)?.wait()?;
        let outcome = during("launches-fail", || {
            increment(queue, &data)?;
            let copy = Buffer::<u32>::zeroed(1)?;
            queue.copy(&data, &copy)?.wait()
        });
        assert_error(outcome, Errc::Runtime, &["is lost", "OpenCL error -5"]);
        assert!(data.to_vec().is_err());
        Ok(())
    });
}

#[test]
fn a_program_can_exit_with_work_in_flight() {
    on_each(|queue| {
        let data = Buffer::zeroed(1 << 22)?;
        let events = Vec::from_iter((0..20).map(|_| increment(queue, &data).unwrap()));
        // The parent checks the status that the child ends with.
        std::mem::forget((events, queue.clone()));
        Ok(())
    });
}
