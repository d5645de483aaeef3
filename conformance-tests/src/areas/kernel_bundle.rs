//! Kernel bundles (4.11).

use crate::support::*;

#[sycl::kernel]
pub(super) fn times<const N: usize>(_: Item, x: &mut usize) {
    *x *= N;
}

#[sycl::kernel(device_has(Aspect::Custom))]
fn needs_custom(_: Item) {}

#[sycl::kernel(reqd_work_group_size(1 << 20))]
fn too_wide(_: NdItem) {}

#[sycl::kernel(reqd_sub_group_size(128))]
fn odd_sub_groups(_: NdItem) {}

fn two_ids() -> [KernelId; 2] {
    let x = numbered([1]);
    [KernelId::of(&times::<2>(x.each_mut())), KernelId::of(&times::<3>(x.each_mut()))]
}

/// 4.11.7, 4.11.11 (KB1, KB2): every way to an executable gives one that runs; duplicates collapse.
#[apply(case)]
fn every_state_leads_to_a_launch(queue: &Queue) -> Outcome {
    let (context, twice) = (queue.context(), [queue.device().clone(), queue.device().clone()]);
    let [a, b] = two_ids();
    assert_ne!(a, b);
    let input = |ids: &[KernelId]| KernelBundle::input(context, &twice, ids);
    assert!(input(&[])?.is_empty());
    for bundle in [
        KernelBundle::executable(context, &twice, &[a, b, a])?,
        KernelBundle::join(&[input(&[a])?, input(&[a, b])?])?.build(&twice)?,
        KernelBundle::link(
            &[input(&[a])?.compile(&twice)?, input(&[b])?.compile(&twice)?],
            &twice,
        )?,
    ] {
        assert_eq!((bundle.kernel_ids(), bundle.devices()), (&[a, b][..], &twice[..1]));
        assert_eq!((bundle.context(), bundle.kernel(b)?.id()), (context, b));
        assert_same_handle(&bundle, &bundle.clone());
        let data = numbered([5]);
        let kernel = times::<3>(data.each_mut());
        queue.submit(|h| h.use_kernel_bundle(&bundle).map(|()| h.parallel_for(5, kernel)))?;
        expect(&data, [0, 3, 6, 9, 12])?;
    }
    Ok(())
}

/// 4.11.7, 4.11.10 to 4.11.12 (KB2, KB3): devices and contexts must agree.
#[apply(case)]
fn mismatches_are_invalid(queue: &Queue) -> Outcome {
    let (own, [a, b]) = ([queue.device().clone()], two_ids());
    let here = KernelBundle::input(queue.context(), &own, &[a])?;
    let there = KernelBundle::input(&Context::new(&own)?, &own, &[a])?;
    refused(KernelBundle::input(queue.context(), &[], &[a]), Errc::Invalid);
    refused(here.build(&[]), Errc::Invalid);
    refused(KernelBundle::link(&[], &own), Errc::Invalid);
    refused(here.build(&own)?.kernel(b), Errc::Invalid);
    let objects = [here.compile(&own)?, there.compile(&own)?];
    assert_mentions(&refused(KernelBundle::link(&objects, &own), Errc::Invalid), "contexts");
    assert_mentions(&refused(KernelBundle::join(&objects), Errc::Invalid), "contexts");
    for part in own[0].create_sub_devices(sycl::Partition::ByCounts(&[1])).unwrap_or_default() {
        let part = [part];
        refused(here.build(&part), Errc::Invalid);
        refused(KernelBundle::input(&Context::new(&part)?, &own, &[a]), Errc::Invalid);
        let narrow = KernelBundle::input(queue.context(), &part, &[a])?;
        assert_mentions(
            &refused(KernelBundle::join(&[here.clone(), narrow]), Errc::Invalid),
            "devices",
        );
    }
    Ok(())
}

/// 4.9.4.4 (KB4): a bound bundle is of the queue's context, and has the kernel.
#[apply(case)]
fn a_bound_bundle_must_fit(queue: &Queue) -> Outcome {
    let (own, [a, b], data) = ([queue.device().clone()], two_ids(), numbered([3]));
    let foreign = KernelBundle::executable(&Context::new(&own)?, &own, &[a])?;
    let lacking = KernelBundle::executable(queue.context(), &own, &[b])?;
    for (bundle, code) in [(foreign, Errc::Invalid), (lacking, Errc::KernelNotSupported)] {
        let kernel = times::<2>(data.each_mut());
        let result =
            queue.submit(|h| h.use_kernel_bundle(&bundle).map(|()| h.parallel_for(3, kernel)));
        assert_mentions(&refused(result, code), "bundle");
    }
    expect(&data, 0..3)
}

/// 4.11.9 (KB2, KB5): a kernel that asks too much is incompatible, and no bundle takes it.
#[apply(case)]
fn incompatible_kernels(queue: &Queue) -> Outcome {
    assert!(two_ids()[0].is_compatible(queue.device()));
    for id in
        [KernelId::of(&needs_custom()), KernelId::of(&too_wide()), KernelId::of(&odd_sub_groups())]
    {
        assert!(!id.is_compatible(queue.device()));
        let bundle = KernelBundle::executable(queue.context(), &[queue.device().clone()], &[id]);
        assert_mentions(&refused(bundle, Errc::Invalid), id.name());
    }
    Ok(())
}
