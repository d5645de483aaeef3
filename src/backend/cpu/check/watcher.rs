//! Judges each step of the work-items that one thread runs.

use std::sync::atomic::Ordering;
use std::{mem, ops};

use super::agreement::{Claim, Claims};
use super::cell::{Kind, Newcomer, Objection};
use super::clocks::Clocks;
use super::marks::{Access, Stamps};
use super::progress::{Poll, Progress, bits_of};
use super::report::{Place, Reporter};
use super::shadow::Shadow;
use super::shortcuts::Shortcuts;
use crate::backend::{Inspection, Launch, Operand, Role};
use crate::kernel::checks::{Argument, Bytes, Effect, Step};
use crate::kernel::intrinsics::Site;
use crate::kernel::ordering::MemoryScope;
use crate::value::error::{Error, Result};

/// If none of the first so many work-items releases anything, the rest are not expected to.
const ITEMS_ON_TRIAL: usize = 1024;
/// How many bytes from an allocation a pointer is still taken to have come from it.
const NEAR: usize = 64;

pub(in crate::backend::cpu) struct Watcher<'task> {
    reporter: Reporter<'task>,
    operands: &'task [Operand],
    shadow: Shadow,
    shortcuts: Shortcuts,
    has_blanks: bool,
    clocks: Clocks,
    stamps: Stamps,
    group_size: usize,
    items_started: usize,
    progress: Progress,
    /// Those of work-groups, and of sub-groups.
    claims: [Claims; 2],
    /// The first read of what nobody had written. It waits, since a write that races with it says more.
    unwritten: Option<(Place, Access, Kind)>,
}

impl<'task> Watcher<'task> {
    pub(super) fn new(
        launch: &'task Launch,
        inspection: &'task Inspection,
        group_size: usize,
        local_memory: usize,
    ) -> Self {
        let shared = || inspection.operands.iter().filter(|operand| operand.is_shared());
        let local = local_memory..local_memory + launch.local_bytes;
        Self {
            reporter: Reporter(launch),
            operands: &inspection.operands,
            shadow: Shadow::new(local, shared().map(|operand| operand.allocation.clone())),
            shortcuts: Shortcuts::new(),
            has_blanks: shared().any(|operand| operand.is_blank),
            clocks: Clocks::new(group_size, launch.sub_group_size),
            stamps: Stamps::new(),
            group_size,
            items_started: 0,
            progress: Progress::new(group_size.div_ceil(launch.sub_group_size)),
            claims: [(); 2].map(|()| Claims::new(group_size)),
            unwritten: None,
        }
    }

    #[inline]
    pub(in crate::backend::cpu) fn start_group(&mut self, rank: usize) {
        self.clocks.start_group(rank);
        self.progress.note_change();
        self.items_started = self.items_started.saturating_add(self.group_size);
    }

    pub(in crate::backend::cpu) fn start_item(&mut self, rank: usize) {
        self.progress.note_change();
        self.resume_item(rank);
    }

    #[inline]
    pub(in crate::backend::cpu) fn resume_item(&mut self, rank: usize) {
        self.clocks.rank = rank;
    }

    pub(in crate::backend::cpu) fn end_item(&mut self) {
        self.progress.note_change();
    }

    fn first_item(&self) -> usize {
        self.clocks.moment().item - self.clocks.rank
    }

    pub(in crate::backend::cpu) fn come_to_barrier(&mut self, site: Site) {
        self.progress.note_barrier(site);
    }

    pub(in crate::backend::cpu) fn pass_barrier(&mut self, site: Site) -> Result<()> {
        self.clocks.pass_barrier();
        self.progress.pass_barrier(site);
        self.settle(false, 0..self.group_size)
    }

    /// Only a sub-group's barrier orders memory. Its other collectives do not.
    pub(in crate::backend::cpu) fn pass_meeting(
        &mut self,
        members: ops::Range<usize>,
        is_barrier: bool,
    ) -> Result<()> {
        self.progress.pass_meeting(members.start / self.reporter.0.sub_group_size);
        if is_barrier {
            self.clocks.pass_sub_group_barrier(members.clone());
        }
        self.settle(true, members)
    }

    fn settle(&mut self, is_in_sub_group: bool, members: ops::Range<usize>) -> Result<()> {
        let party = if is_in_sub_group { "sub-group" } else { "group" };
        let outcome = self.claims[usize::from(is_in_sub_group)].settle(members);
        outcome.map_err(|dissent| self.reporter.dissent(self.first_item(), party, dissent))
    }

