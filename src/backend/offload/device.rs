//! The calls of the `liboffload` mechanism.

use std::cell::Cell;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::LazyLock;

use offload_sys::info;
use offload_sys::raw::{
    ol_alloc_type_t, ol_device_handle_t, ol_dimensions_t, ol_kernel_launch_size_args_t,
    ol_symbol_kind_t,
};

use super::library::{Handle, Offload, ol};
use crate::backend::gpu::raw::{
    Called, Direction, Grid, RawDevice, RawEvent, RawQueue, Strip, frozen,
};
use crate::backend::{Address, Hint, KernelHandle, cuda};
use crate::value::axes::Axes;
use crate::value::properties::{CudaHandles, UsmKind};

thread_local! {
    /// The device whose context is known to be this thread's current one.
    static CURRENT: Cell<*const OffloadDevice> = const { Cell::new(ptr::null()) };
}

pub(super) struct OffloadDevice {
    pub(super) library: &'static Offload,
    pub(super) handle: Handle<ol_device_handle_t>,
    /// liboffload's label for host memory.
    pub(super) host: Handle<ol_device_handle_t>,
    /// The same device in NVIDIA's driver, which can do what liboffload cannot.
    pub(super) cuda: Option<cuda::Context>,
}

impl OffloadDevice {
    /// The library, for a call on this device, which may change the thread's current context.
    fn offload(&self) -> &'static Offload {
        if self.needs_a_fill_first() {
            CURRENT.set(ptr::null());
        }
        self.library
    }
}

impl RawDevice for OffloadDevice {
    /// CUDA's launch and occupancy calls use whatever context the thread has. Fills set it.
    fn needs_a_fill_first(&self) -> bool {
        !ptr::eq(CURRENT.get(), self)
    }

    fn cuda_handles(&self) -> Option<Called<CudaHandles>> {
        self.cuda.as_ref().map(cuda::Context::handles)
    }

    fn create_queue(&self, _: bool) -> Called<RawQueue> {
        let mut queue = ptr::null_mut();
        // SAFETY: the device is live, and is not the host's label.
        unsafe { ol!(self.offload(), olCreateQueue(self.handle.0, &raw mut queue)) }?;
        Ok(RawQueue::from_pointer(queue))
    }

    unsafe fn destroy_queue(&self, queue: RawQueue) -> Called {
        // SAFETY: the caller's promise.
        unsafe { ol!(self.offload(), olDestroyQueue(queue.pointer())) }
    }

    unsafe fn is_idle(&self, queue: RawQueue) -> Called<bool> {
        // SAFETY: the caller's promise.
        unsafe { self.offload().info::<info::queue::Empty>(queue.pointer()) }
    }

    unsafe fn block(&self, queue: RawQueue) -> Called {
        // SAFETY: the caller's promise.
        unsafe { ol!(self.offload(), olSyncQueue(queue.pointer())) }
    }

    unsafe fn record_event(&self, queue: RawQueue) -> Called<RawEvent> {
        let mut event = ptr::null_mut();
        // SAFETY: the caller's promise.
        unsafe { ol!(self.offload(), olCreateEvent(queue.pointer(), &raw mut event)) }?;
        Ok(RawEvent::from_pointer(event))
    }

    unsafe fn is_complete(&self, event: RawEvent) -> Called<bool> {
        // SAFETY: the caller's promise.
        unsafe { self.offload().info::<info::event::IsComplete>(event.pointer()) }
    }

    unsafe fn follow(&self, queue: RawQueue, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        unsafe { ol!(self.offload(), olWaitEvents(queue.pointer(), &mut event.pointer(), 1)) }
    }

    unsafe fn release_event(&self, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        unsafe { ol!(self.offload(), olDestroyEvent(event.pointer())) }
    }

    fn allocate(&self, kind: UsmKind, bytes: usize) -> Called<Address> {
        let kind = match kind {
            UsmKind::Device => ol_alloc_type_t::OL_ALLOC_TYPE_DEVICE,
            UsmKind::Host => ol_alloc_type_t::OL_ALLOC_TYPE_HOST,
            UsmKind::Shared => ol_alloc_type_t::OL_ALLOC_TYPE_MANAGED,
        };
        let mut start = ptr::null_mut();
        // SAFETY: the device is live and is not the host's label, and the size is not zero.
        unsafe { ol!(self.offload(), olMemAlloc(self.handle.0, kind, bytes, &raw mut start)) }?;
        Ok(Address(start.cast()))
    }

