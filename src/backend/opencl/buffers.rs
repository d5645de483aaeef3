//! Memory on a driver without unified shared memory.
//!
//! Images follow plain addresses, so a tiny kernel learns each buffer's once. A launch is also given the
//! buffers that its arguments point into, as *anchors*, for the driver to keep them on the device. OpenCL
//! does not promise that they stay where they were, so each launch checks that they have.

use std::collections::BTreeMap;
use std::ptr::{self, null, null_mut};

use parking_lot::{Mutex, RwLock};
use smallvec::SmallVec;

use super::api::Api;
use super::device::OpenClDevice;
use crate::backend::gpu::raw::{CallError, Called, Direction, RawQueue};
use crate::backend::gpu::table::Handle;
use crate::backend::khronos::{Code, Compiler, Interface};
use crate::backend::{Address, KernelHandle};

const READ_WRITE: u64 = 1;
const IN_HOST_MEMORY: u64 = 1 << 4;
const MAP_READ_WRITE: u64 = 1 | 2;
const REGION: u32 = 0x1220;
/// How far into a buffer one fill goes. NVIDIA's driver counts a fill's elements in 31 bits.
const FILL_REACH: usize = 1 << 30;
const LOCATOR: &str =
    "__kernel void sycl_locate(__global ulong* buffer) { *buffer = (ulong)buffer; }";
/// The sum of the anchors' addresses follows the block and local memory, and the anchors follow that.
const SUM_ARGUMENT: u32 = 2;

/// How many anchors each kernel has, on a driver that allows arguments of this size.
pub(super) fn anchors_for(max_parameter_size: usize) -> usize {
    (max_parameter_size / 64).clamp(16, 32)
}

pub(super) struct Buffers {
    api: &'static Api,
    anchors: usize,
    compiler: Compiler,
    /// Each buffer's size and `cl_mem`, by its address. A launch holds the lock, since it may
    /// name a buffer that it does not use, and that another thread is about to free.
    live: RwLock<Live>,
    locator: Mutex<Option<(RawQueue, KernelHandle)>>,
}

#[derive(Default)]
struct Live(BTreeMap<usize, (usize, usize)>);

impl Live {
    /// The buffer that holds `address`, and the address of its start.
    fn around(&self, address: usize) -> Option<(Handle, usize)> {
        let (&start, &(size, buffer)) = self.0.range(..=address).next_back()?;
        (address - start < size).then(|| (ptr::with_exposed_provenance_mut(buffer), start))
    }

    /// The same, with the offset of `address`.
    fn locate(&self, Address(address): Address) -> Called<(Handle, usize)> {
        let (buffer, start) = self.around(address.addr()).ok_or_else(|| CallError {
            function: "finding a buffer",
            cause: format!("none holds the address {address:p}"),
        })?;
        Ok((buffer, address.addr() - start))
    }
}

impl Buffers {
    pub(super) fn new(api: &'static Api, anchors: usize, compiler: Compiler) -> Self {
        Self { api, anchors, compiler, live: RwLock::default(), locator: Mutex::default() }
    }

    pub(super) fn locate(&self, address: Address) -> Called<(Handle, usize)> {
        self.live.read().locate(address)
    }

    pub(super) fn allocate(&self, device: &OpenClDevice, bytes: usize) -> Called<Address> {
        let (context, bytes) = (device.context()?, bytes.max(size_of::<u64>()));
        // SAFETY: the context is live, and so is the buffer until it is released.
        unsafe {
            let buffer =
                self.api.call(|api| api.clCreateBuffer(context, READ_WRITE, bytes, null_mut()))?;
            let start =
                self.address_of(device, buffer).and_then(|start| self.list(buffer, start, bytes));
            start.inspect_err(|_| _ = self.api.call(|api| api.clReleaseMemObject(buffer)))
        }
    }

    /// Host memory that is never freed, and that no kernel reaches. A driver may block in a copy to any
    /// other, and is slower with it.
    pub(super) fn pin(&self, device: &OpenClDevice, bytes: usize) -> Called<Address> {
        let (context, queue) = (device.context()?, device.create_queue(false)?);
        // SAFETY: the context and the queue are live. The buffer stays mapped, or else goes nowhere.
        unsafe {
            let start = self.api.call(|api| {
                let buffer =
                    api.clCreateBuffer(context, READ_WRITE | IN_HOST_MEMORY, bytes, null_mut())?;
                api.clEnqueueMapBuffer(
                    queue,
                    buffer,
                    1,
                    MAP_READ_WRITE,
                    0,
                    bytes,
                    0,
                    null(),
                    null_mut(),
                )
                .inspect_err(|_| _ = api.clReleaseMemObject(buffer))
            });
            let _ = device.release_queue(queue);
            start.map(Address)
        }
    }

    /// The buffer is live, has room for an address, and is not in use.
    unsafe fn address_of(&self, device: &OpenClDevice, buffer: Handle) -> Called<usize> {
        let known = &mut *self.locator.lock();
        let (queue, kernel) = match *known {
            Some(known) => known,
            None => {
                let kernel = self.compiler.kernel(device, Code::Source(LOCATOR), c"sycl_locate")?;
                *known.insert((RawQueue::from_pointer(device.create_queue(false)?), kernel))
            }
        };
        let (queue, kernel, mut address) = (queue.pointer(), kernel.pointer(), 0usize);
        // SAFETY: the caller's promise. The lock keeps the kernel to this thread, and the read blocks.
        self.api.call(|api| unsafe {
            api.clSetKernelArg(kernel, 0, size_of::<Handle>(), (&raw const buffer).cast())?;
            api.clEnqueueNDRangeKernel(queue, kernel, 1, null(), &1, &1, 0, null(), null_mut())?;
            let to = (&raw mut address).cast();
            api.clEnqueueReadBuffer(
                queue,
                buffer,
                1,
                0,
                size_of::<usize>(),
                to,
                0,
                null(),
                null_mut(),
            )
        })?;
        Ok(address)
    }

