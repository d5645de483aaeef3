//! Waits for a process to leave the CPU, as a pool's threads may spin after their work is done.

use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::Result;

const PATIENCE: Duration = Duration::from_secs(5);
/// A thread that spins with naps between could be missed by one look.
const QUIET_LOOKS: usize = 5;

/// Returns at once on a system without `/proc`.
pub(crate) fn wait_until_idle(process: u32) -> Result<()> {
    let (start, mut quiet) = (Instant::now(), 0);
    while quiet < QUIET_LOOKS {
        if start.elapsed() > PATIENCE {
            return Err("it still uses the CPU after its turn, which would slow the others".into());
        }
        let Ok(threads) = fs::read_dir(format!("/proc/{process}/task")) else { break };
        let mut statuses =
            threads.flatten().flat_map(|thread| fs::read_to_string(thread.path().join("status")));
        quiet = if statuses.any(|status| status.contains("\nState:\tR")) { 0 } else { quiet + 1 };
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}
