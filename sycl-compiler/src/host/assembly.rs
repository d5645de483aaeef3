//! Turns a finished module into text for `global_asm!`, which a program may hold beside any other.

use crate::llvm::{Linkage, Machine, Module, Output, Value};

/// `entry` becomes the only symbol, and every label starts with `unique`.
pub(super) fn emit(
    module: &Module,
    machine: &Machine,
    entry: Value,
    symbol: &str,
    unique: &str,
) -> Result<String, String> {
    for item in module.items().into_iter().filter(|&it| it != entry && !it.is_declaration()) {
        item.set_linkage(Linkage::Private);
        item.set_name("");
    }
    for function in module.definitions() {
        // A frame may be larger than the guard below the stack.
        function.add_string_attribute("probe-stack", "inline-asm");
    }
    entry.set_name(symbol);
    module.verify();
    let text = machine.emit(module, Output::Assembly)?;
    Ok(enclose(&String::from_utf8_lossy(&text), symbol, unique))
}

fn enclose(text: &str, symbol: &str, unique: &str) -> String {
    let (mut enclosed, label) =
        (format!(".pushsection .text\n.hidden {symbol}\n"), format!(".L{unique}"));
    for line in text.lines() {
        match line.split_whitespace().next().unwrap_or_default() {
            "" | ".file" | ".ident" => continue,
            ".ascii" | ".asciz" => enclosed += line,
            _ => enclosed += &line.replace(".L", &label),
        }
        enclosed.push('\n');
    }
    enclosed + ".popsection\n"
}

#[cfg(test)]
mod tests {
    use super::enclose;

    #[test]
    fn labels_are_renamed_but_text_that_looks_like_one_is_not() {
        let text = "\t.file\t\"a\"\n.LBB0_1:\n\tjmp\t.LBB0_1\n\t.asciz\t\"x.LBB0_1\"\n";
        let expected = ".pushsection .text\n.hidden k\n.Lu_BB0_1:\n\tjmp\t.Lu_BB0_1\n\t.asciz\t\"x.LBB0_1\"\n.popsection\n";
        assert_eq!(enclose(text, "k", "u_"), expected);
    }
}
