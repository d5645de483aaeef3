//! Recognises the loads from a kernel's argument block, which nothing writes.

use crate::llvm::{Opcode, Type, Value};

/// Where in the block of `entry` the instruction reads, if it is a load from a fixed place there.
pub(crate) fn offset_read_by(load: Value, entry: Value) -> Option<u64> {
    let mut pointer = (load.opcode() == Opcode::Load).then(|| load.operands()[0])?;
    let mut offset = 0u64;
    while pointer != entry.parameters()[0] {
        match pointer.opcode() {
            Opcode::AddressSpaceCast => {}
            Opcode::ElementPointer if pointer.stride_type() == Type::integer(8) => {
                offset = offset.checked_add(pointer.operands().get(1)?.as_integer()?)?;
            }
            _ => return None,
        }
        pointer = pointer.operands()[0];
    }
    Some(offset)
}
