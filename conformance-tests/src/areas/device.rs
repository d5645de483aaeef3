//! Devices (4.6.4).

use sycl::Partition::{ByCounts, Equally};
use sycl::info::device::{
    AddressBits, Aspects, DeviceType, DriverVersion, LocalMemSize, MaxComputeUnits,
    MaxMemAllocSize, MaxParameterSize, MaxWorkGroupSize, MaxWorkItemDimensions, MaxWorkItemSizes,
    Name,
};

use crate::support::*;

/// 4.5.2 (P1): handles to one device are equal, and its backend and index name no other.
#[apply(case)]
fn a_device_is_listed_once(queue: &Queue) -> Outcome {
    let device = queue.device();
    let mut namesakes = Device::all()?;
    namesakes
        .retain(|other| (other.backend(), other.index()) == (device.backend(), device.index()));
    assert_eq!(namesakes.len(), 1);
    assert_same_handle(&namesakes[0], device);
    assert_eq!(device.get_info::<info::device::Platform>()?, device.platform());
    Ok(())
}

/// 4.6.4.5 (P8): the type, the aspects and the shortcuts agree.
#[apply(case)]
fn the_type_matches_the_aspects(queue: &Queue) -> Outcome {
    let device = queue.device();
    let (kind, aspects) = (device.get_info::<DeviceType>()?, device.get_info::<Aspects>()?);
    for (expected, aspect, shortcut) in [
        (sycl::DeviceType::Cpu, Aspect::Cpu, device.is_cpu()),
        (sycl::DeviceType::Gpu, Aspect::Gpu, device.is_gpu()),
        (sycl::DeviceType::Accelerator, Aspect::Accelerator, device.is_accelerator()),
    ] {
        assert_eq!(
            [aspects.contains(&aspect), device.has(aspect), shortcut],
            [kind == expected; 3]
        );
    }
    assert!(!device.has(Aspect::OnlineLinker) || device.has(Aspect::OnlineCompiler));
    Ok(())
}

/// 4.6.4.4 (P9): the minima.
#[apply(case)]
fn limits_meet_the_minima(queue: &Queue) -> Outcome {
    let device = queue.device();
    assert_eq!(device.get_info::<MaxWorkItemDimensions>()?, 3);
    assert_eq!(device.get_info::<AddressBits>()?, 64);
    assert!(device.get_info::<LocalMemSize>()? >= 32 << 10);
    assert!(device.get_info::<MaxParameterSize>()? >= 1024);
    assert!(device.get_info::<MaxComputeUnits>()? >= 1);
    assert!(device.get_info::<MaxWorkGroupSize>()? >= 1);
    assert!(device.get_info::<MaxMemAllocSize>()? >= 128 << 20);
    Ok(())
}

/// 4.6.4.4, C.7.7 (P9): the limit of the last dimension is the same in any number of dimensions.
#[apply(case)]
fn item_sizes_line_up_from_the_last_dimension(queue: &Queue) -> Outcome {
    let device = queue.device();
    let [z, y, x] = device.get_info::<MaxWorkItemSizes<3>>()?.into();
    assert!(z >= 1 && y >= 1 && x >= 1);
    assert_eq!(device.get_info::<MaxWorkItemSizes<2>>()?, [y, x]);
    assert_eq!(device.get_info::<MaxWorkItemSizes<1>>()?, [x]);
    if device.backend() == Backend::Cuda {
        assert_eq!([z, y, x], [64, 1024, 1024]);
    }
    Ok(())
}

/// 4.6.4.4 (P13): the descriptors that are text.
#[apply(case)]
fn info_is_clean_text(queue: &Queue) -> Outcome {
    for text in [queue.device().get_info::<Name>()?, queue.device().get_info::<DriverVersion>()?] {
        assert!(!text.is_empty() && !text.contains('\0'), "{text:?}");
    }
    Ok(())
}

