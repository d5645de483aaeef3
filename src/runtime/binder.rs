//! Gathers what a launch's arguments need, and checks that they suit it and each other.

use std::alloc::Layout;
use std::{fmt, ptr};

use super::area::{Area, Mode, Need, Needs, check_last_is_apart};
use super::discovery::DeviceRecord;
use super::shape::Shape;
use super::specializations::Specializations;
use crate::backend::{Address, Inspection, Operand, Role};
use crate::kernel::strided::Strided;
use crate::kernel::work_item::LOCAL_MEMORY_ALIGNMENT;
use crate::value::axes::{Axes, as_written, parts_of, per_axis};
use crate::value::error::{Error, Result, error};
use crate::value::properties::UsmKind;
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

/// How an accessor uses its elements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Intent {
    pub(crate) mode: Mode,
    /// Whether they are known to have no padding.
    pub(crate) is_unpadded: bool,
}

impl From<Mode> for Intent {
    fn from(mode: Mode) -> Self {
        Self { mode, is_unpadded: false }
    }
}

/// What only the checking device asks about an argument.
#[derive(Clone, Copy)]
struct Manner {
    role: Role,
    is_unpadded: bool,
}

impl From<Role> for Manner {
    fn from(role: Role) -> Self {
        Self { role, is_unpadded: false }
    }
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
    launch: Option<(&'static DeviceRecord, &'a Shape, &'a mut Needs)>,
    pub(crate) specializations: Option<&'a Specializations>,
    /// What the checking device is told, if that is the one.
    pub(super) inspection: Option<&'a mut Inspection>,
    local_bytes: usize,
    pub(super) reduction_bytes: usize,
    error: Option<Error>,
}

impl<'a> Binder<'a> {
    /// `shape` has been validated. What the arguments need is added to `needs`.
    pub(super) fn new(
        device: &'static DeviceRecord,
        shape: &'a Shape,
        specializations: &'a Specializations,
        needs: &'a mut Needs,
    ) -> Self {
        Self {
            launch: Some((device, shape, needs)),
            specializations: Some(specializations),
            ..Self::measuring()
        }
    }

    pub(crate) fn measuring() -> Self {
        Self {
            launch: None,
            specializations: None,
            inspection: None,
            local_bytes: 0,
            reduction_bytes: 0,
            error: None,
        }
    }

    pub(crate) fn local_bytes(&self) -> usize {
        self.local_bytes
    }

    /// Binds an argument through which every work-item reaches all of `area`.
    pub(crate) fn bind_whole<T, const D: usize>(
        &mut self,
        area: &Area,
        Intent { mode, is_unpadded }: Intent,
    ) -> Strided<T, D> {
        self.bind(area, Manner { role: Role::Shared, is_unpadded }, |shape| {
            Ok(unless_empty(shape, area, (area.rect, mode)))
        })
    }

    /// Binds an allocation that work-items reach through pointers.
    pub(crate) fn bind_pointer<T>(&mut self, area: &Area) -> *mut T {
        let usage = |shape: &Shape| Ok(unless_empty(shape, area, (area.rect, Mode::ReadWrite)));
        self.bind::<T, 1>(area, Role::Pointer.into(), usage).first()
    }

    /// Binds an argument that gives each work-item or group a part of `area`.
    pub(crate) fn bind_divided<T, const D: usize>(
        &mut self,
        area: &Area,
        Intent { mode, is_unpadded }: Intent,
        division: Division,
    ) -> Strided<T, D> {
        self.bind(area, Manner { role: Role::Lent, is_unpadded }, |shape| {
            Ok(unless_empty(shape, area, (reach(area, division, shape)?, mode)))
        })
    }

    /// Binds the results of a reduction of `count` elements, whose part takes `bytes` a group.
    pub(crate) fn bind_reduction<T>(
        &mut self,
        area: &Area,
        mode: Mode,
        count: usize,
        bytes: usize,
    ) -> *mut T {
        self.reduction_bytes = self.reduction_bytes.saturating_add(bytes);
        let usage = |_: &Shape| match area.rect.volume() {
            given if given == count => Ok((area.rect, mode)),
            given => Err(error!(
                Invalid,
                "a reduction of {count} was given {given} elements for its result; `slice` the \
                 buffer, or use `array_reduction` of that length"
            )),
        };
        self.bind::<T, 1>(area, Role::Reduction.into(), usage).first()
    }

