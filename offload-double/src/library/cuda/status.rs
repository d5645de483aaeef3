//! `CUresult`s.

use std::ffi::{CStr, c_int};

use crate::library::Result;

pub(super) const NOT_INITIALIZED: c_int = 3;
pub(super) const NOT_READY: c_int = 600;

/// A failure's status is the one whose text begins its details.
const STATUSES: [(c_int, &CStr, &CStr); 8] = [
    (1, c"CUDA_ERROR_INVALID_VALUE", c"invalid argument"),
    (2, c"CUDA_ERROR_OUT_OF_MEMORY", c"out of memory"),
    (100, c"CUDA_ERROR_NO_DEVICE", c"no CUDA-capable device is detected"),
    (101, c"CUDA_ERROR_INVALID_DEVICE", c"invalid device ordinal"),
    (200, c"CUDA_ERROR_INVALID_IMAGE", c"device kernel image is invalid"),
    (500, c"CUDA_ERROR_NOT_FOUND", c"named symbol not found"),
    (801, c"CUDA_ERROR_NOT_SUPPORTED", c"operation not supported"),
    (999, c"CUDA_ERROR_UNKNOWN", c"scripted failure"),
];

pub(super) fn of(result: Result) -> c_int {
    let Err(error) = result else { return 0 };
    let details = error.details.as_bytes();
    let known = STATUSES.iter().find(|(.., text)| details.starts_with(text.to_bytes()));
    known.unwrap_or_else(|| misuse!("{error}")).0
}

/// Its name and its text.
pub(super) fn words(status: c_int) -> Option<[&'static CStr; 2]> {
    STATUSES.iter().find(|known| known.0 == status).map(|&(_, name, text)| [name, text])
}
