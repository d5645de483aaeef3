//! `#[derive(KernelArgs)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Data, DeriveInput, Error, Field, Fields, Index, Result, WherePredicate, parse_quote,
    parse_quote_spanned,
};

use crate::captures::{blame, nest};
use crate::derive_data::bounded;

pub(crate) fn expand(input: DeriveInput) -> Result<TokenStream> {
    let (name, visibility) = (&input.ident, &input.vis);
    let fields = match &input.data {
        Data::Struct(data) if !data.fields.is_empty() => &data.fields,
        _ => {
            return Err(Error::new(
                name.span(),
                "`KernelArgs` needs a struct with at least one field",
            ));
        }
    };
    let mut generics = bounded(&input, &quote!('static))?;
    // On a concrete type too, so that a bad field is reported here and not at each of its uses.
    let is_argument = |Field { ty, .. }: &Field| -> WherePredicate {
        parse_quote_spanned!(blame(ty)=> #ty: ::sycl::KernelArg)
    };
    generics.make_where_clause().predicates.extend(fields.iter().map(is_argument));
    let mut item_generics = generics.clone();
    item_generics.params.insert(0, parse_quote!('item));
    let mut usual_generics = item_generics.clone();
    usual_generics.params.push(parse_quote!(const __D: usize));
    let (usual_parameters, ..) = usual_generics.split_for_impl();
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    let (item_parameters, item_arguments, _) = item_generics.split_for_impl();

    let in_kernel = format_ident!("{name}InKernel");
    let summary = format!("What a work-item receives for [`{name}`].");
    let members: Vec<_> = fields.members().collect();
    let as_argument: Vec<_> = fields
        .iter()
        .map(|Field { ty, .. }| quote_spanned!(ty.span()=> <#ty as ::sycl::KernelArg>))
        .collect();
    let declarations = fields.iter().zip(&as_argument).map(
        |(Field { attrs, vis, ident, colon_token, .. }, field)| {
            let docs = attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
            quote!(#(#docs)* #vis #ident #colon_token #field::InKernel<'item>)
        },
    );
    let definition = match fields {
        Fields::Named(_) => quote!(#where_clause { #(#declarations),* }),
        _ => quote!((#(#declarations),*) #where_clause;),
    };
    let mut if_copy = where_clause.cloned().unwrap_or_else(|| parse_quote!(where));
    let is_copy =
        |field| -> WherePredicate { parse_quote!(#field::InKernel<'item>: ::core::marker::Copy) };
    if_copy.predicates.extend(as_argument.iter().map(is_copy));

    let packed_type = nest(as_argument.iter().map(|field| quote!(#field::Packed)));
    let packed = nest(
        members
            .iter()
            .zip(&as_argument)
            .map(|(member, field)| quote!(#field::__pack(&self.#member, binder))),
    );
    let parts: Vec<_> = (0..members.len()).map(|at| format_ident!("field{at}")).collect();
    let pattern = nest(parts.iter());
    let positions: Vec<_> = (0..members.len()).map(Index::from).collect();
    Ok(quote! {
        #[doc = #summary]
        #[allow(dead_code, missing_debug_implementations)]
        #visibility struct #in_kernel #item_generics #definition

        impl #item_parameters ::core::marker::Copy for #in_kernel #item_arguments #if_copy {}

        impl #item_parameters ::core::clone::Clone for #in_kernel #item_arguments #if_copy {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl #parameters ::sycl::__private::Sealed for #name #arguments #where_clause {}

        impl #usual_parameters ::sycl::__private::Parameter<__D, false> for #in_kernel #item_arguments
        #where_clause
        {
            type Argument = #name #arguments;
        }

        const _: () = {
            // The wrapper lets a public struct have fields of private types.
            #[allow(missing_debug_implementations)]
            #visibility struct __Packed #generics (#packed_type) #where_clause;

            #[allow(missing_debug_implementations)]
            #visibility struct __Partial #generics (#(#as_argument::Partial),*) #where_clause;

            impl #parameters ::core::marker::Copy for __Packed #arguments #where_clause {}

            impl #parameters ::core::clone::Clone for __Packed #arguments #where_clause {
                #[inline]
                fn clone(&self) -> Self {
                    *self
                }
            }

            unsafe impl #parameters ::sycl::KernelArg for #name #arguments #where_clause {
                type InKernel<'item> = #in_kernel #item_arguments;
                type Signature = for<'item> fn(&'item ()) -> #in_kernel #item_arguments;
                type Packed = __Packed #arguments;
                type Partial = __Partial #arguments;
                const LAYOUT: u64 = ::sycl::__private::mix(0, &[#(#as_argument::LAYOUT),*]);

                #[inline]
                fn __pack(&self, binder: &mut ::sycl::__private::Binder<'_>) -> Self::Packed {
                    __Packed(#packed)
                }

                #[inline]
                unsafe fn unpack<'item>(
                    __Packed(#pattern): &Self::Packed,
                    partial: *mut Self::Partial,
                    item: &::sycl::__private::WorkItem<'item>,
                ) -> Self::InKernel<'item> {
                    unsafe {
                        #in_kernel {
                            #(#members: #as_argument::unpack(#parts, &raw mut (*partial).#positions, item)),*
                        }
                    }
                }

                #[inline]
                unsafe fn step(
                    __Packed(#pattern): &Self::Packed,
                    partial: *mut Self::Partial,
                    step: &mut impl ::sycl::__private::Step,
                ) {
                    unsafe { #(#as_argument::step(#parts, &raw mut (*partial).#positions, step);)* }
                }
            }
        };
    })
}
