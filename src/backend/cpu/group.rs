//! Runs work-groups on one thread, with real barriers.
//!
//! A fiber runs work-items one after another until one has to wait; the next fiber takes over the
//! rest. A kernel without barriers therefore uses one fiber a group.

use std::cell::Cell;
use std::panic::{self, Location};
use std::sync::OnceLock;
use std::{mem, thread};

use super::fibers::{Coroutine, CoroutineResult, Lease, Yielder};
use super::panics;
use crate::backend::Launch;
use crate::kernel::entry::RunItem;
use crate::kernel::intrinsics::GroupRunner;
use crate::kernel::word::Form;
use crate::kernel::work_item::{LOCAL_MEMORY_ALIGNMENT, WorkItem};
use crate::value::axes::{Axes, as_written, delinearize, per_axis};
use crate::value::error::{Error, error};

#[derive(Clone, Copy)]
#[repr(C, align(256))]
struct LocalLine([u8; LOCAL_MEMORY_ALIGNMENT]);
const _: () = assert!(align_of::<LocalLine>() == LOCAL_MEMORY_ALIGNMENT);

/// Why a work-item, given by its rank in the group, stopped running.
#[derive(Clone, Copy)]
enum Pause {
    Barrier(usize, &'static Location<'static>),
    Spin,
}

enum Resume {
    Continue,
    /// The launch has failed.
    Unwind,
}

/// The payload with which a work-item unwinds after another has failed.
struct Cancelled;

type Fiber = Coroutine<Resume, Pause>;

/// What one thread needs to run groups of one launch.
pub(super) struct GroupEngine<'task> {
    launch: &'task Launch,
    run_item: RunItem,
    failure: &'task OnceLock<Error>,
    local_memory: Vec<LocalLine>,
    stacks: Lease,
    /// The fibers to resume in this round, and those that have paused in it.
    round: Vec<(Fiber, Pause)>,
    paused: Vec<(Fiber, Pause)>,
}

/// The state of the running group, which its fibers share.
struct Group<'task> {
    launch: &'task Launch,
    run_item: RunItem,
    failure: &'task OnceLock<Error>,
    id: Axes,
    size: usize,
    local_memory: *mut u8,
    next_rank: Cell<usize>,
    /// A work-item that has returned.
    finished: Cell<Option<usize>>,
}

impl<'task> GroupEngine<'task> {
    pub(super) fn new(
        launch: &'task Launch,
        run_item: RunItem,
        failure: &'task OnceLock<Error>,
    ) -> Self {
        let lines = launch.local_bytes.div_ceil(LOCAL_MEMORY_ALIGNMENT);
        Self {
            launch,
            run_item,
            failure,
            local_memory: vec![LocalLine([0; _]); lines],
            stacks: Lease::new(launch.group_size.iter().product()),
            round: Vec::new(),
            paused: Vec::new(),
        }
    }

    /// Runs the group with this rank to its end, or until the launch fails.
    ///
    /// # Safety
    ///
    /// The launch is running, and nobody else runs this group.
    pub(super) unsafe fn run(&mut self, rank: usize) {
        let group = Group {
            launch: self.launch,
            run_item: self.run_item,
            failure: self.failure,
            id: delinearize(rank, self.launch.block.header().group_range),
            size: self.launch.group_size.iter().product(),
            local_memory: self.local_memory.as_mut_ptr().cast(),
            next_rank: Cell::new(0),
            finished: Cell::new(None),
        };
        while group.next_rank.get() < group.size && !group.has_failed() {
            match self.stacks.take() {
                Ok(stack) => {
                    let group = &group;
                    // SAFETY: every fiber ends, or is leaked, before this function returns; nothing
                    // in the group is tied to a thread; and the caller's promise is the one
                    // `run_items` needs.
                    let fiber = unsafe {
                        Fiber::with_stack_unchecked(stack, move |yielder, _| {
                            group.run_items(yielder)
                        })
                    };
                    self.resume(fiber, Resume::Continue);
                }
                Err(cause) => group.fail(|| {
                    error!(
                        MemoryAllocation,
                        "cannot make a stack for each of a group's {} work-items: {cause}; use \
                         smaller groups, or raise `vm.max_map_count`",
                        group.size
                    )
                }),
            }
        }
        while !self.paused.is_empty() {
            let is_spinning = self.paused.iter().any(|(_, pause)| matches!(pause, Pause::Spin));
            if is_spinning {
                thread::yield_now();
            } else {
                group.check_all_arrived(&self.paused);
            }
            let mut round = mem::replace(&mut self.paused, mem::take(&mut self.round));
            for (fiber, pause) in round.drain(..) {
                match pause {
                    _ if group.has_failed() => self.cancel(fiber),
                    Pause::Barrier(..) if is_spinning => self.paused.push((fiber, pause)),
                    _ => self.resume(fiber, Resume::Continue),
                }
            }
            self.round = round;
        }
    }

