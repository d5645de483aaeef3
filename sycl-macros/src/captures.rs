//! The list in front of a closure, as in `[a, x = x.read()]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Result, Token, bracketed, token};

pub(crate) struct Capture {
    pub(crate) name: Ident,
    pub(crate) value: TokenStream,
}

impl Parse for Capture {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name: Ident = input.parse().map_err(|error| {
            Error::new(error.span(), "expected a variable or `name = expression`")
        })?;
        if input.is_empty() || input.peek(Token![,]) {
            return Ok(Self { value: name.to_token_stream(), name });
        }
        if input.parse::<Option<Token![=]>>()?.is_none() {
            return Err(Error::new(
                name.span(),
                format!("an expression needs a name, as in `{name} = {name}.read()`"),
            ));
        }
        Ok(Self { name, value: input.parse::<Expr>()?.into_token_stream() })
    }
}

/// A span that is the macro's own to lints, but puts an error on `tokens`.
pub(crate) fn blame(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// Parses the list, if there is one.
pub(crate) fn parse(input: ParseStream<'_>) -> Result<Vec<Capture>> {
    if !input.peek(token::Bracket) {
        return Ok(Vec::new());
    }
    let list;
    bracketed!(list in input);
    Ok(list.parse_terminated(Capture::parse, Token![,])?.into_iter().collect())
}

/// `(a, (b, ()))`, which serves as a value, pattern or type of any length.
pub(crate) fn nest(parts: impl DoubleEndedIterator<Item = impl ToTokens>) -> TokenStream {
    parts.rev().fold(quote!(()), |rest, part| quote!((#part, #rest)))
}
