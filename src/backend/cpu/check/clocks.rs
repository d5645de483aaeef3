//! Happens-before, as barriers, atomics and fences establish it.
//!
//! Groups run one after another, each with a clock that ticks at every barrier and release. A plain
//! range's work-items are groups of one.

use std::collections::HashMap;
use std::ops;
use std::sync::atomic::Ordering;

use super::knowledge::Knowledge;
use crate::kernel::ordering::MemoryScope;

/// A point in one work-item's run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Moment {
    /// Its group's rank times the size of a group, plus its own rank.
    pub(super) item: usize,
    /// On its group's clock.
    pub(super) time: u32,
}

/// Something for each of the two scopes that devices tell apart.
#[derive(Clone, Default)]
struct Scoped {
    group: Knowledge,
    device: Knowledge,
}

#[derive(Clone, Default)]
struct Member {
    /// What it has acquired.
    known: Knowledge,
    /// What its fences have released, which any later atomic write passes on.
    fenced: Scoped,
    /// What its atomic reads have come across, which a later fence acquires.
    met: Scoped,
}

/// What an atomic's value carries. Only the `group` that wrote it last gets the narrow part.
#[derive(Default)]
struct Carried {
    group: usize,
    released: Scoped,
}

/// A key of [`Knowledge`] is one of these, and the number of the first work-item in it.
#[derive(Clone, Copy)]
enum Party {
    Item,
    SubGroup,
    Group,
}

impl Party {
    fn key(self, first: usize) -> u64 {
        (first as u64) << 2 | self as u64
    }
}

pub(super) struct Clocks {
    /// The number of the running group's first work-item.
    first: usize,
    /// The running work-item's.
    pub(super) rank: usize,
    members: Vec<Member>,
    lanes: usize,
    now: u32,
    /// The time just after the group's last barrier, and after each sub-group's.
    barrier: u32,
    sub_group_barriers: Vec<u32>,
    /// By an atomic's address.
    carried: HashMap<usize, Carried>,
    /// Until one has, nobody knows anything.
    pub(super) has_released: bool,
}

fn acquires(order: Ordering) -> bool {
    !matches!(order, Ordering::Relaxed | Ordering::Release)
}

fn releases(order: Ordering) -> bool {
    !matches!(order, Ordering::Relaxed | Ordering::Acquire)
}

impl Scoped {
    fn learn(&mut self, other: &Self) {
        self.group.learn(&other.group);
        self.device.learn(&other.device);
    }

    fn add(&mut self, news: &Knowledge, scope: MemoryScope) {
        self.group.learn(news);
        if scope >= MemoryScope::Device {
            self.device.learn(news);
        }
    }

    fn teach(&self, pupil: &mut Knowledge, scope: MemoryScope) {
        pupil.learn(&self.group);
        if scope >= MemoryScope::Device {
            pupil.learn(&self.device);
        }
    }
}

impl Clocks {
    /// `lanes` is a power of two.
    pub(super) fn new(group_size: usize, lanes: usize) -> Self {
        Self {
            first: 0,
            rank: 0,
            members: vec![Member::default(); group_size],
            lanes,
            now: 0,
            barrier: 0,
            sub_group_barriers: vec![0; group_size.div_ceil(lanes)],
            carried: HashMap::new(),
            has_released: false,
        }
    }

    #[inline]
    pub(super) fn start_group(&mut self, rank: usize) {
        if self.now > 0 || self.has_released {
            self.sub_group_barriers.fill(0);
            self.members.fill(Member::default());
        }
        (self.first, self.now, self.barrier) = (rank * self.members.len(), 0, 0);
    }

    #[inline]
    pub(super) fn moment(&self) -> Moment {
        Moment { item: self.first + self.rank, time: self.now }
    }

    #[inline]
    pub(super) fn own_sub_group(&self) -> usize {
        self.rank >> self.lanes.trailing_zeros()
    }

    /// Its number in the running group, if `item` is in that.
    #[inline]
    pub(super) fn sub_group_of(&self, item: usize) -> Option<usize> {
        let rank = item.wrapping_sub(self.first);
        (rank < self.members.len()).then(|| rank >> self.lanes.trailing_zeros())
    }

