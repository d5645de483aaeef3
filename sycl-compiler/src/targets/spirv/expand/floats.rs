//! The intrinsics on floats that OpenCL lacks or defines otherwise, and contraction.

use crate::llvm::Opcode::*;
use crate::llvm::Predicate::Below;
use crate::llvm::{Builder, Type, Value};
use crate::passes::arithmetic::CONTRACT;

pub(super) fn intrinsic(builder: &Builder, call: Value, name: &str) -> Option<Value> {
    let arguments = call.arguments();
    let (a, b) = (*arguments.first()?, *arguments.get(1).unwrap_or(&arguments[0]));
    let of = Some(a.type_of()).filter(|of| of.is_float())?;
    let word = Type::integer(of.scalar_bits()?);
    let bits = |it| builder.cast(BitCast, it, word);
    let float = |it| builder.cast(BitCast, it, of);
    let sign = bits(of.real(-0.0));
    let is_nan = |it| builder.not(builder.is_no_less(it, it));
    Some(match name {
        "nearbyint" | "roundeven" => builder.intrinsic("rint", &[of], &arguments),
        "canonicalize" => builder.binary(FloatMultiply, a, of.real(1.0)),
        "copysign" => {
            float(builder.or(builder.and(bits(a), builder.not(sign)), builder.and(bits(b), sign)))
        }
        "minimum" | "minimumnum" | "maximum" | "maximumnum" => {
            let (function, of_zeros) =
                if name.starts_with("min") { ("minnum", Or) } else { ("maxnum", And) };
            let are_equal = builder.and(builder.is_no_less(a, b), builder.is_no_less(b, a));
            let of_equals = float(builder.binary(of_zeros, bits(a), bits(b)));
            let number =
                builder.select(are_equal, of_equals, builder.intrinsic(function, &[of], &[a, b]));
            match name.ends_with("mumnum") {
                true => number,
                false => {
                    builder.select(builder.or(is_nan(a), is_nan(b)), of.real(f64::NAN), number)
                }
            }
        }
        "fptosi.sat" | "fptoui.sat" => {
            let (to, is_signed) = (call.type_of(), name == "fptosi.sat");
            let size = to.integer_bits()? - u32::from(is_signed);
            let end = 2f64.powi(size as i32);
            let (cast, start, least) = match is_signed {
                true => (
                    FloatToSigned,
                    -end,
                    builder.binary(ShiftLeft, to.number(1), to.number(size.into())),
                ),
                false => (FloatToUnsigned, 0.0, to.zero()),
            };
            let below = builder.select(is_nan(a), to.zero(), least);
            let value = builder.select(
                builder.is_no_less(a, of.real(start)),
                builder.cast(cast, a, to),
                below,
            );
            builder.select(builder.is_no_less(a, of.real(end)), builder.not(least), value)
        }
        "is.fpclass" => {
            let least_normal = if word == Type::integer(32) {
                f32::MIN_POSITIVE.into()
            } else {
                f64::MIN_POSITIVE
            };
            let [normal, infinite, quiet] =
                [least_normal, f64::INFINITY, f64::NAN].map(|it| bits(of.real(it)));
            let (one, size) = (word.number(1), builder.and(bits(a), builder.not(sign)));
            let signalling = builder.add(infinite, one);
            let within = |it, start, end| {
                builder.compare(Below, builder.subtract(it, start), builder.subtract(end, start))
            };
            // In the order of the mask's bits: the NaNs, and then from minus infinity up.
            let sizes =
                [(word.zero(), one), (one, normal), (normal, infinite), (infinite, signalling)];
            let negated = builder.binary(Xor, bits(a), sign);
            let classes = [(size, (signalling, quiet)), (size, (quiet, sign))]
                .into_iter()
                .chain(sizes.iter().rev().map(|&ends| (negated, ends)))
                .chain(sizes.iter().map(|&ends| (bits(a), ends)));
            let mask = b.as_integer()?;
            (classes.enumerate().filter(|(at, _)| mask >> at & 1 == 1))
                .map(|(_, (it, (start, end)))| within(it, start, end))
                .fold(Value::integer(1, 0), |any, holds| builder.or(any, holds))
        }
        _ => return None,
    })
}

/// Fuses a sum with a product, where both allow it. A driver could only be told to do so everywhere,
/// the math library included.
pub(super) fn contract(builder: &Builder, sum: Value) -> Option<Value> {
    let may_fuse = |it: Value| it.fast_math_flags() & CONTRACT != 0;
    (matches!(sum.opcode(), FloatAdd | FloatSubtract) && may_fuse(sum)).then_some(())?;
    let sides = sum.operands();
    let products = (0..2).filter(|&at| sides[at].opcode() == FloatMultiply && may_fuse(sides[at]));
    let at = products.min_by_key(|&at| sides[at].users().len())?;
    let (mut operands, of) = ([sides[at].operands(), vec![sides[1 - at]]].concat(), sum.type_of());
    if sum.opcode() == FloatSubtract {
        let subtracted = &mut operands[if at == 0 { 2 } else { 0 }];
        *subtracted = builder.negate(*subtracted);
    }
    Some(builder.intrinsic("fmuladd", &[of], &operands))
}

/// Converts 64 bits to an `f32` by way of the leading 32. Intel's runtime would call a library for each
/// lane.
pub(super) fn from_long(builder: &Builder, cast: Value) -> Option<Value> {
    let (of, word, long) = (cast.type_of(), Type::integer(32), Type::integer(64));
    let value =
        matches!(cast.opcode(), SignedToFloat | UnsignedToFloat).then(|| cast.operands()[0])?;
    (value.type_of() == long && of.scalar_bits() == Some(32)).then_some(())?;
    let is_signed = Value::integer(1, (cast.opcode() == SignedToFloat).into());
    let is_negative = builder.and(is_signed, builder.relate((Below, true), value, long.zero()));
    let size = builder.select(is_negative, builder.subtract(long.zero(), value), value);
    let upper = builder.resize(builder.binary(ShiftRight, size, long.number(32)), word);
    let excess = builder.subtract(
        word.number(32),
        builder.intrinsic("ctlz", &[word], &[upper, Value::integer(1, 0)]),
    );
    let by = builder.resize(excess, long);
    let leading = builder.binary(ShiftRight, size, by);
    // Rounding needs to know only whether the rest is zero.
    let has_rest = builder.compare(Below, builder.binary(ShiftLeft, leading, by), size);
    let leading = builder.or(builder.resize(leading, word), builder.resize(has_rest, word));
    let exponent =
        builder.add(excess, builder.select(is_negative, word.number(256 + 127), word.number(127)));
    let scale = builder.cast(BitCast, builder.binary(ShiftLeft, exponent, word.number(23)), of);
    Some(builder.binary(FloatMultiply, builder.cast(UnsignedToFloat, leading, of), scale))
}
