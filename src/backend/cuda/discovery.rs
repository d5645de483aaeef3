//! Lists the driver's devices, skipping those that cannot be used.

use std::ffi::c_int;

use super::api::{Api, NO_DEVICE};
use super::context::Context;
use super::device::CudaDevice;
use super::properties::{Attribute, VENDOR};
use crate::backend::gpu::Gpu;
use crate::backend::gpu::exit;
use crate::backend::{Driver, FoundPlatform};
use crate::value::properties::{Backend, DeviceProperties, Mechanism, PlatformProperties, Skipped};

/// Images are PTX 7.1 for `sm_70`.
const OLDEST_DRIVER: c_int = 11_010;
const OLDEST_CAPABILITY: usize = 7;
/// `CU_COMPUTEMODE_PROHIBITED`.
const PROHIBITED: usize = 2;

pub(crate) fn discover(skipped: &mut Vec<Skipped>) -> Option<FoundPlatform> {
    let mechanism = Mechanism::Direct;
    let mut skip = |device, reason| skipped.push(Skipped { mechanism, device, reason });
    let (api, version, count) = start().map_err(|reason| skip(None, reason)).ok()?;
    let mut devices = Vec::new();
    for ordinal in 0..count {
        let context = Context::new(api, ordinal).map_err(|cause| cause.as_reason());
        let name = context.as_ref().ok().and_then(|context| context.name().ok());
        match context.and_then(|context| adopt(context, version)) {
            Ok(device) => devices.push(device),
            Err(reason) => {
                skip(Some(name.unwrap_or_else(|| format!("NVIDIA's device {ordinal}"))), reason);
            }
        }
    }
    let properties = PlatformProperties {
        backend: Backend::Cuda,
        mechanism,
        name: "CUDA".into(),
        vendor: Some(VENDOR.into()),
        version: Some(release(version)),
    };
    Some(FoundPlatform { properties, devices })
}

/// The driver, its version, and how many devices it has.
fn start() -> Result<(&'static Api, c_int, c_int), String> {
    let api = Api::open()?;
    let (mut version, mut count) = (0, 0);
    // SAFETY: the calls only write their results.
    let started = api.call(|api| unsafe {
        match api.cuInit(0) {
            Err(failure) if failure.status == NO_DEVICE => Ok(()),
            outcome => outcome
                .and_then(|()| api.cuDriverGetVersion(&raw mut version))
                .and_then(|()| api.cuDeviceGetCount(&raw mut count)),
        }
    });
    exit::precede_the_driver();
    started.map_err(|cause| {
        format!("{cause}; check NVIDIA's driver, or hide a faulty GPU with CUDA_VISIBLE_DEVICES")
    })?;
    if count <= 0 {
        Err("NVIDIA's driver found no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES".into())
    } else if version < OLDEST_DRIVER {
        let [found, needed] = [version, OLDEST_DRIVER].map(release);
        Err(format!("NVIDIA's driver is for CUDA {found}; install one for {needed} or later"))
    } else {
        Ok((api, version, count))
    }
}

fn release(version: c_int) -> String {
    format!("{}.{}", version / 1000, version % 1000 / 10)
}

fn adopt(
    context: Context,
    driver_version: c_int,
) -> Result<(DeviceProperties, &'static dyn Driver), String> {
    let ask = |attribute| context.attribute(attribute).map_err(|cause| cause.as_reason());
    let (major, minor) = (ask(Attribute::CapabilityMajor)?, ask(Attribute::CapabilityMinor)?);
    if major < OLDEST_CAPABILITY {
        return Err(format!(
            "its compute capability is {major}.{minor}, and kernels need {OLDEST_CAPABILITY}.0 or later"
        ));
    }
    if ask(Attribute::ComputeMode) == Ok(PROHIBITED) {
        return Err("its compute mode is `prohibited`; change that with `nvidia-smi -c`".into());
    }
    let (properties, abilities) =
        context.describe(driver_version).map_err(|cause| cause.as_reason())?;
    let device = CudaDevice::new(context, properties.local_memory);
    let driver = Gpu::start(device, &properties, abilities)?;
    Ok((properties, driver))
}
