//! Tells the device compiler what `assert_eq!` calls for each primitive type.
//!
//! If any dependency has made the same assertion, rustc calls that crate's code for it, under a symbol
//! that does not name the type. A panic could then not show the values.

use std::fmt::Debug;

use super::intrinsics::sycl_intrinsic_probe;

#[inline]
fn probe<T: PartialEq + Debug>(left: &T, right: &T) {
    assert_eq!(*left, *right);
}

/// It is never run.
#[inline]
pub(super) fn offer_probes() {
    macro_rules! offer {
        ($($type:ty)*) => { $(sycl_intrinsic_probe(probe::<$type> as *const ());)* };
    }
    offer!(f32 f64 bool char i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
}
