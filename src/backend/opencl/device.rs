//! One device's calls.

use std::ffi::{CStr, c_int};
use std::ptr::{self, null, null_mut};
use std::sync::OnceLock;

use super::api::{Api, UsmApi};
use super::buffers::Buffers;
use crate::backend::gpu::exit;
use crate::backend::gpu::raw::{Called, Direction, RawEvent, freeze};
use crate::backend::gpu::table::{Failure, Handle};
use crate::backend::khronos::{
    Code, Compiler, Description, Images, Interface, ask_binary, ask_text, ask_value,
};
use crate::backend::spirv::Dispatch;
use crate::backend::{Address, KernelHandle};
use crate::value::properties::{OpenClHandles, UsmKind};

const CONTEXT_PLATFORM: usize = 0x1084;
const QUEUE_PROFILING: u64 = 1 << 1;
const PROGRAM_BINARY_SIZES: u32 = 0x1165;
const PROGRAM_BINARIES: u32 = 0x1166;
const PROGRAM_BUILD_LOG: u32 = 0x1183;
const KERNEL_GROUP_SIZE: u32 = 0x11b0;
const EVENT_STATUS: u32 = 0x11d3;
const PROFILING_END: u32 = 0x1283;
/// To host, device and shared allocations.
const INDIRECT_ACCESS: [u32; 3] = [0x4200, 0x4201, 0x4202];

pub(super) struct OpenClDevice {
    api: &'static Api,
    platform: usize,
    device: usize,
    /// It is made on first use, since it takes time and memory, and is kept for good.
    context: OnceLock<usize>,
    memory: Memory,
}

enum Memory {
    Usm(UsmApi),
    Buffers(Buffers),
}

impl OpenClDevice {
    /// # Safety
    ///
    /// The platform came from `api`, and the device that is described is one of its own.
    pub(super) unsafe fn new(
        api: &'static Api,
        platform: Handle,
        device: Handle,
        description: &Description,
        compiler: &Compiler,
    ) -> Self {
        let memory = match description.images {
            Images::Source { anchors: anchors @ 1.. } => {
                Memory::Buffers(Buffers::new(api, anchors, compiler.clone()))
            }
            // SAFETY: the caller's promise.
            _ => Memory::Usm(unsafe { UsmApi::of(platform) }),
        };
        let (platform, device) = (platform.expose_provenance(), device.expose_provenance());
        Self { api, platform, device, context: OnceLock::new(), memory }
    }

    fn device(&self) -> Handle {
        ptr::with_exposed_provenance_mut(self.device)
    }

    pub(super) fn context(&self) -> Called<Handle> {
        let context =
            self.context.get().map_or_else(|| self.create_context(), |&known| Ok(known))?;
        Ok(ptr::with_exposed_provenance_mut(context))
    }

    #[cold]
    fn create_context(&self) -> Called<usize> {
        let properties = [CONTEXT_PLATFORM, self.platform, 0];
        // SAFETY: the device is that platform's. A context that lost the race has not been shown to anyone.
        let context = self.api.call(|api| unsafe {
            let new = api.clCreateContext(
                properties.as_ptr(),
                1,
                &self.device(),
                null_mut(),
                null_mut(),
            )?;
            let kept = *self.context.get_or_init(|| new.expose_provenance());
            if kept != new.addr() {
                api.clReleaseContext(new)?;
            }
            Ok(kept)
        });
        exit::precede_the_driver();
        context
    }
}

impl Interface for OpenClDevice {
    fn opencl_handles(&self) -> Option<Called<OpenClHandles>> {
        let Self { platform, device, .. } = *self;
        let handles = |context: Handle| OpenClHandles {
            platform,
            device,
            context: context.expose_provenance(),
        };
        Some(self.context().map(handles))
    }

    fn opencl_buffer(&self, address: Address) -> Option<(usize, usize)> {
        let Memory::Buffers(buffers) = &self.memory else { return None };
        buffers.locate(address).ok().map(|(buffer, offset)| (buffer.expose_provenance(), offset))
    }

    fn create_queue(&self, is_timed: bool) -> Called<Handle> {
        let (context, properties) = (self.context()?, if is_timed { QUEUE_PROFILING } else { 0 });
        // SAFETY: the context is the device's.
        self.api.call(|api| unsafe { api.clCreateCommandQueue(context, self.device(), properties) })
    }

