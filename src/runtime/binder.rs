//! Gathers what a launch's arguments need, and checks that they suit it and each other.

use std::{fmt, ptr};

use super::shape::Shape;
use super::storage::{Area, Mode, Need, Needs, Place};
use crate::backend::Address;
use crate::kernel::strided::Strided;
use crate::kernel::work_item::LOCAL_MEMORY_ALIGNMENT;
use crate::value::axes::{Axes, as_written, per_axis};
use crate::value::error::{Error, Result, error};
use crate::value::rect::Rect;

/// How an accessor shares a window out.
#[derive(Clone, Copy)]
pub(crate) enum Division {
    Each,
    /// As `Each`, but work-items may lie past the edge.
    Padded,
    PerGroup,
    Tiles(Axes),
}

/// Where one request lies in a group's local memory.
#[derive(Clone, Copy, Debug)]
pub struct LocalOffset {
    /// Counting in units tells the optimiser that it may use vector loads.
    units: u16,
}

impl LocalOffset {
    const UNIT: usize = 16;

    /// # Safety
    ///
    /// `local_memory` is that of a launch whose binder reserved `self`.
    #[inline]
    pub(crate) unsafe fn address<T>(self, local_memory: *mut u8) -> *mut T {
        // SAFETY: the caller's promise.
        unsafe { local_memory.add(usize::from(self.units) * Self::UNIT).cast() }
    }
}

/// What arguments are packed with. It keeps the first error, so that packing itself cannot fail.
pub struct Binder<'a> {
    /// `None` if it only measures local memory.
    launch: Option<(Place, &'a Shape)>,
    needs: Needs,
    local_bytes: usize,
    error: Option<Error>,
}

impl<'a> Binder<'a> {
    /// `shape` has been validated.
    pub(super) fn new(place: Place, shape: &'a Shape) -> Self {
        Self { launch: Some((place, shape)), ..Self::measuring() }
    }

    pub(crate) fn measuring() -> Self {
        Self { launch: None, needs: Needs::new(), local_bytes: 0, error: None }
    }

    pub(crate) fn local_bytes(&self) -> usize {
        self.local_bytes
    }

    /// Binds an argument through which every work-item reaches all of `area`.
    pub(crate) fn bind_whole<T, const D: usize>(
        &mut self,
        area: &Area,
        mode: Mode,
    ) -> Strided<T, D> {
        area.at(self.bind(area, mode, None).unwrap_or(Address(ptr::null_mut())))
    }

    /// Binds an argument that gives each work-item or group a part of `area`.
    pub(crate) fn bind_divided<T, const D: usize>(
        &mut self,
        area: &Area,
        mode: Mode,
        division: Division,
    ) -> Strided<T, D> {
        area.at(self.bind(area, mode, Some(division)).unwrap_or(Address(ptr::null_mut())))
    }

    fn bind(&mut self, area: &Area, mode: Mode, division: Option<Division>) -> Option<Address> {
        let (place, shape) = self.launch.filter(|_| self.error.is_none())?;
        let mut bind = || {
            let rect = match division {
                Some(division) => reach(area, division, shape)?,
                None => area.rect,
            };
            // A launch of nothing changes nothing, but it still waits for what it would have used.
            let (rect, mode) =
                if shape.ids.is_empty() { (area.rect, Mode::Read) } else { (rect, mode) };
            self.needs.push(Need { area: Area { storage: area.storage.clone(), rect }, mode });
            check_last_is_apart(&self.needs)?;
            area.storage.address(place)
        };
        bind().map_err(|error| self.error = Some(error)).ok()
    }

    pub(crate) fn reserve_local<T>(&mut self, count: usize) -> LocalOffset {
        const {
            assert!(
                align_of::<T>() <= LOCAL_MEMORY_ALIGNMENT,
                "local memory is aligned to 256 bytes"
            );
        }
        self.reserve_local_bytes(count.saturating_mul(size_of::<T>()), align_of::<T>())
    }

