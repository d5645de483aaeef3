//! Hestenes and Stiefel's conjugate gradients, preconditioned by the diagonal.
//!
//! In the usual letters, `x` is the solution, `r` its residual, `z` that divided by the diagonal, `p`
//! the direction of search and `q` is `A p`. The scalars stay on the device, which also decides when
//! to stop, so the host waits only once for each batch of iterations.

use std::iter::zip;

use sycl::prelude::*;

use crate::matrix::Matrix;
use crate::program::Result;
use crate::progress;

const BATCH: usize = 25;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) tolerance: f64,
    pub(crate) iterations: u32,
}

#[derive(Clone, Copy, PartialEq, DeviceCopy)]
enum Status {
    Running,
    Converged,
    Indefinite,
    Exhausted,
}

#[derive(Clone, Copy, DeviceCopy)]
struct State {
    status: Status,
    iterations: u32,
    r_dot_r: f64,
    r_dot_z: f64,
    /// How much of the old direction the next one keeps.
    beta: f64,
}

type Sum = Reducer<f64, Plus>;

#[sycl::kernel(fma)]
fn turn(i: Item, state: &[State], inverse_diagonal: &[f64], r: &[f64], p: &mut f64) {
    *p = inverse_diagonal[i] * r[i] + state[0].beta * *p;
}

#[sycl::kernel(fma)]
fn multiply(
    i: Item,
    starts: &[u32],
    columns: &[u32],
    values: &[f64],
    p: &[f64],
    q: &mut f64,
    p_dot_q: &mut Sum,
) {
    let row = i.id()[0];
    let entries = starts[row] as usize..starts[row + 1] as usize;
    let products = zip(&values[entries.clone()], &columns[entries]);
    *q = products.fold(0.0, |sum, (value, &column)| sum + value * p[column as usize]);
    *p_dot_q += p[row] * *q;
}

/// Returns `x` and the number of iterations.
pub(crate) fn solve(
    queue: &Queue,
    a: &Matrix,
    b: &[f64],
    limits: Limits,
) -> Result<(Vec<f64>, u32)> {
    let rows = a.rows();
    let b_dot_b: f64 = b.iter().map(|b| b * b).sum();
    let goal = b_dot_b * limits.tolerance * limits.tolerance;
    if !goal.is_normal() {
        Err(format!("|b|² is {b_dot_b:e}: the matrix is singular, or needs scaling towards 1"))?;
    }
    let r_dot_z = zip(b, &a.diagonal).map(|(b, diagonal)| b * b / diagonal).sum();
    let mut now =
        State { status: Status::Running, iterations: 0, r_dot_r: b_dot_b, r_dot_z, beta: 0.0 };

    let (starts, columns) = (Buffer::from(&a.starts[..]), Buffer::from(&a.columns[..]));
    let values = Buffer::from(&a.values[..]);
    let inverse_diagonal = Buffer::from_iter(a.diagonal.iter().map(|diagonal| 1.0 / diagonal));
    let zeros = Buffer::<f64>::zeroed;
    let (x, r, p, q) = (zeros(rows)?, Buffer::from(b), zeros(rows)?, zeros(rows)?);
    let (p_dot_q, r_dot_r, r_dot_z) = (zeros(1)?, zeros(1)?, zeros(1)?);
    let state = Buffer::from([now]);
    let sum_into = |result| reduction(result, Plus).initialize_to_identity();

    let step = kernel!(#[fma] [
        state = state.read(),
        p_dot_q = p_dot_q.read(),
        inverse_diagonal = inverse_diagonal.read(),
        p = p.read(),
        q = q.read(),
        x = x.each_mut(),
        r = r.each_mut(),
        r_dot_r = sum_into(&r_dot_r),
        r_dot_z = sum_into(&r_dot_z),
    ] |i: Item| {
        // The iterations that are left in the last batch change nothing.
        let is_running = state[0].status == Status::Running;
        let alpha = if is_running { state[0].r_dot_z / p_dot_q[0] } else { 0.0 };
        *x += alpha * p[i];
        *r -= alpha * q[i];
        *r_dot_r += *r * *r;
        *r_dot_z += *r * *r * inverse_diagonal[i];
    });
    let judge = kernel!(
        [
            goal,
            most = limits.iterations,
            p_dot_q = p_dot_q.read(),
            r_dot_r = r_dot_r.read(),
            r_dot_z = r_dot_z.read(),
            state = state.each_mut(),
        ] || {
            if state.status != Status::Running {
                return;
            }
            let iterations = state.iterations + 1;
            let (status, beta) = match () {
                () if p_dot_q[0] <= 0.0 => (Status::Indefinite, 0.0),
                () if r_dot_r[0] <= goal => (Status::Converged, 0.0),
                () if iterations == most => (Status::Exhausted, 0.0),
                () => (Status::Running, r_dot_z[0] / state.r_dot_z),
            };
            *state = State { status, iterations, r_dot_r: r_dot_r[0], r_dot_z: r_dot_z[0], beta };
        }
    );
    let batch = queue.record(|recorder| {
        for _ in 0..BATCH {
            recorder.parallel_for(
                rows,
                turn(state.read(), inverse_diagonal.read(), r.read(), p.each_mut()),
            )?;
            let (starts, columns, values) = (starts.read(), columns.read(), values.read());
            recorder.parallel_for(
                rows,
                multiply(starts, columns, values, p.read(), q.each_mut(), sum_into(&p_dot_q)),
            )?;
            recorder.parallel_for(rows, &step)?;
            recorder.single_task(&judge)?;
        }
        Ok(())
    })?;

    let bar = progress::bar("Solving", 100);
    loop {
        let (residual, iterations) = ((now.r_dot_r / b_dot_b).sqrt(), now.iterations);
        match now.status {
            Status::Running => bar.set_position((100.0 * residual.log(limits.tolerance)) as u64),
            Status::Converged => return Ok((x.into_vec()?, iterations)),
            Status::Indefinite => Err(format!(
                "the matrix is not positive definite: iteration {iterations} found a p with \
                 p·Ap <= 0; it needs another method, such as MINRES"
            ))?,
            Status::Exhausted => Err(format!(
                "no convergence in {iterations} iterations: the residual is {residual:.3e}, above \
                 {:e}; raise --iterations or --tolerance",
                limits.tolerance
            ))?,
        }
        queue.replay(&batch)?;
        now = state.host_read()?[0];
    }
}
