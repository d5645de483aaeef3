//! Breadth-first search of a random graph, with a frontier that work-items append to atomically.

mod graph;
#[path = "../common/program.rs"]
mod program;
#[path = "../common/progress.rs"]
mod progress;
mod search;

use std::process::ExitCode;
use std::time::Instant;

use sycl::prelude::*;

use graph::{Graph, UNREACHED};
use program::{CommandLine, Result};

const HELP: &str = "\
Finds the distances from one vertex of a random graph, and checks them against a serial search.

Usage: breadth_first_search [options]

  --vertices N  [default: 1000000]
  --degree X    The mean number of neighbours [default: 8]
  --source N    The vertex to start from [default: 0]
  --seed N      Which graph to draw [default: 1]

Making the graph takes about 8 x vertices x degree bytes.
";

struct Options {
    vertices: usize,
    edges: usize,
    source: usize,
    seed: u64,
}

fn main() -> ExitCode {
    program::main(HELP, parse, run)
}

fn parse(line: &mut CommandLine) -> Result<Options> {
    // The two limits keep an edge's position within 32 bits.
    let vertices = line.number("--vertices", 1_000_000, 1..=50_000_000)?;
    let degree = line.number("--degree", 8.0, 0.0..=64.0)?;
    Ok(Options {
        vertices,
        edges: (vertices as f64 * degree / 2.0) as usize,
        source: line.number("--source", 0, 0..=vertices - 1)?,
        seed: line.number("--seed", 1, 0..=u64::MAX)?,
    })
}

fn run(Options { vertices, edges, source, seed }: Options) -> Result {
    let queue = Queue::new()?;
    println!("Running on {}", queue.device());
    let graph = Graph::random(vertices, edges, seed);
    let expected = graph.distances_from(source);

    let start = Instant::now();
    let found = search::search(&queue, graph, source)?;
    println!("Searched {vertices} vertices and {edges} edges in {:.1?}", start.elapsed());
    println!("Vertices at each distance: {:?}", found.frontiers);

    if let Some(vertex) = (0..vertices).find(|&at| found.distances[at] != expected[at]) {
        let (found, expected) = (found.distances[vertex], expected[vertex]);
        return Err(format!("vertex {vertex} is at distance {expected}, not {found}").into());
    }
    // A vertex that was appended twice would leave the distances right.
    let reached = expected.iter().filter(|&&distance| distance != UNREACHED).count();
    let appended: usize = found.frontiers.iter().sum();
    if appended != reached {
        return Err(format!("the frontiers held {appended} vertices, not {reached}").into());
    }
    println!("Reached {reached} vertices, once each; every distance agrees with a serial search");
    Ok(())
}
