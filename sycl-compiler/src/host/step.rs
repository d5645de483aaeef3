//! The function that takes one chunk of work-items through a kernel, or on to its next barrier.
//!
//! It starts as one work-item's code, whose `column` and `row` in the chunk are parameters.

use super::layout::Chunk;
use crate::llvm::{Machine, Module, Value};
use crate::passes::describe::Kernel;
use crate::support::abi::Share;
use crate::targets::MAX_GROUP_SIZE;

/// The kernel's code for one work-item, once it is optimised.
pub(super) const WORK_ITEM: &str = "sycl.work_item";
/// What a step returns, and starts from, other than a barrier's number.
pub(super) const OUTSIDE: u64 = 0;

pub(super) struct Step {
    pub(super) function: Value,
    pub(super) chunk: Chunk,
    pub(super) is_grouped: bool,
    pub(super) block: Value,
    pub(super) share: Value,
    pub(super) progress: Value,
    pub(super) local_memory: Value,
    pub(super) scratch: Value,
    /// The chunk's number in its group.
    pub(super) number: Value,
    pub(super) column: Value,
    pub(super) row: Value,
    /// A bit for each lane that is a work-item, unless all are.
    pub(super) live: Option<Value>,
    /// The number of the barrier to go on from.
    pub(super) state: Value,
    /// Memory that keeps the chunk's values while it waits at a barrier.
    pub(super) frame: Value,
    /// Where to store the source location of the barrier that it stops at.
    pub(super) site: Value,
}

/// The parameters that nothing writes during a launch.
pub(super) fn fixed_parameters(kernel: &Kernel) -> String {
    let fixed = |bytes| format!("ptr noalias noundef readonly align 8 dereferenceable({bytes})");
    format!("{} %block, {} %share", fixed(kernel.block_size), fixed(size_of::<Share>() as u64))
}

/// IR for [`WORK_ITEM`], which calls `body`.
pub(super) fn work_item(kernel: &Kernel, body: &str) -> String {
    let rest = "ptr %progress, ptr %local, i64 %number, i64 %column, i64 %row, i64 %columns, i64 %rows, i64 %is_ragged";
    format!(
        "declare void @{body}(ptr, ptr, {rest})
         define void @{WORK_ITEM}({}, {rest}) convergent nounwind {{
           call void @{body}(ptr %block, ptr %share, {rest})
           ret void
         }}",
        fixed_parameters(kernel)
    )
}

/// The most chunks that a group has.
pub(super) fn most_chunks(kernel: &Kernel, chunk: Chunk) -> u64 {
    let size = kernel.required_size.map_or(MAX_GROUP_SIZE, |size| size.iter().product());
    if kernel.is_grouped { size.div_ceil(chunk.lanes().into()) } else { 1 }
}

impl Step {
    /// A copy of [`WORK_ITEM`] for chunks of this shape.
    pub(super) fn new(
        module: &Module,
        machine: &Machine,
        kernel: &Kernel,
        chunk: Chunk,
        is_ragged: bool,
    ) -> Self {
        let (Chunk { columns, rows }, chunks) = (chunk, most_chunks(kernel, chunk));
        let (fixed, flag) = (fixed_parameters(kernel), u8::from(is_ragged));
        module.link(machine.parse(&format!(
            "declare void @{WORK_ITEM}(ptr, ptr, ptr, ptr, i64, i64, i64, i64, i64, i64)
             define i32 @sycl.step(
               {fixed}, ptr %progress, ptr %local, ptr %scratch, i64 noundef range(i64 0, {chunks}) %number,
               i64 noundef range(i64 0, {columns}) %column, i64 noundef range(i64 0, {rows}) %row,
               i64 noundef %live, i32 %state, ptr %frame, ptr %site
             ) convergent nounwind {{
               call void @{WORK_ITEM}(
                 ptr %block, ptr %share, ptr %progress, ptr %local, i64 %number, i64 %column, i64 %row,
                 i64 {columns}, i64 {rows}, i64 {flag}
               ) alwaysinline
               ret i32 {OUTSIDE}
             }}"
        )));
        let function = module.function("sycl.step").expect("it was just linked");
        function.set_name(if is_ragged { "sycl.step.ragged" } else { "sycl.step.whole" });
        machine.run(module, "always-inline");
        let step = Self::of(function, chunk, kernel.is_grouped, is_ragged && chunk.lanes() > 1);
        for call in
            module.calls_to("sycl.scratch").into_iter().filter(|it| it.function() == function)
        {
            call.replace_with(step.scratch);
            call.delete();
        }
        step
    }

    /// `function` has a step's parameters.
    pub(super) fn of(
        function: Value,
        chunk: Chunk,
        is_grouped: bool,
        may_be_partial: bool,
    ) -> Self {
        let [
            block,
            share,
            progress,
            local_memory,
            scratch,
            number,
            column,
            row,
            live,
            state,
            frame,
            site,
        ] = function.parameters().try_into().expect("a step has twelve parameters");
        let live = may_be_partial.then_some(live);
        Self {
            function,
            chunk,
            is_grouped,
            block,
            share,
            progress,
            local_memory,
            scratch,
            number,
            column,
            row,
            live,
            state,
            frame,
            site,
        }
    }
}
