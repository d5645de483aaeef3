//! What [`Vector`] and [`Marray`] have in common: array conversions, operators and comparisons.

use std::hash::{Hash, Hasher};
use std::{array, fmt, ops};

use super::{Lane, Lanes, Marray, Parts, Supported, Vector};

/// `$lane` bounds the elements, and `$length` holds the bounds on `N`.
macro_rules! array_like {
    ($name:ident<$lane:ident> where [$($length:tt)*]) => {
        impl<T: $lane, const N: usize> $name<T, N> where $($length)* {
            /// Makes one with `value` in every lane.
            #[inline]
            pub const fn splat(value: T) -> Self {
                Self::new([value; N])
            }

            /// Joins a tuple of scalars, vectors and marrays, as in `concat((xy, 0.0, 1.0))`. It
            /// does not build unless they have `N` lanes in all.
            #[inline]
            pub fn concat(parts: impl Parts<T>) -> Self {
                Self::new(super::concat::join(parts))
            }
        }

        impl<T: $lane + Default, const N: usize> Default for $name<T, N> where $($length)* {
            #[inline]
            fn default() -> Self {
                Self::splat(T::default())
            }
        }

        impl<T: $lane, const N: usize> From<T> for $name<T, N> where $($length)* {
            #[inline]
            fn from(value: T) -> Self {
                Self::splat(value)
            }
        }

        impl<T: $lane, const N: usize> From<[T; N]> for $name<T, N> where $($length)* {
            #[inline]
            fn from(lanes: [T; N]) -> Self {
                Self::new(lanes)
            }
        }

        impl<T: $lane, const N: usize> From<$name<T, N>> for [T; N] where $($length)* {
            #[inline]
            fn from(value: $name<T, N>) -> Self {
                value.lanes
            }
        }

        impl<T: $lane, const N: usize> ops::Deref for $name<T, N> where $($length)* {
            type Target = [T; N];

            #[inline]
            fn deref(&self) -> &[T; N] {
                &self.lanes
            }
        }

        impl<T: $lane, const N: usize> ops::DerefMut for $name<T, N> where $($length)* {
            #[inline]
            fn deref_mut(&mut self) -> &mut [T; N] {
                &mut self.lanes
            }
        }

        impl<T: $lane, const N: usize> IntoIterator for $name<T, N> where $($length)* {
            type Item = T;
            type IntoIter = array::IntoIter<T, N>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.lanes.into_iter()
            }
        }

        impl<T: $lane + PartialEq, const N: usize> PartialEq for $name<T, N> where $($length)* {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.lanes == other.lanes
            }
        }

        impl<T: $lane + PartialEq, const N: usize> PartialEq<[T; N]> for $name<T, N> where $($length)* {
            #[inline]
            fn eq(&self, other: &[T; N]) -> bool {
                self.lanes == *other
            }
        }

        impl<T: $lane + Eq, const N: usize> Eq for $name<T, N> where $($length)* {}

        impl<T: $lane + Hash, const N: usize> Hash for $name<T, N> where $($length)* {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.lanes.hash(state);
            }
        }

        impl<T: $lane + fmt::Debug, const N: usize> fmt::Debug for $name<T, N> where $($length)* {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.lanes.fmt(f)
            }
        }
    };
}
array_like!(Vector<Lane> where [Lanes<N>: Supported]);
array_like!(Marray<Copy> where []);

// These loop where a closure would be shorter, so that an overflow blames the caller's line.
macro_rules! unary {
    ($name:ident<$lane:ident> where [$($length:tt)*] $operator:ident $method:ident) => {
        impl<T: $lane + ops::$operator<Output = T>, const N: usize> ops::$operator for $name<T, N>
        where $($length)*
        {
            type Output = Self;

            #[inline]
            #[track_caller]
            fn $method(mut self) -> Self {
                for lane in &mut self.lanes {
                    *lane = T::$method(*lane);
                }
                self
            }
        }
    };
}
unary!(Vector<Lane> where [Lanes<N>: Supported] Neg neg);
unary!(Vector<Lane> where [Lanes<N>: Supported] Not not);
unary!(Marray<Copy> where [] Neg neg);
unary!(Marray<Copy> where [] Not not);

