//! The parts of an image.

use std::ops::Range;

use super::module::{Module, words};
use crate::kernel::abi::{Op, SPIRV_MEMORY_SHUFFLES, SpirvHeader};

/// What the device compiler made of one kernel. [`SpirvHeader`] describes the parts.
pub(crate) struct Image<'code> {
    pub(crate) portable: &'code [u8],
    pub(crate) native: Option<&'code [u8]>,
    pub(super) has_full_sub_groups: bool,
    pub(super) constants: &'code [u8],
    pub(super) pointers: &'code [u8],
    pub(super) alignment: usize,
    private_bytes: usize,
}

impl<'code> Image<'code> {
    /// `code` is the device compiler's.
    pub(crate) fn new(code: &'code [u8]) -> Self {
        let (header, mut rest) = code.split_at(size_of::<SpirvHeader>());
        let mut header = words(header);
        let [portable, native, constants, pointers, alignment, private, full_sub_groups] =
            [(); 7].map(|()| header.next().unwrap_or(0));
        let header = SpirvHeader {
            portable,
            native,
            constants,
            pointers,
            alignment,
            private,
            full_sub_groups,
        };
        let mut part = |words: u32| rest.split_off(..4 * words as usize).unwrap_or_default();
        Self {
            portable: part(header.portable),
            native: Some(part(header.native)).filter(|module| !module.is_empty()),
            has_full_sub_groups: header.full_sub_groups != 0,
            constants: part(header.constants),
            pointers: part(header.pointers),
            alignment: header.alignment as usize,
            private_bytes: header.private as usize,
        }
    }

    /// About how much of its stack a CPU's driver takes for each work-item of a group.
    pub(super) fn stack_bytes(&self) -> usize {
        // It also keeps what outlasts a barrier. On PoCL that comes to at most a fortieth of a large module.
        let has_barrier = Module::new(self.portable).has(Op::ControlBarrier);
        self.private_bytes + if has_barrier { self.portable.len() / 32 } else { 0 }
    }

    /// `code`, in which the `constants` of the argument block are what `block` has there.
    pub(crate) fn fold(code: &[u8], constants: &[Range<usize>], block: &[u8]) -> Vec<u8> {
        let (image, mut folded) = (Image::new(code), code[..size_of::<SpirvHeader>()].to_vec());
        for module in [image.portable].into_iter().chain(image.native) {
            let mut module = Module::new(module);
            module.specialize(|id| {
                let byte = |at: usize| match constants.iter().any(|bytes| bytes.contains(&at)) {
                    true => [0, block[at]],
                    false => [u8::MAX, 0],
                };
                let word =
                    || u64::from_le_bytes(std::array::from_fn(|at| byte(id / 2 * 8 + at)[id % 2]));
                (id != SPIRV_MEMORY_SHUFFLES as usize).then(word)
            });
            folded.extend(module.bytes());
        }
        [&folded, image.constants, image.pointers].concat()
    }
}
