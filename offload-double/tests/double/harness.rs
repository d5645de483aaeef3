//! A process for each test, and short forms of the C calls.
//!
//! These are safe functions because the double checks every handle and device address, and
//! aborts rather than use a bad one.

use std::ffi::{CStr, c_void};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::ptr::null_mut;

use offload_double::{Device, Script, library_path};
use offload_sys::raw::*;
use offload_sys::{Error, Library, check, info};

pub(crate) const HOST: ol_alloc_type_t = ol_alloc_type_t::OL_ALLOC_TYPE_HOST;
pub(crate) const DEVICE: ol_alloc_type_t = ol_alloc_type_t::OL_ALLOC_TYPE_DEVICE;

pub(crate) const PTX: &str = "
    .version 7.0
    .target sm_70
    .visible .entry any(.param .align 8 .b8 any_param_0[16]) { ret; }
    .visible .entry tiled() .reqntid 16, 16, 1 { ret; }";

/// Calls a function of the double and checks its result.
macro_rules! ol {
    ($double:ident.$function:ident($($argument:expr),*)) => {
        // SAFETY: the double checks handles and device addresses, and the tests' own pointers
        // are to variables that outlive the call.
        unsafe { offload_sys::check($double.library.$function($($argument),*)) }
    };
}
pub(crate) use ol;

pub(crate) fn one_gpu() -> Script {
    Script::new().device(Device::cuda())
}

fn test_name() -> String {
    std::thread::current().name().unwrap().into()
}

pub(crate) fn log_path() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(test_name().replace("::", "-") + ".log")
}

/// Runs the calling test again in a child, where this runs `body` and gives `None`.
fn in_child(script: &Script, body: impl FnOnce(&Double)) -> Option<Output> {
    const CHILD: &str = "OFFLOAD_DOUBLE_TEST_CHILD";
    if std::env::var_os(CHILD).is_some() {
        body(&Double::open());
        return None;
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args([&test_name(), "--exact", "--nocapture"])
        .env(CHILD, "1")
        .env(Script::VARIABLE, script.to_string())
        .output();
    Some(output.unwrap())
}

pub(crate) fn passes(script: Script, body: impl FnOnce(&Double)) {
    if let Some(output) = in_child(&script, body) {
        let ran = String::from_utf8_lossy(&output.stdout).contains(" 1 passed");
        assert!(ran, "{}", String::from_utf8_lossy(&output.stderr));
    }
}

pub(crate) fn aborts(script: Script, words: &str, body: impl FnOnce(&Double)) {
    if let Some(output) = in_child(&script, body) {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let message = stderr.split_once("offload-double: misuse: ");
        assert!(message.is_some_and(|(_, message)| message.contains(words)), "{stderr}");
        assert!(!output.status.success());
    }
}

pub(crate) struct Double {
    pub(crate) library: Library,
    pub(crate) init: Result<(), Error>,
}

impl Double {
    fn open() -> Double {
        // SAFETY: the double has liboffload 22's signatures.
        let library = unsafe { Library::open(library_path().as_os_str()) }.unwrap();
        // SAFETY: `olInit` takes nothing.
        let init = unsafe { check(library.olInit()) };
        Double { library, init }
    }

    pub(crate) fn info<K: info::Key>(&self, handle: K::Handle) -> Result<K::Value, Error> {
        // SAFETY: the double checks the handle.
        unsafe { self.library.info::<K>(handle) }
    }

    /// All the devices, of which there must be `N`.
    pub(crate) fn devices<const N: usize>(&self) -> [ol_device_handle_t; N] {
        unsafe extern "C" fn push(device: ol_device_handle_t, list: *mut c_void) -> bool {
            // SAFETY: `list` is the vector below.
            unsafe { (*list.cast::<Vec<ol_device_handle_t>>()).push(device) };
            true
        }
        let mut list = Vec::<ol_device_handle_t>::new();
        ol!(self.olIterateDevices(Some(push), (&raw mut list).cast())).unwrap();
        list.try_into().unwrap()
    }

    pub(crate) fn alloc(
        &self,
        device: ol_device_handle_t,
        kind: ol_alloc_type_t,
        size: usize,
    ) -> Result<*mut c_void, Error> {
        let mut base = null_mut();
        ol!(self.olMemAlloc(device, kind, size, &mut base)).map(|()| base)
    }

    pub(crate) fn queue(&self, device: ol_device_handle_t) -> ol_queue_handle_t {
        let mut queue = null_mut();
        ol!(self.olCreateQueue(device, &mut queue)).unwrap();
        queue
    }

    pub(crate) fn event(&self, queue: ol_queue_handle_t) -> ol_event_handle_t {
        let mut event = null_mut();
        ol!(self.olCreateEvent(queue, &mut event)).unwrap();
        event
    }

    pub(crate) fn fill(
        &self,
        queue: ol_queue_handle_t,
        to: *mut c_void,
        pattern: &[u8],
        size: usize,
    ) {
        ol!(self.olMemFill(queue, to, pattern.len(), pattern.as_ptr().cast(), size)).unwrap();
    }

    pub(crate) fn program(
        &self,
        device: ol_device_handle_t,
        image: &str,
    ) -> Result<ol_program_handle_t, Error> {
        let mut program = null_mut();
        let (start, size) = (image.as_ptr().cast(), image.len());
        ol!(self.olCreateProgram(device, start, size, &mut program)).map(|()| program)
    }

    pub(crate) fn kernel(
        &self,
        device: ol_device_handle_t,
        image: &str,
        name: &CStr,
    ) -> Result<ol_symbol_handle_t, Error> {
        let (program, mut kernel) = (self.program(device, image)?, null_mut());
        let kind = ol_symbol_kind_t::OL_SYMBOL_KIND_KERNEL;
        ol!(self.olGetSymbol(program, name.as_ptr(), kind, &mut kernel)).map(|()| kernel)
    }

    pub(crate) fn launch(
        &self,
        queue: ol_queue_handle_t,
        kernel: ol_symbol_handle_t,
        arguments: &[usize],
        groups_and_size: [[u32; 3]; 2],
        local_memory: usize,
    ) -> Result<(), Error> {
        let device = self.info::<info::queue::Device>(queue)?;
        let [groups, size] = groups_and_size.map(|[x, y, z]| ol_dimensions_t { x, y, z });
        let sizes = ol_kernel_launch_size_args_t {
            Dimensions: 3,
            NumGroups: groups,
            GroupSize: size,
            DynSharedMemory: local_memory,
        };
        let (start, bytes) = (arguments.as_ptr().cast(), size_of_val(arguments));
        ol!(self.olLaunchKernel(queue, device, kernel, start, bytes, &sizes))
    }
}

/// The first four bytes of an allocation.
pub(crate) fn peek(base: *mut c_void) -> [u8; 4] {
    // SAFETY: the tests' allocations are host memory, initialised and at least this long.
    unsafe { base.cast::<[u8; 4]>().read() }
}
