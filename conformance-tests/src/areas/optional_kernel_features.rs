//! Required and hinted sizes, and required aspects (5.7, 5.8.1).

use crate::support::*;

#[sycl::kernel(reqd_work_group_size(X))]
fn line<const X: usize>(it: NdItem, local: &mut usize) {
    *local = it.local_linear_id();
}

#[sycl::kernel(reqd_work_group_size(Z, Y, X))]
fn block<const Z: usize, const Y: usize, const X: usize>(it: NdItem<3>, local: &mut usize) {
    *local = it.local_linear_id();
}

/// 5.8.1 (K2): a launch of the required size runs, and any other is an `NdRange` error.
#[apply(case)]
fn the_launch_must_match(queue: &Queue) -> Outcome {
    let out = numbered([96]);
    let kernel = line::<48>(out.each_mut());
    assert_eq!(queue.device().max_work_group_size(&kernel)?, 48);
    for local in [1, 24, 96] {
        let text = refused(queue.parallel_for(NdRange::new(96, local), &kernel), Errc::NdRange);
        assert_mentions(&text, "[48]");
    }
    queue.parallel_for(NdRange::new(96, 48), &kernel)?;
    expect(&out, (0..96).map(|id| id % 48))
}

/// C.7.7 (K1, K7): the sizes are in the range's order, so no permutation of them matches.
#[apply(case)]
fn sizes_are_in_range_order(queue: &Queue) -> Outcome {
    let out = numbered([8 * 8 * 8]);
    let kernel = block::<2, 4, 8>(out.each_mut());
    for local in [[8, 4, 2], [2, 8, 4], [4, 2, 8], [4, 8, 2], [8, 2, 4], [4, 4, 4]] {
        refused(queue.parallel_for(NdRange::new([8; 3], local), &kernel), Errc::NdRange);
    }
    queue.parallel_for(NdRange::new([8; 3], [2, 4, 8]), &kernel)?;
    expect(&out, ids([8; 3]).map(|[z, y, x]| rank([z % 2, y % 4, x], [2, 4, 8])))
}

/// C.7.7 (K1, K7): each dimension is judged by its own limit. On CUDA only the first is below 128.
#[apply(case)]
fn each_dimension_has_its_own_limit(queue: &Queue) -> Outcome {
    let limits = queue.device().get_info::<info::device::MaxWorkItemSizes<3>>()?;
    let outs = [(); 3].map(|()| filled([128], 0));
    let whole = |local: [usize; 3]| NdRange::new(local, local);
    let results = [
        queue.parallel_for(whole([128, 1, 1]), block::<128, 1, 1>(outs[0].each_mut())),
        queue.parallel_for(whole([1, 128, 1]), block::<1, 128, 1>(outs[1].each_mut())),
        queue.parallel_for(whole([1, 1, 128]), block::<1, 1, 128>(outs[2].each_mut())),
    ];
    for (d, result) in results.into_iter().enumerate() {
        if limits[d] >= 128 {
            result?;
            expect(&outs[d], 0..128)?;
        } else {
            refused(result, Errc::KernelNotSupported);
        }
    }
    Ok(())
}

/// 5.8.1 (K1, K2): a size that the device cannot meet is `KernelNotSupported`, even if the launch also
/// differs. Such kernels compile, and harm no other.
#[apply(case)]
fn impossible_sizes_are_not_supported(queue: &Queue) -> Outcome {
    fn check<const D: usize>(
        queue: &Queue,
        size: [usize; D],
        kernel: impl Kernel<Space = NdRange<D>>,
    ) {
        for local in [size, [1; D]] {
            refused(
                queue.parallel_for(NdRange::new(local, local), &kernel),
                Errc::KernelNotSupported,
            );
        }
        refused(queue.device().max_work_group_size(&kernel), Errc::KernelNotSupported);
    }
    let out = filled([4], 9);
    check(queue, [1 << 20], line::<{ 1 << 20 }>(out.each_mut()));
    // Cut to 32 bits, this one would be a legal 4.
    check(queue, [(1 << 32) + 4], line::<{ (1 << 32) + 4 }>(out.each_mut()));
    check(queue, [usize::MAX], line::<{ usize::MAX }>(out.each_mut()));
    // Only the product is too large; the second's also overflows.
    check(queue, [64; 3], block::<64, 64, 64>(out.each_mut()));
    check(queue, [1 << 32, 1 << 32, 1], block::<{ 1 << 32 }, { 1 << 32 }, 1>(out.each_mut()));
    queue.parallel_for(NdRange::new(4, 4), line::<4>(out.each_mut()))?;
    expect(&out, 0..4)
}

