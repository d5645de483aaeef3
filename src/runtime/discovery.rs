//! Finds the devices, once for the process.
//!
//! OpenCL's and Level Zero's drivers can take hundreds of milliseconds to start. So they are found
//! apart from the rest, and a program that only wants the best device may never start them.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::LazyLock;
use std::{fmt, ops, ptr};

use parking_lot::Mutex;

use super::environment::Environment;
use super::{dump, images};
use crate::backend::{Driver, FoundPlatform, cpu, cuda, offload, opencl, spirv, ur};
use crate::value::error::Result;
use crate::value::properties::{
    Backend, DeviceProperties, DeviceType, Mechanism, PlatformProperties, Skipped,
};

const NATIVE_BACKENDS: [Backend; 3] = [Backend::Cuda, Backend::Hip, Backend::NativeCpu];
const SPIRV_BACKENDS: [Backend; 2] = [Backend::LevelZero, Backend::OpenCl];

static ENVIRONMENT: LazyLock<Result<Environment>> = LazyLock::new(|| {
    let environment = Environment::read()?;
    environment.dump_folder.iter().try_for_each(|folder| dump::write_images(folder.as_ref()))?;
    Ok(environment)
});
static NATIVE: LazyLock<Result<System>> = LazyLock::new(|| discover(&NATIVE_BACKENDS));
static SPIRV: LazyLock<Result<System>> = LazyLock::new(|| discover(&SPIRV_BACKENDS));

/// What discovery found of some backends. Drivers are never shut down, so neither is this.
pub(crate) struct System {
    pub(crate) platforms: Vec<&'static PlatformRecord>,
    devices: Vec<&'static DeviceRecord>,
    pub(crate) skipped: Vec<Skipped>,
    /// The selector variable as it was set, or nothing.
    selector: String,
}

pub(crate) struct PlatformRecord {
    pub(crate) properties: PlatformProperties,
}

pub(crate) struct DeviceRecord {
    pub(crate) platform: &'static PlatformRecord,
    /// Its number within its backend, before the selector variable is applied.
    pub(crate) index: usize,
    pub(crate) properties: DeviceProperties,
    pub(crate) driver: &'static dyn Driver,
    /// For a sub-device, the device that it is part of and which of its compute units.
    pub(crate) parent: Option<(&'static DeviceRecord, ops::Range<usize>)>,
}

/// All that there is.
pub(crate) fn system() -> Result<&'static System> {
    static SYSTEM: LazyLock<Result<System>> = LazyLock::new(|| {
        // A process has one C++ library, the first to be loaded. These drivers often bring a later one
        // than the system's, which liboffload would load, and cannot start without it.
        let spirv = known(&SPIRV)?;
        let native = known(&NATIVE)?;
        let mut platforms = [&native.platforms[..], &spirv.platforms].concat();
        let mut devices = [&native.devices[..], &spirv.devices].concat();
        platforms.sort_by_key(|platform| platform.properties.backend);
        devices.sort_by_key(|device| device.platform.properties.backend);
        let mut skipped = native.skipped.clone();
        skipped.extend(spirv.skipped.iter().filter(|it| !native.skipped.contains(it)).cloned());
        Ok(System { platforms, devices, skipped, selector: native.selector.clone() })
    });
    known(&SYSTEM)
}

/// The default selector's choice, if that is clear without starting the drivers that take SPIR-V.
pub(crate) fn evident_default() -> Result<Option<&'static DeviceRecord>> {
    if known(&ENVIRONMENT)?.checking.is_some() {
        return Ok(None);
    }
    let has_rivals = images::program_has(&[spirv::TARGET]);
    // Without NVIDIA's or AMD's kernel driver there is hardly such a GPU, and `system` keeps its order.
    let drivers = ["/dev/nvidiactl", "/dev/kfd", "/dev/dxg"];
    if has_rivals && !drivers.iter().any(|driver| Path::new(driver).exists()) {
        return Ok(None);
    }
    let usable = || {
        let devices = NATIVE.iter().flat_map(|found| &found.devices);
        devices.copied().filter(|device| images::program_can_run_on(device))
    };
    known(&NATIVE)?;
    let gpu = usable().find(|device| device.properties.device_type == DeviceType::Gpu);
    let cpu = || usable().find(|it| it.platform.properties.backend == Backend::NativeCpu);
    Ok(gpu.or_else(|| cpu().filter(|_| !has_rivals)))
}

