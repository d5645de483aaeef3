//! Builds a vector or a marray from shorter ones.

use std::array;

use super::{Lane, Lanes, Marray, Supported, Vector};

/// What [`Vector::concat`] joins: a scalar, vector or marray of `T`, or a tuple of up to 16 of
/// these. It is sealed.
#[allow(private_bounds, reason = "that seals it, and hides the methods")]
pub trait Parts<T>: Joined<T> {}

impl<T, P: Joined<T>> Parts<T> for P {}

trait Joined<T>: Copy {
    const LANES: usize;

    fn lane(self, at: usize) -> T;
}

#[inline]
pub(super) fn join<T, P: Parts<T>, const N: usize>(parts: P) -> [T; N] {
    const { assert!(P::LANES == N, "the parts have another number of lanes") };
    array::from_fn(|at| parts.lane(at))
}

impl<T: Lane> Joined<T> for T {
    const LANES: usize = 1;

    #[inline]
    fn lane(self, _: usize) -> T {
        self
    }
}

impl Joined<bool> for bool {
    const LANES: usize = 1;

    #[inline]
    fn lane(self, _: usize) -> bool {
        self
    }
}

impl<T: Lane, const N: usize> Joined<T> for Vector<T, N>
where
    Lanes<N>: Supported,
{
    const LANES: usize = N;

    #[inline]
    fn lane(self, at: usize) -> T {
        self[at]
    }
}

impl<T: Copy, const N: usize> Joined<T> for Marray<T, N> {
    const LANES: usize = N;

    #[inline]
    fn lane(self, at: usize) -> T {
        self[at]
    }
}

macro_rules! tuples {
    ($only:ident $value:ident) => {};
    ($First:ident $first:ident, $($Rest:ident $rest:ident),*) => {
        #[allow(unused_parens, reason = "the rest of a pair is not a tuple")]
        impl<T, $First: Joined<T>, $($Rest: Joined<T>),*> Joined<T> for ($First, $($Rest),*) {
            const LANES: usize = $First::LANES $(+ $Rest::LANES)*;

            #[inline]
            fn lane(self, at: usize) -> T {
                let ($first, $($rest),*) = self;
                match at.checked_sub($First::LANES) {
                    None => $first.lane(at),
                    Some(at) => <($($Rest),*) as Joined<T>>::lane(($($rest),*), at),
                }
            }
        }

        tuples!($($Rest $rest),*);
    };
}
tuples!(A a, B b, C c, D d, E e, F f, G g, H h, I i, J j, K k, L l, M m, N n, O o, P p);
