//! One device's calls.

use std::ffi::CStr;
use std::ptr::{self, null, null_mut};
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::api::{Api, QueueProperties};
use crate::backend::gpu::exit;
use crate::backend::gpu::raw::{CallError, Called, Direction, RawEvent};
use crate::backend::gpu::table::{Failure, Handle};
use crate::backend::khronos::{Code, Interface, ask_binary, ask_text, ask_value};
use crate::backend::spirv::Dispatch;
use crate::backend::{Address, KernelHandle};
use crate::value::properties::{Backend, CudaHandles, OpenClHandles, UsmKind};

const EVENT_STATUS: u32 = 3;
const COMPLETE: u32 = 0;
const FAILED: u32 = 4;
const PROFILING_END: u32 = 3;
const PROGRAM_BINARY_SIZES: u32 = 5;
const PROGRAM_BINARIES: u32 = 6;
const PROGRAM_BUILD_LOG: u32 = 2;
const KERNEL_INDIRECT_ACCESS: u32 = 0;
const KERNEL_GROUP_SIZE: u32 = 1;

/// Not every adapter takes null for it.
static NO_OFFSET: [usize; 3] = [0; 3];

pub(super) struct UrDevice {
    api: &'static Api,
    backend: Backend,
    platform: usize,
    device: usize,
    /// What the backend's own driver calls the device.
    native: usize,
    /// It is made on first use, since it takes time and memory, and is kept for good.
    context: OnceLock<usize>,
    creating: Mutex<()>,
}

impl UrDevice {
    /// # Safety
    ///
    /// The platform came from `api`, and the device is one of its own.
    pub(super) unsafe fn new(
        api: &'static Api,
        backend: Backend,
        platform: Handle,
        device: Handle,
        native: usize,
    ) -> Self {
        let (platform, device) = (platform.expose_provenance(), device.expose_provenance());
        Self {
            api,
            backend,
            platform,
            device,
            native,
            context: OnceLock::new(),
            creating: Mutex::new(()),
        }
    }

    fn device(&self) -> Handle {
        ptr::with_exposed_provenance_mut(self.device)
    }

    /// The handle that `create` writes.
    fn create(
        &self,
        create: impl FnOnce(&Api, *mut Handle) -> Result<(), Failure>,
    ) -> Called<Handle> {
        let mut handle = null_mut();
        self.api.call(|api| create(api, &raw mut handle)).map(|()| handle)
    }

    fn context(&self) -> Called<Handle> {
        let _creating = self.context.get().is_none().then(|| self.creating.lock());
        if let Some(&known) = self.context.get() {
            return Ok(ptr::with_exposed_provenance_mut(known));
        }
        // SAFETY: the device is live.
        let context = self.create(|api, context| unsafe {
            api.urContextCreate(1, &self.device(), null_mut(), context)
        });
        exit::precede_the_driver();
        context.inspect(|context| _ = self.context.set(context.expose_provenance()))
    }

    fn native_context(&self) -> Called<usize> {
        let (context, mut native) = (self.context()?, 0);
        // SAFETY: the context is live, and the call only writes its result.
        self.api.call(|api| unsafe { api.urContextGetNativeHandle(context, &raw mut native) })?;
        Ok(native)
    }
}

impl Interface for UrDevice {
    fn cuda_handles(&self) -> Option<Called<CudaHandles>> {
        let handles = |context| CudaHandles { device: self.native as i32, context };
        (self.backend == Backend::Cuda).then(|| self.native_context().map(handles))
    }

    fn opencl_handles(&self) -> Option<Called<OpenClHandles>> {
        (self.backend == Backend::OpenCl).then(|| {
            let (own, mut platform) = (ptr::with_exposed_provenance_mut(self.platform), 0);
            // SAFETY: the platform is live, and the call only writes its result.
            unsafe { self.api.call(|api| api.urPlatformGetNativeHandle(own, &raw mut platform)) }?;
            Ok(OpenClHandles { platform, device: self.native, context: self.native_context()? })
        })
    }

