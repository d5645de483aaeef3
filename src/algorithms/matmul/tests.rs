//! A GPU's kernels, run on the CPU, which `matmul` itself never does.

use super::*;
use crate::random::Philox;
use crate::{Buffer, Device, Event, Queue, cpu_selector};

type Multiply = fn(&Queue, &Window<f32, 2>, &Window<f32, 2>, &Window<f32, 2>) -> Result<Event>;

fn cpu() -> Queue {
    Queue::with_device(&Device::select(cpu_selector).unwrap()).unwrap()
}

/// A window of random numbers, with a border of NaN that would spoil any sum that it got into.
fn bordered(stream: u64, [rows, columns]: [usize; 2]) -> (Buffer<f32, 2>, Window<f32, 2>) {
    /// The host's copy of a buffer is aligned only as its first type is.
    type Run = crate::Vector<f32, 4>;
    let range = [rows + 2, columns.next_multiple_of(4) + 8];
    let runs = Buffer::from(vec![Run::new([f32::NAN; 4]); range[0] * range[1] / 4]);
    let buffer = runs.reinterpret(range).unwrap();
    let window = buffer.slice([1..1 + rows, 4..4 + columns]).unwrap();
    let mut random = Philox::new(1, stream);
    let elements = Vec::from_iter((0..window.len()).map(|_| random.uniform_f32() - 0.5));
    window.copy_from_slice(&elements).unwrap();
    (buffer, window)
}

fn check(multiply: Multiply, [m, k, n]: [usize; 3]) {
    let [(_, a), (_, b), (around, c)] =
        [(0, [m, k]), (1, [k, n]), (2, [m, n])].map(|(stream, range)| bordered(stream, range));
    multiply(&cpu(), &a, &b, &c).unwrap();
    let [a, b, c, around] = [&a, &b, &c, &*around].map(|it| it.to_vec().unwrap());
    for (at, found) in c.into_iter().enumerate() {
        let sum = (0..k).fold(0.0, |sum, i| a[at / n * k + i].mul_add(b[i * n + at % n], sum));
        assert_eq!(found, sum, "element {at} of {m} x {k} x {n}");
    }
    assert_eq!(around.iter().filter(|it| !it.is_nan()).count(), m * n);
}

#[test]
fn small_tiles_cover_every_edge() {
    for sizes in [[1, 1, 1], [64, 16, 64], [65, 15, 63], [3, 49, 129], [130, 32, 2]] {
        check(Small::<f32, 16>::multiply, sizes);
        check(Small::<f32, 8>::multiply, sizes);
    }
}

#[test]
fn large_tiles_cover_every_edge() {
    for sizes in [[1, 1, 1], [128, 8, 128], [129, 7, 127], [5, 25, 130]] {
        check(Large::multiply, sizes);
    }
    for sizes in [[1, 4, 4], [128, 8, 128], [129, 12, 124], [5, 28, 132]] {
        check(LargeAligned::multiply, sizes);
    }
}

#[test]
fn only_whole_aligned_runs_are_loaded_as_such() {
    let (buffer, _) = bordered(0, [8, 8]);
    let part = |columns| buffer.slice([0..4, columns]).unwrap();
    let flat = buffer.reshape(160).unwrap();
    let packed =
        |elements, range| Window::clone(&flat.slice(elements).unwrap().reshape(range).unwrap());
    let (b, c) = (bordered(1, [4, 4]).1, bordered(2, [4, 4]).1);
    let odd_pitch = packed(0..24, [4, 6]).slice([0..4, 0..4]).unwrap();
    for (a, is_aligned) in [
        (part(4..8), true),
        (part(1..5), false),
        (packed(2..18, [4, 4]), false),
        (odd_pitch, false),
    ] {
        assert_eq!(tiled::has_aligned_rows(&a), is_aligned, "{a:?}");
        let outcome = LargeAligned::multiply(&cpu(), &a, &b, &c).unwrap().wait();
        assert_eq!(outcome.is_ok(), is_aligned, "{a:?}");
    }
    assert!(!tiled::has_aligned_rows(&part(4..7)));
}

#[test]
fn large_tiles_are_for_results_that_fill_the_device() {
    let choices = [[1024, 1024], [1536, 1536], [2048, 2048], [4096, 4096], [1 << 20, 64]];
    assert_eq!(choices.map(|it| suits_large_tiles(it, 132)), [false, false, true, true, false]);
}
