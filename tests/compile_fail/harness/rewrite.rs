//! An attribute macro, which the harness builds for the programs to use.

use proc_macro::TokenStream;

/// Puts its arguments in the place of the item, as a macro that adds or changes fields does.
#[proc_macro_attribute]
pub fn rewrite(new: TokenStream, _: TokenStream) -> TokenStream {
    new
}
