//! The driver's devices, which are the script's NVIDIA ones, and their attributes.

use std::ffi::c_int;

use offload_sys::raw::ol_errc_t;

use crate::Backend;
use crate::library::{Machine, Result, fail};

impl Machine {
    pub(super) fn cuda_devices(&self) -> impl Iterator<Item = usize> {
        let all = self.devices.live.iter();
        all.filter(|(_, device)| device.backend == Backend::Cuda).map(|(&id, _)| id)
    }

    /// The id of the device with this ordinal, which is also its `CUdevice`.
    pub(super) fn cuda_device(&mut self, ordinal: c_int) -> Result<usize> {
        self.call.device = ordinal.try_into().ok().and_then(|at| self.cuda_devices().nth(at));
        self.call
            .device
            .map_or_else(|| fail(ol_errc_t::OL_ERRC_UNKNOWN, "invalid device ordinal"), Ok)
    }

    pub(super) fn attribute(&mut self, ordinal: c_int, attribute: c_int) -> Result<c_int> {
        let id = self.cuda_device(ordinal)?;
        let (device, limits) = (&self.devices[id], self.devices[id].limits);
        if device.failing_attributes.contains(&attribute) {
            return fail(ol_errc_t::OL_ERRC_UNKNOWN, "scripted failure of an attribute");
        }
        let value = match attribute {
            1 => limits.group,
            2..=4 => limits.group_per_dimension[attribute as usize - 2],
            5..=7 => limits.work_per_dimension[attribute as usize - 5],
            8 => limits.local_memory as u32,
            11 => limits.pitch,
            // The clock, in kilohertz.
            13 => 1_980_000,
            16 => limits.compute_units,
            20 => device.compute_mode,
            // The L2 cache's size.
            38 => 50 << 20,
            75 | 76 => limits.capability[attribute as usize - 75],
            // Native atomics with the host, and concurrent access to managed memory.
            86 => 0,
            89 => 1,
            97 => limits.opt_in_local_memory as u32,
            _ => misuse!("the double does not know attribute {attribute}"),
        };
        Ok(value as c_int)
    }
}
