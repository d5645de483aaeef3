//! What discovery found, as plain data. Its serialised form is the output of `--json`.

use std::env;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use sycl::prelude::*;
use sycl::{DeviceType, Mechanism, Skipped};

use crate::self_test::{self, Verdict};

#[derive(Serialize)]
pub(crate) struct Report {
    pub(crate) platforms: Vec<PlatformReport>,
    pub(crate) skipped: &'static [Skipped],
    /// The `id` of the device that each standard selector chooses.
    pub(crate) selectors: Table<Option<String>>,
    /// The variables in force that can hide devices.
    pub(crate) filters: Table<String>,
}

#[derive(Serialize)]
pub(crate) struct PlatformReport {
    pub(crate) backend: Backend,
    pub(crate) name: String,
    pub(crate) mechanism: Mechanism,
    #[serde(flatten)]
    pub(crate) info: Table<Value>,
    pub(crate) devices: Vec<DeviceReport>,
}

#[derive(Serialize)]
pub(crate) struct DeviceReport {
    /// The term of `SYCL_DEVICE_SELECTOR` that names it.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) device_type: DeviceType,
    pub(crate) driver_version: Option<String>,
    #[serde(flatten)]
    pub(crate) info: Table<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) self_test: Option<Verdict>,
}

/// A map that keeps its order.
pub(crate) struct Table<T>(pub(crate) Vec<(&'static str, T)>);

impl<T: Serialize> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl Report {
    pub(crate) fn gather(with_self_test: bool) -> sycl::Result<Self> {
        let platforms = Platform::all()?;
        let platforms = platforms.iter().map(|p| PlatformReport::gather(p, with_self_test));
        let choice = |selector: fn(&Device) -> i32| Device::select(selector).ok().map(|d| id(&d));
        Ok(Self {
            platforms: platforms.collect::<sycl::Result<_>>()?,
            skipped: Platform::skipped()?,
            selectors: Table(vec![
                ("default", choice(default_selector)),
                ("gpu", choice(gpu_selector)),
                ("cpu", choice(cpu_selector)),
                ("accelerator", choice(accelerator_selector)),
            ]),
            filters: filters(),
        })
    }

    pub(crate) fn has_failed_test(&self) -> bool {
        let mut devices = self.platforms.iter().flat_map(|platform| &platform.devices);
        devices.any(|device| matches!(device.self_test, Some(Verdict::Failed { .. })))
    }
}

impl PlatformReport {
    fn gather(platform: &Platform, with_self_test: bool) -> sycl::Result<Self> {
        use info::platform::{Name, Vendor, Version};
        let devices = platform.devices();
        let devices = devices.iter().map(|device| DeviceReport::gather(device, with_self_test));
        Ok(Self {
            backend: platform.backend(),
            name: platform.get_info::<Name>()?,
            mechanism: platform.mechanism(),
            info: Table(vec![
                ("vendor", json!(platform.get_info::<Vendor>().ok())),
                ("version", json!(platform.get_info::<Version>().ok())),
            ]),
            devices: devices.collect::<sycl::Result<_>>()?,
        })
    }
}

impl DeviceReport {
    fn gather(device: &Device, with_self_test: bool) -> sycl::Result<Self> {
        use info::device as query;
        /// The answer, or null if the driver gives none.
        macro_rules! ask {
            ($query:ident) => {
                json!(device.get_info::<query::$query>().ok())
            };
        }
        let item_sizes: [usize; 3] = device.get_info::<query::MaxWorkItemSizes<3>>()?.into();
        Ok(Self {
            id: id(device),
            name: device.get_info::<query::Name>()?,
            device_type: device.get_info::<query::DeviceType>()?,
            driver_version: device.get_info::<query::DriverVersion>().ok(),
            info: Table(vec![
                ("vendor", ask!(Vendor)),
                ("vendor_id", ask!(VendorId)),
                ("aspects", ask!(Aspects)),
                ("max_compute_units", ask!(MaxComputeUnits)),
                ("max_clock_frequency", ask!(MaxClockFrequency)),
                ("address_bits", ask!(AddressBits)),
                ("max_work_item_dimensions", ask!(MaxWorkItemDimensions)),
                ("max_work_group_size", ask!(MaxWorkGroupSize)),
                ("max_work_item_sizes", json!(item_sizes)),
                ("sub_group_sizes", ask!(SubGroupSizes)),
                ("partition_max_sub_devices", ask!(PartitionMaxSubDevices)),
                ("global_mem_size", ask!(GlobalMemSize)),
                ("max_mem_alloc_size", ask!(MaxMemAllocSize)),
                ("local_mem_size", ask!(LocalMemSize)),
                ("max_parameter_size", ask!(MaxParameterSize)),
            ]),
            self_test: with_self_test.then(|| self_test::run(device)),
        })
    }
}

fn id(device: &Device) -> String {
    format!("{}:{}", device.backend(), device.index())
}

fn filters() -> Table<String> {
    let setting = |name: &'static str| {
        let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
        (!value.is_empty()).then_some((name, value))
    };
    let selector = setting("SYCL_DEVICE_SELECTOR").or_else(|| setting("ONEAPI_DEVICE_SELECTOR"));
    Table(selector.into_iter().chain(setting("SYCL_MECHANISM")).collect())
}
