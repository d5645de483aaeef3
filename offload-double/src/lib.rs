//! offload-double
