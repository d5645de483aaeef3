//! Writes specialization constants into PTX, for the driver's compiler to fold.

use std::fmt::Write;
use std::ops::Range;

/// `ptx`, in which each load from the `constants` of `symbol`'s block gives what `block` has there.
///
/// The values travel in the block too, so a load that is not recognised is only slower.
pub(super) fn fold(ptx: &str, symbol: &str, constants: &[Range<usize>], block: &[u8]) -> String {
    let (before, rest) = ptx.split_at(ptx.find(&format!(".entry {symbol}(")).unwrap_or(ptx.len()));
    let (entry, after) = rest.split_at(rest.find("\n}").unwrap_or(rest.len()));
    let names = names_of(entry, format!("{symbol}_param_0"));
    let is_constant = |at: usize| constants.iter().any(|bytes| bytes.contains(&at));
    let mut folded = before.to_owned();
    for (at, line) in entry.split('\n').enumerate() {
        folded.extend([if at == 0 { "" } else { "\n" }, line]);
        for (register, bytes) in loads(line, &names).into_iter().flatten() {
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
    }
    folded + after
}

/// `parameter`, and the registers that never hold anything but its address.
fn names_of(entry: &str, parameter: String) -> Vec<String> {
    let copy = format!(", {parameter};");
    let copies =
        entry.lines().filter_map(|line| line.trim().strip_prefix("mov.b64")?.strip_suffix(&copy));
    // Anywhere but in an address it may be being written, or may be on its way to another use.
    let is_only_an_address = |register: &&str| {
        entry
            .split([' ', '\t', ',', ';', '{', '}', '|', '\n'])
            .filter(|word| word == register)
            .count()
            == 1
    };
    let registers = copies.map(str::trim).filter(is_only_an_address).map(str::to_owned);
    Vec::from_iter(registers.chain([parameter]))
}

/// Each register that `line` fills from the block, extending with zeros, and from which bytes.
fn loads<'a>(
    line: &'a str,
    names: &[String],
) -> Option<impl Iterator<Item = (&'a str, Range<usize>)> + use<'a>> {
    let (load, address) =
        line.trim().strip_prefix("ld.param")?.strip_suffix("];")?.split_once(", [")?;
    let (_, offset) =
        address.split_once('+').filter(|(name, _)| names.iter().any(|it| it == name))?;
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
            ("ld.global.b32 \t%r1, [%rd7+8];", ""),
            ("ld.param.b16 \t%rs1, [%rd7+8];", " mov.b16 %rs1, 0x908;"),
            ("ld.param.b16 \t%rs1, [%rd8+8];", ""),
        ] {
            let module = |own: &str| {
                format!(
                    ".func f(\n{{\n\t{line}\n}}\n.entry k(\n{{\n\tmov.b64 \t%rd7, k_param_0;\n\
                     \tmov.b64 \t%rd8, k_param_0;\n\tadd.s64 \t%rd8, %rd1, 4;\n\t{own}\n}}\n\t{line}\n"
                )
            };
            let folded = super::fold(&module(line), "k", &[8..16, 24..28], &block);
            assert_eq!(folded, module(&format!("{line}{added}")));
        }
    }
}
