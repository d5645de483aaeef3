//! How a work-item learns its position.

use super::format::BuiltIn;
use crate::passes::describe::Kernel;

/// The result calls it with a [`BuiltIn`] and an axis. What it gives fits 31 bits.
pub(super) const REGISTER: &str = "sycl.register";
/// The result calls it for the last word of the argument block.
pub(super) const EXTENTS: &str = "sycl.extents";

/// From a work-item's rank in a group that is launched as one row.
const UNFLATTENED: [&str; 3] = [
    "%value = urem i32 %rank, %width",
    "%row = udiv i32 %rank, %width\n %value = urem i32 %row, %height",
    "%row = udiv i32 %rank, %width\n %value = udiv i32 %row, %height",
];

/// IR for the functions that give it. A group that `is_flat` is launched as one row.
pub(super) fn definitions(kernel: &Kernel, is_flat: bool) -> String {
    let mut ir = format!(
        "declare i64 @{REGISTER}(i32, i32) memory(none) nounwind willreturn
         declare i64 @{EXTENTS}() memory(none) nounwind willreturn\n"
    );
    for (at, axis) in ["x", "y", "z"].into_iter().enumerate() {
        let read = |name: &str, register: BuiltIn, axis: usize| {
            format!(
                "%{name}.wide = call i64 @{REGISTER}(i32 {}, i32 {axis})
                 %{name} = trunc i64 %{name}.wide to i32\n",
                register as u32
            )
        };
        let is_used = (at as u64) < kernel.dimensions;
        let range = match kernel.required_size {
            Some(size) => format!("%value = add i32 0, {}", size[at]),
            None if !is_used => "%value = add i32 0, 1".into(),
            None if !is_flat => read("value", BuiltIn::WorkgroupSize, at),
            None => format!(
                "%all = call i64 @{EXTENTS}()
                 %own = lshr i64 %all, {}
                 %short = trunc i64 %own to i16
                 %value = zext i16 %short to i32",
                16 * at
            ),
        };
        let id = match is_flat {
            _ if !is_used => "%value = add i32 0, 0".into(),
            false => read("value", BuiltIn::LocalInvocationId, at),
            true => format!(
                "{}
                 %width = call i32 @sycl.own_range.x()
                 %height = call i32 @sycl.own_range.y()
                 {}",
                read("rank", BuiltIn::LocalInvocationId, 0),
                UNFLATTENED[at]
            ),
        };
        for (name, body) in
            [("group", read("value", BuiltIn::WorkgroupId, at)), ("range", range), ("id", id)]
        {
            ir += &format!("define i32 @sycl.own_{name}.{axis}() {{ {body}\n ret i32 %value }}\n");
        }
    }
    ir + include_str!("rank.ll")
}