/// 4.6.3.3, 4.6.4.4 (P10, P11, P13): the capabilities meet the minima, and contexts agree.
#[apply(case)]
fn capabilities_meet_the_minima(queue: &Queue) -> Outcome {
    use sycl::FpConfig::{Denorm, Fma, InfNan, RoundToNearest};
    use sycl::info::{context, device as about};
    let (device, context) = (queue.device(), Context::new(&[queue.device().clone()])?);
    for config in
        [device.get_info::<about::SingleFpConfig>()?, device.get_info::<about::DoubleFpConfig>()?]
    {
        assert!([Denorm, Fma, InfNan, RoundToNearest].iter().all(|it| config.contains(it)));
    }
    assert_eq!(device.get_info::<about::HalfFpConfig>()?.is_empty(), !device.has(Aspect::Fp16));
    let widths = [
        device.get_info::<about::NativeVectorWidthDouble>()?,
        device.get_info::<about::NativeVectorWidthChar>()?,
    ];
    assert!(widths[0] >= 1 && widths.is_sorted());
    let orders = [Relaxed, Acquire, Release, AcqRel, SeqCst];
    assert_eq!(device.get_info::<about::AtomicMemoryOrderCapabilities>()?, orders);
    assert_eq!(context.get_info::<context::AtomicFenceOrderCapabilities>()?, orders);
    let scopes = device.get_info::<about::AtomicFenceScopeCapabilities>()?;
    assert!(scopes.starts_with(&[
        MemoryScope::WorkItem,
        MemoryScope::SubGroup,
        MemoryScope::WorkGroup
    ]));
    assert_eq!(context.get_info::<context::AtomicMemoryScopeCapabilities>()?, scopes);
    let sizes = device.get_info::<about::SubGroupSizes>()?;
    let most = device.get_info::<about::MaxNumSubGroups>()? as usize;
    assert!(sizes.is_sorted() && most * sizes[0] == device.get_info::<MaxWorkGroupSize>()?);
    let bits = device.get_info::<about::MemBaseAddrAlign>()? as usize;
    assert!(
        bits >= 512 && Usm::<u8>::device(1, queue)?.address().as_ptr().addr() % (bits / 8) == 0
    );
    Ok(())
}

/// 4.6.4.2 (P12): what cannot be divided, or not so, is refused.
#[apply(case)]
fn impossible_partitions_are_refused(queue: &Queue) -> Outcome {
    let device = queue.device();
    let units = device.get_info::<MaxComputeUnits>()?;
    let (most, code) = if device.backend() == Backend::NativeCpu {
        (units, Errc::Invalid)
    } else {
        (0, Errc::FeatureNotSupported)
    };
    assert_eq!(device.get_info::<info::device::PartitionMaxSubDevices>()?, most);
    for how in [
        Equally(0),
        Equally(units + 1),
        ByCounts(&[]),
        ByCounts(&[1, 0]),
        ByCounts(&[units, 1]),
        ByCounts(&[u32::MAX, 2]),
    ] {
        refused(device.create_sub_devices(how), code);
    }
    refused(device.get_info::<info::device::ParentDevice>(), Errc::Invalid);
    Ok(())
}

/// 4.6.4.2, 4.6.5.1 (P12, Q2): sub-devices nest, run kernels and reductions, and share buffers.
#[apply(case)]
fn sub_devices_run_kernels(queue: &Queue) -> Outcome {
    require(queue.device().backend() == Backend::NativeCpu, "the device cannot be divided")?;
    let (whole, units) = (queue.device(), queue.device().get_info::<MaxComputeUnits>()?);
    let cores = whole.create_sub_devices(Equally(1))?;
    assert_eq!(std::collections::HashSet::<_>::from_iter(&cores).len(), units as usize);
    let part = whole.create_sub_devices(ByCounts(&[units.min(2)]))?.remove(0);
    let nested = part.create_sub_devices(Equally(1))?.pop().unwrap();
    assert_eq!(nested.get_info::<info::device::ParentDevice>()?, part);
    assert_eq!(nested.get_info::<MaxComputeUnits>()?, 1);
    let within = Queue::builder().context(&Context::new(std::slice::from_ref(&part))?);
    within.clone().device(&nested).build()?;
    refused(within.device(whole).build(), Errc::Invalid);

    let (data, sum) = (numbered([1000]), numbered([1]));
    for device in [&cores[0], &nested, &part, whole] {
        let queue = Queue::with_device(device)?;
        add(&queue, &data, 1)?;
        let total = kernel!([x = data.read(), sum = reduction(&sum, Plus)] |i: Item| *sum += x[i]);
        queue.parallel_for(1000, total)?;
    }
    expect(&sum, [(1..=4).flat_map(|step| step..1000 + step).sum()])
}
