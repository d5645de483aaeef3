//! Gives atomics the device's scope, and keeps their ordering.

use crate::llvm::{Builder, Module, Opcode, Ordering, Value};

fn atomics(module: &Module) -> impl Iterator<Item = Value> {
    module.instructions().into_iter().filter(|instruction| instruction.is_atomic())
}

/// `scope` is the target's name for all work-items of a device. Its own fences have a scope already.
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
