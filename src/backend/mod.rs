//! What the runtime needs from a device.
//!
//! Backends do not validate: every size, range and dependency has been checked above them. They
//! report only what the runtime could not foresee.

pub(crate) mod cache;
pub(crate) mod cpu;
pub(crate) mod cuda;
mod gpu;
mod host_code;
mod inspection;
mod instruction_sets;
mod khronos;
pub(crate) mod offload;
pub(crate) mod opencl;
mod operation;
mod panic_message;
pub(crate) mod spirv;
pub(crate) mod ur;

use std::any::Any;
use std::ops;

pub use self::host_code::HostCode;
pub(crate) use self::inspection::{Inspection, Operand, Role};
pub(crate) use self::operation::{
    ArgumentBlock, Hint, Launch, Operation, Pattern, Prepared, Sequence, Span,
};
use crate::value::clock::Times;
use crate::value::error::{Error, Result};
use crate::value::properties::{
    Aspect, CudaHandles, DeviceProperties, OpenClHandles, PlatformProperties, UsmKind,
};

/// The room for a kernel's arguments: what CUDA and HSA both guarantee, less the header. The CPU has
/// the same, so that a launch that suits it suits a GPU too.
const MAX_PARAMETER_SIZE: usize = 4096 - size_of::<crate::kernel::work_item::Header>();

/// The room for one group's part of a launch's reductions. It is the same on every device.
pub(crate) const MAX_REDUCTION_BYTES: usize = 1 << 20;

/// What every device here has. `half::f16` computes in single precision where it has to, and the
/// states of a kernel bundle are the runtime's own.
const COMMON_ASPECTS: [Aspect; 6] = [
    Aspect::Fp16,
    Aspect::Fp64,
    Aspect::OnlineCompiler,
    Aspect::OnlineLinker,
    Aspect::UsmDeviceAllocations,
    Aspect::UsmHostAllocations,
];

/// An address in host or device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address(pub(crate) *mut u8);

// SAFETY: it is only a number; whoever follows it has to justify that.
unsafe impl Send for Address {}
// SAFETY: as above.
unsafe impl Sync for Address {}

impl Address {
    pub(crate) fn plus(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}

/// A driver's name for a loaded kernel. Kernels are never unloaded.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KernelHandle(usize);

/// An operation's number on its stream, counting from 1.
pub(crate) type Ticket = u64;

/// The byte ranges of one transfer. They are the same in both copies of a buffer, and not empty.
pub(crate) type Runs<'a> = &'a mut (dyn Iterator<Item = ops::Range<usize>> + Send);

/// The form in which a device runs kernels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Format {
    /// A host image for one of the instruction sets with these names, the best first; or plain Rust.
    Host(&'static [&'static str]),
    /// An image for one of the targets with these names, the best first.
    Image(&'static [&'static str]),
}

pub(crate) struct FoundPlatform {
    pub(crate) properties: PlatformProperties,
    pub(crate) devices: Vec<(DeviceProperties, &'static dyn Driver)>,
}

/// One device.
pub(crate) trait Driver: Send + Sync {
    fn format(&self) -> Format;

    /// If it checks its launches, the seed of their order. Each then needs an [`Inspection`].
    fn check_seed(&self) -> Option<u64> {
        None
    }

