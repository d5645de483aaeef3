//! Errors in units in the last place. Kernels use this too.

/// `f32` or `f64`.
pub trait Float: Copy + Into<f64> {
    /// The gap above 1.
    const EPSILON: f64;
    /// The least normal value.
    const MIN_POSITIVE: f64;
    /// The greatest finite value.
    const MAX: f64;

    /// The nearest to `value`.
    fn of(value: f64) -> Self;
    /// The one with the low bits of `bits`.
    fn with_bits(bits: u64) -> Self;
}

macro_rules! float {
    ($($float:ident),*) => {$(
        impl Float for $float {
            const EPSILON: f64 = $float::EPSILON as f64;
            const MIN_POSITIVE: f64 = $float::MIN_POSITIVE as f64;
            const MAX: f64 = $float::MAX as f64;

            #[inline]
            fn of(value: f64) -> Self {
                value as Self
            }

            #[inline]
            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }
        }
    )*};
}
float!(f32, f64);

/// How far `found` is from `high + low`, in the last place of that sum or of `floor`, whichever is
/// larger. A wrong sign, even of zero, or a wrong NaN, is infinitely far. An overflow counts as
/// the float after the greatest.
pub fn ulps<T: Float>(found: T, [high, low]: [f64; 2], floor: f64) -> f64 {
    let (found, rounded): (f64, f64) = (found.into(), T::of(high).into());
    if found.is_nan() || high.is_nan() {
        return if found.is_nan() == high.is_nan() { 0.0 } else { f64::INFINITY };
    }
    if found.is_sign_negative() != high.is_sign_negative() && floor == 0.0 {
        return f64::INFINITY;
    }
    if high.is_infinite() || (found.is_infinite() && rounded.is_infinite()) {
        return if found == rounded { 0.0 } else { f64::INFINITY };
    }
    let binade = f64::from_bits(high.to_bits() & f64::INFINITY.to_bits());
    let unit = binade.max(T::MIN_POSITIVE).max(floor) * T::EPSILON;
    if found.is_infinite() {
        return (T::MAX - high.abs()) / unit + 1.0;
    }
    ((found - high) - low).abs() / unit
}
