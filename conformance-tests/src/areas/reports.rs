//! Bugs that were reported against other runtimes, with their inputs adapted to this one.

use std::sync::OnceLock;

use crate::program::{program, run_on, run_selecting};
use crate::support::*;

/// An empty range divided by zero. <https://github.com/AdaptiveCpp/AdaptiveCpp/issues/1764>
#[apply(case)]
fn empty_ranges_between_dependent_kernels(queue: &Queue) -> Outcome {
    let data = numbered([4]);
    let guard = data.host_write()?;
    let first = add(queue, &data, 1)?;
    let empties = [
        queue.parallel_for(0, kernel!([x = data.read_write()] |_: Item| x.set(0, 99)))?,
        queue.parallel_for([4, 0], kernel!([x = data.read_write()] |_: Item<2>| x.set(0, 99)))?,
    ];
    queue.parallel_for(4, kernel!([x = data.each_mut()] |_: Item| *x *= 10))?;
    empties.iter().for_each(assert_held_up);
    drop(guard);
    empties.iter().try_for_each(Event::wait)?;
    assert!(first.is_complete());
    expect(&data, [10, 20, 30, 40])
}

/// Empty buffers failed when used. <https://github.com/intel/llvm/issues/123>
#[apply(case)]
fn empty_buffers(queue: &Queue) -> Outcome {
    let (a, b, length) = (Buffer::from(Vec::<f32>::new()), Buffer::zeroed([3, 0])?, filled([1], 9));
    queue.parallel_for(a.range(), kernel!([x = a.each_mut()] |_: Item| *x = 1.0))?;
    queue.single_task(kernel!([a = a.read(), length = length.each_mut()] || *length = a.len()))?;
    queue.fill(&a, 1.0)?;
    queue.copy(&a, &b)?.wait()?;
    assert!(a.host_read()?.is_empty() && b.host_write()?.is_empty());
    expect(&length, [0])
}

/// A local size of zero had no meaning. <https://github.com/KhronosGroup/SYCL-Docs/issues/993>
#[apply(case)]
fn zero_and_indivisible_local_sizes(queue: &Queue) -> Outcome {
    for (global, local) in [(8, 0), (10, 4)] {
        let launch = queue.parallel_for(NdRange::new(global, local), kernel!(|_: NdItem| ()));
        refused(launch, Errc::NdRange);
    }
    Ok(())
}

/// Ranges past `INT_MAX` hung or aborted. <https://github.com/intel/llvm/issues/4255>
#[apply(case)]
fn ranges_past_int_max(queue: &Queue) -> Outcome {
    require(!is_checking(queue), "the checking device would take minutes")?;
    for size in [1 << 31, 5_000_000_000usize] {
        let tally = filled([2], 0);
        long_launch::sample_ids(queue, size, size - 1000, &tally)?;
        expect(&tally, [(size - 1000).div_ceil(1 << 20) + 1000, size - 1])?;
        let (count, largest) = (Buffer::from([0]), Buffer::from([0]));
        long_launch::count_ids(queue, size, &count, &largest)?;
        expect(&count, [size as u64])?;
        expect(&largest, [size - 1])?;
    }
    Ok(())
}

/// Rounding a prime extent ran extra work-items. <https://github.com/intel/llvm/issues/10051>
#[apply(case)]
fn a_rounded_range_stays_hidden(queue: &Queue) -> Outcome {
    let tally = filled([4], 0);
    let count = kernel!([tally = tally.read_write()] |i: Item<2>| {
        tally.atomic(0).fetch_add(1, Relaxed);
        tally.atomic(1).fetch_max(i.range()[0], Relaxed);
        tally.atomic(2).fetch_max(i.range()[1], Relaxed);
        tally.atomic(3).fetch_max(i.id()[1], Relaxed);
    });
    queue.parallel_for([256, 5], count)?;
    expect(&tally, [1280, 256, 5, 4])
}

/// A required size was checked in the wrong order. <https://github.com/intel/llvm/issues/4224>
#[apply(case)]
fn the_order_of_a_required_size(queue: &Queue) -> Outcome {
    let out = numbered([16, 16]);
    let kernel = kernel!(#[reqd_work_group_size(4, 16)] [x = out.each_mut()] |it: NdItem<2>| {
        *x = it.local_linear_id();
    });
    queue.parallel_for(NdRange::new([16, 16], [4, 16]), &kernel)?;
    refused(queue.parallel_for(NdRange::new([16, 16], [16, 4]), &kernel), Errc::NdRange);
    expect(&out, (0..256).map(|id| id % 64))
}

/// Waiting while holding a host accessor hung. <https://github.com/intel/llvm/issues/5164>
#[apply(case)]
fn waiting_under_ones_own_guard(queue: &Queue) -> Outcome {
    let data = Buffer::from([0]);
    let guard = data.host_write()?;
    let event = queue.single_task(kernel!([x = data.each_mut()] || *x = 42))?;
    assert_mentions(&refused(event.wait(), Errc::Invalid), "guard");
    assert_mentions(&refused(queue.wait(), Errc::Invalid), "guard");
    drop(guard);
    event.wait()?;
    expect(&data, [42])
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Pod)]
#[repr(align(32))]
struct Wide([f64; 4]);

