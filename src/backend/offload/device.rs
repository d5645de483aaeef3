//! One of liboffload's devices, and the kernels loaded on it.

use std::cell::Cell;
use std::ffi::CString;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{fmt, ptr};

use offload_sys::raw::{ol_device_handle_t, ol_symbol_handle_t, ol_symbol_kind_t};
use parking_lot::Mutex;

use super::cuda::Cuda;
use super::fault::RecordPool;
use super::library::{Handle, Offload, ol};
use super::memory::Blocks;
use super::staging::Staging;
use super::stream::OffloadStream;
use super::timer::Clock;
use crate::backend::{Address, Driver, Format, KernelHandle, Memory, Stream};
use crate::value::axes::{Axes, per_axis};
use crate::value::error::{Errc, Result, error};
use crate::value::properties::{Backend, DeviceProperties};

/// For a device that does not say how many multiprocessors it has.
const TYPICAL_UNITS: usize = 64;

thread_local! {
    /// The device whose context is known to be this thread's current one.
    static CURRENT: Cell<*const OffloadDevice> = const { Cell::new(ptr::null()) };
}

pub(super) struct OffloadDevice {
    offload: &'static Offload,
    pub(super) handle: Handle<ol_device_handle_t>,
    /// liboffload's label for host memory.
    pub(super) host: Handle<ol_device_handle_t>,
    pub(super) backend: Backend,
    name: String,
    pub(super) cuda: Option<Cuda>,
    pub(super) compute_units: usize,
    max_group_size: usize,
    max_grid: Axes,
    targets: &'static [&'static str],
    pub(super) blocks: Mutex<Blocks>,
    pub(super) staging: Mutex<Option<Staging>>,
    pub(super) records: RecordPool,
    /// Memory for text that no launch has.
    pub(super) printouts: Mutex<Vec<Address>>,
    pub(super) clock: Mutex<Clock>,
    /// The operations on all its streams whose outcome has not been taken.
    pub(super) in_flight: AtomicUsize,
    /// Whether some work could not be waited for, so that any memory may still be in use.
    pub(super) is_lost: AtomicBool,
}

/// What only this backend needs to know about a device.
pub(super) struct Abilities {
    /// The most groups or, on AMD's, work-items along each axis of a grid.
    pub(super) max_grid: Axes,
    pub(super) targets: &'static [&'static str],
}

impl OffloadDevice {
    pub(super) fn new(
        offload: &'static Offload,
        handle: Handle<ol_device_handle_t>,
        host: Handle<ol_device_handle_t>,
        backend: Backend,
        properties: &DeviceProperties,
        Abilities { max_grid, targets }: Abilities,
    ) -> Self {
        Self {
            offload,
            handle,
            host,
            backend,
            name: properties.name.clone(),
            max_group_size: properties.max_group_size,
            cuda: properties.cuda.map(Cuda),
            compute_units: properties.compute_units.map_or(TYPICAL_UNITS, |units| units as usize),
            printouts: Mutex::default(),
            clock: Mutex::default(),
            max_grid,
            targets,
            blocks: Mutex::default(),
            staging: Mutex::default(),
            records: RecordPool::default(),
            in_flight: AtomicUsize::new(0),
            is_lost: AtomicBool::new(false),
        }
    }

    /// The library, for a call on this device, which may change the thread's current context.
    pub(super) fn offload(&self) -> &'static Offload {
        if !self.is_current() {
            CURRENT.set(ptr::null());
        }
        self.offload
    }

    /// CUDA's launch and occupancy calls use whatever context the thread has. Fills set it.
    pub(super) fn is_current(&self) -> bool {
        ptr::eq(CURRENT.get(), self)
    }

    pub(super) fn note_current(&self) {
        CURRENT.set(self);
    }

    /// Whether its events can be polled. On AMD's, the query does not report completion.
    pub(super) fn has_usable_events(&self) -> bool {
        self.backend == Backend::Cuda
    }

    /// The most groups of `size` along each axis of one grid.
    pub(super) fn max_groups(&self, size: Axes) -> Axes {
        // CUDA's limit counts groups, and the others' work-items.
        match self.backend {
            Backend::Cuda => self.max_grid,
            _ => per_axis(|a| (self.max_grid[a] / size[a]).max(1)),
        }
    }

    fn occupancy(&self, kernel: KernelHandle, local_bytes: usize) -> Result<usize> {
        let mut size = 0;
        // SAFETY: the kernel was loaded on this device, and is never unloaded.
        unsafe {
            ol!(
                self.offload(),
                olCalculateOptimalOccupancy(
                    self.handle.0,
                    kernel.symbol(),
                    local_bytes,
                    &raw mut size
                )
            )
        }
        .map_err(|cause| {
            cause.during(Errc::Runtime, format_args!("{self} cannot size a kernel's groups"))
        })?;
        Ok(size)
    }
}

impl KernelHandle {
    pub(super) fn symbol(self) -> ol_symbol_handle_t {
        ptr::with_exposed_provenance_mut(self.0)
    }
}

impl Driver for OffloadDevice {
    fn format(&self) -> Format {
        Format::Image(self.targets)
    }

    fn memory(&'static self) -> Option<&'static dyn Memory> {
        Some(self)
    }

    fn create_stream(&'static self, is_timed: bool) -> Result<Box<dyn Stream>> {
        Ok(Box::new(OffloadStream::new(self, is_timed)?))
    }

    fn chains_streams(&self) -> bool {
        self.has_usable_events()
    }

    fn load(&'static self, code: &[u8], symbol: &str) -> Result<KernelHandle> {
        let name =
            CString::new(symbol).map_err(|_| error!(Build, "`{symbol}` is no kernel's name"))?;
        let (mut program, mut kernel) = (ptr::null_mut(), ptr::null_mut());
        let kind = ol_symbol_kind_t::OL_SYMBOL_KIND_KERNEL;
        // SAFETY: the library copies the code. Programs are never destroyed, which would fail for PTX.
        unsafe {
            ol!(
                self.offload(),
                olCreateProgram(self.handle.0, code.as_ptr().cast(), code.len(), &raw mut program)
            )
            .and_then(|()| {
                ol!(self.offload(), olGetSymbol(program, name.as_ptr(), kind, &raw mut kernel))
            })
        }
        .map_err(|cause| {
            let what =
                format!("{self} cannot load the image `{symbol}` (set SYCL_DUMP_IMAGES to see it)");
            cause.during(Errc::Build, what)
        })?;
        Ok(KernelHandle(kernel.expose_provenance()))
    }

    fn max_group_size(&'static self, kernel: KernelHandle, local_bytes: usize) -> Result<usize> {
        // Only the CUDA plugin can calculate occupancy.
        if self.backend != Backend::Cuda {
            return Ok(self.max_group_size);
        }
        // Making a stream also makes the device's context current.
        let _stream = (!self.is_current()).then(|| OffloadStream::new(self, false)).transpose()?;
        let size = match self.occupancy(kernel, local_bytes)? {
            // It answers 0 above 48 KiB until a launch has opted in. Local memory is the same for
            // any size of group, so only the registers limit that size.
            0 if local_bytes > 0 => self.occupancy(kernel, 0)?,
            size => size,
        };
        Ok(size.clamp(1, self.max_group_size))
    }
}

impl fmt::Display for OffloadDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