    /// Whether `earlier` happens before what the running work-item does now.
    #[inline]
    pub(super) fn has_passed(&self, earlier: Moment) -> bool {
        let Moment { item, time } = earlier;
        let is_ordered_by_barriers = self.sub_group_of(item).is_some_and(|theirs| {
            item == self.first + self.rank
                || time < self.barrier
                || theirs == self.own_sub_group() && time < self.sub_group_barriers[theirs]
        });
        is_ordered_by_barriers || self.has_released && self.has_acquired(earlier)
    }

    fn has_acquired(&self, Moment { item, time }: Moment) -> bool {
        let (known, rank) = (&self.members[self.rank].known, item % self.members.len());
        let parties =
            [(Party::Item, 0), (Party::SubGroup, rank % self.lanes), (Party::Group, rank)];
        parties.into_iter().any(|(party, place)| time < known.time_of(party.key(item - place)))
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub(super) fn pass_barrier(&mut self) {
        self.barrier = self.tick();
        self.pool_knowledge(0..self.members.len());
    }

    pub(super) fn pass_sub_group_barrier(&mut self, ranks: ops::Range<usize>) {
        self.sub_group_barriers[ranks.start / self.lanes] = self.tick();
        self.pool_knowledge(ranks);
    }

    fn pool_knowledge(&mut self, ranks: ops::Range<usize>) {
        if self.has_released {
            let (members, mut all) = (&mut self.members[ranks], Knowledge::default());
            members.iter().for_each(|member| all.learn(&member.known));
            members.iter_mut().for_each(|member| member.known.clone_from(&all));
        }
    }

    /// All that happens before this point of the running work-item.
    fn release(&mut self) -> Knowledge {
        self.has_released = true;
        let (item, lane) = (self.first + self.rank, self.rank % self.lanes);
        let own = [
            (Party::Item.key(item), self.tick()),
            (Party::SubGroup.key(item - lane), self.sub_group_barriers[self.rank / self.lanes]),
            (Party::Group.key(self.first), self.barrier),
        ];
        let known = &mut self.members[self.rank].known;
        for (key, time) in own.into_iter().filter(|&(_, time)| time > 0) {
            known.learn(&Knowledge::of(key, time));
        }
        known.clone()
    }

    pub(super) fn fence(&mut self, order: Ordering, scope: MemoryScope) {
        if acquires(order) {
            let Member { known, met, .. } = &mut self.members[self.rank];
            met.teach(known, scope);
        }
        if releases(order) {
            let past = self.release();
            self.members[self.rank].fenced.add(&past, scope);
        }
    }

    /// What the atomic at `address` carries for this group. The next has another in its local memory.
    fn carried_at(&mut self, address: usize, is_local: bool) -> Option<&mut Scoped> {
        let carried = self.carried.get_mut(&address)?;
        if carried.group != self.first {
            let device =
                if is_local { Knowledge::default() } else { carried.released.device.clone() };
            *carried =
                Carried { group: self.first, released: Scoped { device, ..Scoped::default() } };
        }
        Some(&mut carried.released)
    }

    pub(super) fn read_atomic(
        &mut self,
        address: usize,
        is_local: bool,
        order: Ordering,
        scope: MemoryScope,
    ) {
        if self.has_released
            && let Some(released) = self.carried_at(address, is_local).cloned()
        {
            let member = &mut self.members[self.rank];
            member.met.learn(&released);
            if acquires(order) {
                released.teach(&mut member.known, scope);
            }
        }
    }

    /// A write that `is_update` has just read the atomic, and passes on what that carried.
    pub(super) fn write_atomic(
        &mut self,
        address: usize,
        is_update: bool,
        order: Ordering,
        scope: MemoryScope,
    ) {
        if !self.has_released && !releases(order) {
            return;
        }
        let mut released = self.members[self.rank].fenced.clone();
        if releases(order) {
            released.add(&self.release(), scope);
        }
        match self.carried.get_mut(&address) {
            Some(carried) if is_update => carried.released.learn(&released),
            _ if released.group.is_empty() => _ = self.carried.remove(&address),
            _ => _ = self.carried.insert(address, Carried { group: self.first, released }),
        }
    }
}
