//! Plain values that every layer shares. Nothing here imports from the rest of the crate.

pub(crate) mod axes;
pub(crate) mod bounds;
pub(crate) mod clock;
pub(crate) mod closed;
pub(crate) mod error;
pub(crate) mod properties;
pub(crate) mod range;
pub(crate) mod rect;
pub(crate) mod rect_map;
pub(crate) mod unwinding;

#[cfg(test)]
mod tests;
