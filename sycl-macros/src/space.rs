//! The index space that a kernel's first parameter implies.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, GenericArgument, PathArguments, Result, Type};

pub(crate) enum Space {
    Single,
    /// With its number of dimensions, as a const argument.
    Range(TokenStream),
    NdRange(TokenStream),
}

impl Space {
    pub(crate) fn of_item(item: &Type) -> Result<Self> {
        let refuse = || {
            let message = "a kernel's first parameter must be written as `Item`, `Item<D>`, `NdItem` or `NdItem<D>`";
            Error::new_spanned(item, message)
        };
        let name = match item {
            Type::Group(inner) => return Self::of_item(&inner.elem),
            Type::Path(path) => path.path.segments.last().ok_or_else(refuse)?,
            _ => return Err(refuse()),
        };
        let dimensions = match &name.arguments {
            PathArguments::AngleBracketed(arguments) => arguments
                .args
                .iter()
                .find(|argument| !matches!(argument, GenericArgument::Lifetime(_))),
            _ => None,
        };
        let dimensions = dimensions.map_or_else(|| quote!(1), ToTokens::to_token_stream);
        if dimensions.to_string().parse().is_ok_and(|count: usize| !(1..=3).contains(&count)) {
            return Err(Error::new_spanned(dimensions, "a kernel has 1, 2 or 3 dimensions"));
        }
        match name.ident.to_string().as_str() {
            "Item" => Ok(Self::Range(dimensions)),
            "NdItem" => Ok(Self::NdRange(dimensions)),
            _ => Err(refuse()),
        }
    }

    pub(crate) fn dimensions(&self) -> TokenStream {
        match self {
            Self::Single => quote!(1),
            Self::Range(dimensions) | Self::NdRange(dimensions) => dimensions.clone(),
        }
    }
}

impl ToTokens for Space {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Single => quote!(::sycl::SingleTask),
            Self::Range(dimensions) => quote!(::sycl::Region<#dimensions>),
            Self::NdRange(dimensions) => quote!(::sycl::NdRange<#dimensions>),
        });
    }
}
