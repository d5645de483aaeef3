//! The jobs, with the names, inputs and outputs that they have in the benchmarks.

mod black_scholes;
mod dot;
mod histogram;
mod mandelbrot;
mod matmul;
mod nbody;
mod scan;
mod sort;
mod spmv;
mod stencil;
mod streams;
mod sums;
mod transpose;

use crate::harness::{Job, Reply, Request};

/// The elements in a piece of work, where they are cheap: enough to hide rayon's cost for a piece.
const CHUNK: usize = 1 << 14;

/// Lists the jobs, and exports each as `run_` and its name.
macro_rules! export {
    ($($module:ident::$job:ident),* $(,)?) => {
        /// Each job, by name.
        pub const ALL: &[(&str, Job)] = &[$((stringify!($job), $module::$job)),*];

        $(
            // SAFETY: nothing else in this library, or in a program that links it, has this name.
            #[unsafe(export_name = concat!("run_", stringify!($job)))]
            extern "C" fn $job(request: Request) -> Reply {
                $module::$job(request).into()
            }
        )*
    };
}

export!(
    black_scholes::black_scholes,
    dot::dot,
    histogram::histogram,
    mandelbrot::mandelbrot,
    matmul::matmul,
    nbody::nbody,
    scan::scan,
    sort::sort,
    spmv::spmv,
    stencil::stencil,
    streams::add,
    streams::copy,
    streams::mul,
    streams::triad,
    sums::sub_group_sum,
    sums::tree_sum,
    transpose::transpose,
);
