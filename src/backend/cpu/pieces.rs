//! How finely a launch is cut for the threads. It depends only on the launch and the device, so that a
//! reduction gives the same bits every run.

use crate::backend::HostCode;

/// Enough pieces that uneven work balances out.
const PIECES_PER_THREAD: usize = 32;
/// Few enough work-items that the other threads soon notice a failure.
const LARGEST_PIECE: usize = 1 << 20;
/// Each piece of a reducing launch keeps a partial result.
const MOST_PIECES: usize = 1 << 16;

/// How many of `units` a piece has. A unit is a group of `group_size`, or else one work-item.
pub(super) fn length(
    units: usize,
    group_size: Option<usize>,
    threads: usize,
    code: Option<&HostCode>,
) -> usize {
    let even =
        (units / (threads * PIECES_PER_THREAD)).clamp(1, LARGEST_PIECE).max(units / MOST_PIECES);
    let Some(code) = code else { return even };
    let length = even.max(code.least_piece / group_size.unwrap_or(1));
    if group_size.is_some() {
        return length;
    }
    // A chunk takes as long with one lane running as with all, but no thread should go without.
    let fair = units.div_ceil(threads);
    let lanes = [code.whole[0], code.ragged].into_iter().find(|lanes| (1..=fair).contains(lanes));
    lanes.map_or(length.max(fair), |lanes| length.next_multiple_of(lanes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_whole_chunks_unless_that_would_leave_a_thread_idle() {
        extern "C" fn entry(_: *const u8, _: *const u8, _: *mut u8, _: *mut u8) {}
        let code = |least_piece| HostCode {
            entry,
            whole: [64, 1],
            ragged: 16,
            least_piece,
            why_scalar: "",
        };
        let of_range = |items, least| length(items, None, 4, Some(&code(least)));
        assert_eq!(
            [1 << 20, 1_000_000, 1000, 100, 8, 1].map(|items| of_range(items, 1)),
            [8192, 7872, 64, 16, 2, 1]
        );
        assert_eq!(of_range(1000, 5000), 5056);
        assert_eq!(length(1000, Some(250), 4, Some(&code(5000))), 20);
        assert_eq!(length(1000, None, 4, None), 7);
    }
}
