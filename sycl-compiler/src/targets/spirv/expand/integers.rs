//! The intrinsics on integers, and division beyond 64 bits.

use crate::llvm::Opcode::*;
use crate::llvm::Predicate::{Above, Below, Unequal};
use crate::llvm::{Builder, Module, Type, Value};

/// All but `ctlz` and `ctpop`, which are simpler once a number is in limbs.
pub(super) fn intrinsic(builder: &Builder, call: Value, name: &str) -> Option<Value> {
    let arguments = call.arguments();
    let (a, b) = (*arguments.first()?, *arguments.get(1).unwrap_or(&arguments[0]));
    let (of, is_signed) = (a.type_of(), name.starts_with('s'));
    let bits = of.integer_bits()?;
    let is_below = |a, b| builder.relate((Below, is_signed), a, b);
    let is_negative = |a| builder.relate((Below, true), a, of.zero());
    let least = builder.binary(ShiftLeft, of.number(1), of.number(i64::from(bits) - 1));
    let limit_towards = |sign| builder.select(is_negative(sign), least, builder.not(least));
    Some(match name {
        "expect" => a,
        "abs" => builder.select(is_negative(a), builder.subtract(of.zero(), a), a),
        "smin" | "umin" => builder.select(is_below(a, b), a, b),
        "smax" | "umax" => builder.select(is_below(a, b), b, a),
        "scmp" | "ucmp" => {
            let [above, below] = [is_below(b, a), is_below(a, b)];
            builder.subtract(
                builder.resize(above, call.type_of()),
                builder.resize(below, call.type_of()),
            )
        }
        "cttz" => {
            let below_lowest = builder.and(builder.not(a), builder.subtract(a, of.number(1)));
            builder.intrinsic("ctpop", &[of], &[below_lowest])
        }
        "bswap" => reverse(builder, a, 8),
        "bitreverse" => reverse(builder, a, 1),
        "fshl" | "fshr" => {
            let width = of.number(bits.into());
            let by = match bits.is_power_of_two() {
                true => builder.and(arguments[2], of.number(i64::from(bits) - 1)),
                false => builder.binary(Remainder, arguments[2], width),
            };
            // Two steps, as one by the whole width would be poison.
            let rest = builder.subtract(of.number(i64::from(bits) - 1), by);
            let twice =
                |shift, it| builder.binary(shift, builder.binary(shift, it, of.number(1)), rest);
            match name {
                "fshl" => builder.or(builder.binary(ShiftLeft, a, by), twice(ShiftRight, b)),
                _ => builder.or(twice(ShiftLeft, a), builder.binary(ShiftRight, b, by)),
            }
        }
        _ if name.ends_with(".with.overflow") => {
            let (value, overflows) = checked(builder, &name[..4], a, b)?;
            builder.with_field(builder.with_field(call.type_of().poison(), 0, value), 1, overflows)
        }
        _ if name.ends_with(".sat") => {
            let (value, overflows) = checked(builder, &name[..4], a, b)?;
            let limit = match name {
                "usub.sat" => of.zero(),
                _ if is_signed => limit_towards(a),
                _ => of.all_ones(),
            };
            builder.select(overflows, limit, value)
        }
        _ => return None,
    })
}

/// The wrapped result, and whether it is not the true one.
fn checked(builder: &Builder, operation: &str, a: Value, b: Value) -> Option<(Value, Value)> {
    let (of, bits) = (a.type_of(), a.type_of().integer_bits()?);
    let is_negative = |it| builder.relate((Below, true), it, of.zero());
    let differ = |a, b| builder.binary(Xor, a, b);
    let value = match &operation[1..] {
        "add" => builder.add(a, b),
        "sub" => builder.subtract(a, b),
        "mul" => builder.multiply(a, b),
        _ => builder.binary(ShiftLeft, a, b),
    };
    let overflows = match operation {
        "uadd" => builder.compare(Below, value, a),
        "usub" => builder.compare(Above, b, a),
        "sadd" => is_negative(builder.and(differ(a, value), differ(b, value))),
        "ssub" => is_negative(builder.and(differ(a, b), differ(a, value))),
        "umul" | "smul" => {
            let extension = if operation == "smul" { SignExtend } else { ZeroExtend };
            let [a, b, value] =
                [a, b, value].map(|it| builder.cast(extension, it, Type::integer(2 * bits)));
            builder.compare(Unequal, builder.multiply(a, b), value)
        }
        "ushl" => builder.compare(Unequal, builder.binary(ShiftRight, value, b), a),
        "sshl" => builder.compare(Unequal, builder.binary(SignedShiftRight, value, b), a),
        _ => return None,
    };
    Some((value, overflows))
}

/// Reverses the order of groups of `unit` bits, by exchanging ever larger neighbours.
fn reverse(builder: &Builder, value: Value, unit: u32) -> Value {
    let bits = value.type_of().integer_bits().expect("it is an integer");
    let (width, mut step) = (bits.next_power_of_two(), unit);
    let wide = Type::integer(width);
    let shift = |opcode, it, by: u32| builder.binary(opcode, it, wide.number(by.into()));
    let mut reversed = builder.resize(value, wide);
    while step < width {
        let period = builder.add(shift(ShiftLeft, wide.number(1), step), wide.number(1));
        let lower = builder.binary(Divide, wide.all_ones(), period);
        let raised = shift(ShiftLeft, builder.and(reversed, lower), step);
        reversed = builder.or(raised, builder.and(shift(ShiftRight, reversed, step), lower));
        step *= 2;
    }
    builder.resize(shift(ShiftRight, reversed, width - bits), value.type_of())
}

pub(super) fn wide_division(module: &Module, builder: &Builder, old: Value) -> Option<Value> {
    let (of, opcode) = (old.type_of(), old.opcode());
    let name = match opcode {
        Divide | Remainder => "sycl.wide_quotient",
        SignedDivide | SignedRemainder => "sycl.wide_signed_quotient",
        _ => return None,
    };
    of.integer_bits().filter(|bits| (65..=128).contains(bits))?;
    let (wide, [a, b]) = (Type::integer(128), [0, 1].map(|at| old.operands()[at]));
    let extend = |it| match opcode {
        Divide | Remainder => builder.resize(it, wide),
        _ => builder.resize_signed(it, 128),
    };
    let quotient =
        builder.resize(builder.call_by_name(module, name, wide, &[a, b].map(extend)), of);
    Some(match opcode {
        Divide | SignedDivide => quotient,
        _ => builder.subtract(a, builder.multiply(quotient, b)),
    })
}
