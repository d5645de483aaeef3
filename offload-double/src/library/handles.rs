//! Handles are numbers that are never reused, so a stale or foreign one is always noticed.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use offload_sys::raw;

/// The C type behind a kind of handle.
pub(super) trait Kind: Sized {
    const NAME: &str;
    /// The handle's low byte.
    const TAG: usize;

    fn handle(id: usize) -> *mut Self {
        std::ptr::without_provenance_mut(id << 8 | Self::TAG)
    }
}

macro_rules! kinds {
    ($($kind:ident $name:literal $tag:literal,)*) => {$(
        impl Kind for raw::$kind {
            const NAME: &str = $name;
            const TAG: usize = $tag;
        }
    )*};
}

kinds! {
    ol_platform_impl_t "platform" 0x10,
    ol_device_impl_t "device" 0x20,
    ol_queue_impl_t "queue" 0x30,
    ol_event_impl_t "event" 0x40,
    ol_program_impl_t "program" 0x50,
    ol_symbol_impl_t "symbol" 0x60,
}

/// The live objects of one kind, by ids that count from 0.
pub(super) struct Table<T> {
    pub(super) live: BTreeMap<usize, T>,
    next: usize,
}

impl<T> Table<T> {
    pub(super) fn insert(&mut self, object: T) -> usize {
        self.live.insert(self.next, object);
        self.next += 1;
        self.next - 1
    }

    /// The id behind `handle`, which must be live.
    pub(super) fn id<K: Kind>(&self, handle: *mut K) -> usize {
        let id = handle.addr() >> 8;
        if handle != K::handle(id) || !self.live.contains_key(&id) {
            misuse!("{handle:?} is not a live {} handle", K::NAME);
        }
        id
    }
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        let live = BTreeMap::new();
        Table { live, next: 0 }
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, id: usize) -> &T {
        &self.live[&id]
    }
}

impl<T> IndexMut<usize> for Table<T> {
    fn index_mut(&mut self, id: usize) -> &mut T {
        self.live.get_mut(&id).expect("the id is live")
    }
}