    pub(in crate::backend::cpu) fn end_group(&mut self) -> Result<()> {
        self.settle(false, 0..self.group_size)?;
        match self.unwritten {
            Some((Place::Local(_), ..)) => self.unwritten_read().map_or(Ok(()), Err),
            _ => Ok(()),
        }
    }

    pub(super) fn unwritten_read(&self) -> Option<Error> {
        self.unwritten.map(|(place, access, kind)| self.reporter.unwritten(place, access, kind))
    }

    fn spin(&mut self, site: Site) -> Result<()> {
        match self.progress.note_spin(
            (self.clocks.rank, site),
            self.clocks.own_sub_group(),
            self.group_size,
        ) {
            true => Err(self.endless_wait()),
            false => Ok(()),
        }
    }

    fn poll(&mut self, address: usize, is_atomic: bool, site: Site) -> Result<()> {
        match self.progress.note_poll(
            Poll { rank: self.clocks.rank, site, address, is_atomic },
            self.clocks.own_sub_group(),
        ) {
            true => Err(self.endless_wait()),
            false => Ok(()),
        }
    }

    #[cold]
    fn endless_wait(&self) -> Error {
        let poll = self.progress.wait.last_poll.map(|poll| (poll, self.place_of(poll.address)));
        let spin = self.progress.wait.spinner;
        self.unwritten_read()
            .unwrap_or_else(|| self.reporter.endless_wait(self.first_item(), poll, spin))
    }

    fn place_of(&self, address: usize) -> Place {
        let local = self.shadow.local();
        if local.contains(&address) {
            Place::Local(address - local.start)
        } else {
            Place::Global(address)
        }
    }

