//! What reaches the driver when commands are recorded and replayed one by one.

use offload_double::Direction;
use sycl::prelude::*;

use crate::harness::{
    Gpu, assert_error, calls_during, counting, failing, on_demand, one, queues, with,
};
use crate::heap;

/// Records a kernel that reads and writes `window` but changes nothing, as the double's do not.
fn touch(r: &Recorder, window: &Window<u32>) -> sycl::Result<()> {
    r.parallel_for(window.range(), kernel!([x = window.each_mut()] |_: Item| *x = !!*x))
}

#[test]
fn a_replay_moves_only_what_its_steps_read_before_writing() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], [input, middle, output]) = (queues(), [(); 3].map(|()| counting([100])));
        let mut recording = None;
        let log = calls_during(|| {
            recording = Some(gpu.record(|r| {
                r.fill(&middle.slice(0..30)?, 7)?;
                r.copy(&input.slice(10..30)?, &middle.slice(30..50)?)?;
                r.copy(&middle.slice(0..55)?, &output)?;
                touch(r, &output.slice(0..55)?)
            })?);
            Ok(())
        });
        assert!(log.copies(Direction::ToDevice).is_empty() && log.launches().is_empty());
        let recording = recording.unwrap();

        let log = calls_during(|| gpu.replay(&recording));
        assert_eq!((log.copies(Direction::ToDevice), log.launches().len()), (vec![80, 20], 1));
        assert!(calls_during(|| gpu.replay(&recording)).copies(Direction::ToDevice).is_empty());
        input.slice(0..12)?.copy_from_slice(&[0; 12])?;
        assert_eq!(calls_during(|| gpu.replay(&recording)).copies(Direction::ToDevice), [8]);
        let expected = [7; 30].into_iter().chain([0; 2]).chain(12..30).chain(50..100);
        assert_eq!(output.to_vec()?, Vec::from_iter(expected));
        Ok(())
    });
}

#[test]
fn a_recording_is_for_one_device() {
    with(one(Gpu::cuda()), || {
        let ([gpu, cpu], data) = (queues(), counting([4]));
        let recording = gpu.record(|r| r.fill(&data, 7))?;
        assert_error(cpu.replay(&recording), Errc::Invalid, &["cuda:0", "native_cpu:0"]);
        assert_error(cpu.record(|r| r.replay(&recording)), Errc::Invalid, &["cuda:0"]);
        assert_eq!(data.to_vec()?, [0, 1, 2, 3]);
        Ok(())
    });
}

#[test]
fn a_replay_keeps_its_buffers_when_all_else_is_dropped() {
    with(one(Gpu::cuda()).polls(20), || {
        let ([gpu, _], source, copy) = (queues(), counting([4]), counting([4]));
        let recording = gpu.record(|r| r.fill(&source, 5).and(r.copy(&source, &copy)))?;
        drop(source);
        gpu.replay(&recording)?;
        drop(recording);
        Queue::with_device(gpu.device())?.fill(&counting([4]), 7)?.wait()?;
        assert_eq!(copy.to_vec()?, [5; 4]);
        Ok(())
    });
}

#[test]
fn a_step_that_the_driver_refuses_fails_all_that_the_replay_writes() {
    with(one(Gpu::cuda()).fail(on_demand("olLaunchKernel", 1)), || {
        let ([gpu, _], [early, late]) = (queues(), [(); 2].map(|()| counting([4])));
        let at_once = gpu.record(|r| touch(r, &late).and(r.fill(&early, 1)))?;
        let part_way = gpu.record(|r| r.fill(&early, 2).and(touch(r, &late)))?;
        assert_error(failing(|| gpu.replay(&at_once)), Errc::Runtime, &["scripted failure"]);
        assert_eq!(early.to_vec()?, [0, 1, 2, 3]);

        let event = failing(|| gpu.replay(&part_way))?;
        assert_error(event.wait(), Errc::Runtime, &["scripted failure"]);
        assert!(early.to_vec().is_err() && late.to_vec().is_err());
        gpu.fill(&late, 3)?;
        gpu.replay(&part_way)?;
        assert_eq!([early.to_vec()?, late.to_vec()?], [[2; 4], [3; 4]]);
        Ok(())
    });
}

#[test]
fn a_warm_replay_allocates_nothing() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], data) = (queues(), counting([20]));
        let recording =
            gpu.record(|r| (0..20).try_for_each(|at| touch(r, &data.slice(at..at + 1)?)))?;
        let round = || (0..40).try_for_each(|_| gpu.replay(&recording).map(drop)).and(gpu.wait());
        assert!(heap::allocations_during(|| (0..4).try_for_each(|_| round())) > 0);
        assert_eq!(heap::allocations_during(round), 0);
        Ok(())
    });
}