#[apply(program)]
fn keeps_statics() -> sycl::Result<()> {
    static FOR_GOOD: OnceLock<(Queue, Buffer<usize>)> = OnceLock::new();
    thread_local!(static FOR_THE_THREAD: OnceLock<(Queue, Buffer<usize>)> = const { OnceLock::new() });
    let busy = || -> sycl::Result<_> {
        let (queue, data) = (Queue::new()?, numbered([100_000]));
        add(&queue, &data, 1)?.wait()?;
        add(&queue, &data, 1)?;
        Ok((queue, data))
    };
    let [first, second] = [busy()?, busy()?];
    FOR_GOOD.get_or_init(|| first);
    FOR_THE_THREAD.with(|pair| _ = pair.get_or_init(|| second));
    Ok(())
}

/// A static buffer was freed after its device. <https://github.com/intel/llvm/issues/17450>
#[apply(case)]
fn statics_outlive_main(queue: &Queue) -> Outcome {
    for _ in 0..3 {
        let ending = run_on(queue, "keeps_statics");
        assert_eq!([ending.output, ending.errors], ["", ""]);
    }
    Ok(())
}

#[apply(program)]
fn lists_devices() -> sycl::Result<()> {
    Device::all()?.iter().for_each(|device| println!("{}:{}", device.backend(), device.index()));
    Ok(())
}

/// The device selector accepted nonsense. <https://github.com/intel/llvm/issues/12387>
#[apply(case)]
fn the_selector_is_strict(queue: &Queue) -> Outcome {
    for nonsense in ["*:acc", "xcuda:gpu", "cuda:"] {
        let ending = run_selecting("lists_devices", nonsense);
        assert!(!ending.has_succeeded);
        assert_mentions(&ending.errors, &format!("`{nonsense}`"));
    }
    let name = format!("{}:{}", queue.backend(), queue.device().index());
    let is_listed =
        |selector| run_selecting("lists_devices", selector).output.lines().any(|it| it == name);
    assert!(is_listed(""));
    assert_eq!(is_listed("*:*;!*:gpu"), !queue.device().is_gpu());
    Ok(())
}

/// Over-aligned arguments faulted. <https://github.com/Rust-GPU/rust-cuda/issues/387>
#[apply(case)]
fn over_aligned_arguments(queue: &Queue) -> Outcome {
    let (a, b, c) = (1u8, [u128::MAX - 1; 4], Wide([1.0, 2.0, 3.0, 4.0]));
    let out = Buffer::<(u8, [u128; 4], Wide)>::zeroed(1)?;
    queue.single_task(kernel!([a, b, c, out = out.each_mut()] || *out = (a, b, c)))?;
    expect(&out, [(a, b, c)])
}

/// A barrier was copied into both arms of a branch.
/// <https://github.com/rust-lang/rust/issues/137086>
#[apply(case)]
fn a_barrier_between_two_equal_tests(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn stage(it: NdItem, from: &[usize], to: Shared<usize>, #[local] tile: Tile<usize, 512>) {
        let (id, me) = (it.global_id()[0], it.local_id()[0]);
        if id < from.len() {
            tile.set(me, from[id]);
        }
        it.barrier();
        if id < from.len() {
            // Another work-item's element, so that the barrier matters.
            let other = (from.len() - (id - me)).min(512) - 1 - me;
            to.set(id - me + other, tile.get(other));
        }
    }
    let (from, to) = (numbered([1000]), filled([1000], 0));
    queue.parallel_for(NdRange::new(1024, 512), stage(from.read(), to.read_write()))?;
    expect(&to, 0..1000)
}

/// A second local allocation was misaligned. <https://github.com/intel/llvm/issues/5007>
///
/// Local memory lends no address, so a misaligned one shows only as the fault of a wide access.
#[apply(case)]
fn a_second_local_allocation_is_aligned(queue: &Queue) -> Outcome {
    let (value, out) = (Wide([1.0, 2.0, 3.0, 4.0]), filled([2], (0, Wide([0.0; 4]))));
    let (small, wide) = (Local::<i32>::new(1), Local::<Wide>::new(1));
    let kernel = kernel!([value, small, wide, out = out.each_mut()] |it: NdItem| {
        if it.local_id()[0] == 0 { small.set(0, -1) } else { wide.set(0, value) }
        it.barrier();
        *out = (small.get(0), wide.get(0));
    });
    queue.parallel_for(NdRange::new(2, 2), kernel)?;
    expect(&out, [(-1, value); 2])
}

/// A fill applied its offset twice. <https://github.com/AdaptiveCpp/AdaptiveCpp/issues/1110>
#[apply(case)]
fn a_ranged_fill(queue: &Queue) -> Outcome {
    let data = Buffer::from([0; 8]);
    queue.fill(&data.slice(2..3)?, 1)?;
    expect(&data, [0, 0, 1, 0, 0, 0, 0, 0])
}

