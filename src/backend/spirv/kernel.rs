//! The module of an image that suits a device, and how it is launched.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::image::Image;
use super::module::{Module, words};
use super::source;
use crate::backend::Address;
use crate::backend::gpu::raw::Grid;
use crate::kernel::abi::{
    Capability, ExecutionMode, SPIRV_FLAG_BYTES, SPIRV_MEMORY_SHUFFLES, SPIRV_TAIL_WORDS,
};
use crate::value::axes::{Axes, per_axis};

/// Images rely on it, whatever a device allows.
pub(in crate::backend) const MAX_GROUP_SIZE: usize = 1024;

/// Every device has them all: an image emulates those that the driver lacks.
pub(in crate::backend) const SUB_GROUP_SIZES: &[usize] = &[4, 8, 16, 32, 64];

const WARP_SIZE: usize = 32;

/// Of a module whose sub-groups are wider than a CPU's vectors. Its driver can take minutes over more.
const MOST_BYTES_ACROSS_VECTORS: usize = 64 << 10;

/// What a driver offers a native module.
#[derive(Clone, Default)]
pub(in crate::backend) enum SubGroups {
    #[default]
    None,
    /// SPIR-V 1.3 with shuffles and ballots, in which a module can require any of these sizes.
    Sized(Vec<usize>),
    /// NVIDIA's, through inline PTX. Each collective waits for every lane that has not returned.
    Warps,
}

/// What a device offers to a module.
#[derive(Clone, Default)]
pub(in crate::backend) struct Features {
    pub(in crate::backend) has_fp64: bool,
    /// Whether its driver compiles barriers rightly wherever they are.
    pub(in crate::backend) has_any_barriers: bool,
    pub(in crate::backend) sub_groups: SubGroups,
    /// Those of a CPU, whose driver would shuffle a wider sub-group lane by lane.
    pub(in crate::backend) vector_lanes: Option<usize>,
    /// The bytes that a whole group's variables may take, if the driver overruns its stack with more.
    pub(in crate::backend) group_stack: Option<usize>,
}

pub(in crate::backend) struct Kernel {
    module: Module,
    /// Whether its groups are launched as one row, the only shape whose sub-groups are specified.
    is_flat: bool,
    constants: Vec<u8>,
    pointers: Vec<u32>,
    alignment: usize,
    /// The largest group that is safe, whatever the driver says.
    pub(in crate::backend) group_limit: usize,
}

/// One launch, as a driver takes it.
pub(in crate::backend) struct Dispatch {
    /// The first argument.
    pub(in crate::backend) block: SmallVec<[MaybeUninit<u64>; 64]>,
    /// The size of the second, which is local memory.
    pub(in crate::backend) local_bytes: usize,
    pub(in crate::backend) global_size: Axes,
    pub(in crate::backend) local_size: Axes,
}

impl Kernel {
    /// Or why the device cannot run `code`, in words that follow the kernel's name.
    pub(in crate::backend) fn choose(code: &[u8], features: &Features) -> Result<Self, String> {
        let image = Image::new(code);
        let lanes = |module: &Module| Some(module.mode(ExecutionMode::SubgroupSize)?[0] as usize);
        let spans_vectors = |module: &Module| {
            lanes(module).zip(features.vector_lanes).is_some_and(|(lanes, most)| lanes > most)
        };
        let is_large = image.native.is_some_and(|bytes| bytes.len() > MOST_BYTES_ACROSS_VECTORS);
        let is_offered = |lanes: usize| match &features.sub_groups {
            SubGroups::None => false,
            SubGroups::Sized(sizes) => sizes.contains(&lanes),
            SubGroups::Warps => lanes == WARP_SIZE && image.has_full_sub_groups,
        };
        let native = image.native.map(Module::new).filter(|module| {
            features.has_any_barriers
                && lanes(module).is_none_or(is_offered)
                && !(is_large && spans_vectors(module))
        });
        let mut module = native.unwrap_or_else(|| Module::new(image.portable));
        let is_flat = lanes(&module).is_some();
        if spans_vectors(&module) {
            module.specialize(|id| (id == SPIRV_MEMORY_SHUFFLES as usize).then_some(1));
        }
        if module.needs(Capability::Float64) && !features.has_fp64 {
            return Err("it computes with `f64`, which the device lacks; use `f32`, or choose a \
                        device with `aspect_selector`"
                .into());
        }
        let (constants, pointers) = (image.constants.to_vec(), words(image.pointers).collect());
        let fitting = features.group_stack.and_then(|bytes| bytes.checked_div(image.stack_bytes()));
        let (alignment, group_limit) = (image.alignment, fitting.unwrap_or(usize::MAX).max(1));
        Ok(Self { module, is_flat, constants, pointers, alignment, group_limit })
    }

    pub(in crate::backend) fn spirv(&self) -> Vec<u8> {
        self.module.bytes()
    }

    /// The same in OpenCL C 1.2. It was chosen for a device without sub-groups, or with warps.
    ///
    /// With `anchors`, the kernel takes that many buffers after a third argument, which is the sum of
    /// their addresses. If that is wrong it does nothing but set the first buffer's second word to ones.
    pub(in crate::backend) fn opencl_c(&self, anchors: usize) -> String {
        source::print(&self.module, anchors)
    }

    /// The size and alignment of the device memory that it needs for good. The size may be zero.
    pub(in crate::backend) fn constants_layout(&self) -> (usize, usize) {
        (self.constants.len(), self.alignment)
    }

    /// What that memory must hold, if it is at `start`.
    pub(in crate::backend) fn constants_at(&self, start: Address) -> Vec<u8> {
        let mut constants = self.constants.clone();
        for &at in &self.pointers {
            if let Some(pointer) = constants[at as usize..].first_chunk_mut() {
                let address = u64::from_le_bytes(*pointer).wrapping_add(start.0.addr() as u64);
                *pointer = address.to_le_bytes();
            }
        }
        constants
    }

    /// # Safety
    ///
    /// The grid's block can be read.
    pub(in crate::backend) unsafe fn dispatch(&self, grid: &Grid, constants: Address) -> Dispatch {
        let [x, y, z] = grid.group_size;
        let mut block: SmallVec<[_; 64]> =
            SmallVec::from_elem(MaybeUninit::new(0u64), grid.block_size.div_ceil(8));
        // SAFETY: the caller's promise, and there is room.
        unsafe { grid.block.copy_to_nonoverlapping(block.as_mut_ptr().cast(), grid.block_size) };
        let extents = x as u64 | (y as u64) << 16 | (z as u64) << 32;
        let tail: [u64; SPIRV_TAIL_WORDS] = [constants.0.addr() as u64, extents];
        block.extend(tail.map(MaybeUninit::new));
        let local_size = if self.is_flat { [x * y * z, 1, 1] } else { grid.group_size };
        Dispatch {
            block,
            local_bytes: grid.local_bytes + SPIRV_FLAG_BYTES,
            global_size: per_axis(|a| grid.groups[a] * local_size[a]),
            local_size,
        }
    }
}
