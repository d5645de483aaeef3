//! PTX, for NVIDIA's GPUs. The driver compiles it for the card when a kernel is first launched.

mod errata;
mod layout;
mod shared_report;
mod static_cycles;

use super::{Emission, Facts, Register, Target};
use crate::llvm::version::{NVPTX_BARRIERS, NVPTX_REQUIRED_SIZE};
use crate::llvm::{Machine, Module, Output, Value};
use crate::passes::atomics;
use crate::passes::describe::Kernel;

pub(super) const NAME: &str = "ptx";

const FACTS: Facts = Facts {
    vendor: "NVIDIA",
    intrinsic_prefix: "llvm.nvvm.",
    local_id_prefix: "llvm.nvvm.read.ptx.sreg.tid.",
    group_id_prefix: "llvm.nvvm.read.ptx.sreg.ctaid.",
    device_scope: "device",
    runs_in_lockstep: false,
    exits_by_returning: false,
    is_gpu: true,
    max_group_extent: [1024, 1024, 64],
    max_private_bytes: 511 << 10,
};

/// Volta is the first with independent threads, which unaligned barriers and a panic's `exit` need.
/// PTX 7.1 is the first with pointers in packed statics.
///
/// The passes that serve every target use it too: like the host, it has all its variables in one
/// address space.
pub(crate) fn machine() -> Machine {
    Machine::new("nvptx64-nvidia-cuda", "sm_70", "+ptx71")
}

pub(super) struct Ptx(Machine);

impl Ptx {
    pub(super) fn new() -> Self {
        Self(machine())
    }
}

impl Target for Ptx {
    fn name(&self) -> &str {
        NAME
    }

    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn machine(&self) -> &Machine {
        &self.0
    }

    fn adopt(&self, _: &Module) {}

    fn entry_point(&self, kernel: &Kernel, body: &str) -> String {
        let (symbol, size) = (kernel.symbol(), kernel.block_size);
        let required = (kernel.required_size)
            .map(|[x, y, z]| format!(r#""{NVPTX_REQUIRED_SIZE}"="{x},{y},{z}""#))
            .unwrap_or_default();
        format!(
            "declare void @{body}(ptr)
             define ptx_kernel void @{symbol}(ptr byval([{size} x i8]) align 16 %block) convergent nounwind {required} {{
               call void @{body}(ptr %block)
               ret void
             }}"
        )
    }

    fn early_intrinsics(&self, kernel: &Kernel) -> String {
        let common = FACTS.common_intrinsics(kernel, |register, axis, _, [start, end]| {
            let (register, end) = match register {
                Register::LocalId => ("tid", end),
                Register::GroupId => ("ctaid", i32::MAX as u64),
                Register::LocalRange => ("ntid", end),
            };
            format!("%{axis} = call range(i32 {start}, {end}) i32 @llvm.nvvm.read.ptx.sreg.{register}.{axis}()")
        });
        common + include_str!("early.ll")
    }

    fn late_intrinsics(&self) -> String {
        let [unaligned, aligned] = NVPTX_BARRIERS;
        include_str!("late.ll").replace("UNALIGNED", unaligned).replace("ALIGNED", aligned)
    }

    fn emit(&self, module: &Module, entry: Value, job: &Emission) -> Result<Vec<u8>, String> {
        let scope = job.scope;
        shared_report::run(module, &self.0, entry);
        atomics::fence_updates(module, scope);
        static_cycles::run(module, &self.0, entry);
        errata::before_emission(module);
        module.verify();
        let ptx = self.0.emit(module, Output::Assembly)?;
        let ptx = errata::after_emission(&layout::fall_through(&String::from_utf8_lossy(&ptx)));
        Ok(if scope == atomics::SYSTEM_SCOPE { widen_updates(&ptx) } else { ptx }.into_bytes())
    }
}

/// NVPTX gives a scope only to compare-exchange, and an update without one has the device's.
fn widen_updates(ptx: &str) -> String {
    let widen = |line: &str| match line.contains(".sys.") {
        true => line.to_owned(),
        false => line.replace("\tatom.", "\tatom.sys."),
    };
    ptx.split_inclusive('\n').map(widen).collect()
}
