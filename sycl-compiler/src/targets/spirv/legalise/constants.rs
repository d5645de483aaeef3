//! Lays a kernel's constants out as one table, which the runtime puts in global memory.
//!
//! OpenCL's own constant memory is small, and no pointer can lead both there and elsewhere.

use std::collections::HashMap;

use super::{count_parts, part_of, steps, unknown};
use crate::llvm::{Builder, Kind, Machine, Module, Opcode, Type, Value};

#[derive(Default)]
pub(in crate::targets::spirv) struct Constants {
    pub(in crate::targets::spirv) bytes: Vec<u8>,
    /// The position of each pointer into the table.
    pub(in crate::targets::spirv) pointers: Vec<u32>,
    pub(in crate::targets::spirv) alignment: u64,
    /// By name, which lasts when a module is copied.
    offsets: HashMap<String, u64>,
}

impl Constants {
    pub(in crate::targets::spirv) fn of(
        module: &Module,
        machine: &Machine,
    ) -> Result<Self, String> {
        let globals = module.globals().into_iter();
        let globals = Vec::from_iter(globals.filter_map(|it| Some((it, it.initializer()?))));
        let (mut constants, mut end) = (Self { alignment: 8, ..Self::default() }, 0u64);
        for &(global, value) in &globals {
            let alignment = global.alignment().max(8);
            let offset = end.next_multiple_of(alignment);
            global.set_name("constant");
            constants.offsets.insert(global.name(), offset);
            constants.alignment = constants.alignment.max(alignment);
            // Two of them must not have one address.
            end = offset + machine.size_of(value.type_of()).max(1);
        }
        constants.bytes = vec![0; end as usize];
        // It only folds constants, and adds nothing.
        let builder = Builder::at_start(module.definitions()[0]);
        for (global, value) in globals {
            constants.write(machine, &builder, value, constants.offset_of(global) as usize)?;
        }
        Ok(constants)
    }

    pub(super) fn offset_of(&self, global: Value) -> u64 {
        self.offsets[&global.name()]
    }

    fn write(
        &mut self,
        machine: &Machine,
        builder: &Builder,
        value: Value,
        at: usize,
    ) -> Result<(), String> {
        let of = value.type_of();
        if matches!(value.kind(), Kind::Undefined | Kind::Poison) || value == of.zero() {
            return Ok(());
        }
        if let Some(count) = count_parts(of) {
            return (0..count).try_for_each(|part| {
                match (value.constant_part(part), part_of(machine, of, part)) {
                    (Some(part), (_, bits)) if bits % 8 == 0 => {
                        self.write(machine, builder, part, at + bits as usize / 8)
                    }
                    _ => Err(unknown(format_args!("a constant `{}`", of.name()))),
                }
            });
        }
        let bits = super::bits_of(machine, of);
        let value = if of.is_float() {
            builder.cast(Opcode::BitCast, value, Type::integer(bits))
        } else {
            value
        };
        let size = bits.div_ceil(8) as usize;
        for (limb, bytes) in (0..).zip((at..at + size).step_by(8)) {
            let (word, is_pointer) = match value.kind() {
                Kind::Integer => (super::limbs::of_constant(builder, value, limb), false),
                _ => self.evaluate(machine, value)?,
            };
            self.pointers.extend(is_pointer.then_some(bytes as u32));
            let length = (at + size - bytes).min(8);
            self.bytes[bytes..][..length].copy_from_slice(&word.to_le_bytes()[..length]);
        }
        Ok(())
    }

    /// An address, and whether it counts from the start of the table.
    fn evaluate(&self, machine: &Machine, pointer: Value) -> Result<(u64, bool), String> {
        match (pointer.kind(), pointer.operation()) {
            _ if pointer == pointer.type_of().zero() => Ok((0, false)),
            (Kind::Global, _) => Ok((self.offset_of(pointer), true)),
            (_, Opcode::IntegerToPointer)
                if let Some(address) = pointer.operands()[0].as_integer() =>
            {
                Ok((address, false))
            }
            (_, Opcode::PointerToInteger) if pointer.type_of() == Type::integer(64) => {
                self.evaluate(machine, pointer.operands()[0])
            }
            (_, Opcode::ElementPointer) => {
                let (mut address, is_in_table) = self.evaluate(machine, pointer.operands()[0])?;
                for (count, bytes) in steps(machine, pointer) {
                    let count = count
                        .as_signed()
                        .ok_or_else(|| unknown("a computed address in a constant"))?;
                    address = address.wrapping_add(count.cast_unsigned().wrapping_mul(bytes));
                }
                Ok((address, is_in_table))
            }
            _ => Err(unknown(format_args!("a constant `{}`", pointer.type_of().name()))),
        }
    }
}
