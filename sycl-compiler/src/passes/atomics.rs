//! Gives atomics the device's scope, and keeps their ordering.

use crate::llvm::{Builder, Module, Opcode, Ordering};

/// `scope` is the target's name for all work-items of a device.
pub(crate) fn run(module: &Module, scope: &str) {
    for atomic in module.instructions().into_iter().filter(|instruction| instruction.is_atomic()) {
        atomic.set_scope(scope);
        if atomic.opcode() != Opcode::AtomicUpdate {
            continue;
        }
        // NVPTX honours the ordering of loads, stores and compare-exchange, but drops that of these.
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
