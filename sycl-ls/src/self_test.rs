//! A kernel that shows whether a device works.
//!
//! It also gives this program images. Without any, the default selector would rank every GPU last
//! here, unlike in the programs that the report is meant to explain.

use serde::Serialize;
use sycl::prelude::*;

const COUNT: u32 = 1000;

#[derive(Serialize)]
#[serde(tag = "result", rename_all = "snake_case")]
pub(crate) enum Verdict {
    Passed,
    Failed { reason: String },
}

pub(crate) fn run(device: &Device) -> Verdict {
    let reason = match squares(device) {
        Ok(squares) => match (0..COUNT).zip(squares).find(|&(n, square)| square != n * n) {
            Some((n, square)) => format!("it computed {n} * {n} as {square}"),
            None => return Verdict::Passed,
        },
        Err(error) => error.to_string(),
    };
    Verdict::Failed { reason }
}

fn squares(device: &Device) -> sycl::Result<Vec<u32>> {
    let numbers = Buffer::from_iter(0..COUNT);
    let square = kernel!([n = numbers.each_mut()] |_i: Item| *n *= *n);
    Queue::with_device(device)?.parallel_for(numbers.range(), square)?;
    numbers.to_vec()
}
