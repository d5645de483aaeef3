//! Decides whether a launch may use its kernel's tuned image, by interval arithmetic.

use std::mem::MaybeUninit;
use std::ops::Range;

use crate::kernel::abi::{MAX_TERMS, SMALL, Term};
use crate::value::axes::Axes;

/// What premises speak of. The launch has at least one work-item.
pub(super) struct Setting<'a> {
    pub(super) block: &'a [u8],
    /// The addresses of all of each buffer that it uses.
    pub(super) buffers: &'a [Range<usize>],
    pub(super) range: Axes,
    pub(super) group_range: Axes,
    pub(super) group_size: Axes,
}

/// The least and the greatest that a value can be.
type Bounds = [u64; 2];

/// Whether every requirement among `terms` is sure to hold, for every work-item.
pub(super) fn hold(terms: &[Term], setting: &Setting<'_>) -> bool {
    let mut known = [MaybeUninit::<Bounds>::uninit(); MAX_TERMS];
    terms.len() <= MAX_TERMS
        && terms.iter().enumerate().all(|(at, &term)| {
            // SAFETY: each earlier round wrote its own element.
            let earlier = unsafe { known[..at].assume_init_ref() };
            bound(term, earlier, setting).map(|bounds| known[at].write(bounds)).is_some()
        })
}

/// `None` if a requirement may fail.
#[inline]
fn bound(term: Term, earlier: &[Bounds], setting: &Setting<'_>) -> Option<Bounds> {
    let one = |a: u8| earlier.get(usize::from(a)).copied();
    let two = |a: u8, b: u8| Some((one(a)?, one(b)?));
    let wide = |a: u8, b: u8| two(a, b).map(|(a, b)| (a.map(u128::from), b.map(u128::from)));
    let below =
        |extent: Axes, axis: u8| Some([0, extent[usize::from(axis)].checked_sub(1)? as u64]);
    let require = |holds: bool| holds.then_some([0; 2]);
    // Where what is known leaves no value, no work-item gets there, and any bounds will do.
    let capped = |[low, high]: Bounds, most: u64| [low.min(most), high.min(most)];
    let raised = |[low, high]: Bounds, least: u64| [low.max(least), high.max(least)];
    match term {
        Term::Constant(number) => Some([number; 2]),
        Term::Field(offset, bytes) => {
            let field = setting.block.get(offset.into()..)?.get(..bytes.into())?;
            let narrow = || field.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
            Some([field.try_into().map_or_else(|_| narrow(), u64::from_le_bytes); 2])
        }
        Term::Position(axis) => below(setting.range, axis),
        Term::GroupId(axis) => below(setting.group_range, axis),
        Term::LocalId(axis) => below(setting.group_size, axis),

        Term::Add(a, b, bits) => wide(a, b).map(|(a, b)| wrap(a[0] + b[0], a[1] + b[1], bits)),
        Term::Subtract(a, b, bits) => {
            wide(a, b).map(|(a, b)| wrap(a[0] + (1 << 64) - b[1], a[1] + (1 << 64) - b[0], bits))
        }
        Term::Multiply(a, b, bits) => wide(a, b).map(|(a, b)| wrap(a[0] * b[0], a[1] * b[1], bits)),
        Term::Truncate(a, bits) => one(a).map(|a| wrap(a[0].into(), a[1].into(), bits)),
        // A work-item that divides by zero has panicked first.
        Term::Divide(a, b) => two(a, b).map(|(a, b)| [a[0] / b[1].max(1), a[1] / b[0].max(1)]),
        Term::Remainder(a, b) => two(a, b).map(|(a, b)| match b[0].max(1) {
            only if b[0] == b[1] && a[0] / only == a[1] / only => a.map(|end| end % only),
            _ => [0, a[1].min(b[1].saturating_sub(1))],
        }),
        Term::And(a, b) => two(a, b).map(|(a, b)| match a[0] == a[1] && b[0] == b[1] {
            true => [a[0] & b[0]; 2],
            false => [0, a[1].min(b[1])],
        }),
        Term::Minimum(a, b) => two(a, b).map(|(a, b)| [a[0].min(b[0]), a[1].min(b[1])]),
        Term::Maximum(a, b) => two(a, b).map(|(a, b)| [a[0].max(b[0]), a[1].max(b[1])]),
        Term::Either(a, b) => two(a, b).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]),
        Term::Counter(a, b, bits) => two(a, b).map(|(a, b)| {
            let high = a[1].max(b[1].saturating_sub(1));
            // From the upper half of its range, a step could wrap.
            [if high >> (bits - 1) == 0 { a[0] } else { 0 }, high]
        }),

        Term::Below(a, b) => two(a, b).map(|(a, b)| capped(a, b[1].saturating_sub(1))),
        Term::AtMost(a, b) => two(a, b).map(|(a, b)| capped(a, b[1])),
        Term::AtLeast(a, b) => two(a, b).map(|(a, b)| raised(a, b[0])),
        Term::Above(a, b) => two(a, b).map(|(a, b)| raised(a, b[0].saturating_add(1))),
        Term::Except(a, b) => two(a, b).map(|(a @ [low, high], b)| match low < high {
            true if b == [low; 2] => [low + 1, high],
            true if b == [high; 2] => [low, high - 1],
            _ => a,
        }),

        Term::IsBelow(a, b) => two(a, b).and_then(|(a, b)| require(a[1] < b[0])),
        Term::IsAtMost(a, b) => two(a, b).and_then(|(a, b)| require(a[1] <= b[0])),
        Term::Differs(a, b) => two(a, b).and_then(|(a, b)| require(a[1] < b[0] || b[1] < a[0])),
        Term::IsInSmallBuffer(a, shift) => one(a).and_then(|[address, _]| {
            let own = setting.buffers.iter().find(|bytes| bytes.contains(&(address as usize)))?;
            require(own.len() as u64 <= SMALL << shift)
        }),
    }
}

