//! Gives atomics their scope, and keeps their ordering.

use crate::llvm::{Builder, Module, Opcode, Ordering, Value};

fn atomics(module: &Module) -> impl Iterator<Item = Value> {
    module.instructions().into_iter().filter(|instruction| instruction.is_atomic())
}

/// LLVM's name for the scope that Rust's atomics have.
pub(crate) const SYSTEM_SCOPE: &str = "";

/// Whether any operation in the optimised kernel asks for the system's scope. All of them then keep it.
pub(crate) fn take_system_scope(module: &Module) -> bool {
    let markers = module.calls_to("sycl.system_scope");
    markers.iter().for_each(|marker| marker.delete());
    !markers.is_empty()
}

/// The target's own fences have a scope already.
pub(crate) fn set_scopes(module: &Module, scope: &str) {
    atomics(module)
        .filter(|atomic| atomic.has_host_scope())
        .for_each(|atomic| atomic.set_scope(scope));
}

/// NVPTX honours the ordering of loads, stores and compare-exchange, but drops that of other updates.
pub(crate) fn fence_updates(module: &Module, scope: &str) {
    for atomic in atomics(module).filter(|atomic| atomic.opcode() == Opcode::AtomicUpdate) {
        let (before, after) = match atomic.ordering() {
            Ordering::Acquire => (None, Some(Ordering::Acquire)),
            Ordering::Release => (Some(Ordering::Release), None),
            Ordering::AcquireRelease => (Some(Ordering::Release), Some(Ordering::Acquire)),
            Ordering::Sequential => (Some(Ordering::Sequential), Some(Ordering::Acquire)),
            Ordering::Relaxed | Ordering::Other => continue,
        };
        atomic.set_ordering(Ordering::Relaxed);
        for (ordering, place) in
            [before.zip(Some(atomic)), after.zip(atomic.next())].into_iter().flatten()
        {
            Builder::before(place).fence(ordering, scope);
        }
    }
}
