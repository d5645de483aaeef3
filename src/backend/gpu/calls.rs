//! The driver calls that make up an operation, for a queue or for a graph.

use super::device::Gpu;
use super::grids::Grids;
use super::raw::{Call, Called, Direction, Grid, Strip};
use super::strips::{strips, strips_to_fill};
use crate::backend::{Address, Launch, Pattern, Span};
use crate::kernel::abi::LaunchHeader;

/// `header` is that of the first grid.
#[inline]
pub(super) fn launch(
    launch: &mut Launch,
    grids: &Grids,
    header: LaunchHeader,
    mut call: impl FnMut(Call<'_>) -> Called,
) -> Called {
    // A kernel that reduces goes on to the other grids by itself.
    let reduces = launch.kernel.reductions.is_some();
    for grid in 0..if reduces { 1 } else { grids.count() } {
        let first_group = grids.first_group(grid);
        launch.block.header_mut().launch =
            LaunchHeader { grid: grid as u32, first_group, ..header };
        call(Call::Launch(&Grid {
            kernel: launch.handle,
            groups: if reduces { grids.limit } else { grids.groups_from(first_group) },
            group_size: launch.group_size,
            local_bytes: launch.local_bytes,
            block: launch.block.as_ptr(),
            block_size: launch.kernel.block_size,
        }))?;
    }
    Ok(())
}

pub(super) fn copy(
    device: &Gpu,
    from: &Span,
    to: &Span,
    call: &mut dyn FnMut(Call<'_>) -> Called,
) -> Called {
    // Drivers copy from the host to itself only by blocking, but a device reaches pinned memory as
    // its own.
    let direction = match (from.is_pinned, to.is_pinned) {
        (true, _) => Direction::ToDevice,
        (false, true) => Direction::ToHost,
        (false, false) => Direction::WithinDevice,
    };
    strips(from.paired_with(to), device.abilities.max_pitch)
        .try_for_each(|strip| strip.copy_with(|part| call(Call::Copy(part, direction))))
}

/// Drivers fill reliably only with one word, so a longer pattern is written once and doubled.
pub(super) fn fill(
    device: &Gpu,
    to: &Span,
    pattern: &Pattern,
    call: &mut dyn FnMut(Call<'_>) -> Called,
) -> Called {
    let pattern = pattern.bytes();
    // It divides each element's address and every run's size. A reinterpreted array need not start
    // at a multiple of its element's size.
    let word = 1 << (pattern.len() | to.base.0.addr()).trailing_zeros().min(2);
    if pattern.len() == word {
        return strips_to_fill(to.runs(), &device.abilities)
            .try_for_each(|strip| call(Call::Fill(&strip, pattern)));
    }
    // All runs of a box have one size.
    let mut runs = to.runs();
    let Some((first, bytes)) = runs.next() else { return Ok(()) };
    for (at, part) in pattern.chunks(word).enumerate() {
        let to = first.plus(at * word);
        call(Call::Fill(&Strip::row(to, to, word), part))?;
    }
    let mut repeat = |to: Address, bytes| {
        call(Call::Copy(&Strip::row(first, to, bytes), Direction::WithinDevice))
    };
    let mut written = pattern.len();
    while written < bytes {
        repeat(first.plus(written), written.min(bytes - written))?;
        written *= 2;
    }
    runs.try_for_each(|(start, _)| repeat(start, bytes))
}
