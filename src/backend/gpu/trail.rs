//! How a graph, whose arguments never change, finds the fault record of the replay that is running.
//!
//! The graph counts its replays in device memory. Their records are linked in host memory, the latest
//! first, and each bears its replay's number. Only a replay that has failed follows the links. It
//! passes just the records of later replays, which cannot have finished, and so are still in place.

use std::mem::offset_of;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::device::Gpu;
use crate::backend::Address;
use crate::kernel::abi::FaultRecord;
use crate::value::error::Result;

/// The start of a record that no panic has been copied to. `settle.ptx` knows the layout.
#[repr(C)]
struct Link {
    previous: *mut Link,
    serial: u64,
    replay: u64,
}

const _: () = assert!(offset_of!(Link, serial) == 8 && offset_of!(FaultRecord, serial) == 8);

pub(super) struct Trail {
    device: &'static Gpu,
    /// A record whose first word is the address of the latest link.
    pub(super) head: Address,
    /// How many replays have been launched.
    launched: u64,
    /// The latest link, if its replay is yet to be launched.
    waiting: Option<Address>,
}

impl Trail {
    pub(super) fn new(device: &'static Gpu) -> Result<Self> {
        let head = device.records.take(device)?;
        // SAFETY: a record is the host's memory, aligned and larger than this, and nobody else has it.
        unsafe { head.0.cast::<*mut Link>().write(ptr::null_mut()) };
        Ok(Self { device, head, launched: 0, waiting: None })
    }

    /// Gives the next replay a record, calls `launch`, and returns the record if that succeeds.
    pub(super) fn extend(&mut self, launch: impl FnOnce() -> Result<()>) -> Result<Address> {
        let record = self.waiting.take().map_or_else(|| self.add_link(), Ok)?;
        // An earlier replay may be passing through the record, so it stays for the next attempt.
        launch().inspect_err(|_| self.waiting = Some(record))?;
        self.launched += 1;
        Ok(record)
    }

    fn add_link(&self) -> Result<Address> {
        let record = self.device.records.take(self.device)?;
        // SAFETY: `new` initialised the head, which others only read. The record is as the head was.
        unsafe {
            let (head, link) = (AtomicPtr::from_ptr(self.head.0.cast()), record.0.cast::<Link>());
            let previous = head.load(Ordering::Relaxed);
            link.write(Link { previous, serial: 0, replay: self.launched });
            head.store(link, Ordering::Release);
        }
        Ok(record)
    }
}

impl Drop for Trail {
    fn drop(&mut self) {
        for record in self.waiting.into_iter().chain([self.head]) {
            self.device.records.give_back(record, self.device);
        }
    }
}