    unsafe fn free(&self, _: UsmKind, Address(start): Address) -> Called {
        // SAFETY: the caller's promise.
        unsafe { ol!(self.offload(), olMemFree(start.cast())) }
    }

    unsafe fn copy(&self, queue: RawQueue, strip: &Strip, direction: Direction) -> Called {
        let (Handle(source), Handle(destination)) = match direction {
            Direction::ToDevice => (self.host, self.handle),
            Direction::ToHost => (self.handle, self.host),
            Direction::WithinDevice => (self.handle, self.handle),
        };
        let (from, to) = (strip.from.0.cast(), strip.to.0.cast());
        // SAFETY: the caller's promise. With no pitch allowed, the strip is one row.
        unsafe {
            ol!(
                self.offload(),
                olMemcpy(queue.pointer(), to, destination, from, source, strip.width)
            )
        }
    }

    unsafe fn fill(&self, queue: RawQueue, strip: &Strip, word: &[MaybeUninit<u8>]) -> Called {
        static SHORT_WORDS: LazyLock<Vec<u16>> = LazyLock::new(|| Vec::from_iter(0..=u16::MAX));
        let (to, value) = (strip.to.0.cast(), frozen(word));
        // Unless four divides the size, AMD's plugin reads the word only when the queue comes to it.
        let pattern = match strip.width.is_multiple_of(4) {
            true => (&raw const value).cast(),
            false => (&raw const SHORT_WORDS[value as usize]).cast(),
        };
        // SAFETY: as for a copy; the word is read during the call, or is kept for good.
        unsafe {
            ol!(self.offload(), olMemFill(queue.pointer(), to, word.len(), pattern, strip.width))
        }?;
        CURRENT.set(self);
        Ok(())
    }

    /// The contents do not depend on a hint, so it needs no place in the queue.
    unsafe fn hint(&self, _: RawQueue, about: (Address, usize), hint: Hint) -> Called {
        self.cuda.as_ref().map_or(Ok(()), |cuda| cuda.hint_and_wait(about, hint))
    }

    fn load(&self, code: &[u8], symbol: &CStr) -> Called<KernelHandle> {
        let (mut program, mut kernel) = (ptr::null_mut(), ptr::null_mut());
        let (image, kind) = (code.as_ptr().cast(), ol_symbol_kind_t::OL_SYMBOL_KIND_KERNEL);
        // SAFETY: the library copies the code. Programs are never destroyed, which would fail for PTX.
        unsafe {
            ol!(
                self.offload(),
                olCreateProgram(self.handle.0, image, code.len(), &raw mut program)
            )?;
            ol!(self.offload(), olGetSymbol(program, symbol.as_ptr(), kind, &raw mut kernel))?;
        }
        Ok(KernelHandle::from_pointer(kernel))
    }

    unsafe fn occupancy(&self, kernel: KernelHandle, local_bytes: usize) -> Called<usize> {
        let (device, kernel, mut size) = (self.handle.0, kernel.pointer(), 0);
        // SAFETY: the caller's promise.
        unsafe {
            ol!(
                self.offload(),
                olCalculateOptimalOccupancy(device, kernel, local_bytes, &raw mut size)
            )
        }?;
        Ok(size)
    }

    unsafe fn launch(&self, queue: RawQueue, grid: &Grid) -> Called {
        let dimensions =
            |[x, y, z]: Axes| ol_dimensions_t { x: x as u32, y: y as u32, z: z as u32 };
        let size = ol_kernel_launch_size_args_t {
            Dimensions: 3,
            NumGroups: dimensions(grid.groups),
            GroupSize: dimensions(grid.group_size),
            DynSharedMemory: grid.local_bytes,
        };
        let (queue, device, kernel) = (queue.pointer(), self.handle.0, grid.kernel.pointer());
        let (block, bytes) = (grid.block.cast(), grid.block_size);
        // SAFETY: the caller's promise.
        unsafe { ol!(self.offload(), olLaunchKernel(queue, device, kernel, block, bytes, &size)) }
    }
}
