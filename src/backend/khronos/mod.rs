//! What OpenCL has in common with Unified Runtime, which is modelled on it: queues that tell their
//! state only through events, programs that the driver builds, and kernels that keep their arguments.

mod compiler;
mod description;
mod device;
mod interface;
mod query;
mod queue;
mod quirks;

pub(super) use self::compiler::{Code, Compiler};
pub(super) use self::description::{Description, Images, Usm, has_word, spirv_version};
pub(super) use self::interface::Interface;
pub(super) use self::query::{
    Answers, ask_binary, ask_bytes, ask_text, ask_value, ask_values, list,
};