    /// Deals with the usual steps, without a call. If it says `false`, the step is for [`inspect`](Self::inspect).
    #[inline(always)]
    pub(super) fn waves_through(&mut self, step: &Step, site: Site) -> bool {
        match *step {
            Step::Read(bytes) => {
                let address = bytes.0.addr();
                let is_done =
                    self.progress.last_read != address && self.lone_access(bytes, Kind::Read, site);
                if is_done {
                    self.progress.last_read = address;
                }
                is_done
            }
            Step::Write(bytes) => {
                self.progress.note_change();
                self.lone_access(bytes, Kind::Write, site)
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn lone_access(&mut self, bytes: Bytes, kind: Kind, site: Site) -> bool {
        self.shortcuts.take((site, kind), bytes, self.clocks.moment(), &mut self.shadow.rows)
    }

    /// # Safety
    ///
    /// As for [`Inspector::inspect`](crate::kernel::checks::Inspector::inspect).
    #[inline]
    pub(super) unsafe fn inspect(&mut self, step: &Step, site: Site) -> Result<()> {
        match *step {
            Step::Read(bytes) => self.read(bytes, site),
            Step::Write(bytes) => {
                self.progress.note_change();
                self.access(bytes, Kind::Write, site)
            }
            // SAFETY: the caller's promise.
            Step::Atomic(word, effect, order, scope) => unsafe {
                self.atomic(word, effect, (order, scope), site)
            },
            Step::Fence(order, scope) => {
                self.clocks.fence(order, scope);
                Ok(())
            }
            Step::Spin => self.spin(site),
            Step::Follow { first, index, alignment } => self.follow(first, index, alignment, site),
            Step::Pass { is_in_sub_group, name, argument } => {
                let claim = Claim { site, name, argument: self.comparable(argument) };
                self.claims[usize::from(is_in_sub_group)].add(self.clocks.rank, claim);
                Ok(())
            }
        }
    }

    /// Each work-item may have its own copy of a range, at an address of its own.
    fn comparable(&self, argument: Argument) -> Argument {
        let is_common = |address: &usize| {
            self.shadow.local().contains(address)
                || self.operands.iter().any(|operand| operand.allocation.contains(address))
        };
        match argument {
            Argument::Address(address) if !is_common(&address) => Argument::Address(0),
            _ => argument,
        }
    }

    #[inline(always)]
    fn read(&mut self, bytes: Bytes, site: Site) -> Result<()> {
        self.access(bytes, Kind::Read, site)?;
        let address = bytes.0.addr();
        let is_repeated = mem::replace(&mut self.progress.last_read, address) == address;
        if is_repeated { self.poll(address, false, site) } else { Ok(()) }
    }

    #[inline(always)]
    fn access(&mut self, Bytes(start, size): Bytes, kind: Kind, site: Site) -> Result<()> {
        let (address, now) = (start.addr(), self.clocks.moment());
        let Some(region) = self.shadow.region_of(address) else {
            self.shortcuts.pass_over(site, kind, address, &self.shadow);
            return Ok(());
        };
        let keeps_extra = self.clocks.has_released || self.items_started <= ITEMS_ON_TRIAL;
        let must_be_written = kind.reads() && (region == 0 || self.has_blanks);
        let Some(mark) = self.stamps.mark(site, now) else {
            return Err(self.reporter.too_large());
        };
        let new = Newcomer { mark, kind, clocks: &self.clocks, stamps: &self.stamps, keeps_extra };
        let noted = self.shadow.note(region, address..address + size, new);
        self.shortcuts.learn(site, (region, address), new, must_be_written, &self.shadow);
        match noted {
            Ok(Some(address)) if must_be_written => self.note_unwritten(address, kind, site),
            Ok(_) => {}
            Err(objection) => return Err(self.objection(*objection, kind, site)),
        }
        Ok(())
    }

    #[cold]
    fn objection(&self, objection: Objection, kind: Kind, site: Site) -> Error {
        let Objection::Race { address, earlier, kind: theirs } = objection else {
            return self.reporter.no_memory();
        };
        let own = Access { site, moment: self.clocks.moment() };
        self.reporter
            .race(self.place_of(address), [(self.stamps.access(earlier), theirs), (own, kind)])
    }

    fn note_unwritten(&mut self, address: usize, kind: Kind, site: Site) {
        let place = self.place_of(address);
        let is_blank = |operand: &Operand| operand.is_blank && operand.index_of(address).is_some();
        if matches!(place, Place::Local(_)) || self.operands.iter().any(is_blank) {
            self.unwritten.get_or_insert((
                place,
                Access { site, moment: self.clocks.moment() },
                kind,
            ));
        }
    }

    /// # Safety
    ///
    /// As for [`inspect`](Self::inspect).
    unsafe fn atomic(
        &mut self,
        word: Bytes,
        effect: Effect,
        (mut order, scope): (Ordering, MemoryScope),
        site: Site,
    ) -> Result<()> {
        let address = word.0.addr();
        let is_local = self.shadow.local().contains(&address);
        // SAFETY: the caller's promise.
        let holds = |expected| unsafe { bits_of(word) == bits_of(Bytes(expected, word.1)) };
        let kind = match effect {
            Effect::Load => Kind::AtomicRead,
            Effect::CompareExchange(expected, failure) if !holds(expected) => {
                order = failure;
                Kind::AtomicRead
            }
            Effect::Store => Kind::AtomicStore,
            _ => Kind::AtomicUpdate,
        };
        if scope == MemoryScope::WorkItem {
            order = Ordering::Relaxed;
        }
        if kind.reads() {
            self.clocks.read_atomic(address, is_local, order, scope);
        }
        self.access(word, kind, site)?;
        if scope == MemoryScope::System {
            // The host may end this wait.
            self.progress.note_change();
        } else if kind.reads() {
            self.poll(address, true, site)?;
        }
        if kind != Kind::AtomicRead {
            self.clocks.write_atomic(address, kind.reads(), order, scope);
            // SAFETY: the caller's promise, and an atomic is in memory that outlasts the launch's groups.
            unsafe { self.progress.note_update(word) };
        }
        Ok(())
    }

    fn follow(
        &self,
        Bytes(first, size): Bytes,
        index: usize,
        alignment: usize,
        site: Site,
    ) -> Result<()> {
        let who = (self.clocks.moment().item, site);
        let exact = index.checked_mul(size).and_then(|distance| first.addr().checked_add(distance));
        let address = first.addr().wrapping_add(index.wrapping_mul(size));
        let homes = || self.operands.iter().filter(|operand| operand.role == Role::Pointer);
        let around = |address: usize| homes().find(|it| it.allocation.contains(&address));
        // One that `offset` took out of its allocation is reported against the nearest.
        let distance = |it: &&Operand| {
            first.addr().abs_diff(first.addr().clamp(it.allocation.start, it.allocation.end))
        };
        let home = around(first.addr())
            .or_else(|| homes().filter(|it| distance(it) <= NEAR).min_by_key(distance));
        let fits = |it: &Operand| {
            exact.is_some_and(|start| {
                it.allocation.start <= start && start.saturating_add(size) <= it.allocation.end
            })
        };
        if size > 0 && !home.is_some_and(fits) {
            Err(self.reporter.stray_pointer(who, home, address, size))
        } else if !address.is_multiple_of(alignment) {
            Err(self.reporter.misaligned_pointer(who, address, alignment))
        } else {
            Ok(())
        }
    }
}
