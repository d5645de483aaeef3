//! The calls that differ between the two, and the form that their queries share.

use std::ffi::{CStr, c_void};
use std::ptr;

use super::compiler::Code;
use crate::backend::gpu::raw::{CallError, Called, Direction, RawEvent};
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

    /// A program that is ready to run. An error holds the driver's log.
    fn build(&self, code: Code<'_>, options: &CStr) -> Called<Handle>;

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

/// A query's answer. `ask` takes the room, its address, and where to write the size of the answer.
pub(in crate::backend) fn ask_bytes(
    ask: impl Fn(usize, *mut c_void, *mut usize) -> Called,
) -> Called<Vec<u8>> {
    let mut size = 0;
    ask(0, ptr::null_mut(), &raw mut size)?;
    let mut bytes = zeros(size)?;
    if size > 0 {
        ask(size, bytes.as_mut_ptr().cast(), ptr::null_mut())?;
    }
    Ok(bytes)
}

pub(in crate::backend) fn ask_text(
    ask: impl Fn(usize, *mut c_void, *mut usize) -> Called,
) -> Called<String> {
    let bytes = ask_bytes(ask)?;
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    Ok(String::from_utf8_lossy(text).trim().into())
}

/// A list of little-endian numbers of `width` bytes.
pub(in crate::backend) fn ask_values(
    width: usize,
    ask: impl Fn(usize, *mut c_void, *mut usize) -> Called,
) -> Called<Vec<usize>> {
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | usize::from(byte));
    Ok(ask_bytes(ask)?.chunks_exact(width).map(number).collect())
}

/// An answer that is one integer, or an array of them.
#[inline]
pub(in crate::backend) fn ask_value<T: Default + Copy>(
    ask: impl Fn(usize, *mut c_void, *mut usize) -> Called,
) -> Called<T> {
    let mut value = T::default();
    ask(size_of::<T>(), (&raw mut value).cast(), ptr::null_mut()).map(|()| value)
}

/// Platforms or devices. `ask` takes the room, its address, and where to write how many there are.
pub(in crate::backend) fn list<E>(
    ask: impl Fn(u32, *mut Handle, *mut u32) -> Result<(), E>,
) -> Result<Vec<Handle>, E> {
    /// A count beyond it is a driver's mistake.
    const MOST: u32 = 4096;
    let mut count = 0;
    ask(0, ptr::null_mut(), &raw mut count)?;
    let mut handles = vec![ptr::null_mut(); count.min(MOST) as usize];
    if count > 0 {
        ask(count.min(MOST), handles.as_mut_ptr(), ptr::null_mut())?;
    }
    handles.retain(|handle| !handle.is_null());
    Ok(handles)
}

/// A program's binary for its one device. `size` and `binary` are the two queries.
pub(in crate::backend) fn ask_binary(
    size: impl Fn(usize, *mut c_void, *mut usize) -> Called,
    binary: impl Fn(usize, *mut c_void, *mut usize) -> Called,
) -> Called<Vec<u8>> {
    let mut bytes = zeros(ask_value(size)?)?;
    let mut to = bytes.as_mut_ptr();
    if !bytes.is_empty() {
        binary(size_of_val(&to), (&raw mut to).cast(), ptr::null_mut())?;
    }
    Ok(bytes)
}

fn zeros(size: usize) -> Called<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).map_err(|_| CallError {
        function: "a query",
        cause: format!("its answer would take {size} bytes"),
    })?;
    bytes.resize(size, 0);
    Ok(bytes)
}