/// 5.8.1 (K1): the device's own limit can be required.
#[apply(case)]
fn a_full_group_can_be_required(queue: &Queue) -> Outcome {
    let most = queue.device().get_info::<info::device::MaxWorkGroupSize>()?;
    require(most >= 1024, "the device's groups are smaller")?;
    let out = filled([2048], 0);
    queue.parallel_for(NdRange::new(2048, 1024), line::<1024>(out.each_mut()))?;
    expect(&out, (0..2048).map(|id| id % 1024))
}

/// 5.8.1 (K2): a plain range takes the required size, and need not be a multiple of it.
#[apply(case)]
fn plain_ranges_take_the_required_size(queue: &Queue) -> Outcome {
    let data = numbered([11, 23]);
    let bump = kernel!(#[reqd_work_group_size(3, 5)] [x = data.each_mut()] |_: Item<2>| *x += 1);
    queue.parallel_for(data.range(), bump)?;
    let huge = kernel!(#[reqd_work_group_size(999, 999)] [x = data.each_mut()] |_: Item<2>| *x = 0);
    refused(queue.parallel_for(data.range(), huge), Errc::KernelNotSupported);
    expect(&data, 1..=11 * 23)
}

/// 5.8.1 (K3): a hint is never an error: not for another size, and not if it is impossible.
#[apply(case)]
fn hints_are_only_hints(queue: &Queue) -> Outcome {
    #[sycl::kernel(work_group_size_hint(N))]
    fn plain<const N: usize>(_: Item, x: &mut usize) {
        *x += 1;
    }
    let data = numbered([512]);
    queue.parallel_for(512, plain::<7>(data.each_mut()))?;
    queue.parallel_for(512, plain::<{ usize::MAX }>(data.each_mut()))?;
    let grouped = kernel!(#[work_group_size_hint(16)] [x = data.each_mut()] |it: NdItem| {
        *x += it.local_range()[0];
    });
    for local in [4, 16, 256] {
        queue.parallel_for(NdRange::new(512, local), &grouped)?;
    }
    expect(&data, (0..512).map(|x| x + 2 + 4 + 16 + 256))
}

/// 5.8.1 (K4): no device has sub-groups of 3. That is found before the launch's own mistake.
#[apply(case)]
fn an_impossible_sub_group_size_is_not_supported(queue: &Queue) -> Outcome {
    let data = numbered([6]);
    let odd = kernel!(#[reqd_sub_group_size(3)] [x = data.each_mut()] |_: NdItem| *x = 9);
    for local in [3, 4] {
        let result = queue.parallel_for(NdRange::new(6, local), &odd);
        assert_mentions(&refused(result, Errc::KernelNotSupported), "reqd_sub_group_size");
    }
    expect(&data, 0..6)
}

/// 5.8.1 (K5): every aspect that `device_has` names is needed, though the kernel uses none.
#[apply(case)]
fn device_has_names_what_is_needed(queue: &Queue) -> Outcome {
    #[sycl::kernel(device_has(Aspect::Cpu))]
    fn for_cpus(_: Item, x: &mut usize) {
        *x += 10;
    }
    #[sycl::kernel(device_has(Aspect::Fp64, Aspect::Gpu))]
    fn for_gpus(_: Item, x: &mut usize) {
        *x += 100;
    }
    let (data, mut added) = (numbered([4]), 0);
    let on_cpu = queue.parallel_for(4, for_cpus(data.each_mut()));
    let on_gpu = queue.parallel_for(4, for_gpus(data.each_mut()));
    for (result, aspects, step) in
        [(on_cpu, &[Aspect::Cpu][..], 10), (on_gpu, &[Aspect::Fp64, Aspect::Gpu], 100)]
    {
        match aspects.iter().find(|&&aspect| !queue.device().has(aspect)) {
            Some(absent) => {
                assert_mentions(&refused(result, Errc::KernelNotSupported), &format!("`{absent}`"));
            }
            None => added += result.map(|_| step)?,
        }
    }
    expect(&data, added..added + 4)
}

/// 5.7 (K6): a device that has the aspects runs doubles and 64-bit atomics, in a callee too.
#[apply(case)]
fn optional_features_run_with_their_aspects(queue: &Queue) -> Outcome {
    #[inline(never)]
    fn deposit(sum: Shared<f64>, amount: f64) {
        sum.atomic(0).fetch_add(amount, Relaxed);
    }
    let has_both = queue.device().has(Aspect::Fp64) && queue.device().has(Aspect::Atomic64);
    require(has_both, "the device lacks doubles or 64-bit atomics")?;
    let sum = filled([1], 1e15);
    queue.parallel_for(9, kernel!([sum = sum.read_write()] |_: Item| deposit(sum, 0.25)))?;
    expect(&sum, [1e15 + 2.25])
}