    fn create_queue(&self, is_timed: bool) -> Called<Handle> {
        let (context, properties) = (self.context()?, QueueProperties::new(is_timed));
        // SAFETY: the context is the device's.
        self.create(|api, queue| unsafe {
            api.urQueueCreate(context, self.device(), &properties, queue)
        })
    }

    unsafe fn release_queue(&self, queue: Handle) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.urQueueRelease(queue) })
    }

    unsafe fn flush(&self, queue: Handle) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.urQueueFlush(queue) })
    }

    unsafe fn finish(&self, queue: Handle) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.urQueueFinish(queue) })
    }

    unsafe fn mark(&self, queue: Handle) -> Called<RawEvent> {
        // SAFETY: the caller's promise.
        self.create(|api, event| unsafe {
            api.urEnqueueEventsWaitWithBarrier(queue, 0, null(), event)
        })
        .map(RawEvent::from_pointer)
    }

    unsafe fn follow(&self, queue: Handle, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe {
            api.urEnqueueEventsWaitWithBarrier(queue, 1, &event.pointer(), null_mut())
        })
    }

    unsafe fn is_complete(&self, event: RawEvent) -> Called<bool> {
        // SAFETY: the caller's promise; the call writes no more than it is told to.
        let status = ask_value(|room, to, size| unsafe {
            self.api.call(|api| api.urEventGetInfo(event.pointer(), EVENT_STATUS, room, to, size))
        })?;
        match status {
            FAILED.. => {
                Err(CallError { function: "a command", cause: "its event reports an error".into() })
            }
            _ => Ok(status == COMPLETE),
        }
    }

    unsafe fn wait(&self, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.urEventWait(1, &event.pointer()) })
    }

    unsafe fn time_of(&self, event: RawEvent) -> Called<u64> {
        // SAFETY: the caller's promise; the call writes no more than it is told to.
        ask_value(|room, to, size| unsafe {
            self.api.call(|api| {
                api.urEventGetProfilingInfo(event.pointer(), PROFILING_END, room, to, size)
            })
        })
    }

    unsafe fn retain_event(&self, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.urEventRetain(event.pointer()) })
    }

    unsafe fn release_event(&self, event: RawEvent) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.urEventRelease(event.pointer()) })
    }

    fn allocate(&self, kind: UsmKind, bytes: usize) -> Called<Address> {
        let (context, device, usual) = (self.context()?, self.device(), null_mut());
        // SAFETY: the context is the device's.
        let start = self.create(|api, start| unsafe {
            match kind {
                UsmKind::Device => {
                    api.urUSMDeviceAlloc(context, device, usual, usual, bytes, start)
                }
                UsmKind::Host => api.urUSMHostAlloc(context, usual, usual, bytes, start),
                UsmKind::Shared => {
                    api.urUSMSharedAlloc(context, device, usual, usual, bytes, start)
                }
            }
        })?;
        Ok(Address(start.cast()))
    }

    unsafe fn free(&self, Address(start): Address) -> Called {
        let context = self.context()?;
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.urUSMFree(context, start) })
    }

    unsafe fn copy(
        &self,
        queue: Handle,
        [from, to]: [Address; 2],
        bytes: usize,
        _: Direction,
    ) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe {
            api.urEnqueueUSMMemcpy(queue, false, to.0, from.0, bytes, 0, null(), null_mut())
        })
    }

    unsafe fn fill(&self, queue: Handle, to: Address, bytes: usize, word: &[u8]) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe {
            api.urEnqueueUSMFill(
                queue,
                to.0,
                word.len(),
                word.as_ptr(),
                bytes,
                0,
                null(),
                null_mut(),
            )
        })
    }

    fn create_program(&self, code: Code<'_>) -> Called<Handle> {
        let (context, mut device) = (self.context()?, self.device());
        match code {
            // SAFETY: the adapter copies the module, of which it is told the length.
            Code::Spirv(module) => self.create(|api, program| unsafe {
                api.urProgramCreateWithIL(
                    context,
                    module.as_ptr(),
                    module.len(),
                    null_mut(),
                    program,
                )
            }),
            // SAFETY: likewise, but for CUDA's and HIP's adapters, whose code is kept for good.
            Code::Binary(bytes) => self.create(|api, program| unsafe {
                let (length, start) = (&mut bytes.len(), &mut bytes.as_ptr());
                api.urProgramCreateWithBinary(
                    context,
                    1,
                    &raw mut device,
                    length,
                    start,
                    null_mut(),
                    program,
                )
            }),
            Code::Source(_) => Err(CallError::unsupported("building OpenCL C")),
        }
    }

    unsafe fn build(&self, program: Handle, options: &CStr) -> Called {
        let context = self.context()?;
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.urProgramBuild(context, program, options.as_ptr()) })
    }

    unsafe fn build_log(&self, program: Handle) -> Called<String> {
        let device = self.device();
        // SAFETY: the caller's promise; the call writes no more than it is told to.
        ask_text(|room, to, size| unsafe {
            self.api.call(|api| {
                api.urProgramGetBuildInfo(program, device, PROGRAM_BUILD_LOG, room, to, size)
            })
        })
    }

    unsafe fn binary(&self, program: Handle) -> Called<Vec<u8>> {
        let about = |key| {
            // SAFETY: the caller's promise; the call writes no more than it has said it would.
            move |room, to, size| unsafe {
                self.api.call(|api| api.urProgramGetInfo(program, key, room, to, size))
            }
        };
        ask_binary(about(PROGRAM_BINARY_SIZES), about(PROGRAM_BINARIES))
    }

    unsafe fn release_program(&self, program: Handle) -> Called {
        // SAFETY: the caller's promise.
        self.api.call(|api| unsafe { api.urProgramRelease(program) })
    }

    unsafe fn kernel(&self, program: Handle, name: &CStr) -> Called<KernelHandle> {
        // SAFETY: the caller's promise, and nobody else has the kernel yet.
        let kernel = self.create(|api, kernel| unsafe {
            api.urKernelCreate(program, name.as_ptr(), kernel)?;
            api.urKernelSetExecInfo(
                *kernel,
                KERNEL_INDIRECT_ACCESS,
                1,
                null_mut(),
                ptr::from_ref(&true).cast(),
            )
        });
        kernel.map(KernelHandle::from_pointer)
    }

    unsafe fn group_limit(&self, kernel: KernelHandle) -> Called<usize> {
        let (kernel, device) = (kernel.pointer(), self.device());
        // SAFETY: the caller's promise; the call writes no more than it is told to.
        ask_value(|room, to, size| unsafe {
            self.api.call(|api| {
                api.urKernelGetGroupInfo(kernel, device, KERNEL_GROUP_SIZE, room, to, size)
            })
        })
    }

    unsafe fn launch(
        &self,
        queue: Handle,
        kernel: KernelHandle,
        dispatch: &mut Dispatch,
        block_size: usize,
        _: Option<Address>,
    ) -> Called<RawEvent> {
        let Dispatch { block, local_bytes, global_size, local_size } = dispatch;
        let (kernel, global, local) = (kernel.pointer(), global_size.as_ptr(), local_size.as_ptr());
        // SAFETY: the caller's promise; the adapter copies the arguments.
        let event = self.create(|api, event| unsafe {
            api.urKernelSetArgValue(kernel, 0, block_size, null_mut(), block.as_ptr().cast())?;
            // CUDA's and HIP's adapters make it dynamic local memory, and pass an offset that goes unread.
            api.urKernelSetArgLocal(kernel, 1, (*local_bytes).max(1), null_mut())?;
            let (offset, none) = (NO_OFFSET.as_ptr(), null_mut());
            api.urEnqueueKernelLaunch(
                queue,
                kernel,
                3,
                offset,
                global,
                local,
                0,
                none,
                0,
                null(),
                event,
            )
        });
        event.map(RawEvent::from_pointer)
    }
}
