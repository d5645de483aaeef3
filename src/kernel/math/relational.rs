//! Relational functions (SYCL 2020, 4.17.10).

use super::{Float, Integer};
use crate::kernel::vector::{Lane, Lanes, Marray, Supported, Vector};

/// What chooses between two `V`s. It is sealed.
///
/// | Condition | Chooses between | A lane holds if |
/// |---|---|---|
/// | `bool` | any two values | it is true |
/// | `Marray<bool, N>` | marrays of that length | it is true |
/// | a [`Vector`] of integers | vectors of that length | its top bit is set |
#[allow(private_bounds, reason = "that seals it, and hides the methods")]
pub trait Condition<V = Self>: Truths<V> {}

trait Truths<V> {
    fn truths(self) -> impl Iterator<Item = bool>;
    fn choose(self, a: V, b: V) -> V;
}

/// `b` where `c` holds, and `a` elsewhere. Mind the order: it is not that of `c ? a : b`.
pub fn select<V>(a: V, b: V, c: impl Condition<V>) -> V {
    c.choose(a, b)
}

/// Whether some lane holds.
pub fn any(condition: impl Condition) -> bool {
    condition.truths().any(|holds| holds)
}

/// Whether every lane holds.
pub fn all(condition: impl Condition) -> bool {
    condition.truths().all(|holds| holds)
}

/// The bits of `b` where `c` has ones, and those of `a` elsewhere. It takes floats too.
pub fn bitselect<T: Lane>(a: T, b: T, c: T) -> T {
    let [a, b, c] = [a, b, c].map(|value| Vector::new([value]).reinterpret::<T::Mask, 1>());
    (a & !c | b & c).reinterpret::<T, 1>().x()
}

/// Whether neither is NaN.
pub fn isordered<T: Float>(x: T, y: T) -> bool {
    x.partial_cmp(&y).is_some()
}

/// Whether either is NaN.
pub fn isunordered<T: Float>(x: T, y: T) -> bool {
    !isordered(x, y)
}

/// `x < y || x > y`. Unlike `!=`, it is false for NaN.
pub fn islessgreater<T: Float>(x: T, y: T) -> bool {
    isordered(x, y) && x != y
}

impl<V> Condition<V> for bool {}

impl<V> Truths<V> for bool {
    #[inline]
    fn truths(self) -> impl Iterator<Item = bool> {
        std::iter::once(self)
    }

    #[inline]
    fn choose(self, a: V, b: V) -> V {
        if self { b } else { a }
    }
}

impl<T: Copy, const N: usize> Condition<Marray<T, N>> for Marray<bool, N> {}

impl<T: Copy, const N: usize> Truths<Marray<T, N>> for Marray<bool, N> {
    #[inline]
    fn truths(self) -> impl Iterator<Item = bool> {
        self.into_iter()
    }

    #[inline]
    fn choose(self, a: Marray<T, N>, b: Marray<T, N>) -> Marray<T, N> {
        Marray::from_fn(|at| self[at].choose(a[at], b[at]))
    }
}

impl<T: Lane, M: Integer, const N: usize> Condition<Vector<T, N>> for Vector<M, N> where
    Lanes<N>: Supported
{
}

impl<T: Lane, M: Integer, const N: usize> Truths<Vector<T, N>> for Vector<M, N>
where
    Lanes<N>: Supported,
{
    #[inline]
    fn truths(self) -> impl Iterator<Item = bool> {
        top_bits(self).into_iter()
    }

    #[inline]
    fn choose(self, a: Vector<T, N>, b: Vector<T, N>) -> Vector<T, N> {
        let holds = top_bits(self);
        Vector::from_fn(|at| holds[at].choose(a[at], b[at]))
    }
}

fn top_bits<M: Integer, const N: usize>(mask: Vector<M, N>) -> [bool; N]
where
    Lanes<N>: Supported,
{
    mask.convert::<M::Mask>().to_array().map(|signed| signed < 0.into())
}
