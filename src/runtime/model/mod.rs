//! The model check: the runtime's own code on made-up devices, with `shuttle` choosing which thread
//! takes each step.

mod device;
pub(super) mod explore;
mod history;
mod log;
pub(super) mod machine;
mod program;
mod run;
mod scenarios;
