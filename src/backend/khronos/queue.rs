//! Whether a queue is idle, which only an event at its end can tell. Such markers are made on demand.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::interface::Interface;
use crate::backend::Address;
use crate::backend::gpu::raw::{CallError, Called, RawEvent};
use crate::backend::gpu::table::Handle;

/// Its unsafe methods take the interface that it was made with.
pub(super) struct Queue {
    handle: Handle,
    is_timed: bool,
    pub(super) attached: OnceLock<Address>,
    /// The latest marker, until it is seen to be complete.
    marker: Mutex<Option<RawEvent>>,
    /// Whether work has been added since the latest marker was made.
    has_grown: AtomicBool,
    /// How some of its work failed. A driver need not say so twice.
    failure: OnceLock<(&'static str, String)>,
}

impl Queue {
    pub(super) fn new(interface: &dyn Interface, is_timed: bool) -> Called<Self> {
        let handle = interface.create_queue(is_timed)?;
        let (attached, marker, has_grown, failure) = Default::default();
        Ok(Self { handle, is_timed, attached, marker, has_grown, failure })
    }

    /// It is idle.
    pub(super) unsafe fn destroy(self, interface: &dyn Interface) -> Called {
        // SAFETY: all three are its own, and the caller promises that nothing uses them.
        unsafe {
            self.marker.into_inner().map_or(Ok(()), |event| interface.release_event(event))?;
            self.attached.into_inner().map_or(Ok(()), |memory| interface.free(memory))?;
            interface.release_queue(self.handle)
        }
    }

    /// All work is added through this.
    #[inline]
    pub(super) fn add(&self, enqueue: impl FnOnce(Handle) -> Called) -> Called {
        enqueue(self.handle).inspect(|()| self.has_grown.store(true, Ordering::SeqCst))
    }

    pub(super) unsafe fn flush(&self, interface: &dyn Interface) -> Called {
        // SAFETY: the queue is live.
        unsafe { interface.flush(self.handle) }
    }

    pub(super) unsafe fn finish(&self, interface: &dyn Interface) -> Called {
        // SAFETY: the queue is live.
        unsafe { interface.finish(self.handle) }?;
        self.check()
    }

    fn check(&self) -> Called {
        let failure = self.failure.get().cloned();
        failure.map_or(Ok(()), |(function, cause)| Err(CallError { function, cause }))
    }

    /// Puts a new marker in the place of the `latest`.
    unsafe fn mark(
        &self,
        interface: &dyn Interface,
        latest: &mut Option<RawEvent>,
    ) -> Called<RawEvent> {
        // Work that another thread adds from here on counts as later than the marker.
        self.has_grown.store(false, Ordering::SeqCst);
        // SAFETY: the queue is live, and it held a reference to the old marker.
        unsafe {
            let event = interface.mark(self.handle);
            let event = event.inspect_err(|_| self.has_grown.store(true, Ordering::SeqCst))?;
            latest.replace(event).map_or(Ok(()), |old| interface.release_event(old))?;
            interface.flush(self.handle).map(|()| event)
        }
    }

    pub(super) unsafe fn is_idle(&self, interface: &dyn Interface) -> Called<bool> {
        self.check()?;
        let latest = &mut *self.marker.lock();
        // SAFETY: the lock keeps the marker live.
        unsafe {
            if !self.has_passed(interface, latest)? {
                return Ok(false);
            }
            if self.has_grown.load(Ordering::SeqCst) {
                self.mark(interface, latest)?;
            }
            self.has_passed(interface, latest)
        }
    }

    /// Whether the `latest` marker is complete, in which case it goes.
    unsafe fn has_passed(
        &self,
        interface: &dyn Interface,
        latest: &mut Option<RawEvent>,
    ) -> Called<bool> {
        let Some(event) = *latest else { return Ok(true) };
        // SAFETY: the queue holds a reference to its marker.
        let is_complete = unsafe { interface.is_complete(event) }.inspect_err(|error| {
            self.failure.get_or_init(|| (error.function, error.cause.clone()));
        })?;
        if is_complete {
            *latest = None;
            // SAFETY: as above.
            unsafe { interface.release_event(event) }?;
        }
        Ok(is_complete)
    }

    /// A marker after all its work, of which the caller gets a reference.
    pub(super) unsafe fn record_event(&self, interface: &dyn Interface) -> Called<RawEvent> {
        let latest = &mut *self.marker.lock();
        // An old marker has an old time.
        let reusable = latest.filter(|_| !self.is_timed && !self.has_grown.load(Ordering::SeqCst));
        // SAFETY: the lock keeps the marker live.
        unsafe {
            let event = reusable.map_or_else(|| self.mark(interface, latest), Ok)?;
            interface.retain_event(event).map(|()| event)
        }
    }
}
