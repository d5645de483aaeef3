//! The only code that is generic over a kernel: its entry on a device and its loops on the host.

use std::any::TypeId;
use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::{ops, ptr};

use super::intrinsics::*;
use super::word::Form;
use super::work_item::{Header, WorkItem};
use crate::value::axes::{Axes, delinearize, per_axis, to_axes};

/// Folds `words` into `hash`. It detects accidents, and is cheap enough for the optimiser to fold.
#[inline]
pub const fn mix(mut hash: u64, mut words: &[u64]) -> u64 {
    while let [word, rest @ ..] = words {
        hash = (hash.rotate_left(26) ^ *word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        words = rest;
    }
    hash
}

/// How freely a kernel's floating-point arithmetic may be rearranged.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Arithmetic {
    /// As Rust defines it.
    Strict = 0,
    /// A multiplication and an addition may be fused.
    Fma = 1,
    /// Also reassociated and approximated.
    Fast = 2,
}

/// Where a kernel was written. The macros fill it in.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "hidden")]
pub struct Source {
    pub name: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
    /// A hash of the kernel's position and tokens.
    pub site: u64,
    /// A hash that identifies the crate.
    pub origin: u64,
}

/// A kernel's source and options, the sizes in axis order.
#[derive(Clone, Copy, Debug)]
pub struct Attributes {
    pub(crate) source: Source,
    pub(crate) required_size: Option<Axes>,
    pub(crate) size_hint: Option<Axes>,
    pub(crate) arithmetic: Arithmetic,
    pub(crate) recursion_depth: Option<u32>,
}

impl Attributes {
    /// The sizes have the kernel's `D` dimensions, in SYCL's order.
    pub const fn new<const D: usize>(
        source: Source,
        required_size: Option<[usize; D]>,
        size_hint: Option<[usize; D]>,
        arithmetic: Arithmetic,
        recursion_depth: Option<usize>,
    ) -> Self {
        const fn checked<const D: usize>(size: Option<[usize; D]>) -> Option<Axes> {
            let Some(size) = size else { return None };
            let [x, y, z] = to_axes(size, 1);
            assert!(x > 0 && y > 0 && z > 0, "a work-group size must be at least 1");
            Some([x, y, z])
        }
        Self {
            source,
            required_size: checked(required_size),
            size_hint: checked(size_hint),
            arithmetic,
            recursion_depth: match recursion_depth {
                Some(depth @ 1..=0x10_0000) => Some(depth as u32),
                Some(_) => panic!("`recursion_depth` must be from 1 to 1048576"),
                None => None,
            },
        }
    }
}

/// One kernel, with all its generic parameters known.
pub(crate) trait Body: 'static {
    const DIMENSIONS: usize;
    /// Whether the launch has work-groups of its own, so that no work-item is padding.
    const GROUPED: bool;
    /// A hash of the layout of everything that the arguments hold or point to.
    const LAYOUT: u64;
    type Packed: Copy;

    fn attributes() -> &'static Attributes;

    /// # Safety
    ///
    /// `arguments` were packed for the launch that `item` belongs to, which is running, and no
    /// other call is made for the same work-item.
    unsafe fn run(arguments: &Self::Packed, item: &WorkItem<'_>);
}

/// What a launch passes to a kernel. Over-aligned arguments are copied out before use.
#[repr(C, packed(16))]
pub(crate) struct Block<Packed> {
    pub(crate) header: Header,
    pub(crate) arguments: Packed,
}

/// Runs the work-items of a plain range with these ranks, noting the rank of one that panics.
pub(crate) type RunRange = unsafe fn(*const u8, ops::Range<usize>, &Cell<usize>);
/// Runs one work-item of a group.
pub(crate) type RunItem = unsafe fn(*const u8, &WorkItem<'_>);

/// A kernel as a function on the host. Each takes the argument block first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PlainForm {
    /// The kernel cannot see its groups, so the range may be divided in any way.
    Range(RunRange),
    Groups(RunItem),
}

/// All that the runtime needs to know about a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    /// Names the kernel's images. The device compiler arrives at the same number.
    pub(crate) key: u128,
    pub(crate) attributes: &'static Attributes,
    pub(crate) dimensions: usize,
    pub(crate) block_size: usize,
    pub(crate) plain_form: PlainForm,
    /// Never called: taking its address makes rustc emit it for the device compiler.
    _describe: fn(),
}

impl Descriptor {
    #[inline]
    pub(crate) fn of<K: Body>() -> Self {
        Self {
            key: key::<K>(),
            attributes: K::attributes(),
            dimensions: K::DIMENSIONS,
            block_size: size_of::<Block<K::Packed>>(),
            plain_form: if const { K::GROUPED } {
                PlainForm::Groups(run_item::<K>)
            } else {
                PlainForm::Range(run_range::<K>)
            },
            _describe: sycl_describe_kernel::<K>,
        }
    }
}

