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
    pub(crate) fn random(vertices: usize, edges: usize, seed: u64) -> Self {
        let mut random = Philox::new(seed, 0);
        let mut vertex = || random.below(vertices as u64) as u32;
        let edges = Vec::from_iter(counted("Drawing edges", edges).map(|_| [vertex(), vertex()]));
        let ends = edges.as_flattened();

        let mut starts = vec![0; vertices + 1];
        for end in counted("Counting neighbours", ends.len()) {
            starts[ends[end] as usize] += 1;
        }
        for vertex in 0..vertices {
            starts[vertex + 1] += starts[vertex];
        }
        // Each row is filled from the back, which leaves its start behind.
        let mut neighbours = vec![0; ends.len()];
        for end in counted("Listing neighbours", ends.len()) {
            let (from, to) = (ends[end] as usize, ends[end ^ 1]);
            starts[from] -= 1;
            neighbours[starts[from] as usize] = to;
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

/// `0..length`, with a bar that moves too seldom to slow the loop.
fn counted(label: &'static str, length: usize) -> impl Iterator<Item = usize> {
    let bar = progress::bar(label, length as u64);
    (0..length).inspect(move |&at| {
        if at.is_multiple_of(1 << 16) {
            bar.set_position(at as u64);
        }
    })
}
