//! The calls of the `direct` mechanism. The driver is thread-safe, so none of them takes a turn.

use std::ffi::{CStr, c_int, c_uint};
use std::mem::MaybeUninit;
use std::ptr;

use parking_lot::Mutex;

use super::api::{Api, Copy2d, Failure, Handle, Side, is_ready};
use super::context::Context;
use super::graph::CudaGraph;
use crate::backend::gpu::exit;
use crate::backend::gpu::raw::{
    Called, Direction, Grid, RawDevice, RawEvent, RawGraph, RawQueue, Strip, frozen,
};
use crate::backend::{Address, Hint, KernelHandle};
use crate::value::properties::{CudaHandles, UsmKind};

const STREAM_NON_BLOCKING: c_uint = 1;
const EVENT_DISABLE_TIMING: c_uint = 2;
const HOST_PORTABLE_AND_MAPPED: c_uint = 1 | 2;
const ATTACH_GLOBAL: c_uint = 1;
/// The `CUjit_option`s for the error log's address and its size.
const ERROR_LOG_OPTIONS: [c_int; 2] = [5, 6];
const ERROR_LOG_BYTES: usize = 4096;
// `CUfunction_attribute`s.
const MAX_GROUP_SIZE: c_int = 0;
const STATIC_SHARED_BYTES: c_int = 1;
const MAX_DYNAMIC_SHARED_BYTES: c_int = 8;

pub(super) struct CudaDevice {
    pub(super) context: Context,
    local_memory: usize,
    /// Events that can be recorded again. A wait that is already queued keeps the old meaning.
    spare_events: Mutex<Vec<RawEvent>>,
}

impl CudaDevice {
    pub(super) fn new(context: Context, local_memory: usize) -> Self {
        Self { context, local_memory, spare_events: Mutex::default() }
    }

    /// The handle that `create` writes.
    fn create(
        &self,
        create: impl FnOnce(&Api, *mut Handle) -> Result<(), Failure>,
    ) -> Called<Handle> {
        let mut handle = ptr::null_mut();
        self.context.call(|api| create(api, &raw mut handle)).map(|()| handle)
    }

    fn load_module(&self, code: &[u8]) -> Called<Handle> {
        let text = [code, b"\0"].concat();
        let (mut options, mut log) = (ERROR_LOG_OPTIONS, vec![0u8; ERROR_LOG_BYTES + 1]);
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(ERROR_LOG_BYTES)];
        // SAFETY: the text is terminated, and the log has the room that is stated.
        let loaded = self.create(|api, module| unsafe {
            api.cuModuleLoadDataEx(
                module,
                text.as_ptr(),
                2,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            )
        });
        // The driver may only now have opened its compiler.
        exit::precede_the_driver();
        loaded.map_err(|error| {
            error.with_log(&CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy())
        })
    }
}

impl RawDevice for CudaDevice {
    fn cuda_handles(&self) -> Option<Called<CudaHandles>> {
        Some(self.context.handles())
    }

    fn create_queue(&self, _: bool) -> Called<RawQueue> {
        // SAFETY: the call only writes its result.
        self.create(|api, stream| unsafe { api.cuStreamCreate(stream, STREAM_NON_BLOCKING) })
            .map(RawQueue::from_pointer)
    }

    unsafe fn destroy_queue(&self, queue: RawQueue) -> Called {
        // SAFETY: the caller's promise.
        self.context.call(|api| unsafe { api.cuStreamDestroy_v2(queue.pointer()) })
    }

    unsafe fn is_idle(&self, queue: RawQueue) -> Called<bool> {
        // SAFETY: the caller's promise.
        self.context.call(|api| is_ready(unsafe { api.cuStreamQuery(queue.pointer()) }))
    }

    unsafe fn block(&self, queue: RawQueue) -> Called {
        // SAFETY: the caller's promise.
        self.context.call(|api| unsafe { api.cuStreamSynchronize(queue.pointer()) })
    }

    unsafe fn record_event(&self, queue: RawQueue) -> Called<RawEvent> {
        let spare = self.spare_events.lock().pop();
        let event = match spare {
            Some(event) => event,
            None => RawEvent::from_pointer(
                // SAFETY: the call only writes its result.
                self.create(|api, event| unsafe {
                    api.cuEventCreate(event, EVENT_DISABLE_TIMING)
                })?,
            ),
        };
        // SAFETY: nobody else has the event; the caller's promise.
        let recorded =
            self.context.call(|api| unsafe { api.cuEventRecord(event.pointer(), queue.pointer()) });
        recorded.inspect_err(|_| self.spare_events.lock().push(event)).map(|()| event)
    }

    unsafe fn is_complete(&self, event: RawEvent) -> Called<bool> {
        // SAFETY: the caller's promise.
        self.context.call(|api| is_ready(unsafe { api.cuEventQuery(event.pointer()) }))
    }

    unsafe fn follow(&self, queue: RawQueue, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        self.context
            .call(|api| unsafe { api.cuStreamWaitEvent(queue.pointer(), event.pointer(), 0) })
    }

    unsafe fn release_event(&self, event: RawEvent) -> Called {
        self.spare_events.lock().push(event);
        Ok(())
    }

    fn allocate(&self, kind: UsmKind, bytes: usize) -> Called<Address> {
        let mut start = ptr::null_mut();
        // SAFETY: the calls only write their results.
        self.context.call(|api| unsafe {
            match kind {
                UsmKind::Device => api.cuMemAlloc_v2(&raw mut start, bytes),
                UsmKind::Host => {
                    api.cuMemHostAlloc(&raw mut start, bytes, HOST_PORTABLE_AND_MAPPED)
                }
                UsmKind::Shared => api.cuMemAllocManaged(&raw mut start, bytes, ATTACH_GLOBAL),
            }
        })?;
        Ok(Address(start))
    }

