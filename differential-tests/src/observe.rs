//! Turns a kernel's values into bits that every device must agree on.

use sycl::Pod;

use crate::runner::Row;

/// A scalar that a kernel can report.
pub trait Observe: Copy {
    /// Its bits, folded to 64, with one pattern for every NaN.
    fn word(self) -> u64;
}

/// Mixes `value` into `trace`. Each step is a bijection, so one wrong word always shows.
#[inline]
pub fn observe(trace: &mut u64, value: impl Observe) {
    *trace = (*trace ^ value.word()).wrapping_mul(0x2545_f491_4f6c_dd1d).rotate_left(29);
}

/// The rows' bytes, as integers of another size.
#[inline]
pub fn elements<T: Pod>(rows: &[Row]) -> &[T] {
    // SAFETY: rows have no padding, and a `Pod` accepts any bits.
    unsafe { rows.align_to() }.1
}

macro_rules! observe_as {
    ($($type:ty),* => |$value:ident| $word:expr) => {$(
        impl Observe for $type {
            #[inline]
            fn word(self) -> u64 {
                let $value = self;
                $word
            }
        }
    )*};
}
observe_as!(bool, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |value| value as _);
// A plain `^` of the halves would hide a wrong sign extension.
observe_as!(i128, u128 => |value| {
    (value as u64).wrapping_add(((value >> 64) as u64).wrapping_mul(3))
});
observe_as!(f32, f64 => |value| if value.is_nan() { u64::MAX } else { value.to_bits() as _ });

#[cfg(test)]
mod tests {
    use super::Observe;

    #[test]
    fn nans_are_alike_and_zeros_are_not() {
        assert_eq!(f32::NAN.word(), f32::from_bits(0xffc0_1234).word());
        assert_eq!(f64::NAN.word(), (-f64::NAN).word());
        assert_ne!(0f32.word(), (-0f32).word());
        assert_ne!((-1i128).word(), 0i128.word());
    }
}
