//! The kinds of image, one a folder.

mod amdgcn;
mod ptx;
mod spirv;

use std::ops::Range;
use std::path::Path;

use crate::call_graph::CallGraph;
use crate::llvm::{Machine, Module, Opcode, Value};
use crate::passes::describe::Kernel;

pub(crate) use self::ptx::machine as neutral_machine;

/// The global, of a size given at launch, that is a group's local memory.
pub(crate) const LOCAL_MEMORY: &str = "sycl_local_memory";

/// Every GPU's limits on a work-group and on a kernel's arguments.
pub(crate) const MAX_GROUP_SIZE: u64 = 1024;
const MAX_BLOCK_SIZE: u64 = 4096;

/// What the passes need to know about a target.
pub(crate) struct Facts {
    vendor: &'static str,
    /// It starts the names of the target's own intrinsics.
    pub(crate) intrinsic_prefix: &'static str,
    /// It starts the names of those that read a work-item's position in its group.
    pub(crate) local_id_prefix: &'static str,
    /// It starts the names of those that read a group's position in the grid.
    pub(crate) group_id_prefix: &'static str,
    /// Its name for all work-items of a device.
    pub(crate) device_scope: &'static str,
    pub(crate) runs_in_lockstep: bool,
    /// Whether a return is all that a work-item needs to do after a panic.
    pub(crate) exits_by_returning: bool,
    /// Whether it is sure to be one. Short indices, batches and unrolling hinder a CPU driver's vectoriser.
    pub(crate) is_gpu: bool,
    max_group_extent: [u64; 3],
    max_private_bytes: u64,
}

/// What an image is made for, beside its IR.
pub(crate) struct Emission<'a> {
    pub(crate) kernel: &'a Kernel,
    /// That of its atomics.
    pub(crate) scope: &'a str,
    /// The bytes of the argument block that hold specialization constants.
    pub(crate) constants: &'a [Range<usize>],
}

pub(crate) trait Target {
    /// As in `SYCL_TARGETS`.
    fn name(&self) -> &str;

    fn facts(&self) -> &'static Facts;

    fn machine(&self) -> &Machine;

    /// Makes a module for [`neutral_machine`] one for this target.
    fn adopt(&self, module: &Module);

    /// The local memory that its own code needs for the kernel in `module`.
    fn own_local_bytes(&self, _module: &Module, _kernel: &Kernel) -> u64 {
        0
    }

    /// IR for the entry point, which takes the argument block and calls the function `body`.
    fn entry_point(&self, kernel: &Kernel, body: &str) -> String;

    /// IR for the intrinsics that the optimiser should see into.
    fn early_intrinsics(&self, kernel: &Kernel) -> String;

    /// IR for those that are linked once it is done with the calls to them.
    fn late_intrinsics(&self) -> String;

    /// The image, or why this target cannot have it.
    fn emit(&self, module: &Module, entry: Value, job: &Emission) -> Result<Vec<u8>, String>;
}

/// `name` has been checked. The target may keep files in `folder`.
pub(crate) fn named(name: &str, folder: &Path) -> Box<dyn Target> {
    match name {
        ptx::NAME => Box::new(ptx::Ptx::new()),
        spirv::NAME => Box::new(spirv::Spirv::new()),
        processor => Box::new(amdgcn::Amdgcn::new(processor, folder)),
    }
}

impl Facts {
    /// Why none of the target's GPUs could launch `kernel`, if so.
    pub(crate) fn check_launch(&self, kernel: &Kernel) -> Result<(), String> {
        let (vendor, extent) = (self.vendor, self.max_group_extent);
        let fits = |size: [u64; 3]| {
            (0..3).all(|a| size[a] <= extent[a]) && size.iter().product::<u64>() <= MAX_GROUP_SIZE
        };
        if !kernel.required_size.is_none_or(fits) {
            Err(format!(
                "its required work-group size is beyond {vendor}'s limit of {MAX_GROUP_SIZE} work-items"
            ))
        } else if kernel.block_size > MAX_BLOCK_SIZE {
            let size = kernel.block_size;
            Err(format!("its arguments take {size} bytes, and the limit is {MAX_BLOCK_SIZE}"))
        } else {
            Ok(())
        }
    }

