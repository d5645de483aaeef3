//! The operators of reductions and group algorithms (SYCL 2020, 4.17.1 and 4.9.2).

use std::num::Wrapping;
use std::ops;

/// Combines two values. Reductions and group algorithms need it to be associative and commutative.
///
/// The standard operators, such as [`Plus`], implement it, and so does any `Copy` closure.
///
/// ```
/// # use sycl::prelude::*;
/// # let queue = Queue::new()?;
/// #[derive(Clone, Copy, DeviceCopy)]
/// struct Gcd;
///
/// impl Operator<u32> for Gcd {
///     fn apply(self, a: u32, b: u32) -> u32 {
///         if b == 0 { a } else { self.apply(b, a % b) }
///     }
/// }
///
/// let (x, divisor) = (Buffer::from([12, 18, 30]), Buffer::from([0]));
/// queue.parallel_for(3, kernel!([x = x.read(), divisor = reduction(&divisor, Gcd)] |i: Item| {
///     divisor.combine(x[i]);
/// }))?;
/// assert_eq!(divisor.to_vec()?, [6]);
/// # sycl::Result::Ok(())
/// ```
pub trait Operator<T>: Copy {
    /// The combination of `a` and `b`.
    fn apply(self, a: T, b: T) -> T;
}

impl<T, F: Fn(T, T) -> T + Copy> Operator<T> for F {
    #[inline]
    fn apply(self, a: T, b: T) -> T {
        self(a, b)
    }
}

/// A type with a value that `Op` leaves any other unchanged with: SYCL's `known_identity`.
///
/// ```
/// use sycl::prelude::*;
///
/// assert_eq!(<f32 as Identity<Minimum>>::IDENTITY, f32::INFINITY);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Op}` has no known identity for `{Self}`",
    note = "give the value yourself, with `initialize_to` or a `_with_init` function, or implement `Identity<{Op}>`"
)]
pub trait Identity<Op>: Sized {
    /// That value.
    const IDENTITY: Self;
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident[$($generics:tt)*]($a:ident, $b:ident: $type:ty) $body:block)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name;

        impl<$($generics)*> Operator<$type> for $name {
            #[inline]
            fn apply(self, $a: $type, $b: $type) -> $type $body
        }
    )*};
}

operators! {
    /// `a + b`. Integer overflow follows the profile, as it does for `+`.
    Plus[T: ops::Add<Output = T>](a, b: T) { a + b }
    /// `a * b`. Integer overflow follows the profile, as it does for `*`.
    Multiplies[T: ops::Mul<Output = T>](a, b: T) { a * b }
    /// The lesser, or `a` if they are equal. A NaN is passed over, as in `f32::min`.
    Minimum[T: PartialOrd](a, b: T) { if b < a || is_nan(&a) { b } else { a } }
    /// The greater, or `a` if they are equal. A NaN is passed over, as in `f32::max`.
    Maximum[T: PartialOrd](a, b: T) { if b > a || is_nan(&a) { b } else { a } }
    /// `a & b`.
    BitAnd[T: ops::BitAnd<Output = T>](a, b: T) { a & b }
    /// `a | b`.
    BitOr[T: ops::BitOr<Output = T>](a, b: T) { a | b }
    /// `a ^ b`.
    BitXor[T: ops::BitXor<Output = T>](a, b: T) { a ^ b }
    /// `a && b`.
    LogicalAnd[](a, b: bool) { a && b }
    /// `a || b`.
    LogicalOr[](a, b: bool) { a || b }
}

/// A NaN that won would hide every value in its part, and then lose to another part.
#[inline]
fn is_nan(value: &impl PartialOrd) -> bool {
    value.partial_cmp(value).is_none()
}

macro_rules! identities {
    ($type:ty: $($operator:ident = $value:expr),*) => {$(
        impl Identity<$operator> for $type {
            const IDENTITY: Self = $value;
        }
    )*};
    (integers $($type:ty)*) => {$(
        identities!($type: Plus = 0, Multiplies = 1, Minimum = Self::MAX, Maximum = Self::MIN);
        identities!($type: BitAnd = !0, BitOr = 0, BitXor = 0);
    )*};
    (floats $zero:expr, $one:expr; $($type:ty)*) => {$(
        identities!($type: Plus = $zero, Multiplies = $one);
        identities!($type: Minimum = Self::INFINITY, Maximum = Self::NEG_INFINITY);
    )*};
}
identities!(integers i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
identities!(floats 0.0, 1.0; f32 f64);
#[cfg(feature = "half")]
identities!(floats Self::ZERO, Self::ONE; half::f16 half::bf16);
identities!(bool: LogicalAnd = true, LogicalOr = false, BitAnd = true, BitOr = false, BitXor = false);

impl<Op, T: Identity<Op>> Identity<Op> for Wrapping<T> {
    const IDENTITY: Self = Self(T::IDENTITY);
}

#[cfg(feature = "num-complex")]
impl<T: Identity<Plus>> Identity<Plus> for num_complex::Complex<T> {
    const IDENTITY: Self = Self::new(T::IDENTITY, T::IDENTITY);
}

/// Combines whichever of two values exist. With this, nothing needs an identity.
#[inline]
pub(crate) fn merge<T>(operator: impl Operator<T>, a: Option<T>, b: Option<T>) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(operator.apply(a, b)),
        (a, None) => a,
        (None, b) => b,
    }
}
