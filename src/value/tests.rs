//! The arithmetic of ranges at random sizes up to the largest, against the same in 128 bits.

use std::array;

use fastrand::Rng;

use super::axes::{Axes, checked_volume, delinearize, from_axes, linearize, parts_of, to_axes};
use super::range::{NdRange, Range};
use super::rect::Rect;

const MAX: u128 = usize::MAX as u128;

/// Next to a power of two, or anywhere below one.
fn any_size(random: &mut Rng) -> usize {
    let power = 1 << (random.u32(0..=usize::BITS) >> random.u32(0..3));
    let sizes = if random.bool() { power - 1..=power + 1 } else { 0..=power };
    random.u128(sizes).min(MAX) as usize
}

fn for_any_sizes<const N: usize>(mut check: impl FnMut([Axes; N])) {
    let random = &mut Rng::with_seed(1);
    (0..10_000).for_each(|_| check(array::from_fn(|_| array::from_fn(|_| any_size(random)))));
}

#[test]
fn a_volume_is_exact_or_known_to_overflow() {
    for_any_sizes(|[extent]| {
        let exact = extent.iter().fold(1, |all: u128, &it| all.saturating_mul(it as u128));
        assert_eq!(checked_volume(extent), exact.try_into().ok(), "{extent:?}");
        assert_eq!(Range(extent).checked_size(), exact.try_into().ok(), "{extent:?}");
        assert_eq!(Range(extent).size() as u128, exact.min(MAX), "{extent:?}");
    });
}

#[test]
fn ranks_follow_the_order_of_the_dimensions_as_they_are_written() {
    for_any_sizes(|[extent, one, other]| {
        let Some(volume @ 1..) = checked_volume(extent) else { return };
        let [one, other] = [one, other].map(|at| array::from_fn(|a| at[a] % extent[a]));
        let [rank, other_rank] = [one, other].map(|at| linearize(at, extent));
        assert!(rank < volume && delinearize(rank, extent) == one, "{one:?} in {extent:?}");
        assert_eq!(rank.cmp(&other_rank), from_axes::<3>(one).cmp(&from_axes(other)));
        assert_eq!(to_axes(from_axes::<3>(one), 0), one);
        assert_eq!(to_axes(from_axes::<2>(one), 7), [one[0], one[1], 7]);
    });
}

#[test]
fn groups_cover_a_size_with_the_fewest_or_are_left_to_be_refused() {
    for_any_sizes(|[size, local]| {
        let range = NdRange::covering(size, local);
        for (d, (&size, &local)) in size.iter().zip(&local).enumerate() {
            let (global, groups) = (range.global_range()[d], range.group_range()[d]);
            if local == 0 {
                assert_eq!((global, groups), (size, 0));
                continue;
            }
            let fewest = (size as u128).div_ceil(local as u128);
            assert_eq!(parts_of(size, local) as u128, fewest, "{size} in {local}");
            match usize::try_from(fewest * local as u128) {
                Ok(rounded) => assert_eq!((global, groups as u128), (rounded, fewest)),
                Err(_) => assert!(!global.is_multiple_of(local), "{size} in {local}"),
            }
        }
    });
}

#[test]
fn a_clipped_box_is_the_inner_one_moved_and_cut() {
    for_any_sizes(|[start, end, inner_start, inner_end]| {
        let (outer, inner) = (Rect::new(start, end), Rect::new(inner_start, inner_end));
        let place = |at: Axes| -> Axes {
            array::from_fn(|a| {
                (start[a] as u128 + at[a] as u128).min(outer.end[a] as u128) as usize
            })
        };
        let clipped = outer.clip(&inner);
        assert_eq!(clipped, Rect { start: place(inner.start), end: place(inner.end) });
        assert_eq!(outer.intersection(&clipped), (!clipped.is_empty()).then_some(clipped));
        assert_eq!(outer.is_empty(), (0..3).any(|a| end[a] <= start[a]));
    });
}