    /// Whether the deepest chain of calls in `module`, which has no recursion, fits a work-item.
    pub(crate) fn check_private_memory(
        &self,
        module: &Module,
        machine: &Machine,
    ) -> Result<(), String> {
        let graph = CallGraph::of(module);
        let mut bytes = vec![0; graph.functions.len()];
        for (at, function) in graph.functions.iter().enumerate().rev() {
            let allocas =
                function.instructions().into_iter().filter(|i| i.opcode() == Opcode::Alloca);
            let own: u64 = allocas.map(|alloca| machine.size_of(alloca.allocated_type())).sum();
            bytes[at] =
                own + graph.callees[at].iter().map(|&callee| bytes[callee]).max().unwrap_or(0);
        }
        match bytes.into_iter().max() {
            Some(needed) if needed > self.max_private_bytes => Err(format!(
                "a work-item's variables take {needed} bytes, and {}'s limit is {}; keep large arrays \
                 in a buffer, or lower `recursion_depth`",
                self.vendor, self.max_private_bytes
            )),
            _ => Ok(()),
        }
    }

    /// IR for the intrinsics that differ between targets only in how a register is read. `read` gives
    /// instructions that leave it in `%NAME`, given that name, the axis and the range of its values.
    /// A required size makes ids small and the group's range constant.
    fn common_intrinsics(
        &self,
        kernel: &Kernel,
        read: impl Fn(Register, &str, usize, [u64; 2]) -> String,
    ) -> String {
        let largest = kernel.required_size.unwrap_or(self.max_group_extent);
        let by_axis = |function: &str, register| {
            let [x, y, z] = [("x", 0), ("y", 1), ("z", 2)].map(|(name, axis)| match register {
                Register::LocalId => read(register, name, axis, [0, largest[axis]]),
                Register::GroupId => read(register, name, axis, [0, u32::MAX.into()]),
                _ if kernel.required_size.is_some() => {
                    format!("%{name} = add i32 0, {}", largest[axis])
                }
                Register::LocalRange => read(register, name, axis, [1, largest[axis] + 1]),
            });
            format!(
                "define i32 @sycl.{function}(i32 %axis) {{
                   {x}
                   {y}
                   {z}
                   %is_x = icmp eq i32 %axis, 0
                   %is_y = icmp eq i32 %axis, 1
                   %y_or_z = select i1 %is_y, i32 %y, i32 %z
                   %value = select i1 %is_x, i32 %x, i32 %y_or_z
                   ret i32 %value
                 }}\n"
            )
        };
        [
            by_axis("local_id", Register::LocalId),
            by_axis("group_id", Register::GroupId),
            by_axis("local_range", Register::LocalRange),
            format!("define i1 @sycl.is_surely_gpu() {{ ret i1 {} }}\n", self.is_gpu),
            racing_accesses(),
            kernel.reserved.intrinsics(LOCAL_MEMORY),
        ]
        .concat()
    }
}

#[derive(Clone, Copy)]
enum Register {
    LocalId,
    GroupId,
    LocalRange,
}

/// The loads and stores of `Shared` memory. A race makes a plain load undefined, and `freeze` makes it
/// merely unspecified.
pub(crate) fn racing_accesses() -> String {
    let access = |bits: u32| {
        let bytes = bits / 8;
        format!(
            "define i{bits} @sycl.load_{bits}(ptr %from) {{
               %racy = load i{bits}, ptr %from, align {bytes}
               %value = freeze i{bits} %racy
               ret i{bits} %value
             }}
             define void @sycl.store_{bits}(ptr %to, i{bits} %value) {{
               store i{bits} %value, ptr %to, align {bytes}
               ret void
             }}\n"
        )
    };
    [8, 16, 32, 64].map(access).concat()
}
