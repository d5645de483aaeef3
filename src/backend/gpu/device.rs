//! One GPU, and the kernels loaded on it.

use std::ffi::CString;
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parking_lot::Mutex;

use super::fault::RecordPool;
use super::graph::Graph;
use super::memory::Pools;
use super::raw::{RawDevice, RawQueue};
use super::staging::Stages;
use super::stream::GpuStream;
use super::timer::Clock;
use crate::backend::{
    Address, Driver, Format, KernelHandle, Memory, Operation, Prepared, Stream, spirv,
};
use crate::value::axes::{Axes, per_axis};
use crate::value::error::{Errc, Result, error};
use crate::value::properties::{Backend, CudaHandles, DeviceProperties, DeviceType, OpenClHandles};

/// For a device that does not say how many multiprocessors it has.
const TYPICAL_UNITS: usize = 64;

pub(in crate::backend) struct Gpu {
    pub(super) raw: Box<dyn RawDevice>,
    pub(super) abilities: Abilities,
    name: String,
    pub(super) compute_units: usize,
    max_group_size: usize,
    /// Whether its work runs on the host's cores, which a thread that polled would take from it.
    pub(super) waits_in_driver: bool,
    pub(super) pools: Pools,
    /// Those of its streams.
    pub(super) queues: Mutex<Vec<RawQueue>>,
    pub(super) stages: Stages,
    pub(super) records: RecordPool,
    /// Memory for text that no launch has.
    pub(super) printouts: Mutex<Vec<Address>>,
    pub(super) clock: Mutex<Clock>,
    /// The last node of every graph, once one has been made.
    pub(super) settle_kernel: Mutex<Option<KernelHandle>>,
    /// How many of its streams have operations whose outcome has not been taken.
    pub(super) busy_streams: AtomicUsize,
    /// Whether some work could not be waited for, so that any memory may still be in use.
    pub(super) is_lost: AtomicBool,
}

/// What only this layer needs to know about a device.
pub(in crate::backend) struct Abilities {
    pub(in crate::backend) backend: Backend,
    /// The most groups or, on AMD's, work-items along each axis of a grid.
    pub(in crate::backend) max_grid: Axes,
    /// The greatest distance between the rows of one copy or fill: zero if it takes only one row.
    pub(in crate::backend) max_pitch: usize,
    pub(in crate::backend) targets: &'static [&'static str],
    /// Whether its kernels reach pinned memory. Otherwise only its copies do.
    pub(in crate::backend) reaches_host: bool,
    /// Whether its events can be polled, waited for and timed.
    pub(in crate::backend) has_full_events: bool,
    /// Whether an event may complete though the launch before it has just failed.
    pub(in crate::backend) events_hide_failures: bool,
}

impl Gpu {
    /// Devices live as long as the process. It fails with the reason to skip the device.
    pub(in crate::backend) fn start(
        raw: impl RawDevice,
        properties: &DeviceProperties,
        abilities: Abilities,
    ) -> Result<&'static dyn Driver, String> {
        let limits =
            [[properties.max_group_size; 3], properties.max_group_extent, abilities.max_grid];
        if limits.as_flattened().contains(&0) {
            return Err("it reports a work-group or grid limit of zero; check its driver".into());
        }
        Ok(Box::leak(Box::new(Self {
            raw: Box::new(raw),
            waits_in_driver: abilities.has_full_events && properties.device_type == DeviceType::Cpu,
            abilities,
            name: properties.name.clone(),
            max_group_size: properties.max_group_size,
            compute_units: properties.compute_units.map_or(TYPICAL_UNITS, |units| units as usize),
            printouts: Mutex::default(),
            clock: Mutex::default(),
            settle_kernel: Mutex::default(),
            pools: Pools::new(),
            queues: Mutex::default(),
            stages: Stages::default(),
            records: RecordPool::default(),
            busy_streams: AtomicUsize::new(0),
            is_lost: AtomicBool::new(false),
        })))
    }

    /// Whether its events can be polled. On AMD's, liboffload's query does not report completion.
    pub(super) fn has_usable_events(&self) -> bool {
        self.abilities.has_full_events || self.abilities.backend == Backend::Cuda
    }

    /// The most groups of `size` along each axis of one grid.
    pub(super) fn max_groups(&self, size: Axes) -> Axes {
        let Abilities { backend, max_grid, targets, .. } = self.abilities;
        match backend {
            // Each group may be launched as one row, and some drivers count work-items in 32 bits.
            _ if matches!(targets, [spirv::TARGET]) => {
                let [x, y, z] = max_grid;
                [x / size.iter().product::<usize>(), y, z]
            }
            Backend::Cuda => max_grid,
            _ => per_axis(|a| (max_grid[a] / size[a]).max(1)),
        }
    }

    fn occupancy(&self, kernel: KernelHandle, local_bytes: usize) -> Result<usize> {
        // SAFETY: the kernel was loaded on this device, and is never unloaded.
        unsafe { self.raw.occupancy(kernel, local_bytes) }.map_err(|cause| {
            cause.during(Errc::Runtime, format_args!("{self} cannot size a kernel's groups"))
        })
    }
}