    unsafe fn free(&self, kind: UsmKind, Address(start): Address) -> Called {
        // SAFETY: the caller's promise.
        self.context.call(|api| unsafe {
            if kind == UsmKind::Host { api.cuMemFreeHost(start) } else { api.cuMemFree_v2(start) }
        })
    }

    unsafe fn copy(&self, queue: RawQueue, strip: &Strip, direction: Direction) -> Called {
        let &Strip { from, to, width, rows, pitches: [from_pitch, to_pitch] } = strip;
        let stream = queue.pointer();
        // SAFETY: the caller's promise.
        self.context.call(|api| unsafe {
            if rows > 1 {
                let from = Side::new(from.0, from_pitch, direction == Direction::ToDevice);
                let to = Side::new(to.0, to_pitch, direction == Direction::ToHost);
                return api.cuMemcpy2DAsync_v2(&Copy2d { from, to, width, rows }, stream);
            }
            match direction {
                Direction::ToDevice => api.cuMemcpyHtoDAsync_v2(to.0, from.0, width, stream),
                Direction::ToHost => api.cuMemcpyDtoHAsync_v2(to.0, from.0, width, stream),
                Direction::WithinDevice => api.cuMemcpyDtoDAsync_v2(to.0, from.0, width, stream),
            }
        })
    }

    unsafe fn fill(&self, queue: RawQueue, strip: &Strip, word: &[MaybeUninit<u8>]) -> Called {
        let &Strip { to: Address(to), width, rows, pitches: [_, pitch], .. } = strip;
        let (count, stream, value) = (width / word.len(), queue.pointer(), frozen(word));
        // SAFETY: the caller's promise.
        self.context.call(|api| unsafe {
            match (word.len(), rows) {
                (1, 1) => api.cuMemsetD8Async(to, value as u8, count, stream),
                (2, 1) => api.cuMemsetD16Async(to, value as u16, count, stream),
                (_, 1) => api.cuMemsetD32Async(to, value, count, stream),
                (1, _) => api.cuMemsetD2D8Async(to, pitch, value as u8, count, rows, stream),
                (2, _) => api.cuMemsetD2D16Async(to, pitch, value as u16, count, rows, stream),
                _ => api.cuMemsetD2D32Async(to, pitch, value, count, rows, stream),
            }
        })
    }

    unsafe fn hint(&self, queue: RawQueue, about: (Address, usize), hint: Hint) -> Called {
        // SAFETY: the caller's promise.
        unsafe { self.context.hint(queue.pointer(), about, hint) }
    }

    fn load(&self, code: &[u8], symbol: &CStr) -> Called<KernelHandle> {
        let module = self.load_module(code)?;
        // SAFETY: the module is live, and nobody else has the function yet.
        let function = self.create(|api, function| unsafe {
            api.cuModuleGetFunction(function, module, symbol.as_ptr())?;
            // Opting in raises only a limit, so it is done here and never at a launch.
            let mut taken = 0;
            api.cuFuncGetAttribute(&raw mut taken, STATIC_SHARED_BYTES, *function)?;
            let rest = self.local_memory as c_int - taken;
            api.cuFuncSetAttribute(*function, MAX_DYNAMIC_SHARED_BYTES, rest)
        });
        if function.is_err() {
            // SAFETY: nobody has the module or its function. A failure only leaks it.
            let _ = self.context.call(|api| unsafe { api.cuModuleUnload(module) });
        }
        function.map(KernelHandle::from_pointer)
    }

    unsafe fn occupancy(&self, kernel: KernelHandle, local_bytes: usize) -> Called<usize> {
        let (mut groups, mut size) = (0, 0);
        // SAFETY: the caller's promise; the call only writes its results.
        self.context.call(|api| unsafe {
            let (groups, size, kernel) = (&raw mut groups, &raw mut size, kernel.pointer());
            api.cuOccupancyMaxPotentialBlockSize(groups, size, kernel, ptr::null(), local_bytes, 0)
        })?;
        Ok(size.try_into().unwrap_or(0))
    }

    unsafe fn group_limit(&self, kernel: KernelHandle) -> Option<usize> {
        let mut limit = 0;
        // SAFETY: the caller's promise; the call only writes its result.
        let ask = |api: &Api| unsafe {
            api.cuFuncGetAttribute(&raw mut limit, MAX_GROUP_SIZE, kernel.pointer())
        };
        self.context.call(ask).ok().and_then(|()| limit.try_into().ok())
    }

    fn new_graph(&'static self) -> Option<Box<dyn RawGraph>> {
        Some(Box::new(CudaGraph::new(&self.context).ok()?))
    }

    unsafe fn launch(&self, queue: RawQueue, grid: &Grid) -> Called {
        let [gx, gy, gz] = grid.groups.map(|count| count as c_uint);
        let [sx, sy, sz] = grid.group_size.map(|size| size as c_uint);
        let (kernel, local, stream) =
            (grid.kernel.pointer(), grid.local_bytes as c_uint, queue.pointer());
        let (mut block, extra) = (grid.block, ptr::null_mut());
        // SAFETY: the caller's promise.
        self.context.call(|api| unsafe {
            api.cuLaunchKernel(kernel, gx, gy, gz, sx, sy, sz, local, stream, &raw mut block, extra)
        })
    }
}
