//! A banded sparse matrix of `size` compressed rows, times a vector: a row for each work-item.
//!
//! The indices come from memory, so their bounds checks cannot be proved away.

use sycl::prelude::*;

use crate::Result;
use crate::check::expect_all;
use crate::inputs::{hash, small, smalls};
use crate::job::{InOpenCl, Job, Outcome, Plan};
use crate::peers::opencl::Program;
use crate::threads::tabulate;
use crate::timing::time;

/// Rows have from 1 to 15 entries, and 8 on average.
fn row_start(row: usize) -> usize {
    if row == 0 { 0 } else { 8 * row + (hash(3, row) >> 29) as usize }
}

/// Within about 1024 of the diagonal, wrapping round.
fn column(entry: usize, size: usize) -> usize {
    (entry / 8 + (hash(4, entry) >> 22) as usize) % size
}

#[sycl::kernel(fma)]
fn multiply(i: Item, starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut f32) {
    let row = i.id()[0];
    let mut sum = 0.0;
    for entry in starts[row] as usize..starts[row + 1] as usize {
        sum += values[entry] * x[columns[entry] as usize];
    }
    *y = sum;
}

pub(super) struct Spmv;

impl Job for Spmv {
    const WORK: &str = "2²³ compressed rows, 2²⁶ entries";
    const WORK_ON_CPU: &str = "2²¹ compressed rows, 2²⁴ entries";
    const ON_GPU: Plan = Plan { size: 1 << 23, launches: 20 };
    const ON_CPU: Plan = Plan { size: 1 << 21, launches: 1 };
    const IN_TESTS: Plan = Plan { size: 1001, launches: 1 };
    type Output = f32;

    fn run(queue: &Queue, Plan { size, launches }: Plan) -> sycl::Result<Outcome<f32>> {
        let entries = row_start(size);
        let starts = Buffer::from(tabulate(size + 1, |row| row_start(row) as u32));
        let columns = Buffer::from(tabulate(entries, |entry| column(entry, size) as u32));
        let (values, x) = (Buffer::from(smalls(1, entries)), Buffer::from(smalls(2, size)));
        let y = Buffer::zeroed(size)?;
        let microseconds = time(queue, launches, |_| {
            let (starts, columns, values) = (starts.read(), columns.read(), values.read());
            queue.parallel_for(size, multiply(starts, columns, values, x.read(), y.each_mut()))
        })?;
        Ok(Outcome { microseconds, output: y.to_vec()? })
    }

    fn check(size: usize, output: &[f32]) -> Result<()> {
        let term = |entry| small(1, entry) * small(2, column(entry, size));
        expect_all(output, size, |row| (row_start(row)..row_start(row + 1)).map(term).sum())
    }
}

impl InOpenCl for Spmv {
    fn in_opencl(cl: &Program, Plan { size, launches }: Plan) -> Result<Outcome<f32>> {
        let entries = row_start(size);
        let starts = cl.uploaded(tabulate(size + 1, |row| row_start(row) as u32))?;
        let columns = cl.uploaded(tabulate(entries, |entry| column(entry, size) as u32))?;
        let (values, x) = (cl.uploaded(smalls(1, entries))?, cl.uploaded(smalls(2, size))?);
        let y = cl.zeroed(size)?;
        let kernel =
            cl.kernel(c"multiply", cl.each(size), &[&starts, &columns, &values, &x, &y])?;
        let microseconds = cl.time(launches, |_| kernel.enqueue())?;
        Ok(Outcome { microseconds, output: cl.read(&y)? })
    }
}