    fn resume(&mut self, mut fiber: Fiber, how: Resume) {
        match fiber.resume(how) {
            CoroutineResult::Yield(pause) => self.paused.push((fiber, pause)),
            CoroutineResult::Return(()) => self.stacks.give_back(fiber.into_stack()),
        }
    }

    fn cancel(&mut self, fiber: Fiber) {
        if cfg!(panic = "unwind") { self.resume(fiber, Resume::Unwind) } else { mem::forget(fiber) }
    }
}

impl Group<'_> {
    fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    fn fail(&self, error: impl FnOnce() -> Error) {
        self.failure.get_or_init(error);
    }

    fn position(&self, local_id: Axes) -> Axes {
        per_axis(|a| self.id[a] * self.launch.group_size[a] + local_id[a])
    }

    /// The body of a fiber.
    unsafe fn run_items(&self, yielder: &Yielder<Resume, Pause>) {
        let launch = self.launch;
        let runner = FiberRunner { yielder, rank: Cell::new(0) };
        let outcome = panics::catch(|| {
            while self.next_rank.get() < self.size {
                let rank = self.next_rank.replace(self.next_rank.get() + 1);
                runner.rank.set(rank);
                let local_id = delinearize(rank, launch.group_size);
                let item = WorkItem {
                    form: Form::Plain,
                    dimensions: launch.kernel.dimensions,
                    header: launch.block.header(),
                    position: self.position(local_id),
                    local_id,
                    local_range: launch.group_size,
                    group_id: self.id,
                    local_memory: self.local_memory,
                    group: Some(&(&runner as &dyn GroupRunner)),
                };
                // SAFETY: the block is this kernel's, and each rank is handed out once.
                unsafe { (self.run_item)(launch.block.as_ptr(), &item) };
                self.finished.set(Some(rank));
            }
        });
        match outcome {
            Err(panic) if !panic.payload.is::<Cancelled>() => self.fail(|| {
                panic.into_error(
                    launch,
                    self.position(delinearize(runner.rank.get(), launch.group_size)),
                )
            }),
            _ => {}
        }
    }

    /// Fails the launch unless the whole group is waiting at one barrier.
    fn check_all_arrived(&self, paused: &[(Fiber, Pause)]) {
        let mut arrivals = paused.iter().filter_map(|(_, pause)| match *pause {
            Pause::Barrier(rank, site) => Some((rank, site)),
            Pause::Spin => None,
        });
        let Some((first, site)) = arrivals.next() else { return };
        let elsewhere = arrivals.find(|&(_, other)| !std::ptr::eq(other, site) && other != site);
        let (stray, what) = match (self.finished.get(), elsewhere) {
            (Some(rank), _) => (rank, "returned without reaching it".to_owned()),
            (None, Some((rank, other))) => (rank, format!("waits at the one at {other}")),
            (None, None) => return,
        };
        let id = |rank| {
            let position = self.position(delinearize(rank, self.launch.group_size));
            as_written(position, self.launch.kernel.dimensions)
        };
        self.fail(|| {
            error!(
                Kernel,
                "in kernel `{}`, work-item {:?} waits at the barrier at {site}, but work-item {:?} of \
                 the same group {what}; every work-item of a group must reach the same barriers",
                self.launch.kernel.attributes.source.name,
                id(first),
                id(stray)
            )
        });
    }
}

struct FiberRunner<'fiber> {
    yielder: &'fiber Yielder<Resume, Pause>,
    rank: Cell<usize>,
}

impl FiberRunner<'_> {
    fn pause(&self, why: Pause) {
        // A destructor may call this while its work-item unwinds. The group is over by then.
        if !thread::panicking() && matches!(self.yielder.suspend(why), Resume::Unwind) {
            panic::resume_unwind(Box::new(Cancelled));
        }
    }
}

impl GroupRunner for FiberRunner<'_> {
    fn barrier(&self, site: &'static Location<'static>) {
        self.pause(Pause::Barrier(self.rank.get(), site));
    }

    fn spin_wait(&self) {
        self.pause(Pause::Spin);
    }
}