    fn list(&self, buffer: Handle, start: usize, bytes: usize) -> Called<Address> {
        let live = &mut *self.live.write();
        let is_apart = start.checked_add(bytes).is_some_and(|end| {
            start != 0 && live.around(start).is_none() && live.0.range(start..end).next().is_none()
        });
        if !is_apart {
            let cause =
                "the driver gave it no address of its own, so it may be out of memory".into();
            return Err(CallError { function: "placing a buffer", cause });
        }
        live.0.insert(start, (bytes, buffer.expose_provenance()));
        Ok(Address(ptr::without_provenance_mut(start)))
    }

    pub(super) unsafe fn free(&self, Address(start): Address) -> Called {
        let Some((_, buffer)) = self.live.write().0.remove(&start.addr()) else { return Ok(()) };
        // SAFETY: nobody can find it any more, and the driver keeps it for queued work.
        self.api
            .call(|api| unsafe { api.clReleaseMemObject(ptr::with_exposed_provenance_mut(buffer)) })
    }

    pub(super) unsafe fn copy(
        &self,
        queue: Handle,
        [from, to]: [Address; 2],
        bytes: usize,
        way: Direction,
    ) -> Called {
        let (buffer, at) = self.locate(if way == Direction::ToDevice { to } else { from })?;
        let other = (way == Direction::WithinDevice).then(|| self.locate(to)).transpose()?;
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe {
            let (after, event) = (null(), null_mut());
            match (other, way) {
                (Some((to, to_at)), _) => {
                    api.clEnqueueCopyBuffer(queue, buffer, to, at, to_at, bytes, 0, after, event)
                }
                (None, Direction::ToDevice) => {
                    api.clEnqueueWriteBuffer(queue, buffer, 0, at, bytes, from.0, 0, after, event)
                }
                (None, _) => {
                    api.clEnqueueReadBuffer(queue, buffer, 0, at, bytes, to.0, 0, after, event)
                }
            }
        })
    }

    pub(super) unsafe fn fill(
        &self,
        queue: Handle,
        to: Address,
        bytes: usize,
        word: &[u8],
    ) -> Called {
        let (whole, start) = self.locate(to)?;
        let (end, pattern, size) = (start + bytes, word.as_ptr(), word.len());
        // SAFETY: the caller's promise. The driver keeps a part for as long as a command uses it.
        self.api.call(|api| unsafe {
            let fill = |buffer, at, bytes| {
                api.clEnqueueFillBuffer(
                    queue,
                    buffer,
                    pattern,
                    size,
                    at,
                    bytes,
                    0,
                    null(),
                    null_mut(),
                )
            };
            if end <= FILL_REACH {
                return fill(whole, start, bytes);
            }
            (start - start % FILL_REACH..end).step_by(FILL_REACH).try_for_each(|origin| {
                let (at, length) = (start.saturating_sub(origin), FILL_REACH.min(end - origin));
                let part = api.clCreateSubBuffer(whole, 0, REGION, &[origin, length])?;
                fill(part, at, length - at).and(api.clReleaseMemObject(part))
            })
        })
    }

    /// Gives the kernel its anchors, and calls `launch`. They are the buffer at `first`, and any that
    /// one of the `words` may point into.
    ///
    /// # Safety
    ///
    /// The kernel is live, has this many anchors, and is in no other thread's hands.
    pub(super) unsafe fn anchored<T>(
        &self,
        kernel: Handle,
        first: Option<Address>,
        words: impl Iterator<Item = usize>,
        launch: impl FnOnce() -> Called<T>,
    ) -> Called<T> {
        let refuse = |cause| CallError { function: "passing buffers", cause };
        let live = self.live.read();
        let first = first.and_then(|first| live.around(first.0.addr()));
        let mut anchors = SmallVec::<[_; 32]>::new();
        anchors.push(first.ok_or_else(|| refuse("the queue has no fault record".into()))?);
        for found in words.filter_map(|word| live.around(word)) {
            if !anchors.contains(&found) {
                anchors.push(found);
            }
        }
        if anchors.len() > self.anchors {
            return Err(refuse(format!(
                "the launch uses {} of the driver's allocations, the runtime's own included, and \
                 without unified shared memory the limit is {}; pass fewer buffers, or windows of one",
                anchors.len(),
                self.anchors
            )));
        }
        let sum = anchors.iter().fold(0u64, |sum, &(_, start)| sum.wrapping_add(start as u64));
        anchors.resize(self.anchors, (null_mut(), 0));
        // SAFETY: the caller's promise, and the lock keeps the buffers live.
        self.api.call(|api| unsafe {
            api.clSetKernelArg(kernel, SUM_ARGUMENT, size_of_val(&sum), (&raw const sum).cast())?;
            anchors.iter().zip(SUM_ARGUMENT + 1..).try_for_each(|((buffer, _), index)| {
                api.clSetKernelArg(kernel, index, size_of::<Handle>(), ptr::from_ref(buffer).cast())
            })
        })?;
        launch()
    }
}
