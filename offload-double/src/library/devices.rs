//! Devices, platforms and their info.

use offload_sys::raw::{
    ol_device_handle_t, ol_device_info_t as Key, ol_device_type_t, ol_errc_t,
    ol_platform_backend_t, ol_platform_handle_t, ol_platform_impl_t, ol_platform_info_t,
};

use super::handles::Kind;
use super::{Machine, Result, fail};
use crate::{Backend, Device, Limits, Script};

/// The bytes of an info query's answer.
pub(super) type Answer = Vec<u8>;

pub(super) fn word(value: u32) -> Answer {
    value.to_ne_bytes().into()
}

/// A size, an address or a handle.
pub(super) fn address(value: usize) -> Answer {
    value.to_ne_bytes().into()
}

fn text(value: &str) -> Answer {
    [value.as_bytes(), b"\0"].concat()
}

pub(super) fn unknown_key(key: u32) -> Result<Answer> {
    fail(ol_errc_t::OL_ERRC_INVALID_ENUMERATION, format!("info key {key} is invalid"))
}

/// What the devices of a backend have in common.
struct Vendor {
    backend: ol_platform_backend_t,
    platform: &'static str,
    name: &'static str,
    id: u32,
    driver: &'static str,
}

fn vendor(backend: Backend) -> Vendor {
    use ol_platform_backend_t as B;
    let (backend, platform, name, id, driver) = match backend {
        Backend::Cuda => (B::OL_PLATFORM_BACKEND_CUDA, "CUDA", "NVIDIA", 0x10de, "13000"),
        Backend::Amdgpu => (B::OL_PLATFORM_BACKEND_AMDGPU, "AMDGPU", "AMD", 0x1002, "1.1"),
        Backend::LevelZero => {
            (B::OL_PLATFORM_BACKEND_LEVEL_ZERO, "LEVEL_ZERO", "Intel", 0x8086, "1.6")
        }
        Backend::HOST => (B::OL_PLATFORM_BACKEND_HOST, "Host", "Liboffload", 0, "22.1.8"),
        Backend::Unknown => (B::OL_PLATFORM_BACKEND_UNKNOWN, "Unknown", "Unknown", 0, "0"),
        Backend::Number(number) => (B(number), "Unknown", "Unknown", 0, "0"),
    };
    Vendor { backend, platform, name, id, driver }
}

impl Machine {
    pub(super) fn add_devices(&mut self, script: &Script) {
        for device in &script.devices {
            self.devices.insert(device.clone());
        }
        self.listed = script.init_fails_after.map_or(usize::MAX, |n| n.min(script.devices.len()));
        let host = Device::new(Backend::HOST).name("Virtual Host Device");
        self.devices.insert(host.limits(Limits {
            memory: 0,
            local_memory: 0,
            opt_in_local_memory: 0,
            group: 1,
            occupancy: 1,
            group_per_dimension: [1; 3],
            work_per_dimension: [u32::MAX; 3],
            compute_units: 1,
            ..Limits::default()
        }));
    }

    pub(super) fn device_handles(&self) -> Vec<ol_device_handle_t> {
        self.devices.live.keys().copied().take(self.listed).map(Kind::handle).collect()
    }

    pub(super) fn host_handle(&self) -> ol_device_handle_t {
        Kind::handle(self.devices.live.len() - 1)
    }

    pub(super) fn backend(&self, device: usize) -> Backend {
        self.devices[device].backend
    }

    /// The id of a device that is to hold `what`, which the host device cannot.
    pub(super) fn gpu(&mut self, handle: ol_device_handle_t, what: &str) -> usize {
        let device = self.devices.id(handle);
        if self.backend(device) == Backend::HOST {
            misuse!("{what} on the host device");
        }
        self.call.device = Some(device);
        device
    }

    /// Notes a call that makes the device's context current on this thread.
    pub(super) fn set_context(&mut self, device: usize) {
        self.contexts.insert((std::thread::current().id(), device));
    }

    /// A platform's id is that of its first device.
    fn platform_of(&self, device: &Device) -> usize {
        let identity = |device: &Device| (device.backend, device.platform, device.failing_backend);
        let mut devices = self.devices.live.values();
        let first = devices.position(|other| identity(other) == identity(device));
        first.expect("the device is listed")
    }

