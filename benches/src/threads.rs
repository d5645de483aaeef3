//! Host loops on every core: the inputs and answers of a run come to many gigabytes.

use std::ops::Range;
use std::thread;

/// The length of each thread's part. It is never so short that starting the thread costs more.
fn part_length(length: usize) -> usize {
    length.div_ceil(cores()).max(1 << 12)
}

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// The results of `work` on consecutive parts of `0..length`, in order.
pub(crate) fn in_parts<R: Send>(length: usize, work: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    let (step, work) = (part_length(length), &work);
    thread::scope(|scope| {
        let start = |first| scope.spawn(move || work(first..length.min(first + step)));
        let threads: Vec<_> = (0..length).step_by(step).map(start).collect();
        threads.into_iter().map(|thread| thread.join().expect("a part panicked")).collect()
    })
}

/// `element` at each position of `0..length`.
pub(crate) fn tabulate<T: bytemuck::Zeroable + Send>(
    length: usize,
    element: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let (step, element) = (part_length(length), &element);
    let mut elements = bytemuck::zeroed_vec(length);
    thread::scope(|scope| {
        for (number, part) in elements.chunks_mut(step).enumerate() {
            let places = part.iter_mut().zip(number * step..);
            scope.spawn(move || places.for_each(|(place, at)| *place = element(at)));
        }
    });
    elements
}
