//! The lengths that a vector may have, and the alignment that each gives it.

use super::Lane;

/// A number of lanes. Code that is generic over a vector's length says `where Lanes<N>: Supported`.
#[derive(Debug)]
pub struct Lanes<const N: usize>;

/// [`Lanes`] of 1, 2, 3, 4, 8 and 16. It is sealed.
#[diagnostic::on_unimplemented(
    message = "a vector has 1, 2, 3, 4, 8 or 16 lanes",
    note = "`Marray` has any length; for a generic one, add `where Lanes<N>: Supported`"
)]
#[allow(private_bounds, reason = "that seals it")]
pub trait Supported: Layout {}

/// [`Lanes`] that [`lo`](super::Vector::lo) and the like divide into two of `H`.
pub trait Halves<const H: usize>: Supported {}

impl Halves<1> for Lanes<2> {}
impl Halves<2> for Lanes<3> {}
impl Halves<2> for Lanes<4> {}
impl Halves<4> for Lanes<8> {}
impl Halves<8> for Lanes<16> {}

#[diagnostic::on_unimplemented(message = "a vector has 1, 2, 3, 4, 8 or 16 lanes")]
pub(super) trait Layout {
    /// As large as the lanes and the spare together, so that a vector has no padding.
    type Alignment<T: Lane>: Alignment;
    /// An array of the `T`s that round the length up to a power of two.
    type Spare<T: Lane>: Copy + Send + Sync + 'static;
}

/// A type that only has an alignment. `repr(align)` takes no generic argument.
pub(crate) trait Alignment: Copy + Send + Sync + 'static {
    type Twice: Alignment;
}

type Twice<A> = <A as Alignment>::Twice;

macro_rules! alignments {
    ($($name:ident($bytes:literal) => $twice:ident,)*) => {$(
        #[derive(Clone, Copy, Debug)]
        #[repr(align($bytes))]
        pub(crate) struct $name;

        impl Alignment for $name {
            type Twice = $twice;
        }
    )*};
}
alignments! {
    Align1(1) => Align2,
    Align2(2) => Align4,
    Align4(4) => Align8,
    Align8(8) => Align16,
    Align16(16) => Align32,
    Align32(32) => Align64,
    Align64(64) => Align128,
    // No vector is larger.
    Align128(128) => Align128,
}

macro_rules! layouts {
    ($($lanes:literal + $spare:literal => $alignment:ty,)*) => {$(
        impl Supported for Lanes<$lanes> {}

        impl Layout for Lanes<$lanes> {
            type Alignment<T: Lane> = $alignment;
            type Spare<T: Lane> = [T; $spare];
        }
    )*};
}
layouts! {
    1 + 0 => T::Width,
    2 + 0 => Twice<T::Width>,
    3 + 1 => Twice<Twice<T::Width>>,
    4 + 0 => Twice<Twice<T::Width>>,
    8 + 0 => Twice<Twice<Twice<T::Width>>>,
    16 + 0 => Twice<Twice<Twice<Twice<T::Width>>>>,
}
