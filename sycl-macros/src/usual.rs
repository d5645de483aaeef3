//! Has a library make the images of a public kernel, for the accessors that it is usually given.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Type;

use crate::space::Space;

/// Each parameter with two usual arguments doubles the images, so only this many get their second.
const MOST_CHOICES: usize = 3;

/// Functions that launch `constructor`'s kernel, given its parameters' `types`. Nothing calls them, and
/// only a library's device pass makes their code.
pub(crate) fn usual_launches(constructor: &Ident, types: &[&Type], space: &Space) -> TokenStream {
    let has_choice = |at: &usize| matches!(space, Space::NdRange(_)) && may_go_by_group(types[*at]);
    let choices: Vec<_> = (0..types.len()).filter(has_choice).take(MOST_CHOICES).collect();
    let dimensions = space.dimensions();
    let launches = (0..1usize << choices.len()).map(|chosen| {
        let arguments = types.iter().enumerate().map(|(at, ty)| {
            let by_group =
                choices.iter().position(|&c| c == at).is_some_and(|bit| chosen >> bit & 1 == 1);
            quote! {
                ::sycl::__private::Usual::<#ty, #dimensions, #by_group>(::core::marker::PhantomData)
                    .argument()
            }
        });
        quote! {
            const _: () = {
                #[allow(dead_code, unreachable_code, unused_imports)]
                fn __sycl_launch() {
                    use ::sycl::__private::{Unusual as _, UsualAccessor as _};
                    ::sycl::__private::instantiate(#constructor(#(#arguments),*));
                }
            };
        }
    });
    launches.collect()
}

fn may_go_by_group(ty: &Type) -> bool {
    match ty {
        Type::Group(inner) => may_go_by_group(&inner.elem),
        Type::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|name| name.ident == "Shared" || name.ident == "Option"),
        _ => false,
    }
}
