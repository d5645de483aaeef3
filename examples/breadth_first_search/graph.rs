//! A random graph, and a serial search of it.

use std::collections::VecDeque;

use sycl::random::Philox;

use crate::progress;

/// The distance of a vertex to which no path is known.
pub(crate) const UNREACHED: u32 = u32::MAX;

/// Compressed rows: vertex `v` is joined to `neighbours[starts[v]..starts[v + 1]]`.
pub(crate) struct Graph {
    pub(crate) starts: Vec<u32>,
    pub(crate) neighbours: Vec<u32>,
}

impl Graph {
    /// Each undirected edge joins two vertices that are drawn at random, so a few are loops or repeats.
    pub(crate) fn random(vertices: usize, edges: u64, seed: u64) -> Self {
        let bar = progress::bar("Making the graph", 2 * edges);
        // An edge depends only on its number, so it is drawn twice instead of being stored.
        let ends = |edge: u64| {
            if edge % 4096 == 4095 {
                bar.inc(4096);
            }
            let mut random = Philox::new(seed, edge);
            [(); 2].map(|()| random.below(vertices as u64) as usize)
        };

        let mut starts = vec![0; vertices + 1];
        for vertex in (0..edges).flat_map(ends) {
            starts[vertex] += 1;
        }
        for vertex in 0..vertices {
            starts[vertex + 1] += starts[vertex];
        }
        // Each row is filled from its end, which leaves its start behind.
        let mut neighbours = vec![0; 2 * edges as usize];
        for (from, to) in (0..edges).map(ends).flat_map(|[a, b]| [(a, b), (b, a)]) {
            starts[from] -= 1;
            neighbours[starts[from] as usize] = to as u32;
        }
        Self { starts, neighbours }
    }

    pub(crate) fn vertices(&self) -> usize {
        self.starts.len() - 1
    }

    /// The textbook search, with a queue.
    pub(crate) fn distances_from(&self, source: usize) -> Vec<u32> {
        let mut distances = vec![UNREACHED; self.vertices()];
        distances[source] = 0;
        let mut waiting = VecDeque::from([source]);
        while let Some(vertex) = waiting.pop_front() {
            for edge in self.starts[vertex]..self.starts[vertex + 1] {
                let neighbour = self.neighbours[edge as usize] as usize;
                if distances[neighbour] == UNREACHED {
                    distances[neighbour] = distances[vertex] + 1;
                    waiting.push_back(neighbour);
                }
            }
        }
        distances
    }
}
