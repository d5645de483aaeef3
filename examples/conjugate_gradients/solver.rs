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
    /// How far to move along the direction.
    alpha: f64,
    /// How much of the old direction the next one keeps.
    beta: f64,
}

/// Once it has stopped, both factors are zero, so the rest of the batch leaves `x` as it is.
impl State {
    fn aim(&mut self, p_dot_q: f64) {
        if self.status == Status::Running && p_dot_q <= 0.0 {
            self.status = Status::Indefinite;
        }
        self.alpha = if self.status == Status::Running { self.r_dot_z / p_dot_q } else { 0.0 };
        self.beta = 0.0;
    }

    fn judge(&mut self, r_dot_r: f64, r_dot_z: f64, goal: f64, most_iterations: u32) {
        if self.status != Status::Running {
            return;
        }
        self.iterations += 1;
        if r_dot_r <= goal {
            self.status = Status::Converged;
        } else if self.iterations == most_iterations {
            self.status = Status::Exhausted;
        } else {
            self.beta = r_dot_z / self.r_dot_z;
        }
        (self.r_dot_r, self.r_dot_z) = (r_dot_r, r_dot_z);
    }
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

#[sycl::kernel(fma)]
fn step(
    i: Item,
    state: &[State],
    inverse_diagonal: &[f64],
    [p, q]: [&[f64]; 2],
    x: &mut f64,
    r: &mut f64,
    [r_dot_r, r_dot_z]: [&mut Sum; 2],
) {
    let alpha = state[0].alpha;
    (*x, *r) = (*x + alpha * p[i], *r - alpha * q[i]);
    *r_dot_r += *r * *r;
    *r_dot_z += *r * *r * inverse_diagonal[i];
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
    let (status, r_dot_r) = (Status::Running, b_dot_b);
    let mut now = State { status, iterations: 0, r_dot_r, r_dot_z, alpha: 0.0, beta: 0.0 };

    let inverse_diagonal = Buffer::from_iter(a.diagonal.iter().map(|diagonal| 1.0 / diagonal));
    let zeros = Buffer::<f64>::zeroed;
    let (x, r, p, q) = (zeros(rows)?, Buffer::from(b), zeros(rows)?, zeros(rows)?);
    let (p_dot_q, r_dot_r, r_dot_z) = (zeros(1)?, zeros(1)?, zeros(1)?);
    let state = Buffer::from([now]);
    let sum_into = |result| reduction(result, Plus).initialize_to_identity();

    let batch = queue.record(|recorder| {
        let (inverses, sum) = (inverse_diagonal.read(), sum_into(&p_dot_q));
        let turn = turn(state.read(), inverses.clone(), r.read(), p.each_mut());
        let (starts, columns, values) = (a.starts.read(), a.columns.read(), a.values.read());
        let multiply = multiply(starts, columns, values, p.read(), q.each_mut(), sum);
        let aim =
            kernel!([p_dot_q = p_dot_q.read(), state = state.each_mut()] || state.aim(p_dot_q[0]));
        let sums = [sum_into(&r_dot_r), sum_into(&r_dot_z)];
        let step =
            step(state.read(), inverses, [p.read(), q.read()], x.each_mut(), r.each_mut(), sums);
        let judge = kernel!(
            [
                goal,
                most = limits.iterations,
                r_dot_r = r_dot_r.read(),
                r_dot_z = r_dot_z.read(),
                state = state.each_mut(),
            ] || state.judge(r_dot_r[0], r_dot_z[0], goal, most)
        );
        for _ in 0..BATCH {
            recorder.parallel_for(rows, &turn)?;
            recorder.parallel_for(rows, &multiply)?;
            recorder.single_task(&aim)?;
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
                "the matrix is not positive definite: after {iterations} iterations, p·Ap <= 0; \
                 it needs another method, such as MINRES"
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
