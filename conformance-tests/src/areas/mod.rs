//! One module an area, named as in the Khronos conformance suite where that has the area.

mod accessor_basic;
mod buffer;
mod context;
mod device;
mod device_selector;
mod event;
mod handler;
mod host_accessor;
mod id;
mod invoke;
mod item;
mod kernel;
mod local_accessor;
mod nd_item;
mod nd_range;
mod optional_kernel_features;
mod platform;
mod queue;
mod range;
