//! A host image, as the program carries it and a launch holds it.

/// One kernel's code for one instruction set.
#[derive(Debug)]
#[allow(missing_docs, reason = "hidden")]
pub struct HostCode {
    /// It takes the argument block, a `Share`, a `Progress` and the group's local memory.
    pub entry: unsafe extern "C" fn(*const u8, *const u8, *mut u8, *mut u8),
    /// The columns and rows of its whole chunks, or zeros if it has none.
    pub whole: [usize; 2],
    /// The lanes of its ragged chunks, or zero if it has none.
    pub ragged: usize,
    /// The fewest work-items that repay another thread's help.
    pub least_piece: usize,
    /// Why a chunk is just one work-item, if it is.
    pub why_scalar: &'static str,
}

impl HostCode {
    pub(crate) fn most_lanes(&self) -> usize {
        self.ragged.max(self.whole[0] * self.whole[1])
    }
}
