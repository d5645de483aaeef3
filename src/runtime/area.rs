//! A box within a buffer, and a command's use of one.

use std::alloc::Layout;
use std::sync::Arc;

use smallvec::SmallVec;

use super::discovery::DeviceRecord;
use super::storage::{Place, Storage};
use crate::backend::{Address, Span};
use crate::kernel::strided::Strided;
use crate::value::axes::{Axes, checked_volume, delinearize, linearize};
use crate::value::error::{Result, error};
use crate::value::properties::UsmKind;
use crate::value::rect::Rect;

/// How a command uses the elements that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Read,
    ReadWrite,
    /// It writes them, and their old contents do not matter.
    Discard,
}

/// A dense array somewhere in a buffer's bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Array {
    pub(crate) offset: usize,
    pub(crate) extent: Axes,
    pub(crate) dimensions: usize,
    pub(crate) element_size: usize,
}

#[derive(Clone)]
pub(crate) struct Area {
    pub(crate) storage: Arc<Storage>,
    /// A box in [`array`](Self::array).
    pub(crate) rect: Rect,
    reinterpreted: Option<Arc<Array>>,
}

impl Area {
    pub(crate) fn whole(storage: Arc<Storage>) -> Self {
        Self { rect: Rect::whole(storage.array.extent), storage, reinterpreted: None }
    }

    /// Another box in the same array.
    #[inline]
    pub(crate) fn with_rect(&self, rect: Rect) -> Self {
        Self { rect, ..self.clone() }
    }

    #[inline]
    pub(crate) fn array(&self) -> &Array {
        self.reinterpreted.as_deref().unwrap_or(&self.storage.array)
    }

    /// The offset of the first element in the buffer's bytes, and of the end of the last.
    fn byte_span(&self) -> [usize; 2] {
        let Array { offset, extent, element_size, .. } = *self.array();
        if self.rect.is_empty() {
            return [offset; 2];
        }
        let last = linearize(self.rect.end.map(|end| end - 1), extent);
        [linearize(self.rect.start, extent), last + 1].map(|rank| offset + rank * element_size)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.rect.volume() * self.array().element_size
    }

    /// Where it lies for `device`.
    pub(super) fn span(&self, device: &'static DeviceRecord) -> Result<Span> {
        let (storage, array) = (&self.storage, self.array());
        let place = storage.place_on(device);
        Ok(Span {
            base: storage.address(place)?.plus(array.offset),
            outer: array.extent,
            rect: self.rect,
            element_size: array.element_size,
            is_pinned: place == Place::Host
                && storage.home.is_some_and(|home| home.kind == UsmKind::Host),
        })
    }

    /// The same bytes as an array of `extent`. The caller has seen that they suit the `element`.
    pub(crate) fn reinterpret(
        &self,
        element: Layout,
        extent: Axes,
        dimensions: usize,
    ) -> Result<Self> {
        let ([offset, end], bytes) = (self.byte_span(), self.bytes());
        if end - offset != bytes {
            return Err(error!(
                Invalid,
                "the window {:?} has gaps between its rows, so it cannot be seen as another array; \
                 take whole rows",
                self.rect.as_written(self.array().dimensions)
            ));
        }
        if checked_volume(extent).and_then(|count| count.checked_mul(element.size())) != Some(bytes)
        {
            return Err(error!(
                Invalid,
                "{:?} elements of {} bytes do not make up the window's {bytes} bytes; give a range \
                 that does",
                crate::value::axes::as_written(extent, dimensions),
                element.size()
            ));
        }
        let alignment = self.storage.alignment().min(1 << offset.trailing_zeros().min(31));
        if alignment < element.align() && bytes > 0 {
            return Err(error!(
                Invalid,
                "the window is aligned to {alignment} bytes, and the new type needs {}; start it at \
                 a multiple of that, in a buffer of that type or from `Buffer::zeroed`",
                element.align()
            ));
        }
        let array = Array { offset, extent, dimensions, element_size: element.size() };
        let reinterpreted = (array != self.storage.array).then(|| Arc::new(array));
        Ok(Self { storage: self.storage.clone(), rect: Rect::whole(extent), reinterpreted })
    }

