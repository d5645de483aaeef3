//! Writes random kernels, and compares their images with their plain Rust form.
//!
//! A [`Batch`] becomes a Cargo project, whose one binary calls [`runner::main`].

pub mod observe;
pub mod runner;

mod build;
mod generator;
mod project;
mod random;

pub use self::build::{Built, Refusal};
pub use self::project::Batch;
