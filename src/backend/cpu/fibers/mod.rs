//! The stacks on which work-items wait at barriers.

// Where stacks cannot be switched, threads stand in. `Cargo.toml` has the same list of targets.
#[cfg_attr(
    any(
        feature = "__threaded-fibers",
        not(any(
            all(windows, any(target_arch = "x86", target_arch = "x86_64")),
            all(unix, any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")),
            all(target_os = "linux", any(target_arch = "arm", target_arch = "riscv64")),
        ))
    ),
    path = "threaded.rs"
)]
mod switched;

use std::io;

use parking_lot::{Condvar, Mutex};

pub(super) use self::switched::{Coroutine, CoroutineResult, FiberStack, Yielder};

const HAS_WIDE_ADDRESSES: bool = usize::BITS >= 64;

/// Only the pages that a work-item touches take memory. A guard page lies below.
const STACK_SIZE: usize = if HAS_WIDE_ADDRESSES { 1 << 20 } else { 256 << 10 };

/// Each stack takes two of the 65,530 mappings that Linux allows a process by default. A 32-bit
/// process runs out of addresses long before that, so there they come to half a gibibyte.
const MOST_STACKS: usize = match HAS_WIDE_ADDRESSES {
    // So that a test can run out of them on two cores.
    _ if cfg!(feature = "__threaded-fibers") => super::MAX_GROUP_SIZE,
    true => 16 << 10,
    false => 2 << 10,
};
const _: () = assert!(MOST_STACKS >= super::MAX_GROUP_SIZE, "a lease would wait for ever");

struct Pool {
    idle: Vec<FiberStack>,
    /// How many stacks the living leases may come to hold.
    promised: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), promised: 0 });
static RETURNED: Condvar = Condvar::new();

/// One thread's right to as many stacks as a group can need.
pub(super) struct Lease {
    size: usize,
    idle: Vec<FiberStack>,
    made: usize,
}

impl Lease {
    /// Waits until `size` more stacks are allowed.
    pub(super) fn new(size: usize) -> Self {
        let mut pool = POOL.lock();
        RETURNED.wait_while(&mut pool, |pool| pool.promised + size > MOST_STACKS);
        pool.promised += size;
        let keep = pool.idle.len().saturating_sub(size);
        Self { size, idle: pool.idle.split_off(keep), made: 0 }
    }

    pub(super) fn take(&mut self) -> io::Result<FiberStack> {
        if let Some(stack) = self.idle.pop().or_else(|| POOL.lock().idle.pop()) {
            return Ok(stack);
        }
        self.made += 1;
        FiberStack::new(STACK_SIZE, self.made)
    }

    pub(super) fn give_back(&mut self, stack: FiberStack) {
        self.idle.push(stack);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut pool = POOL.lock();
        pool.idle.append(&mut self.idle);
        pool.promised -= self.size;
        RETURNED.notify_all();
    }
}
