//! Fibers that share a thread, which switches between their stacks.

use std::io;

use corosensei::stack::{DefaultStack, Stack, StackPointer};
pub(crate) use corosensei::{CoroutineResult, Yielder};

pub(crate) type Coroutine<Input, Yield> = corosensei::Coroutine<Input, Yield, (), FiberStack>;

/// How many different distances from a page's edge stacks start at. Windows commits only a stack's
/// top page, and the others as they are touched in order, so there a stack must start in that one.
const STAGGERS: usize = if cfg!(windows) { 8 } else { 64 };

pub(crate) struct FiberStack {
    memory: DefaultStack,
    /// Stacks that all began at a page's edge would compete for the same few cache sets.
    stagger: usize,
}

impl FiberStack {
    /// `serial` differs among the stacks of one group.
    pub(super) fn new(size: usize, serial: usize) -> io::Result<Self> {
        Ok(Self { memory: DefaultStack::new(size)?, stagger: serial % STAGGERS * 320 })
    }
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
