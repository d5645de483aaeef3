//! The first macro in a crate runs the device compiler, and carries the images in its expansion.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};
use sycl_compiler::{Compiled, Diagnostic, HostCode, HostImage, Image, Tuned};

/// The crate's diagnostics that no expansion has reported yet. `None` until the first expansion.
static UNREPORTED: Mutex<Option<Vec<Diagnostic>>> = Mutex::new(None);

/// Where a kernel is written.
pub(crate) struct Site {
    name: String,
    span: Span,
    hash: u64,
}

impl Site {
    /// A kernel without a `name` is called after its position.
    pub(crate) fn new(name: Option<String>, span: Span, tokens: &TokenStream) -> Self {
        let position = span.unwrap();
        let mut hasher = DefaultHasher::new();
        (position.file(), position.line(), position.column(), tokens.to_string()).hash(&mut hasher);
        let name = name.unwrap_or_else(|| {
            let file = position.file();
            let file = Path::new(&file).file_name().unwrap_or_default().display();
            format!("closure@{file}:{}", position.line())
        });
        Self { name, span, hash: hasher.finish() }
    }
}

impl ToTokens for Site {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (Self { name, hash, .. }, position) = (self, self.span.unwrap());
        let (file, line, column) =
            (position.file(), position.line() as u32, position.column() as u32);
        let origin = sycl_compiler::current_crate_id();
        tokens.extend(quote! {
            ::sycl::__private::Source {
                name: #name, file: #file, line: #line, column: #column, site: #hash, origin: #origin,
            }
        });
    }
}

/// Items that register the crate's images, if this is its first macro, and that report what the
/// device compiler found wrong with the kernel at `site`.
pub(crate) fn carry_images(site: Option<&Site>) -> TokenStream {
    let mut unreported = UNREPORTED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut tokens = TokenStream::new();
    let unreported = unreported.get_or_insert_with(|| {
        let Some(compiled) = sycl_compiler::compile_current_crate() else { return Vec::new() };
        tokens = register(&compiled);
        compiled.diagnostics
    });
    // What belongs to no kernel of this crate has no better place than the first macro.
    let is_due = |diagnostic: &mut Diagnostic| {
        diagnostic.site.is_none_or(|hash| site.is_some_and(|site| site.hash == hash))
    };
    for Diagnostic { message, .. } in unreported.extract_if(.., is_due) {
        let span = site.map_or_else(Span::call_site, |site| site.span);
        tokens.extend(syn::Error::new(span, message).into_compile_error());
    }
    tokens
}

/// The image as the runtime has it, and the items that make its code part of the program.
fn host_image(HostImage { key, instruction_set, code }: &HostImage) -> (TokenStream, TokenStream) {
    let (code, items) = match code {
        Ok(HostCode {
            symbol,
            assembly,
            whole: [columns, rows],
            ragged,
            least_piece,
            why_scalar,
        }) => {
            let symbol = Ident::new(symbol, Span::call_site());
            let code = quote! {
                ::core::result::Result::Ok(::sycl::__private::HostCode {
                    entry: host_images::#symbol, whole: [#columns, #rows], ragged: #ragged,
                    least_piece: #least_piece, why_scalar: #why_scalar,
                })
            };
            (code, quote!(::sycl::__host_code!(unsafe #symbol #assembly);))
        }
        Err(reason) => (quote!(::core::result::Result::Err(#reason)), quote!()),
    };
    (
        quote!(::sycl::__private::HostImage { key: #key, instruction_set: #instruction_set, code: #code }),
        items,
    )
}

fn register(Compiled { crate_name, images, host_images, .. }: &Compiled) -> TokenStream {
    let (host_images, host_code): (Vec<_>, TokenStream) =
        host_images.iter().map(host_image).unzip();
    let result = quote!(::core::result::Result);
    let image =
        |Image { key, target, symbol, local_bytes, prints, code, constants, tuned }: &Image| {
            let constants = constants.iter().map(|Range { start, end }| quote!(#start..#end));
            let tuned = match tuned {
                Some(Tuned { batch, premises, code }) => {
                    let premises: TokenStream = premises.parse().unwrap_or_default();
                    let code = Literal::byte_string(code);
                    quote! {
                        ::core::option::Option::Some(::sycl::__private::Tuned {
                            batch: [#(#batch),*],
                            premises: { use ::sycl::__private::Term::*; &#premises },
                            code: #code,
                        })
                    }
                }
                None => quote!(::core::option::Option::None),
            };
            let code = match code.as_deref().map(Literal::byte_string) {
                Ok(code) => quote!(#result::Ok(#code)),
                Err(reason) => quote!(#result::Err(#reason)),
            };
            quote! {
                ::sycl::__private::Image {
                    key: #key, target: #target, symbol: #symbol, local_bytes: #local_bytes,
                    prints: #prints, code: #code, constants: &[#(#constants),*], tuned: #tuned,
                }
            }
        };
    let images = match images.as_ref().map(|images| images.iter().map(image)) {
        Ok(images) => quote!(#result::Ok(&[#(#images),*])),
        Err(reason) => quote!(#result::Err(#reason)),
    };
    // It has a name so that its presence renumbers no anonymous item, which would change type ids.
    quote! {
        #[allow(dead_code)]
        const __SYCL_IMAGES: () = {
            // Tells Cargo and build caches that the expansion depends on it.
            let _ = ::core::option_env!("SYCL_TARGETS");
            mod host_images { #host_code }
            ::sycl::__register_images! {
                unsafe ::sycl::__private::CrateImages {
                    crate_name: #crate_name, images: #images, host_images: &[#(#host_images),*],
                }
            }
        };
    }
}