macro_rules! binary {
    ($scalars:tt $($operator:ident $method:ident $assign:ident $assign_method:ident),*) => {$(
        binary!(@right Vector<Lane> [Lanes<N>: Supported] $operator $method $assign $assign_method);
        binary!(@right Marray<Copy> [] $operator $method $assign $assign_method);
        binary!(@left $scalars $operator $method);
    )*};
    (@right $name:ident<$lane:ident> [$($length:tt)*]
     $operator:ident $method:ident $assign:ident $assign_method:ident) => {
        impl<T: $lane + ops::$operator<Output = T>, const N: usize> ops::$operator for $name<T, N>
        where $($length)*
        {
            type Output = Self;

            #[inline]
            #[track_caller]
            fn $method(mut self, other: Self) -> Self {
                for at in 0..N {
                    self.lanes[at] = T::$method(self.lanes[at], other.lanes[at]);
                }
                self
            }
        }

        impl<T: $lane + ops::$operator<Output = T>, const N: usize> ops::$operator<T> for $name<T, N>
        where $($length)*
        {
            type Output = Self;

            #[inline]
            #[track_caller]
            fn $method(self, other: T) -> Self {
                ops::$operator::$method(self, Self::splat(other))
            }
        }

        impl<T: $lane, const N: usize, Other> ops::$assign<Other> for $name<T, N>
        where Self: ops::$operator<Other, Output = Self>, $($length)*
        {
            #[inline]
            #[track_caller]
            fn $assign_method(&mut self, other: Other) {
                *self = ops::$operator::$method(*self, other);
            }
        }
    };
    // The orphan rule wants an implementation for each scalar on the left.
    (@left [$($(#[$gate:meta])? $scalar:ty),*] $operator:ident $method:ident) => {$(
        binary!(@one $(#[$gate])? $scalar, Vector [Lanes<N>: Supported] $operator $method);
        binary!(@one $(#[$gate])? $scalar, Marray [] $operator $method);
    )*};
    (@one $(#[$gate:meta])? $scalar:ty, $name:ident [$($length:tt)*] $operator:ident $method:ident) => {
        $(#[$gate])?
        #[doc(hidden)]
        impl<const N: usize> ops::$operator<$name<$scalar, N>> for $scalar where $($length)* {
            type Output = $name<$scalar, N>;

            #[inline]
            #[track_caller]
            fn $method(self, other: $name<$scalar, N>) -> Self::Output {
                ops::$operator::$method($name::<$scalar, N>::splat(self), other)
            }
        }
    };
}
binary! {
    [i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64, #[cfg(feature = "half")] half::f16]
    Add add AddAssign add_assign, Sub sub SubAssign sub_assign, Mul mul MulAssign mul_assign,
    Div div DivAssign div_assign, Rem rem RemAssign rem_assign
}
binary! {
    [i8, i16, i32, i64, isize, u8, u16, u32, u64, usize]
    BitAnd bitand BitAndAssign bitand_assign, BitOr bitor BitOrAssign bitor_assign,
    BitXor bitxor BitXorAssign bitxor_assign, Shl shl ShlAssign shl_assign, Shr shr ShrAssign shr_assign
}

macro_rules! comparisons {
    ($name:ident<$lane:ident> where [$($length:tt)*] -> $mask:ty) => {
        /// Comparisons, lane by lane. `other` may be a scalar. With a NaN only `each_ne` holds.
        impl<T: $lane + PartialOrd, const N: usize> $name<T, N> where $($length)* {
            comparisons!(@each $mask: each_eq ==, each_ne !=, each_lt <, each_le <=, each_gt >, each_ge >=);
        }

        /// SYCL's logical operators, for which a lane is true unless it is zero.
        impl<T: $lane + PartialEq + Default, const N: usize> $name<T, N> where $($length)* {
            /// `&&` in each lane.
            #[inline]
            pub fn each_and(self, other: impl Into<Self>) -> $mask {
                self.zip_mask(other.into(), |a, b| a != T::default() && b != T::default())
            }

            /// `||` in each lane.
            #[inline]
            pub fn each_or(self, other: impl Into<Self>) -> $mask {
                self.zip_mask(other.into(), |a, b| a != T::default() || b != T::default())
            }

            /// C++'s `!` in each lane. Rust's `!` is its `~`.
            #[inline]
            pub fn each_not(self) -> $mask {
                self.zip_mask(Self::default(), |a, zero| a == zero)
            }
        }
    };
    (@each $mask:ty: $($method:ident $operator:tt),*) => {$(
        #[doc = concat!("`", stringify!($operator), "` in each lane.")]
        #[inline]
        pub fn $method(self, other: impl Into<Self>) -> $mask {
            self.zip_mask(other.into(), |a: T, b: T| a $operator b)
        }
    )*};
}
comparisons!(Vector<Lane> where [Lanes<N>: Supported] -> Vector<T::Mask, N>);
comparisons!(Marray<Copy> where [] -> Marray<bool, N>);
