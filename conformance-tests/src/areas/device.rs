//! Devices (4.6.4).

use sycl::info::device::{
    AddressBits, Aspects, DeviceType, DriverVersion, LocalMemSize, MaxComputeUnits,
    MaxMemAllocSize, MaxParameterSize, MaxWorkGroupSize, MaxWorkItemDimensions, MaxWorkItemSizes,
    Name,
};

use crate::support::*;

/// 4.5.2: handles to one device are equal, and its backend and index name no other.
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

/// 4.6.4.5: the type, the aspects and the shortcuts agree.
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

/// 4.6.4.4: the minima.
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

/// 4.6.4.4, C.7.7: the limit of the last dimension is the same in any number of dimensions.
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

/// 4.6.4.4: the descriptors that are text.
#[apply(case)]
fn info_is_clean_text(queue: &Queue) -> Outcome {
    for text in [queue.device().get_info::<Name>()?, queue.device().get_info::<DriverVersion>()?] {
        assert!(!text.is_empty() && !text.contains('\0'), "{text:?}");
    }
    Ok(())
}
