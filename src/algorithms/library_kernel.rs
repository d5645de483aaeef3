//! This crate's own way to write a kernel.
//!
//! `kernel!` cannot be used here: it would run the device compiler on this crate. Images are made in
//! the user's crate instead, so a kernel must be in a generic function, and all that it calls must be
//! generic or `#[inline]`.

use crate::kernel::entry::{Source, mix};

/// Makes a [`Kernel`](crate::Kernel), as `kernel!` does.
///
/// ```text
/// library_kernel!(
///     "name", on_cpu = Never, size = [16, 16],
///     [n, x = x.read()] |it: NdItem<2>| { .. }
/// )
/// ```
///
/// Either option may be left out. The size can use the function's generic parameters.
/// The item is `Item<D>` or `NdItem<D>`, with its `D` written out.
macro_rules! library_kernel {
    (
        $name:literal,
        $(on_cpu = $on_cpu:ident,)?
        $(size = $size:expr,)?
        [$($argument:ident $(= $value:expr)?),* $(,)?]
        |$item:tt: $kind:ident<$dimensions:tt>| $body:expr $(,)?
    ) => {{
        #[allow(unused_imports)]
        use $crate::launchable::ListedArgument as _;
        $crate::launchable::Launchable::<library_kernel!(@space $kind $dimensions), _, _, _>::new(
            library_kernel!(@values $(library_kernel!(@last $argument $(, $value)?)),*),
            #[inline(always)]
            |$item: $crate::$kind<$dimensions>,
             #[allow(unused_mut)] library_kernel!(@names $($argument)*)| $body,
            || const {
                use $crate::kernel::entry::{Arithmetic, Attributes, OnCpu};
                &Attributes {
                    on_cpu: library_kernel!(@last OnCpu::Widened $(, OnCpu::$on_cpu)?),
                    ..Attributes::new::<$dimensions>(
                        $crate::algorithms::library_kernel::source($name, file!(), line!(), column!()),
                        library_kernel!(@last None $(, Some($size))?),
                        None,
                        Arithmetic::Strict,
                        None,
                        None,
                        &[],
                    )
                }
            },
        )
    }};
    (@space Item $dimensions:tt) => { $crate::Region<$dimensions> };
    (@space NdItem $dimensions:tt) => { $crate::NdRange<$dimensions> };
    (@last $only:expr) => { $only };
    (@last $default:expr, $given:expr) => { $given };
    (@values) => { () };
    (@values $first:expr $(, $rest:expr)*) => {
        ($crate::launchable::Listed($first).argument(), library_kernel!(@values $($rest),*))
    };
    (@names) => { () };
    (@names $first:ident $($rest:ident)*) => { (mut $first, library_kernel!(@names $($rest)*)) };
}

pub(crate) use library_kernel;

/// Where a kernel of this crate is written. Its origin matches no crate that is being compiled, so
/// the device compiler reports a problem at the user's first macro.
pub(crate) const fn source(
    name: &'static str,
    file: &'static str,
    line: u32,
    column: u32,
) -> Source {
    Source { name, file, line, column, site: mix(0, &[line as u64, column as u64]), origin: 0 }
}
