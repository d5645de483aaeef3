//! Native handles, for calling a vendor's library on this crate's devices and data (SYCL 2020, 4.5.1
//! and 4.10.2).
//!
//! Do that in a [host task](crate::Queue::host_task), on a stream of your own, and wait for the stream
//! before the task returns. The work is then in order with the kernels around it.
//!
//! ```
//! use sycl::prelude::*;
//!
//! let queue = Queue::with_device(&Device::select(cpu_selector)?)?;
//! let data = Buffer::from([1u8, 2, 3]);
//! queue.host_task(data.native(Backend::NativeCpu), |memory| {
//!     // SAFETY: on this backend the address is the host's, and the task has the elements to itself.
//!     unsafe { memory.as_ptr().write_bytes(7, memory.range().size()) };
//! })?;
//! assert_eq!(data.to_vec()?, [7, 7, 7]);
//! # sycl::Result::Ok(())
//! ```

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

use crate::argument::Sealed;
use crate::backend::Address;
use crate::data::DeviceCopy;
use crate::device::Device;
use crate::host_task::HostArg;
use crate::runtime::action::TaskNeeds;
use crate::runtime::area::Mode;
use crate::runtime::discovery::DeviceRecord;
use crate::value::closed::Closed;
use crate::value::error::{Result, error};
use crate::value::properties::{Backend, OpenClHandles};
use crate::value::range::Range;
use crate::window::Window;

fn check_backend(device: &DeviceRecord, asked: Backend) -> Result<()> {
    match device.platform.properties.backend {
        backend if backend == asked => Ok(()),
        backend => Err(error!(
            BackendMismatch,
            "a native handle for {asked} was asked of {device}, whose backend is {backend}; check \
             `device.backend()` first"
        )),
    }
}

/// One backend's handles for a device, from [`Device::native`].
pub trait NativeDevice: Closed + Sized {
    #[doc(hidden)]
    fn of(device: &Device) -> Result<Self>;
}

/// A device as NVIDIA's driver knows it. The handles live as long as the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CudaDevice {
    device: i32,
    context: usize,
}

impl CudaDevice {
    /// The `CUdevice`, which is also the ordinal for `cudaSetDevice`.
    pub fn device(self) -> i32 {
        self.device
    }

    /// The `CUcontext` that holds its memory: the primary one, which CUDA's runtime uses too.
    pub fn context(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.context)
    }
}

impl Closed for CudaDevice {}

impl NativeDevice for CudaDevice {
    fn of(Device(device): &Device) -> Result<Self> {
        check_backend(device, Backend::Cuda)?;
        let handles = device.driver.cuda_handles()?.ok_or_else(|| {
            error!(
                FeatureNotSupported,
                "`libcuda.so.1` does not know {device}; check the library path"
            )
        })?;
        Ok(Self { device: handles.device, context: handles.context })
    }
}

/// A device as OpenCL knows it. The handles live as long as the process, and are not yours to release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenClDevice(OpenClHandles);

impl OpenClDevice {
    /// The `cl_platform_id`.
    pub fn platform(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.0.platform)
    }

    /// The `cl_device_id`.
    pub fn device(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.0.device)
    }

    /// The `cl_context` that holds its memory, and no other device.
    pub fn context(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.0.context)
    }
}

impl Closed for OpenClDevice {}

impl NativeDevice for OpenClDevice {
    fn of(Device(device): &Device) -> Result<Self> {
        check_backend(device, Backend::OpenCl)?;
        device.driver.opencl_handles()?.map(Self).ok_or_else(|| {
            error!(FeatureNotSupported, "{device} has no OpenCL handles; set SYCL_MECHANISM=direct")
        })
    }
}

/// Gives a host task a window's memory on the queue's device. [`Window::native`] makes it.
#[derive(Clone, Debug)]
#[must_use = "an accessor does nothing until it is passed to a host task"]
pub struct Native<T, const D: usize = 1> {
    window: Window<T, D>,
    backend: Backend,
    mode: Mode,
}

impl<T, const D: usize> Native<T, D> {
    pub(crate) fn new(window: Window<T, D>, backend: Backend) -> Self {
        Self { window, backend, mode: Mode::ReadWrite }
    }

    /// Promises that the task does not write the elements, so that others may read them meanwhile.
    pub fn read_only(self) -> Self {
        Self { mode: Mode::Read, ..self }
    }
}

/// A window's elements on the device, for as long as the host task runs.
#[derive(Clone, Copy, Debug)]
pub struct NativeMemory<'task, T, const D: usize = 1> {
    first: *mut T,
    buffer: Option<(*mut c_void, usize)>,
    range: Range<D>,
    strides: [usize; D],
    _task: PhantomData<&'task ()>,
}

impl<T, const D: usize> NativeMemory<'_, T, D> {
    /// The device's address of the first element: on CUDA, a `CUdeviceptr`. On OpenCL it is a pointer
    /// of `cl_intel_unified_shared_memory`, unless there is an [`opencl_buffer`](Self::opencl_buffer).
    pub fn as_ptr(&self) -> *mut T {
        self.first
    }

    /// The `cl_mem` that holds the elements, and the first one's offset in bytes, on an OpenCL device
    /// without unified shared memory. The rest of it belongs to other buffers. An empty window has none.
    pub fn opencl_buffer(&self) -> Option<(*mut c_void, usize)> {
        self.buffer
    }

    /// The number of elements in each dimension.
    pub fn range(&self) -> Range<D> {
        self.range
    }

    /// How many elements lie between neighbours in each dimension. The last is 1.
    pub fn strides(&self) -> [usize; D] {
        self.strides
    }
}

impl<T, const D: usize> Sealed for Native<T, D> {}

// SAFETY: it lends only a raw pointer.
unsafe impl<T: DeviceCopy, const D: usize> HostArg for Native<T, D> {
    type InTask<'task> = NativeMemory<'task, T, D>;
    /// The buffer's address, and its `cl_mem` and offset if it has them.
    type Bound = (usize, Option<(usize, usize)>);

    fn declare(&self, needs: &mut TaskNeeds) -> Result<Self::Bound> {
        let (area, device) = (&self.window.area, needs.device);
        check_backend(device, self.backend)?;
        area.storage.check_reach(device)?;
        let base = needs.add(area, self.mode, area.storage.place_on(device))?;
        let has_bytes = !self.window.is_empty() && size_of::<T>() > 0;
        Ok((base.0.expose_provenance(), device.driver.opencl_buffer(base).filter(|_| has_bytes)))
    }

    unsafe fn lend(&self, (base, buffer): Self::Bound) -> NativeMemory<'_, T, D> {
        let area = &self.window.area;
        let first = area.at::<T, D>(Address(ptr::with_exposed_provenance_mut(base))).first();
        let [width, height, _] = area.array().extent;
        let strides = crate::value::axes::from_axes([1, width, width.wrapping_mul(height)]);
        let buffer = buffer.map(|(buffer, offset)| {
            (ptr::with_exposed_provenance_mut(buffer), offset + (first.addr() - base))
        });
        NativeMemory { first, buffer, range: self.window.range(), strides, _task: PhantomData }
    }
}
