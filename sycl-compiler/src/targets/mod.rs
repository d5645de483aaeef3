//! The kinds of image, one a folder.

pub(crate) mod ptx;

/// The global, of a size given at launch, that is a group's local memory.
pub(crate) const LOCAL_MEMORY: &str = "sycl_local_memory";

/// The loads and stores of `Shared` memory. A race makes a plain load undefined, and `freeze` makes it
/// merely unspecified.
fn racing_accesses() -> String {
    let access = |bits: u32| {
        let bytes = bits / 8;
        format!(
            "define i{bits} @sycl.load_{bits}(ptr %from) {{
               %racy = load i{bits}, ptr %from, align {bytes}
               %value = freeze i{bits} %racy
               ret i{bits} %value
             }}
             define void @sycl.store_{bits}(ptr %to, i{bits} %value) {{
               store i{bits} %value, ptr %to, align {bytes}
               ret void
             }}\n"
        )
    };
    [8, 16, 32, 64].map(access).concat()
}
