//! The seal that no macro can apply.

/// Keeps a trait to this crate's own types. A user's type gets `Sealed` from a derive, but never this.
pub trait Closed {}
