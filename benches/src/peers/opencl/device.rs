//! The devices as the ICD loader lists them, and the options that suit each.

use std::ptr::null_mut;

use super::api::{self, Handle, api, query, text};
use crate::Result;

#[derive(Clone)]
pub(crate) struct Device {
    pub(super) handle: Handle,
    pub(super) name: String,
    /// Its platform's name and its driver's version.
    pub(super) driver: String,
    pub(crate) is_gpu: bool,
    pub(crate) compute_units: usize,
    pub(super) has_sub_groups: bool,
    is_version_3: bool,
    rounds_correctly: bool,
}

impl Device {
    /// A platform or a device that does not answer is left out, as the runtime skips it too.
    pub(super) fn all() -> Result<Vec<Self>> {
        let cl = api()?;
        let platforms = query("listing the platforms", null_mut(), |room, list, count| {
            // SAFETY: `query` gives places with the room that it states.
            unsafe { (cl.clGetPlatformIDs)(room, list, count) }
        })?;
        let of_platform = |platform| {
            let devices = query("listing the devices", null_mut(), |room, list, count| {
                // SAFETY: as above, and the loader listed the platform.
                unsafe { (cl.clGetDeviceIDs)(platform, api::DEVICE_TYPE_ALL, room, list, count) }
            });
            devices.into_iter().flatten().flat_map(move |device| Self::describe(platform, device))
        };
        Ok(platforms.into_iter().flat_map(of_platform).collect())
    }

    fn describe(platform: Handle, handle: Handle) -> Result<Self> {
        let cl = api()?;
        let platform = query("naming a platform", 0, |room, value, length| {
            // SAFETY: the loader listed the platform, and `query` gives the room that it states.
            unsafe { (cl.clGetPlatformInfo)(platform, api::PLATFORM_NAME, room, value, length) }
        })?;
        let info = |key| {
            query("describing a device", 0, |room, value, length| {
                // SAFETY: as above, for the device.
                unsafe { (cl.clGetDeviceInfo)(handle, key, room, value, length) }
            })
        };
        let has_flag = |key, flag| -> Result<_> {
            Ok(u64::from_ne_bytes(info(key)?[..].try_into()?) & flag != 0)
        };
        let units = u32::from_ne_bytes(info(api::DEVICE_MAX_COMPUTE_UNITS)?[..].try_into()?);
        let extensions = text(info(api::DEVICE_EXTENSIONS)?);
        let gives_sub_groups = |name| matches!(name, "cl_khr_subgroups" | "cl_intel_subgroups");
        let version = text(info(api::DEVICE_VERSION)?);
        Ok(Self {
            handle,
            name: text(info(api::DEVICE_NAME)?),
            driver: format!("{} {}", text(platform), text(info(api::DRIVER_VERSION)?)),
            is_gpu: has_flag(api::DEVICE_TYPE, api::DEVICE_TYPE_GPU)?,
            compute_units: units as usize,
            has_sub_groups: !version.starts_with("OpenCL 1.")
                && extensions.split_whitespace().any(gives_sub_groups),
            is_version_3: version.starts_with("OpenCL 3."),
            rounds_correctly: has_flag(
                api::DEVICE_SINGLE_FP_CONFIG,
                api::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
            )?,
        })
    }

    /// Contraction is not among them: each source has a pragma for it.
    pub(super) fn build_options(&self) -> String {
        let mut options = if self.has_sub_groups {
            // From 2.0 on, a kernel must otherwise be ready for a short last group.
            let major = if self.is_version_3 { 3 } else { 2 };
            format!("-cl-std=CL{major}.0 -cl-uniform-work-group-size -DHAS_SUB_GROUPS")
        } else {
            "-cl-std=CL1.2".into()
        };
        // 32 bits suit a GPU. Intel's CPU runtime takes up to four times as long with them.
        options += if self.is_gpu { " -DINDEX=int" } else { " -DINDEX=size_t" };
        if self.rounds_correctly {
            options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        options
    }
}
