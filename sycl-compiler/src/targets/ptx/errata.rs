//! Avoids valid PTX that NVIDIA's compiler gets wrong.
//!
//! Each fault shows in the machine code of `ptxas` 13.0. The device suite's `errata` provokes all but two.
//! Most are rewritten as text, because LLVM makes these instructions from many kinds of IR.

use crate::llvm::{Builder, Module, Opcode};

/// A `bool` as a float becomes the integer 1 if its bits are then widened, so a constant is chosen instead.
pub(super) fn before_emission(module: &Module) {
    for cast in module.instructions() {
        if !matches!(cast.opcode(), Opcode::SignedToFloat | Opcode::UnsignedToFloat) {
            continue;
        }
        let (flag, builder) = (cast.operands()[0], Builder::before(cast));
        let of = flag.type_of();
        if of.name().trim_end_matches('>').ends_with("i1") {
            let [set, clear] = [of.all_ones(), of.zero()].map(|bit| builder.copy(cast, &[bit]));
            cast.replace_with(builder.select(flag, set, clear));
            cast.delete();
        }
    }
}

pub(super) fn after_emission(ptx: &str) -> String {
    let mend = |line: &str| {
        let mended = per_thread_arguments(line).or_else(|| replacement(line));
        mended.unwrap_or_else(|| line.to_owned()) + "\n"
    };
    ptx.lines().map(mend).collect()
}

/// If half an argument is the same at every call, be it only a zero, ptxas may keep it in a register
/// that the warp shares. While some threads are in a callee that never returns, the others run on and
/// overwrite that register. So each argument is mixed with a zero that seems to differ among threads.
///
/// No small kernel is known to provoke this; random kernel 135 of seed 3 does.
fn per_thread_arguments(line: &str) -> Option<String> {
    if line.trim_start().starts_with("{ // callseq") {
        return Some(format!(
            "{line}\n\t.reg .b16 zero16; .reg .b32 zero32, above; .reg .b64 zero64; \
             mov.u32 zero32, %lanemask_lt; mov.u32 above, %lanemask_gt; and.b32 zero32, zero32, above; \
             cvt.u16.u32 zero16, zero32; mov.b64 zero64, {{zero32, zero32}};"
        ));
    }
    let (name, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    let (address, values) = operands.trim().split_once(", ")?;
    if !name.starts_with("st.param.") || !address.starts_with("[param") {
        return None;
    }
    // No register is narrower than 16 bits.
    let bits = name.rsplit_once(".b")?.1.parse::<u32>().ok()?.max(16);
    let (mut mixing, mut mixed) = (String::new(), Vec::new());
    for (at, value) in values.split(", ").enumerate() {
        let operand = value.trim_matches(['{', '}']);
        let take = match register_bits(operand).filter(|&held| held > bits) {
            Some(held) => format!("cvt.u{bits}.u{held}"),
            None => format!("mov.b{bits}"),
        };
        mixing += &format!(
            ".reg .b{bits} own{at}; {take} own{at}, {operand}; xor.b{bits} own{at}, own{at}, zero{bits}; "
        );
        mixed.push(value.replace(operand, &format!("own{at}")));
    }
    Some(format!("\t{{ {mixing}{name} {address}, {}; }}", mixed.join(", ")))
}

/// The width of an operand that is one of the two wider kinds of register.
fn register_bits(operand: &str) -> Option<u32> {
    match operand.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        "%rd" => Some(64),
        "%r" => Some(32),
        _ => None,
    }
}

