//! The form that the queries of both interfaces share.

use std::ffi::c_void;
use std::ptr;

use crate::backend::gpu::raw::{CallError, Called};
use crate::backend::gpu::table::Handle;

/// What a driver says about one object, by key.
pub(in crate::backend) trait Answers<Key> {
    /// The query, as [`ask_bytes`] takes it.
    fn about(&self, key: Key) -> impl Fn(usize, *mut c_void, *mut usize) -> Called;

    fn text(&self, key: Key) -> Called<String> {
        ask_text(self.about(key))
    }

    fn short(&self, key: Key) -> Called<u32> {
        ask_value(self.about(key))
    }

    fn long(&self, key: Key) -> Called<u64> {
        ask_value(self.about(key))
    }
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
