//! A thin layer over LLVM's C API.
//!
//! Handles are plain pointers: a pass must not use one after deleting it or its module, and must call
//! a method only on the kind of value that it is for. The types do not enforce that. The layer is
//! private, and runs only in a child process whose crash is reported as a build error.

mod api;
mod attributes;
mod builder;
mod debug;
mod linker;
mod machine;
mod metadata;
mod module;
mod operations;
mod types;
mod value;
pub(crate) mod version;

use std::ffi::{CStr, CString, c_char};
use std::slice;

pub(crate) use self::api::{Block, Type, Value};
pub(crate) use self::builder::Builder;
pub(crate) use self::debug::Frame;
pub(crate) use self::linker::Linker;
pub(crate) use self::machine::{Machine, Output};
pub(crate) use self::module::Module;
pub(crate) use self::value::{Kind, Linkage, Opcode, Ordering, Predicate, Update};

/// Calls one of LLVM's functions.
macro_rules! llvm {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        #[allow(unused_unsafe, reason = "calls nest")]
        // SAFETY: the wrappers pass buffers with their true sizes, and handles under the rule in this
        // module's documentation.
        unsafe { $crate::llvm::api::$function($($argument),*) }
    }};
}
use llvm;

thread_local! {
    static CONTEXT: api::Context = {
        let context = llvm!(LLVMContextCreate());
        // No image has the names of locals, and every copy and inlining would make them unique again.
        llvm!(LLVMContextSetDiscardValueNames(context, 1));
        context
    };
}

/// Binds to the LLVM in this process and sets its options, or says why that cannot be done.
pub(crate) fn load() -> Result<(), String> {
    let major = api::major_version().ok_or(
        "this Rust toolchain has no shared LLVM; use one from rustup, on Linux".to_owned(),
    )?;
    version::check(major)?;
    api::load().map_err(|function| {
        format!("this Rust toolchain's LLVM lacks `{function}`; use a toolchain from rustup")
    })?;
    set_option(version::SKIP_FAULTY_PASSES);
    Ok(())
}

/// As on `llc`'s command line, for the whole process.
/// Runs `passes`, in which a loop that asks to be unrolled may grow only to `size`.
pub(crate) fn with_unroll_limit(size: u32, passes: impl FnOnce()) {
    let set = |size| set_option(&c_string(&format!("{}={size}", version::UNROLL_LIMIT.0)));
    set(size);
    passes();
    set(version::UNROLL_LIMIT.1);
}

fn set_option(option: &CStr) {
    let arguments = [c"sycl", option].map(CStr::as_ptr);
    llvm!(LLVMParseCommandLineOptions(arguments.len() as _, arguments.as_ptr(), c"".as_ptr()));
}

fn context() -> api::Context {
    CONTEXT.with(|context| *context)
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("names and pipelines hold no NUL")
}

/// Copies a string that LLVM ended with a NUL.
fn from_c_string(text: *const c_char) -> String {
    // SAFETY: every caller passes what LLVM has just returned as such a string.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Copies a string that LLVM returns along with its length.
fn from_counted<Length: Default + TryInto<usize>>(
    get: impl FnOnce(*mut Length) -> *const u8,
) -> String {
    let mut length = Length::default();
    let start = get(&raw mut length);
    match length.try_into() {
        Ok(length @ 1..) => {
            // SAFETY: LLVM has just returned these bytes.
            String::from_utf8_lossy(unsafe { slice::from_raw_parts(start, length) }).into_owned()
        }
        _ => String::new(),
    }
}