    pub(super) fn platform_info(
        &self,
        handle: ol_platform_handle_t,
        key: ol_platform_info_t,
    ) -> Result<Answer> {
        let device = &self.devices[self.devices.id(handle)];
        let vendor = vendor(device.backend);
        Ok(match key {
            ol_platform_info_t::OL_PLATFORM_INFO_NAME => text(vendor.platform),
            ol_platform_info_t::OL_PLATFORM_INFO_VENDOR_NAME => text("Unknown platform vendor"),
            ol_platform_info_t::OL_PLATFORM_INFO_VERSION => text("v0.0.1"),
            ol_platform_info_t::OL_PLATFORM_INFO_BACKEND if device.failing_backend => {
                return fail(ol_errc_t::OL_ERRC_UNKNOWN, "scripted failure of the backend query");
            }
            ol_platform_info_t::OL_PLATFORM_INFO_BACKEND => word(vendor.backend.0),
            _ => return unknown_key(key.0),
        })
    }

    pub(super) fn device_info(&mut self, handle: ol_device_handle_t, key: Key) -> Result<Answer> {
        let id = self.devices.id(handle);
        self.call.device = Some(id);
        let device = &self.devices[id];
        if device.failing_keys.contains(&key.0) {
            let details = format!("scripted failure of device key {}", key.0);
            return fail(ol_errc_t::OL_ERRC_UNIMPLEMENTED, details);
        }
        let (limits, vendor) = (&device.limits, vendor(device.backend));
        let host = device.backend == Backend::HOST;
        let dimensions = |values: [u32; 3]| values.map(word).concat();
        Ok(match key {
            Key::OL_DEVICE_INFO_TYPE if host => word(ol_device_type_t::OL_DEVICE_TYPE_HOST.0),
            Key::OL_DEVICE_INFO_TYPE => word(ol_device_type_t::OL_DEVICE_TYPE_GPU.0),
            Key::OL_DEVICE_INFO_PLATFORM => {
                address(ol_platform_impl_t::handle(self.platform_of(device)).addr())
            }
            Key::OL_DEVICE_INFO_NAME | Key::OL_DEVICE_INFO_PRODUCT_NAME => text(&device.name),
            Key::OL_DEVICE_INFO_UID if host => text("HOST"),
            Key::OL_DEVICE_INFO_UID => {
                text(&format!("{}-00000000-0000-0000-0000-{id:012x}", vendor.platform))
            }
            Key::OL_DEVICE_INFO_VENDOR => text(vendor.name),
            Key::OL_DEVICE_INFO_DRIVER_VERSION => text(vendor.driver),
            Key::OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE => word(limits.group),
            Key::OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION => {
                dimensions(limits.group_per_dimension)
            }
            Key::OL_DEVICE_INFO_MAX_WORK_SIZE => word(u32::MAX),
            Key::OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION => {
                dimensions(limits.work_per_dimension)
            }
            Key::OL_DEVICE_INFO_VENDOR_ID => word(vendor.id),
            Key::OL_DEVICE_INFO_NUM_COMPUTE_UNITS => word(limits.compute_units),
            Key::OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY => word(if host { 64 } else { 1980 }),
            Key::OL_DEVICE_INFO_MEMORY_CLOCK_RATE => word(if host { 64 } else { 2619 }),
            Key::OL_DEVICE_INFO_ADDRESS_BITS => word(64),
            Key::OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE | Key::OL_DEVICE_INFO_GLOBAL_MEM_SIZE => {
                limits.memory.to_ne_bytes().into()
            }
            Key::OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE => {
                limits.local_memory.to_ne_bytes().into()
            }
            // Every capability but soft floats.
            Key::OL_DEVICE_INFO_SINGLE_FP_CONFIG | Key::OL_DEVICE_INFO_DOUBLE_FP_CONFIG => {
                word(0x7f)
            }
            Key::OL_DEVICE_INFO_HALF_FP_CONFIG | Key::OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF => {
                word(0)
            }
            Key::OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR
            | Key::OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT
            | Key::OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT
            | Key::OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG
            | Key::OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT
            | Key::OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE => word(1),
            _ => return unknown_key(key.0),
        })
    }
}
