use sycl::prelude::*;

use super::*;
use crate::job::{Job, Plan};

/// The job's check accepts its output, and refuses one that is cut short or half unwritten.
fn exercise<J: Job>(size: usize, launches: usize) {
    let queue = Queue::builder().in_order().build().unwrap();
    let mut output = J::run(&queue, Plan { size, launches }).unwrap().output;
    J::check(size, &output).unwrap();

    let half = output.len() / 2;
    assert!(J::check(size, &output[half..]).is_err());
    bytemuck::fill_zeroes(&mut output[..half]);
    assert!(J::check(size, &output).is_err());
}

#[test]
fn triad() {
    exercise::<triad::Triad>(1001, 1);
}

#[test]
fn dot() {
    exercise::<dot::Dot>(10_007, 1);
}

#[test]
fn matmul() {
    exercise::<matmul::Matmul>(32, 1);
}

#[test]
fn nbody() {
    exercise::<nbody::NBody>(67, 1);
}

#[test]
fn mandelbrot() {
    exercise::<mandelbrot::Mandelbrot>(50, 1);
}

#[test]
fn launch() {
    exercise::<launch::Launch>(10, 10);
}

#[test]
fn launch_wait() {
    exercise::<launch_wait::LaunchWait>(10, 10);
}
