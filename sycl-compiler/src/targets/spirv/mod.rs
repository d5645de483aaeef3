//! SPIR-V, for OpenCL and Level Zero. No LLVM back end is involved.
//!
//! The optimised kernel has its panics made into returns, and its [`meetings`] into what a driver can
//! run. [`expand`] and [`legalise`] leave only scalars and plain operations, which [`print`] spells.

mod errata;
mod exits;
mod expand;
#[allow(dead_code, unreachable_pub, reason = "the text is shared with the runtime")]
mod format;
mod latches;
mod legalise;
mod meetings;
mod print;
mod registers;

use self::format::SpirvHeader;
use self::legalise::Constants;
use self::meetings::Form;
use self::print::Lanes;
use super::{Emission, Facts, Register, Target, neutral_machine};
use crate::llvm::{Machine, Module, Value};
use crate::passes::describe::Kernel;
use crate::passes::leave_host;

pub(super) const NAME: &str = "spirv";

const FACTS: Facts = Facts {
    vendor: "the SPIR-V image",
    // Those that are left are the next stages' to define.
    intrinsic_prefix: "sycl.",
    local_id_prefix: "sycl.own_id.",
    group_id_prefix: "sycl.own_group.",
    device_scope: "device",
    runs_in_lockstep: true,
    exits_by_returning: false,
    is_gpu: false,
    max_group_extent: [1024; 3],
    max_private_bytes: 127 << 10,
};

pub(super) struct Spirv(Machine);

impl Spirv {
    pub(super) fn new() -> Self {
        Self(neutral_machine())
    }
}

impl Target for Spirv {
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

    fn own_local_bytes(&self, module: &Module, kernel: &Kernel) -> u64 {
        meetings::exchange_bytes(module, kernel)
    }

    fn entry_point(&self, kernel: &Kernel, body: &str) -> String {
        let (symbol, size) = (kernel.symbol(), kernel.block_size);
        format!(
            "declare void @{body}(ptr)
             define void @{symbol}(ptr byval([{size} x i8]) align 16 %block) convergent nounwind {{
               call void @{body}(ptr %block)
               ret void
             }}"
        )
    }

    fn early_intrinsics(&self, kernel: &Kernel) -> String {
        let common = FACTS.common_intrinsics(kernel, |register, axis, _, [start, end]| {
            let (register, end) = match register {
                Register::LocalId => ("id", end),
                Register::GroupId => ("group", i32::MAX as u64),
                Register::LocalRange => ("range", end),
            };
            format!("%{axis} = call range(i32 {start}, {end}) i32 @sycl.own_{register}.{axis}()")
        });
        let registers = ["id", "group", "range"].map(|register| {
            ["x", "y", "z"].map(|axis| format!("declare i32 @sycl.own_{register}.{axis}() #0\n"))
        });
        let size = kernel.sub_group_size;
        format!("{common} define i32 @sycl.sub_group_size() {{ ret i32 {size} }}\n")
            + &registers.as_flattened().concat()
            + include_str!("early.ll")
    }

    fn late_intrinsics(&self) -> String {
        include_str!("late.ll").to_owned()
    }

    fn emit(&self, module: &Module, entry: Value, job: &Emission) -> Result<Vec<u8>, String> {
        let machine = &self.0;
        exits::raise(module, machine, entry);
        meetings::forget_sites(module);
        expand::run(module, machine)?;
        latches::hoist(module);
        errata::run(module, job);
        let constants = Constants::of(module, machine)?;
        let mut private = 0;
        let mut spell = |form: Form| -> Result<Vec<u32>, String> {
            let module = module.clone();
            let entry = module.function(&entry.name()).expect("it was copied");
            let lanes = match form {
                Form::Native if meetings::has_sub_groups(&module) => Lanes::SubGroups,
                // Vectorising either can take a minute, and gains little.
                Form::Portable if meetings::has_any(&module) => Lanes::Unwanted,
                _ if !leave_host::is_whole(&module, entry) => Lanes::Unwanted,
                _ => Lanes::Optional,
            };
            let own_bytes = meetings::run(&module, machine, entry, job.kernel, form);
            private = private.max(legalise::private_bytes(&module, machine));
            let size = job.kernel.block_size;
            let entry = legalise::run(&module, machine, entry, size, &constants, own_bytes)?;
            print::run(&module, entry, job, lanes)
        };
        let portable = spell(Form::Portable)?;
        let native = meetings::may_be_native(module, entry).then(|| spell(Form::Native));
        let modules = [portable, native.transpose()?.unwrap_or_default()];
        Ok(bundle(modules, constants, private, meetings::keeps_sub_groups_full(module, entry)))
    }
}

fn bundle(
    [portable, native]: [Vec<u32>; 2],
    constants: Constants,
    private: u64,
    has_full_sub_groups: bool,
) -> Vec<u8> {
    let Constants { mut bytes, pointers, alignment, .. } = constants;
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    let header = SpirvHeader {
        portable: portable.len() as u32,
        native: native.len() as u32,
        constants: bytes.len() as u32 / 4,
        pointers: pointers.len() as u32,
        alignment: alignment as u32,
        private: private as u32,
        full_sub_groups: has_full_sub_groups.into(),
    };
    let spell = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    [spell(&header.to_words()), spell(&portable), spell(&native), bytes, spell(&pointers)].concat()
}
