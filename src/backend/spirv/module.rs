//! Reads the modules that the device compiler writes, and no others.

use std::collections::HashMap;
use std::iter;

use crate::kernel::abi::{Capability, Decoration, ExecutionMode, Op};

const HEADER_WORDS: usize = 5;

pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
}

pub(super) struct Module(Vec<u32>);

/// Whether `module` has sub-groups or fences, whose scopes came with OpenCL 2.0.
pub(in crate::backend) fn has_scopes(module: &[u8]) -> bool {
    let module = Module::new(module);
    module.mode(ExecutionMode::SubgroupSize).is_some() || module.has(Op::MemoryBarrier)
}

impl Module {
    pub(super) fn new(bytes: &[u8]) -> Self {
        Self(words(bytes).collect())
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    /// Each with its operands.
    pub(super) fn instructions(&self) -> impl Iterator<Item = (Op, &[u32])> {
        let mut rest = &self.0[HEADER_WORDS..];
        iter::from_fn(move || {
            let instruction = rest.split_off(..(rest.first()? >> 16) as usize)?;
            Some((Op::numbered(instruction.first()? & 0xffff)?, &instruction[1..]))
        })
    }

    /// Those before the first function.
    fn declarations(&self) -> impl Iterator<Item = (Op, &[u32])> {
        self.instructions().take_while(|(op, _)| *op != Op::Function)
    }

    pub(super) fn has(&self, wanted: Op) -> bool {
        self.instructions().any(|(op, _)| op == wanted)
    }

    pub(super) fn needs(&self, capability: Capability) -> bool {
        self.declarations().any(|it| it == (Op::Capability, &[capability as u32]))
    }

    /// The operands of one of the entry point's modes, if it has that.
    pub(super) fn mode(&self, mode: ExecutionMode) -> Option<&[u32]> {
        self.declarations().find_map(|instruction| match instruction {
            (Op::ExecutionMode, [_, own, operands @ ..]) if *own == mode as u32 => Some(operands),
            _ => None,
        })
    }

    /// Makes what `value_of` gives for its `SpecId` the default of each specialization constant,
    /// if it gives anything.
    pub(super) fn specialize(&mut self, value_of: impl Fn(usize) -> Option<u64>) {
        let (mut ids, mut changes, mut end) = (HashMap::new(), Vec::new(), HEADER_WORDS);
        for (op, operands) in self.declarations() {
            end += 1 + operands.len();
            match (op, operands) {
                (Op::Decorate, &[target, kind, id]) if kind == Decoration::SpecId as u32 => {
                    ids.insert(target, id as usize);
                }
                (Op::SpecConstant, [_, target, _, _]) => {
                    changes.extend(value_of(ids[target]).map(|value| (end, value)))
                }
                _ => {}
            }
        }
        for (end, value) in changes {
            self.0[end - 2..end].copy_from_slice(&[value as u32, (value >> 32) as u32]);
        }
    }
}
