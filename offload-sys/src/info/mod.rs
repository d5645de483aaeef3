//! liboffload's info queries, each with the type of its answer.
//!
//! ```no_run
//! # use offload_sys::{Error, Library, info, raw};
//! # unsafe fn name(library: &Library, device: raw::ol_device_handle_t) -> Result<(), Error> {
//! // SAFETY: `device` came from this library's `olIterateDevices`.
//! let name: String = unsafe { library.info::<info::device::Name>(device) }?;
//! # Ok(()) }
//! ```

mod keys;
mod read;

pub use keys::{device, event, mem, platform, queue, symbol};

use crate::{Error, Library};

/// A property that [`Library::info`] can ask for. Only this module's types implement it.
pub trait Key: read::Query<Self::Handle> {
    /// What has the property.
    type Handle: Copy;
    /// The answer.
    type Value: read::Value;
}

impl Library {
    /// Asks for the property `K` of `handle`.
    ///
    /// A string takes two calls into the library. Anything else takes one, and allocates only
    /// if it fails.
    ///
    /// # Safety
    ///
    /// `handle` must be a live handle from this library, as must an event's queue. No call on
    /// another thread may fail while this one does.
    #[inline]
    pub unsafe fn info<K: Key>(&self, handle: K::Handle) -> Result<K::Value, Error> {
        // SAFETY: the table pairs each key with its type, and the caller vouches for the rest.
        unsafe { <K::Value as read::Value>::read::<_, K>(self, handle) }
    }
}