    unsafe fn release_queue(&self, queue: Handle) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.clReleaseCommandQueue(queue) })
    }

    unsafe fn flush(&self, queue: Handle) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.clFlush(queue) })
    }

    unsafe fn finish(&self, queue: Handle) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.clFinish(queue) })
    }

    unsafe fn mark(&self, queue: Handle) -> Called<RawEvent> {
        let mut event = null_mut();
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe {
            api.clEnqueueMarkerWithWaitList(queue, 0, null(), &raw mut event)
        })?;
        Ok(RawEvent::from_pointer(event))
    }

    unsafe fn follow(&self, queue: Handle, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe {
            api.clEnqueueBarrierWithWaitList(queue, 1, &event.pointer(), null_mut())
        })
    }

    unsafe fn is_complete(&self, event: RawEvent) -> Called<bool> {
        // SAFETY: the caller's promise; the call writes no more than it is told to.
        let status: c_int = ask_value(|room, to, size| unsafe {
            self.api.call(|api| api.clGetEventInfo(event.pointer(), EVENT_STATUS, room, to, size))
        })?;
        match status {
            ..0 => self.api.call(|_| Err(Failure { function: "a command", status })),
            _ => Ok(status == 0),
        }
    }

    unsafe fn wait(&self, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.clWaitForEvents(1, &event.pointer()) })
    }

    unsafe fn time_of(&self, event: RawEvent) -> Called<u64> {
        // SAFETY: the caller's promise; the call writes no more than it is told to.
        ask_value(|room, to, size| unsafe {
            self.api.call(|api| {
                api.clGetEventProfilingInfo(event.pointer(), PROFILING_END, room, to, size)
            })
        })
    }

    unsafe fn retain_event(&self, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.clRetainEvent(event.pointer()) })
    }

    unsafe fn release_event(&self, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.clReleaseEvent(event.pointer()) })
    }

    fn allocate(&self, kind: UsmKind, bytes: usize) -> Called<Address> {
        let usm = match &self.memory {
            Memory::Usm(usm) => usm,
            Memory::Buffers(buffers) if kind == UsmKind::Device => {
                return buffers.allocate(self, bytes);
            }
            // Without the aspects, only the runtime itself asks for any other kind.
            Memory::Buffers(buffers) => return buffers.pin(self, bytes),
        };
        let (context, device) = (self.context()?, self.device());
        // SAFETY: the context is the device's.
        let start = self.api.call(|_| unsafe {
            match kind {
                UsmKind::Device => usm.clDeviceMemAllocINTEL(context, device, null_mut(), bytes, 0),
                UsmKind::Host => usm.clHostMemAllocINTEL(context, null_mut(), bytes, 0),
                UsmKind::Shared => usm.clSharedMemAllocINTEL(context, device, null_mut(), bytes, 0),
            }
        })?;
        Ok(Address(start))
    }

    unsafe fn free(&self, start: Address) -> Called {
        let context = self.context()?;
        // SAFETY: the caller's promise.
        unsafe {
            match &self.memory {
                Memory::Usm(usm) => self.api.call(|_| usm.clMemFreeINTEL(context, start.0)),
                Memory::Buffers(buffers) => buffers.free(start),
            }
        }
    }

    unsafe fn copy(
        &self,
        queue: Handle,
        ends: [Address; 2],
        bytes: usize,
        way: Direction,
    ) -> Called {
        let [Address(from), Address(to)] = ends;
        // SAFETY: the caller's promise.
        unsafe {
            match &self.memory {
                Memory::Usm(usm) => self.api.call(|_| {
                    usm.clEnqueueMemcpyINTEL(queue, 0, to, from, bytes, 0, null(), null_mut())
                }),
                Memory::Buffers(buffers) => buffers.copy(queue, ends, bytes, way),
            }
        }
    }

    unsafe fn fill(&self, queue: Handle, to: Address, bytes: usize, word: &[u8]) -> Called {
        let (start, size) = (word.as_ptr(), word.len());
        // SAFETY: the caller's promise.
        unsafe {
            match &self.memory {
                Memory::Usm(usm) => self.api.call(|_| {
                    usm.clEnqueueMemFillINTEL(
                        queue,
                        to.0,
                        start,
                        size,
                        bytes,
                        0,
                        null(),
                        null_mut(),
                    )
                }),
                Memory::Buffers(buffers) => buffers.fill(queue, to, bytes, word),
            }
        }
    }

    fn create_program(&self, code: Code<'_>) -> Called<Handle> {
        let (context, device) = (self.context()?, self.device());
        // SAFETY: the driver copies the code, of which it is told the length.
        self.api.call(|api| unsafe {
            match code {
                Code::Spirv(module) => {
                    api.clCreateProgramWithIL(context, module.as_ptr(), module.len())
                }
                Code::Source(text) => {
                    api.clCreateProgramWithSource(context, 1, &text.as_ptr(), &text.len())
                }
                Code::Binary(bytes) => {
                    let (length, start) = (bytes.len(), bytes.as_ptr());
                    api.clCreateProgramWithBinary(context, 1, &device, &length, &start, null_mut())
                }
            }
        })
    }

    unsafe fn build(&self, program: Handle, options: &CStr) -> Called {
        let device = self.device();
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe {
            api.clBuildProgram(program, 1, &device, options.as_ptr(), null_mut(), null_mut())
        })
    }

    unsafe fn build_log(&self, program: Handle) -> Called<String> {
        let device = self.device();
        // SAFETY: the caller's promise; the call writes no more than it is told to.
        ask_text(|room, to, size| unsafe {
            self.api.call(|api| {
                api.clGetProgramBuildInfo(program, device, PROGRAM_BUILD_LOG, room, to, size)
            })
        })
    }

    unsafe fn binary(&self, program: Handle) -> Called<Vec<u8>> {
        let about = |key| {
            // SAFETY: the caller's promise; the call writes no more than it has said it would.
            move |room, to, size| unsafe {
                self.api.call(|api| api.clGetProgramInfo(program, key, room, to, size))
            }
        };
        ask_binary(about(PROGRAM_BINARY_SIZES), about(PROGRAM_BINARIES))
    }

    unsafe fn release_program(&self, program: Handle) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.clReleaseProgram(program) })
    }

    unsafe fn kernel(&self, program: Handle, name: &CStr) -> Called<KernelHandle> {
        // SAFETY: the caller's promise, and nobody else has the kernel yet.
        self.api.call(|api| unsafe {
            let (kernel, yes) = (api.clCreateKernel(program, name.as_ptr())?, 1u32);
            for key in INDIRECT_ACCESS.into_iter().filter(|_| matches!(self.memory, Memory::Usm(_)))
            {
                api.clSetKernelExecInfo(kernel, key, size_of_val(&yes), (&raw const yes).cast())?;
            }
            Ok(KernelHandle::from_pointer(kernel))
        })
    }

    unsafe fn group_limit(&self, kernel: KernelHandle) -> Called<usize> {
        let (kernel, device) = (kernel.pointer(), self.device());
        // SAFETY: the caller's promise; the call writes no more than it is told to.
        ask_value(|room, to, size| unsafe {
            self.api.call(|api| {
                api.clGetKernelWorkGroupInfo(kernel, device, KERNEL_GROUP_SIZE, room, to, size)
            })
        })
    }

    unsafe fn launch(
        &self,
        queue: Handle,
        kernel: KernelHandle,
        dispatch: &mut Dispatch,
        block_size: usize,
        attached: Option<Address>,
    ) -> Called<RawEvent> {
        let Dispatch { block, local_bytes, global_size, local_size } = dispatch;
        let (kernel, words, block) = (kernel.pointer(), block.len(), freeze(block));
        let launch = || {
            let (global, local, mut event) =
                (global_size.as_ptr(), local_size.as_ptr(), null_mut());
            // SAFETY: the caller's promise; the driver copies the arguments.
            self.api.call(|api| unsafe {
                api.clSetKernelArg(kernel, 0, block_size, block.cast())?;
                api.clSetKernelArg(kernel, 1, *local_bytes, null())?;
                api.clEnqueueNDRangeKernel(
                    queue,
                    kernel,
                    3,
                    null(),
                    global,
                    local,
                    0,
                    null(),
                    &raw mut event,
                )
            })?;
            Ok(RawEvent::from_pointer(event))
        };
        let Memory::Buffers(buffers) = &self.memory else { return launch() };
        // SAFETY: the block has that many words, which are frozen; the caller's promise.
        unsafe {
            let words = (0..words).map(|at| block.add(at).read_volatile() as usize);
            buffers.anchored(kernel, attached, words, launch)
        }
    }
}