impl Driver for Gpu {
    fn format(&self) -> Format {
        Format::Image(self.abilities.targets)
    }

    fn memory(&'static self) -> Option<&'static dyn Memory> {
        Some(self)
    }

    fn create_stream(&'static self, is_timed: bool) -> Result<Box<dyn Stream>> {
        Ok(Box::new(GpuStream::new(self, is_timed)?))
    }

    fn chains_streams(&self) -> bool {
        self.has_usable_events()
    }

    fn cuda_handles(&self) -> Result<Option<CudaHandles>> {
        let handles = self.raw.cuda_handles().transpose();
        handles.map_err(|cause| cause.during(Errc::Runtime, format_args!("{self} has no context")))
    }

    fn opencl_handles(&self) -> Result<Option<OpenClHandles>> {
        let handles = self.raw.opencl_handles().transpose();
        handles.map_err(|cause| cause.during(Errc::Runtime, format_args!("{self} has no context")))
    }

    fn opencl_buffer(&self, address: Address) -> Option<(usize, usize)> {
        self.raw.opencl_buffer(address)
    }

    fn shares_host_memory(&self) -> bool {
        self.raw.shares_host_memory()
    }

    fn check(&self, code: &[u8]) -> Result<(), String> {
        self.raw.check(code)
    }

    fn may_limit_groups(&self, code: &[u8], size: usize) -> bool {
        self.raw.may_limit_groups(code, size)
    }

    fn prepare(&'static self, steps: &[Operation]) -> Option<Prepared> {
        Some(Box::new(Graph::of(self, steps)?))
    }

    fn load(&'static self, code: &[u8], symbol: &str) -> Result<KernelHandle> {
        let name =
            CString::new(symbol).map_err(|_| error!(Build, "`{symbol}` is no kernel's name"))?;
        self.with_spare_memory(|| self.raw.load(code, &name)).map_err(|cause| {
            let what =
                format!("{self} cannot load the image `{symbol}` (set SYCL_DUMP_IMAGES to see it)");
            cause.during(Errc::Build, what)
        })
    }

    fn max_group_size(&'static self, kernel: KernelHandle, local_bytes: usize) -> Result<usize> {
        // liboffload cannot calculate occupancy on AMD's.
        if self.abilities.backend == Backend::Hip {
            return Ok(self.max_group_size);
        }
        // A new stream fills its scratch memory.
        let _stream =
            self.raw.needs_a_fill_first().then(|| GpuStream::new(self, false)).transpose()?;
        let size = match self.occupancy(kernel, local_bytes)? {
            // It answers 0 above 48 KiB until the kernel has opted in. Local memory is the same for
            // any size of group, so only the registers limit that size.
            0 if local_bytes > 0 => self.occupancy(kernel, 0)?,
            size => size,
        };
        Ok(size.clamp(1, self.max_group_size))
    }

    fn group_limit(&self, kernel: KernelHandle) -> Option<usize> {
        // SAFETY: the kernel was loaded on this device, and is never unloaded.
        unsafe { self.raw.group_limit(kernel) }
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
