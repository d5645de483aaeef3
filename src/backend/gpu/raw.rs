//! The calls into a driver that a mechanism provides for one device.

use std::any::Any;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::{fmt, ptr};

use crate::backend::{Address, Hint, KernelHandle};
use crate::value::axes::Axes;
use crate::value::error::{Errc, Error};
use crate::value::properties::{CudaHandles, OpenClHandles, UsmKind};

pub(in crate::backend) type Called<T = ()> = Result<T, CallError>;

/// A call that failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{function} failed: {cause}")]
pub(in crate::backend) struct CallError {
    pub(in crate::backend) function: &'static str,
    pub(in crate::backend) cause: String,
}

impl CallError {
    pub(in crate::backend) fn exiting(function: &'static str) -> Self {
        Self { function, cause: "the process is exiting".into() }
    }

    pub(in crate::backend) fn unsupported(function: &'static str) -> Self {
        Self { function, cause: "the driver does not offer it".into() }
    }

    /// With what the driver's compiler said.
    pub(in crate::backend) fn with_log(mut self, log: &str) -> Self {
        log.lines().for_each(|line| self.cause.extend(["\n", line]));
        self
    }

    /// Whatever the call, running out of memory has its own code, on which the runtime makes room.
    pub(in crate::backend) fn during(&self, code: Errc, what: impl fmt::Display) -> Error {
        // OpenCL's lack of "other resources" stands for any fault.
        if code != Errc::MemoryAllocation
            && self.is_out_of_memory()
            && !self.cause.contains("other resources")
        {
            let message = format!("{what}: {self}; drop buffers, or use smaller ones");
            return Error::new(Errc::MemoryAllocation, message);
        }
        Error::new(code, format!("{what}: {self}"))
    }

    /// liboffload keeps only the words of the driver's status.
    pub(super) fn is_out_of_memory(&self) -> bool {
        self.cause.contains("out of memory")
    }

    /// The reason to skip a device whose query failed so.
    pub(in crate::backend) fn as_reason(&self) -> String {
        format!("{self}; check the device and its driver")
    }
}

/// A driver's in-order stream of copies, fills and launches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::backend) struct RawQueue(usize);

/// A driver's mark in a queue.
#[derive(Clone, Copy)]
pub(in crate::backend) struct RawEvent(usize);

/// Handles are pointers that belong to no thread and that only their driver follows.
macro_rules! handles {
    ($($handle:ty),*) => {$(
        impl $handle {
            pub(in crate::backend) fn from_pointer<T>(pointer: *mut T) -> Self {
                Self(pointer.expose_provenance())
            }

            pub(in crate::backend) fn pointer<T>(self) -> *mut T {
                ptr::with_exposed_provenance_mut(self.0)
            }
        }
    )*};
}
handles!(RawQueue, RawEvent, KernelHandle);

/// Which side of a copy is pinned host memory. A device can also reach that as its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::backend) enum Direction {
    ToDevice,
    ToHost,
    WithinDevice,
}

/// Rows of one size, evenly spaced at their source and at their destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::backend) struct Strip {
    pub(in crate::backend) from: Address,
    pub(in crate::backend) to: Address,
    /// The bytes in a row.
    pub(in crate::backend) width: usize,
    pub(in crate::backend) rows: usize,
    /// The bytes from one row to the next, at the source and at the destination.
    pub(in crate::backend) pitches: [usize; 2],
}

impl Strip {
    pub(in crate::backend) fn row(from: Address, to: Address, width: usize) -> Self {
        Self { from, to, width, rows: 1, pitches: [width; 2] }
    }

    /// Has `copy` take it whole, or else row by row: a driver may refuse a pitch that it did not choose.
    pub(super) fn copy_with(&self, mut copy: impl FnMut(&Self) -> Called) -> Called {
        let Self { from, to, width, rows, pitches } = *self;
        match copy(self) {
            Err(error) if rows > 1 && error.cause.contains("INVALID_VALUE") => (0..rows)
                .map(|row| Self::row(from.plus(row * pitches[0]), to.plus(row * pitches[1]), width))
                .try_for_each(|row| copy(&row)),
            outcome => outcome,
        }
    }
}

