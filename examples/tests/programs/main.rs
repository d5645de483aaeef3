//! Runs the example programs, at small sizes, on every device.

mod breadth_first_search;
mod cavity;
mod conjugate_gradients;
mod harness;
mod image_filter;
mod many_devices;
mod path_tracer;
mod small;
mod tour;
