//! `sycl::algorithms`, against plain loops on the host. Each instance of an algorithm is several
//! kernels, so the tests share a few through the functions here.

mod commands;
mod failures;
mod scans;
mod sorts;

use sycl::DeviceFn;
use sycl::algorithms::*;

use crate::support::*;

/// Lengths on both sides of each of `edges`, and the shortest.
fn lengths_around(edges: &[usize]) -> impl Iterator<Item = usize> {
    [0, 1, 2].into_iter().chain(edges.iter().flat_map(|&edge| edge - 1..=edge + 1))
}

/// `on_cpu` or `on_gpu`. The CPU runs these tests unoptimised, and has tiles of its own.
fn by_device<T>(queue: &Queue, on_cpu: T, on_gpu: T) -> T {
    if queue.device().is_cpu() { on_cpu } else { on_gpu }
}

fn random(length: usize) -> Vec<u32> {
    let mut generator = fastrand::Rng::with_seed(length as u64);
    (0..length).map(|_| generator.u32(..)).collect()
}

/// A window at an odd offset, between elements that must not change.
struct Fenced<T> {
    whole: Buffer<T>,
    window: Window<T>,
    fence: T,
}

impl<T: DeviceCopy + PartialEq + std::fmt::Debug> Fenced<T> {
    fn new(elements: &[T], fence: T) -> sycl::Result<Self> {
        let whole = Buffer::from([&[fence; 3], elements, &[fence; 2]].concat());
        Ok(Self { window: whole.slice(3..3 + elements.len())?, whole, fence })
    }

    #[track_caller]
    fn expect(&self, elements: &[T]) -> Outcome {
        let expected = [&[self.fence; 3], elements, &[self.fence; 2]].concat();
        assert_same(&self.whole.to_vec()?, &expected, &format!("of {}, ", elements.len()));
        Ok(())
    }
}

/// The closures below panic at it.
const POISON: u32 = 0xdead_beef;

fn remainders(queue: &Queue, from: &Window<u32>, to: &Window<u32>) -> sycl::Result<Event> {
    transform(queue, from, to, device_fn!([] |x: u32| x % 1000))
}

fn differences(queue: &Queue, [a, b, to]: [&Window<u32>; 3]) -> sycl::Result<Event> {
    zip_transform(queue, a, b, to, device_fn!([] |a: u32, b: u32| a.wrapping_sub(b)))
}

fn sum_from_5(queue: &Queue, x: &Window<u32>, sum: &Window<u64>) -> sycl::Result<Event> {
    let widen = device_fn!([] |x: u32| {
        assert!(x != POISON, "poisoned");
        u64::from(x)
    });
    transform_reduce(queue, x, sum, 5, Plus, widen)
}

fn copy_below(
    queue: &Queue,
    limit: u64,
    [from, to]: [&Window<u32>; 2],
    count: &Window<usize>,
) -> sycl::Result<Event> {
    let is_below = device_fn!([limit] |x: u32| {
        assert!(x != POISON, "poisoned");
        u64::from(x) < limit
    });
    copy_if(queue, from, to, count, is_below)
}

fn count_remainders<E: Executor>(
    executor: &E,
    divisor: u32,
    x: &Window<u32>,
    counts: &Window<usize>,
) -> sycl::Result<E::Output> {
    histogram(executor, x, counts, remainder(divisor))
}

fn remainder(divisor: u32) -> DeviceFn<impl Fn(u32) -> usize + Copy + Send + Sync + 'static> {
    device_fn!([divisor] |x: u32| {
        assert!(x != POISON, "poisoned");
        (x % divisor) as usize
    })
}

#[apply(case)]
fn transforms_apart_and_in_place(queue: &Queue) -> Outcome {
    for length in lengths_around(&[1024]) {
        let (a, b) = (random(length), Vec::from_iter(0..length as u32));
        let [x, y, z] = [Fenced::new(&a, 7)?, Fenced::new(&b, 8)?, Fenced::new(&b, 9)?];
        let difference = |a: &[u32], b: &[u32]| -> Vec<u32> {
            a.iter().zip(b).map(|(a, b)| a.wrapping_sub(*b)).collect()
        };
        differences(queue, [&x.window, &y.window, &z.window])?;
        z.expect(&difference(&a, &b))?;
        differences(queue, [&x.window, &z.window, &z.window])?;
        z.expect(&b)?;
        differences(queue, [&z.window, &x.window, &z.window])?;
        z.expect(&difference(&b, &a))?;

        let expected = Vec::from_iter(a.iter().map(|a| a % 1000));
        remainders(queue, &x.window, &y.window)?;
        remainders(queue, &x.window, &x.window)?;
        y.expect(&expected)?;
        x.expect(&expected)?;
    }
    Ok(())
}

