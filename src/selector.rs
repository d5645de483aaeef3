//! The standard ways to score devices, for [`Device::select`] (SYCL 2020, 4.6.1.1).
//!
//! Any closure from `&Device` to `i32` is a selector too.

use crate::device::Device;
use crate::runtime::images;
use crate::value::properties::{Aspect, Backend, DeviceType};

/// Prefers a GPU through its own backend, then one through OpenCL, then the CPU. With
/// `SYCL_CHECK=1` the CPU comes first, since it is the device that checks.
///
/// A device for which the program has no image comes last, with a score of zero: it is chosen only if nothing else is
/// left, and a launch on it then says what is missing.
pub fn default_selector(device: &Device) -> i32 {
    if !images::program_can_run_on(device.0) {
        return 0;
    }
    match (device.0.properties.device_type, device.backend()) {
        _ if device.0.driver.check_seed().is_some() => 600,
        (DeviceType::Gpu, Backend::OpenCl) => 400,
        (DeviceType::Gpu, _) => 500,
        (_, Backend::NativeCpu) => 300,
        _ => 100,
    }
}

/// Accepts only CPUs.
pub fn cpu_selector(device: &Device) -> i32 {
    aspect_selector(&[Aspect::Cpu], &[])(device)
}

/// Accepts only GPUs.
pub fn gpu_selector(device: &Device) -> i32 {
    aspect_selector(&[Aspect::Gpu], &[])(device)
}

/// Accepts only accelerators.
pub fn accelerator_selector(device: &Device) -> i32 {
    aspect_selector(&[Aspect::Accelerator], &[])(device)
}

/// Accepts the devices that have every `required` aspect and no `denied` one, and ranks them as
/// [`default_selector`] does.
pub fn aspect_selector<'a>(
    required: &'a [Aspect],
    denied: &'a [Aspect],
) -> impl Fn(&Device) -> i32 + Copy + 'a {
    move |device| {
        let has = |aspect: &Aspect| device.has(*aspect);
        if required.iter().all(has) && !denied.iter().any(has) {
            default_selector(device)
        } else {
            -1
        }
    }
}

/// Deals out the devices that [`default_selector`] scores highest among the processes of one machine.
/// It accepts only the one at `local_rank` modulo their number, in the order of [`Device::all`].
///
/// `local_rank` is the process's number on its machine, such as its rank in the communicator from
/// `MPI_Comm_split_type`. No launcher's variables are read.
///
/// ```
/// # use sycl::prelude::*;
/// # let local_rank = 3;
/// let queue = Queue::with_device(&Device::select(local_rank_selector(local_rank))?)?;
/// assert_eq!(default_selector(queue.device()), default_selector(Queue::new()?.device()));
/// # sycl::Result::Ok(())
/// ```
pub fn local_rank_selector(local_rank: usize) -> impl Fn(&Device) -> i32 + Copy {
    move |device| {
        // If discovery has failed, `Device::select` says so before it asks.
        let mut best = Device::all().unwrap_or_default();
        let highest = best.iter().map(default_selector).max();
        best.retain(|rival| Some(default_selector(rival)) == highest);
        match best.iter().position(|rival| rival == device) {
            Some(at) if at == local_rank % best.len() => default_selector(device),
            _ => -1,
        }
    }
}
