//! Runs the plain form of work-groups on one thread, with real barriers.
//!
//! A fiber runs work-items one after another until one has to wait; the next fiber takes over the
//! rest. A kernel without barriers therefore uses one fiber a group.

use std::cell::Cell;
use std::sync::OnceLock;
use std::{mem, ops, panic, thread};

use super::check::{self, Checker, Level, Shuffle};
use super::fibers::{Coroutine, CoroutineResult, Lease, Yielder};
use super::group_memory::GroupMemory;
use super::panics::{self, Cancelled};
use super::partials::Partials;
use super::parting::{Stray, parting_error, unwinding_error};
use crate::backend::Launch;
use crate::kernel::checks::{self, Inspector};
use crate::kernel::intrinsics::{GroupRunner, Site, run_as};
use crate::kernel::plain_form::RunItem;
use crate::kernel::word::Form;
use crate::kernel::work_item::WorkItem;
use crate::value::axes::{Axes, delinearize, per_axis};
use crate::value::error::{Error, error};

/// Why a work-item, given by its rank in the group, stopped running.
#[derive(Clone, Copy)]
enum Pause {
    Barrier(usize, Site),
    /// With whether it is at the sub-group's barrier.
    SubGroup(usize, Site, bool),
    Spin,
}

enum Resume {
    Continue,
    /// The launch has failed.
    Unwind,
}

type Fiber = Coroutine<Resume, Pause>;

/// What one thread needs to run groups of one launch.
pub(super) struct GroupEngine<'task> {
    launch: &'task Launch,
    run_item: RunItem,
    failure: &'task OnceLock<Error>,
    memory: GroupMemory,
    checker: Option<Box<Checker<'task>>>,
    /// One for each rank, shared by the groups that are run in turn.
    pub(super) partials: Partials,
    fibers: Fibers,
    /// The fibers to resume in this round.
    round: Vec<(Fiber, Pause)>,
    /// For each sub-group, where its first member waits for it, and how many wait there.
    meetings: Vec<Option<(Site, usize)>>,
}

struct Fibers {
    stacks: Lease,
    /// Those that have paused in this round.
    paused: Vec<(Fiber, Pause)>,
}

/// The state of the running group, which its fibers share.
struct Group<'engine, 'task> {
    launch: &'task Launch,
    run_item: RunItem,
    failure: &'task OnceLock<Error>,
    id: Axes,
    size: usize,
    memory: &'engine GroupMemory,
    partials: &'engine Partials,
    checker: Option<&'engine Checker<'task>>,
    /// That in which work-items start, unless it is by rank.
    order: Option<Shuffle>,
    started: Cell<usize>,
    /// Whether any work-item has returned.
    has_finished: Cell<bool>,
}

impl<'task> GroupEngine<'task> {
    pub(super) fn new(
        launch: &'task Launch,
        run_item: RunItem,
        is_muted: bool,
        failure: &'task OnceLock<Error>,
    ) -> Self {
        let size: usize = launch.group_size.iter().product();
        let partials = Partials::new(launch, size).unwrap_or_else(|error| {
            failure.get_or_init(|| error);
            Partials::NONE
        });
        let memory = GroupMemory::new(launch);
        Self {
            launch,
            run_item,
            failure,
            checker: Checker::new(launch, memory.local(), is_muted, failure),
            memory,
            partials,
            fibers: Fibers { stacks: Lease::new(size), paused: Vec::new() },
            round: Vec::new(),
            meetings: vec![None; size.div_ceil(launch.sub_group_size)],
        }
    }

