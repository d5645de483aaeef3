//! A reduction inside a kernel, and the steps that turn every work-item's part into the result.
//!
//! Parts combine in an order that only the launch's shape and the device decide, so the result has
//! the same bits every run.

use std::fmt;
use std::ops;

use super::group::team::{Members, Team};
use super::group::value::{GroupValue, Maybe, from_maybe, into_maybe};
use super::operator::{BitAnd, BitOr, BitXor, Multiplies, Operator, Plus, merge};
use super::word::Form;
use crate::data::Pod;

/// What a work-item contributes to a [`reduction`](crate::reduction). It cannot be read.
///
/// `*sum += x` is `sum.combine(x)`, and likewise for `*=`, `&=`, `|=` and `^=` with their operators.
///
/// [`reduction`](crate::reduction()) has an example.
pub struct Reducer<T, Op> {
    part: Option<T>,
    operator: Op,
}

impl<T: Copy, Op: Operator<T>> Reducer<T, Op> {
    /// Makes `value` part of the result.
    #[inline]
    pub fn combine(&mut self, value: T) {
        self.part = merge(self.operator, self.part, Some(value));
    }
}

macro_rules! assignments {
    ($($trait:ident $method:ident $operator:ident,)*) => {$(
        impl<T: Copy> ops::$trait<T> for Reducer<T, $operator>
        where
            $operator: Operator<T>,
        {
            #[inline]
            fn $method(&mut self, value: T) {
                self.combine(value);
            }
        }
    )*};
}
assignments! {
    AddAssign add_assign Plus,
    MulAssign mul_assign Multiplies,
    BitAndAssign bitand_assign BitAnd,
    BitOrAssign bitor_assign BitOr,
    BitXorAssign bitxor_assign BitXor,
}

impl<T, Op> fmt::Debug for Reducer<T, Op> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reducer").finish_non_exhaustive()
    }
}

/// A reduction, as it travels in the argument block.
#[derive(Clone, Copy, Debug)]
pub struct Target<T, Op> {
    pub(crate) first: *mut T,
    /// What replaces the elements' old values, if anything does.
    pub(crate) initial: Option<T>,
    pub(crate) operator: Op,
}

impl<T: Copy, Op: Operator<T>> Target<T, Op> {
    /// # Safety
    ///
    /// The element exists and is initialised, and nobody else uses it.
    #[inline]
    unsafe fn absorb(&self, at: usize, whole: Option<T>) {
        if let Some(whole) = whole {
            // SAFETY: the caller's promise.
            let element = unsafe { &mut *self.first.add(at) };
            *element = self.operator.apply(*element, whole);
        }
    }
}

/// Something that is done to each reduction of a launch in turn.
pub trait Step {
    /// # Safety
    ///
    /// `target` was packed for the running launch, and has `count` elements. There is room for as many
    /// `reducers`, which only this caller uses, and which `Start` has initialised.
    unsafe fn apply<T: GroupValue, Op: Operator<T>>(
        &mut self,
        target: &Target<T, Op>,
        reducers: *mut Reducer<T, Op>,
        count: usize,
    );
}

/// Implements [`Step`] with a body that runs for each element.
macro_rules! step {
    ($name:ty, |$self:ident, $target:ident, $reducer:ident, $at:ident| $body:block) => {
        impl Step for $name {
            #[inline]
            unsafe fn apply<T: GroupValue, Op: Operator<T>>(
                &mut $self,
                $target: &Target<T, Op>,
                reducers: *mut Reducer<T, Op>,
                count: usize,
            ) {
                let mut $at = 0;
                while $at < count {
                    let $reducer = reducers.wrapping_add($at);
                    $body
                    $at = $at.wrapping_add(1);
                }
            }
        }
    };
}

/// Makes the reducers, empty.
pub(super) struct Start;

step!(Start, |self, target, reducer, at| {
    // SAFETY: the caller's promise.
    unsafe { reducer.write(Reducer { part: None, operator: target.operator }) };
});

/// Writes the initial values. One caller in the launch does it, before the result is written.
pub(super) struct Initialize;

step!(Initialize, |self, target, _reducer, at| {
    if let Some(initial) = target.initial {
        // SAFETY: the element exists, and nobody else is using it yet.
        unsafe { target.first.add(at).write(initial) };
    }
});

/// Takes in the reducers that lie this many bytes further on in the same allocation.
pub(super) struct Merge(pub(super) usize);

step!(Merge, |self, target, reducer, at| {
    // SAFETY: the caller's promise, which covers the other reducers too.
    unsafe {
        (*reducer).part = merge(target.operator, (*reducer).part, (*reducer.byte_add(self.0)).part);
    }
});

/// Writes the result, from reducers that hold all the parts.
pub(super) struct Commit;

step!(Commit, |self, target, reducer, at| {
    // SAFETY: the caller's promise; every work-item has finished.
    unsafe { target.absorb(at, (*reducer).part) };
});

/// The global memory through which a GPU's groups pass their parts: for each element of each
/// reduction, a row with a place for each group.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub(super) next: *mut u8,
    pub(super) groups: u32,
    pub(super) team: Members,
}

/// The most memory that one group's place in [`Rows`] takes, for a reduction of `count` elements.
pub(crate) fn row_bytes<T: GroupValue>(count: usize) -> usize {
    count.saturating_mul(size_of::<Maybe<T>>()).saturating_add(align_of::<Maybe<T>>())
}

impl Rows {
    #[inline]
    fn take<T: GroupValue>(&mut self) -> *mut Maybe<T> {
        let gap = self.next.addr().wrapping_neg() % align_of::<Maybe<T>>();
        let row = self.next.wrapping_add(gap).cast::<Maybe<T>>();
        self.next = row.wrapping_add(self.groups as usize).cast();
        row
    }
}

/// Combines a group's parts, and leaves them in the rows, at the group's place.
pub(super) struct Publish(pub(super) Rows, pub(super) u32);

step!(Publish, |self, target, reducer, at| {
    // SAFETY: the caller's promise.
    let part = self.0.team.reduce_some(unsafe { (*reducer).part }, target.operator);
    let row = self.0.take::<T>();
    if self.0.team.0.rank == 0 {
        // SAFETY: the runtime made room for every row, and this place is this group's.
        unsafe { into_maybe(part).__store(row.add(self.1 as usize), Form::Image) };
    }
});

/// Combines the rows, and writes the result. The last group to publish does it.
pub(super) struct Collect(pub(super) Rows);

step!(Collect, |self, target, _reducer, at| {
    let (row, team) = (self.0.take::<T>(), self.0.team);
    let (mut part, mut group) = (None, team.0.rank);
    while group < self.0.groups {
        // SAFETY: the row has this place, and any bits are a value.
        let next = unsafe { Maybe::<T>::__load(row.add(group as usize), Form::Image) };
        part = merge(target.operator, part, from_maybe::<T>(next));
        group = group.wrapping_add(team.0.size);
    }
    let whole = team.reduce_some(part, target.operator);
    if team.0.rank == 0 {
        // SAFETY: the element was initialised before this group learned that it was the last.
        unsafe { target.absorb(at, whole) };
    }
});
