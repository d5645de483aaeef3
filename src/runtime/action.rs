//! A validated command that is ready to be scheduled.

use tracing::Span as TraceSpan;

use super::area::{Area, Mode, Need, Needs, check_last_is_apart};
use super::binder::Binder;
use super::discovery::DeviceRecord;
use super::host_task::Body;
use super::program;
use super::shape::Shape;
use super::specializations::Specializations;
use super::storage::Place;
use crate::backend::{
    Address, ArgumentBlock, Hint, Inspection, KernelHandle, Launch, MAX_REDUCTION_BYTES, Operation,
    Pattern, Span,
};
use crate::kernel::entry::Descriptor;
use crate::kernel::work_item::Header;
use crate::value::axes::{Axes, as_written, parts_of};
use crate::value::error::{Result, error};
use crate::value::properties::UsmKind;
use crate::value::rect::Rect;

/// What a device or a host task is to do, and every element that it touches.
pub(crate) struct Action {
    pub(super) duty: Duty,
    pub(super) needs: Needs,
}

/// An action without its needs, which can be used up while their buffers are locked.
pub(super) struct Duty {
    pub(super) operation: Operation,
    pub(super) task: Option<Body>,
    /// Whether it is all done by a stream, in the device's memory.
    pub(super) is_recordable: bool,
    /// What a trace calls it.
    pub(super) name: &'static str,
    /// It lasts from submission until the command is seen to be complete.
    pub(super) span: TraceSpan,
}

impl Duty {
    #[inline]
    pub(super) fn nothing() -> Self {
        Self {
            operation: Operation::Nothing,
            task: None,
            is_recordable: true,
            name: "nothing",
            span: TraceSpan::none(),
        }
    }
}

/// The needs of a host task, as its arguments declare them.
pub struct TaskNeeds {
    pub(crate) device: &'static DeviceRecord,
    needs: Needs,
}

impl TaskNeeds {
    pub(crate) fn new(device: &'static DeviceRecord) -> Self {
        Self { device, needs: Needs::new() }
    }

    pub(crate) fn add(&mut self, area: &Area, mode: Mode, place: Place) -> Result<Address> {
        self.needs.push(Need { area: area.clone(), mode, place });
        check_last_is_apart(&self.needs)?;
        area.storage.address(place)
    }
}

impl std::fmt::Debug for TaskNeeds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TaskNeeds").finish_non_exhaustive()
    }
}

impl Action {
    #[inline]
    fn new(name: &'static str, operation: Operation, needs: Needs) -> Self {
        Self { duty: Duty { operation, name, ..Duty::nothing() }, needs }
    }

    #[inline]
    pub(crate) fn nothing() -> Self {
        Self { duty: Duty::nothing(), needs: Needs::new() }
    }

    fn unrecordable(mut self) -> Self {
        self.duty.is_recordable = false;
        self
    }

    pub(crate) fn host_task(needs: TaskNeeds, body: Body) -> Self {
        let duty =
            Duty { task: Some(body), is_recordable: false, name: "host_task", ..Duty::nothing() };
        Self { duty, needs: needs.needs }
    }

    pub(crate) fn update_host(area: &Area) -> Self {
        let need = Need { area: area.clone(), mode: Mode::Read, place: Place::Host };
        Self::new("update_host", Operation::Nothing, Needs::from_iter([need])).unrecordable()
    }

    /// The runtime prefetches by itself whatever is not in a shared allocation, and takes no advice.
    pub(crate) fn hint(device: &'static DeviceRecord, area: &Area, hint: Hint) -> Result<Self> {
        let is_shared = area.storage.home.is_some_and(|home| home.kind == UsmKind::Shared)
            && area.storage.place_on(device) == Place::Host;
        let name = match hint {
            Hint::Prefetch => "prefetch",
            Hint::Advice(_) if is_shared => "mem_advise",
            Hint::Advice(_) => {
                return Ok(Self::new("mem_advise", Operation::Nothing, Needs::new()).unrecordable());
            }
        };
        let about = area.span(device)?;
        let operation =
            if is_shared { Operation::Hint { about, hint } } else { Operation::Nothing };
        Ok(Self::new(name, operation, Needs::from_iter([need(area.clone(), Mode::Read, device)]))
            .unrecordable())
    }