fn known<T>(found: &'static Result<T>) -> Result<&'static T> {
    found.as_ref().map_err(Clone::clone)
}

fn discover(backends: &[Backend]) -> Result<System> {
    let _span = tracing::debug_span!("discovery", ?backends).entered();
    let environment = known(&ENVIRONMENT)?;
    let (mut found, mut skipped) = (Vec::new(), Vec::new());
    if backends.contains(&Backend::NativeCpu) {
        // SAFETY: only `NATIVE` has this backend, and it is found once.
        found.push(unsafe {
            cpu::discover(environment.cpu_images.as_deref(), environment.checking.as_ref())
        }?);
    }
    for &mechanism in &environment.mechanisms {
        for mut platform in start(mechanism, backends, environment, &mut skipped) {
            // A device that an earlier mechanism reaches is listed only there.
            let known = ordinals(&found, platform.properties.backend);
            let is_new = |ordinal: Option<usize>| ordinal.is_none() || !known.contains(&ordinal);
            platform.devices.retain(|(device, _)| is_new(device.ordinal));
            found.push(platform);
        }
    }
    found.sort_by_key(|platform| platform.properties.backend);
    let mut indices =
        Vec::from_iter(Backend::ALL.iter().flat_map(|&backend| indices(&found, backend)))
            .into_iter();
    for Skipped { mechanism, device, reason } in &skipped {
        match device {
            Some(device) => tracing::warn!(%mechanism, device, reason, "device skipped"),
            None => tracing::info!(%mechanism, reason, "mechanism skipped"),
        }
    }

    let selector = environment.filter.to_string();
    let mut system = System { platforms: Vec::new(), devices: Vec::new(), skipped, selector };
    for FoundPlatform { properties, devices } in found {
        let PlatformProperties { backend, mechanism, .. } = properties;
        let platform = &*Box::leak(Box::new(PlatformRecord { properties }));
        for ((mut properties, driver), index) in devices.into_iter().zip(&mut indices) {
            properties.aspects.sort();
            if environment.filter.accepts(backend, mechanism, properties.device_type, index) {
                let device = DeviceRecord { platform, index, properties, driver, parent: None };
                system.devices.push(Box::leak(Box::new(device)));
                system.platforms.push(platform);
            }
        }
    }
    system.platforms.dedup();
    Ok(system)
}

/// Those of a backend's devices, as they are listed.
fn ordinals(found: &[FoundPlatform], backend: Backend) -> Vec<Option<usize>> {
    let platforms = found.iter().filter(|platform| platform.properties.backend == backend);
    platforms.flat_map(|platform| &platform.devices).map(|(device, _)| device.ordinal).collect()
}

/// The number of each of a backend's devices. It follows their driver's order where that is known, so
/// that it does not depend on which mechanism reached which.
fn indices(found: &[FoundPlatform], backend: Backend) -> Vec<usize> {
    let ordinals = ordinals(found, backend);
    let keys =
        Vec::from_iter(ordinals.iter().zip(0..).map(|(o, at)| (o.unwrap_or(usize::MAX), at)));
    keys.iter()
        .map(|key: &(usize, usize)| keys.iter().filter(|&other| other < key).count())
        .collect()
}

fn start(
    mechanism: Mechanism,
    backends: &[Backend],
    environment: &'static Environment,
    skipped: &mut Vec<Skipped>,
) -> Vec<FoundPlatform> {
    let is_wanted = |backend: &Backend| {
        backends.contains(backend) && environment.filter.may_accept(*backend, mechanism)
    };
    match mechanism {
        Mechanism::Liboffload if offload::BACKENDS.iter().any(is_wanted) => {
            return offload::discover(environment.liboffload_path.as_deref(), skipped);
        }
        Mechanism::Direct if is_wanted(&Backend::Cuda) => {
            return Vec::from_iter(cuda::discover(skipped));
        }
        Mechanism::Direct if is_wanted(&Backend::OpenCl) => {
            return opencl::discover(environment.cache.as_ref(), skipped);
        }
        Mechanism::Ur => {
            // OpenCL's adapter reaches nothing that `direct` does not, and the CPU is ours.
            let mut earlier = environment.mechanisms.iter().take_while(|&&it| it != mechanism);
            let is_second = earlier.any(|&it| it == Mechanism::Direct);
            let mut wanted = Vec::from_iter(backends.iter().copied().filter(is_wanted));
            wanted.retain(|&it| it != Backend::NativeCpu && !(it == Backend::OpenCl && is_second));
            if !wanted.is_empty() {
                let (path, cache) = (environment.ur_path.as_deref(), environment.cache.as_ref());
                return ur::discover(path, &wanted, cache, skipped);
            }
        }
        _ => {}
    }
    Vec::new()
}

impl DeviceRecord {
    /// The one sub-device that is these of its compute units, if it can be divided.
    pub(crate) fn part(&'static self, units: ops::Range<usize>) -> Option<&'static Self> {
        static PARTS: Mutex<Vec<&'static DeviceRecord>> = Mutex::new(Vec::new());
        let (mut parts, parent) = (PARTS.lock(), Some((self, units.clone())));
        parts.iter().copied().find(|part| part.parent == parent).or_else(|| {
            let compute_units = units.len().try_into().ok();
            let properties = DeviceProperties { compute_units, ..self.properties.clone() };
            let driver = self.driver.part(units)?;
            let part = &*Box::leak(Box::new(Self { properties, driver, parent, ..*self }));
            parts.push(part);
            Some(part)
        })
    }
}

impl PlatformRecord {
    pub(crate) fn devices(&'static self) -> impl Iterator<Item = &'static DeviceRecord> {
        let is_native = NATIVE_BACKENDS.contains(&self.properties.backend);
        let all = if is_native { &NATIVE } else { &SPIRV }.iter().flat_map(|found| &found.devices);
        all.copied().filter(move |device| device.platform == self)
    }
}

/// Records are never copied, so each is its address.
macro_rules! identified_by_address {
    ($($record:ty),*) => {$(
        impl PartialEq for $record {
            fn eq(&self, other: &Self) -> bool {
                ptr::eq(self, other)
            }
        }

        impl Eq for $record {}

        impl Hash for $record {
            fn hash<H: Hasher>(&self, state: &mut H) {
                ptr::hash(self, state);
            }
        }
    )*};
}
identified_by_address!(PlatformRecord, DeviceRecord);

impl fmt::Display for DeviceRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backend = self.platform.properties.backend;
        match &self.parent {
            Some((parent, units)) => write!(f, "units {units:?} of {parent}"),
            None => write!(f, "{} ({backend}:{})", self.properties.name, self.index),
        }
    }
}

/// What there was to choose from, for the error when a selector finds nothing.
impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.devices.iter().map(ToString::to_string).collect();
        match names.is_empty() {
            true => f.write_str("there are no devices")?,
            false => write!(f, "the devices are {}", names.join(", "))?,
        }
        if !self.selector.is_empty() {
            write!(f, " under {}", self.selector)?;
        }
        self.skipped.iter().try_for_each(|Skipped { mechanism, device, reason }| {
            write!(f, "; skipped {}: {reason}", device.as_deref().unwrap_or(mechanism.word()))
        })
    }
}
