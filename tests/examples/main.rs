//! Runs the example programs, at small sizes, on every device.

mod harness;
mod many_devices;
mod small;