    /// `usage` says which of its elements the launch uses, and how.
    #[inline]
    fn bind<T, const D: usize>(
        &mut self,
        area: &Area,
        manner: Manner,
        usage: impl Fn(&Shape) -> Result<(Rect, Mode)>,
    ) -> Strided<T, D> {
        area.at(self.add_need(area, manner, &usage).unwrap_or(Address(ptr::null_mut())))
    }

    fn add_need(
        &mut self,
        area: &Area,
        manner: Manner,
        usage: &dyn Fn(&Shape) -> Result<(Rect, Mode)>,
    ) -> Option<Address> {
        let (device, shape, needs) = self.launch.as_mut().filter(|_| self.error.is_none())?;
        let mut add = || {
            area.storage.check_reach(device)?;
            let ((rect, mode), place) = (usage(shape)?, area.storage.place_on(device));
            needs.push(Need { area: area.with_rect(rect), mode, place });
            check_last_is_apart(needs)?;
            if let Some(inspection) = &mut self.inspection {
                inspection.operands.push(operand(device, area, (rect, mode), manner)?);
            }
            area.storage.address(place)
        };
        add().map_err(|error| self.error = Some(error)).ok()
    }

    pub(crate) fn reserve_local<T>(&mut self, count: usize) -> LocalOffset {
        const {
            assert!(
                align_of::<T>() <= LOCAL_MEMORY_ALIGNMENT,
                "local memory is aligned to 256 bytes"
            );
        }
        self.reserve_local_bytes(count.saturating_mul(size_of::<T>()), Layout::new::<T>())
    }

    fn reserve_local_bytes(&mut self, bytes: usize, element: Layout) -> LocalOffset {
        if self.launch.as_ref().is_some_and(|(_, shape, _)| shape.local_range.is_none()) {
            self.error.get_or_insert_with(|| needs_groups("local memory"));
        }
        let start =
            self.local_bytes.checked_next_multiple_of(element.align().max(LocalOffset::UNIT));
        let start = start.unwrap_or(usize::MAX);
        self.local_bytes = start.saturating_add(bytes);
        if let Some(inspection) = &mut self.inspection {
            inspection.local_arrays.push((start..self.local_bytes, element.size()));
        }
        // No device's limit reaches an offset that does not fit, so the launch is then refused.
        LocalOffset { units: u16::try_from(start / LocalOffset::UNIT).unwrap_or(u16::MAX) }
    }

    pub(super) fn finish(self) -> Result<()> {
        self.error.map_or(Ok(()), Err)
    }
}

impl fmt::Debug for Binder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Binder").finish_non_exhaustive()
    }
}

/// A launch of nothing changes nothing, but it still waits for what it would have used.
#[inline]
fn unless_empty(shape: &Shape, area: &Area, usage: (Rect, Mode)) -> (Rect, Mode) {
    if shape.ids.is_empty() { (area.rect, Mode::Read) } else { usage }
}

/// What the checking device knows of an argument that uses `rect` of `area`.
#[cold]
fn operand(
    device: &'static DeviceRecord,
    area: &Area,
    (rect, mode): (Rect, Mode),
    Manner { role, is_unpadded }: Manner,
) -> Result<Operand> {
    let storage = &area.storage;
    // The limit may be another device's.
    storage.check_fits(device)?;
    let start = storage.host_address().0.addr();
    Ok(Operand {
        role: if mode == Mode::Read { Role::Read } else { role },
        span: area.with_rect(rect).span(device)?,
        dimensions: area.array().dimensions,
        origin: area.rect.start,
        allocation: start..start + storage.bytes(),
        is_blank: mode == Mode::Discard && role != Role::Reduction,
        is_unpadded,
        is_open_to_host: storage.home.is_some_and(|home| home.kind != UsmKind::Device),
    })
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
    let (dimensions, extent) = (area.array().dimensions, area.rect.extent());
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
    let parts = per_axis(|a| parts_of(extent[a], tile[a]));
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