/// As `mem::forget`, but it is no leak.
fn never_drop(event: Event) {
    static KEPT: std::sync::Mutex<Vec<Event>> = std::sync::Mutex::new(Vec::new());
    KEPT.lock().unwrap().push(event);
}

/// Changing host data raced with an upload. <https://github.com/chelsea0x3b/cudarc/issues/340>
#[apply(case)]
fn an_upload_does_not_race_with_the_host(queue: &Queue) -> Outcome {
    let (mut ones, data, copy) = (vec![1; 10_000], filled([10_000], 0), filled([10_000], 0));
    data.copy_from_slice(&ones)?;
    never_drop(queue.copy(&data, &copy)?);
    ones[9999] = 2;
    data.host_write()?[9999] = ones[9999];
    expect(&copy, vec![1; 10_000])
}

/// The same, from pinned memory, which is copied after submission has returned.
#[apply(case)]
fn a_pinned_upload_does_not_race_with_the_host(queue: &Queue) -> Outcome {
    require(queue.device().has(Aspect::UsmHostAllocations), "it has no host allocations")?;
    let pinned = Usm::from_slice(UsmKind::Host, &[1u32; 10_000], queue)?;
    let resident = Usm::<u32>::device(10_000, queue)?;
    never_drop(queue.copy(&pinned, &resident)?);
    pinned.host_write()?[9999] = 2;
    expect(&resident, [1; 10_000])
}

/// Casts to integers did not saturate. <https://github.com/Rust-GPU/rust-cuda/pull/287>
#[apply(case)]
fn casts_saturate(queue: &Queue) -> Outcome {
    let (x, y, out) = ([300.0, -1.0, f32::NAN], 1e40f64, filled([1], (1, 1, 1, 1)));
    queue.single_task(kernel!(
        [x, y, out = out.each_mut()] || {
            *out = (x[0] as u8, x[1] as u32, x[2] as i32, y as i128);
        }
    ))?;
    expect(&out, [(255, 0, 0, i128::MAX)])
}

/// Math called symbols that the device lacked.
/// <https://github.com/AdaptiveCpp/AdaptiveCpp/issues/1435>
#[apply(case)]
fn powi_is_on_the_device(queue: &Queue) -> Outcome {
    let data = Buffer::from([-2f64]);
    queue.single_task(kernel!([power = 3, x = data.each_mut()] || *x = x.powi(power)))?;
    expect(&data, [-8.0])
}

/// Math called symbols that the device lacked. <https://github.com/AdaptiveCpp/AdaptiveCpp/issues/2162>
#[apply(case)]
fn exp_and_sin_cos_are_on_the_device(queue: &Queue) -> Outcome {
    let values = Buffer::from([(1f64, (0.625f32, 0f32))]);
    queue.single_task(kernel!([x = values.each_mut()] || *x = (x.0.exp(), x.1.0.sin_cos())))?;
    let (e, (sine, cosine)) = values.host_read()?[0];
    assert!((e - std::f64::consts::E).abs() <= 3.0 * 2.0 * f64::EPSILON, "{e}");
    assert!((sine - 0.585_097_3).abs().max((cosine - 0.810_963_1).abs()) <= 2.0 * f32::EPSILON);
    Ok(())
}

/// A library's generic kernel was missing at launch. <https://github.com/NVlabs/cuda-oxide/issues/222>
#[apply(case)]
fn a_librarys_generic_kernel(queue: &Queue) -> Outcome {
    let [sum, product] = [(); 2].map(|()| Buffer::from([5]));
    long_launch::map(queue, &sum, DeviceFn::new(|x: i32| x + 1))?;
    long_launch::map(queue, &product, DeviceFn::new(|x: i32| x * 2))?;
    expect(&sum, [6])?;
    expect(&product, [10])
}

/// A dependency's non-inline function had no body. <https://github.com/rust-lang/rust/issues/38787>
#[apply(case)]
fn a_dependencys_non_inline_function(queue: &Queue) -> Outcome {
    let answer = Buffer::from([0]);
    queue.single_task(kernel!([answer = answer.each_mut()] || *answer = long_launch::answer()))?;
    expect(&answer, [42])
}

/// Long runs of small launches slowed down. <https://github.com/AdaptiveCpp/AdaptiveCpp/issues/879>
///
/// The benchmarks time them; this checks that none is lost or reordered.
#[apply(case)]
fn ten_thousand_launches_in_order(queue: &Queue) -> Outcome {
    let (queue, data) = (in_order(queue)?, numbered([1]));
    let step = |x: usize, n: usize| x.wrapping_mul(31).wrapping_add(n);
    for n in 0..10_000usize {
        queue.single_task(kernel!(
            [n, step = DeviceFn::new(step), x = data.each_mut()] || {
                *x = step(*x, n);
            }
        ))?;
    }
    queue.wait()?;
    expect(&data, [(0..10_000).fold(0, step)])
}
