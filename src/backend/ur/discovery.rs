//! Lists the adapters' platforms and their devices, skipping those that cannot be used.

use std::ffi::OsStr;
use std::ptr;
use std::sync::OnceLock;

use super::api::Api;
use super::device::UrDevice;
use super::properties::{Queries, describe_platform};
use crate::backend::cache::Cache;
use crate::backend::gpu::exit;
use crate::backend::gpu::raw::Called;
use crate::backend::gpu::table::{self, Handle};
use crate::backend::khronos::{ask_value, list};
use crate::backend::{FoundPlatform, opencl};
use crate::value::properties::{Backend, Mechanism, Skipped};

const ADAPTER_BACKEND: u32 = 0;
const ALL_KINDS: u32 = 2;
/// The adapter calls it without a check, and Debian 12's loader has none.
const NEEDED_OF_LEVEL_ZERO: &str = "zeDeviceGetRootDevice";

/// The loader, and the address of each adapter whose backend is known.
struct Runtime(Api, Vec<(Backend, usize)>);

/// Only the adapters of `backends` are asked for their devices.
pub(crate) fn discover(
    path: Option<&OsStr>,
    backends: &[Backend],
    cache: Option<&'static Cache>,
    skipped: &mut Vec<Skipped>,
) -> Vec<FoundPlatform> {
    static RUNTIME: OnceLock<Result<Runtime, String>> = OnceLock::new();
    let earlier = skipped.len();
    let mut skip =
        |device, reason| skipped.push(Skipped { mechanism: Mechanism::Ur, device, reason });
    let Runtime(api, adapters) = match RUNTIME.get_or_init(|| start(path)) {
        Ok(runtime) => runtime,
        Err(reason) => {
            skip(None, reason.clone());
            return Vec::new();
        }
    };
    let mut found = Vec::new();
    for &(backend, adapter) in adapters.iter().filter(|(backend, _)| backends.contains(backend)) {
        let adapter = ptr::with_exposed_provenance_mut(adapter);
        let platforms = api.call(|api| {
            // SAFETY: the adapter came from the loader; the call writes no more than it is told to.
            list(|room, to, count| unsafe { api.urPlatformGet(adapter, room, to, count) })
        });
        exit::precede_the_driver();
        let platforms = platforms.unwrap_or_else(|cause| {
            skip(Some(format!("the adapter for {backend}")), cause.as_reason());
            Vec::new()
        });
        if backend == Backend::LevelZero && !platforms.is_empty() && has_old_level_zero() {
            let reason =
                format!("Level Zero's loader lacks `{NEEDED_OF_LEVEL_ZERO}`; install a later one");
            skip(Some(format!("the adapter for {backend}")), reason);
            continue;
        }
        for (position, platform) in platforms.into_iter().enumerate() {
            // SAFETY: the platform is that adapter's.
            match unsafe { adopt(api, platform, backend, cache, &mut skip) } {
                Ok(platform) => found.push(platform),
                Err(cause) => {
                    skip(Some(format!("{backend}'s platform {position}")), cause.as_reason())
                }
            }
        }
    }
    if skipped.len() == earlier && found.iter().all(|platform| platform.devices.is_empty()) {
        let names = Vec::from_iter(backends.iter().map(|backend| backend.word())).join(" or ");
        let reason =
            format!("no adapter offers a device for {names}; install the adapter and its driver");
        skipped.push(Skipped { mechanism: Mechanism::Ur, device: None, reason });
    }
    found
}

/// Whether the loader that Level Zero's adapter has found would make it crash as it lists devices.
fn has_old_level_zero() -> bool {
    // SAFETY: this is the soname of a library that the adapter has opened.
    let loader = unsafe { table::open("libze_loader.so.1".as_ref(), "", "") };
    loader.is_ok_and(|loader| table::symbol(&loader, NEEDED_OF_LEVEL_ZERO).is_null())
}

fn start(path: Option<&OsStr>) -> Result<Runtime, String> {
    let api = Api::open(path)?;
    // SAFETY: the calls write no more than they are told to.
    let adapters = api.call(|api| unsafe {
        api.urLoaderInit(0, ptr::null_mut())?;
        list(|room, to, count| api.urAdapterGet(room, to, count))
    });
    exit::precede_the_driver();
    let adapters =
        adapters.map_err(|cause| format!("{cause}; check Unified Runtime's adapters"))?;
    let known = |adapter: Handle| {
        // SAFETY: the adapter came from the loader; the call writes no more than it is told to.
        let number = ask_value::<u32>(|room, to, size| unsafe {
            api.call(|api| api.urAdapterGetInfo(adapter, ADAPTER_BACKEND, room, to, size))
        });
        // `ur_backend_t`. The rest would only lead to the CPU or to liboffload.
        let backend = match number.ok()? {
            1 => Backend::LevelZero,
            2 => Backend::OpenCl,
            3 => Backend::Cuda,
            4 => Backend::Hip,
            _ => return None,
        };
        Some((backend, adapter.expose_provenance()))
    };
    let adapters = Vec::from_iter(adapters.into_iter().filter_map(known));
    if adapters.is_empty() {
        return Err(
            "Unified Runtime loaded no adapter; install one beside it, and that one's driver"
                .into(),
        );
    }
    Ok(Runtime(api, adapters))
}

/// # Safety
///
/// The platform came from `api`.
unsafe fn adopt(
    api: &'static Api,
    platform: Handle,
    backend: Backend,
    cache: Option<&'static Cache>,
    skip: &mut impl FnMut(Option<String>, String),
) -> Called<FoundPlatform> {
    // SAFETY: the caller's promise.
    let properties = unsafe { describe_platform(api, platform, backend) }?;
    // SAFETY: the caller's promise; the call writes no more than it is told to.
    let ask = |room, to, count| unsafe { api.urDeviceGet(platform, ALL_KINDS, room, to, count) };
    let mut devices = Vec::new();
    for (position, handle) in api.call(|_| list(ask))?.into_iter().enumerate() {
        // SAFETY: the device came from the loader, and is never released.
        let queries = unsafe { Queries::new(api, handle) };
        let start = || {
            let native = queries.native().map_err(|cause| cause.as_reason())?;
            let ordinal = match backend {
                Backend::OpenCl => opencl::ordinal_of(native),
                Backend::Cuda | Backend::Hip => Some(native),
                _ => None,
            };
            let description = queries.describe(backend, ordinal)?;
            let compiler = description.compiler(&properties, cache);
            // SAFETY: as above, and it is that platform's.
            let device = unsafe { UrDevice::new(api, backend, platform, handle, native) };
            description.start(&properties, device, compiler)
        };
        match start() {
            Ok(device) => devices.push(device),
            Err(reason) => {
                let name = queries
                    .name()
                    .unwrap_or_else(|_| format!("device {position} of {}", properties.name));
                skip(Some(name), reason);
            }
        }
    }
    Ok(FoundPlatform { properties, devices })
}
