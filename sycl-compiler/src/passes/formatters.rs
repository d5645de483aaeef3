//! Replaces each formatting function with a tag that says what it would have shown.
//!
//! Most kernels only pass them to panics. No formatting code then reaches a device, and the builtins
//! can still record a message's values.

use crate::llvm::{Module, Value};
use crate::support::abi::*;

pub(crate) fn replace_with_tags(module: &Module) {
    for function in module.functions() {
        if let Some(tag) = tag_of(function) {
            function.replace_with(Value::address(tag));
        }
    }
}

/// Whether a kernel formats text itself. Nothing else gives a formatting function its `Formatter`.
pub(crate) fn are_needed(module: &Module) -> bool {
    module.functions().into_iter().any(|function| function.path() == "core::fmt::write")
}

/// Whether only a kernel that formats can need it. Any kernel may call a writer's methods.
pub(crate) fn is_formatting_code(path: &str) -> bool {
    let writers = [" as core::fmt::Write>::", "<impl core::fmt::Write for "];
    path.contains("core::fmt") && !writers.iter().any(|writer| path.contains(writer))
}

/// `None` unless it is a formatting function.
pub(super) fn tag_of(function: Value) -> Option<u64> {
    let path = function.path();
    let (formatted, style) = parse(&path)?;
    // A legacy symbol names `&T` alone, and the line tables say what `T` is.
    let pointee =
        || Some(format!("&{}", function.source_name()?.strip_prefix("fmt<")?.strip_suffix('>')?));
    let generic = matches!(formatted, "&T" | "&mut T").then(pointee).flatten();
    Some(tag(generic.as_deref().unwrap_or(formatted), style))
}

/// The type and the trait, if `path` names the `fmt` of a formatting trait.
pub(super) fn parse(path: &str) -> Option<(&str, &str)> {
    let implementation = path.strip_suffix(">::fmt")?;
    match implementation.split_once("<impl core::fmt::") {
        Some((_, rest)) => rest.split_once(" for ").map(|(style, formatted)| (formatted, style)),
        None => implementation.strip_prefix('<')?.rsplit_once(" as core::fmt::"),
    }
}

pub(super) fn tag(mut formatted: &str, style: &str) -> u64 {
    let mut references = 0;
    while let Some(pointee) =
        formatted.strip_prefix("&mut ").or_else(|| formatted.strip_prefix('&'))
    {
        (formatted, references) = (pointee, references + 1);
    }
    let (kind, size) = match formatted {
        "str" if references > 0 => (KIND_TEXT, 0),
        "bool" => (KIND_BOOL, 1),
        "char" => (KIND_CHAR, 4),
        "f32" => (KIND_FLOAT, 4),
        "f64" => (KIND_FLOAT, 8),
        "u8" => (KIND_UNSIGNED, 1),
        "u16" => (KIND_UNSIGNED, 2),
        "u32" => (KIND_UNSIGNED, 4),
        "u64" | "usize" => (KIND_UNSIGNED, 8),
        "u128" => (KIND_UNSIGNED, 16),
        "i8" => (KIND_SIGNED, 1),
        "i16" => (KIND_SIGNED, 2),
        "i32" => (KIND_SIGNED, 4),
        "i64" | "isize" => (KIND_SIGNED, 8),
        "i128" => (KIND_SIGNED, 16),
        _ => (KIND_OTHER, 0),
    };
    let (kind, style) = match style {
        "Display" => (kind, STYLE_DISPLAY),
        "Debug" => (kind, STYLE_DEBUG),
        "LowerHex" => (kind, STYLE_HEX),
        _ => (KIND_OTHER, 0),
    };
    u64::from_le_bytes([kind, style, size, references, 0, 0, 0, FORMATTER_TAG])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_manglings_are_understood() {
        assert_eq!(parse("<u32 as core::fmt::Display>::fmt"), Some(("u32", "Display")));
        assert_eq!(
            parse("core::fmt::num::<impl core::fmt::Debug for i8>::fmt"),
            Some(("i8", "Debug"))
        );
        assert_eq!(parse("<app::Grid as app::Show>::fmt"), None);
        assert_eq!(tag("&&str", "Debug").to_le_bytes()[..4], [KIND_TEXT, STYLE_DEBUG, 0, 2]);
        assert_eq!(tag("&app::Grid", "Debug").to_le_bytes()[0], KIND_OTHER);
    }
}
