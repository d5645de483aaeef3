//! The functions of NVIDIA's driver, found once. The library is never unloaded.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::LazyLock;
use std::{mem, ptr};

use super::graph::{CopyNode, FillNode, KernelNode};
use crate::backend::gpu::exit::Visit;
use crate::backend::gpu::raw::{CallError, Called};
use crate::backend::gpu::table::{self, MISSING, functions};
pub(super) use crate::backend::gpu::table::{Failure, Handle};

const SONAME: &str = "libcuda.so.1";

// `CUresult`s.
pub(super) const NO_DEVICE: c_int = 100;
const NOT_READY: c_int = 600;

/// A `CUdeviceptr`. Only 64-bit hosts open the driver.
type Pointer = *mut u8;

/// One side of a `CUDA_MEMCPY2D`.
#[repr(C)]
pub(super) struct Side {
    x_and_y: [usize; 2],
    memory_type: c_uint,
    host: Pointer,
    device: Pointer,
    array: Handle,
    pitch: usize,
}

impl Side {
    pub(super) fn new(start: Pointer, pitch: usize, is_on_host: bool) -> Self {
        // The type says which of the addresses counts.
        let memory_type = if is_on_host { 1 } else { 2 };
        Self {
            x_and_y: [0; 2],
            memory_type,
            host: start,
            device: start,
            array: ptr::null_mut(),
            pitch,
        }
    }
}

/// `CUDA_MEMCPY2D`.
#[repr(C)]
pub(super) struct Copy2d {
    pub(super) from: Side,
    pub(super) to: Side,
    pub(super) width: usize,
    pub(super) rows: usize,
}

// The signatures are `cuda.h`'s.
functions!(Api {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuGetErrorName(status: c_int, name: *mut *const c_char);
    cuGetErrorString(status: c_int, text: *mut *const c_char);

    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut c_int, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, room: c_int, device: c_int);
    cuDeviceGetUuid(uuid: *mut [u8; 16], device: c_int);
    cuDeviceGetAttribute(value: *mut c_int, attribute: c_int, device: c_int);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: c_int);

    cuDevicePrimaryCtxRetain(context: *mut Handle, device: c_int);
    cuCtxGetCurrent(context: *mut Handle);
    cuCtxPushCurrent_v2(context: Handle);
    cuCtxPopCurrent_v2(context: *mut Handle);

    cuStreamCreate(stream: *mut Handle, flags: c_uint);
    cuStreamDestroy_v2(stream: Handle);
    cuStreamQuery(stream: Handle);
    cuStreamSynchronize(stream: Handle);
    cuStreamWaitEvent(stream: Handle, event: Handle, flags: c_uint);
    cuEventCreate(event: *mut Handle, flags: c_uint);
    cuEventRecord(event: Handle, stream: Handle);
    cuEventQuery(event: Handle);

    cuMemAlloc_v2(start: *mut Pointer, bytes: usize);
    cuMemAllocManaged(start: *mut Pointer, bytes: usize, flags: c_uint);
    cuMemHostAlloc(start: *mut Pointer, bytes: usize, flags: c_uint);
    cuMemFree_v2(start: Pointer);
    cuMemFreeHost(start: Pointer);
    cuMemAdvise(start: Pointer, bytes: usize, advice: c_int, device: c_int);
    cuMemPrefetchAsync(start: Pointer, bytes: usize, device: c_int, stream: Handle);

    cuMemcpyHtoDAsync_v2(to: Pointer, from: Pointer, bytes: usize, stream: Handle);
    cuMemcpyDtoHAsync_v2(to: Pointer, from: Pointer, bytes: usize, stream: Handle);
    cuMemcpyDtoDAsync_v2(to: Pointer, from: Pointer, bytes: usize, stream: Handle);
    cuMemcpy2DAsync_v2(copy: *const Copy2d, stream: Handle);
    cuMemsetD8Async(to: Pointer, word: u8, count: usize, stream: Handle);
    cuMemsetD16Async(to: Pointer, word: u16, count: usize, stream: Handle);
    cuMemsetD32Async(to: Pointer, word: u32, count: usize, stream: Handle);
    cuMemsetD2D8Async(to: Pointer, pitch: usize, word: u8, count: usize, rows: usize, stream: Handle);
    cuMemsetD2D16Async(to: Pointer, pitch: usize, word: u16, count: usize, rows: usize, stream: Handle);
    cuMemsetD2D32Async(to: Pointer, pitch: usize, word: u32, count: usize, rows: usize, stream: Handle);

    cuModuleLoadDataEx(
        module: *mut Handle, image: *const u8, count: c_uint, options: *mut c_int, values: *mut *mut c_void
    );
    cuModuleUnload(module: Handle);
    cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    cuFuncGetAttribute(value: *mut c_int, attribute: c_int, function: Handle);
    cuFuncSetAttribute(function: Handle, attribute: c_int, value: c_int);
    cuOccupancyMaxPotentialBlockSize(
        groups: *mut c_int, size: *mut c_int, function: Handle, local_bytes_of: *const c_void,
        local_bytes: usize, limit: c_int
    );
    cuLaunchKernel(
        function: Handle, groups_x: c_uint, groups_y: c_uint, groups_z: c_uint,
        size_x: c_uint, size_y: c_uint, size_z: c_uint, local_bytes: c_uint, stream: Handle,
        parameters: *mut *const u8, extra: *mut *mut c_void
    );

    cuGraphCreate(graph: *mut Handle, flags: c_uint);
    cuGraphAddKernelNode(
        node: *mut Handle, graph: Handle, after: *const Handle, count: usize, kernel: *const KernelNode
    );
    cuGraphAddMemsetNode(
        node: *mut Handle, graph: Handle, after: *const Handle, count: usize, fill: *const FillNode,
        context: Handle
    );
    cuGraphAddMemcpyNode(
        node: *mut Handle, graph: Handle, after: *const Handle, count: usize, copy: *const CopyNode,
        context: Handle
    );
    cuGraphInstantiateWithFlags(executable: *mut Handle, graph: Handle, flags: u64);
    cuGraphDestroy(graph: Handle);
    cuGraphLaunch(executable: Handle, stream: Handle);
    cuGraphExecDestroy(executable: Handle);
});

