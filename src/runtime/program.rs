//! Whether a device can run a kernel, and which of its images a launch gets.

use std::hash::BuildHasherDefault;
use std::sync::{LazyLock, OnceLock};

use dashmap::DashMap;
use smallvec::SmallVec;

use super::area::Need;
use super::discovery::DeviceRecord;
use super::images::{self, Tuned};
use super::premises::{self, Setting};
use super::room::with_room_on;
use super::shape::PREFERRED_GROUP_SIZE;
use super::variant::{Loaded, Variant};
use crate::backend::{ArgumentBlock, Format, HostCode, KernelHandle};
use crate::kernel::entry::{Descriptor, Mixer};
use crate::kernel::work_item::Header;
use crate::value::axes::{Axes, as_written};
use crate::value::error::{Result, error};

/// Work-items for each compute unit, below which running several on a thread would leave it idle.
const FEWEST_TO_BATCH: usize = 4096;
/// Along the batch's axis. With fewer, too many of the batches would be partial.
const FEWEST_BATCHES: usize = 4;

/// One kernel on one device. Each of its images is loaded when a launch first needs it.
pub(crate) struct Program {
    device: &'static DeviceRecord,
    /// `None` on a GPU, and if the CPU runs plain Rust.
    pub(super) host_code: Option<&'static HostCode>,
    /// `None` on the CPU.
    general: Option<Variant>,
    tuned: Option<(Variant, &'static Tuned)>,
    /// The local memory that its images keep for themselves.
    reserved_bytes: usize,
    /// Whether they might limit its groups, on a driver that keeps a whole group's on one stack.
    has_large_variables: bool,
    pub(super) prints: bool,
    /// The device's, where a launch finds it without a call.
    pub(super) check_seed: Option<u64>,
}

/// Checks that `device` can run `kernel`. It asks nothing of the driver.
#[inline]
pub(crate) fn find(device: &'static DeviceRecord, kernel: &Descriptor) -> Result<&'static Program> {
    const SLOTS: usize = 512;
    /// The first kernel to hash to each slot, which is found again without a lock or a check.
    static FIRST: [OnceLock<(u128, &Program)>; SLOTS] = [const { OnceLock::new() }; SLOTS];

    let slot = &FIRST[(kernel.key as usize).wrapping_add(device.index) % SLOTS];
    match slot.get() {
        Some(&(key, program)) if program.device == device && key == kernel.key => Ok(program),
        _ => find_among_all(device, kernel).inspect(|&found| _ = slot.set((kernel.key, found))),
    }
}

fn find_among_all(device: &'static DeviceRecord, kernel: &Descriptor) -> Result<&'static Program> {
    /// By the device's address, and the two halves of the kernel's key.
    type Programs = DashMap<(u64, u64, u64), &'static Program, BuildHasherDefault<Mixer>>;
    static PROGRAMS: LazyLock<Programs> = LazyLock::new(DashMap::default);

    let key =
        (std::ptr::from_ref(device).addr() as u64, (kernel.key >> 64) as u64, kernel.key as u64);
    if let Some(program) = PROGRAMS.get(&key) {
        return Ok(*program);
    }
    check_options(device, kernel)?;
    let (image, host_code) = match device.driver.format() {
        Format::Host(sets) => (None, images::find_on_host(kernel, sets).ok().map(|(_, code)| code)),
        Format::Image(targets) => (Some(images::find(kernel, targets, device)?), None),
    };
    let program = Program {
        device,
        host_code,
        general: image.map(|(image, code)| Variant::new(device, image, code)),
        tuned: image.and_then(|(image, _)| {
            image.tuned.as_ref().map(|tuned| (Variant::new(device, image, tuned.code), tuned))
        }),
        reserved_bytes: image.map_or(0, |(image, _)| image.local_bytes),
        has_large_variables: image
            .is_some_and(|(_, code)| device.driver.may_limit_groups(code, PREFERRED_GROUP_SIZE)),
        prints: image.is_some_and(|(image, _)| image.prints),
        check_seed: device.driver.check_seed(),
    };
    Ok(*PROGRAMS.entry(key).or_insert_with(|| Box::leak(Box::new(program))))
}

/// Whether `kernel` could be launched on `device`, as far as can be told without loading it.
pub(crate) fn is_compatible(device: &DeviceRecord, kernel: &Descriptor) -> bool {
    check_options(device, kernel).is_ok()
        && match device.driver.format() {
            Format::Host(_) => true,
            Format::Image(targets) => images::find(kernel, targets, device).is_ok(),
        }
}

pub(crate) fn sub_group_size(device: &DeviceRecord, kernel: &Descriptor) -> usize {
    kernel.attributes.sub_group_size.unwrap_or(device.properties.sub_group_size)
}

pub(crate) fn max_group_size(
    device: &'static DeviceRecord,
    kernel: &Descriptor,
    local_bytes: usize,
) -> Result<usize> {
    let program = find(device, kernel)?;
    let (loaded, local_bytes) = (program.general()?, program.check_local_memory(local_bytes)?);
    match kernel.attributes.required_size {
        Some(size) => Ok(size.iter().product()),
        None if local_bytes == 0 => Ok(loaded.max_group_size),
        None => with_room_on(device, || device.driver.max_group_size(loaded.handle, local_bytes))
            .map(|size| size.min(device.properties.max_group_size)),
    }
}

impl Program {
    #[inline]
    fn general(&self) -> Result<Loaded> {
        let max_group_size = self.device.properties.max_group_size;
        let on_host = Loaded { handle: KernelHandle::default(), max_group_size, group_limit: None };
        self.general.as_ref().map_or(Ok(on_host), Variant::plain)
    }

    /// Whether what is launched depends on the arguments.
    #[inline]
    fn has_choice(&self) -> bool {
        self.tuned.is_some() || self.general.as_ref().is_some_and(Variant::folds)
    }

    /// Loads every image now, so that no launch waits for the driver's compiler unless it has
    /// specialization constants.
    pub(crate) fn load(&self) -> Result<()> {
        self.general()?;
        self.tuned.iter().try_for_each(|(variant, _)| variant.plain().map(drop))
    }

    /// The largest group to choose for a plain range.
    #[inline]
    pub(super) fn group_limit(&self, kernel: &Descriptor) -> Result<usize> {
        // No GPU lacks the registers for this many, and asking would load an image that may never run.
        if self.has_choice() && !self.has_large_variables && kernel.attributes.size_hint.is_none() {
            return Ok(PREFERRED_GROUP_SIZE.min(self.device.properties.max_group_size));
        }
        Ok(self.general()?.max_group_size)
    }

    /// The fastest code that is right for the launch whose whole block this is, and its batch.
    #[inline]
    pub(super) fn choose(
        &self,
        kernel: &Descriptor,
        block: &mut ArgumentBlock,
        group_size: Axes,
        needs: &[Need],
    ) -> Result<(Loaded, Axes)> {
        let Header { range, group_range, .. } = *block.header();
        if let Some(block) = self.has_choice().then(|| block.bytes()).flatten() {
            let addresses = |Need { area, place, .. }: &Need| {
                let start = area.storage.address(*place).ok()?.0.addr();
                Some(start..start + area.storage.bytes())
            };
            let buffers = &needs.iter().filter_map(addresses).collect::<SmallVec<[_; 8]>>();
            let setting = Setting { block, buffers, range, group_range, group_size };
            let is_required = kernel.attributes.required_size.is_some();
            // Another form of the code may need more registers than the one that users can ask about.
            let fits = |it: &Loaded| {
                is_required
                    || group_size.iter().product::<usize>()
                        <= it.group_limit.unwrap_or(it.max_group_size)
            };
            let tuned = self.tuned.as_ref().filter(|(_, tuned)| self.suits(tuned, &setting));
            let tuned = tuned.map(|(variant, tuned)| (variant, tuned.batch));
            for (variant, batch) in
                tuned.into_iter().chain(self.general.iter().map(|it| (it, [1; 3])))
            {
                let folded = if variant.folds() { variant.folded(block)? } else { None };
                let loaded = folded.filter(fits).map_or_else(|| variant.plain(), Ok)?;
                if fits(&loaded) {
                    return Ok((loaded, batch));
                }
            }
        }
        Ok((self.general()?, [1; 3]))
    }

    fn suits(&self, tuned: &Tuned, launch: &Setting<'_>) -> bool {
        let units = self.device.properties.compute_units.unwrap_or(1) as usize;
        let fills_batches = || {
            launch.range.iter().product::<usize>() >= units * FEWEST_TO_BATCH
                && (tuned.batch.iter().zip(launch.group_range))
                    .all(|(&batch, groups)| batch == 1 || groups >= batch * FEWEST_BATCHES)
        };
        !launch.range.contains(&0)
            && (tuned.batch == [1; 3] || fills_batches())
            && premises::hold(tuned.premises, launch)
    }

    /// All the local memory of a launch whose arguments ask for `bytes`, if the device has that much.
    #[inline]
    pub(super) fn check_local_memory(&self, bytes: usize) -> Result<usize> {
        let device = self.device;
        let (limit, total) =
            (device.properties.local_memory, bytes.saturating_add(self.reserved_bytes));
        if total <= limit {
            return Ok(total);
        }
        let more = match self.reserved_bytes {
            0 => String::new(),
            reserved => format!(" (and {reserved} for its group algorithms and reductions)"),
        };
        Err(error!(
            MemoryAllocation,
            "the kernel asks for {bytes} bytes of local memory a group{more}, and {device} has \
             {limit}; use smaller tiles"
        ))
    }
}

fn check_options(device: &DeviceRecord, kernel: &Descriptor) -> Result<()> {
    let (name, properties) = (kernel.attributes.source.name, &device.properties);
    if let Some(aspect) =
        kernel.attributes.aspects.iter().find(|it| !properties.aspects.contains(it))
    {
        return Err(error!(
            KernelNotSupported,
            "kernel `{name}` needs the aspect `{aspect}`, which {device} lacks; choose a device with \
             `aspect_selector`"
        ));
    }
    let sizes = properties.sub_group_sizes;
    if let Some(size) = kernel.attributes.sub_group_size.filter(|size| !sizes.contains(size)) {
        return Err(error!(
            KernelNotSupported,
            "kernel `{name}` requires sub-groups of {size}, and {device} has {sizes:?}; change \
             `reqd_sub_group_size`, or leave it out"
        ));
    }
    let Some(size) = kernel.attributes.required_size else { return Ok(()) };
    let dimensions = kernel.dimensions;
    super::shape::check_group_fits(size, dimensions, device).map_err(|limit| {
        error!(
            KernelNotSupported,
            "kernel `{name}` requires work-groups of {:?}, but {limit}; lower `reqd_work_group_size`",
            as_written(size, dimensions)
        )
    })
}
