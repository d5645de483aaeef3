//! Lists the loader's platforms and their devices, skipping those that cannot be used.

use std::ffi::c_int;

use super::api::{Api, DEVICE_NOT_FOUND, PLATFORM_NOT_FOUND};
use super::device::OpenClDevice;
use super::properties::{Queries, describe_platform};
use crate::backend::FoundPlatform;
use crate::backend::cache::Cache;
use crate::backend::gpu::exit;
use crate::backend::gpu::raw::Called;
use crate::backend::gpu::table::{Failure, Handle};
use crate::backend::khronos::list;
use crate::value::properties::{Mechanism, Skipped};

const ALL_KINDS: u64 = 0xffff_ffff;

pub(crate) fn discover(
    cache: Option<&'static Cache>,
    skipped: &mut Vec<Skipped>,
) -> Vec<FoundPlatform> {
    let mut skip =
        |device, reason| skipped.push(Skipped { mechanism: Mechanism::Direct, device, reason });
    let Ok((api, platforms)) = start().map_err(|reason| skip(None, reason)) else {
        return Vec::new();
    };
    let (mut found, mut ordinals) = (Vec::new(), 0..);
    for (position, (platform, handles)) in platforms.into_iter().enumerate() {
        // SAFETY: the platform came from the loader, and lives as long as that does.
        let properties = unsafe { describe_platform(api, platform) };
        let name = properties
            .as_ref()
            .map_or(format!("OpenCL's platform {position}"), |it| it.name.clone());
        let handles = handles.map(|handles| Vec::from_iter(handles.into_iter().zip(&mut ordinals)));
        let (properties, handles) = match (properties, handles) {
            (Ok(properties), Ok(handles)) => (properties, handles),
            (Err(cause), _) | (_, Err(cause)) => {
                skip(Some(name), cause.as_reason());
                continue;
            }
        };
        let mut devices = Vec::new();
        for (handle, ordinal) in handles {
            // SAFETY: as above, and the device is that platform's.
            let queries = unsafe { Queries::new(api, handle) };
            let started = queries.describe(ordinal).and_then(|description| {
                let compiler = description.compiler(&properties, cache);
                // SAFETY: as above.
                let device =
                    unsafe { OpenClDevice::new(api, platform, handle, &description, &compiler) };
                description.start(&properties, device, compiler)
            });
            match started {
                Ok(device) => devices.push(device),
                Err(reason) => {
                    let name =
                        queries.name().unwrap_or_else(|_| format!("OpenCL's device {ordinal}"));
                    skip(Some(name), reason);
                }
            }
        }
        found.push(FoundPlatform { properties, devices });
    }
    found
}

/// The number that `discover` gives the `cl_device_id` at this address.
pub(in crate::backend) fn ordinal_of(device: usize) -> Option<usize> {
    let (_, platforms) = start().ok()?;
    let mut devices = platforms.into_iter().flat_map(|(_, devices)| devices.unwrap_or_default());
    devices.position(|listed| listed.addr() == device)
}

/// Each platform, with its devices.
type Listing = Vec<(Handle, Called<Vec<Handle>>)>;

fn start() -> Result<(&'static Api, Listing), String> {
    let api = Api::open()?;
    let unless = |none: c_int, listed: Result<_, Failure>| match listed {
        Err(failure) if failure.status == none => Ok(Vec::new()),
        listed => listed,
    };
    let devices = |platform| {
        // SAFETY: the platform came from the loader; the call writes no more than it is told to.
        let ask =
            |room, to, count| unsafe { api.clGetDeviceIDs(platform, ALL_KINDS, room, to, count) };
        (platform, api.call(|_| unless(DEVICE_NOT_FOUND, list(ask))))
    };
    // SAFETY: the call writes no more than it is told to.
    let ask = |room, to, count| unsafe { api.clGetPlatformIDs(room, to, count) };
    let listing = api.call(|_| unless(PLATFORM_NOT_FOUND, list(ask)));
    let listing = listing.map(|platforms| Vec::from_iter(platforms.into_iter().map(devices)));
    exit::precede_the_driver();
    let listing =
        listing.map_err(|cause| format!("{cause}; check OpenCL's drivers with `clinfo`"))?;
    if listing.iter().all(|(_, devices)| devices.as_ref().is_ok_and(Vec::is_empty)) {
        return Err(
            "no OpenCL driver offers a device; install one, and check it with `clinfo`. If that lists \
             it, call `Device::all()` before anything else loads the system's libstdc++"
                .into()
        );
    }
    Ok((api, listing))
}
