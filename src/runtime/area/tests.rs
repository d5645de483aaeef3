//! Random views of a buffer, against the sets of bytes that they cover.

use std::array;
use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::runtime::host_memory::HostMemory;

type Set = BTreeSet<usize>;

fn part_of(area: &Area, random: &mut Rng) -> Area {
    let bounds = area.rect.extent().map(|extent| {
        let start = random.usize(0..extent.max(1));
        match random.u8(0..40) {
            0 => start..start,
            1..20 => 0..extent,
            _ => start..start + 1 + random.usize(0..extent.max(1) - start),
        }
    });
    let inner = Rect::new(bounds.clone().map(|it| it.start), bounds.map(|it| it.end));
    area.with_rect(area.rect.clip(&inner))
}

fn elements(rect: &Rect, extent: Axes) -> Set {
    let inside = |at: Axes| (0..3).all(|a| (rect.start[a]..rect.end[a]).contains(&at[a]));
    (0..extent.iter().product()).filter(|&rank| inside(delinearize(rank, extent))).collect()
}

fn bytes(area: &Area) -> Set {
    let Array { offset, extent, element_size: size, .. } = *area.array();
    let firsts = elements(&area.rect, extent).into_iter().map(|rank| offset + rank * size);
    firsts.flat_map(|first| first..first + size).collect()
}

/// A window, which is often on another array that was made of a window.
fn view_of(whole: &Area, random: &mut Rng) -> Area {
    let area = part_of(whole, random);
    let (before, size) = (bytes(&area), [1, 2, 3, 4, 8][random.usize(0..5)]);
    let (element, mut left) = (Layout::from_size_align(size, 1).unwrap(), before.len() / size);
    let mut extent: Axes = array::from_fn(|_| {
        let divisors = (1..=left).filter(|&divisor| left.is_multiple_of(divisor));
        random.choice(Vec::from_iter(divisors)).inspect(|divisor| left /= divisor).unwrap_or(0)
    });
    extent[0] *= left;
    let has_gaps = before.first().zip(before.last()).is_some_and(|(a, b)| b - a >= before.len());
    let view = area.reinterpret(element, extent, 3);
    assert_eq!(view.is_ok(), !has_gaps && before.len().is_multiple_of(size));
    let Ok(view) = view else { return area };
    assert_eq!(bytes(&view), before);
    part_of(&view, random)
}

fn for_pairs_of_views(mut check: impl FnMut(Area, Area)) {
    let random = &mut Rng::with_seed(1);
    for _ in 0..1000 {
        let extent: Axes = array::from_fn(|_| random.usize(1..4));
        let memory = HostMemory::from_vec(vec![0u32; extent.iter().product()]);
        let whole = Area::whole(Storage::new(memory, extent, 3, None));
        check(view_of(&whole, random), view_of(&whole, random));
    }
}

#[test]
fn a_view_is_tracked_as_a_box_around_it_and_discards_no_other_byte() {
    let mut widened = 0;
    for_pairs_of_views(|area, _| {
        let own = bytes(&area);
        let need = Need { area, mode: Mode::Discard, place: Place::Host }.tracked();
        let tracked = bytes(&need.area);
        assert!(tracked.is_superset(&own) && tracked.is_empty() == own.is_empty());
        assert_eq!(need.mode == Mode::Discard, tracked == own);
        widened += usize::from(tracked != own);
    });
    assert!(widened > 100, "{widened}");
}

#[test]
fn the_box_around_bytes_without_gaps_is_the_least() {
    for_pairs_of_views(|area, _| {
        let (own, extent) = (bytes(&area), area.storage.array.extent);
        if own.first().zip(own.last()).is_some_and(|(first, last)| last - first < own.len()) {
            let along = |a: usize| own.iter().map(move |byte| delinearize(byte / 4, extent)[a]);
            let start = array::from_fn(|a| along(a).min().unwrap());
            let end = array::from_fn(|a| along(a).max().unwrap() + 1);
            assert_eq!(area.footprint(), Rect { start, end });
        }
    });
}

#[test]
fn views_that_share_a_byte_overlap_and_those_wholly_before_each_other_do_not() {
    let mut counts = [0; 2];
    for_pairs_of_views(|one, other| {
        let (ours, theirs, overlaps) = (bytes(&one), bytes(&other), one.overlap(&other).is_some());
        assert_eq!(overlaps, other.overlap(&one).is_some());
        if !ours.is_disjoint(&theirs) {
            assert!(overlaps);
            counts[0] += 1;
        } else if one.array() == other.array() || ours.last() < theirs.first() {
            assert!(!overlaps);
            counts[1] += 1;
        }
    });
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}