    fn reserve_local_bytes(&mut self, bytes: usize, alignment: usize) -> LocalOffset {
        if self.launch.is_some_and(|(_, shape)| shape.local_range.is_none()) {
            self.error.get_or_insert_with(|| needs_groups("local memory"));
        }
        let start = self.local_bytes.checked_next_multiple_of(alignment.max(LocalOffset::UNIT));
        let start = start.unwrap_or(usize::MAX);
        self.local_bytes = start.saturating_add(bytes);
        // No device's limit reaches an offset that does not fit, so the launch is then refused.
        LocalOffset { units: u16::try_from(start / LocalOffset::UNIT).unwrap_or(u16::MAX) }
    }

    pub(super) fn finish(self) -> Result<Needs> {
        self.error.map_or(Ok(self.needs), Err)
    }
}

impl fmt::Debug for Binder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Binder").finish_non_exhaustive()
    }
}

fn needs_groups(what: &str) -> Error {
    error!(
        KernelArgument,
        "{what} needs work-groups, and this launch has none; take an `NdItem` and launch over an \
         `NdRange`"
    )
}

/// The part of `area` that the launch's work-items are given, if each is given one.
fn reach(area: &Area, division: Division, shape: &Shape) -> Result<Rect> {
    let (dimensions, extent) = (area.storage.dimensions, area.rect.extent());
    let written = |axes: Axes| as_written(axes, dimensions);
    let (accessor, owners, tile) = match division {
        Division::Each | Division::Padded => ("each_mut", "work-items", [1; 3]),
        Division::PerGroup => ("per_group_mut", "work-groups", [1; 3]),
        Division::Tiles(tile) if dimensions == 1 => ("chunks_mut", "work-items", tile),
        Division::Tiles(tile) => ("tiles_mut", "work-items", tile),
    };
    if tile.contains(&0) {
        return Err(error!(Invalid, "`{accessor}` was given {:?}; use at least 1", written(tile)));
    }
    // A linear id counts the padding too, so it cannot say which work-items are past the edge.
    let may_go_by_linear_id = dimensions == 1 && !matches!(division, Division::Padded);
    if dimensions != shape.dimensions && !may_go_by_linear_id {
        return Err(error!(
            Invalid,
            "`{accessor}` cannot divide a {dimensions}-D buffer among the ids of a {}-D launch; \
             give the two the same number of dimensions",
            shape.dimensions
        ));
    }
    let mut ids = shape.ids;
    if let Division::PerGroup = division {
        let local = shape.local_range.ok_or_else(|| needs_groups("`per_group_mut`"))?;
        ids = Rect::whole(per_axis(|a| ids.end[a] / local[a].max(1)));
    }
    if dimensions != shape.dimensions {
        ids = Rect::whole([ids.volume(), 1, 1]);
    }
    let parts = per_axis(|a| extent[a].div_ceil(tile[a]));
    let sticks_out = !ids.is_empty() && (0..3).any(|a| ids.end[a] > parts[a]);
    if sticks_out && !matches!(division, Division::Padded) {
        let pad = if let Division::Each = division { ", or use `each_mut().padded()`" } else { "" };
        return Err(error!(
            Invalid,
            "`{accessor}` has {:?} parts to give out, but the launch has the {owners} {:?}; \
             launch fewer or use a larger buffer{pad}",
            written(parts),
            ids.as_written(dimensions)
        ));
    }
    let scale = |ids: Axes| per_axis(|a| ids[a].saturating_mul(tile[a]));
    Ok(area.rect.clip(&Rect { start: scale(ids.start), end: scale(ids.end) }))
}

/// Refuses the last need if it overlaps an earlier one and either writes.
pub(super) fn check_last_is_apart(needs: &[Need]) -> Result<()> {
    let [earlier @ .., last] = needs else { return Ok(()) };
    for other in earlier.iter().filter(|other| other.area.storage.id == last.area.storage.id) {
        let both_read = other.mode == Mode::Read && last.mode == Mode::Read;
        if let Some(common) = other.area.rect.intersection(&last.area.rect).filter(|_| !both_read) {
            return Err(error!(
                Invalid,
                "two arguments overlap in the elements {:?} of one buffer, and one of them writes; \
                 use windows that are apart, a second buffer, or one `read_write()` for both",
                common.as_written(last.area.storage.dimensions)
            ));
        }
    }
    Ok(())
}
