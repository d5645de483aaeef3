//! Scans.

use super::*;

/// It is exclusive if there is an `init`. The sum panics if it overflows, in any profile.
pub(super) fn sums(
    queue: &Queue,
    [from, to]: [&Window<u32>; 2],
    init: Option<u32>,
) -> sycl::Result<Event> {
    let add = device_fn!([] |a: u32, b: u32| a.checked_add(b).expect("poisoned"));
    match init {
        Some(init) => exclusive_scan(queue, from, to, init, add),
        None => inclusive_scan(queue, from, to, add),
    }
}

/// The last result is the greatest `u32`, so any sum that takes in more overflows.
#[apply(case)]
fn sums_reach_the_limit_and_no_further(queue: &Queue) -> Outcome {
    let on_gpu = [31, 992, 7936, 2 * 7936, 32 * 7936, 33 * 7936, 1025 * 7936];
    for length in lengths_around(by_device(queue, &[16_384, 32_768][..], &on_gpu)) {
        let mut values = Vec::from_iter(random(length).iter().map(|x| x % 99 + 1));
        if length > 0 {
            values[0] = u32::MAX - values[1..].iter().sum::<u32>();
        }
        let running = |sum: &mut u32, x: &u32| {
            *sum += x;
            Some(*sum)
        };
        let expected = Vec::from_iter(values.iter().scan(0, running));
        let (from, to) = (Fenced::new(&values, u32::MAX)?, Fenced::new(&vec![7; length], 8)?);
        sums(queue, [&from.window, &to.window], None)?;
        to.expect(&expected)?;
        from.expect(&values)?;

        values.push(u32::MAX);
        let data = Fenced::new(&values[1..], u32::MAX)?;
        sums(queue, [&data.window; 2], Some(values[0]))?;
        data.expect(&expected)?;
    }
    Ok(())
}

/// Affine maps do not commute. The first type has padding, and the second is too large for a tile.
#[apply(case)]
fn the_order_is_kept_for_elements_of_any_size(queue: &Queue) -> Outcome {
    fn check<const N: usize>(queue: &Queue, length: usize) -> Outcome {
        fn compose<const N: usize>((a, b, _): Map<N>, (c, d, last): Map<N>) -> Map<N> {
            (a.wrapping_mul(c), b.wrapping_mul(c as u8).wrapping_add(d), last)
        }
        type Map<const N: usize> = (u64, u8, [u32; N]);
        let map = |x: u32| (u64::from(x | 1), (x >> 8) as u8, [x; N]);
        let mut maps = Vec::from_iter(random(length).into_iter().map(map));
        let data = Buffer::from(&maps[..]);
        inclusive_scan(queue, &data, &data, DeviceFn::new(compose::<N>))?;
        (1..length).for_each(|at| maps[at] = compose(maps[at - 1], maps[at]));
        expect(&data, maps)
    }
    check::<1>(queue, by_device(queue, 9000, 2_000_003))?;
    check::<30>(queue, 1500)
}

#[apply(case)]
fn floats_have_the_same_bits_every_run(queue: &Queue) -> Outcome {
    let values = random(by_device(queue, 70_000, 10_000_000));
    let x = Buffer::from_iter(values.iter().map(|&x| x as f32));
    let y = Buffer::zeroed(values.len())?;
    let run = || inclusive_scan(queue, &x, &y, Plus).and_then(|_| y.to_vec());
    let (first, mut exact) = (run()?, 0.0);
    for (&sum, &x) in first.iter().zip(&values) {
        exact += f64::from(x);
        assert!((f64::from(sum) / exact - 1.0).abs() < 1e-4, "{sum} is far from {exact}");
    }
    for _ in 0..3 {
        assert_same(&run()?, &first, "");
    }
    Ok(())
}
