//! What a job is, and how its two versions are compared.

use std::fmt::Debug;

use sycl::prelude::*;

use crate::Result;
use crate::peer::Peer;

/// How much work to time.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    /// The job's own measure of its problem.
    pub(crate) size: usize,
    /// The launches in a batch.
    pub(crate) launches: usize,
}

/// What either version of a job reports.
pub(crate) struct Outcome<T> {
    pub(crate) microseconds: f64,
    pub(crate) output: Vec<T>,
}

pub(crate) trait Job {
    /// Also the name of its `.cu` file, and of the function there that runs it.
    const NAME: &str;
    const CUDA_SOURCE: &str;
    const ON_GPU: Plan;
    const ON_CPU: Plan;
    type Output: bytemuck::Pod;

    fn run(queue: &Queue, plan: Plan) -> sycl::Result<Outcome<Self::Output>>;

    /// Judges either version's output by an answer that shares no code with a kernel.
    fn check(size: usize, output: &[Self::Output]) -> Result<()>;
}

/// A [`Job`] without its type.
pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) cuda_source: &'static str,
    pub(crate) compare: fn(&Queue, Option<&Peer>) -> Result<Row>,
}

impl Entry {
    pub(crate) const fn of<J: Job>() -> Self {
        Self { name: J::NAME, cuda_source: J::CUDA_SOURCE, compare: compare::<J> }
    }
}

/// A job's times, in microseconds a launch.
pub(crate) struct Row {
    pub(crate) size: usize,
    pub(crate) ours: f64,
    pub(crate) theirs: Option<f64>,
}

fn compare<J: Job>(queue: &Queue, peer: Option<&Peer>) -> Result<Row> {
    let plan = if queue.device().is_gpu() { J::ON_GPU } else { J::ON_CPU };
    let checked = |side: &str, outcome: Outcome<J::Output>| -> Result<f64> {
        J::check(plan.size, &outcome.output)
            .map_err(|error| format!("the {side} result is wrong: {error}"))?;
        Ok(outcome.microseconds)
    };
    let ours = checked("Rust", J::run(queue, plan)?)?;
    let theirs = peer.map(|peer| checked("CUDA", peer.run(J::NAME, plan)?)).transpose()?;
    Ok(Row { size: plan.size, ours, theirs })
}

/// Requires `length` elements, and that those at `positions` are as `expected`.
pub(crate) fn expect_elements<T: Debug + PartialEq>(
    output: &[T],
    length: usize,
    mut positions: impl Iterator<Item = usize>,
    expected: impl Fn(usize) -> T,
) -> Result<()> {
    expect_length(output, length)?;
    match positions.find(|&at| output[at] != expected(at)) {
        Some(at) => Err(format!("element {at} is {:?}, not {:?}", output[at], expected(at)).into()),
        None => Ok(()),
    }
}

pub(crate) fn expect_length<T>(output: &[T], length: usize) -> Result<()> {
    if output.len() != length {
        return Err(format!("it has {} elements, not {length}", output.len()).into());
    }
    Ok(())
}