/// One launch by the hardware.
pub(in crate::backend) struct Grid {
    pub(in crate::backend) kernel: KernelHandle,
    pub(in crate::backend) groups: Axes,
    pub(in crate::backend) group_size: Axes,
    pub(in crate::backend) local_bytes: usize,
    /// The kernel's one parameter, which is copied during the call.
    pub(in crate::backend) block: *const u8,
    pub(in crate::backend) block_size: usize,
}

/// One of [`RawDevice`]'s launches, fills and copies.
#[derive(Clone, Copy)]
pub(in crate::backend) enum Call<'a> {
    Launch(&'a Grid),
    Fill(&'a Strip, &'a [MaybeUninit<u8>]),
    Copy(&'a Strip, Direction),
}

/// Calls that the driver keeps, to put them all on a queue at once.
pub(in crate::backend) trait RawGraph: Send + Sync {
    /// Adds a call after the others, on the conditions for making it. `finish` has not been called.
    unsafe fn add(&mut self, call: Call<'_>) -> Called;

    fn finish(&mut self) -> Called;

    /// It is finished, no other thread is launching it, and it is kept until the work has ended.
    unsafe fn launch(&self, queue: RawQueue) -> Called;
}

/// One device's calls, from any thread.
///
/// Callers of the unsafe ones promise that each handle came from this device and is live, and that the
/// memory which queued work uses is the driver's, and stays allocated until that work has finished.
pub(in crate::backend) trait RawDevice: Any + Send + Sync {
    /// Whether this thread has to fill something before it may launch or size a kernel.
    fn needs_a_fill_first(&self) -> bool {
        false
    }

    /// Its device and context, if it is NVIDIA's and their driver knows it.
    fn cuda_handles(&self) -> Option<Called<CudaHandles>>;

    /// As [`Driver::opencl_handles`](crate::backend::Driver::opencl_handles).
    fn opencl_handles(&self) -> Option<Called<OpenClHandles>> {
        None
    }

    /// As [`Driver::opencl_buffer`](crate::backend::Driver::opencl_buffer).
    fn opencl_buffer(&self, _: Address) -> Option<(usize, usize)> {
        None
    }

    /// As [`Driver::shares_host_memory`](crate::backend::Driver::shares_host_memory).
    fn shares_host_memory(&self) -> bool {
        true
    }

    /// Full events have times on a queue that `is_timed`.
    fn create_queue(&self, is_timed: bool) -> Called<RawQueue>;

    /// Device memory that goes with the queue, on a device that does not reach the host's. It is asked
    /// for once, before the queue's first launch, and starts with the fault record of them all.
    unsafe fn attach_memory(&self, _: RawQueue, _bytes: usize) -> Called<Address> {
        Err(CallError::unsupported("attaching memory"))
    }

    /// Has the device start on the queue's work, if the driver may otherwise hold that back.
    unsafe fn flush(&self, _: RawQueue) {}

    /// The queue is idle, and has no events.
    unsafe fn destroy_queue(&self, queue: RawQueue) -> Called;

    unsafe fn is_idle(&self, queue: RawQueue) -> Called<bool>;

    /// Waits inside the driver, which may stall other threads' calls.
    unsafe fn block(&self, queue: RawQueue) -> Called;

    /// An event that completes after the queue's work so far.
    unsafe fn record_event(&self, queue: RawQueue) -> Called<RawEvent>;

    /// The event's queue is live too.
    unsafe fn is_complete(&self, event: RawEvent) -> Called<bool>;

    /// Waits for a full event inside the driver, which stalls nobody else. The event need only live
    /// until it calls `let_go`.
    unsafe fn sleep_until(&self, _: RawEvent, _let_go: &mut dyn FnMut()) -> Called {
        Err(CallError::unsupported("waiting for an event"))
    }

    /// When a full event completed, in nanoseconds on the device's clock.
    unsafe fn time_of(&self, _: RawEvent) -> Called<u64> {
        Err(CallError::unsupported("timing an event"))
    }

    /// Makes the queue's later work wait for the event, which need not outlive the call.
    unsafe fn follow(&self, queue: RawQueue, event: RawEvent) -> Called;

    unsafe fn release_event(&self, event: RawEvent) -> Called;

    /// `bytes` is not zero. The address is aligned to 256 bytes.
    fn allocate(&self, kind: UsmKind, bytes: usize) -> Called<Address>;

    /// It may wait for the whole device.
    unsafe fn free(&self, kind: UsmKind, address: Address) -> Called;

    /// A strip of several rows has pitches from its width up to the device's greatest.
    unsafe fn copy(&self, queue: RawQueue, strip: &Strip, direction: Direction) -> Called;

    /// Fills a strip's destination. `word` has 1, 2 or 4 bytes, a number that divides each row's
    /// address and size.
    unsafe fn fill(&self, queue: RawQueue, strip: &Strip, word: &[MaybeUninit<u8>]) -> Called;

    /// Passes on a hint about bytes of a shared allocation.
    unsafe fn hint(&self, queue: RawQueue, about: (Address, usize), hint: Hint) -> Called;

    /// As [`Driver::check`](crate::backend::Driver::check).
    fn check(&self, _code: &[u8]) -> Result<(), String> {
        Ok(())
    }

    /// As [`Driver::may_limit_groups`](crate::backend::Driver::may_limit_groups).
    fn may_limit_groups(&self, _code: &[u8], _size: usize) -> bool {
        false
    }

    fn load(&self, code: &[u8], symbol: &CStr) -> Called<KernelHandle>;

    /// The largest group that keeps the device full, or zero if the local memory rules out all.
    unsafe fn occupancy(&self, kernel: KernelHandle, local_bytes: usize) -> Called<usize>;

    /// As [`Driver::group_limit`](crate::backend::Driver::group_limit).
    unsafe fn group_limit(&self, _: KernelHandle) -> Option<usize> {
        None
    }

    unsafe fn launch(&self, queue: RawQueue, grid: &Grid) -> Called;

    /// An empty graph, if the driver has them and the device runs PTX.
    fn new_graph(&'static self) -> Option<Box<dyn RawGraph>> {
        None
    }
}

/// Gives each byte of padding some value, and leaves the others.
#[inline]
pub(in crate::backend) fn freeze<T>(values: &mut [MaybeUninit<T>]) -> *const T {
    let start = values.as_mut_ptr();
    #[cfg(any(
        target_arch = "x86",
        target_arch = "x86_64",
        target_arch = "arm",
        target_arch = "aarch64",
        target_arch = "riscv64",
        target_arch = "loongarch64",
        target_arch = "s390x",
    ))]
    // SAFETY: it does nothing, but as far as the compiler can tell it writes each byte, keeping those
    // that had a value.
    unsafe {
        std::arch::asm!("/* {} */", in(reg) start, options(nostack, preserves_flags));
    }
    // Where there is no stable assembly, this is all that the language offers.
    std::hint::black_box(start).cast()
}

/// The little-endian number in at most four bytes, with some value in the place of any padding.
pub(in crate::backend) fn frozen(bytes: &[MaybeUninit<u8>]) -> u32 {
    let mut word = [MaybeUninit::new(0u8); 4];
    word[..bytes.len()].copy_from_slice(bytes);
    // SAFETY: all four are initialised once frozen.
    u32::from_le_bytes(unsafe { freeze(&mut word).cast::<[u8; 4]>().read_volatile() })
}
