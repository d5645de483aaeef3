//! Brings a function into the few forms that the vectoriser knows.

use super::shapes::small_constant;
use crate::llvm::{Builder, Machine, Opcode, Type, Value};

/// The most words of a copy or a fill that become loads and stores.
const MOST_WORDS: u64 = 64;

pub(super) fn run(machine: &Machine, function: Value) {
    for instruction in function.instructions() {
        forget_scopes(instruction);
        let name = instruction.intrinsic().unwrap_or_default();
        match name.as_str() {
            // They speak for one work-item, not for the lanes beside it.
            "assume" | "lifetime.start" | "lifetime.end" => instruction.delete(),
            "memcpy" | "memmove" | "memset" => expand_bytes(instruction, name == "memset"),
            "fptosi.sat" | "fptoui.sat" => expand_saturation(instruction, name == "fptosi.sat"),
            _ => {}
        }
    }
    machine.run_on_function(
        function,
        "instcombine,scalarizer<load-store>,early-cse,adce,simplifycfg,lower-switch,mergereturn,\
         loop-simplify,lcssa",
    );
    for instruction in function.instructions() {
        match instruction.opcode() {
            Opcode::ElementPointer => step_by_step(machine, instruction),
            Opcode::Field => bypass_overflow_check(instruction),
            // Unlike an `or`, a sum is affine in the lanes that do not run too.
            Opcode::Or
                if instruction.is_disjoint() && instruction.type_of() != Type::integer(1) =>
            {
                let operands = instruction.operands();
                replace(instruction, Builder::before(instruction).add(operands[0], operands[1]));
            }
            _ if instruction.is_call_to("llvm.assume") => instruction.delete(),
            _ => {}
        }
    }
    let declarations = function.instructions().into_iter();
    declarations.filter(|it| it.is_call_to("llvm.experimental.noalias")).for_each(Value::delete);
}

/// What does not alias within one work-item may alias between two.
pub(super) fn forget_scopes(instruction: Value) {
    ["alias.scope", "noalias"].into_iter().for_each(|name| instruction.remove_metadata(name));
}

fn replace(old: Value, new: Value) {
    old.replace_with(new);
    old.delete();
}

/// Turns a short copy or fill into loads and stores.
fn expand_bytes(call: Value, is_fill: bool) {
    let [to, from, length, _] = call.arguments()[..] else { return };
    let Some(length) = length.as_integer() else { return };
    let alignment = |at| call.argument_alignment(at);
    let word = alignment(0).min(if is_fill { 8 } else { alignment(1).min(8) });
    let word = word.min(1 << length.trailing_zeros().min(3));
    if length / word > MOST_WORDS {
        return;
    }
    let (builder, of) = (Builder::before(call), Type::integer(8 * word as u32));
    let offsets = || (0..length).step_by(word as usize);
    let fetch = |offset| match is_fill {
        true => builder.multiply(builder.resize(from, of), of.number(0x0101_0101_0101_0101)),
        false => builder.load(of, builder.offset(from, offset)).aligned(word),
    };
    // All loads come first, as the two may overlap.
    for (offset, value) in offsets().zip(Vec::from_iter(offsets().map(fetch))) {
        builder.store(value, builder.offset(to, offset)).aligned(word);
    }
    call.delete();
}

/// Rust's `as` from a float. The back ends would take a vector of them apart.
fn expand_saturation(call: Value, is_signed: bool) {
    let (float, of) = (call.arguments()[0], call.type_of());
    let Some(bits) = of.integer_bits().filter(|&bits| bits <= 64) else { return };
    let (builder, real) = (Builder::before(call), |value| float.type_of().real(value));
    let limit = 2f64.powi((bits - u32::from(is_signed)) as i32);
    let (opcode, lowest, bottom) = match is_signed {
        true => (Opcode::FloatToSigned, of.number(-1 << (bits - 1)), -limit),
        false => (Opcode::FloatToUnsigned, of.zero(), 0.0),
    };
    // NaN fails all three comparisons.
    let below = builder.select(builder.is_greater(real(bottom), float), lowest, of.zero());
    let converted = builder.cast(opcode, float, of);
    let value = builder.select(builder.is_no_less(float, real(bottom)), converted, below);
    replace(
        call,
        builder.select(builder.is_no_less(float, real(limit)), builder.not(lowest), value),
    );
}

/// Leaves an address one 64-bit index at a time, and no promise that it is in bounds.
fn step_by_step(machine: &Machine, address: Value) {
    let (builder, operands) = (Builder::before(address), address.operands());
    let (mut pointer, mut of) = (operands[0], address.stride_type());
    if address.type_of().lanes().is_some() {
        return;
    }
    for (at, &index) in operands[1..].iter().enumerate() {
        let (unit, index) = match of.fields().filter(|_| at > 0) {
            Some(fields) => {
                let field = small_constant(index).expect("a field's number is constant") as usize;
                let offset = machine.offset_of(std::mem::replace(&mut of, fields[field]), field);
                (Type::integer(8), Value::integer(64, offset))
            }
            None => {
                of = if at > 0 { of.element() } else { of };
                (of, builder.resize_signed(index, 64))
            }
        };
        pointer = builder.wrapping_element(unit, pointer, index);
    }
    replace(address, pointer);
}

/// Computes a checked operation's result on its own, where it can be seen to be affine.
fn bypass_overflow_check(field: Value) {
    let checked = field.operands()[0];
    let opcode = match checked.intrinsic().as_deref() {
        _ if field.field_number() != 0 => return,
        Some("sadd.with.overflow" | "uadd.with.overflow") => Opcode::Add,
        Some("ssub.with.overflow" | "usub.with.overflow") => Opcode::Subtract,
        Some("smul.with.overflow" | "umul.with.overflow") => Opcode::Multiply,
        _ => return,
    };
    // Beside the check, it is in the same loops.
    let (builder, operands) = (Builder::before(checked), checked.arguments());
    replace(field, builder.binary(opcode, operands[0], operands[1]));
}
