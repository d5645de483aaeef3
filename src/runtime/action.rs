//! A validated command that is ready to be scheduled.

use super::binder::{Binder, check_last_is_apart};
use super::discovery::DeviceRecord;
use super::program;
use super::shape::Shape;
use super::storage::{Area, Mode, Need, Needs, Place};
use crate::backend::{ArgumentBlock, Launch, Operation, Pattern, Span};
use crate::kernel::abi::LaunchHeader;
use crate::kernel::entry::Descriptor;
use crate::kernel::work_item::Header;
use crate::value::axes::per_axis;
use crate::value::error::{Result, error};
use crate::value::rect::Rect;

/// What a device is to do, and every element that it touches.
pub(crate) struct Action {
    pub(super) operation: Operation,
    pub(super) needs: Needs,
}

impl Action {
    pub(crate) fn nothing() -> Self {
        Self { operation: Operation::Nothing, needs: Needs::new() }
    }

    /// The one launch that every kernel goes through. `pack` packs `kernel`'s arguments.
    pub(crate) fn launch(
        device: &'static DeviceRecord,
        kernel: &Descriptor,
        shape: &Shape,
        pack: &dyn Fn(&mut Binder<'_>) -> ArgumentBlock,
    ) -> Result<Self> {
        let limit = device.properties.max_parameter_size;
        let bytes = kernel.block_size - size_of::<Header>();
        if bytes > limit {
            return Err(error!(
                KernelArgument,
                "the arguments of kernel `{}` take {bytes} bytes, and {device} allows {limit}; \
                 put large values in a buffer",
                kernel.attributes.source.name
            ));
        }
        let loaded = program::load(device, kernel)?;
        let group_size = shape.group_size(kernel.attributes, loaded.max_group_size, device)?;

        let mut binder = Binder::new(Place::of(device), shape);
        let mut block = pack(&mut binder);
        let local_bytes = binder.local_bytes();
        let needs = binder.finish()?;
        program::check_local_memory(device, local_bytes)?;
        if shape.ids.is_empty() {
            return Ok(Self { operation: Operation::Nothing, needs });
        }

        let range = shape.ids.extent();
        *block.header_mut() = Header {
            launch: LaunchHeader::EMPTY,
            offset: shape.ids.start,
            range,
            group_range: per_axis(|a| range[a].div_ceil(group_size[a])),
        };
        let launch = Launch {
            kernel: *kernel,
            handle: loaded.handle,
            max_group_size: loaded.max_group_size,
            block,
            group_size,
            local_bytes,
        };
        Ok(Self { operation: Operation::Launch(launch), needs })
    }

    pub(crate) fn fill(device: &'static DeviceRecord, to: &Area, pattern: Pattern) -> Result<Self> {
        let operation = Operation::Fill { to: span(to, device)?, pattern };
        Ok(Self {
            operation,
            needs: Needs::from_iter([Need { area: to.clone(), mode: Mode::Discard }]),
        })
    }

    pub(crate) fn copy(device: &'static DeviceRecord, from: &Area, to: &Area) -> Result<Self> {
        let (count, room) = (from.rect.volume(), to.rect.volume());
        if count > room {
            return Err(error!(
                Invalid,
                "cannot copy {count} elements to a window of {room}; slice the source to fit"
            ));
        }
        let mut needs = Needs::from_iter([Need { area: from.clone(), mode: Mode::Read }]);
        for rect in first_elements(&to.rect, count) {
            needs.push(Need { area: Area { rect, ..to.clone() }, mode: Mode::Discard });
            check_last_is_apart(&needs)?;
        }
        Ok(Self {
            operation: Operation::Copy { from: span(from, device)?, to: span(to, device)? },
            needs,
        })
    }
}

fn span(area: &Area, device: &'static DeviceRecord) -> Result<Span> {
    let storage = &area.storage;
    Ok(Span {
        base: storage.address(Place::of(device))?,
        outer: storage.extent,
        rect: area.rect,
        element_size: storage.element_size(),
    })
}

/// The first `count` elements of `rect` in linear order: whole planes, whole rows, and part of a row.
fn first_elements(rect: &Rect, count: usize) -> impl Iterator<Item = Rect> {
    let [width, height, _] = rect.extent().map(|extent| extent.max(1));
    let (x, y, z) = (count % width, count / width % height, count / width / height);
    let pieces = [
        ([0, 0, 0], [width, height, z]),
        ([0, 0, z], [width, y, z + 1]),
        ([0, y, z], [x, y + 1, z + 1]),
    ];
    pieces
        .into_iter()
        .map(|(start, end)| rect.clip(&Rect { start, end }))
        .filter(|piece| !piece.is_empty())
}
