//! Platforms (4.6.2).

use crate::support::*;

/// 4.6.2, 4.6.4 (P2): platforms, devices and their order are fixed for the process.
#[apply(case)]
fn the_list_is_fixed_and_grouped_by_backend(_: &Queue) -> Outcome {
    let platforms = Platform::all()?;
    assert_eq!(std::thread::spawn(Platform::all).join().unwrap()?, platforms);
    assert!(platforms.is_sorted_by_key(Platform::backend));
    assert!(platforms.iter().all(|platform| !platform.devices().is_empty()));
    assert_eq!(Device::all()?, Vec::from_iter(platforms.iter().flat_map(Platform::devices)));
    Ok(())
}

/// 4.5.2 (P1): handles to one platform are equal, and a device belongs to one.
#[apply(case)]
fn a_device_is_in_its_own_platform_only(queue: &Queue) -> Outcome {
    let device = queue.device();
    let mut owners = Platform::all()?;
    owners.retain(|platform| platform.devices().contains(device));
    assert_eq!(owners.len(), 1);
    assert_same_handle(&owners[0], &device.platform());
    assert_eq!(owners[0].backend(), device.backend());
    Ok(())
}

/// 4.6.2.2 (P3): a platform has an aspect if all its devices do.
#[apply(case)]
fn aspects_are_those_of_all_its_devices(queue: &Queue) -> Outcome {
    let platform = queue.device().platform();
    let aspects = |device: &Device| device.get_info::<info::device::Aspects>();
    let lists = platform.devices().iter().map(aspects).collect::<Result<Vec<_>, _>>()?;
    for aspect in [Aspect::Cpu, Aspect::Gpu, Aspect::Fp16, Aspect::Fp64, Aspect::Image] {
        assert_eq!(platform.has(aspect), lists.iter().all(|list| list.contains(&aspect)));
    }
    Ok(())
}

/// 4.6.2.4 (P13): the descriptors.
#[apply(case)]
fn info_is_clean_text(queue: &Queue) -> Outcome {
    let platform = queue.device().platform();
    for text in [
        platform.get_info::<info::platform::Name>()?,
        platform.get_info::<info::platform::Vendor>()?,
        platform.get_info::<info::platform::Version>()?,
    ] {
        assert!(!text.is_empty() && !text.contains('\0'), "{text:?}");
    }
    Ok(())
}