    /// Its own memory, or `None` if it works in the host's.
    fn memory(&'static self) -> Option<&'static dyn Memory>;

    /// Only a device with the profiling aspect is asked for one that `is_timed`.
    fn create_stream(&'static self, is_timed: bool) -> Result<Box<dyn Stream>>;

    /// The device that is these of its compute units, if it can be divided.
    fn part(&self, _units: ops::Range<usize>) -> Option<&'static dyn Driver> {
        None
    }

    /// Whether [`Stream::follow`] can usually avoid blocking.
    fn chains_streams(&self) -> bool;

    /// What NVIDIA's driver calls it, if that knows it.
    fn cuda_handles(&self) -> Result<Option<CudaHandles>> {
        Ok(None)
    }

    /// What OpenCL calls it, if that is its backend.
    fn opencl_handles(&self) -> Result<Option<OpenClHandles>> {
        Ok(None)
    }

    /// The `cl_mem` and the offset in it of an address in device memory, unless that is a USM pointer.
    fn opencl_buffer(&self, _: Address) -> Option<(usize, usize)> {
        None
    }

    /// Whether the other devices of its platform reach its host and shared allocations.
    fn shares_host_memory(&self) -> bool {
        true
    }

    /// The steps of a [`Sequence`] in a form that is quicker to replay, if it has one. No two replays
    /// of that are enqueued, or run, at the same time.
    fn prepare(&'static self, _steps: &[Operation]) -> Option<Prepared> {
        None
    }

    /// Why it cannot run an image in its format, in words that follow the kernel's name. It asks nothing
    /// of the driver.
    fn check(&self, _code: &[u8]) -> Result<(), String> {
        Ok(())
    }

    /// Whether an image's variables might rule out groups of `size`. It asks nothing of the driver.
    fn may_limit_groups(&self, _code: &[u8], _size: usize) -> bool {
        false
    }

    /// Loads an image in the device's format.
    fn load(&'static self, code: &[u8], symbol: &str) -> Result<KernelHandle>;

    /// The largest group to use for a kernel with this much local memory. It is at least 1.
    fn max_group_size(&'static self, kernel: KernelHandle, local_bytes: usize) -> Result<usize>;

    /// The largest group that a kernel's registers allow, if that can be known before a launch.
    fn group_limit(&self, _: KernelHandle) -> Option<usize> {
        None
    }
}

/// A device's memory. Transfers return when they have finished, whether or not they succeeded.
///
/// The transfers' callers promise that every run lies within both allocations, that nothing writes
/// the source, and that nothing uses the destination.
pub(crate) trait Memory: Sync {
    /// `bytes` is not zero. The contents are unspecified.
    fn allocate(&self, kind: UsmKind, bytes: usize, alignment: usize) -> Result<Address>;

    /// It does not wait for the device.
    ///
    /// # Safety
    ///
    /// `address` came from `allocate`, and every operation that used it has finished.
    unsafe fn free(&self, address: Address);

    unsafe fn upload(&self, host: Address, device: Address, runs: Runs<'_>) -> Result<()>;

    unsafe fn download(&self, device: Address, host: Address, runs: Runs<'_>) -> Result<()>;

    unsafe fn zero(&self, device: Address, runs: Runs<'_>) -> Result<()>;
}

/// Why an operation was not enqueued in full.
pub(crate) struct Refusal {
    pub(crate) error: Error,
    /// Whether part of it was, in which case [`Stream::mark`] is called next.
    pub(crate) has_written: bool,
}

/// Runs operations one after another. Only one thread enqueues at a time.
pub(crate) trait Stream: Any + Send + Sync {
    /// It may take the operation. `inputs` are earlier operations here whose results it reads. If one of them fails, a stream that
    /// can tell in time skips it; its own outcome is then success.
    ///
    /// # Safety
    ///
    /// The operation is valid for this device, its memory stays allocated until it has finished, and
    /// nothing that conflicts with it runs meanwhile.
    unsafe fn enqueue(
        &self,
        operation: &mut Operation,
        inputs: &mut dyn Iterator<Item = Ticket>,
    ) -> Result<Ticket, Refusal>;

    /// Enqueues an operation that does nothing.
    fn mark(&self) -> Ticket;

    /// Makes later operations wait for `ticket` on another stream of the same device.
    fn follow(&self, other: &dyn Stream, ticket: Ticket) {
        other.wait(ticket);
    }

    /// The latest ticket known to have finished, without blocking. Repeated calls come to include
    /// `awaited` even if the stream is never idle.
    fn poll(&self, awaited: Option<Ticket>) -> Ticket;

    /// Returns when `ticket` has finished, or never can.
    fn wait(&self, ticket: Ticket);

    /// Takes the next outcomes in one go, for as long as they are successes and at most through `last`,
    /// which has finished. It returns a ticket through which all have been taken.
    fn take_successes(&self, _last: Ticket) -> Ticket {
        0
    }

    /// How a finished operation went. It is asked for each ticket in order, unless that was taken.
    fn take_outcome(&self, ticket: Ticket) -> Result<()>;

    /// When a finished operation ran, if that is known. A timed stream is asked as for the outcome.
    fn take_times(&self, ticket: Ticket) -> Option<Times>;
}
