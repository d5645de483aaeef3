//! The calls that the GPU layer makes, in terms of an [`Interface`].

use std::collections::HashMap;
use std::ffi::CStr;
use std::mem::MaybeUninit;

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::compiler::{Code, Compiler};
use super::description::Images;
use super::interface::Interface;
use super::queue::Queue;
use crate::backend::gpu::ALIGNMENT;
use crate::backend::gpu::raw::{
    CallError, Called, Direction, Grid, RawDevice, RawEvent, RawQueue, Strip, frozen,
};
use crate::backend::spirv::{self, Dispatch, Features};
use crate::backend::{Address, Hint, KernelHandle};
use crate::value::axes::per_axis;
use crate::value::properties::{CudaHandles, OpenClHandles, UsmKind};

pub(super) struct Device {
    pub(super) interface: Box<dyn Interface>,
    pub(super) compiler: Compiler,
    pub(super) images: Images,
    pub(super) features: Features,
    /// Whether the driver's figure for a kernel's groups is the most that it would launch.
    pub(super) knows_group_limits: bool,
    /// Where each of the driver's allocations starts, by the aligned address that was handed out.
    pub(super) starts: Mutex<HashMap<usize, Address>>,
}

/// What a [`KernelHandle`] leads to.
struct Loaded {
    /// A kernel keeps its arguments from their setting to the launch, so launches take turns.
    handle: Mutex<KernelHandle>,
    /// With the address of its constants. `None` for an image in a vendor's own format.
    portable: Option<(spirv::Kernel, Address)>,
    group_limit: usize,
}

/// # Safety
///
/// It came from `create_queue`, and is not destroyed during `'a`.
unsafe fn queue<'a>(raw: RawQueue) -> &'a Queue {
    // SAFETY: the caller's promise.
    unsafe { &*raw.pointer() }
}

/// # Safety
///
/// It came from `load`.
unsafe fn loaded(kernel: KernelHandle) -> &'static Loaded {
    // SAFETY: the caller's promise, and kernels are never unloaded.
    unsafe { &*kernel.pointer() }
}

impl Device {
    /// Puts a kernel's constants in device memory, for good.
    fn place_constants(&self, kernel: &spirv::Kernel) -> Called<Address> {
        let (interface, (bytes, alignment)) = (&*self.interface, kernel.constants_layout());
        let alignment = alignment.max(1);
        if bytes == 0 {
            return Ok(Address(std::ptr::without_provenance_mut(alignment)));
        }
        let start = interface.allocate(UsmKind::Device, bytes + alignment)?;
        let to = start.plus(start.0.addr().wrapping_neg() % alignment);
        let mut constants = kernel.constants_at(to);
        let from = Address(constants.as_mut_ptr());
        // SAFETY: the memory on both sides is kept until the queue has finished, or else for good.
        unsafe {
            let queue = interface.create_queue(false).inspect_err(|_| _ = interface.free(start))?;
            let copied = interface.copy(queue, [from, to], bytes, Direction::ToDevice);
            interface.finish(queue).inspect_err(|_| std::mem::forget(constants))?;
            let _ = interface.release_queue(queue);
            copied.inspect_err(|_| _ = interface.free(start)).map(|()| to)
        }
    }
}

impl RawDevice for Device {
    fn cuda_handles(&self) -> Option<Called<CudaHandles>> {
        self.interface.cuda_handles()
    }

    fn opencl_handles(&self) -> Option<Called<OpenClHandles>> {
        self.interface.opencl_handles()
    }

    fn opencl_buffer(&self, address: Address) -> Option<(usize, usize)> {
        self.interface.opencl_buffer(address)
    }

    /// Each device has a context of its own, so that a faulty one harms no other.
    fn shares_host_memory(&self) -> bool {
        false
    }

    fn create_queue(&self, is_timed: bool) -> Called<RawQueue> {
        let queue = Queue::new(&*self.interface, is_timed)?;
        Ok(RawQueue::from_pointer(Box::into_raw(Box::new(queue))))
    }

