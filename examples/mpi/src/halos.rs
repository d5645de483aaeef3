//! Swaps edge rows with the neighbouring ranks.

use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use sycl::prelude::*;

/// MPI works in the buffer's own memory on the host. Each guard moves one row, and waits only for
/// the launches that use it.
pub(crate) fn exchange(world: &SimpleCommunicator, field: &Window<f32, 2>) -> sycl::Result<()> {
    let ([height, width], rank) = (field.range().into(), world.rank());
    let row = |at: usize| field.slice((at..=at, 1..width - 1))?.reshape(width - 2);
    let mut sides = [(rank - 1, 1, 0), (rank + 1, height - 2, height - 1)];
    // Neighbours turn to each other at the same time, so no wait passes down the whole line.
    if rank % 2 == 0 {
        sides.reverse();
    }
    for (neighbour, edge, halo) in sides {
        if (0..world.size()).contains(&neighbour) {
            let neighbour = world.process_at_rank(neighbour);
            let (edge, mut halo) = (row(edge)?.host_read()?, row(halo)?.host_write_no_init()?);
            send_receive_into(&edge[..], &neighbour, &mut halo[..], &neighbour);
        }
    }
    Ok(())
}
