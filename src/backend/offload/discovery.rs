//! Lists liboffload's devices, skipping those that cannot be used.

use std::ffi::{OsStr, c_void};

use offload_sys::info::{device as device_key, platform as platform_key};
use offload_sys::raw::{
    ol_device_handle_t, ol_device_type_t, ol_platform_backend_t, ol_platform_handle_t,
};
use offload_sys::{LoadError, SONAME};

use super::device::OffloadDevice;
use super::library::{Handle, Offload, ol};
use crate::backend::gpu::raw::CallError;
use crate::backend::gpu::{Abilities, Gpu, MAX_LOCAL_MEMORY, NVIDIA_TARGETS, amd};
use crate::backend::{COMMON_ASPECTS, FoundPlatform, MAX_PARAMETER_SIZE, cuda};
use crate::value::properties::{
    Aspect, Backend, DeviceProperties, DeviceType, Mechanism, PlatformProperties, Skipped,
};

/// The backends on which liboffload can launch.
pub(crate) const BACKENDS: [Backend; 2] = [Backend::Cuda, Backend::Hip];

pub(crate) fn discover(path: Option<&OsStr>, skipped: &mut Vec<Skipped>) -> Vec<FoundPlatform> {
    let mut skip =
        |device, reason| skipped.push(Skipped { mechanism: Mechanism::Liboffload, device, reason });
    let (offload, handles) = match start(path) {
        Ok(started) => started,
        Err(reason) => {
            skip(None, reason);
            return Vec::new();
        }
    };
    // SAFETY: these handles came from the library, and live as long as it does.
    let located: Vec<_> =
        handles.iter().map(|&device| (device, unsafe { locate(offload, device) })).collect();
    let is_on =
        |location: &Result<Location, _>, backend| matches!(location, Ok((_, on)) if *on == backend);
    let host = located
        .iter()
        .find(|(_, location)| is_on(location, ol_platform_backend_t::OL_PLATFORM_BACKEND_HOST));
    let host = host.map(|&(host, _)| Handle(host));

    let mut platforms: Vec<(ol_platform_handle_t, FoundPlatform)> = Vec::new();
    let others =
        located.iter().enumerate().filter(|(_, (device, _))| Some(Handle(*device)) != host);
    if others.clone().next().is_none() {
        let reason = "liboffload found no GPU. NVIDIA's needs a driver for CUDA 12.4 or later, with \
                      `libcuda.so` on the library path; AMD's needs ROCm's `libhsa-runtime64.so`";
        skip(None, reason.into());
    }
    for (position, &(device, ref location)) in others {
        let mut add = || -> Result<(), String> {
            let &(platform, backend) = location.as_ref().map_err(CallError::as_reason)?;
            let cuda_ordinal =
                located[..position].iter().filter(|(_, earlier)| is_on(earlier, backend)).count();
            let backend = usable_backend(backend)?;
            let host =
                host.ok_or("liboffload lists no host device, and copies need one; reinstall it")?;
            // SAFETY: as above.
            let (mut properties, abilities) = unsafe { describe(offload, device, backend) }?;
            if backend == Backend::Hip {
                properties.ordinal = grouped_position(&located, position);
            }
            let mut cuda = None;
            if backend == Backend::Cuda {
                properties.aspects.push(Aspect::QueueProfiling);
                // SAFETY: as above.
                let uid = unsafe { offload.info::<device_key::Uid>(device) }.unwrap_or_default();
                cuda = cuda::Context::find(&properties.name, &uid, cuda_ordinal);
                cuda.iter().for_each(|cuda| cuda.add_details(&mut properties));
            }
            let raw = OffloadDevice { library: offload, handle: Handle(device), host, cuda };
            let driver = Gpu::start(raw, &properties, abilities)?;
            let known = platforms.iter().position(|(known, _)| *known == platform);
            if known.is_none() {
                // SAFETY: as above.
                let properties = unsafe { describe_platform(offload, platform, backend) }
                    .map_err(|cause| cause.as_reason())?;
                platforms.push((platform, FoundPlatform { properties, devices: Vec::new() }));
            }
            let at = known.unwrap_or(platforms.len() - 1);
            platforms[at].1.devices.push((properties, driver));
            Ok(())
        };
        if let Err(reason) = add() {
            // SAFETY: as above.
            let name = unsafe { offload.info::<device_key::Name>(device) };
            skip(Some(name.unwrap_or_else(|_| format!("liboffload's device {position}"))), reason);
        }
    }
    platforms.into_iter().map(|(_, platform)| platform).collect()
}

fn start(path: Option<&OsStr>) -> Result<(&'static Offload, Vec<ol_device_handle_t>), String> {
    // Elsewhere the name means nothing, and Windows would look for it in the current folder.
    if path.is_none() && !cfg!(all(target_os = "linux", target_pointer_width = "64")) {
        return Err("GPUs are supported only on 64-bit Linux".into());
    }
    let offload = Offload::open(path.unwrap_or(SONAME.as_ref())).map_err(|cause| {
        let fix = match (&cause, path) {
            (LoadError::NotFound { .. }, Some(_)) => {
                "set SYCL_LIBOFFLOAD_PATH to the library's file, or unset it"
            }
            _ => {
                "AMD's GPUs need LLVM 22's liboffload: install it (`liboffload-22` on Debian and \
                 Ubuntu), or set SYCL_LIBOFFLOAD_PATH to its file"
            }
        };
        format!("{cause}; {fix}")
    })?;
    // Devices that started before the failure are no use: the host device, which copies need, comes last.
    offload.init().map_err(|cause| {
        format!(
            "{cause}; check the GPU's driver, or hide a faulty GPU with CUDA_VISIBLE_DEVICES or \
             ROCR_VISIBLE_DEVICES"
        )
    })?;

    unsafe extern "C" fn collect(device: ol_device_handle_t, devices: *mut c_void) -> bool {
        // SAFETY: this is the vector below, which nothing else uses during the call.
        unsafe { (*devices.cast::<Vec<ol_device_handle_t>>()).push(device) };
        true
    }
    let mut devices = Vec::<ol_device_handle_t>::new();
    // SAFETY: the callback expects this vector, and is not kept.
    unsafe { ol!(offload, olIterateDevices(Some(collect), (&raw mut devices).cast())) }
        .map_err(|cause| cause.as_reason())?;
    Ok((offload, devices))
}

