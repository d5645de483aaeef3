//! Getting back a device's memory from buffers that only unfinished commands keep alive.

use super::discovery::DeviceRecord;
use super::lane;
use crate::value::error::{Errc, Result};

/// Runs `attempt`, and once more after the device's commands have ended if it lacked memory.
///
/// The caller holds no lock that a waiting job could need.
pub(super) fn with_room_on<T>(
    device: &DeviceRecord,
    mut attempt: impl FnMut() -> Result<T>,
) -> Result<T> {
    match attempt() {
        Err(error) if error.code() == Errc::MemoryAllocation => {
            lane::finish_all_on(device);
            attempt()
        }
        outcome => outcome,
    }
}
