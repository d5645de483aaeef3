//! Gathers a window's rows into strips, each of which costs one driver call.

use std::iter;

use super::device::Abilities;
use super::raw::Strip;
use crate::backend::Address;
use crate::value::properties::Backend;

/// Joins the pieces (source, destination, size) that are evenly spaced, at most `max_pitch` apart.
pub(super) fn strips(
    pieces: impl Iterator<Item = (Address, Address, usize)>,
    max_pitch: usize,
) -> impl Iterator<Item = Strip> {
    let mut pieces = pieces.peekable();
    iter::from_fn(move || {
        let (mut from, mut to, width) = pieces.next()?;
        let mut strip = Strip::row(from, to, width);
        while let Some(&(next_from, next_to, bytes)) = pieces.peek() {
            let pitches = [(next_from, from), (next_to, to)]
                .map(|(next, last)| next.0.addr().wrapping_sub(last.0.addr()));
            let is_even = match strip.rows {
                1 => pitches.iter().all(|pitch| (width..=max_pitch).contains(pitch)),
                _ => pitches == strip.pitches,
            };
            if bytes != width || !is_even {
                break;
            }
            (strip.rows, strip.pitches, from, to) = (strip.rows + 1, pitches, next_from, next_to);
            pieces.next();
        }
        Some(strip)
    })
}

/// The strips that fill these runs (start, size).
pub(super) fn strips_to_fill(
    runs: impl Iterator<Item = (Address, usize)>,
    abilities: &Abilities,
) -> impl Iterator<Item = Strip> {
    // On AMD's, liboffload aborts at a multiple of four bytes that does not start at one, and stages all
    // of any other size on the host. So a run's odd ends are filled apart.
    let odd_bits = if abilities.backend == Backend::Hip { 3 } else { 0 };
    let pieces = runs.flat_map(move |(start, bytes)| {
        let head = (start.0.addr().wrapping_neg() & odd_bits).min(bytes);
        let tail = bytes - ((bytes - head) & odd_bits);
        let piece = |from, to| (from < to).then(|| (start.plus(from), start.plus(from), to - from));
        [piece(0, head), piece(head, tail), piece(tail, bytes)].into_iter().flatten()
    });
    strips(pieces, abilities.max_pitch)
}

#[cfg(test)]
mod tests {
    use std::ptr;

    use super::*;

    /// Each strip's rows and pitches.
    fn joined(pieces: &[(usize, usize, usize)], max_pitch: usize) -> Vec<(usize, [usize; 2])> {
        let at = |address| Address(ptr::without_provenance_mut(address));
        let pieces = pieces.iter().map(|&(from, to, bytes)| (at(from), at(to), bytes));
        strips(pieces, max_pitch).map(|strip| (strip.rows, strip.pitches)).collect()
    }

    #[test]
    fn a_strip_ends_where_the_spacing_or_the_size_changes() {
        let pieces = [(0, 0, 4), (4, 16, 4), (8, 32, 4), (12, 64, 4), (16, 80, 4), (20, 96, 2)];
        assert_eq!(joined(&pieces, 32), [(3, [4, 16]), (2, [4, 16]), (1, [2, 2])]);
    }

    #[test]
    fn rows_that_are_far_apart_or_go_backwards_stay_single() {
        assert_eq!(joined(&[(0, 0, 4), (4, 16, 4)], 15).len(), 2);
        assert_eq!(joined(&[(0, 16, 4), (4, 0, 4)], 1 << 31).len(), 2);
        assert_eq!(joined(&[(0, 0, 4), (0, 16, 4)], 1 << 31).len(), 2);
    }
}
