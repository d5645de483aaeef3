//! Each launch in flight has a record in pinned host memory, which a panicking work-item fills in.
//! A launch that succeeds therefore copies nothing.

use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::device::OffloadDevice;
use super::grids::Grids;
use crate::backend::operation::Blame;
use crate::backend::{Address, Launch, panic_message};
use crate::kernel::abi::FaultRecord;
use crate::value::axes::per_axis;
use crate::value::error::Result;

/// Pinning is slow, so records are made in batches.
const BATCH: usize = 256;

#[derive(Default)]
pub(super) struct RecordPool(Mutex<Vec<Address>>);

/// One launch's record.
pub(super) struct Watch {
    record: Address,
    /// No other launch has this number, and none has zero.
    pub(super) serial: u64,
    pub(super) grids: Grids,
    blame: Blame,
    group_size: [usize; 3],
}

impl Watch {
    pub(super) fn new(device: &OffloadDevice, launch: &Launch) -> Result<Self> {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);
        let mut unused = device.records.0.lock();
        let record = match unused.pop() {
            Some(record) => record,
            None => {
                let size = size_of::<FaultRecord>();
                let batch = device.allocate_pinned(BATCH * size)?;
                // SAFETY: the memory is the host's, and was just allocated.
                unsafe { batch.0.write_bytes(0, BATCH * size) };
                unused.extend((1..BATCH).map(|at| batch.plus(at * size)));
                batch
            }
        };
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        let group_size = launch.group_size;
        let grids = Grids {
            groups: launch.block.header().group_range,
            limit: device.max_groups(group_size),
        };
        Ok(Self { record, serial, grids, blame: launch.blame(), group_size })
    }

    pub(super) fn record(&self) -> *mut FaultRecord {
        self.record.0.cast()
    }

    /// The launch's outcome. The record goes back to the pool.
    ///
    /// # Safety
    ///
    /// No kernel that was given the record is still running.
    pub(super) unsafe fn finish(self, device: &OffloadDevice) -> Result<()> {
        // SAFETY: it is initialised host memory that nothing is writing, and any bits are a record.
        let record = unsafe { &*self.record() };
        let panic = (record.serial == self.serial).then(|| {
            let first_group = self.grids.first_group(record.grid as usize);
            let position = per_axis(|a| {
                let group = first_group[a].wrapping_add(record.group_id[a] as usize);
                group.wrapping_mul(self.group_size[a]).wrapping_add(record.local_id[a] as usize)
            });
            let (file, message) = panic_message::decode(record);
            self.blame.panic(position, message, (file, record.line, record.column))
        });
        device.records.0.lock().push(self.record);
        panic.map_or(Ok(()), Err)
    }
}
