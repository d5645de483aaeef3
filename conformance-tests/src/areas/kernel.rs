//! The largest work-group for a kernel on a device (4.11.13).

use std::thread;

use super::local_accessor::{check_sweep, sweep};
use crate::support::*;

/// The answer for [`sweep`] with this much local memory, which must be within the device's limit.
fn largest_group(device: &Device, bytes: usize) -> Outcome<usize> {
    let kernel = sweep(Local::new(bytes / 4), numbered([1]).each_mut());
    let size = device.max_work_group_size(&kernel)?;
    assert!((1..=device.get_info::<info::device::MaxWorkGroupSize>()?).contains(&size), "{size}");
    Ok(size)
}

/// 4.11.13 (KB6): the answer never exceeds the device's limit, and a launch of that size works.
#[apply(case)]
fn the_largest_group_launches(queue: &Queue) -> Outcome {
    for bytes in [0, 4, 32 << 10] {
        check_sweep(queue, bytes, largest_group(queue.device(), bytes)?)?;
    }
    Ok(())
}

/// CUDA gives a kernel more than 48 KiB only on request, and answers zero until then.
#[apply(case)]
fn the_largest_group_launches_with_100_000_bytes(queue: &Queue) -> Outcome {
    let available = queue.device().get_info::<info::device::LocalMemSize>()?;
    require(available >= 100_000, "the device has less local memory")?;
    // A kernel of its own, so that no other test has made that request for it.
    let reverse = |data: &Buffer<usize>| {
        kernel!([x = data.each_mut(), scratch = Local::<usize>::new(12_500)] |it: NdItem| {
            scratch.set(12_499 - it.local_id()[0], *x);
            it.barrier();
            *x = scratch.get(12_500 - it.local_range()[0] + it.local_id()[0]);
        })
    };
    let size = queue.device().max_work_group_size(&reverse(&numbered([1])))?;
    assert!(size >= 32, "{size}");
    let data = numbered([size]);
    queue.parallel_for(NdRange::new(size, size), reverse(&data))?;
    expect(&data, (0..size).rev())
}

/// The query does not depend on what the asking thread has done with the device before.
#[apply(case)]
fn a_fresh_thread_gets_the_same_answer(queue: &Queue) -> Outcome {
    for bytes in [0, 4096] {
        let device = queue.device().clone();
        let elsewhere = || thread::scope(|s| s.spawn(|| largest_group(&device, bytes)).join());
        let (before, here) = (elsewhere().unwrap()?, largest_group(&device, bytes)?);
        assert_eq!([before, elsewhere().unwrap()?], [here; 2]);
    }
    Ok(())
}

/// Asking about more local memory than there is fails as the launch would.
#[apply(case)]
fn too_much_local_memory_is_an_error(queue: &Queue) -> Outcome {
    let available = queue.device().get_info::<info::device::LocalMemSize>()? as usize;
    let kernel = sweep(Local::new(available / 4 + 1), numbered([1]).each_mut());
    refused(queue.device().max_work_group_size(&kernel), Errc::MemoryAllocation);
    Ok(())
}

/// Keeps 64 values of 64 bits live at once, which is too many registers for a full group.
fn churn(seed: usize, rounds: usize) -> usize {
    let mut state: [usize; 64] = std::array::from_fn(|at| seed + at);
    for _ in 0..rounds {
        for at in 0..64 {
            state[at] = state[at].wrapping_mul(state[(at + 23) % 64] | 1).rotate_left(7);
        }
    }
    state.iter().fold(0, |all, word| all ^ word)
}

/// The answer heeds the kernel's registers, and so does a plain range's choice of group.
#[apply(case)]
fn a_kernel_with_many_registers_launches(queue: &Queue) -> Outcome {
    let data = numbered([2048]);
    let grouped =
        kernel!([rounds = 3usize, x = data.each_mut()] |_: NdItem| *x = churn(*x, rounds));
    let size = queue.device().max_work_group_size(&grouped)?;
    queue.parallel_for(NdRange::new(size, size), grouped)?;
    let plain = kernel!([rounds = 3usize, x = data.each_mut()] |_: Item| *x = churn(*x, rounds));
    queue.parallel_for(size..2048, plain)?;
    expect(&data, (0..2048).map(|seed| churn(seed, 3)))
}

/// Any name that Rust allows makes a name that every target allows.
#[apply(case)]
fn unusual_names(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn _2d(_: Item, element: &mut usize) {
        *element += 2;
    }
    #[sycl::kernel]
    fn änderung(_: Item, element: &mut usize) {
        *element *= 3;
    }
    let data = numbered([2]);
    queue.parallel_for(2, _2d(data.each_mut()))?;
    queue.parallel_for(2, änderung(data.each_mut()))?;
    expect(&data, [6, 9])
}

/// 4.11.13 (KB6, KB7): a kernel reports its options, or zeros, for its context's devices only.
#[apply(case)]
fn queries_report_the_options(queue: &Queue) -> Outcome {
    use sycl::info::kernel_device_specific::*;
    #[sycl::kernel(reqd_work_group_size(3, 32), reqd_sub_group_size(32))]
    fn sized(_: NdItem<2>) {}
    let (device, plain) =
        (queue.device(), super::kernel_bundle::times::<2>(numbered([1]).each_mut()));
    require(
        device.get_info::<info::device::SubGroupSizes>()?.contains(&32),
        "no sub-groups of 32",
    )?;
    let ids = [KernelId::of(&plain), KernelId::of(&sized())];
    let bundle = KernelBundle::executable(queue.context(), std::slice::from_ref(device), &ids)?;
    let expected = [(device.max_work_group_size(&plain)?, [0; 3], 0), (96, [3, 32, 1], 32)];
    for (id, (size, required, lanes)) in ids.into_iter().zip(expected) {
        let kernel = bundle.kernel(id)?;
        assert_eq!(kernel.get_info::<WorkGroupSize>(device)?, size);
        assert_eq!(kernel.get_info::<CompileWorkGroupSize>(device)?, required);
        assert_eq!(kernel.get_info::<CompileSubGroupSize>(device)?, lanes);
        assert!((1..=size).contains(&kernel.get_info::<PreferredWorkGroupSizeMultiple>(device)?));
        let full = kernel.get_info::<MaxSubGroupSize>(device)? as usize;
        assert_eq!(kernel.get_info::<MaxNumSubGroups>(device)? as usize, size.div_ceil(full));
        for stranger in Device::all()?.iter().filter(|it| it.platform() != device.platform()) {
            refused(kernel.get_info::<WorkGroupSize>(stranger), Errc::Invalid);
        }
    }
    Ok(())
}

/// 4.11.13: a plain range gets groups that suit the kernel, even where a whole group shares one stack.
#[apply(case)]
fn a_plain_range_has_room_for_large_variables(queue: &Queue) -> Outcome {
    const WORDS: usize = 5120;
    let (picks, out) = (numbered([600]), filled([600], 0));
    let pick = kernel!([picks = picks.read(), out = out.each_mut()] |i: Item| {
        let mut words = [0; WORDS];
        for at in 0..WORDS {
            words[(at + picks[i]) % WORDS] = at;
        }
        *out = words[3 * picks[i]];
    });
    queue.parallel_for(600, pick)?;
    expect(&out, (0..600).map(|i| 2 * i))
}