    /// The one launch that every kernel goes through. `pack` packs `kernel`'s arguments.
    ///
    /// An action is large, so this one is made in place, out of [`nothing`](Self::nothing).
    pub(crate) fn launch(
        &mut self,
        device: &'static DeviceRecord,
        kernel: &Descriptor,
        shape: &Shape,
        specializations: &Specializations,
        pack: &dyn Fn(&mut Binder<'_>, &mut ArgumentBlock),
    ) -> Result<()> {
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
        let program = program::find(device, kernel)?;
        let group_size =
            shape.group_size(kernel.attributes, program.group_limit(kernel)?, device)?;

        let range = if shape.ids.is_empty() { [0; 3] } else { shape.ids.extent() };
        let mut group_range = range;
        (0..3).for_each(|a| group_range[a] = parts_of(range[a], group_size[a]));
        let name = kernel.attributes.source.name;
        self.duty.name = name;
        let launch = self.duty.operation.become_launch(Launch {
            kernel: *kernel,
            block: ArgumentBlock::new(Header {
                offset: shape.ids.start,
                range,
                group_range,
                ..Header::EMPTY
            }),
            group_size,
            sub_group_size: program::sub_group_size(device, kernel),
            prints: program.prints,
            host_code: program.host_code,
            // The rest depends on the arguments.
            handle: KernelHandle::default(),
            max_group_size: 0,
            batch: [1; 3],
            local_bytes: 0,
            reduction_bytes: 0,
            streamed: None,
            inspection: program.check_seed.map(Inspection::new),
        });

        let mut binder = Binder::new(device, shape, specializations, &mut self.needs);
        binder.inspection = launch.inspection.as_deref_mut();
        pack(&mut binder, &mut launch.block);
        let (local_bytes, reduction_bytes) = (binder.local_bytes(), binder.reduction_bytes);
        binder.finish()?;
        launch.local_bytes = program.check_local_memory(local_bytes)?;
        launch.reduction_bytes = reduction_bytes;
        // Each reducer holds a copy of its operator.
        let bytes = reduction_bytes.max(kernel.reductions.map_or(0, |all| all.layout.size()));
        if bytes > MAX_REDUCTION_BYTES {
            return Err(error!(
                KernelArgument,
                "the reductions of kernel `{name}` take {bytes} bytes, and the limit is \
                 {MAX_REDUCTION_BYTES}; use atomics for so many elements"
            ));
        }
        // A reduction writes its initial value even if there are no work-items.
        if shape.ids.is_empty() && kernel.reductions.is_none() {
            self.duty.operation = Operation::Nothing;
            return Ok(());
        }
        let (loaded, batch) = program.choose(kernel, &mut launch.block, group_size, &self.needs)?;
        if let Some(limit) = loaded.group_limit.filter(|&it| it < group_size.iter().product()) {
            let size = as_written(group_size, kernel.dimensions);
            return Err(error!(
                NdRange,
                "{device} cannot run kernel `{name}` in groups of {size:?}; use at most {limit} work-items"
            ));
        }
        (launch.handle, launch.max_group_size) = (loaded.handle, loaded.max_group_size);
        launch.batch = batch;
        // The order of a reduction must not depend on where a buffer lies.
        if launch.host_code.is_some() && kernel.reductions.is_none() {
            launch.streamed = streamed_output(&self.needs, range, device)?.map(Box::new);
        }
        Ok(())
    }

    pub(crate) fn fill(device: &'static DeviceRecord, to: &Area, pattern: Pattern) -> Result<Self> {
        let needs = Needs::from_iter([need(to.clone(), Mode::Discard, device)]);
        Ok(Self::new("fill", Operation::Fill { to: to.span(device)?, pattern }, needs))
    }

    pub(crate) fn copy(device: &'static DeviceRecord, from: &Area, to: &Area) -> Result<Self> {
        let (count, room) = (from.rect.volume(), to.rect.volume());
        if count > room {
            return Err(error!(
                Invalid,
                "cannot copy {count} elements to a window of {room}; slice the source to fit"
            ));
        }
        let mut needs = Needs::from_iter([need(from.clone(), Mode::Read, device)]);
        for rect in first_elements(&to.rect, count) {
            needs.push(need(to.with_rect(rect), Mode::Discard, device));
            check_last_is_apart(&needs)?;
        }
        let operation = Operation::Copy { from: from.span(device)?, to: to.span(device)? };
        Ok(Self::new("copy", operation, needs))
    }
}

fn need(area: Area, mode: Mode, device: &'static DeviceRecord) -> Need {
    Need { place: area.storage.place_on(device), area, mode }
}

/// The first of `needs` that is written and has the launch's `range`, if the device's cache could not
/// keep it for the next kernel anyway.
fn streamed_output(
    needs: &[Need],
    range: Axes,
    device: &'static DeviceRecord,
) -> Result<Option<Span>> {
    let is_output = |need: &&Need| need.mode != Mode::Read && need.area.rect.extent() == range;
    let bytes: usize = needs.iter().map(|need| need.area.bytes()).fold(0, usize::saturating_add);
    let is_large = device.properties.cache_size.is_some_and(|cache| bytes as u64 > cache);
    let output = needs.iter().find(is_output).filter(|need| is_large && need.area.bytes() > 0);
    output.map(|need| need.area.span(device)).transpose()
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
