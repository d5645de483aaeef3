//! The instruction sets that host images are made for, and all that the passes know about them.

use crate::llvm::Machine;

pub(crate) struct InstructionSet {
    /// As in `SYCL_TARGETS`.
    pub(crate) name: &'static str,
    /// As a triple starts.
    pub(crate) architecture: &'static str,
    processor: &'static str,
    features: &'static str,
    /// How many 32-bit lanes a register has.
    pub(super) lanes: u32,
    pub(super) registers: u32,
    /// The widths of the elements that it loads and stores under a mask.
    pub(super) masks: &'static [u32],
    /// With them, an access costs no more under a mask than without one.
    pub(super) has_mask_registers: bool,
    pub(super) gathers: &'static [u32],
    pub(super) scatters: &'static [u32],
}

/// Within an architecture, each includes those before it.
pub(crate) const ALL: &[InstructionSet] = &[
    InstructionSet {
        name: "avx2",
        architecture: "x86_64",
        processor: "x86-64-v3",
        features: "+fast-gather",
        lanes: 8,
        registers: 16,
        masks: &[32, 64],
        has_mask_registers: false,
        gathers: &[32, 64],
        scatters: &[],
    },
    InstructionSet {
        name: "avx512",
        architecture: "x86_64",
        processor: "x86-64-v4",
        features: "",
        lanes: 16,
        registers: 32,
        masks: &[8, 16, 32, 64],
        has_mask_registers: true,
        gathers: &[32, 64],
        scatters: &[32, 64],
    },
    InstructionSet {
        name: "neon",
        architecture: "aarch64",
        processor: "generic",
        features: "+neon",
        lanes: 4,
        registers: 32,
        masks: &[],
        has_mask_registers: false,
        gathers: &[],
        scatters: &[],
    },
];

impl InstructionSet {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|set| set.name == name)
    }

    pub(super) fn machine(&self) -> Machine {
        let triple = format!("{}-unknown-linux-gnu", self.architecture);
        Machine::new(&triple, self.processor, self.features)
    }
}
