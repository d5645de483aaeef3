//! `kernel!`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprClosure, Pat, Result, Token, bracketed};

use crate::captures::{self, Capture, blame, nest};
use crate::carrier::{Site, carry_images};
use crate::options::Options;
use crate::space::Space;

pub(crate) struct Input {
    tokens: TokenStream,
    options: Options,
    captures: Vec<Capture>,
    closure: ExprClosure,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let tokens = input.fork().parse()?;
        let mut options = Options::default();
        while input.parse::<Option<Token![#]>>()?.is_some() {
            let attribute;
            bracketed!(attribute in input);
            options.parse_more(&attribute)?;
        }
        Ok(Self {
            tokens,
            options,
            captures: captures::parse(input)?,
            closure: parse_closure(input)?,
        })
    }
}

/// Parses the closure that ends a macro's input.
pub(crate) fn parse_closure(input: ParseStream<'_>) -> Result<ExprClosure> {
    let mut expression = input.parse()?;
    input.parse::<Option<Token![,]>>()?;
    // Another macro may have passed it on as an `expr`.
    while let Expr::Group(group) = expression {
        expression = *group.expr;
    }
    match expression {
        Expr::Closure(closure) if closure.asyncness.is_none() => Ok(closure),
        other => Err(Error::new_spanned(other, "expected a closure, as in `[x] |i: Item| ..`")),
    }
}

pub(crate) fn expand(Input { tokens, options, captures, closure }: Input) -> Result<TokenStream> {
    let (space, item) = match closure.inputs.iter().collect::<Vec<_>>()[..] {
        [] => (Space::Single, quote!(())),
        [Pat::Type(item)] => (Space::of_item(&item.ty)?, quote!(#item)),
        [item] => {
            return Err(Error::new_spanned(
                item,
                "give the item a type, such as `i: Item` or `it: NdItem<2>`",
            ));
        }
        [_, extra, ..] => {
            let message = "a kernel's closure takes only its item; list arguments in front, as in `[a, x = x.read()]`";
            return Err(Error::new_spanned(extra, message));
        }
    };
    let site = Site::new(None, Span::call_site(), &tokens);
    let attributes = options.attributes(&site, &space)?;
    let images = carry_images(Some(&site));

    let arguments = nest(captures.iter().map(|Capture { value, .. }| {
        quote_spanned!(blame(value)=> ::sycl::__private::Listed(#value).argument())
    }));
    let names = nest(captures.iter().map(|Capture { name, .. }| quote!(mut #name)));
    let ExprClosure { output, body, .. } = &closure;
    let kernel = Ident::new("kernel", Span::mixed_site());
    Ok(quote! {{
        #images
        #[allow(unused_imports)]
        use ::sycl::__private::ListedArgument as _;
        let #kernel = ::sycl::__private::Launchable::<#space, _, _, _>::new(
            #arguments,
            |#item, #[allow(unused_mut)] #names| #output #body,
            #attributes,
        );
        let _: fn(_, _) = #kernel.__body();
        #kernel
    }})
}
