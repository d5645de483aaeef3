//! The double, loaded through `offload-sys` as a runtime would load it.

mod discovery;
mod harness;
mod kernels;
mod misuse;
mod queues;
