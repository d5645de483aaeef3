//! Each launch in flight has a record in pinned host memory, which a panicking work-item fills in.
//! A launch that succeeds therefore copies nothing.

use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::device::Gpu;
use super::grids::Grids;
use super::output::Printout;
use super::workspace;
use crate::backend::operation::Blame;
use crate::backend::{Address, Launch, panic_message};
use crate::kernel::abi::FaultRecord;
use crate::value::axes::per_axis;
use crate::value::error::{Error, Result};

/// Pinning is slow, so records are made in batches.
const BATCH: usize = 256;

#[derive(Default)]
pub(super) struct RecordPool(Mutex<Vec<Address>>);

impl RecordPool {
    pub(super) fn take(&self, device: &Gpu) -> Result<Address> {
        let mut unused = self.0.lock();
        if let Some(record) = unused.pop() {
            return Ok(record);
        }
        let size = size_of::<FaultRecord>();
        let batch = device.allocate_pinned(BATCH * size)?;
        // SAFETY: the memory is the host's, and was just allocated.
        unsafe { batch.0.write_bytes(0, BATCH * size) };
        unused.extend((1..BATCH).map(|at| batch.plus(at * size)));
        Ok(batch)
    }

    /// For a record that was used for something else. On a lost device, that may still be written.
    pub(super) fn give_back(&self, record: Address, device: &Gpu) {
        if !device.is_lost.load(Ordering::Acquire) {
            // SAFETY: the record is the host's memory, and its user has finished.
            unsafe { (*record.0.cast::<FaultRecord>()).serial = 0 };
            self.0.lock().push(record);
        }
    }
}

/// What it takes to tell, from a launch's record, who panicked.
pub(super) struct Suspect {
    pub(super) grids: Grids,
    blame: Blame,
    group_size: [usize; 3],
}

impl Suspect {
    #[inline]
    pub(super) fn new(device: &Gpu, launch: &Launch) -> Self {
        let group_size = launch.group_size;
        let limit = match launch.kernel.reductions {
            Some(_) => workspace::grid_for(device, launch),
            None => {
                let most = device.max_groups(group_size);
                per_axis(|a| most[a] * launch.batch[a])
            }
        };
        let grids = Grids { groups: launch.block.header().group_range, limit, batch: launch.batch };
        Self { grids, blame: launch.blame(), group_size }
    }

    /// The panic in a record that the launch has filled in.
    pub(super) fn panic(&self, record: &FaultRecord) -> Error {
        let group = self.grids.reported_group(record);
        let position = per_axis(|a| {
            group[a].wrapping_mul(self.group_size[a]).wrapping_add(record.local_id[a] as usize)
        });
        let (file, message) = panic_message::decode(record);
        self.blame.panic(position, message, (file, record.line, record.column))
    }
}

/// One launch's record.
pub(super) struct Watch {
    record: Address,
    /// No other launch has this number, and none has zero.
    pub(super) serial: u64,
    pub(super) suspect: Suspect,
    printout: Option<Printout>,
}

impl Watch {
    pub(super) fn new(device: &Gpu, launch: &Launch) -> Result<Self> {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);
        let printout = launch.prints.then(|| Printout::new(device)).transpose()?;
        let record = match device.records.take(device) {
            Ok(record) => record,
            Err(error) => {
                // SAFETY: no kernel was given it.
                printout.into_iter().for_each(|empty| unsafe { empty.show(device, "") });
                return Err(error);
            }
        };
        if let Some(printout) = &printout {
            // SAFETY: the record is the host's memory, and nobody else has it.
            unsafe { (*record.0.cast::<FaultRecord>()).output = printout.address() };
        }
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        Ok(Self { record, serial, suspect: Suspect::new(device, launch), printout })
    }

    pub(super) fn record(&self) -> *mut FaultRecord {
        self.record.0.cast()
    }

    pub(super) fn holds_text(&self) -> bool {
        self.printout.is_some()
    }

    /// # Safety
    ///
    /// No kernel that was given the record is still running.
    pub(super) unsafe fn show_text(&mut self, device: &Gpu) {
        if let Some(printout) = self.printout.take() {
            // SAFETY: the caller's promise.
            unsafe { printout.show(device, self.suspect.blame.name) };
        }
    }

    /// The launch's outcome. The record goes back to the pool.
    ///
    /// # Safety
    ///
    /// No kernel that was given the record is still running.
    pub(super) unsafe fn finish(mut self, device: &Gpu) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.show_text(device) };
        // SAFETY: it is initialised host memory that nothing is writing, and any bits are a record.
        let record = unsafe { &*self.record() };
        let panic = (record.serial == self.serial).then(|| self.suspect.panic(record));
        device.records.0.lock().push(self.record);
        panic.map_or(Ok(()), Err)
    }
}