/// A device's place among those of its backend, if they are grouped by platform.
fn grouped_position<Device, E>(
    located: &[(Device, Result<Location, E>)],
    position: usize,
) -> Option<usize> {
    let location = |at: usize| located[at].1.as_ref().ok();
    let key = |at: usize| ((0..=at).position(|first| location(first) == location(at)), at);
    let (_, backend) = location(position)?;
    let alike = (0..located.len()).filter(|&at| location(at).is_some_and(|(_, on)| on == backend));
    Some(alike.filter(|&at| key(at) < key(position)).count())
}

type Location = (ol_platform_handle_t, ol_platform_backend_t);

unsafe fn locate(offload: &Offload, device: ol_device_handle_t) -> Result<Location, CallError> {
    // SAFETY: the caller's device is live, and so is its platform.
    unsafe {
        let platform = offload.info::<device_key::Platform>(device)?;
        Ok((platform, offload.info::<platform_key::Backend>(platform)?))
    }
}

fn usable_backend(backend: ol_platform_backend_t) -> Result<Backend, String> {
    match backend {
        ol_platform_backend_t::OL_PLATFORM_BACKEND_CUDA => Ok(Backend::Cuda),
        ol_platform_backend_t::OL_PLATFORM_BACKEND_AMDGPU => Ok(Backend::Hip),
        ol_platform_backend_t::OL_PLATFORM_BACKEND_LEVEL_ZERO => {
            Err("liboffload 22 cannot launch kernels on Level Zero; the mechanism `ur` can".into())
        }
        other => Err(format!("its backend (liboffload's number {}) is unknown", other.0)),
    }
}

unsafe fn describe_platform(
    offload: &Offload,
    platform: ol_platform_handle_t,
    backend: Backend,
) -> Result<PlatformProperties, CallError> {
    // SAFETY: the caller's platform is live.
    unsafe {
        Ok(PlatformProperties {
            backend,
            mechanism: Mechanism::Liboffload,
            name: offload.info::<platform_key::Name>(platform)?,
            vendor: offload.info::<platform_key::VendorName>(platform).ok(),
            version: offload.info::<platform_key::Version>(platform).ok(),
        })
    }
}

unsafe fn describe(
    offload: &Offload,
    device: ol_device_handle_t,
    backend: Backend,
) -> Result<(DeviceProperties, Abilities), String> {
    macro_rules! ask {
        ($key:ident) => {
            // SAFETY: the caller's device is live.
            unsafe { offload.info::<device_key::$key>(device) }.map_err(|cause| cause.as_reason())
        };
    }
    let axes =
        |size: offload_sys::raw::ol_dimensions_t| [size.x, size.y, size.z].map(|n| n as usize);
    let (device_type, kind) = match ask!(Type)? {
        ol_device_type_t::OL_DEVICE_TYPE_GPU => (DeviceType::Gpu, Aspect::Gpu),
        ol_device_type_t::OL_DEVICE_TYPE_CPU => (DeviceType::Cpu, Aspect::Cpu),
        other => return Err(format!("its type (liboffload's number {}) is unknown", other.0)),
    };
    let name = ask!(Name)?;
    let targets = if backend == Backend::Hip { amd::targets(&name) } else { NVIDIA_TARGETS };
    let sub_group_sizes = if backend == Backend::Hip { amd::sub_group_sizes(&name) } else { &[32] };
    let properties = DeviceProperties {
        device_type,
        // AMD's name is only the instruction set.
        name: if backend == Backend::Hip { ask!(ProductName).unwrap_or(name) } else { name },
        vendor: ask!(Vendor).ok(),
        vendor_id: ask!(VendorId).ok(),
        driver_version: ask!(DriverVersion).ok(),
        aspects: [&[kind, Aspect::Atomic64, Aspect::UsmSharedAllocations][..], &COMMON_ASPECTS]
            .concat(),
        compute_units: ask!(NumComputeUnits).ok(),
        clock_megahertz: ask!(MaxClockFrequency).ok(),
        max_group_size: ask!(MaxWorkGroupSize)? as usize,
        max_group_extent: axes(ask!(MaxWorkGroupSizePerDimension)?),
        global_memory: ask!(GlobalMemSize).ok(),
        max_allocation: ask!(MaxMemAllocSize)?,
        local_memory: ask!(WorkGroupLocalMemSize)?.min(MAX_LOCAL_MEMORY) as usize,
        max_parameter_size: MAX_PARAMETER_SIZE,
        sub_group_sizes,
        sub_group_size: sub_group_sizes[0],
        vector_bytes: 0,
        cache_size: None,
        ordinal: None,
    };
    let max_grid = axes(ask!(MaxWorkSizePerDimension)?);
    let (reaches_host, has_full_events, events_hide_failures) = (true, false, false);
    Ok((
        properties,
        Abilities {
            backend,
            max_grid,
            max_pitch: 0,
            targets,
            reaches_host,
            has_full_events,
            events_hide_failures,
        },
    ))
}
