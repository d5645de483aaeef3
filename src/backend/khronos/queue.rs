//! A queue's state, which only events can tell.
//!
//! Each launch has one, since a driver that compiles late can fail a launch without failing what follows.
//! Other work has none, and gets a marker after it when somebody asks.

use std::collections::VecDeque;
use std::sync::OnceLock;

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
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Those that have not been seen to be complete, in order. It holds a reference to each.
    events: VecDeque<RawEvent>,
    /// Whether work has been added after the last event.
    has_grown: bool,
    needs_flush: bool,
    /// How some of its work failed. A driver need not say so twice.
    failure: Option<CallError>,
}

impl State {
    fn note(&mut self, event: Option<RawEvent>) {
        (self.has_grown, self.needs_flush) = (event.is_none(), true);
        self.events.extend(event);
    }

    /// Lets the complete events go.
    unsafe fn reap(&mut self, interface: &dyn Interface) -> Called {
        while let Some(&event) = self.events.front().filter(|_| self.failure.is_none()) {
            // SAFETY: it holds a reference to the event until it releases that.
            unsafe {
                match interface.is_complete(event) {
                    Ok(false) => break,
                    Ok(true) => _ = (self.events.pop_front(), interface.release_event(event)),
                    Err(error) => self.failure = Some(error),
                }
            }
        }
        self.failure.clone().map_or(Ok(()), Err)
    }
}

impl Queue {
    pub(super) fn new(interface: &dyn Interface, is_timed: bool) -> Called<Self> {
        let handle = interface.create_queue(is_timed)?;
        Ok(Self { handle, is_timed, attached: OnceLock::new(), state: Mutex::default() })
    }

    /// It is idle.
    pub(super) unsafe fn destroy(self, interface: &dyn Interface) -> Called {
        let mut events = self.state.into_inner().events.into_iter();
        // SAFETY: these are all its own, and the caller promises that nothing uses them.
        unsafe {
            events.try_for_each(|event| interface.release_event(event))?;
            self.attached.into_inner().map_or(Ok(()), |memory| interface.free(memory))?;
            interface.release_queue(self.handle)
        }
    }

    /// Adds work that has no event.
    pub(super) fn add(&self, enqueue: impl FnOnce(Handle) -> Called) -> Called {
        enqueue(self.handle).map(|()| self.state.lock().note(None))
    }

    /// Adds work that has one. No other thread is adding any.
    pub(super) unsafe fn add_watched(
        &self,
        interface: &dyn Interface,
        enqueue: impl FnOnce(Handle) -> Called<RawEvent>,
    ) -> Called {
        enqueue(self.handle).map(|event| {
            let mut state = self.state.lock();
            // SAFETY: the caller's promise. A failure is kept for whoever waits.
            let _ = unsafe { state.reap(interface) };
            state.note(Some(event));
        })
    }

    pub(super) unsafe fn flush(&self, interface: &dyn Interface) -> Called {
        // SAFETY: the caller's promise.
        unsafe { self.submit(interface, &mut self.state.lock()) }
    }

    unsafe fn submit(&self, interface: &dyn Interface, state: &mut State) -> Called {
        if state.needs_flush {
            // SAFETY: the queue is live.
            unsafe { interface.flush(self.handle) }?;
            state.needs_flush = false;
        }
        Ok(())
    }

    pub(super) unsafe fn finish(&self, interface: &dyn Interface) -> Called {
        // SAFETY: the queue is live.
        unsafe { interface.finish(self.handle).and_then(|()| self.state.lock().reap(interface)) }
    }

    pub(super) unsafe fn is_idle(&self, interface: &dyn Interface) -> Called<bool> {
        let state = &mut *self.state.lock();
        // SAFETY: the queue is live.
        unsafe {
            state.reap(interface)?;
            if state.has_grown && state.events.is_empty() {
                state.note(Some(interface.mark(self.handle)?));
            }
            self.submit(interface, state)?;
        }
        Ok(state.events.is_empty())
    }

    /// An event after all its work, of which the caller gets a reference.
    pub(super) unsafe fn record_event(&self, interface: &dyn Interface) -> Called<RawEvent> {
        let state = &mut *self.state.lock();
        // SAFETY: the queue is live, and the lock keeps its events so.
        unsafe {
            let event = match state.events.back() {
                // An old event has an old time.
                Some(&last) if !self.is_timed && !state.has_grown => last,
                _ => interface.mark(self.handle).inspect(|&marker| state.note(Some(marker)))?,
            };
            self.submit(interface, state)?;
            interface.retain_event(event).map(|()| event)
        }
    }
}
