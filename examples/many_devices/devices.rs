//! Chooses the devices that share the work.

use sycl::Partition;
use sycl::prelude::*;

/// Every device, or the halves of the CPU if that is all there is.
pub(crate) fn choose(every_backend: bool) -> sycl::Result<Vec<Device>> {
    let best = Device::select(default_selector)?;
    let all = Device::all()?;
    // A score of zero means that the program has no image for the device.
    let mut chosen = Vec::from_iter(all.iter().filter(|it| default_selector(it) > 0).cloned());
    if !every_backend {
        chosen.retain(|device| !all.iter().any(|other| is_better_route(other, device)));
    }
    if chosen.len() > 1 {
        return Ok(chosen);
    }
    match best.get_info::<info::device::PartitionMaxSubDevices>()? {
        0 | 1 => Ok(vec![best]),
        cores => best.create_sub_devices(Partition::ByCounts(&[cores / 2, cores - cores / 2])),
    }
}

/// Whether `other` is a preferred backend's view of the same kind of hardware as `device`.
fn is_better_route(other: &Device, device: &Device) -> bool {
    let vendor = |device: &Device| device.get_info::<info::device::VendorId>().ok();
    let is_same_gpu = other.is_gpu() && device.is_gpu() && vendor(other) == vendor(device);
    let is_same_cpu = other.is_cpu() && device.is_cpu();
    (is_same_gpu || is_same_cpu) && default_selector(other) > default_selector(device)
}
