//! Parallel algorithms over buffers, for every device.

mod library_kernel;
