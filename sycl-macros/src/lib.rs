//! The macros of the `sycl` crate. Use them through it.

mod captures;
mod carrier;
mod closure;
mod derive_args;
mod derive_data;
mod device_fn;
mod named;
mod options;
mod space;
mod usual;

use proc_macro::TokenStream;
use syn::parse::Nothing;

fn expand<Input: syn::parse::Parse>(
    input: TokenStream,
    expand: impl FnOnce(Input) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    syn::parse(input).and_then(expand).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Turns a function into a named kernel, which may be generic.
///
/// The first parameter is an `Item` or an `NdItem`. The others have the types that a work-item
/// receives; calling the function with the matching host arguments gives a `Kernel` to launch. A
/// `#[local]` parameter is a `Tile` of local memory, and is left out of the call.
///
/// ```
/// use sycl::prelude::*;
///
/// #[sycl::kernel(reqd_work_group_size(4))]
/// fn reverse<T: Pod>(it: NdItem, element: &mut T, #[local] scratch: Tile<T, 4>) {
///     let mine = it.local_id()[0];
///     scratch.set(mine, *element);
///     it.barrier();
///     *element = scratch.get(3 - mine);
/// }
///
/// let data = Buffer::from([1, 2, 3, 4]);
/// Queue::new()?.parallel_for(NdRange::new(4, 4), reverse(data.each_mut()))?;
/// assert_eq!(data.to_vec()?, [4, 3, 2, 1]);
/// # sycl::Result::Ok(())
/// ```
///
/// | Option | Meaning |
/// |---|---|
/// | `reqd_work_group_size(a, b, c)` | Every launch has groups of this size, one constant a dimension. The image is compiled for it |
/// | `work_group_size_hint(a, b, c)` | The size that a plain-range launch prefers |
/// | `reqd_sub_group_size(n)` | Sub-groups have `n` work-items. A device that lacks the size refuses the kernel |
/// | `device_has(Aspect::Fp64, ..)` | A device that lacks one of these aspects refuses the kernel |
/// | `recursion_depth(n)` | On a GPU, recursion has room for `n` nested calls. Without it there is room for at least 64 |
/// | `fma` | A multiplication and an addition may be fused, which changes rounding |
/// | `fast_math` | Floating-point arithmetic may also be reordered and approximated |
///
/// The last two reach all the code that the kernel calls. `unsafe` code there must not rely on exact rounding.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    expand(function, |function| named::expand(syn::parse(options)?, function))
}

/// Makes a kernel from a list of arguments and a closure.
///
/// Each entry of the list is a variable, or `name = expression`. The closure can use those names and
/// captures nothing else. It takes an `Item`, an `NdItem`, or nothing for `single_task`. The options
/// of `#[sycl::kernel]` go in front, as attributes.
///
/// ```
/// use sycl::prelude::*;
///
/// let (x, y, a) = (Buffer::from([1.0f32, 2.0]), Buffer::from([10.0f32, 20.0]), 3.0);
/// let axpy = kernel!(#[fma] [a, x = x.read(), y = y.each_mut()] |i: Item| *y += a * x[i]);
/// Queue::new()?.parallel_for(2, axpy)?;
/// assert_eq!(y.to_vec()?, [13.0, 26.0]);
/// # sycl::Result::Ok(())
/// ```
#[proc_macro]
pub fn kernel_closure(input: TokenStream) -> TokenStream {
    expand(input, closure::expand)
}

/// Makes a `DeviceFn`: a closure that can be passed to a kernel.
///
/// The list in front, which may be left out, names the `DeviceCopy` values and other `DeviceFn`s that
/// it captures: `device_fn!([scale] |x: f32| scale * x)`.
#[proc_macro]
pub fn device_fn(input: TokenStream) -> TokenStream {
    expand(input, device_fn::expand)
}

/// Compiles this crate's device images.
///
/// Any kernel macro does that too, so only a crate that just launches other crates' kernels needs
/// it. Write `sycl::kernels!();` once, anywhere in that crate.
#[proc_macro]
pub fn kernels(input: TokenStream) -> TokenStream {
    expand(input, |_: Nothing| Ok(carrier::carry_images(None)))
}

/// Derives `DeviceCopy` for a struct or enum whose fields all have it.
#[proc_macro_derive(DeviceCopy)]
pub fn derive_device_copy(input: TokenStream) -> TokenStream {
    expand(input, derive_data::device_copy)
}

/// Derives `Pod` for a `DeviceCopy` struct whose fields all have it. Padding is allowed.
#[proc_macro_derive(Pod)]
pub fn derive_pod(input: TokenStream) -> TokenStream {
    expand(input, derive_data::pod)
}

/// Lets a struct of kernel arguments be passed as one.
///
/// For a struct `Name` it also declares `NameInKernel`, which has the same fields as a work-item
/// receives them.
///
/// ```
/// use sycl::accessor::{EachMut, Read};
/// use sycl::prelude::*;
///
/// #[derive(KernelArgs)]
/// struct Scale {
///     from: Read<f32>,
///     to: EachMut<f32>,
///     factor: f32,
/// }
///
/// #[sycl::kernel]
/// fn scale(i: Item, job: ScaleInKernel) {
///     *job.to = job.factor * job.from[i];
/// }
///
/// let (from, to) = (Buffer::from([1.0, 2.0]), Buffer::zeroed(2)?);
/// let job = Scale { from: from.read(), to: to.each_mut(), factor: 2.0 };
/// Queue::new()?.parallel_for(2, scale(job))?;
/// assert_eq!(to.to_vec()?, [2.0, 4.0]);
/// # sycl::Result::Ok(())
/// ```
#[proc_macro_derive(KernelArgs)]
pub fn derive_kernel_args(input: TokenStream) -> TokenStream {
    expand(input, derive_args::expand)
}

/// The definitions that the runtime shares with the device compiler's builtins.
#[doc(hidden)]
#[proc_macro]
pub fn device_abi(_: TokenStream) -> TokenStream {
    sycl_compiler::ABI_SOURCE.parse().unwrap_or_default()
}

/// Runs LLVM, in the rustc that the device compiler starts for that purpose.
#[doc(hidden)]
#[proc_macro]
pub fn lower_kernels(_: TokenStream) -> TokenStream {
    sycl_compiler::lower_in_this_process();
    TokenStream::new()
}