impl Api {
    /// The driver, or why it cannot be had. It may not have been initialised.
    pub(super) fn open() -> Result<&'static Self, &'static str> {
        static API: LazyLock<Result<Api, String>> = LazyLock::new(|| {
            let (what, fix) = ("NVIDIA's driver", "for their GPUs, install it");
            // SAFETY: this is the driver's soname.
            let library = unsafe { table::open(SONAME.as_ref(), what, fix) }?;
            // SAFETY: as above, and it is forgotten.
            let api = unsafe { Api::find(|name| table::symbol(&library, name)) };
            mem::forget(library);
            Ok(api)
        });
        API.as_ref().map_err(String::as_str)
    }

    /// Makes calls, unless the process is exiting.
    #[inline]
    pub(super) fn call<T>(&self, calls: impl FnOnce(&Self) -> Result<T, Failure>) -> Called<T> {
        let _visit = Visit::begin().ok_or_else(|| CallError::exiting("a driver call"))?;
        calls(self).map_err(|failure| self.describe(failure))
    }

    #[cold]
    fn describe(&self, Failure { function, status }: Failure) -> CallError {
        let (mut name, mut text) = (ptr::null(), ptr::null());
        // SAFETY: each call that succeeds writes the address of a static C string.
        let cause = unsafe {
            let found = self.cuGetErrorName(status, &raw mut name);
            match found.and_then(|()| self.cuGetErrorString(status, &raw mut text)) {
                _ if status == MISSING => format!("`{SONAME}` lacks it"),
                Ok(()) => {
                    let [name, text] = [name, text].map(|s| CStr::from_ptr(s).to_string_lossy());
                    format!("{text} ({name})")
                }
                Err(_) => format!("error {status}"),
            }
        };
        CallError { function, cause }
    }
}

/// Whether what a stream's or an event's query asked about has finished.
#[inline]
pub(super) fn is_ready(query: Result<(), Failure>) -> Result<bool, Failure> {
    match query {
        Err(Failure { status: NOT_READY, .. }) => Ok(false),
        query => query.map(|()| true),
    }
}
