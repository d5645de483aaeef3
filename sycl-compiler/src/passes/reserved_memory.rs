//! The local memory that an image keeps for itself, in front of what the kernel's arguments ask for.

use crate::llvm::{Module, Opcode, Value};
use crate::targets::LOCAL_MEMORY;

/// As local memory is aligned.
const ALIGNMENT: u64 = 256;
/// No GPU has smaller sub-groups, unless a kernel requires them.
const USUAL_SUB_GROUP: u64 = 32;

/// The bytes of each part, in the order in which they lie.
pub(crate) struct Reserved {
    /// A word for each thread of a reducing kernel, which says what grid it is on.
    grid_slots: u64,
    /// For collectives of a whole work-group.
    scratch: u64,
}

/// Whether it is a reducing kernel's note of the grid that it is on. No other store to local memory is
/// volatile.
pub(crate) fn is_grid_note(store: Value) -> bool {
    let is_local = |origin: &Value| origin.base_constant().name() == LOCAL_MEMORY;
    store.opcode() == Opcode::Store
        && store.is_volatile()
        && store.operands()[1].origins().iter().all(is_local)
}

/// Drops a kernel's notes of its grid, if it cannot panic and so never reads them.
pub(crate) fn drop_unread_grid_slots(module: &Module, entry: Value) {
    if module.definitions() == [entry] {
        entry.instructions().into_iter().filter(|&it| is_grid_note(it)).for_each(Value::delete);
    }
}

/// The bytes that each sub-group needs for the collectives of its work-group.
pub(crate) fn largest_slot(module: &Module) -> u64 {
    let slots = module.calls_to("sycl.scratch").into_iter().map(|call| {
        call.arguments()[0].as_integer().expect("a slot's size is written as a constant")
    });
    slots.max().unwrap_or(0)
}

impl Reserved {
    /// `module` holds one kernel, whose groups have at most `group_size` work-items.
    pub(crate) fn measure(module: &Module, group_size: u64, sub_group_size: u64) -> Self {
        let scratch =
            largest_slot(module) * group_size.div_ceil(sub_group_size.min(USUAL_SUB_GROUP));
        let grid_slots =
            if module.calls_to("sycl.grid_slot").is_empty() { 0 } else { 4 * group_size };
        let [grid_slots, scratch] = [grid_slots, scratch].map(|n| n.next_multiple_of(ALIGNMENT));
        Self { grid_slots, scratch }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.grid_slots + self.scratch
    }

    /// IR for the intrinsics that lead into local memory, which is the global `name`.
    pub(crate) fn intrinsics(&self, name: &str) -> String {
        let at = |offset: u64| {
            format!(
                "ptr addrspacecast (ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @{name}, i64 {offset}) to ptr)"
            )
        };
        let (start, scratch, rest) = (at(0), at(self.grid_slots), at(self.bytes()));
        let grid = match self.grid_slots {
            0 => "define i32 @sycl.grid(i32 %launched) { ret i32 %launched }".to_owned(),
            _ => format!(
                "define ptr @sycl.grid_slot() {{
                   %x = call i32 @sycl.local_id(i32 0)
                   %y = call i32 @sycl.local_id(i32 1)
                   %z = call i32 @sycl.local_id(i32 2)
                   %width = call i32 @sycl.local_range(i32 0)
                   %height = call i32 @sycl.local_range(i32 1)
                   %plane = mul i32 %z, %height
                   %row = add i32 %plane, %y
                   %before = mul i32 %row, %width
                   %rank = add i32 %before, %x
                   %slot = getelementptr i32, {start}, i32 %rank
                   ret ptr %slot
                 }}
                 define i32 @sycl.grid(i32 %launched) {{
                   %slot = call ptr @sycl.grid_slot()
                   %grid = load volatile i32, ptr %slot, align 4
                   ret i32 %grid
                 }}"
            ),
        };
        format!(
            "@{name} = external addrspace(3) global [0 x i8], align {ALIGNMENT}
             define ptr @sycl.local_memory() {{ ret {rest} }}
             define ptr @sycl.scratch(i64 %slot_bytes) {{ ret {scratch} }}
             {grid}\n"
        )
    }
}
