//! The device compiler.
#![allow(missing_docs, missing_debug_implementations)]
pub const ABI_SOURCE: &str = include_str!("builtins/abi.rs");
pub struct Diagnostic {
    pub site: Option<u64>,
    pub message: String,
}
pub struct Image {
    pub key: u128,
    pub target: String,
    pub symbol: String,
    pub code: Result<Vec<u8>, String>,
}
pub struct Compiled {
    pub crate_name: String,
    pub images: Result<Vec<Image>, String>,
    pub diagnostics: Vec<Diagnostic>,
}
pub fn compile_current_crate() -> Option<Compiled> {
    None
}
pub fn current_crate_id() -> u64 {
    0
}
pub fn lower_in_this_process() {}
