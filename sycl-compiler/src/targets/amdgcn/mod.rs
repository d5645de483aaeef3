//! Code objects for AMD's GPUs. Each is machine code for one processor, or one family of them.

mod address_spaces;
mod linker;

use std::path::{Path, PathBuf};

use super::{Emission, Facts, MAX_GROUP_SIZE, Register, Target};
use crate::llvm::{Machine, Module, Output, Value};
use crate::passes::describe::Kernel;
use crate::passes::single_entries;

const FACTS: Facts = Facts {
    vendor: "AMD",
    intrinsic_prefix: "llvm.amdgcn.",
    local_id_prefix: "llvm.amdgcn.workitem.id.",
    group_id_prefix: "llvm.amdgcn.workgroup.id.",
    device_scope: "agent",
    runs_in_lockstep: true,
    exits_by_returning: true,
    is_gpu: true,
    max_group_extent: [1024; 3],
    max_private_bytes: 127 << 10,
};

/// Where the loader puts the group's three 16-bit extents, among a kernel's hidden arguments.
const GROUP_SIZE_OFFSET: usize = 12;

pub(super) struct Amdgcn {
    processor: String,
    machine: Machine,
    folder: PathBuf,
}

impl Amdgcn {
    pub(super) fn new(processor: &str, folder: &Path) -> Self {
        let machine = Machine::new("amdgcn-amd-amdhsa", processor, "");
        Self { processor: processor.to_owned(), machine, folder: folder.to_owned() }
    }

    /// LLVM gives each processor its native wavefront.
    fn wavefront_size(&self) -> u32 {
        if self.processor.starts_with("gfx9") { 64 } else { 32 }
    }
}

impl Target for Amdgcn {
    fn name(&self) -> &str {
        &self.processor
    }

    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn machine(&self) -> &Machine {
        &self.machine
    }

    fn adopt(&self, module: &Module) {
        self.machine.adopt(module);
        address_spaces::move_allocas(module);
    }

    fn entry_point(&self, kernel: &Kernel, body: &str) -> String {
        let (symbol, size) = (kernel.symbol(), kernel.block_size);
        let (least, most, required) = match kernel.required_size {
            Some([x, y, z]) => (
                x * y * z,
                x * y * z,
                format!("!reqd_work_group_size !{{i32 {x}, i32 {y}, i32 {z}}}"),
            ),
            None => (1, MAX_GROUP_SIZE, String::new()),
        };
        // Families need version 6, which older ROCm cannot load. liboffload needs at least 5.
        let version = if self.processor.ends_with("generic") { 600 } else { 500 };
        format!(
            r#"declare void @{body}(ptr)
               define protected amdgpu_kernel void @{symbol}(ptr addrspace(4) byref([{size} x i8]) align 16 %block)
                   convergent nounwind "amdgpu-flat-work-group-size"="{least},{most}" "uniform-work-group-size"="true" {required} {{
                 %generic = addrspacecast ptr addrspace(4) %block to ptr
                 call void @{body}(ptr %generic)
                 ret void
               }}
               !llvm.module.flags = !{{!0}}
               !0 = !{{i32 1, !"amdhsa_code_object_version", i32 {version}}}"#
        )
    }

    fn early_intrinsics(&self, kernel: &Kernel) -> String {
        let common = FACTS.common_intrinsics(kernel, |register, name, axis, [start, end]| {
            let read = |id| format!("%{name} = call range(i32 {start}, {end}) i32 @llvm.amdgcn.{id}.id.{name}()");
            match register {
                Register::LocalId => read("workitem"),
                Register::GroupId => read("workgroup"),
                Register::LocalRange => format!(
                    "%{name}.hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
                     %{name}.at = getelementptr i8, ptr addrspace(4) %{name}.hidden, i64 {}
                     %{name}.short = load i16, ptr addrspace(4) %{name}.at, align 2, !invariant.load !{{}}, !range !{{i16 {start}, i16 {end}}}
                     %{name} = zext i16 %{name}.short to i32",
                    GROUP_SIZE_OFFSET + 2 * axis
                ),
            }
        });
        let size = self.wavefront_size();
        format!("{common} define i32 @sycl.sub_group_size() {{ ret i32 {size} }}\n")
            + include_str!("early.ll")
    }

    fn late_intrinsics(&self) -> String {
        include_str!("late.ll").to_owned()
    }

    fn emit(&self, module: &Module, _: Value, _: &Emission) -> Result<Vec<u8>, String> {
        single_entries::run(module, &self.machine);
        address_spaces::move_globals(module);
        // The optimiser noted which registers each function does without, and later passes added uses.
        for function in module.definitions() {
            let names = function.string_attributes().into_iter();
            names
                .filter(|name| name.starts_with("amdgpu-no-"))
                .for_each(|name| function.remove_attribute(&name));
            // Each recursion is a loop by now. Unless told, the back end asks the loader for a stack of unknown size.
            function.add_attribute("norecurse");
        }
        self.machine.run(module, "amdgpu-attributor");
        module.verify();
        linker::link(&self.machine.emit(module, Output::Object)?, &self.folder)
    }
}
