//! NVIDIA's driver, over the same devices, queues and memory.
//!
//! A context is liboffload's handle for the device, a stream its handle for the queue, and so on.

mod context;
mod devices;
mod exports;
mod graph;
mod status;
mod work;

use std::collections::HashMap;

pub(super) use exports::can_fail;

use super::handles::Table;

/// What only the driver knows.
#[derive(Default)]
pub(super) struct Driver {
    /// Its version, if the script has one.
    pub(super) version: Option<i32>,
    pub(super) is_initialised: bool,
    pub(super) has_graphs: bool,
    events: Table<work::Event>,
    graphs: Table<graph::Graph>,
    executables: Table<graph::Executable>,
    /// The local memory to which each kernel has opted in.
    opted_in: HashMap<usize, usize>,
}
