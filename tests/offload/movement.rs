//! What travels between memories, as the double's log shows it.

use std::fmt::Debug;

use offload_double::{Direction, Log};
use sycl::prelude::*;

use crate::harness::{
    Gpu, assert_error, calls, calls_during, counting, either, failing, on_demand, one, queues,
    three_gpus, touch, with, with_liboffload,
};

/// The bytes that went up to a device, and those that came down.
fn traffic(log: &Log) -> (usize, usize) {
    let total = |direction| log.copies(direction).iter().sum();
    (total(Direction::ToDevice), total(Direction::ToHost))
}

pub(crate) fn traffic_of<T>(action: impl FnOnce() -> sycl::Result<T>) -> (usize, usize) {
    traffic(&calls_during(action))
}

/// Makes the queue's device read `window`.
fn read_on<const D: usize>(queue: &Queue, window: &Window<u32, D>) -> sycl::Result<()> {
    queue.copy(window, &*Buffer::<u32>::zeroed(window.len())?)?.wait()
}

#[test]
fn nothing_moves_twice() {
    with(one(Gpu::cuda()), || {
        let ([gpu, cpu], data) = (queues(), counting([100]));
        assert_eq!(traffic_of(|| read_on(&gpu, &data.slice(20..60)?)), (160, 0));
        assert_eq!(traffic_of(|| read_on(&gpu, &data)), (240, 0));
        assert_eq!(traffic_of(|| read_on(&Queue::with_device(gpu.device())?, &data)), (0, 0));
        assert_eq!(traffic_of(|| data.to_vec()), (0, 0));

        gpu.fill(&data.slice(10..30)?, 7)?;
        assert_eq!(traffic_of(|| data.slice(0..15)?.to_vec()), (0, 20));
        assert_eq!(traffic_of(|| read_on(&cpu, &data)), (0, 60));
        assert_eq!(traffic_of(|| data.to_vec().and(read_on(&gpu, &data))), (0, 0));
        Ok(())
    });
}

#[test]
fn the_host_makes_stale_only_what_it_writes() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], data) = (queues(), counting([100]));
        gpu.fill(&data, 1)?;
        assert_eq!(traffic_of(|| data.slice(5..8)?.host_write().map(|mut it| it[0] = 2)), (0, 12));
        assert_eq!(traffic_of(|| data.slice(50..52)?.copy_from_slice(&[3, 4])), (0, 0));
        assert_eq!(traffic_of(|| read_on(&gpu, &data)), (20, 0));
        Ok(())
    });
}

#[test]
fn a_halo_moves_alone() {
    with(three_gpus(), || {
        let ([upper, lower, ..], grid) = (queues::<4>(), counting([8, 16]));
        for step in 0..3 {
            upper.fill(&grid.slice([0..4, 0..16])?, step)?;
            lower.fill(&grid.slice([4..8, 0..16])?, step + 10)?;
            let log = calls_during(|| {
                read_on(&upper, &grid.slice([0..5, 0..16])?)?;
                read_on(&lower, &grid.slice([3..8, 0..16])?)
            });
            assert_eq!(log.copies(Direction::ToHost), [64, 64]);
            assert_eq!(log.copies(Direction::ToDevice), [64, 64]);
        }
        Ok(())
    });
}

#[test]
fn the_host_exchanges_halos_while_the_interior_is_unfinished() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], grid) = (queues(), counting([9, 16]));
        let rows = |start, end| grid.slice([start..end, 0..16]);
        gpu.fill(&grid, 1)?;
        // Waiting for the interior would be an error, since this thread holds its command up.
        let source = counting([64]);
        let gate = source.host_write()?;
        let interior = gpu.copy(&source, &rows(5, 9)?)?;

        let (halo, edge) = (rows(1, 3)?.reshape(32)?, rows(3, 5)?.reshape(32)?);
        let exchange = || {
            halo.host_write_no_init()?.copy_from_slice(&edge.host_read()?);
            rows(0, 1)?.host_write_no_init()?.view_mut()[0].fill(2);
            Ok(())
        };
        assert_eq!(traffic_of(exchange), (0, 128));
        assert_eq!(traffic_of(|| read_on(&gpu, &rows(0, 5)?)), (192, 0));
        assert!(!interior.is_complete());

        drop(gate);
        let expected = [vec![2; 16], vec![1; 64], Vec::from_iter(0..64)].concat();
        assert_eq!(grid.to_vec()?, expected);
        Ok(())
    });
}

#[test]
fn a_no_init_guard_on_part_of_an_element_keeps_the_rest() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], words) = (queues(), counting([2]));
        gpu.fill(&words, u32::from_ne_bytes([7; 4]))?;
        let bytes = words.reinterpret::<u8, 1>(8)?;
        bytes.slice(3..5)?.host_write_no_init()?.fill(1);
        assert_eq!(bytes.to_vec()?, [7, 7, 7, 1, 1, 7, 7, 7]);
        Ok(())
    });
}

