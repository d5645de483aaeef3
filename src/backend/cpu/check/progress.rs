//! Tells when a group has waited so long, with nothing changing, that it will wait for ever.
//!
//! No other group is running, so only the group itself could end its wait. It cannot be known whether a
//! loop is counting towards a timeout, hence the long patience.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::{mem, ops};

use crate::kernel::checks::Bytes;
use crate::kernel::intrinsics::Site;

/// In polls.
const PATIENCE: usize = 1 << 23;
/// A round of `spin_wait` counts as this many polls, and one for each work-item.
const ROUND: usize = 8;

/// A read that may be a loop's test.
#[derive(Clone, Copy)]
pub(super) struct Poll {
    pub(super) rank: usize,
    pub(super) site: Site,
    pub(super) address: usize,
    pub(super) is_atomic: bool,
}

#[derive(Default)]
pub(super) struct Progress {
    /// The group's wait, if it is in one.
    pub(super) wait: Wait,
    /// Those that the group has passed since anything last changed.
    barriers: Vec<Site>,
    /// Whether each sub-group has polled or spun since it last met.
    has_waited: Vec<bool>,
    /// A plain read of the same address again is a poll.
    pub(super) last_read: usize,
    /// An atomic that was about to be written, and the bits that it had.
    last_update: Option<(Bytes, u64)>,
}

#[derive(Default)]
pub(super) struct Wait {
    futile_polls: usize,
    pub(super) last_poll: Option<Poll>,
    /// The rank of the first work-item to call `spin_wait`, and where.
    pub(super) spinner: Option<(usize, Site)>,
    /// From the lowest address that was polled to the highest.
    polled: ops::Range<usize>,
}

/// # Safety
///
/// It is an aligned word that can be read.
pub(super) unsafe fn bits_of(Bytes(word, size): Bytes) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            4 => AtomicU32::from_ptr(word.cast_mut().cast()).load(Ordering::Relaxed).into(),
            _ => AtomicU64::from_ptr(word.cast_mut().cast()).load(Ordering::Relaxed),
        }
    }
}

impl Progress {
    pub(super) fn new(sub_groups: usize) -> Self {
        Self { has_waited: vec![false; sub_groups], ..Self::default() }
    }

    #[inline]
    pub(super) fn note_change(&mut self) {
        if self.wait.futile_polls > 0 {
            self.wait = Wait::default();
        }
        self.barriers.clear();
        self.last_update = None;
    }

    /// Going round the same barriers is not progress, but coming to another is.
    pub(super) fn note_barrier(&mut self, site: Site) {
        if self.wait.futile_polls > 0 && !self.barriers.contains(&site) {
            self.wait = Wait::default();
        }
    }

    pub(super) fn pass_barrier(&mut self, site: Site) {
        if !self.barriers.contains(&site) {
            self.barriers.push(site);
        }
    }

    /// A sub-group that comes to a collective without waiting is at work.
    pub(super) fn pass_meeting(&mut self, sub_group: usize) {
        if !mem::take(&mut self.has_waited[sub_group]) {
            self.note_change();
        }
    }

    /// # Safety
    ///
    /// `word` is an atomic that can be read until the launch ends.
    pub(super) unsafe fn note_update(&mut self, word: Bytes) {
        self.look_back();
        // SAFETY: the caller's promise.
        self.last_update = Some((word, unsafe { bits_of(word) }));
    }

    fn look_back(&mut self) {
        // SAFETY: `note_update` was promised it.
        if self.last_update.take().is_some_and(|(word, old)| unsafe { bits_of(word) } != old) {
            self.note_change();
        }
    }

    /// This and the next say whether patience has run out.
    pub(super) fn note_poll(&mut self, poll: Poll, sub_group: usize) -> bool {
        self.look_back();
        self.has_waited[sub_group] = true;
        let Wait { futile_polls, last_poll, polled, .. } = &mut self.wait;
        // A walk over an array is not a wait.
        if !polled.contains(&poll.address) {
            let start = if last_poll.is_some() { polled.start } else { usize::MAX };
            *polled = start.min(poll.address)..polled.end.max(poll.address + 1);
            *futile_polls = 0;
        }
        (*futile_polls, *last_poll) = (*futile_polls + 1, Some(poll));
        *futile_polls > PATIENCE
    }

    pub(super) fn note_spin(
        &mut self,
        spinner: (usize, Site),
        sub_group: usize,
        group_size: usize,
    ) -> bool {
        self.look_back();
        self.has_waited[sub_group] = true;
        if self.wait.spinner.get_or_insert(spinner).0 == spinner.0 {
            self.wait.futile_polls += ROUND + group_size;
        }
        self.wait.futile_polls > PATIENCE
    }
}

#[cfg(test)]
mod tests {
    use std::panic::Location;

    use super::*;

    #[test]
    fn only_polls_of_known_addresses_use_up_patience() {
        let mut progress = Progress::new(1);
        let mut poll = |address| {
            let is_out = progress
                .note_poll(Poll { rank: 0, site: Location::caller(), address, is_atomic: true }, 0);
            (progress.wait.futile_polls, is_out)
        };
        assert_eq!([8, 8, 12, 16, 4, 8, 16].map(|at| poll(at).0), [1, 2, 1, 1, 1, 2, 3]);
        progress.wait.futile_polls = PATIENCE;
        assert!(progress.note_spin((0, Location::caller()), 0, 1));
        progress.note_change();
        assert!(!progress.note_spin((0, Location::caller()), 0, 1));
    }
}
