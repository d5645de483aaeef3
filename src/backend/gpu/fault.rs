//! Each launch in flight has a record in pinned host memory, which a panicking work-item fills in.
//! A launch that succeeds therefore copies nothing.

use std::sync::atomic::Ordering;

use parking_lot::Mutex;

use super::device::Gpu;
use super::grids::Grids;
use super::mirror::MOVED;
use super::output::Printout;
use super::workspace;
use crate::backend::operation::Blame;
use crate::backend::{Address, Launch, panic_message};
use crate::kernel::abi::FaultRecord;
use crate::value::axes::per_axis;
use crate::value::error::{Error, Result, error};

/// Pinning is slow, so records are made in batches.
const BATCH: usize = 256;
/// The most unused records that a stream keeps from others.
const MOST_KEPT: usize = 64;

/// A device's unused records. In each of them, the serial number is zero.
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

    /// On a lost device the record may still be written, so it is left.
    pub(super) fn give_back(&self, record: Address, device: &Gpu) {
        if !device.is_lost.load(Ordering::Acquire) {
            // SAFETY: the record is the host's memory, and its user has finished.
            unsafe { (*record.0.cast::<FaultRecord>()).serial = 0 };
            self.0.lock().push(record);
        }
    }
}

/// One stream's share of the pool, which its launches use without another lock.
#[derive(Default)]
pub(super) struct Records {
    unused: Vec<Address>,
    /// How many launches have had one.
    launches: u64,
}

impl Records {
    #[inline]
    fn keep(&mut self, record: Address, device: &Gpu) {
        if self.unused.len() < MOST_KEPT {
            self.unused.push(record);
        } else {
            device.records.give_back(record, device);
        }
    }

    pub(super) fn give_all_back(&mut self, device: &Gpu) {
        self.unused.drain(..).for_each(|record| device.records.give_back(record, device));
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
    /// No other launch on its stream has this number, and none has zero.
    pub(super) serial: u64,
    pub(super) suspect: Suspect,
    printout: Option<Printout>,
}

impl Watch {
    #[inline]
    pub(super) fn new(device: &Gpu, launch: &Launch, records: &mut Records) -> Result<Self> {
        let record = records.unused.pop().map_or_else(|| device.records.take(device), Ok)?;
        let printout = launch.prints.then(|| Printout::new(device)).transpose();
        let printout = printout.inspect_err(|_| records.keep(record, device))?;
        if let Some(printout) = &printout {
            // SAFETY: the record is the host's memory, and nobody else has it.
            unsafe { (*record.0.cast::<FaultRecord>()).output = printout.address() };
        }
        records.launches += 1;
        Ok(Self {
            record,
            serial: records.launches,
            suspect: Suspect::new(device, launch),
            printout,
        })
    }

    pub(super) fn record(&self) -> *mut FaultRecord {
        self.record.0.cast()
    }

    /// Where its text goes, if it prints.
    pub(super) fn output(&self) -> Option<Address> {
        self.printout.as_ref().map(|printout| Address(printout.address().cast()))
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

    /// Gives up the record if the launch has neither panicked nor printed, and says whether it did.
    ///
    /// # Safety
    ///
    /// No kernel that was given the record is still running. After `true`, it is not used again.
    #[inline]
    pub(super) unsafe fn finish_quietly(&self, device: &Gpu, records: &mut Records) -> bool {
        // SAFETY: it is initialised host memory that nothing is writing.
        let is_quiet = self.printout.is_none() && unsafe { (*self.record()).serial } == 0;
        if is_quiet {
            records.keep(self.record, device);
        }
        is_quiet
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
        if record.serial == MOVED {
            // Addresses that buffers and other launches hold are worthless from now on.
            device.is_lost.store(true, Ordering::Release);
            return Err(error!(
                Runtime,
                "the driver of {device} moved a buffer, so kernel `{}` may not have run; restart the \
                 program with less in device memory, or use a driver with unified shared memory",
                self.suspect.blame.name
            ));
        }
        let panic = (record.serial == self.serial).then(|| self.suspect.panic(record));
        device.records.give_back(self.record, device);
        panic.map_or(Ok(()), Err)
    }
}
