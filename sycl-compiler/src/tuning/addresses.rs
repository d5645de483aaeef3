//! Computes addresses from 32-bit indices, on the premise that the buffers are small enough.
//!
//! An access lies in the allocation that its pointer came from. So however its index is computed, the
//! distance fits 32 bits if the allocation's size does, and wrapping arithmetic of that width finds it.

use super::formula::Formulas;
use crate::cfg::Cfg;
use crate::llvm::{Builder, Machine, Opcode, Type, Value};

/// The most constant bytes that are kept apart from the index. The premise leaves this much room.
const MOST_CONSTANT: u64 = 1 << 20;
/// How much of an index's arithmetic is done again.
const DEPTH: u32 = 8;

/// An address as a pointer from the argument block, plus indices times sizes, plus a constant.
struct Sum {
    base: Value,
    indices: Vec<(Value, u64)>,
    constant: u64,
}

pub(super) fn run(machine: &Machine, entry: Value, formulas: &mut Formulas) {
    let cfg = Cfg::of(entry);
    for (number, block) in cfg.blocks.iter().enumerate() {
        // In a loop, LLVM steps a pointer, which is no dearer.
        let accesses = cfg.loops_around(number).is_empty().then(|| block.instructions());
        for access in accesses.into_iter().flatten() {
            let Some(address) = access.accessed() else { continue };
            let Some(Sum { base, indices, constant }) = split(address, machine) else { continue };
            let shift = indices.iter().map(|(_, size)| size.trailing_zeros().min(8)).min();
            let Some((pointer, shift)) = formulas.field(base).zip(shift) else { continue };
            if !formulas.require_small_allocation(pointer, shift as u8) {
                continue;
            }
            let builder = Builder::before(access);
            let scaled = |&(index, size): &(Value, u64)| {
                let factor = Value::integer(32, size >> shift & u64::from(u32::MAX));
                builder.multiply(low_half(&builder, index, DEPTH), factor)
            };
            let index = indices.iter().map(scaled).reduce(|a, b| builder.add(a, b));
            let index = builder.resize_signed(index.expect("there is a least size"), 64);
            let element = builder.wrapping_element(Type::bytes(1 << shift), base, index);
            let narrow =
                builder.wrapping_element(Type::integer(8), element, Value::integer(64, constant));
            access.replace_operand(address, narrow);
        }
    }
    machine.run_on_function(entry, "instsimplify,early-cse,adce");
}

fn split(address: Value, machine: &Machine) -> Option<Sum> {
    let mut sum = Sum { base: address, indices: Vec::new(), constant: 0 };
    while sum.base.opcode() == Opcode::ElementPointer {
        let [base, mut index] = sum.base.operands()[..] else { return None };
        let size = machine.size_of(sum.base.stride_type());
        (index.type_of().integer_bits() == Some(64) && size > 0).then_some(())?;
        // An access has a constant offset for nothing, and neighbours can then share the rest.
        let mut constant = index.as_integer();
        if constant.is_none() {
            if is_sum(index)
                && let [rest, addend] = index.operands()[..]
                && addend.as_integer().is_some()
            {
                (index, constant) = (rest, addend.as_integer());
            }
            sum.indices.push((index, size));
        }
        sum.constant = sum.constant.wrapping_add(constant.unwrap_or(0).wrapping_mul(size));
        sum.base = base;
    }
    ((sum.constant as i64).unsigned_abs() <= MOST_CONSTANT).then_some(sum)
}

fn is_sum(value: Value) -> bool {
    value.opcode() == Opcode::Add || value.opcode() == Opcode::Or && value.is_disjoint()
}

/// The low 32 bits of `wide`, from those of its operands.
fn low_half(builder: &Builder, wide: Value, depth: u32) -> Value {
    let operand = |at: usize| low_half(builder, wide.operands()[at], depth - 1);
    match wide.opcode() {
        _ if depth == 0 => builder.resize_signed(wide, 32),
        _ if is_sum(wide) => builder.add(operand(0), operand(1)),
        Opcode::Subtract => builder.subtract(operand(0), operand(1)),
        Opcode::Multiply => builder.multiply(operand(0), operand(1)),
        Opcode::ShiftLeft if let Some(by @ 0..32) = wide.operands()[1].as_integer() => {
            builder.multiply(operand(0), Value::integer(32, 1 << by))
        }
        _ => builder.resize_signed(wide, 32),
    }
}
