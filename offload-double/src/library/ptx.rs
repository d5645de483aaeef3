//! Just enough of PTX to know how each kernel may be launched.

use std::collections::HashMap;

/// What a kernel's header demands of a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Entry {
    /// The size of the packed parameters.
    pub(super) parameter_bytes: usize,
    /// `.reqntid`.
    pub(super) required_size: Option<[u32; 3]>,
    /// The product of `.maxntid` or `.reqntid`.
    pub(super) most_items: Option<u64>,
}

/// The kernels of `image` by name, or `None` if it is not PTX.
pub(super) fn entries(image: &[u8]) -> Option<HashMap<String, Entry>> {
    let text = str::from_utf8(image.split(|&byte| byte == 0).next()?).ok()?;
    let lines = text.lines().filter_map(|line| line.split("//").next());
    let code = Vec::from_iter(lines).join("\n");
    if !code.trim_start().starts_with(".version") || !code.contains(".target") {
        return None;
    }
    let kernels = code.split(".entry").skip(1);
    kernels.filter(|rest| rest.starts_with(char::is_whitespace)).map(entry).collect()
}

/// Parses `name(parameters) directives {`, and ignores what follows.
fn entry(text: &str) -> Option<(String, Entry)> {
    let header = &text[..text.find(['{', ';'])?];
    let name = header.trim_start().split(|c: char| c == '(' || c.is_whitespace()).next()?;
    let parameters = match header.split_once('(') {
        Some((_, rest)) => rest.split_once(')')?.0,
        None => "",
    };
    let mut parameter_bytes = 0usize;
    for text in parameters.split(',').filter(|text| !text.trim().is_empty()) {
        let (size, align) = parameter(text)?;
        parameter_bytes = parameter_bytes.checked_next_multiple_of(align)? + size;
    }
    let required_size = dimensions(header, ".reqntid");
    let most_items = required_size.or(dimensions(header, ".maxntid")).map(items);
    Some((name.into(), Entry { parameter_bytes, required_size, most_items }))
}

/// The size and alignment of `.param .u32 x` or `.param .align 8 .b8 x[24]`.
fn parameter(text: &str) -> Option<(usize, usize)> {
    let mut words = text.split_whitespace().skip(1);
    let (mut kind, mut align) = (words.next()?, None);
    // An `.align` after the type describes what a pointer points to.
    if kind == ".align" {
        align = Some(words.next()?.parse().ok()?);
        kind = words.next()?;
    }
    let element = kind.get(2..)?.parse::<usize>().ok()? / 8;
    let count: usize = match text.split_once('[') {
        Some((_, rest)) => rest.split_once(']')?.0.trim().parse().ok()?,
        None => 1,
    };
    Some((element * count, align.unwrap_or(element)))
}

/// The one to three numbers after `directive`.
fn dimensions(header: &str, directive: &str) -> Option<[u32; 3]> {
    let numbers = header.split_once(directive)?.1.split('.').next()?;
    let mut numbers = numbers.split(',').map_while(|number| number.trim().parse().ok());
    Some([(); 3].map(|()| numbers.next().unwrap_or(1)))
}

/// The work-items in a group of this size.
pub(super) fn items(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

#[cfg(test)]
mod tests {
    use super::{Entry, entries};

    #[test]
    fn parameters_are_packed_with_their_alignment() {
        let kernels = entries(
            b"// .entry commented(\n.version 7.0\n.target sm_70
            .visible .entry mixed(
                .param .u8 mixed_param_0,
                .param .u64 .ptr .global .align 1 mixed_param_1,
                .param .f32 mixed_param_2,
                .param .align 16 .b8 mixed_param_3[20]
            )
            .reqntid 16, 4
            .minnctapersm 2
            { ret; }
            .entry bare .maxntid 32, 2, 2 { ret; }\0",
        )
        .unwrap();
        assert_eq!(kernels.len(), 2);
        let mixed =
            Entry { parameter_bytes: 52, required_size: Some([16, 4, 1]), most_items: Some(64) };
        assert_eq!(kernels["mixed"], mixed);
        assert_eq!(kernels["bare"], Entry { most_items: Some(128), ..Entry::default() });
    }

    #[test]
    fn other_images_are_not_ptx() {
        for image in [&b""[..], b"\x7fELF\x02", b"BC\xc0\xde", b".version 7.0"] {
            assert_eq!(entries(image), None);
        }
    }
}
