//! The functions of Unified Runtime's loader. It is never shut down or unloaded.

use std::ffi::{OsStr, c_char, c_void};

use libloading::Library;

use crate::backend::gpu::exit::Visit;
use crate::backend::gpu::raw::{CallError, Called};
use crate::backend::gpu::table::{self, Failure, Handle, MISSING, functions};

const SONAME: &str = "libur_loader.so.0";
const FIX: &str = "install oneAPI 2025.3's, or set SYCL_UR_PATH to its file";

/// The interface changes between releases that all call themselves 0.12. Those before the known one
/// have the first of these functions, and those after it the second.
const OF_OTHER_RELEASES: [&str; 2] =
    ["urEnqueueKernelLaunchCustomExp", "urEnqueueKernelLaunchWithArgsExp"];

/// `ur_queue_properties_t`.
#[repr(C)]
pub(super) struct QueueProperties {
    kind: u32,
    next: Handle,
    flags: u32,
}

impl QueueProperties {
    pub(super) fn new(is_timed: bool) -> Self {
        Self { kind: 14, next: std::ptr::null_mut(), flags: u32::from(is_timed) << 1 }
    }
}

// The signatures are `ur_api.h`'s. Each `urEnqueue` ends in the events to wait for, and the one to make.
functions!(Api {
    urLoaderInit(flags: u32, configuration: Handle);
    urAdapterGet(room: u32, adapters: *mut Handle, count: *mut u32);
    urAdapterGetInfo(adapter: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    urPlatformGet(adapter: Handle, room: u32, platforms: *mut Handle, count: *mut u32);
    urPlatformGetInfo(platform: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    urPlatformGetNativeHandle(platform: Handle, native: *mut usize);
    urDeviceGet(platform: Handle, kind: u32, room: u32, devices: *mut Handle, count: *mut u32);
    urDeviceGetInfo(device: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    urDeviceGetNativeHandle(device: Handle, native: *mut usize);
    urContextCreate(count: u32, devices: *const Handle, properties: Handle, context: *mut Handle);
    urContextGetNativeHandle(context: Handle, native: *mut usize);

    urQueueCreate(context: Handle, device: Handle, properties: *const QueueProperties, queue: *mut Handle);
    urQueueRelease(queue: Handle);
    urQueueFlush(queue: Handle);
    urQueueFinish(queue: Handle);
    urEnqueueEventsWaitWithBarrier(queue: Handle, count: u32, after: *const Handle, event: *mut Handle);
    urEventGetInfo(event: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    urEventGetProfilingInfo(event: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    urEventWait(count: u32, events: *const Handle);
    urEventRetain(event: Handle);
    urEventRelease(event: Handle);

    urUSMHostAlloc(context: Handle, options: Handle, pool: Handle, bytes: usize, start: *mut Handle);
    urUSMDeviceAlloc(
        context: Handle, device: Handle, options: Handle, pool: Handle, bytes: usize, start: *mut Handle
    );
    urUSMSharedAlloc(
        context: Handle, device: Handle, options: Handle, pool: Handle, bytes: usize, start: *mut Handle
    );
    urUSMFree(context: Handle, start: *mut u8);
    urEnqueueUSMMemcpy(
        queue: Handle, blocks: bool, to: *mut u8, from: *const u8, bytes: usize,
        count: u32, after: *const Handle, event: *mut Handle
    );
    urEnqueueUSMFill(
        queue: Handle, to: *mut u8, word_size: usize, word: *const u8, bytes: usize,
        count: u32, after: *const Handle, event: *mut Handle
    );

    urProgramCreateWithIL(
        context: Handle, module: *const u8, length: usize, properties: Handle, program: *mut Handle
    );
    urProgramCreateWithBinary(
        context: Handle, count: u32, devices: *mut Handle, lengths: *mut usize, binaries: *mut *const u8,
        properties: Handle, program: *mut Handle
    );
    urProgramBuild(context: Handle, program: Handle, options: *const c_char);
    urProgramGetInfo(program: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    urProgramGetBuildInfo(
        program: Handle, device: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize
    );
    urProgramRelease(program: Handle);

    urKernelCreate(program: Handle, name: *const c_char, kernel: *mut Handle);
    urKernelSetExecInfo(kernel: Handle, key: u32, size: usize, properties: Handle, value: *const c_void);
    urKernelGetGroupInfo(
        kernel: Handle, device: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize
    );
    urKernelSetArgValue(kernel: Handle, index: u32, size: usize, properties: Handle, value: *const c_void);
    urKernelSetArgLocal(kernel: Handle, index: u32, size: usize, properties: Handle);
    urEnqueueKernelLaunch(
        queue: Handle, kernel: Handle, dimensions: u32, offset: *const usize, global: *const usize,
        local: *const usize, property_count: u32, properties: Handle,
        count: u32, after: *const Handle, event: *mut Handle
    );
});

impl Api {
    /// The loader, or why it cannot be had. Nothing in it has been called.
    pub(super) fn open(path: Option<&OsStr>) -> Result<Self, String> {
        let file = path.unwrap_or(SONAME.as_ref());
        let fix = format!("for Level Zero's devices, {FIX}");
        // SAFETY: this is the loader's soname, or what the user says is the loader.
        let library = unsafe { table::open(file, "Unified Runtime", &fix) }?;
        // Its initialisers have run, so it stays even if it is refused.
        let library = &*Box::leak(Box::new(library));
        let refuse = |what| Err(format!("`{}` is {what}; {FIX}", file.display()));
        if !is_version_0_12(library) {
            return refuse("not version 0.12 of Unified Runtime, the only one that is known");
        }
        if OF_OTHER_RELEASES.iter().any(|name| !table::symbol(library, name).is_null()) {
            return refuse(
                "a release of Unified Runtime 0.12 whose functions differ from the known one's",
            );
        }
        // SAFETY: the signatures are this release's, and it stays loaded.
        Ok(unsafe { Self::find(|name| table::symbol(library, name)) })
    }

    /// Makes calls, unless the process is exiting.
    #[inline]
    pub(super) fn call<T>(&self, calls: impl FnOnce(&Self) -> Result<T, Failure>) -> Called<T> {
        let _visit = Visit::begin().ok_or_else(|| CallError::exiting("a driver call"))?;
        calls(self).map_err(describe)
    }
}

/// Every version has one soname, but its symbols bear its number.
fn is_version_0_12(library: &Library) -> bool {
    let function = table::symbol(library, "urLoaderInit");
    cfg_select! {
        all(target_os = "linux", target_env = "gnu") => {
            // SAFETY: the first call only fills in `about`, with a name that lasts as long as the library.
            // The second loads nothing, and the third only looks for a symbol.
            unsafe {
                let mut about = std::mem::zeroed();
                if function.is_null() || libc::dladdr(function, &raw mut about) == 0 {
                    return false;
                }
                let handle = libc::dlopen(about.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
                let find = |version: &std::ffi::CStr| libc::dlvsym(handle, c"urLoaderInit".as_ptr(), version.as_ptr());
                // A library without versions matches any.
                !handle.is_null() && find(c"LIBUR_LOADER_0.12") == function && find(c"NONE").is_null()
            }
        }
        _ => {
            let _ = function;
            false
        }
    }
}

#[cold]
fn describe(Failure { function, status }: Failure) -> CallError {
    let text = match status {
        MISSING => return CallError::unsupported(function),
        1 => "invalid operation",
        4 => "invalid value",
        7 | 56 => "invalid binary",
        15 | 25 | 59 => "invalid work-group size",
        17 => "no times are available",
        20 | 21 => "the device is lost",
        29 => "invalid kernel name",
        31 => "invalid argument size",
        35 | 39 | 65 => "out of memory",
        37 => "it has not started",
        38 => "out of memory on the host",
        40 => "out of memory or other resources",
        41 | 42 => "the build failed",
        44 | 54 => "the adapter does not offer that",
        49 | 50 | 64 => "invalid size",
        _ => "the adapter refused",
    };
    CallError { function, cause: format!("{text} (Unified Runtime's error {status})") }
}
