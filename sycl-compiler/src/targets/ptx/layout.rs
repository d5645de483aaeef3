//! Keeps the order in which LLVM lays blocks out.
//!
//! NVPTX cannot invert a branch, so it reaches the next block by jumping over a jump. ptxas takes that
//! to mean that the other block should come next, and so puts panics in the middle of hot code.

/// Turns each such pair of jumps into one.
pub(super) fn fall_through(ptx: &str) -> String {
    let (mut rest, mut mended) = (&Vec::from_iter(ptx.lines())[..], String::new());
    while let [line, later @ ..] = rest {
        match inverted(rest) {
            Some(jump) => (mended, rest) = (mended + &jump, &later[1..]),
            None => (mended, rest) = (mended + line, later),
        }
        mended.push('\n');
    }
    mended
}

fn inverted(lines: &[&str]) -> Option<String> {
    let [conditional, otherwise, label, ..] = lines else { return None };
    let (condition, near) = conditional.strip_prefix("\t@%")?.split_once(" bra ")?;
    let far = otherwise.strip_prefix("\tbra.uni ")?;
    (near.trim().strip_suffix(';')? == label.split_once(':')?.0)
        .then(|| format!("\t@!%{condition} bra {far}"))
}

#[cfg(test)]
mod tests {
    use super::fall_through;

    #[test]
    fn only_a_jump_to_the_next_block_is_inverted() {
        let jumps = |next| format!("\t@%p2 bra \t$L1;\n\tbra.uni \t$L2;\n{next}:\n\tret;\n");
        assert_eq!(fall_through(&jumps("$L1")), "\t@!%p2 bra \t$L2;\n$L1:\n\tret;\n");
        assert_eq!(fall_through(&jumps("$L11")), jumps("$L11"));
    }
}
