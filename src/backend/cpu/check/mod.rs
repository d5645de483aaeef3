//! The checking device: the plain form, in a shuffled order, with every shared access watched.

mod agreement;
mod cell;
mod clocks;
mod knowledge;
pub(super) mod limits;
mod marks;
mod page;
mod probe;
mod progress;
mod report;
mod shadow;
mod shortcuts;
mod shuffle;
mod watcher;

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;
use std::{ops, thread};

pub(super) use self::probe::Run;
use self::report::Reporter;
pub(super) use self::shuffle::Shuffle;
use self::watcher::Watcher;
use super::panics;
use crate::backend::Launch;
use crate::kernel::checks::{self, Bytes, Inspector, Step};
use crate::kernel::intrinsics::Site;
use crate::kernel::plain_form::PlainForm;
use crate::value::error::{Error, Result};

/// A plain range is shuffled by blocks, and alike within each stretch of a block, so that prefetching still works.
const BLOCK: usize = 4096;
const STRETCH: usize = 64;

/// Whether work-items of different groups can see each other's writes. If so, one thread runs them all.
pub(super) fn shares_memory(launch: &Launch) -> bool {
    launch.inspection.iter().flat_map(|it| &it.operands).any(|operand| operand.is_shared())
}

/// What is being put in order. Each has orders of its own.
#[derive(Clone, Copy)]
pub(super) enum Level {
    Pieces,
    /// The groups or the blocks of a piece.
    Units,
    Items,
}

/// That of `count` things, which `start` tells from others of their level. `None` without checking.
pub(super) fn order(launch: &Launch, level: Level, start: usize, count: usize) -> Option<Shuffle> {
    let stream = (start as u64) << 2 | level as u64;
    Some(Shuffle::new(count, launch.inspection.as_ref()?.seed, stream))
}

/// Checks what one thread runs of a launch.
pub(super) struct Checker<'task> {
    launch: &'task Launch,
    is_muted: bool,
    failure: &'task OnceLock<Error>,
    /// `None` if work-items have nothing in common, so that they can run at full speed.
    watcher: Option<RefCell<Watcher<'task>>>,
    /// Where one of those then followed a pointer, to what address. Which it was is known after unwinding.
    stray: Cell<Option<(Site, usize)>>,
}

impl<'task> Checker<'task> {
    /// `None` without checking. `local_memory` is that of the groups, if there are any.
    pub(super) fn new(
        launch: &'task Launch,
        local_memory: *mut u8,
        is_muted: bool,
        failure: &'task OnceLock<Error>,
    ) -> Option<Box<Self>> {
        let inspection = launch.inspection.as_deref()?;
        let group_size = match launch.kernel.plain_form {
            PlainForm::Groups(_) => Some(launch.group_size.iter().product()),
            PlainForm::Range(_) => shares_memory(launch).then_some(1),
        };
        let watch =
            |size| RefCell::new(Watcher::new(launch, inspection, size, local_memory.addr()));
        Some(Box::new(Self {
            launch,
            is_muted,
            failure,
            watcher: group_size.map(watch),
            stray: Cell::new(None),
        }))
    }

    /// Has `run` run the work-items of a plain range that have these ranks.
    pub(super) fn run_range(&self, ranks: ops::Range<usize>, run: impl Fn(ops::Range<usize>)) {
        let shuffled = |level, start, count| {
            let order = order(self.launch, level, start, count).expect("it is being checked");
            (0..count).map(move |turn| order.at(turn))
        };
        checks::under(Some(self), || {
            let Some(watcher) = &self.watcher else { return run(ranks) };
            for block in shuffled(Level::Units, ranks.start, ranks.len().div_ceil(BLOCK)) {
                let first = ranks.start + block * BLOCK;
                let order = Vec::from_iter(shuffled(Level::Items, first, STRETCH));
                for start in (first..ranks.end.min(first + BLOCK)).step_by(STRETCH) {
                    for rank in order.iter().map(|at| start + at).filter(|&it| it < ranks.end) {
                        watcher.borrow_mut().start_group(rank);
                        run(rank..rank + 1);
                    }
                }
            }
        });
    }

    /// Tells the watcher what has happened.
    #[inline]
    pub(super) fn note(&self, what: impl FnOnce(&mut Watcher<'task>)) {
        self.watcher.as_ref().inspect(|it| what(&mut it.borrow_mut()));
    }

    /// The same, where it may find something, which fails the launch.
    #[inline]
    pub(super) fn tell(&self, what: impl FnOnce(&mut Watcher<'task>) -> Result<()>) {
        if let Some(Err(finding)) = self.watcher.as_ref().map(|it| what(&mut it.borrow_mut())) {
            self.failure.get_or_init(|| finding);
        }
    }

    /// What lies behind a failure of the work-item with this rank in a plain range, or of any in a group.
    pub(super) fn cause(&self, rank: usize) -> Option<Error> {
        let stray =
            |(site, address)| Reporter(self.launch).stray_pointer((rank, site), None, address, 0);
        self.stray.get().map(stray).or_else(|| self.watcher.as_ref()?.borrow().unwritten_read())
    }

    /// Call it once every work-item has run.
    pub(super) fn finish(&self) {
        self.tell(|watcher| watcher.unwritten_read().map_or(Ok(()), Err));
    }

    /// # Safety
    ///
    /// As for [`Inspector::inspect`].
    #[inline(never)]
    unsafe fn judge(&self, step: &Step, site: Site) {
        let finding = match (&self.watcher, *step) {
            // SAFETY: the caller's promise.
            (Some(watcher), _) => match unsafe { watcher.borrow_mut().inspect(step, site) } {
                Ok(()) => return,
                Err(finding) => finding,
            },
            (None, Step::Follow { first: Bytes(first, size @ 1..), index, .. }) => {
                self.stray.set(Some((site, first.addr().wrapping_add(index.wrapping_mul(size)))));
                self.cause(0).expect("it was just set")
            }
            (None, _) => return,
        };
        // A destructor's finding comes after the one that made it run.
        if !thread::panicking() {
            if self.watcher.is_some() {
                self.failure.get_or_init(|| finding.clone());
            }
            panics::cancel(&finding);
        }
    }
}

impl Inspector for Checker<'_> {
    unsafe fn inspect(&self, step: &Step, site: Site) {
        if !self.watcher.as_ref().is_some_and(|it| it.borrow_mut().waves_through(step, site)) {
            // SAFETY: the caller's promise.
            unsafe { self.judge(step, site) };
        }
    }

    fn is_muted(&self) -> bool {
        self.is_muted
    }
}
