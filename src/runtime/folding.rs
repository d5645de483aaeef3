//! Writes specialization constants into PTX, for the driver's compiler to fold.

use std::fmt::Write;
use std::ops::Range;

/// `ptx`, in which each load from the `constants` of `symbol`'s block gives what `block` has there.
///
/// The values travel in the block too, so a load that is not recognised is only slower.
pub(super) fn fold(ptx: &str, symbol: &str, constants: &[Range<usize>], block: &[u8]) -> String {
    let address = format!(", [{symbol}_param_0+");
    let is_constant = |at: usize| constants.iter().any(|bytes| bytes.contains(&at));
    let mut folded = String::with_capacity(ptx.len());
    for line in ptx.lines() {
        folded += line;
        for (register, bytes) in loads(line, &address).into_iter().flatten() {
            let bits = match register.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
                "%rs" => 16,
                "%r" => 32,
                "%rd" => 64,
                _ => continue,
            };
            if bytes.clone().all(is_constant) {
                let value = block[bytes].iter().rfold(0, |all, &byte| all << 8 | u64::from(byte));
                let _ = write!(folded, " mov.b{bits} {register}, {value:#x};");
            }
        }
        folded.push('\n');
    }
    folded
}

/// Each register that `line` fills from the block, extending with zeros, and from which bytes.
fn loads<'a>(
    line: &'a str,
    address: &str,
) -> Option<impl Iterator<Item = (&'a str, Range<usize>)> + use<'a>> {
    let (load, offset) =
        line.trim().strip_prefix("ld.param")?.strip_suffix("];")?.split_once(address)?;
    let (form, registers) = load.split_once(char::is_whitespace)?;
    let bits: usize = form.rsplit_once('.')?.1.strip_prefix(['b', 'u'])?.parse().ok()?;
    let (offset, size): (usize, _) = (offset.parse().ok()?, bits / 8);
    let registers = registers.trim().trim_matches(['{', '}']).split(", ").enumerate();
    Some(registers.map(move |(at, name)| (name, offset + at * size..offset + (at + 1) * size)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_constants_of_this_kernel_are_folded() {
        let block: Vec<u8> = (0..32).collect();
        for (line, added) in [
            ("ld.param.b64 \t%rd3, [k_param_0+8];", " mov.b64 %rd3, 0xf0e0d0c0b0a0908;"),
            ("ld.param.b8 \t%rs1, [k_param_0+9];", " mov.b16 %rs1, 0x9;"),
            ("ld.param.u32 \t%rd1, [k_param_0+24];", " mov.b64 %rd1, 0x1b1a1918;"),
            ("ld.param.v2.b32 \t{%r1, %r2}, [k_param_0+4];", " mov.b32 %r2, 0xb0a0908;"),
            ("ld.param.b64 \t%rd1, [k_param_0+24];", ""),
            ("ld.param.s8 \t%r1, [k_param_0+8];", ""),
            ("ld.param.b32 \t%r1, [other_param_0+8];", ""),
            ("ld.global.b32 \t%r1, [%rd1+8];", ""),
        ] {
            let folded = super::fold(&format!("\t{line}"), "k", &[8..16, 24..28], &block);
            assert_eq!(folded, format!("\t{line}{added}\n"));
        }
    }
}
