//! Exchanges between the lanes of a sub-group.

use std::fmt::Debug;

use super::{Among, Run, check_teams, scramble};
use crate::support::*;

fn check<T: GroupValue + Debug, const D: usize>(
    queue: &Queue,
    steps: &[usize],
    input: fn(usize) -> T,
) -> Outcome {
    for &step in steps {
        let kernel = |x: &Buffer<T>, out: &Buffer<Option<[T; 4]>>| {
            kernel!([step, x = x.read(), out = out.each_mut()] |it: NdItem<D>| {
                let (lanes, value) = (it.sub_group(), x[it.global_linear_id()]);
                *out = Some([
                    shift_group_left(lanes, value, step),
                    shift_group_right(lanes, value, step),
                    permute_group_by_xor(lanes, value, step),
                    select_from_group(lanes, value, step.saturating_add(lanes.local_id()[0] * 7 % 19)),
                ]);
            })
        };
        let expected = |values: &[T]| {
            let result = |me: usize| {
                let chosen = step.checked_add(me * 7 % 19);
                [me.checked_add(step), me.checked_sub(step), Some(me ^ step), chosen]
                    .map(|lane| *lane.and_then(|lane| values.get(lane)).unwrap_or(&values[me]))
            };
            (0..values.len()).map(result).collect()
        };
        check_teams(queue, Among::SubGroup, input, kernel, expected)?;
    }
    Ok(())
}

/// 4.17.3.2-4 (G4): left reads a higher lane, right a lower, and each lane selects its own source.
#[apply(case)]
fn shuffles_read_the_right_lane(queue: &Queue) -> Outcome {
    check::<u64, 1>(queue, &[0, 1, 5, 16, 31], scramble)
}

/// 4.17.3.2-4 (G4): without such a lane a work-item keeps its value, whatever the low bits say.
#[apply(case)]
fn shuffles_past_the_end(queue: &Queue) -> Outcome {
    check::<u64, 1>(queue, &[32, 65, (1 << 32) + 1, usize::MAX], scramble)
}

/// 4.17.3.2-4 (G4): values of any size arrive whole.
#[apply(case)]
fn shuffles_of_each_type(queue: &Queue) -> Outcome {
    check::<[u8; 5], 2>(queue, &[3], |at| {
        std::array::from_fn(|k| (scramble(at) >> (8 * k)) as u8)
    })?;
    check::<bool, 1>(queue, &[3], |at| scramble(at) & 1 == 0)?;
    check::<f32, 1>(queue, &[3], |at| -f32::from_bits(at as u32))?;
    check::<Run, 3>(queue, &[3], Run::of)
}