    pub(super) fn checker(&self) -> Option<&Checker<'task>> {
        self.checker.as_deref()
    }

    /// Runs the group with this rank to its end, or until the launch fails.
    ///
    /// # Safety
    ///
    /// The launch is running, and nobody else runs this group.
    pub(super) unsafe fn run(&mut self, rank: usize) {
        let size = self.launch.group_size.iter().product();
        let group = Group {
            launch: self.launch,
            run_item: self.run_item,
            failure: self.failure,
            id: delinearize(rank, self.launch.block.header().group_range),
            size,
            memory: &self.memory,
            partials: &self.partials,
            checker: self.checker.as_deref(),
            order: check::order(self.launch, Level::Items, rank, size),
            started: Cell::new(0),
            has_finished: Cell::new(false),
        };
        group.checker.inspect(|checker| checker.note(|it| it.start_group(rank)));
        while group.started.get() < group.size && !group.has_failed() {
            match self.fibers.stacks.take() {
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
                    self.fibers.resume(fiber, Resume::Continue);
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
        while !self.fibers.paused.is_empty() {
            let (mut is_spinning, mut has_met) = (false, false);
            self.meetings.fill(None);
            for (_, pause) in &self.fibers.paused {
                match *pause {
                    Pause::Barrier(..) => {}
                    Pause::Spin => is_spinning = true,
                    Pause::SubGroup(rank, site, is_barrier) => {
                        let (number, members) = group.sub_group_of(rank);
                        let (first_site, arrived) = self.meetings[number].get_or_insert((site, 0));
                        *arrived += usize::from(is_same(site, first_site));
                        if *arrived == members.len() {
                            self.memory.deliver(members.clone());
                            group.checker.inspect(|checker| {
                                checker.tell(|it| it.pass_meeting(members, is_barrier))
                            });
                            has_met = true;
                        }
                    }
                }
            }
            if is_spinning {
                // Under the checker, no other thread runs a group that this one could wait for.
                group.checker.is_none().then(thread::yield_now);
            } else if !has_met {
                group.check_all_arrived(&self.fibers.paused);
                if let (Some(checker), Pause::Barrier(_, site)) =
                    (group.checker, self.fibers.paused[0].1)
                {
                    checker.tell(|it| it.pass_barrier(site));
                }
            }
            let is_held = |pause: Pause| match pause {
                Pause::Barrier(..) => is_spinning || has_met,
                Pause::Spin => false,
                Pause::SubGroup(rank, ..) => {
                    let (number, members) = group.sub_group_of(rank);
                    self.meetings[number].is_none_or(|(_, arrived)| arrived < members.len())
                }
            };
            let mut round = mem::replace(&mut self.fibers.paused, mem::take(&mut self.round));
            for (fiber, pause) in round.drain(..) {
                match pause {
                    _ if group.has_failed() => self.fibers.cancel(fiber),
                    _ if is_held(pause) => self.fibers.paused.push((fiber, pause)),
                    _ => self.fibers.resume(fiber, Resume::Continue),
                }
            }
            self.round = round;
        }
        group.checker.inspect(|checker| checker.tell(|it| it.end_group()));
    }
}

fn is_same(site: Site, other: Site) -> bool {
    std::ptr::eq(site, other) || site == other
}

impl Fibers {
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

impl Group<'_, '_> {
    fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    fn fail(&self, error: impl FnOnce() -> Error) {
        self.failure.get_or_init(|| self.checker.and_then(|it| it.cause(0)).unwrap_or_else(error));
    }

    fn position(&self, local_id: Axes) -> Axes {
        per_axis(|a| self.id[a] * self.launch.group_size[a] + local_id[a])
    }

    /// The number of the sub-group that holds `rank`, and its members.
    fn sub_group_of(&self, rank: usize) -> (usize, ops::Range<usize>) {
        let width = self.launch.sub_group_size;
        let first = rank & !(width - 1);
        (rank >> width.ilog2(), first..self.size.min(first + width))
    }

    /// The body of a fiber.
    unsafe fn run_items(&self, yielder: &Yielder<Resume, Pause>) {
        let launch = self.launch;
        let runner =
            FiberRunner { group: self, yielder, rank: Cell::new(0), has_skipped: Cell::new(false) };
        let run = || {
            while self.started.get() < self.size {
                let turn = self.started.replace(self.started.get() + 1);
                let rank = self.order.map_or(turn, |order| order.at(turn));
                self.checker.inspect(|checker| checker.note(|it| it.start_item(rank)));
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
                    local_memory: self.memory.local(),
                    runner: Some(&runner),
                };
                let partial = self.partials.at(rank);
                // SAFETY: the block is this kernel's, and each rank is handed out once.
                run_as(&item, || unsafe { (self.run_item)(launch.block.as_ptr(), partial, &item) });
                if runner.has_skipped.get() {
                    return self.fail(|| unwinding_error(launch, item.position));
                }
                self.has_finished.set(true);
                self.checker.inspect(|checker| checker.note(|it| it.end_item()));
            }
        };
        let inspector = self.checker.map(|checker| checker as &dyn Inspector);
        match checks::under(inspector, || panics::catch(run)) {
            Err(panic) if !panic.is_cancellation => self.fail(|| {
                panic.into_error(
                    launch,
                    self.position(delinearize(runner.rank.get(), launch.group_size)),
                )
            }),
            _ => {}
        }
    }

    /// Fails the launch unless the whole group is waiting at one barrier. No sub-group can go on.
    fn check_all_arrived(&self, paused: &[(Fiber, Pause)]) {
        let arrivals = || {
            paused.iter().filter_map(|(_, pause)| match *pause {
                Pause::Barrier(rank, site) => Some((rank, site, false)),
                Pause::SubGroup(rank, site, _) => Some((rank, site, true)),
                Pause::Spin => None,
            })
        };
        let in_sub_group = arrivals().find(|&(.., is_in_sub_group)| is_in_sub_group);
        let Some((first, site, is_in_sub_group)) = in_sub_group.or_else(|| arrivals().next())
        else {
            return;
        };
        let members = if is_in_sub_group { self.sub_group_of(first).1 } else { 0..self.size };
        let elsewhere = arrivals().find(|&(rank, other, is_alike)| {
            members.contains(&rank) && (is_alike != is_in_sub_group || !is_same(site, other))
        });
        let has_returned = |rank: &usize| arrivals().all(|(waiting, ..)| waiting != *rank);
        let finished = self.has_finished.get().then(|| members.clone().rfind(has_returned));
        let (other, stray) = match (finished.flatten(), elsewhere) {
            (Some(rank), _) => (rank, Stray::Returned),
            (None, Some((rank, other, _))) => (rank, Stray::WaitsAt(other)),
            (None, None) => return,
        };
        let position = |rank| self.position(delinearize(rank, self.launch.group_size));
        self.fail(|| {
            parting_error(
                self.launch,
                is_in_sub_group,
                (position(first), site),
                (position(other), stray),
            )
        });
    }
}

struct FiberRunner<'fiber, 'task> {
    group: &'fiber Group<'fiber, 'task>,
    yielder: &'fiber Yielder<Resume, Pause>,
    rank: Cell<usize>,
    /// Whether a work-item has gone past a place where it should have waited.
    has_skipped: Cell<bool>,
}

impl FiberRunner<'_, '_> {
    fn pause(&self, why: Pause) {
        // A destructor may call this while its work-item unwinds. The panic belongs to the thread, so
        // no other work-item can run.
        if thread::panicking() {
            return self.has_skipped.set(self.has_skipped.get() || !matches!(why, Pause::Spin));
        }
        let how = match self.group.checker {
            None => self.yielder.suspend(why),
            Some(checker) => {
                let how = checks::under(None, || self.yielder.suspend(why));
                checker.note(|it| it.resume_item(self.rank.get()));
                how
            }
        };
        if let Resume::Unwind = how {
            panic::resume_unwind(Box::new(Cancelled));
        }
    }
}

impl GroupRunner for FiberRunner<'_, '_> {
    fn barrier(&self, site: Site) {
        self.group.checker.inspect(|checker| checker.note(|it| it.come_to_barrier(site)));
        self.pause(Pause::Barrier(self.rank.get(), site));
    }

    fn sub_group_barrier(&self, site: Site) {
        self.pause(Pause::SubGroup(self.rank.get(), site, true));
    }

    fn meet(&self, word: u32, site: Site) -> &[Cell<u32>] {
        let (rank, memory) = (self.rank.get(), self.group.memory);
        memory.posted[rank].set(word);
        self.pause(Pause::SubGroup(rank, site, false));
        &memory.delivered[self.group.sub_group_of(rank).1]
    }

    fn sub_group_size(&self) -> u32 {
        self.group.launch.sub_group_size as u32
    }

    fn scratch(&self, slot_bytes: usize) -> *mut u8 {
        self.group.memory.scratch(slot_bytes)
    }

    fn spin_wait(&self) {
        self.pause(Pause::Spin);
    }
}