/// Hashes words that are random already, in a way that the optimiser can fold.
#[derive(Default)]
pub(crate) struct Mixer(u64);

impl Hasher for Mixer {
    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = self.0.rotate_left(26) ^ word;
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// The low half tells kernels apart. The high half confirms that the device compiler saw the same
/// source and the same types as the host did.
#[inline]
fn key<K: Body>() -> u128 {
    let mut identity = Mixer(0);
    const { TypeId::of::<K>() }.hash(&mut identity);
    let layout = const { mix(K::LAYOUT, &[size_of::<Block<K::Packed>>() as u64]) };
    u128::from(layout ^ K::attributes().source.site) << 64 | u128::from(identity.finish())
}

/// The device compiler finds it by its name.
fn sycl_describe_kernel<K: Body>() {
    let Attributes { source, required_size, arithmetic, recursion_depth, .. } = K::attributes();
    let [x, y, z] = required_size.unwrap_or([0; 3]);
    sycl_intrinsic_kernel(
        enter_on_device::<K>,
        key::<K>() as u64,
        (key::<K>() >> 64) as u64,
        const { size_of::<Block<K::Packed>>() },
        source.name,
        source.file,
        source.line,
        source.site,
        source.origin,
        x,
        y,
        z,
        *arithmetic as u8,
        recursion_depth.unwrap_or(0),
    );
}

/// # Safety
///
/// It runs in an image, once for each work-item, on a block packed for this kernel and launch.
unsafe fn enter_on_device<K: Body>(block: *const u8) {
    // SAFETY: every block starts with a header.
    let header = unsafe { &*block.cast::<Header>() };
    let hardware = |read: fn(u32) -> u32, unused: usize| {
        per_axis(|a| if a < K::DIMENSIONS { read(a as u32) as usize } else { unused })
    };
    let local_id = hardware(sycl_intrinsic_local_id, 0);
    let local_range = hardware(sycl_intrinsic_local_range, 1);
    let in_grid = hardware(sycl_intrinsic_group_id, 0);
    let first_group = header.launch.first_group;
    let group_id = per_axis(|a| if a < K::DIMENSIONS { first_group[a] + in_grid[a] } else { 0 });
    let position = per_axis(|a| group_id[a] * local_range[a] + local_id[a]);
    let is_padding = |a: usize| a < K::DIMENSIONS && position[a] >= header.range[a];
    if !K::GROUPED && (is_padding(0) || is_padding(1) || is_padding(2)) {
        return;
    }
    let item = WorkItem {
        form: Form::Image,
        dimensions: K::DIMENSIONS,
        header,
        position,
        local_id,
        local_range,
        group_id,
        local_memory: sycl_intrinsic_local_memory(),
        group: None,
    };
    // SAFETY: the caller's promise.
    unsafe { K::run(&{ (*block.cast::<Block<K::Packed>>()).arguments }, &item) }
}

/// # Safety
///
/// `block` was packed for this kernel and a running launch, whose `ranks` nobody else runs.
unsafe fn run_range<K: Body>(block: *const u8, ranks: ops::Range<usize>, blame: &Cell<usize>) {
    /// Publishes the rank when the loop is left, so that the loop itself stores nothing.
    struct Cursor<'a>(usize, &'a Cell<usize>);
    impl Drop for Cursor<'_> {
        #[inline]
        fn drop(&mut self) {
            self.1.set(self.0);
        }
    }
    // SAFETY: the caller's promise.
    let Block { header, arguments } = unsafe { block.cast::<Block<K::Packed>>().read() };
    let mut cursor = Cursor(ranks.start, blame);
    let [mut first, mut y, mut z] = delinearize(ranks.start, header.range);
    while cursor.0 < ranks.end {
        for x in first..first + (header.range[0] - first).min(ranks.end - cursor.0) {
            let item = WorkItem {
                form: Form::Plain,
                dimensions: K::DIMENSIONS,
                header: &header,
                position: [x, y, z],
                local_id: [0; 3],
                local_range: [1; 3],
                group_id: [0; 3],
                local_memory: ptr::null_mut(),
                group: None,
            };
            // SAFETY: the caller's promise; each rank is visited once.
            unsafe { K::run(&arguments, &item) };
            cursor.0 += 1;
        }
        (first, y, z) = if y + 1 < header.range[1] { (0, y + 1, z) } else { (0, 0, z + 1) };
    }
}

/// # Safety
///
/// As for [`Body::run`], with `block` holding the arguments.
unsafe fn run_item<K: Body>(block: *const u8, item: &WorkItem<'_>) {
    // Constants in place of what the caller set, so that the optimiser can use them.
    let item = WorkItem { form: Form::Plain, dimensions: K::DIMENSIONS, ..*item };
    // SAFETY: the caller's promise.
    unsafe { K::run(&{ (*block.cast::<Block<K::Packed>>()).arguments }, &item) }
}
