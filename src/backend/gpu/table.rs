//! The functions of a driver that is opened at run time, and never unloaded.

use std::error::Error as _;
use std::ffi::{OsStr, c_int, c_void};

use libloading::Library;

/// A driver's name for one of its objects.
pub(in crate::backend) type Handle = *mut c_void;

/// Stands for the status of a function that the driver lacks.
pub(in crate::backend) const MISSING: c_int = c_int::MIN;

/// A call's status, before anything is spent on describing it.
#[derive(Clone, Copy)]
pub(in crate::backend) struct Failure {
    pub(in crate::backend) function: &'static str,
    pub(in crate::backend) status: c_int,
}

/// Opens a library, or says why it cannot: `what` it is, the system's cause, and the `fix`.
///
/// # Safety
///
/// Its initialisers may be run.
pub(in crate::backend) unsafe fn open(
    file: &OsStr,
    what: &str,
    fix: &str,
) -> Result<Library, String> {
    // Elsewhere the names mean nothing, and Windows would look for them in the current folder.
    if !cfg!(all(target_os = "linux", target_pointer_width = "64")) {
        return Err("GPUs are supported only on 64-bit Linux".into());
    }
    // SAFETY: the caller's promise.
    unsafe { Library::new(file) }.map_err(|error| {
        let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        format!("cannot open {what}: {cause}; {fix}")
    })
}

/// The address of a function, or null.
pub(in crate::backend) fn symbol(library: &Library, name: &str) -> Handle {
    // SAFETY: any symbol has an address.
    unsafe { library.get::<Handle>(name) }.map_or(std::ptr::null_mut(), |found| *found)
}

/// Declares a table, and a method that calls each function. A function returns its status, unless it
/// is declared with a result: then it takes the status's address last.
macro_rules! functions {
    ($table:ident { $($function:ident($($parameter:ident: $type:ty),*) $(-> $made:ty)?;)* }) => {
        #[allow(non_snake_case)]
        pub(super) struct $table {
            $($function: Option<functions!(@type ($($type),*) $($made)?)>,)*
        }

        #[allow(non_snake_case, clippy::too_many_arguments, clippy::missing_transmute_annotations)]
        impl $table {
            /// For each name, `address_of` gives null or that function, which stays loaded.
            pub(super) unsafe fn find(
                address_of: impl Fn(&str) -> $crate::backend::gpu::table::Handle,
            ) -> Self {
                // SAFETY: the caller's promise, and null is `None`.
                unsafe { Self { $($function: std::mem::transmute(address_of(stringify!($function))),)* } }
            }

            $(
                #[inline]
                pub(super) unsafe fn $function(
                    &self,
                    $($parameter: $type),*
                ) -> Result<functions!(@made $($made)?), $crate::backend::gpu::table::Failure> {
                    use $crate::backend::gpu::table::{Failure, MISSING};
                    let failure = |status| Failure { function: stringify!($function), status };
                    let call = self.$function.ok_or(failure(MISSING))?;
                    // SAFETY: the caller meets the function's documented conditions.
                    match unsafe { functions!(@call call($($parameter),*) $($made)?) } {
                        (made, 0) => Ok(made),
                        (_, status) => Err(failure(status)),
                    }
                }
            )*
        }
    };
    (@type ($($type:ty),*)) => { unsafe extern "C" fn($($type),*) -> std::ffi::c_int };
    (@type ($($type:ty),*) $made:ty) => { unsafe extern "C" fn($($type,)* *mut std::ffi::c_int) -> $made };
    (@made) => { () };
    (@made $made:ty) => { $made };
    (@call $call:ident($($argument:ident),*)) => { ((), $call($($argument),*)) };
    (@call $call:ident($($argument:ident),*) $made:ty) => {{
        let mut status = 0;
        ($call($($argument,)* &raw mut status), status)
    }};
}
pub(in crate::backend) use functions;