    unsafe fn attach_memory(&self, raw: RawQueue, bytes: usize) -> Called<Address> {
        let start = self.interface.allocate(UsmKind::Device, bytes)?;
        // SAFETY: the caller's promise.
        Ok(*unsafe { queue(raw) }.attached.get_or_init(|| start))
    }

    unsafe fn flush(&self, raw: RawQueue) {
        // SAFETY: the caller's promise. A wait flushes too, and reports a failure.
        let _ = unsafe { queue(raw).flush(&*self.interface) };
    }

    unsafe fn destroy_queue(&self, raw: RawQueue) -> Called {
        // SAFETY: the caller's promise, and `create_queue` boxed it.
        unsafe { Box::from_raw(raw.pointer::<Queue>()).destroy(&*self.interface) }
    }

    unsafe fn is_idle(&self, raw: RawQueue) -> Called<bool> {
        // SAFETY: the caller's promise.
        unsafe { queue(raw).is_idle(&*self.interface) }
    }

    unsafe fn block(&self, raw: RawQueue) -> Called {
        // SAFETY: the caller's promise.
        unsafe { queue(raw).finish(&*self.interface) }
    }

    unsafe fn record_event(&self, raw: RawQueue) -> Called<RawEvent> {
        // SAFETY: the caller's promise.
        unsafe { queue(raw).record_event(&*self.interface) }
    }

    unsafe fn is_complete(&self, event: RawEvent) -> Called<bool> {
        // SAFETY: the caller's promise.
        unsafe { self.interface.is_complete(event) }
    }

    unsafe fn sleep_until(&self, event: RawEvent, let_go: &mut dyn FnMut()) -> Called {
        // SAFETY: the caller keeps the event live until this has a reference of its own.
        unsafe {
            self.interface.retain_event(event)?;
            let_go();
            self.interface.wait(event).and(self.interface.release_event(event))
        }
    }

    unsafe fn time_of(&self, event: RawEvent) -> Called<u64> {
        // SAFETY: the caller's promise.
        unsafe { self.interface.time_of(event) }
    }

    unsafe fn follow(&self, raw: RawQueue, event: RawEvent) -> Called {
        // SAFETY: the caller's promise, and `record_event` flushed the event.
        unsafe { queue(raw).add(|queue| self.interface.follow(queue, event)) }
    }

    unsafe fn release_event(&self, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        unsafe { self.interface.release_event(event) }
    }

    /// Drivers need offer no more than a vector's alignment. The padding also keeps an address that is
    /// one past the end within the allocation.
    fn allocate(&self, kind: UsmKind, bytes: usize) -> Called<Address> {
        let start = self.interface.allocate(kind, bytes.saturating_add(ALIGNMENT))?;
        let aligned = start.plus(start.0.addr().wrapping_neg() % ALIGNMENT);
        self.starts.lock().insert(aligned.0.addr(), start);
        Ok(aligned)
    }

    unsafe fn free(&self, _: UsmKind, address: Address) -> Called {
        let start = self.starts.lock().remove(&address.0.addr());
        // SAFETY: the caller's promise.
        start.map_or(Ok(()), |start| unsafe { self.interface.free(start) })
    }

    unsafe fn copy(&self, raw: RawQueue, strip: &Strip, way: Direction) -> Called {
        let ends = [strip.from, strip.to];
        // SAFETY: the caller's promise. With no pitch allowed, the strip is one row.
        unsafe { queue(raw).add(|queue| self.interface.copy(queue, ends, strip.width, way)) }
    }

    unsafe fn fill(&self, raw: RawQueue, strip: &Strip, word: &[MaybeUninit<u8>]) -> Called {
        #[repr(align(4))]
        struct Aligned([u8; 4]);
        let aligned = Aligned(frozen(word).to_le_bytes());
        let word = &aligned.0[..word.len()];
        // SAFETY: as for a copy.
        unsafe { queue(raw).add(|queue| self.interface.fill(queue, strip.to, strip.width, word)) }
    }

