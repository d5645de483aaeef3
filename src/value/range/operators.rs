//! The element-wise operators of ids and ranges (SYCL 2020, 4.9.1.1 and 4.9.1.3).

use std::ops;

use super::{Id, Range};

/// What may stand on an operator's right.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not combine with an id or a range of {D} dimensions",
    note = "an `Id`, a `Range`, an array of `usize` and a `usize` do"
)]
pub trait Operand<const D: usize> {
    fn dimensions(self) -> [usize; D];
}

impl<const D: usize> Operand<D> for usize {
    #[inline]
    fn dimensions(self) -> [usize; D] {
        [self; D]
    }
}

impl<const D: usize> Operand<D> for [usize; D] {
    #[inline]
    fn dimensions(self) -> [usize; D] {
        self
    }
}

macro_rules! operators {
    ($($name:ident),*) => {$(
        impl<const D: usize> Operand<D> for $name<D> {
            #[inline]
            fn dimensions(self) -> [usize; D] {
                self.0
            }
        }

        operators! {
            @binary $name:
            Add add AddAssign add_assign, Sub sub SubAssign sub_assign, Mul mul MulAssign mul_assign,
            Div div DivAssign div_assign, Rem rem RemAssign rem_assign,
            Shl shl ShlAssign shl_assign, Shr shr ShrAssign shr_assign,
            BitAnd bitand BitAndAssign bitand_assign, BitOr bitor BitOrAssign bitor_assign,
            BitXor bitxor BitXorAssign bitxor_assign
        }

        operators! {
            @tests $name, |a, b|
            each_eq "==" a == b, each_ne "!=" a != b, each_lt "<" a < b, each_le "<=" a <= b,
            each_gt ">" a > b, each_ge ">=" a >= b,
            each_and "&&" a != 0 && b != 0, each_or "||" a != 0 || b != 0
        }
    )*};
    (@binary $name:ident: $($operator:ident $method:ident $assign:ident $assign_method:ident),*) => {$(
        impl<const D: usize, Other: Operand<D>> ops::$assign<Other> for $name<D> {
            #[inline]
            #[track_caller]
            fn $assign_method(&mut self, other: Other) {
                let other = other.dimensions();
                // With a closure, an overflow would not blame the caller's line.
                for d in 0..D {
                    ops::$assign::$assign_method(&mut self.0[d], other[d]);
                }
            }
        }

        impl<const D: usize, Other: Operand<D>> ops::$operator<Other> for $name<D> {
            type Output = Self;

            #[inline]
            #[track_caller]
            fn $method(mut self, other: Other) -> Self {
                ops::$assign::$assign_method(&mut self, other);
                self
            }
        }

        impl<const D: usize> ops::$operator<$name<D>> for usize {
            type Output = $name<D>;

            #[inline]
            #[track_caller]
            fn $method(self, other: $name<D>) -> $name<D> {
                ops::$operator::$method($name([self; D]), other)
            }
        }
    )*};
    (@tests $name:ident, |$a:ident, $b:ident| $($method:ident $symbol:literal $test:expr),*) => {
        impl<const D: usize> $name<D> {$(
            #[doc = concat!("1 in each dimension where `", $symbol, "` holds, and 0 in the others.")]
            #[inline]
            pub fn $method(mut self, other: impl Operand<D>) -> Self {
                let other = other.dimensions();
                for d in 0..D {
                    let ($a, $b) = (self.0[d], other[d]);
                    self.0[d] = usize::from($test);
                }
                self
            }
        )*}
    };
}
operators!(Range, Id);
