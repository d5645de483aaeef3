//! What the work-items of a group or a sub-group do together (4.17.2, 4.17.3).

mod control_flow;
mod failures;
mod folds;
mod joint;
mod shuffles;
mod votes;

use std::array;
use std::fmt::Debug;

pub(super) use self::failures::panicked_at;
use super::sub_group::usual_width;
use crate::support::*;

/// A padded value whose [`Join`] notices any change in the order of its parts.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Pod)]
#[repr(C)]
struct Run {
    first: u8,
    /// The sum of a term for each pair of neighbours.
    seams: u64,
    last: u8,
    len: u16,
}

impl Run {
    fn of(at: usize) -> Self {
        let digit = scramble(at) as u8;
        Self { first: digit, seams: 1 << 33, last: digit, len: 1 }
    }
}

/// Associative, and not commutative.
#[derive(Clone, Copy, Default)]
struct Join;

impl Operator<Run> for Join {
    fn apply(self, a: Run, b: Run) -> Run {
        if a.len == 0 || b.len == 0 {
            return if a.len == 0 { b } else { a };
        }
        let seam = u64::from(a.last) * (u64::from(b.first) + 3);
        Run { first: a.first, seams: a.seams + seam + b.seams, last: b.last, len: a.len + b.len }
    }
}

impl Identity<Join> for Run {
    const IDENTITY: Self = Self { first: 0, seams: 0, last: 0, len: 0 };
}

/// Forty bits with no pattern.
fn scramble(at: usize) -> u64 {
    let product = (at as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (product ^ product >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 24
}

/// Groups of 1, 31, 32, 33, 100 and about `largest`. They are stacked along the first dimension, so
/// that each has consecutive global linear ids.
fn launches<const D: usize>(largest: usize) -> impl Iterator<Item = NdRange<D>> {
    let shapes = [[1, 1, 1], [1, 31, 1], [2, 4, 4], [3, 1, 11], [4, 5, 5], [2, largest / 64, 32]];
    shapes.into_iter().map(|shape| {
        let (merged, rest) = shape.split_at(4 - D);
        let local: [usize; D] =
            array::from_fn(|d| if d == 0 { merged.iter().product() } else { rest[d - 1] });
        let mut global = local;
        global[0] *= if local.iter().product::<usize>() > 100 { 1 } else { 2 };
        NdRange::new(global, local)
    })
}

/// Which work-items cooperate.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
enum Among {
    Group,
    SubGroup,
}

const BOTH: [Among; 2] = [Among::Group, Among::SubGroup];

/// Runs `kernel` in groups of every shape. `expected` turns the inputs of the work-items that
/// cooperate into their results.
fn check_teams<T: DeviceCopy, R: DeviceCopy + Debug, K, const D: usize>(
    queue: &Queue,
    among: Among,
    input: impl Fn(usize) -> T,
    kernel: impl Fn(&Buffer<T>, &Buffer<Option<R>>) -> K,
    expected: impl Fn(&[T]) -> Vec<R>,
) -> Outcome
where
    K: Kernel<Space = NdRange<D>>,
{
    let sample = kernel(&filled([1], input(0)), &filled([1], None));
    let width = usual_width(queue)?;
    for launch in launches::<D>(queue.device().max_work_group_size(&sample)?) {
        let (count, size) = (launch.global_range().size(), launch.local_range().size());
        let (values, out) = (Vec::from_iter((0..count).map(&input)), filled([count], None));
        queue.parallel_for(launch, kernel(&Buffer::from(values.clone()), &out))?;
        let team = if among == Among::Group { size } else { width };
        let teams = values.chunks(size).flat_map(|group| group.chunks(team));
        // As text, the two zeros differ.
        let text = |result: Option<R>| format!("{result:?}");
        assert_same(
            &Vec::from_iter(out.to_vec()?.into_iter().map(text)),
            &Vec::from_iter(teams.flat_map(&expected).map(Some).map(text)),
            &format!("{among:?} in {launch:?}: "),
        );
    }
    Ok(())
}