/// The bounds of the low `bits` of the numbers from `low` to `high`.
#[inline]
fn wrap(low: u128, high: u128, bits: u8) -> Bounds {
    let mask = u64::MAX >> (64 - bits);
    let wraps_between = (low ^ high) > u128::from(mask);
    if wraps_between { [0, mask] } else { [low as u64 & mask, high as u64 & mask] }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SETTING: Setting<'_> = Setting {
        block: &[7, 0, 0, 0, 0, 0, 0, 1, 9, 2],
        buffers: &[64..128, 128..129 + SMALL as usize],
        range: [100, 3, 1],
        group_range: [4, 3, 1],
        group_size: [32, 1, 1],
    };

    /// Every interval of 3-bit numbers, and some at the top and the middle of 64 bits.
    fn intervals(bits: u8) -> Vec<Bounds> {
        let starts = if bits == 3 { vec![0] } else { vec![0, (1 << 63) - 2, u64::MAX - 3] };
        let width = if bits == 3 { 8 } else { 4 };
        let from = |start: u64| {
            (0..width).flat_map(move |a| (a..width).map(move |b| [start + a, start + b]))
        };
        starts.into_iter().flat_map(from).collect()
    }

    #[test]
    fn bounds_cover_every_value_and_are_exact_for_single_ones() {
        for bits in [3, 64] {
            let mask = u64::MAX >> (64 - bits);
            // `None` is a pair that no work-item has.
            type Meaning<'a> = &'a dyn Fn(u64, u64) -> Option<u64>;
            let meanings: [(Term, Meaning); 14] = [
                (Term::Add(0, 1, bits), &|a, b| Some(a.wrapping_add(b) & mask)),
                (Term::Subtract(0, 1, bits), &|a, b| Some(a.wrapping_sub(b) & mask)),
                (Term::Multiply(0, 1, bits), &|a, b| Some(a.wrapping_mul(b) & mask)),
                (Term::Truncate(0, 2), &|a, _| Some(a & 3)),
                (Term::Divide(0, 1), &u64::checked_div),
                (Term::Remainder(0, 1), &u64::checked_rem),
                (Term::And(0, 1), &|a, b| Some(a & b)),
                (Term::Minimum(0, 1), &|a, b| Some(a.min(b))),
                (Term::Maximum(0, 1), &|a, b| Some(a.max(b))),
                (Term::Below(0, 1), &|a, b| (a < b).then_some(a)),
                (Term::AtMost(0, 1), &|a, b| (a <= b).then_some(a)),
                (Term::AtLeast(0, 1), &|a, b| (a >= b).then_some(a)),
                (Term::Above(0, 1), &|a, b| (a > b).then_some(a)),
                (Term::Except(0, 1), &|a, b| (a != b).then_some(a)),
            ];
            for (term, meaning) in meanings {
                for_each_pair(bits, |bounds @ [a, b], x, y| {
                    let [low, high] = bound(term, &bounds, &SETTING).unwrap();
                    let Some(value) = meaning(x, y) else { return };
                    assert!(
                        (low..=high).contains(&value),
                        "{term:?} of {x} in {a:?}, {y} in {b:?}"
                    );
                    assert!(low == high || a[0] < a[1] || b[0] < b[1], "{term:?} of {x}, {y}");
                });
            }
        }
    }

    fn for_each_pair(bits: u8, check: impl Fn([Bounds; 2], u64, u64)) {
        for a in intervals(bits) {
            for b in intervals(bits) {
                (a[0]..=a[1]).for_each(|x| (b[0]..=b[1]).for_each(|y| check([a, b], x, y)));
            }
        }
    }

    #[test]
    fn a_counter_covers_every_round_even_if_it_wraps() {
        for_each_pair(3, |bounds, start, end| {
            let [low, high] = bound(Term::Counter(0, 1, 3), &bounds, &SETTING).unwrap();
            for step in 0..4 {
                let next = |&at: &u64| Some((at + step) % 8).filter(|&next| next < end);
                let mut rounds = std::iter::successors(Some(start), next).take(9);
                assert!(rounds.all(|at| (low..=high).contains(&at)), "{bounds:?} by {step}");
            }
        });
    }

    #[test]
    fn a_requirement_holds_exactly_if_every_pair_meets_it() {
        type Meaning = fn(&u64, &u64) -> bool;
        let meanings: [(Term, Meaning); 3] = [
            (Term::IsBelow(0, 1), u64::lt),
            (Term::IsAtMost(0, 1), u64::le),
            (Term::Differs(0, 1), u64::ne),
        ];
        for (term, meaning) in meanings {
            for_each_pair(3, |bounds @ [a, b], _, _| {
                let always = (a[0]..=a[1]).all(|x| (b[0]..=b[1]).all(|y| meaning(&x, &y)));
                assert_eq!(bound(term, &bounds, &SETTING).is_some(), always, "{term:?} {bounds:?}");
            });
        }
    }

    #[test]
    fn a_pointer_must_lead_into_a_small_buffer() {
        let holds = |(address, shift)| {
            hold(&[Term::Constant(address), Term::IsInSmallBuffer(0, shift)], &SETTING)
        };
        let cases = [(63, 0), (64, 0), (127, 0), (128, 0), (128, 1)];
        assert_eq!(cases.map(holds), [false, true, true, false, true]);
    }

    #[test]
    fn leaves_come_from_the_launch() {
        for (term, expected) in [
            (Term::Field(0, 8), Some([1 << 56 | 7; 2])),
            (Term::Field(8, 2), Some([0x209; 2])),
            (Term::Field(8, 4), None),
            (Term::Position(0), Some([0, 99])),
            (Term::GroupId(1), Some([0, 2])),
            (Term::LocalId(0), Some([0, 31])),
        ] {
            assert_eq!(bound(term, &[], &SETTING), expected, "{term:?}");
        }
        let is_below = |end| [Term::Position(0), Term::Constant(end), Term::IsBelow(0, 1)];
        assert_eq!([99, 100].map(|end| hold(&is_below(end), &SETTING)), [false, true]);
    }
}