    /// The least box of the buffer's own elements around the bytes from its first to its last.
    fn footprint(&self) -> Rect {
        let (Array { extent, element_size, .. }, [start, end]) =
            (self.storage.array, self.byte_span());
        if self.reinterpreted.is_none() {
            return self.rect;
        } else if element_size == 0 && !self.rect.is_empty() {
            // Bytes cannot tell such elements apart.
            return Rect::whole(extent);
        } else if start == end {
            return Rect::whole([0; 3]);
        }
        let [first, last] = [start, end - 1].map(|byte| delinearize(byte / element_size, extent));
        let mut footprint = Rect::new(first, last.map(|at| at + 1));
        // Where it passes from one row or plane to the next, it takes in all of each.
        for faster in (0..2).filter(|&a| first[a + 1..] != last[a + 1..]) {
            (footprint.start[faster], footprint.end[faster]) = (0, extent[faster]);
        }
        footprint
    }

    /// The elements that the two may share, as the user would write them.
    pub(crate) fn overlap(&self, other: &Self) -> Option<Vec<std::ops::Range<usize>>> {
        let ([start, end], [other_start, other_end]) = match self.storage.id == other.storage.id {
            false => return None,
            true if self.array() == other.array() => {
                return Some(
                    self.rect.intersection(&other.rect)?.as_written(self.array().dimensions),
                );
            }
            true => (self.byte_span(), other.byte_span()),
        };
        let common = self.footprint().intersection(&other.footprint());
        let common = common.filter(|_| start < other_end && other_start < end)?;
        Some(common.as_written(self.storage.array.dimensions))
    }

    /// The box as a raw view of the copy that starts at `base`. `T` is the array's element.
    pub(crate) fn at<T, const D: usize>(&self, base: Address) -> Strided<T, D> {
        let Array { offset, extent, element_size, .. } = *self.array();
        let first = match self.rect.is_empty() || element_size == 0 {
            true => std::ptr::dangling_mut(),
            false => {
                base.plus(offset).0.cast::<T>().wrapping_add(linearize(self.rect.start, extent))
            }
        };
        Strided::new(first, self.rect.extent(), extent)
    }

    pub(crate) fn on_host<T, const D: usize>(&self) -> Strided<T, D> {
        self.at(self.storage.host_address())
    }
}

/// A command's use of an area.
#[derive(Clone)]
pub(super) struct Need {
    pub(super) area: Area,
    pub(super) mode: Mode,
    pub(super) place: Place,
}

/// A command with no more needs than this allocates nothing for them.
pub(super) const USUAL_NEEDS: usize = 8;

pub(super) type Needs = SmallVec<[Need; USUAL_NEEDS]>;

impl Need {
    /// Puts the need in terms of the buffer's own elements, which is how they are tracked.
    #[inline]
    pub(super) fn track(&mut self) {
        let Self { area, mode, .. } = self;
        if area.reinterpreted.is_none() {
            return;
        }
        let bytes = area.bytes();
        area.rect = area.footprint();
        area.reinterpreted = None;
        // The bytes that it does not cover must be kept.
        if *mode == Mode::Discard && area.bytes() != bytes {
            *mode = Mode::ReadWrite;
        }
    }

    pub(super) fn tracked(mut self) -> Self {
        self.track();
        self
    }

    /// The elements that would have two latest copies. Views may share one without sharing a byte.
    fn written_in_two_places(&self, other: &Self) -> Option<Vec<std::ops::Range<usize>>> {
        let storage = &self.area.storage;
        let is_split = storage.id == other.area.storage.id && self.place != other.place;
        if !is_split || self.mode == Mode::Read || other.mode == Mode::Read {
            return None;
        }
        let common = self.area.footprint().intersection(&other.area.footprint())?;
        Some(common.as_written(storage.array.dimensions))
    }
}

/// Refuses the last need if it overlaps an earlier one and either writes.
#[inline]
pub(super) fn check_last_is_apart(needs: &[Need]) -> Result<()> {
    let [earlier @ .., last] = needs else { return Ok(()) };
    let shares_buffer = |other: &Need| Arc::ptr_eq(&other.area.storage, &last.area.storage);
    if earlier.iter().any(shares_buffer) { check_is_apart(earlier, last) } else { Ok(()) }
}

fn check_is_apart(earlier: &[Need], last: &Need) -> Result<()> {
    if let Some(common) = earlier.iter().find_map(|other| other.written_in_two_places(last)) {
        return Err(error!(
            Invalid,
            "two arguments overlap in the elements {common:?} of one buffer, and write them in two \
             memories; give each whole elements and rows of its own, or use two tasks"
        ));
    }
    let mut rivals =
        earlier.iter().filter(|other| (other.mode, last.mode) != (Mode::Read, Mode::Read));
    match rivals.find_map(|other| other.area.overlap(&last.area)) {
        Some(common) => Err(error!(
            Invalid,
            "two arguments overlap in the elements {common:?} of one buffer, and one of them writes; \
             use windows that are apart, a second buffer, or one `read_write()` for both"
        )),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests;