    /// Results never depend on a hint.
    unsafe fn hint(&self, _: RawQueue, _: (Address, usize), _: Hint) -> Called {
        Ok(())
    }

    fn check(&self, code: &[u8]) -> Result<(), String> {
        match self.images {
            Images::Native(_) => Ok(()),
            _ => spirv::Kernel::choose(code, &self.features).map(drop),
        }
    }

    fn may_limit_groups(&self, code: &[u8], size: usize) -> bool {
        self.features.group_stack.is_some()
            && spirv::Kernel::choose(code, &self.features).is_ok_and(|it| it.group_limit < size)
    }

    fn load(&self, code: &[u8], symbol: &CStr) -> Called<KernelHandle> {
        let build = |code: Code<'_>| self.compiler.kernel(&*self.interface, code, symbol);
        let (handle, portable) = if let Images::Native(_) = self.images {
            // PTX is read up to a terminator, and adapters keep the address.
            (build(Code::Binary([code, b"\0"].concat().leak()))?, None)
        } else {
            let kernel = spirv::Kernel::choose(code, &self.features)
                .map_err(|cause| CallError { function: "choosing a module", cause })?;
            let handle = match self.images {
                Images::Source { anchors } => build(Code::Source(&kernel.opencl_c(anchors)))?,
                _ => build(Code::Spirv(&kernel.spirv()))?,
            };
            let constants = self.place_constants(&kernel)?;
            (handle, Some((kernel, constants)))
        };
        // SAFETY: the kernel was just made.
        let group_limit = unsafe { self.interface.group_limit(handle) }?;
        let group_limit =
            portable.as_ref().map_or(group_limit, |(it, _)| it.group_limit.min(group_limit));
        let loaded = Loaded { handle: Mutex::new(handle), portable, group_limit };
        Ok(KernelHandle::from_pointer(Box::into_raw(Box::new(loaded))))
    }

    unsafe fn occupancy(&self, kernel: KernelHandle, _: usize) -> Called<usize> {
        // SAFETY: the caller's promise.
        Ok(unsafe { loaded(kernel) }.group_limit)
    }

    unsafe fn group_limit(&self, kernel: KernelHandle) -> Option<usize> {
        // SAFETY: the caller's promise.
        self.knows_group_limits.then_some(unsafe { loaded(kernel) }.group_limit)
    }

    unsafe fn launch(&self, raw: RawQueue, grid: &Grid) -> Called {
        // SAFETY: the caller's promise, and the lock keeps other launches of the kernel out.
        unsafe {
            let (queue, Loaded { handle, portable, .. }) = (queue(raw), loaded(grid.kernel));
            let mut dispatch = match portable {
                Some((kernel, constants)) => kernel.dispatch(grid, *constants),
                None => native_dispatch(grid),
            };
            let size =
                if portable.is_some() { size_of_val(&*dispatch.block) } else { grid.block_size };
            let (kernel, attached) = (handle.lock(), queue.attached.get().copied());
            queue.add_watched(&*self.interface, |queue| {
                self.interface.launch(queue, *kernel, &mut dispatch, size, attached)
            })
        }
    }
}

/// # Safety
///
/// The grid's block can be read.
unsafe fn native_dispatch(grid: &Grid) -> Dispatch {
    let mut block: SmallVec<[_; 64]> =
        SmallVec::from_elem(MaybeUninit::new(0u64), grid.block_size.div_ceil(8));
    // SAFETY: the caller's promise, and there is room.
    unsafe { grid.block.copy_to_nonoverlapping(block.as_mut_ptr().cast(), grid.block_size) };
    let global_size = per_axis(|a| grid.groups[a] * grid.group_size[a]);
    Dispatch { block, local_bytes: grid.local_bytes, global_size, local_size: grid.group_size }
}
