//! `#[derive(DeviceCopy)]` and `#[derive(Pod)]`.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, Fields, Generics, Result, WherePredicate, parse_quote};

/// The type's generics, with `bound` on each type parameter.
pub(crate) fn bounded(input: &DeriveInput, bound: &TokenStream) -> Result<Generics> {
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Error::new_spanned(
            lifetime,
            "a type that borrows from the host cannot go to a device",
        ));
    }
    let mut generics = input.generics.clone();
    let names = input.generics.type_params().map(|parameter| &parameter.ident);
    generics
        .make_where_clause()
        .predicates
        .extend(names.map(|name| -> WherePredicate { parse_quote!(#name: #bound) }));
    Ok(generics)
}

pub(crate) fn device_copy(input: DeriveInput) -> Result<TokenStream> {
    let generics = bounded(&input, &quote!(::sycl::DeviceCopy))?;
    // Naming each field's layout through this function is also what requires it to be `DeviceCopy`.
    let layout_of = |Field { ty, .. }: &Field| quote_spanned!(ty.span()=> ::sycl::__private::layout_of::<#ty>());
    let (mut layout, mut arms) = (Vec::new(), Vec::new());
    match &input.data {
        Data::Struct(data) => {
            arms.push(exact_arm(&quote!(Self), &data.fields));
            layout.extend(data.fields.iter().map(layout_of));
            layout.extend(
                data.fields
                    .members()
                    .map(|field| quote!(::core::mem::offset_of!(Self, #field) as u64)),
            );
        }
        Data::Enum(data) => {
            let representation = integer_representation(&input);
            for variant in &data.variants {
                let name = &variant.ident;
                arms.push(exact_arm(&quote!(Self::#name), &variant.fields));
                layout.extend(variant.fields.iter().map(layout_of));
                layout.extend(variant.discriminant.iter().map(|(_, value)| {
                    quote!(::core::convert::identity::<#representation>(#value) as u64)
                }));
            }
        }
        Data::Union(data) => {
            return Err(Error::new_spanned(
                data.union_token,
                "`DeviceCopy` cannot be derived for a union",
            ));
        }
    }
    // A later attribute macro could change the fields after they were read here.
    let (hash, value) = (names_hash(&input.data), Ident::new("__value", Span::mixed_site()));
    layout.push(quote!({
        #[allow(deprecated, unreachable_code)]
        let _ = |#value: Self| match #value { #(#arms)* };
        #hash
    }));

    let (name, (parameters, arguments, where_clause)) = (&input.ident, generics.split_for_impl());
    // The same parameters, without their angle brackets.
    let bare: Vec<_> = parameters.to_token_stream().into_iter().collect();
    let bare = bare.get(1..bare.len().saturating_sub(1)).unwrap_or_default();
    let bounds = where_clause.map(|clause| &clause.predicates);
    Ok(quote! {
        ::sycl::__by_value!(unsafe [#(#bare)*] #name #arguments [#bounds] &[#(#layout),*]);
        unsafe impl #parameters ::sycl::DeviceCopy for #name #arguments #where_clause {}
    })
}

/// An arm of a `match` that compiles only if `path` has just these fields, of these types.
fn exact_arm(path: &TokenStream, fields: &Fields) -> TokenStream {
    let (members, types) = (Vec::from_iter(fields.members()), fields.iter().map(|field| &field.ty));
    let name = |at| format_ident!("__field{at}", span = Span::mixed_site());
    let names = Vec::from_iter((0..fields.len()).map(name));
    quote! {
        #path { #(#members: #names,)* .. } => {
            #(let _: #types = #names;)*
            #path { #(#members: #names),* }
        }
    }
}

/// The order of variants and fields decides their discriminants and offsets.
fn names_hash(data: &Data) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Data::Enum(data) = data {
        for variant in &data.variants {
            variant.ident.to_string().hash(&mut hasher);
            variant
                .fields
                .members()
                .for_each(|field| field.to_token_stream().to_string().hash(&mut hasher));
        }
    }
    hasher.finish()
}

/// The words in the type's `repr` attributes.
fn representations(input: &DeriveInput) -> impl Iterator<Item = Ident> {
    let lists = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    lists
        .filter_map(|attribute| attribute.meta.require_list().ok())
        .flat_map(|list| words(list.tokens.clone()))
}

/// It looks inside groups, as another macro's `$meta` arrives in an invisible one.
fn words(tokens: TokenStream) -> Vec<Ident> {
    let in_token = |token| match token {
        TokenTree::Ident(word) => vec![word],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(in_token).collect()
}

fn integer_representation(input: &DeriveInput) -> TokenStream {
    let integer = representations(input).find(|word| word.to_string().starts_with(['i', 'u']));
    integer.map_or_else(|| quote!(isize), ToTokens::into_token_stream)
}

pub(crate) fn pod(input: DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new(
            input.ident.span(),
            "only a struct can be `Pod`: an enum does not accept every bit pattern",
        ));
    };
    if let Some(packed) = representations(&input).find(|word| word == "packed") {
        return Err(Error::new(
            packed.span(),
            "a packed struct cannot be `Pod`: its fields may be misaligned",
        ));
    }
    let generics = bounded(&input, &quote!(::sycl::Pod))?;
    let (name, (parameters, arguments, where_clause)) = (&input.ident, generics.split_for_impl());
    let fields: Vec<_> = data.fields.members().collect();
    let as_pod: Vec<_> = data
        .fields
        .iter()
        .map(|Field { ty, .. }| quote_spanned!(ty.span()=> <#ty as ::sycl::Pod>))
        .collect();
    Ok(quote! {
        #[allow(unused_unsafe, unused_variables)]
        unsafe impl #parameters ::sycl::Pod for #name #arguments #where_clause {
            const FIELD_BYTES: usize = 0 #(+ #as_pod::FIELD_BYTES)*;

            #[inline]
            unsafe fn __load(from: *const Self, form: ::sycl::__private::Form) -> Self {
                unsafe { Self { #(#fields: #as_pod::__load(&raw const (*from).#fields, form)),* } }
            }

            #[inline]
            unsafe fn __store(self, to: *mut Self, form: ::sycl::__private::Form) {
                // However `packed` was spelled, rustc refuses a reference to a misaligned field.
                #(let _ = &self.#fields;)*
                unsafe { #(#as_pod::__store(self.#fields, &raw mut (*to).#fields, form);)* }
            }
        }
    })
}
