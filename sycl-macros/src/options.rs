//! A kernel's options, as in `reqd_work_group_size(16, 16), fma`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseBuffer, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprLit, Ident, Lit, Result, Token, parenthesized, token};

use crate::carrier::Site;
use crate::space::Space;

#[derive(Default)]
pub(crate) struct Options {
    seen: Vec<Ident>,
    required_size: Option<Size>,
    size_hint: Option<Size>,
    recursion_depth: Option<Expr>,
    sub_group_size: Option<Expr>,
    aspects: Punctuated<Expr, Token![,]>,
}

struct Size {
    option: Ident,
    extents: Punctuated<Expr, Token![,]>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Self::default();
        options.parse_more(input)?;
        Ok(options)
    }
}

impl Options {
    pub(crate) fn parse_more(&mut self, input: ParseStream<'_>) -> Result<()> {
        while !input.is_empty() {
            let option: Ident = input.parse()?;
            if self.seen.contains(&option) {
                return Err(Error::new(option.span(), format!("`{option}` is given twice")));
            }
            self.seen.push(option.clone());
            match option.to_string().as_str() {
                "reqd_work_group_size" => self.required_size = Some(Size::parse(option, input)?),
                "work_group_size_hint" => self.size_hint = Some(Size::parse(option, input)?),
                "recursion_depth" => {
                    let content = argument(&option, input, "a number of calls", "500")?;
                    self.recursion_depth = Some(content.parse()?);
                }
                "reqd_sub_group_size" => {
                    self.sub_group_size = Some(argument(&option, input, "a size", "32")?.parse()?);
                }
                "device_has" => {
                    let content = argument(&option, input, "aspects", "Aspect::Fp64")?;
                    self.aspects = content.parse_terminated(Expr::parse, Token![,])?;
                }
                "fma" | "fast_math" if input.peek(token::Paren) || input.peek(Token![=]) => {
                    return Err(Error::new(option.span(), format!("`{option}` takes no value")));
                }
                "fma" | "fast_math" => {}
                _ => {
                    let message = format!(
                        "unknown kernel option `{option}`; the options are `reqd_work_group_size`, \
                         `work_group_size_hint`, `reqd_sub_group_size`, `device_has`, \
                         `recursion_depth`, `fma` and `fast_math`"
                    );
                    return Err(Error::new(option.span(), message));
                }
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }

    /// A closure that returns the kernel's attributes. Unlike a constant, it can use generics.
    pub(crate) fn attributes(&self, site: &Site, space: &Space) -> Result<TokenStream> {
        let has = |name: &str| self.seen.iter().any(|option| option == name);
        let arithmetic = match (has("fast_math"), has("fma")) {
            (true, _) => quote!(Fast),
            (false, true) => quote!(Fma),
            (false, false) => quote!(Strict),
        };
        let [required_size, size_hint] =
            [&self.required_size, &self.size_hint].map(|size| match size {
                Some(size) => size.expand(space),
                None => Ok(quote!(::core::option::Option::None)),
            });
        let (required_size, size_hint, dimensions) =
            (required_size?, size_hint?, space.dimensions());
        let [recursion_depth, sub_group_size] =
            [&self.recursion_depth, &self.sub_group_size].map(|number| match number {
                Some(number) => quote!(::core::option::Option::Some(#number)),
                None => quote!(::core::option::Option::None),
            });
        let aspects = &self.aspects;
        Ok(quote! {
            || const {
                &::sycl::__private::Attributes::new::<#dimensions>(
                    #site, #required_size, #size_hint, ::sycl::__private::Arithmetic::#arithmetic,
                    #recursion_depth, #sub_group_size, const { &[#aspects] },
                )
            }
        })
    }
}

/// What follows `option` in parentheses.
fn argument<'a>(
    option: &Ident,
    input: &ParseBuffer<'a>,
    what: &str,
    example: &str,
) -> Result<ParseBuffer<'a>> {
    if !input.peek(token::Paren) {
        let message =
            format!("`{option}` takes {what} in parentheses, as in `{option}({example})`");
        return Err(Error::new(option.span(), message));
    }
    let content;
    parenthesized!(content in input);
    Ok(content)
}

impl Size {
    fn parse(option: Ident, input: ParseStream<'_>) -> Result<Self> {
        let content = argument(&option, input, "its sizes", "64")?;
        let extents = content.parse_terminated(Expr::parse, Token![,])?;
        for extent in &extents {
            if matches!(extent, Expr::Lit(ExprLit { lit: Lit::Int(n), .. }) if n.base10_digits() == "0")
            {
                return Err(Error::new_spanned(extent, "a work-group size must be at least 1"));
            }
        }
        Ok(Self { option, extents })
    }

    fn expand(&self, space: &Space) -> Result<TokenStream> {
        let Self { option, extents } = self;
        if let Space::Single = space {
            let message = format!("`{option}` needs a kernel that takes an `Item` or an `NdItem`");
            return Err(Error::new(option.span(), message));
        }
        // With a generic number of dimensions, the array's type is checked instead.
        if let Ok(needed) = space.dimensions().to_string().parse::<usize>()
            && needed != extents.len()
        {
            let given = extents.len();
            let message = format!(
                "`{option}` needs one size a dimension: {needed} for this kernel, not {given}"
            );
            return Err(Error::new(option.span(), message));
        }
        Ok(quote_spanned!(option.span()=> ::core::option::Option::Some([#extents])))
    }
}
