//! The calls that differ between the two.

use std::ffi::CStr;

use super::compiler::Code;
use crate::backend::gpu::raw::{Called, Direction, RawEvent};
use crate::backend::gpu::table::Handle;
use crate::backend::spirv::Dispatch;
use crate::backend::{Address, KernelHandle};
use crate::value::properties::{CudaHandles, OpenClHandles, UsmKind};

/// One device in a context of its own. Callers of the unsafe calls make the promises of
/// [`RawDevice`](crate::backend::gpu::raw::RawDevice)'s.
pub(in crate::backend) trait Interface: Send + Sync + 'static {
    fn cuda_handles(&self) -> Option<Called<CudaHandles>> {
        None
    }

    fn opencl_handles(&self) -> Option<Called<OpenClHandles>>;

    fn opencl_buffer(&self, _: Address) -> Option<(usize, usize)> {
        None
    }

    /// One that runs in order.
    fn create_queue(&self, is_timed: bool) -> Called<Handle>;

    unsafe fn release_queue(&self, queue: Handle) -> Called;

    unsafe fn flush(&self, queue: Handle) -> Called;

    unsafe fn finish(&self, queue: Handle) -> Called;

    /// An event that completes after the queue's work so far.
    unsafe fn mark(&self, queue: Handle) -> Called<RawEvent>;

    /// The event's own queue has been flushed.
    unsafe fn follow(&self, queue: Handle, event: RawEvent) -> Called;

    /// An event whose work has failed gives an error.
    unsafe fn is_complete(&self, event: RawEvent) -> Called<bool>;

    unsafe fn wait(&self, event: RawEvent) -> Called;

    unsafe fn time_of(&self, event: RawEvent) -> Called<u64>;

    unsafe fn retain_event(&self, event: RawEvent) -> Called;

    unsafe fn release_event(&self, event: RawEvent) -> Called;

    /// The start of one of the driver's allocations, aligned as the driver likes.
    fn allocate(&self, kind: UsmKind, bytes: usize) -> Called<Address>;

    unsafe fn free(&self, start: Address) -> Called;

    /// The host's side may be any memory.
    unsafe fn copy(
        &self,
        queue: Handle,
        ends: [Address; 2],
        bytes: usize,
        way: Direction,
    ) -> Called;

    /// `word` is read during the call.
    unsafe fn fill(&self, queue: Handle, to: Address, bytes: usize, word: &[u8]) -> Called;

    fn create_program(&self, code: Code<'_>) -> Called<Handle>;

    unsafe fn build(&self, program: Handle, options: &CStr) -> Called;

    unsafe fn build_log(&self, program: Handle) -> Called<String>;

    /// What [`Code::Binary`] takes.
    unsafe fn binary(&self, program: Handle) -> Called<Vec<u8>>;

    unsafe fn release_program(&self, program: Handle) -> Called;

    /// A kernel that may follow any pointer. Neither it nor its program is ever released.
    unsafe fn kernel(&self, program: Handle, name: &CStr) -> Called<KernelHandle>;

    unsafe fn group_limit(&self, kernel: KernelHandle) -> Called<usize>;

    /// No other thread is launching the kernel. Its first argument is `block_size` bytes of the
    /// dispatch's block. `attached` is the queue's own memory, if it has any.
    unsafe fn launch(
        &self,
        queue: Handle,
        kernel: KernelHandle,
        dispatch: &mut Dispatch,
        block_size: usize,
        attached: Option<Address>,
    ) -> Called<RawEvent>;
}
