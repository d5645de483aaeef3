//! `device_fn!`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, Result, Stmt, parse_quote};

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
    let checks: Vec<_> = (0..captures.len())
        .map(|at| format_ident!("check{at}", span = Span::mixed_site()))
        .collect();
    let names = nest(
        captures.iter().zip(&checks).map(|(Capture { name, .. }, check)| quote!((#name, #check))),
    );
    let calls: Vec<Stmt> = parse_quote!(#(#checks.confirm();)*);
    match &mut *closure.body {
        Expr::Block(body) => drop(body.block.stmts.splice(..0, calls)),
        body => *body = parse_quote!({ #(#calls)* #body }),
    }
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
