//! PTX, for NVIDIA's GPUs. The driver compiles it for the card when a kernel is first launched.

use super::{LOCAL_MEMORY, racing_accesses};
use crate::llvm::Machine;
use crate::passes::describe::Kernel;

pub(crate) const NAME: &str = "ptx";
pub(crate) const INTRINSIC_PREFIX: &str = "llvm.nvvm.";
pub(crate) const LOCAL_ID_PREFIX: &str = "llvm.nvvm.read.ptx.sreg.tid.";
pub(crate) const DEVICE_SCOPE: &str = "device";

const MAX_GROUP_SIZE: u64 = 1024;
const MAX_GROUP_EXTENT: [u64; 3] = [1024, 1024, 64];
const MAX_BLOCK_SIZE: u64 = 4096;

/// The bodies that are linked once the optimiser is done with the calls to them.
pub(crate) const LATE_INTRINSICS: &str = include_str!("late.ll");

/// The hardware's approximate functions, for the math library.
pub(crate) const APPROXIMATIONS: &str = include_str!("approximations.ll");

/// Volta is the first with independent threads, which unaligned barriers and a panic's `exit` need.
pub(crate) fn machine() -> Machine {
    Machine::nvptx("nvptx64-nvidia-cuda", "sm_70", "+ptx70")
}

/// Why no NVIDIA GPU could launch `kernel`, if so.
pub(crate) fn refusal(kernel: &Kernel) -> Option<String> {
    let fits = |size: [u64; 3]| {
        (0..3).all(|a| size[a] <= MAX_GROUP_EXTENT[a])
            && size.iter().product::<u64>() <= MAX_GROUP_SIZE
    };
    if !kernel.required_size.is_none_or(fits) {
        Some(format!(
            "its required work-group size is beyond NVIDIA's limit of {MAX_GROUP_SIZE} work-items"
        ))
    } else if kernel.block_size > MAX_BLOCK_SIZE {
        Some(format!(
            "its arguments take {} bytes, and the limit is {MAX_BLOCK_SIZE}",
            kernel.block_size
        ))
    } else {
        None
    }
}

/// The entry point, which calls the function `body`.
pub(crate) fn entry_point(kernel: &Kernel, body: &str) -> String {
    let (symbol, size) = (kernel.symbol(), kernel.block_size);
    let required = kernel
        .required_size
        .map(|[x, y, z]| format!(r#""nvvm.reqntid"="{x},{y},{z}""#))
        .unwrap_or_default();
    format!(
        "declare void @{body}(ptr)
         define ptx_kernel void @{symbol}(ptr byval([{size} x i8]) align 16 %block) convergent nounwind {required} {{
           call void @{body}(ptr %block)
           ret void
         }}"
    )
}

/// The bodies that the optimiser should see. A required size makes ids small and the range constant.
pub(crate) fn early_intrinsics(kernel: &Kernel) -> String {
    let largest = kernel.required_size.unwrap_or(MAX_GROUP_EXTENT);
    let read = |register: &str, axis: usize, [start, end]: [u64; 2]| {
        format!(
            "call range(i32 {start}, {end}) i32 @llvm.nvvm.read.ptx.sreg.{register}.{}()",
            ["x", "y", "z"][axis]
        )
    };
    let by_axis = |name: &str, value: &dyn Fn(usize) -> String| {
        let [x, y, z] = [0, 1, 2].map(value);
        format!(
            "define i32 @sycl.{name}(i32 %axis) {{
               %x = {x}
               %y = {y}
               %z = {z}
               %is_x = icmp eq i32 %axis, 0
               %is_y = icmp eq i32 %axis, 1
               %y_or_z = select i1 %is_y, i32 %y, i32 %z
               %value = select i1 %is_x, i32 %x, i32 %y_or_z
               ret i32 %value
             }}\n"
        )
    };
    [
        by_axis("local_id", &|axis| read("tid", axis, [0, largest[axis]])),
        by_axis("group_id", &|axis| read("ctaid", axis, [0, i32::MAX as u64])),
        by_axis("local_range", &|axis| match kernel.required_size {
            Some(size) => format!("add i32 0, {}", size[axis]),
            None => read("ntid", axis, [1, largest[axis] + 1]),
        }),
        racing_accesses(),
        include_str!("early.ll").replace("LOCAL_MEMORY", LOCAL_MEMORY),
    ]
    .concat()
}
