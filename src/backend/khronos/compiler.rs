//! Has the driver build a kernel, unless the cache holds what it made last time.

use std::ffi::{CStr, CString};

use super::interface::Interface;
use crate::backend::cache::{Cache, Key};
use crate::backend::gpu::exit;
use crate::backend::gpu::raw::Called;
use crate::backend::gpu::table::Handle;
use crate::backend::{KernelHandle, spirv};

#[derive(Clone, Copy)]
pub(in crate::backend) enum Code<'a> {
    Spirv(&'a [u8]),
    /// OpenCL C.
    Source(&'a str),
    /// In the driver's own format.
    Binary(&'a [u8]),
}

#[derive(Clone)]
pub(in crate::backend) struct Compiler {
    pub(super) options: String,
    pub(super) scopes_need_version_2: bool,
    /// The names and versions of the device and its driver.
    pub(super) identity: String,
    pub(super) cache: Option<&'static Cache>,
}

impl Compiler {
    pub(in crate::backend) fn kernel(
        &self,
        interface: &dyn Interface,
        code: Code<'_>,
        name: &CStr,
    ) -> Called<KernelHandle> {
        let version = match code {
            Code::Spirv(module) if self.scopes_need_version_2 && spirv::has_scopes(module) => {
                " -cl-std=CL2.0"
            }
            _ => "",
        };
        let options = CString::new([&self.options, version].concat().trim()).unwrap_or_default();
        let load = |code: Code<'_>| -> Called<(Handle, KernelHandle)> {
            let program = build(interface, code, &options);
            // The driver may only now have opened its compiler.
            exit::precede_the_driver();
            let program = program?;
            // SAFETY: the program was just built, and after a failure it goes nowhere.
            unsafe {
                let kernel = interface.kernel(program, name);
                Ok((program, kernel.inspect_err(|_| _ = interface.release_program(program))?))
            }
        };
        let (bytes, cache) = match code {
            Code::Spirv(bytes) => (bytes, self.cache),
            Code::Source(text) => (text.as_bytes(), self.cache),
            Code::Binary(bytes) => (bytes, None),
        };
        let key = Key::new(&[self.identity.as_bytes(), options.as_bytes(), bytes]);
        let kernel = &*name.to_string_lossy();
        if let Some(binary) = cache.and_then(|cache| cache.find(&key)) {
            let _span = tracing::debug_span!("load_cached", kernel).entered();
            match load(Code::Binary(&binary)) {
                Ok((_, kernel)) => return Ok(kernel),
                Err(cause) => tracing::info!(%cause, "the driver refused a cached program"),
            }
        }
        let _span = tracing::debug_span!("compile", kernel).entered();
        let (program, kernel) = load(code)?;
        if let Some(cache) = cache {
            cache.keep(&key, || {
                // SAFETY: the program is live.
                unsafe { interface.binary(program) }.ok().filter(|it| !it.is_empty())
            });
            exit::precede_the_driver();
        }
        Ok(kernel)
    }
}

/// A program that is ready to run. An error holds the driver's log.
fn build(interface: &dyn Interface, code: Code<'_>, options: &CStr) -> Called<Handle> {
    let program = interface.create_program(code)?;
    // SAFETY: the program is live until it is released, and then goes nowhere.
    unsafe {
        interface.build(program, options).map(|()| program).map_err(|error| {
            let log = interface.build_log(program).unwrap_or_default();
            let _ = interface.release_program(program);
            error.with_log(&log)
        })
    }
}
