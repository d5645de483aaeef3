//! Reads and assigns some of a vector's lanes (SYCL 2020, 4.14.2.2).

use super::{Halves, Lane, Lanes, Supported, Vector};

/// Reads or assigns a [`Vector`]'s lanes by name.
///
/// A name is letters from `xyzw`, letters from `rgba`, or `s` and a hexadecimal digit for each lane.
/// A lane that the vector lacks, or one that is assigned twice, does not build.
///
/// ```
/// use sycl::{Int4, swizzle};
///
/// let mut v = Int4::new([1, 2, 3, 4]);
/// assert_eq!(swizzle!(v, zzx), [3, 3, 1]);
/// assert_eq!(swizzle!(v, s32103210), [4, 3, 2, 1, 4, 3, 2, 1]);
/// swizzle!(v, ar = [10, 20]);
/// swizzle!(v, yz *= 3);
/// assert_eq!(v, [20, 6, 9, 10]);
/// ```
#[macro_export]
macro_rules! swizzle {
    ($vector:expr, $name:ident) => {
        $vector.__swizzle::<
            { $crate::__private::parse_swizzle(stringify!($name)).0 },
            { $crate::__private::parse_swizzle(stringify!($name)).1 },
        >()
    };
    ($vector:expr, $name:ident = $value:expr) => {{
        let value = $value;
        $vector.__set_swizzle::<
            { $crate::__private::parse_swizzle(stringify!($name)).0 },
            { $crate::__private::parse_swizzle(stringify!($name)).1 },
        >(value)
    }};
    ($vector:expr, $name:ident $operator:tt $value:expr) => {{
        let (value, vector) = ($value, &mut $vector);
        let mut part = $crate::swizzle!(vector, $name);
        part $operator value;
        $crate::swizzle!(vector, $name = part)
    }};
}

impl<T: Lane, const N: usize> Vector<T, N>
where
    Lanes<N>: Supported,
{
    /// The lanes at `indices`, which may repeat. Panics if one is out of bounds.
    ///
    /// [`swizzle!`](crate::swizzle) checks constant indices when it is compiled.
    #[doc(alias = "shuffle")]
    #[inline]
    #[track_caller]
    pub fn swizzle<const M: usize>(self, indices: [usize; M]) -> Vector<T, M>
    where
        Lanes<M>: Supported,
    {
        let mut picked = Vector::default();
        for at in 0..M {
            picked[at] = self[indices[at]];
        }
        picked
    }

    /// Assigns a vector or a scalar to the lanes at `indices`, in order. Panics if one is out of
    /// bounds.
    #[inline]
    #[track_caller]
    pub fn set_swizzle<const M: usize>(
        &mut self,
        indices: [usize; M],
        value: impl Into<Vector<T, M>>,
    ) where
        Lanes<M>: Supported,
    {
        let value = value.into();
        for at in 0..M {
            self[indices[at]] = value[at];
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn __swizzle<const DIGITS: u64, const M: usize>(self) -> Vector<T, M>
    where
        Lanes<M>: Supported,
    {
        self.swizzle(const { indices(DIGITS, N) })
    }

    #[doc(hidden)]
    #[inline]
    pub fn __set_swizzle<const DIGITS: u64, const M: usize>(
        &mut self,
        value: impl Into<Vector<T, M>>,
    ) where
        Lanes<M>: Supported,
    {
        self.set_swizzle(const { distinct(indices(DIGITS, N)) }, value);
    }
}

macro_rules! named_lanes {
    ($($name:ident $index:literal),*) => {
        /// Single lanes, which do not build if the vector is too short. To assign one, index it.
        impl<T: Lane, const N: usize> Vector<T, N>
        where
            Lanes<N>: Supported,
        {$(
            #[doc = concat!("Lane ", $index, ".")]
            #[inline]
            pub fn $name(self) -> T {
                self.__swizzle::<$index, 1>()[0]
            }
        )*}
    };
}
named_lanes!(x 0, y 1, z 2, w 3);

macro_rules! halves {
    ($($get:ident, $set:ident, $which:literal, |$at:ident| $index:expr;)*) => {
        /// Halves. Three lanes count as four, of which the last reads as zero and is never assigned.
        impl<T: Lane, const N: usize> Vector<T, N>
        where
            Lanes<N>: Supported,
        {$(
            #[doc = concat!("The ", $which, ".")]
            #[inline]
            pub fn $get<const H: usize>(self) -> Vector<T, H>
            where
                Lanes<N>: Halves<H>,
                Lanes<H>: Supported,
            {
                Vector::from_fn(|$at| self.get($index).copied().unwrap_or_default())
            }

            #[doc = concat!("Assigns a vector or a scalar to the ", $which, ".")]
            #[inline]
            pub fn $set<const H: usize>(&mut self, value: impl Into<Vector<T, H>>)
            where
                Lanes<N>: Halves<H>,
                Lanes<H>: Supported,
            {
                let value = value.into();
                for $at in 0..H {
                    if let Some(lane) = self.get_mut($index) {
                        *lane = value[$at];
                    }
                }
            }
        )*}
    };
}
halves! {
    lo, set_lo, "first half", |at| at;
    hi, set_hi, "second half", |at| H + at;
    even, set_even, "lanes with even indices", |at| 2 * at;
    odd, set_odd, "lanes with odd indices", |at| 2 * at + 1;
}

/// The indices that a swizzle's name spells, as hexadecimal digits from the lowest up, and their
/// number. An array could not be a generic argument.
pub const fn parse_swizzle(name: &str) -> (u64, usize) {
    let (alphabet, mut letters): (&[u8], _) = match name.as_bytes() {
        [b's', digits @ ..] => (b"0123456789abcdef", digits),
        letters @ [b'w'..=b'z', ..] => (b"xyzw", letters),
        letters => (b"rgba", letters),
    };
    assert!(letters.len() <= 16, "a swizzle has at most 16 lanes");
    let (mut digits, count) = (0, letters.len());
    while let [rest @ .., letter] = letters {
        let mut index = 0;
        while alphabet[index] != letter.to_ascii_lowercase() {
            index += 1;
            assert!(index < alphabet.len(), "a swizzle is named as `xyzw`, `rgba` or `s01EF` is");
        }
        (digits, letters) = (digits << 4 | index as u64, rest);
    }
    (digits, count)
}

const fn indices<const M: usize>(digits: u64, lanes: usize) -> [usize; M] {
    let (mut indices, mut at) = ([0; M], 0);
    while at < M {
        indices[at] = (digits >> (4 * at) & 15) as usize;
        assert!(indices[at] < lanes, "the vector has no such lane");
        at += 1;
    }
    indices
}

const fn distinct<const M: usize>(indices: [usize; M]) -> [usize; M] {
    let (mut seen, mut at) = (0u16, 0);
    while at < M {
        assert!(seen & 1 << indices[at] == 0, "a lane is assigned twice");
        seen |= 1 << indices[at];
        at += 1;
    }
    indices
}