#[test]
fn a_no_init_guard_clears_a_failure() {
    with(one(Gpu::cuda()), || {
        let ([_, cpu], data) = (queues(), counting([4]));
        let task = cpu.host_task(data.read_write(), |_| counting([1]).slice(0..2).map(drop))?;
        assert!(task.wait().is_err() && data.host_write().is_err());
        data.slice(0..2)?.host_write_no_init()?.fill(5);
        assert_eq!(data.slice(0..2)?.to_vec()?, [5, 5]);
        assert!(data.slice(2..4)?.to_vec().is_err());
        Ok(())
    });
}

#[test]
fn a_strided_window_moves_its_own_elements_in_the_longest_runs() {
    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        for (bounds, runs) in [
            ([1..3, 1..3, 2..5], either(vec![12; 4], vec![24; 2])),
            ([1..3, 1..3, 0..6], either(vec![48; 2], vec![96])),
            ([1..3, 0..5, 0..6], vec![240]),
        ] {
            let (data, copy) = (counting([4, 5, 6]), Buffer::<u32, 3>::zeroed([4, 5, 6])?);
            let (from, to) = (data.slice(bounds.clone())?, copy.slice(bounds)?);
            assert_eq!(calls_during(|| gpu.copy(&from, &to)).copies(Direction::ToDevice), runs);
            assert_eq!(calls_during(|| copy.to_vec()).copies(Direction::ToHost), runs);
            assert_eq!(to.to_vec()?, from.to_vec()?);
            assert_eq!(copy.to_vec()?.iter().filter(|&&x| x != 0).count(), to.len());
        }
        Ok(())
    });
}

#[test]
fn what_a_fill_or_copy_overwrites_does_not_move() {
    with(three_gpus(), || {
        let ([first, second, _, cpu], data, source) = (queues(), counting([100]), counting([10]));
        first.fill(&data, 1)?;
        second.fill(&data, 2)?;
        cpu.fill(&data, 3)?;
        first.copy(&source, &data)?.wait()?;
        assert_eq!(traffic(&calls()), (40, 0));
        // The copy reached only the start of its destination.
        assert_eq!(data.slice(8..12)?.to_vec()?, [8, 9, 3, 3]);
        Ok(())
    });
}

#[test]
fn a_zeroed_buffer_is_zeroed_on_each_device() {
    with(three_gpus(), || {
        let zeros = Buffer::<u32, 2>::zeroed([10, 10])?;
        zeros.slice([0..1, 0..1])?.copy_from_slice(&[5])?;
        for queue in &queues::<4>()[..3] {
            let copy = counting([100]);
            assert_eq!(traffic_of(|| queue.copy(&zeros, &copy)?.wait()), (4, 0));
            assert_eq!(copy.to_vec()?, zeros.to_vec()?);
        }
        Ok(())
    });
}

#[test]
fn a_launch_moves_what_its_accessors_reach() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], input, output) = (queues(), counting([10]), counting([100]));
        let copy =
            kernel!([x = input.read(), y = output.each_mut().no_init()] |_i: Item| *y = x[0]);
        assert_eq!(traffic_of(|| gpu.parallel_for(30..50, copy)), (40, 0));
        assert_eq!(traffic_of(|| touch(&gpu, &output.slice(40..55)?)), (20, 0));
        assert_eq!(traffic_of(|| input.to_vec()), (0, 0));
        assert_eq!(traffic_of(|| output.to_vec()), (0, 100));
        Ok(())
    });
}

#[test]
fn data_between_gpus_goes_through_the_host_once() {
    with(three_gpus(), || {
        let ([first, second, amd, _], data) = (queues(), counting([100]));
        first.fill(&data, 7)?;
        let copies = [counting([100]), counting([100])];
        assert_eq!(traffic_of(|| second.copy(&data, &copies[0])?.wait()), (400, 400));
        assert_eq!(traffic_of(|| amd.copy(&data, &copies[1])?.wait()), (400, 0));
        assert_eq!(traffic_of(|| data.to_vec()), (0, 0));
        assert_eq!([copies[0].to_vec()?, copies[1].to_vec()?], [[7; 100]; 2]);
        Ok(())
    });
}

#[test]
fn transfers_larger_than_the_staging_memory_arrive_whole() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], range) = (queues(), [7, 500_003]);
        // The second has rows that straddle the chunks.
        for bounds in [[0..7, 0..500_003], [0..7, 1..500_000]] {
            let (data, copy) = (counting(range), Buffer::<u32, 2>::zeroed(range)?);
            let (from, to) = (data.slice(bounds.clone())?, copy.slice(bounds)?);
            let log = calls_during(|| gpu.copy(&from, &to).and_then(|_| to.to_vec()));
            assert_eq!(traffic(&log), (4 * to.len(), 4 * to.len()));
            assert!(log.copies(Direction::ToDevice).iter().all(|&bytes| 3 * bytes < 4 * to.len()));
            assert!(to.to_vec()? == from.to_vec()?);
        }
        Ok(())
    });
}

