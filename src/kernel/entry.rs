//! How a kernel describes itself, to the runtime and to the device compiler.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::mem::offset_of;

use super::assertions::offer_probes;
use super::host_form::enter_on_host;
use super::image_form::enter_on_device;
use super::intrinsics::sycl_intrinsic_kernel;
use super::plain_form::{PlainForm, PlainReductions};
use super::reducer::Step;
use super::work_item::{Header, WorkItem};
use crate::value::axes::{Axes, to_axes};
use crate::value::properties::Aspect;

/// The CPU device's, unless a kernel requires another. It is as on NVIDIA's GPUs, so that group algorithms
/// round as they do there.
pub(crate) const HOST_SUB_GROUP_SIZE: usize = 32;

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
    /// A hash of the source, and of the sizes that an image is compiled for.
    pub(crate) fingerprint: u64,
    pub(crate) required_size: Option<Axes>,
    pub(crate) size_hint: Option<Axes>,
    pub(crate) arithmetic: Arithmetic,
    pub(crate) recursion_depth: Option<u32>,
    pub(crate) sub_group_size: Option<usize>,
    pub(crate) aspects: &'static [Aspect],
    pub(crate) on_cpu: OnCpu,
}

/// What image a kernel wants for the CPU. Only this crate's own kernels choose.
#[derive(Clone, Copy, Debug)]
pub(crate) enum OnCpu {
    Widened,
    /// Each work-item runs long loops of its own.
    Scalar,
    /// It is launched only on GPUs.
    Never,
}

impl Attributes {
    /// The sizes have the kernel's `D` dimensions, in SYCL's order.
    pub const fn new<const D: usize>(
        source: Source,
        required_size: Option<[usize; D]>,
        size_hint: Option<[usize; D]>,
        arithmetic: Arithmetic,
        recursion_depth: Option<usize>,
        sub_group_size: Option<usize>,
        aspects: &'static [Aspect],
    ) -> Self {
        const fn checked<const D: usize>(size: Option<[usize; D]>) -> Option<Axes> {
            let Some(size) = size else { return None };
            let [x, y, z] = to_axes(size, 1);
            assert!(x > 0 && y > 0 && z > 0, "a work-group size must be at least 1");
            Some([x, y, z])
        }
        let required_size = checked(required_size);
        let [x, y, z] = if let Some(size) = required_size { size } else { [0; 3] };
        let lanes = if let Some(size) = sub_group_size { size } else { 0 };
        Self {
            source,
            fingerprint: mix(source.site, &[x as u64, y as u64, z as u64, lanes as u64]),
            required_size,
            size_hint: checked(size_hint),
            arithmetic,
            sub_group_size,
            aspects,
            on_cpu: OnCpu::Widened,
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
    /// Whether it has just one work-item.
    const IS_SINGLE: bool;
    /// A hash of the layout of everything that the arguments hold or point to.
    const LAYOUT: u64;
    /// Whether any argument is a reduction.
    const REDUCES: bool = size_of::<Self::Partial>() > 0;
    type Packed: Copy;
    /// Room for a reducer for each element of each reduction.
    type Partial;

    fn attributes() -> &'static Attributes;

    /// # Safety
    ///
    /// `arguments` were packed for the launch that `item` belongs to, which is running, and no
    /// other call is made for the same work-item. `partial` has been started, and is the caller's.
    unsafe fn run(arguments: &Self::Packed, partial: *mut Self::Partial, item: &WorkItem<'_>);

    /// # Safety
    ///
    /// As for [`Step::apply`], for each reduction.
    unsafe fn step(arguments: &Self::Packed, partial: *mut Self::Partial, step: &mut impl Step);
}

/// What a launch passes to a kernel. Over-aligned arguments are copied out before use.
///
/// The arguments come first, where NVIDIA's GPUs fetch them with the cache line that any kernel needs.
#[repr(C, packed(16))]
pub(crate) struct Block<Packed> {
    pub(crate) arguments: Packed,
    pub(crate) header: Header,
}

impl<Packed> Block<Packed> {
    pub(crate) const HEADER_OFFSET: usize = offset_of!(Self, header);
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
    pub(crate) reductions: Option<&'static PlainReductions>,
    /// Never called: taking its address makes rustc emit it for the device compiler.
    _describe: fn(),
}

impl Descriptor {
    #[inline]
    pub(crate) fn of<K: Body>() -> Self {
        let attributes = K::attributes();
        Self {
            key: key::<K>(attributes),
            attributes,
            dimensions: K::DIMENSIONS,
            block_size: size_of::<Block<K::Packed>>(),
            plain_form: PlainForm::of::<K>(),
            reductions: if const { K::REDUCES } {
                Some(const { &PlainReductions::of::<K>() })
            } else {
                None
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
/// source, sizes and types as the host did.
#[inline]
fn key<K: Body>(attributes: &Attributes) -> u128 {
    let mut identity = Mixer(0);
    const { TypeId::of::<K>() }.hash(&mut identity);
    let layout = const {
        mix(
            K::LAYOUT,
            &[size_of::<Block<K::Packed>>() as u64, Block::<K::Packed>::HEADER_OFFSET as u64],
        )
    };
    u128::from(layout ^ attributes.fingerprint) << 64 | u128::from(identity.finish())
}

/// The device compiler finds it by its name.
fn sycl_describe_kernel<K: Body>() {
    let Attributes { source, required_size, arithmetic, recursion_depth, sub_group_size, .. } =
        K::attributes();
    let [x, y, z] = required_size.unwrap_or([0; 3]);
    offer_probes();
    sycl_intrinsic_kernel(
        enter_on_device::<K>,
        enter_on_host::<K>,
        key::<K>(K::attributes()) as u64,
        (key::<K>(K::attributes()) >> 64) as u64,
        const { size_of::<Block<K::Packed>>() },
        Block::<K::Packed>::HEADER_OFFSET,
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
        // The compiler's `Launches`. Neighbouring rows share loads in a stencil, so they run together.
        const {
            match K::DIMENSIONS {
                _ if K::IS_SINGLE => 0,
                _ if K::GROUPED || K::REDUCES => 1,
                1 => 2,
                _ => 3,
            }
        },
        K::DIMENSIONS,
        K::GROUPED.into(),
        const { size_of::<K::Partial>() },
        sub_group_size.unwrap_or(HOST_SUB_GROUP_SIZE),
        K::attributes().on_cpu as u8,
    );
}
