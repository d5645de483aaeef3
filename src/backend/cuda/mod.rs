//! NVIDIA's GPUs through their own driver: the `direct` mechanism, and what liboffload lacks.

mod api;
mod context;
mod device;
mod discovery;
mod graph;
mod properties;

pub(super) use self::context::Context;
pub(crate) use self::discovery::discover;
