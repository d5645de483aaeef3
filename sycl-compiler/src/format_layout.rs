//! Checks what the builtins assume about the standard library's formatting.

use std::fmt::{self, Debug, Display};
use std::{mem, slice};

/// Whether `fmt::Arguments` and trait objects are laid out as the builtins read them. Both are private
/// to the standard library, but this crate was built by the same toolchain, so it can look.
pub(crate) fn is_known() -> bool {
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
        assert!(super::is_known());
    }
}
