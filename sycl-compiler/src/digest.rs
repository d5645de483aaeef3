//! Tells whether a kernel has changed since the last build.

use crate::driver::cache::Digest;
use crate::llvm::{Linkage, Module, Value};

/// A hash of all in `module` that decides its images, and as little else as can be.
pub(crate) fn of(module: Module) -> Digest {
    // The line tables hold a checksum of each whole file. What matters is where calls are, which tells
    // barriers apart and goes into panics.
    let calls = module.instructions().into_iter().filter(|call| call.callee().is_some());
    let positions: Vec<_> = calls.map(Value::frames).collect();
    module.remove_debug_information();
    // Anonymous constants are numbered across their crate.
    let anonymous = module.globals().into_iter().filter(|g| g.linkage() == Linkage::Private);
    anonymous.for_each(|global| global.set_name(""));
    Digest::of(&(module.text(), positions))
}
