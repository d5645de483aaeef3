//! The process's USM allocations, found by an address within one.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::discovery::DeviceRecord;
use super::storage::{Home, Storage};

/// A context's serial number and first device.
pub(crate) type ContextIdentity = (u64, &'static DeviceRecord);

struct Registration {
    bytes: usize,
    storage: Weak<Storage>,
    context: ContextIdentity,
}

/// By address. Those that were freed are swept out as it grows.
static ALLOCATIONS: Mutex<(BTreeMap<usize, Registration>, usize)> =
    Mutex::new((BTreeMap::new(), 0));

pub(crate) fn register(
    address: usize,
    bytes: usize,
    storage: &Arc<Storage>,
    context: ContextIdentity,
) {
    let (allocations, sweep_at) = &mut *ALLOCATIONS.lock();
    if allocations.len() >= *sweep_at {
        allocations.retain(|_, known| known.storage.strong_count() > 0);
        *sweep_at = 2 * allocations.len() + 16;
    }
    if bytes > 0 {
        let storage = Arc::downgrade(storage);
        allocations.insert(address, Registration { bytes, storage, context });
    }
}

/// The home of the allocation of `context` that holds `address`.
pub(crate) fn home_of(address: usize, context: ContextIdentity) -> Option<Home> {
    let allocations = ALLOCATIONS.lock();
    let mut below = allocations.0.range(..=address).rev();
    let (start, found) = below.find(|(_, known)| known.storage.strong_count() > 0)?;
    let is_match = address - start < found.bytes && found.context == context;
    let storage = found.storage.upgrade().filter(|_| is_match);
    drop(allocations);
    storage?.home
}