/// LLVM puts each instruction on a line, and a predicate only on branches.
fn replacement(line: &str) -> Option<String> {
    let (name, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    let operands: Vec<_> = operands.trim().split(", ").collect();
    let instructions = match (&name.split('.').collect::<Vec<_>>()[..], &operands[..]) {
        // Negation leaves `i16::MIN` as 32768, and ptxas takes subtraction from zero for negation.
        (["neg", "s16"], [to, from]) => format!("mul.lo.s16 \t{to}, {from}, -1;"),
        (["sub", "s16"], [to, left, right]) => format!("mad.lo.s16 \t{to}, {right}, -1, {left};"),
        (["abs", "s16"], [to, from]) => format!(
            "{{ .reg .b32 wide; cvt.s32.s16 wide, {from}; abs.s32 wide, wide; cvt.u16.u32 {to}, wide; }}"
        ),
        // ptxas takes an absolute value to be positive, which that of `MIN` is not.
        (["abs", signed @ ("s32" | "s64")], [to, from]) => {
            let unsigned = signed.replace('s', "u");
            format!(
                "{{ .reg .{signed} negated; neg.{signed} negated, {from}; min.{unsigned} {to}, {from}, negated; }}"
            )
        }
        // The result may share a register with other bits, which then survive its widening. LLVM has
        // clamped the float already, so it does not need the narrow form's saturation. No small kernel
        // is known to provoke this; random kernel 194 of seed 1 does.
        (["cvt", "rzi", integer @ ("u16" | "s16"), float], [to, from]) => {
            let wide = integer.replace("16", "32");
            format!(
                "{{ .reg .b32 wide; cvt.rzi.{wide}.{float} wide, {from}; cvt.u16.u32 {to}, wide; }}"
            )
        }
        (["st", .., kind], [address, values @ ..]) => exact_store(name, kind, address, values)?,
        _ => return None,
    };
    Some(format!("\t{instructions}"))
}

/// A store should take the low bits of a wider register. If that holds a float, ptxas stores its value.
fn exact_store(name: &str, kind: &str, address: &str, values: &[&str]) -> Option<String> {
    // No register is narrower than 16 bits.
    let bits = kind.strip_prefix('b')?.parse::<u32>().ok()?.max(16);
    let (mut narrowing, mut narrowed) = (String::new(), Vec::new());
    for (at, value) in values.iter().enumerate() {
        let register = value.trim_matches(['{', '}']);
        let held = register_bits(register).unwrap_or(bits);
        if held > bits {
            narrowing +=
                &format!(".reg .b{bits} low{at}; cvt.u{bits}.u{held} low{at}, {register}; ");
            narrowed.push(value.replace(register, &format!("low{at}")));
        } else {
            narrowed.push((*value).to_owned());
        }
    }
    (!narrowing.is_empty())
        .then(|| format!("{{ {narrowing}{name} {address}, {}; }}", narrowed.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::{per_thread_arguments, replacement};

    #[test]
    fn every_argument_is_made_per_thread_and_no_result_is() {
        assert_eq!(
            per_thread_arguments("\tst.param.v2.b32 \t[param0], {%rd1, 7};").unwrap(),
            "\t{ .reg .b32 own0; cvt.u32.u64 own0, %rd1; xor.b32 own0, own0, zero32; \
             .reg .b32 own1; mov.b32 own1, 7; xor.b32 own1, own1, zero32; \
             st.param.v2.b32 [param0], {own0, own1}; }"
        );
        assert_eq!(per_thread_arguments("\tst.param.b64 \t[func_retval0], %rd1;"), None);
    }

    #[test]
    fn only_wider_registers_are_narrowed_for_a_store() {
        assert_eq!(
            replacement("\tst.local.v2.b32 \t[%rd1+8], {%r7, %rd12};").unwrap(),
            "\t{ .reg .b32 low1; cvt.u32.u64 low1, %rd12; st.local.v2.b32 [%rd1+8], {%r7, low1}; }"
        );
        assert_eq!(
            replacement("\tst.b8 \t[%rd1], %r2;").unwrap(),
            "\t{ .reg .b16 low0; cvt.u16.u32 low0, %r2; st.b8 [%rd1], low0; }"
        );
        for exact in ["st.b8 [%rd1], %rs2;", "st.b64 [%rd1], %rd2;", "st.b16 [%rd1], -7;"] {
            assert_eq!(replacement(exact), None);
        }
    }

    #[test]
    fn subtraction_keeps_its_order() {
        let rewritten = replacement("\tsub.s16 \t%rs3, 5, %rs2;").unwrap();
        assert_eq!(rewritten, "\tmad.lo.s16 \t%rs3, %rs2, -1, 5;");
    }
}