#[apply(case)]
fn reductions_take_each_element_and_the_start_once(queue: &Queue) -> Outcome {
    for length in
        lengths_around(&[16, 256, 3840, 4096]).chain([by_device(queue, 50_001, 9_000_001)])
    {
        let (values, sum) = (random(length), Fenced::new(&[99], 1)?);
        sum_from_5(queue, &Fenced::new(&values, POISON)?.window, &sum.window)?;
        sum.expect(&[values.iter().fold(5, |sum, &x| sum + u64::from(x))])?;
    }
    Ok(())
}

#[apply(case)]
fn a_sum_of_floats_has_the_same_bits_every_run(queue: &Queue) -> Outcome {
    let values = random(by_device(queue, 50_000, 5_000_000));
    let (x, sum) = (Buffer::from_iter(values.iter().map(|&x| x as f32)), Buffer::from([0.0]));
    let run = || reduce(queue, &x, &sum, 0.0, Plus).and_then(|_| Ok(sum.to_vec()?[0]));
    let (first, exact) = (run()?, values.iter().map(|&x| f64::from(x)).sum::<f64>());
    assert!((f64::from(first) / exact - 1.0).abs() < 1e-5, "{first} is far from {exact}");
    for _ in 0..3 {
        assert_eq!(run()?, first);
    }
    Ok(())
}

#[apply(case)]
fn copy_if_keeps_the_order_and_the_rest(queue: &Queue) -> Outcome {
    let edges = by_device(queue, &[64, 16_384][..], &[32, 992, 7936, 33 * 7936]);
    for length in lengths_around(edges).chain([by_device(queue, 50_000, 9_000_000)]) {
        let values = random(length);
        let from = Fenced::new(&values, POISON)?;
        for limit in [0, 1 << 30, 1 << 32] {
            let (to, count) = (Fenced::new(&vec![7; length + 1], 8)?, Fenced::new(&[99], 1)?);
            copy_below(queue, limit, [&from.window, &to.window], &count.window)?;
            let mut kept = values.clone();
            kept.retain(|&x| u64::from(x) < limit);
            count.expect(&[kept.len()])?;
            kept.resize(length + 1, 7);
            to.expect(&kept)?;
        }
    }
    Ok(())
}

/// The bins fit local memory, or do not. Some elements fall past the last.
#[apply(case)]
fn histograms_of_few_bins_and_of_many(queue: &Queue) -> Outcome {
    for length in lengths_around(&[16, 4096]).chain([by_device(queue, 20_000, 3_000_001)]) {
        let values = random(length);
        let x = Fenced::new(&values, POISON)?;
        for (divisor, bins) in [(3, 0), (1, 1), (300, 257), (13_000, 12_288), (13_000, 12_289)] {
            let (counts, mut expected) = (Fenced::new(&vec![99; bins], 1)?, vec![0; divisor]);
            count_remainders(queue, divisor as u32, &x.window, &counts.window)?;
            values.iter().for_each(|&x| expected[x as usize % divisor] += 1);
            counts.expect(&expected[..bins])?;
        }
    }
    Ok(())
}

/// The elements are bytes, and only a few leave the device.
#[apply(case)]
fn more_elements_than_32_bits_can_count(queue: &Queue) -> Outcome {
    const LENGTH: usize = (1 << 32) + 12_345;
    let memory = queue.device().get_info::<info::device::GlobalMemSize>()?;
    require(queue.device().is_gpu() && memory >= 40 << 30, "it takes a GPU with 40 GiB")?;
    let (x, y) = (Buffer::<u8>::zeroed(LENGTH)?, Buffer::<u8>::zeroed(LENGTH)?);
    let (start, end) = (0..2, LENGTH - 4..LENGTH);
    queue.fill(&x, 1)?;
    queue.fill(&x.slice(start.clone())?, 2)?;
    queue.fill(&x.slice(LENGTH - 1..LENGTH)?, 0)?;

    let (count, counts) = (Buffer::from([0]), Buffer::from([0; 3]));
    let widen = device_fn!([] |x: u8| usize::from(x));
    transform_reduce(queue, &x, &count, 0, Plus, widen)?;
    expect(&count, [LENGTH + 1])?;
    histogram(queue, &x, &counts, widen)?;
    expect(&counts, [1, LENGTH - 3, 2])?;
    copy_if(queue, &x, &y, &count, device_fn!([] |x: u8| x < 2))?;
    expect(&count, [LENGTH - 2])?;
    expect(&y.slice(end.clone())?, [1, 0, 0, 0])?;
    inclusive_scan(queue, &x, &y, device_fn!([] |a: u8, b: u8| a.wrapping_add(b)))?;
    expect(
        &y.slice(end.clone())?,
        [LENGTH - 1, LENGTH, LENGTH + 1, LENGTH + 1].map(|sum| sum as u8),
    )?;
    sort(queue, &x)?;
    expect(&x.slice(start)?, [0, 1])?;
    expect(&x.slice(end)?, [1, 1, 2, 2])
}
