//! `#[sycl::kernel]`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{
    Error, FnArg, GenericArgument, GenericParam, Generics, ItemFn, Pat, PatType, PathArguments,
    Result, ReturnType, Signature, Type, Visibility, WherePredicate, parse_quote,
};

use crate::captures::{blame, nest};
use crate::carrier::{Site, carry_images};
use crate::options::Options;
use crate::space::Space;
use crate::usual::usual_launches;

const PRIMITIVES: &[&str] = &[
    "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128",
    "usize",
];

/// One parameter after the item.
struct Parameter {
    name: Ident,
    /// Its declaration in the function that the host calls, unless it is `#[local]`.
    on_host: Option<TokenStream>,
    argument: TokenStream,
    ty: Type,
}

pub(crate) fn expand(options: Options, mut function: ItemFn) -> Result<TokenStream> {
    let name = function.sig.ident.clone();
    let site = Site::new(Some(name.to_string()), name.span(), &function.to_token_stream());
    check_signature(&function.sig)?;
    let mut generics = function.sig.generics.clone();
    let mut inputs = function.sig.inputs.iter_mut().map(|input| match input {
        FnArg::Typed(input) => Ok(input),
        FnArg::Receiver(receiver) => {
            Err(Error::new_spanned(receiver, "a kernel is a free function"))
        }
    });
    let no_item = || Error::new(name.span(), "a kernel takes an `Item` or an `NdItem` first");
    let space = Space::of_item(&inputs.next().ok_or_else(no_item)??.ty)?;
    let parameters = inputs.enumerate().map(|(at, input)| Parameter::new(at, input?, &generics));
    let parameters = parameters.collect::<Result<Vec<_>>>()?;
    let attributes = options.attributes(&site, &space)?;
    let images = carry_images(Some(&site));

    let type_names: Vec<_> =
        generics.type_params().map(|parameter| parameter.ident.clone()).collect();
    let is_static =
        type_names.iter().map(|name| -> WherePredicate { parse_quote!(#name: 'static) });
    generics.make_where_clause().predicates.extend(is_static);
    let (generic_parameters, generic_arguments, where_clause) = generics.split_for_impl();
    let turbofish = generic_arguments.as_turbofish();

    let given: Vec<_> = parameters.iter().filter(|parameter| parameter.on_host.is_some()).collect();
    let on_host: Vec<_> = given.iter().map(|parameter| &parameter.on_host).collect();
    let arguments = nest(parameters.iter().map(|parameter| &parameter.argument));
    let names: Vec<_> = parameters.iter().map(|parameter| &parameter.name).collect();
    let pattern = nest(names.iter());
    let item = Ident::new("item", Span::mixed_site());
    let mut call = quote!(#name #turbofish(#item, #(#names.get()),*));
    let ItemFn { attrs, vis, sig, block, .. } = &function;
    let safety = &sig.safety;
    if !safety.to_token_stream().is_empty() {
        call = quote!(unsafe { #call });
    }
    let mut launchable = quote! {
        ::sycl::__private::Launchable::<#space, _, _, _>::new(
            #arguments, |#item, #pattern| #call, #attributes,
        )
    };
    if matches!(vis, Visibility::Public(_)) && generics.params.is_empty() {
        let constructor = Ident::new("__sycl_launchable", Span::mixed_site());
        let types: Vec<_> = given.iter().map(|parameter| &parameter.ty).collect();
        let usual = usual_launches(&constructor, &types, &space);
        let given = given.iter().map(|parameter| &parameter.name);
        launchable = quote! {
            fn #constructor(#(#on_host),*) -> impl ::sycl::Kernel<Space = #space> {
                #launchable
            }
            #usual
            #constructor(#(#given),*)
        };
    }
    Ok(quote! {
        #(#attrs)*
        #[allow(mismatched_lifetime_syntaxes, clippy::multiple_bound_locations, clippy::too_many_arguments)]
        #vis #safety fn #name #generic_parameters(#(#on_host),*) -> impl ::sycl::Kernel<Space = #space>
        #where_clause
        {
            #images
            #[inline]
            #sig #block

            #launchable
        }
    })
}

fn check_signature(signature: &Signature) -> Result<()> {
    let refuse = |tokens: &dyn ToTokens, message| Err(Error::new_spanned(tokens, message));
    if let ReturnType::Type(_, result) = &signature.output
        && !matches!(&**result, Type::Tuple(unit) if unit.elems.is_empty())
    {
        return refuse(
            result,
            "a kernel returns nothing; write results through a `&mut` parameter",
        );
    }
    if let Some(lifetime) = signature.generics.lifetimes().next() {
        return refuse(
            lifetime,
            "a kernel's parameters all live as long as the work-item; leave lifetimes out",
        );
    }
    match (&signature.asyncness, &signature.constness) {
        (Some(token), _) => refuse(token, "a kernel cannot be `async`"),
        (_, Some(token)) => refuse(token, "a kernel cannot be `const`"),
        _ => Ok(()),
    }
}

impl Parameter {
    fn new(position: usize, input: &mut PatType, generics: &Generics) -> Result<Self> {
        let ty = &input.ty;
        if mentions(ty.to_token_stream(), &["impl"]) {
            return Err(Error::new_spanned(
                ty,
                "name this type as a generic parameter, as in `F: Fn(f32) -> f32`",
            ));
        }
        // Hygiene keeps a parameter from hiding the function, or a constant in an option.
        let name = match &*input.pat {
            Pat::Ident(pattern) => pattern.ident.clone(),
            _ => format_ident!("argument{position}"),
        };
        let name = format_ident!("{name}", span = Span::mixed_site());
        // As a function's result, the type's elided lifetime is the work-item's.
        let signature = quote_spanned!(blame(ty)=> fn(&()) -> #ty);
        let is_local =
            input.attrs.extract_if(.., |attribute| attribute.path().is_ident("local")).count() > 0;
        let (on_host, argument) = if is_local {
            (None, quote_spanned!(blame(ty)=> ::sycl::__private::local_tile::<#signature>()))
        } else if is_plainly_a_value(ty, generics) {
            // Its own type lets the caller pass an untyped literal.
            (Some(quote!(#name: #ty)), quote!(#name))
        } else {
            (Some(quote!(#name: impl ::sycl::KernelArg<Signature = #signature>)), quote!(#name))
        };
        let argument = quote_spanned!(blame(ty)=> ::sycl::__private::Named(#argument));
        Ok(Self { name, on_host, argument, ty: (*input.ty).clone() })
    }
}

fn is_plainly_a_value(ty: &Type, generics: &Generics) -> bool {
    let is_value = |ty: &Type| is_plainly_a_value(ty, generics);
    match ty {
        Type::Group(inner) => is_value(&inner.elem),
        Type::Array(array) => is_value(&array.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_value),
        Type::Path(path) => match (path.path.get_ident(), path.path.segments.last()) {
            (Some(name), _) => {
                PRIMITIVES.iter().any(|primitive| name == primitive)
                    || is_bound_to_be_a_value(name, generics)
            }
            (None, Some(last)) if last.ident == "Option" => matches!(
                &last.arguments,
                PathArguments::AngleBracketed(inner)
                    if matches!(inner.args.first(), Some(GenericArgument::Type(ty)) if is_value(ty))
            ),
            _ => false,
        },
        _ => false,
    }
}

fn is_bound_to_be_a_value(name: &Ident, generics: &Generics) -> bool {
    let inline = generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) if parameter.ident == *name => Some(&parameter.bounds),
        _ => None,
    });
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let in_where = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(predicate)
            if name == &predicate.bounded_ty.to_token_stream().to_string() =>
        {
            Some(&predicate.bounds)
        }
        _ => None,
    });
    inline.chain(in_where).any(|bounds| mentions(bounds.to_token_stream(), &["Pod", "DeviceCopy"]))
}

fn mentions(tokens: TokenStream, words: &[&str]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => words.iter().any(|word| name == word),
        TokenTree::Group(group) => mentions(group.stream(), words),
        _ => false,
    })
}
