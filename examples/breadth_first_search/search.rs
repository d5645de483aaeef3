//! The search on a device: one launch for each distance, and a work-item for each vertex at it.

use sycl::MemoryOrder::Relaxed;
use sycl::prelude::*;

use crate::graph::{Graph, UNREACHED};

/// Gives `distance` to the frontier's new neighbours, and appends them to `next`.
///
/// Relaxed atomics are enough, since nothing reads `next` until the launch has ended.
#[sycl::kernel]
fn expand(
    i: Item,
    (starts, neighbours): (&[u32], &[u32]),
    frontier: &[u32],
    distance: u32,
    distances: Shared<u32>,
    next: Shared<u32>,
    next_length: Shared<u32>,
) {
    let vertex = frontier[i] as usize;
    for &neighbour in &neighbours[starts[vertex] as usize..starts[vertex + 1] as usize] {
        let known = distances.atomic(neighbour as usize);
        // Many work-items may find a vertex, and the exchange picks one. The load is cheaper, and
        // turns most of them away.
        if known.load(Relaxed) == UNREACHED
            && known.compare_exchange(UNREACHED, distance, Relaxed, Relaxed).is_ok()
        {
            next.set(next_length.atomic(0).fetch_add(1, Relaxed) as usize, neighbour);
        }
    }
}

pub(crate) struct Found {
    pub(crate) distances: Vec<u32>,
    /// How many vertices were in the frontier at each distance.
    pub(crate) frontiers: Vec<usize>,
}

pub(crate) fn search(queue: &Queue, graph: Graph, source: usize) -> sycl::Result<Found> {
    let vertices = graph.vertices();
    let (starts, neighbours) = (Buffer::from(graph.starts), Buffer::from(graph.neighbours));
    let distances = Buffer::zeroed(vertices)?;
    let (mut frontier, mut next) = (Buffer::zeroed(vertices)?, Buffer::zeroed(vertices)?);
    let next_length = Buffer::zeroed(1)?;
    queue.fill(&distances, UNREACHED)?;
    queue.fill(&distances.slice(source..=source)?, 0)?;
    queue.fill(&frontier, source as u32)?;

    let mut frontiers = Vec::new();
    let mut length = 1;
    while length > 0 {
        frontiers.push(length);
        queue.fill(&next_length, 0)?;
        let kernel = expand(
            (starts.read(), neighbours.read()),
            frontier.read(),
            frontiers.len() as u32,
            distances.read_write(),
            next.read_write().no_init(),
            next_length.read_write(),
        );
        queue.parallel_for(length, kernel)?;
        // Only this number comes back to the host, to size the next launch.
        length = next_length.host_read()?[0] as usize;
        (frontier, next) = (next, frontier);
    }
    Ok(Found { distances: distances.into_vec()?, frontiers })
}
