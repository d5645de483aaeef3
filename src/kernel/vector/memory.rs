//! Moves vectors to and from memory that holds scalars.

use super::{Lane, Lanes, Supported, Vector};
use crate::kernel::shared::Shared;

/// Loads and stores. As in SYCL, `offset` counts runs of `N` elements, even if `N` is 3, and the
/// elements need only their own alignment. Each panics if the run is out of bounds.
impl<T: Lane, const N: usize> Vector<T, N>
where
    Lanes<N>: Supported,
{
    /// Loads the `N` elements from `offset * N` on.
    #[inline]
    #[track_caller]
    pub fn load(offset: usize, from: &[T]) -> Self {
        Self::new(from.as_chunks().0[offset])
    }

    /// Stores to the `N` elements from `offset * N` on.
    #[inline]
    #[track_caller]
    pub fn store(self, offset: usize, to: &mut [T]) {
        to.as_chunks_mut().0[offset] = self.lanes;
    }

    /// As [`load`](Self::load), from shared global or local memory.
    #[inline]
    #[track_caller]
    pub fn load_shared(offset: usize, from: Shared<'_, T>) -> Self {
        Self::new(from.load(offset.saturating_mul(N)))
    }

    /// As [`store`](Self::store), to shared global or local memory.
    #[inline]
    #[track_caller]
    pub fn store_shared(self, offset: usize, to: Shared<'_, T>) {
        to.store(offset.saturating_mul(N), self.lanes);
    }
}
