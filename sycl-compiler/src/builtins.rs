//! Compiles the builtins with the user's rustc, so that their ABI is that of the user's code.

use std::fmt::{self, Debug, Display};
use std::path::Path;
use std::{fs, mem, slice};

use crate::driver;
use crate::llvm::Module;

#[allow(dead_code, unreachable_pub, reason = "the compiler needs only the constants")]
#[path = "../builtins/abi.rs"]
pub(crate) mod abi;

const SOURCES: [(&str, &str); 5] = [
    ("lib.rs", include_str!("../builtins/lib.rs")),
    ("abi.rs", crate::ABI_SOURCE),
    ("numbers.rs", include_str!("../builtins/numbers.rs")),
    ("panics.rs", include_str!("../builtins/panics.rs")),
    ("report.rs", include_str!("../builtins/report.rs")),
];

pub(crate) fn compile(folder: &Path) -> Module {
    compile_crate(folder, folder, "sycl_builtins", &SOURCES)
}

/// Writes `files`, of which `lib.rs` is the root, into `sources`, and compiles them.
pub(crate) fn compile_crate(
    folder: &Path,
    sources: &Path,
    name: &str,
    files: &[(&str, &str)],
) -> Module {
    for (name, text) in files {
        fs::write(sources.join(name), text).expect("the build folder is writable");
    }
    let bitcode = folder.join(format!("{name}.bc"));
    let output = (driver::rustc(folder).expect("rustc knows its own path"))
        .args(["--edition=2024", "--crate-type=lib", "--crate-name", name, "--cap-lints=allow"])
        .args(["-Copt-level=s", "-Cno-prepopulate-passes", "-Ccodegen-units=1", "-Cpanic=abort"])
        .args(is_format_layout_known().then_some("--cfg=known_format_layout"))
        .arg(format!("--emit=llvm-bc={}", bitcode.display()))
        .arg(sources.join("lib.rs"))
        .output()
        .expect("rustc can start itself");
    assert!(
        output.status.success(),
        "{name} did not compile: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Module::parse(&fs::read(bitcode).expect("rustc wrote the bitcode"))
}

/// Whether `fmt::Arguments` and trait objects are laid out as the builtins read them. Both are private
/// to the standard library, but this crate was built by the same toolchain, so it can look.
fn is_format_layout_known() -> bool {
    struct Probe(u8);
    impl Display for Probe {
        #[inline(never)]
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            Display::fmt(&self.0, f)
        }
    }
    impl Debug for Probe {
        #[inline(never)]
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            Debug::fmt(&self.0, f)
        }
    }
    const TEMPLATE: &[u8] = b"\x01a\xc5\x20\x00\x80\x70\x03\x00\x00";
    let probe = Probe(0);
    let arguments = format_args!("a{probe:#.3}");
    if size_of_val(&arguments) != size_of::<[usize; 2]>() {
        return false;
    }
    let address = (&raw const probe).addr();
    // SAFETY: both values are two pointers. Each read stays within what the one before confirmed, bar
    // the first bytes of a template and of a vtable, and this process is one that may crash.
    unsafe {
        let (template, values): (*const u8, *const [usize; 2]) = mem::transmute_copy(&arguments);
        let (object, vtable): (usize, *const usize) = mem::transmute(&probe as &dyn Debug);
        slice::from_raw_parts(template, TEMPLATE.len()) == TEMPLATE
            && *values == [address, (<Probe as Display>::fmt as *const ()).addr()]
            && object == address
            && *vtable.add(3) == (<Probe as Debug>::fmt as *const ()).addr()
    }
}

#[cfg(test)]
mod tests {
    /// If a new toolchain fails this, formatted panics on GPUs have lost their text.
    #[test]
    fn this_toolchain_formats_as_the_builtins_expect() {
        assert!(super::is_format_layout_known());
    }
}