/// Fills a strided window of `before`s with `value`.
fn check_fill<T: DeviceCopy + PartialEq + Debug>(queue: &Queue, before: T, value: T) {
    let grid = Buffer::from_vec(vec![before; 4 * 13], [4, 13]).unwrap();
    queue.fill(&grid.slice([1..3, 1..12]).unwrap(), value).unwrap();
    let is_inside = |at| (1..3).contains(&(at / 13)) && (1..12).contains(&(at % 13));
    let expected = (0..4 * 13).map(|at| if is_inside(at) { value } else { before });
    assert_eq!(grid.to_vec().unwrap(), Vec::from_iter(expected));
}

#[test]
fn fills_take_elements_of_any_size() {
    with(three_gpus(), || {
        for queue in &queues::<4>() {
            check_fill(queue, 0u8, 1);
            check_fill(queue, 0u16, 0x0102);
            check_fill(queue, [0u8; 3], [1, 2, 3]);
            check_fill(queue, [0u16; 3], [1, 2, 3]);
            check_fill(queue, 0.0f64, 0.1);
            check_fill(queue, None, Some((1u8, u128::MAX - 1)));
            check_fill(queue, [0u32; 0], []);
        }
        Ok(())
    });
}

#[test]
fn short_elements_are_filled_and_zeroed_from_any_address_to_any_other() {
    fn check<T: Pod + PartialEq + Debug + From<u8>>(queue: &Queue, value: T) -> sycl::Result<()> {
        for (start, end) in (0..4).flat_map(|start| (start + 1..12).map(move |end| (start, end))) {
            let (filled, zeros) = (Buffer::from([T::from(1); 12]), Buffer::zeroed(12)?);
            let (window, ones) = (filled.slice(start..end)?, filled.to_vec()?);
            let with = |value| [&ones[..start], &vec![value; end - start], &ones[end..]].concat();
            queue.fill(&window, value)?;
            assert_eq!(filled.to_vec()?, with(value));
            queue.copy(&zeros.slice(start..end)?, &window)?;
            assert_eq!(filled.to_vec()?, with(T::from(0)));
        }
        Ok(())
    }
    with_liboffload(one(Gpu::amdgpu()), || {
        let [gpu, _] = queues();
        check(&gpu, 0xa7u8).and(check(&gpu, 0xa7b8u16))
    });
}

#[test]
fn over_aligned_elements_are_aligned_on_the_device() {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
    #[repr(align(4096))]
    struct Page(u32);

    with(one(Gpu::cuda()), || {
        let [gpu, _] = queues();
        // So many cannot all be aligned by luck.
        let pages = Vec::from_iter((0..8).map(|n| Buffer::from(vec![Page(n); 2])));
        let log =
            calls_during(|| pages.windows(2).try_for_each(|p| gpu.copy(&p[0], &p[1]).map(drop)));
        let copies = log.calls.iter().filter(|call| call.function == "olMemcpy");
        assert_eq!(Vec::from_iter(copies.map(|call| call.destination.unwrap() % 4096)), [0; 8]);
        assert_eq!(pages[7].to_vec()?, [Page(0); 2]);
        Ok(())
    });
}

#[test]
fn empty_buffers_need_no_driver() {
    with(one(Gpu::cuda()), || {
        let ([gpu, _], empty, other) = (queues(), counting([0]), counting([3, 0]));
        let log = calls_during(|| {
            gpu.fill(&empty, 1)?;
            gpu.copy(&empty, &other)?.wait()
        });
        assert!(log.calls.iter().all(|call| call.function == "olGetQueueInfo"), "{log:?}");
        assert_eq!((empty.to_vec()?, other.to_vec()?), (vec![], vec![]));
        Ok(())
    });
}

#[test]
fn queues_of_one_nvidia_gpu_wait_for_each_other_on_the_device() {
    with(one(Gpu::cuda()).polls(20), || {
        let ([first, _], data, copy) = (queues(), counting([4]), counting([4]));
        let second = Queue::with_device(first.device())?;
        first.fill(&data, 7)?;
        assert_eq!(calls_during(|| second.copy(&data, &copy)).count("olWaitEvents"), 1);
        assert_eq!(copy.to_vec()?, [7; 4]);
        Ok(())
    });
}

#[test]
fn threads_share_a_large_transfer_and_any_ones_failure_fails_it() {
    with(one(Gpu::cuda()).fail(on_demand("olMemcpy", 5)), || {
        // No chunk starts like another.
        let pattern = Vec::from_iter(0..4099u32).repeat(1500);
        let ([gpu, _], data) = (queues(), Buffer::from(pattern.clone()));
        let copy = Buffer::<u32>::zeroed(pattern.len())?;
        assert_error(failing(|| gpu.copy(&data, &copy)), Errc::Runtime, &["a transfer"]);
        let log = calls_during(|| gpu.copy(&data, &copy).and_then(|_| copy.host_read()));
        assert_eq!(traffic(&log), (4 * pattern.len(), 4 * pattern.len()));
        assert!(*copy.host_read()? == *pattern);
        Ok(())
    });
}
