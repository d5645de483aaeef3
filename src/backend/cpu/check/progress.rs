//! Tells when a group has waited so long, with nothing changing, that it will wait for ever.
//!
//! No other group is running, so only the group itself could end its wait. It cannot be known whether a
//! loop is counting towards a timeout, hence the long patience.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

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
    /// Since anything last changed.
    futile_polls: usize,
    pub(super) last_poll: Option<Poll>,
    /// The rank of the first work-item to call `spin_wait` since then, and where.
    pub(super) spinner: Option<(usize, Site)>,
    last_read: usize,
    last_barrier: Option<Site>,
    /// An atomic that was about to be written, and the bits that it had.
    last_update: Option<(Bytes, u64)>,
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
    #[inline]
    pub(super) fn note_change(&mut self) {
        (self.futile_polls, self.last_poll, self.spinner, self.last_update) = (0, None, None, None);
    }

    /// A loop around one barrier is not progress, but going on to another is.
    pub(super) fn note_barrier(&mut self, site: Site) {
        if self.last_barrier != Some(site) {
            self.note_change();
        }
    }

    pub(super) fn pass_barrier(&mut self, site: Site) {
        self.last_barrier = Some(site);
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

    /// Whether a plain read is of the same element as the last.
    #[inline]
    pub(super) fn is_repeated(&mut self, address: usize) -> bool {
        std::mem::replace(&mut self.last_read, address) == address
    }

    /// This and the next say whether patience has run out.
    pub(super) fn note_poll(&mut self, poll: Poll) -> bool {
        self.look_back();
        self.last_poll = Some(poll);
        self.futile_polls += 1;
        self.futile_polls > PATIENCE
    }

    pub(super) fn note_spin(&mut self, (rank, site): (usize, Site), group_size: usize) -> bool {
        self.look_back();
        if self.spinner.get_or_insert((rank, site)).0 == rank {
            self.futile_polls += ROUND + group_size;
        }
        self.futile_polls > PATIENCE
    }
}
