//! Each thread's stack of contexts. These calls cannot fail, and are not logged.

#![allow(non_snake_case)]

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr;

use offload_sys::raw::ol_device_handle_t;

use crate::library::exports::put;
use crate::library::{Machine, exit};

pub(super) type Context = ol_device_handle_t;

thread_local! {
    /// The current one first. It has no destructor, so calls work while the thread ends.
    static STACK: Cell<[Context; 4]> = const { Cell::new([ptr::null_mut(); 4]) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuCtxGetCurrent(out: *mut Context) -> c_int {
    exit::check("cuCtxGetCurrent");
    // SAFETY: the header obliges the caller to pass room for a context.
    super::status::of(unsafe { put(out, STACK.get()[0]) })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxPushCurrent_v2(context: Context) -> c_int {
    exit::check("cuCtxPushCurrent_v2");
    let [a, b, c, deepest] = STACK.get();
    if context.is_null() || !deepest.is_null() {
        misuse!("a null context is pushed, or contexts are never popped");
    }
    STACK.set([context, a, b, c]);
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuCtxPopCurrent_v2(out: *mut Context) -> c_int {
    exit::check("cuCtxPopCurrent_v2");
    let [top, a, b, c] = STACK.get();
    if top.is_null() {
        misuse!("a context is popped that was not pushed");
    }
    STACK.set([a, b, c, ptr::null_mut()]);
    // SAFETY: as for `cuCtxGetCurrent`.
    super::status::of(unsafe { put(out, top) })
}

impl Machine {
    /// The thread's context, which it must have.
    pub(super) fn current(&self) -> Context {
        match STACK.get()[0] {
            none if none.is_null() => misuse!("a call on a thread with no context"),
            context => context,
        }
    }

    /// Checks that the thread's context is `device`'s.
    pub(super) fn check_current(&self, device: usize) {
        let current = self.devices.id(self.current());
        if current != device {
            misuse!("a call about device {device} in the context of device {current}");
        }
    }
}
