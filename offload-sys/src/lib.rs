//! offload-sys
