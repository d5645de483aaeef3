//! The stacks on which work-items wait at barriers.

use std::io;

use corosensei::stack::{DefaultStack, Stack, StackPointer};
use parking_lot::{Condvar, Mutex};

const HAS_WIDE_ADDRESSES: bool = usize::BITS >= 64;

/// Only the pages that a work-item touches take memory. A guard page lies below.
const STACK_SIZE: usize = if HAS_WIDE_ADDRESSES { 1 << 20 } else { 256 << 10 };

/// Each stack takes two of the 65,530 mappings that Linux allows a process by default. A 32-bit
/// process runs out of addresses long before that, so there they come to half a gibibyte.
const MOST_STACKS: usize = if HAS_WIDE_ADDRESSES { 16 << 10 } else { 2 << 10 };
const _: () = assert!(MOST_STACKS >= super::MAX_GROUP_SIZE, "a lease would wait for ever");

/// How many different distances from a page's edge stacks start at. Windows commits only a stack's
/// top page, and the others as they are touched in order, so there a stack must start in that one.
const STAGGERS: usize = if cfg!(windows) { 8 } else { 64 };

struct Pool {
    idle: Vec<FiberStack>,
    /// How many stacks the living leases may come to hold.
    promised: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), promised: 0 });
static RETURNED: Condvar = Condvar::new();

pub(super) struct FiberStack {
    memory: DefaultStack,
    /// Stacks that all began at a page's edge would compete for the same few cache sets.
    stagger: usize,
}

// SAFETY: it is the inner stack, guard page included, less some aligned bytes at the top.
unsafe impl Stack for FiberStack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.memory.base().get() - self.stagger).unwrap_or(self.memory.base())
    }

    fn limit(&self) -> StackPointer {
        self.memory.limit()
    }

    #[cfg(windows)]
    fn teb_fields(&self) -> corosensei::stack::StackTebFields {
        self.memory.teb_fields()
    }

    #[cfg(windows)]
    fn update_teb_fields(&mut self, stack_limit: usize, guaranteed_stack_bytes: usize) {
        self.memory.update_teb_fields(stack_limit, guaranteed_stack_bytes);
    }
}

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
        let stagger = self.made % STAGGERS * 320;
        Ok(FiberStack { memory: DefaultStack::new(STACK_SIZE)?, stagger })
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
