//! SYCL's own vector types, as data.

use super::foreign::same_as_array;
use super::{DeviceCopy, Pod, device_copy, pod_without_padding};
use crate::kernel::vector::{Lane, Lanes, Marray, RoundingMode, Supported, Vector};
use crate::kernel::word::Form;

// Its lanes and its spare fill its alignment exactly.
pod_without_padding!([T: Lane, const N: usize] Vector<T, N> where [Lanes<N>: Supported]);

same_as_array!([T:, const N] Marray<T, N>, [T; N]);

device_copy!([] RoundingMode);
