//! What a work-item costs in a range of awkward shape, against one of round shape.

use sycl::prelude::*;

use super::{in_turns, queue_on, short_rows, time_job};
use crate::Result;
use crate::job::{Entry, Plan};
use crate::report::{Ratio, limit_cell, markdown, ratio_cell};

const PRIME_LIMIT: f64 = 1.2;

/// A job at a prime size, and at a round one nearby.
struct Primes {
    job: &'static str,
    sizes: [usize; 2],
    launches: usize,
    items: fn(usize) -> usize,
}

/// The stencil's range is two shorter than its square, so its sizes are the greater of twin primes.
const PRIMES: [Primes; 4] = [
    Primes { job: "triad", sizes: [33_554_393, 1 << 25], launches: 2, items: |n| n },
    Primes { job: "stencil", sizes: [1021, 1024], launches: 40, items: |n| (n - 2).pow(2) },
    Primes { job: "stencil", sizes: [4093, 4096], launches: 2, items: |n| (n - 2).pow(2) },
    Primes { job: "mandelbrot", sizes: [1009, 1024], launches: 1, items: |n| n * n },
];

struct Comparison {
    job: &'static str,
    /// The awkward one, and then the round one.
    shapes: [String; 2],
    nanoseconds_an_item: [f64; 2],
    limit: Option<f64>,
}

impl Comparison {
    fn ratio(&self) -> Ratio {
        let [awkward, round] = self.nanoseconds_an_item;
        Ratio { value: awkward / round, limit: self.limit }
    }

    fn cells(&self) -> Vec<String> {
        let mut cells = vec![format!("`{}`", self.job)];
        cells.extend(self.shapes.clone());
        cells.extend(self.nanoseconds_an_item.map(|time| format!("{time:.3}")));
        cells.extend([ratio_cell(Some(self.ratio())), limit_cell(self.limit)]);
        cells
    }
}

pub(crate) fn shapes() -> Result<()> {
    let queue = queue_on(&Device::select(cpu_selector)?)?;
    let mut comparisons =
        PRIMES.iter().map(|primes| compare_primes(&queue, primes)).collect::<Result<Vec<_>>>()?;
    comparisons.push(compare_short_rows(&queue)?);

    let heading = ["Job", "Size", "Against", "An item, ns", "Against, ns", "Ratio", "Limit"];
    let mut lines = vec![heading.map(String::from).to_vec()];
    lines.extend(comparisons.iter().map(Comparison::cells));
    print!("{}", markdown(&lines, 3));
    if comparisons.iter().any(|it| it.ratio().missed()) {
        return Err("a prime size missed its limit; the table marks which".into());
    }
    Ok(())
}

fn compare_primes(queue: &Queue, primes: &Primes) -> Result<Comparison> {
    let &Primes { job, sizes, launches, items } = primes;
    let entry = Entry::named(job)?;
    let nanoseconds_an_item = in_turns(sizes, |&size| {
        Ok(1e3 * time_job(entry, queue, Plan { size, launches })? / items(size) as f64)
    })?;
    let shapes = sizes.map(|size| size.to_string());
    Ok(Comparison { job, shapes, nanoseconds_an_item, limit: Some(PRIME_LIMIT) })
}

fn compare_short_rows(queue: &Queue) -> Result<Comparison> {
    use short_rows::{ITEMS, ROW, ROWS, time_in_one_row, time_in_rows};

    let nanoseconds_an_item =
        in_turns([time_in_rows, time_in_one_row], |time| Ok(1e3 * time(queue)? / ITEMS as f64))?;
    let shapes = [format!("{ROWS} × {ROW}"), ITEMS.to_string()];
    Ok(Comparison { job: "short_rows", shapes, nanoseconds_an_item, limit: None })
}
