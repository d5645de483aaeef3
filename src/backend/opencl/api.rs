//! The functions of the ICD loader, found once. It is never unloaded.

use std::ffi::{CString, c_char, c_int, c_void};
use std::mem;
use std::sync::LazyLock;

use crate::backend::gpu::exit::Visit;
use crate::backend::gpu::raw::{CallError, Called};
use crate::backend::gpu::table::{self, Failure, Handle, MISSING, functions};

const SONAME: &str = "libOpenCL.so.1";

pub(super) const DEVICE_NOT_FOUND: c_int = -1;
pub(super) const PLATFORM_NOT_FOUND: c_int = -1001;

// The signatures are `cl.h`'s. Each `clEnqueue` ends in the events to wait for, and the one to make.
functions!(Api {
    clGetPlatformIDs(room: u32, platforms: *mut Handle, count: *mut u32);
    clGetPlatformInfo(platform: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    clGetDeviceIDs(platform: Handle, kinds: u64, room: u32, devices: *mut Handle, count: *mut u32);
    clGetDeviceInfo(device: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    clCreateContext(
        properties: *const usize, count: u32, devices: *const Handle, notify: Handle, data: Handle
    ) -> Handle;
    clReleaseContext(context: Handle);

    clCreateCommandQueue(context: Handle, device: Handle, properties: u64) -> Handle;
    clReleaseCommandQueue(queue: Handle);
    clFlush(queue: Handle);
    clFinish(queue: Handle);
    clEnqueueMarkerWithWaitList(queue: Handle, count: u32, after: *const Handle, event: *mut Handle);
    clEnqueueBarrierWithWaitList(queue: Handle, count: u32, after: *const Handle, event: *mut Handle);
    clGetEventInfo(event: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    clGetEventProfilingInfo(event: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    clWaitForEvents(count: u32, events: *const Handle);
    clRetainEvent(event: Handle);
    clReleaseEvent(event: Handle);

    clCreateBuffer(context: Handle, flags: u64, bytes: usize, host: Handle) -> Handle;
    clCreateSubBuffer(whole: Handle, flags: u64, kind: u32, region: *const [usize; 2]) -> Handle;
    clReleaseMemObject(buffer: Handle);
    clEnqueueMapBuffer(
        queue: Handle, buffer: Handle, blocks: u32, flags: u64, offset: usize, bytes: usize,
        count: u32, after: *const Handle, event: *mut Handle
    ) -> *mut u8;
    clEnqueueReadBuffer(
        queue: Handle, from: Handle, blocks: u32, offset: usize, bytes: usize, to: *mut u8,
        count: u32, after: *const Handle, event: *mut Handle
    );
    clEnqueueWriteBuffer(
        queue: Handle, to: Handle, blocks: u32, offset: usize, bytes: usize, from: *const u8,
        count: u32, after: *const Handle, event: *mut Handle
    );
    clEnqueueCopyBuffer(
        queue: Handle, from: Handle, to: Handle, from_offset: usize, to_offset: usize, bytes: usize,
        count: u32, after: *const Handle, event: *mut Handle
    );
    clEnqueueFillBuffer(
        queue: Handle, to: Handle, word: *const u8, word_size: usize, offset: usize, bytes: usize,
        count: u32, after: *const Handle, event: *mut Handle
    );

    clCreateProgramWithSource(
        context: Handle, count: u32, texts: *const *const u8, lengths: *const usize
    ) -> Handle;
    clCreateProgramWithIL(context: Handle, module: *const u8, length: usize) -> Handle;
    clCreateProgramWithBinary(
        context: Handle, count: u32, devices: *const Handle, lengths: *const usize,
        binaries: *const *const u8, statuses: *mut c_int
    ) -> Handle;
    clBuildProgram(
        program: Handle, count: u32, devices: *const Handle, options: *const c_char, notify: Handle,
        data: Handle
    );
    clGetProgramInfo(program: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize);
    clGetProgramBuildInfo(
        program: Handle, device: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize
    );
    clReleaseProgram(program: Handle);

    clCreateKernel(program: Handle, name: *const c_char) -> Handle;
    clSetKernelExecInfo(kernel: Handle, key: u32, size: usize, value: *const c_void);
    clGetKernelWorkGroupInfo(
        kernel: Handle, device: Handle, key: u32, room: usize, value: *mut c_void, size: *mut usize
    );
    clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const c_void);
    clEnqueueNDRangeKernel(
        queue: Handle, kernel: Handle, dimensions: u32, offset: *const usize, global: *const usize,
        local: *const usize, count: u32, after: *const Handle, event: *mut Handle
    );
});

// One platform's `cl_intel_unified_shared_memory`.
functions!(UsmApi {
    clHostMemAllocINTEL(context: Handle, properties: Handle, bytes: usize, alignment: u32) -> *mut u8;
    clDeviceMemAllocINTEL(
        context: Handle, device: Handle, properties: Handle, bytes: usize, alignment: u32
    ) -> *mut u8;
    clSharedMemAllocINTEL(
        context: Handle, device: Handle, properties: Handle, bytes: usize, alignment: u32
    ) -> *mut u8;
    clMemFreeINTEL(context: Handle, start: *mut u8);
    clEnqueueMemcpyINTEL(
        queue: Handle, blocks: u32, to: *mut u8, from: *const u8, bytes: usize,
        count: u32, after: *const Handle, event: *mut Handle
    );
    clEnqueueMemFillINTEL(
        queue: Handle, to: *mut u8, word: *const u8, word_size: usize, bytes: usize,
        count: u32, after: *const Handle, event: *mut Handle
    );
});

/// `clGetExtensionFunctionAddressForPlatform`, which has no status.
type FindExtension = unsafe extern "C" fn(platform: Handle, name: *const c_char) -> Handle;

static LOADER: LazyLock<Result<(Api, Option<FindExtension>), String>> = LazyLock::new(|| {
    let fix = "for OpenCL's devices, install it (`ocl-icd-libopencl1` on Debian) and a driver";
    // SAFETY: this is the loader's soname, the signatures are its own, and it is forgotten.
    unsafe {
        let library = table::open(SONAME.as_ref(), "OpenCL's loader", fix)?;
        let api = Api::find(|name| table::symbol(&library, name));
        let find = library.get("clGetExtensionFunctionAddressForPlatform").ok().map(|find| *find);
        mem::forget(library);
        Ok((api, find))
    }
});

impl Api {
    /// The loader, or why it cannot be had. Its drivers start at the first call.
    pub(super) fn open() -> Result<&'static Self, &'static str> {
        LOADER.as_ref().map(|(api, _)| api).map_err(String::as_str)
    }

    /// Makes calls, unless the process is exiting.
    #[inline]
    pub(super) fn call<T>(&self, calls: impl FnOnce(&Self) -> Result<T, Failure>) -> Called<T> {
        let _visit = Visit::begin().ok_or_else(|| CallError::exiting("a driver call"))?;
        calls(self).map_err(describe)
    }
}

impl UsmApi {
    /// # Safety
    ///
    /// The platform is live.
    pub(super) unsafe fn of(platform: Handle) -> Self {
        let find = LOADER.as_ref().ok().and_then(|(_, find)| *find);
        // SAFETY: the caller's promise, and drivers are never unloaded.
        unsafe {
            Self::find(|name| match (find, CString::new(name)) {
                (Some(find), Ok(name)) => find(platform, name.as_ptr()),
                _ => std::ptr::null_mut(),
            })
        }
    }
}

#[cold]
fn describe(Failure { function, status }: Failure) -> CallError {
    let text = match status {
        MISSING => return CallError::unsupported(function),
        -2 => "the device is not available",
        -3 => "the compiler is not available",
        -4 => "out of memory",
        -5 => "out of memory or other resources",
        -6 => "out of memory on the host",
        -7 => "no times are available",
        -11 => "the build failed",
        -14 => "earlier work failed",
        -30 => "invalid value",
        -36 => "invalid queue",
        -42 => "invalid binary",
        -43 => "invalid build options",
        -46 => "invalid kernel name",
        -51 => "invalid argument size",
        -54 | -55 => "invalid work-group size",
        -59 => "invalid operation",
        -61 => "invalid buffer size",
        -63 => "invalid global size",
        _ => "the driver refused",
    };
    CallError { function, cause: format!("{text} (OpenCL error {status})") }
}
