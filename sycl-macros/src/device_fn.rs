//! `device_fn!`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{ExprClosure, Result};

use crate::captures::{self, Capture, nest};
use crate::carrier::carry_images;
use crate::closure::parse_closure;

pub(crate) struct Input {
    captures: Vec<Capture>,
    closure: ExprClosure,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Ok(Self { captures: captures::parse(input)?, closure: parse_closure(input)? })
    }
}

pub(crate) fn expand(Input { captures, mut closure }: Input) -> Result<TokenStream> {
    let images = carry_images(None);
    let values = nest(captures.iter().map(
        |Capture { value, .. }| quote_spanned!(value.span()=> ::sycl::__private::hold(#value)),
    ));
    let names = nest(captures.iter().map(|capture| &capture.name));
    closure.capture = Some(Default::default());
    let parts = Ident::new("parts", Span::mixed_site());
    // The outer closure must coerce to `fn`, so the inner one can capture only the list. The user's
    // tokens stay outside the `unsafe` block.
    Ok(quote! {{
        #images
        let #parts = ::sycl::__private::closure_parts(#values, |#names| #closure);
        unsafe { ::sycl::DeviceFn::from_parts(#parts) }
    }})
}
