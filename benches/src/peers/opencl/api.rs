//! The part of OpenCL 1.2 that the peer calls, from the system's ICD loader.

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;
use std::{ptr, result};

use libloading::Library;

use crate::Result;

const LOADER: &str = if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" };

/// Any of OpenCL's objects.
pub(super) type Handle = *mut c_void;
pub(super) type Release = unsafe extern "system" fn(Handle) -> i32;

pub(super) const TRUE: u32 = 1;
pub(super) const PLATFORM_NAME: u32 = 0x0902;
pub(super) const DEVICE_TYPE: u32 = 0x1000;
pub(super) const DEVICE_MAX_COMPUTE_UNITS: u32 = 0x1002;
pub(super) const DEVICE_SINGLE_FP_CONFIG: u32 = 0x101b;
pub(super) const DEVICE_NAME: u32 = 0x102b;
pub(super) const DRIVER_VERSION: u32 = 0x102d;
pub(super) const DEVICE_VERSION: u32 = 0x102f;
pub(super) const DEVICE_EXTENSIONS: u32 = 0x1030;
pub(super) const PROGRAM_BUILD_LOG: u32 = 0x1183;
pub(super) const DEVICE_TYPE_GPU: u64 = 1 << 2;
pub(super) const DEVICE_TYPE_ALL: u64 = 0xffff_ffff;
pub(super) const FP_CORRECTLY_ROUNDED_DIVIDE_SQRT: u64 = 1 << 7;
pub(super) const MEM_READ_WRITE: u64 = 1;
pub(super) const MEM_READ_ONLY: u64 = 1 << 2;
pub(super) const MEM_COPY_HOST_PTR: u64 = 1 << 5;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) -> $returned:ty;)*) => {
        #[expect(non_snake_case, reason = "these are OpenCL's names")]
        pub(super) struct Api {
            $(pub(super) $name: unsafe extern "system" fn($($parameter),*) -> $returned,)*
        }

        fn load() -> result::Result<Api, libloading::Error> {
            // SAFETY: the library is an ICD loader, whose functions have the types in `CL/cl.h`.
            // It is never unloaded, so they stay valid.
            unsafe {
                let library = Box::leak(Box::new(Library::new(LOADER)?));
                Ok(Api { $($name: *library.get(stringify!($name))?,)* })
            }
        }
    };
}

/// A callback, its data or an event: the peer passes none.
type Unused = *const c_void;

functions! {
    clGetPlatformIDs(u32, *mut Handle, *mut u32) -> i32;
    clGetPlatformInfo(Handle, u32, usize, *mut u8, *mut usize) -> i32;
    clGetDeviceIDs(Handle, u64, u32, *mut Handle, *mut u32) -> i32;
    clGetDeviceInfo(Handle, u32, usize, *mut u8, *mut usize) -> i32;
    clCreateContext(*const isize, u32, *const Handle, Unused, Unused, *mut i32) -> Handle;
    clCreateCommandQueue(Handle, Handle, u64, *mut i32) -> Handle;
    clCreateProgramWithSource(Handle, u32, *const *const u8, *const usize, *mut i32) -> Handle;
    clBuildProgram(Handle, u32, *const Handle, *const c_char, Unused, Unused) -> i32;
    clGetProgramBuildInfo(Handle, Handle, u32, usize, *mut u8, *mut usize) -> i32;
    clCreateKernel(Handle, *const c_char, *mut i32) -> Handle;
    clSetKernelArg(Handle, u32, usize, *const u8) -> i32;
    clCreateBuffer(Handle, u64, usize, *const u8, *mut i32) -> Handle;
    clEnqueueFillBuffer(
        Handle, Handle, *const u32, usize, usize, usize, u32, Unused, Unused
    ) -> i32;
    clEnqueueReadBuffer(Handle, Handle, u32, usize, usize, *mut u8, u32, Unused, Unused) -> i32;
    clEnqueueNDRangeKernel(
        Handle, Handle, u32, *const usize, *const usize, *const usize, u32, Unused, Unused
    ) -> i32;
    clFinish(Handle) -> i32;
    clReleaseContext(Handle) -> i32;
    clReleaseCommandQueue(Handle) -> i32;
    clReleaseProgram(Handle) -> i32;
    clReleaseKernel(Handle) -> i32;
    clReleaseMemObject(Handle) -> i32;
}

pub(super) fn api() -> Result<&'static Api> {
    static API: LazyLock<result::Result<Api, String>> =
        LazyLock::new(|| load().map_err(|error| format!("{LOADER}: {error:?}")));
    Ok(API.as_ref().map_err(String::as_str)?)
}

pub(super) fn check(doing: &str, status: i32) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(format!("{doing} gave OpenCL's error {status}").into()) }
}

/// Asks for a length and then for the elements. `ask` takes the room, the place for the elements
/// and that for their number.
pub(super) fn query<T: Clone, N: Copy + Default + TryInto<usize>>(
    doing: &str,
    blank: T,
    ask: impl Fn(N, *mut T, *mut N) -> i32,
) -> Result<Vec<T>> {
    let mut length = N::default();
    check(doing, ask(N::default(), ptr::null_mut(), &mut length))?;
    let mut elements = vec![blank; length.try_into().map_err(|_| "the answer is too long")?];
    check(doing, ask(length, elements.as_mut_ptr(), ptr::null_mut()))?;
    Ok(elements)
}

/// Some drivers pad their names.
pub(super) fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().to_owned()
}

/// An object that is released when this is dropped.
pub(super) struct Owned {
    pub(super) handle: Handle,
    release: Release,
}

impl Owned {
    /// `create` takes the place for its status.
    ///
    /// # Safety
    ///
    /// `release` must be the function for the kind of object that `create` makes.
    pub(super) unsafe fn new(
        doing: &str,
        release: Release,
        create: impl FnOnce(*mut i32) -> Handle,
    ) -> Result<Self> {
        let mut status = 0;
        let handle = create(&mut status);
        check(doing, status).map(|()| Self { handle, release })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this holds the reference that creation gave. Queued commands hold their own.
        unsafe { (self.release)(self.handle) };
    }
}
