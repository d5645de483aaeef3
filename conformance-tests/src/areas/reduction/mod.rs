//! Reductions (4.9.2).

mod failures;
mod shapes;

use crate::support::*;

fn samples(count: usize) -> Vec<i32> {
    let mut random = fastrand::Rng::with_seed(count as u64);
    (0..count).map(|_| random.i32(-1000..1000)).collect()
}

/// 4.9.2 (R1, R3, R5): several reductions of several types in one launch, each from its old value.
#[apply(case)]
fn every_standard_operator_at_once(queue: &Queue) -> Outcome {
    for count in [1, 2, 33, 257, 10_007] {
        let values = samples(count);
        let (sum, product) = (Buffer::from([5i64]), Buffer::from([3.0f64]));
        let (extremes, bits) = (Buffer::from([-990, 2000]), Buffer::from([0xf7u8, 0x10, 0x55]));
        let truths = Buffer::from([true, false]);
        let reduce = kernel!([
            values = Buffer::from(&values[..]).read(),
            sum = reduction(&sum, Plus),
            product = reduction(&product, Multiplies),
            least = reduction(&extremes.slice(0..1)?, Minimum),
            most = reduction(&extremes.slice(1..2)?, Maximum).initialize_to_identity(),
            and = reduction(&bits.slice(0..1)?, BitAnd),
            or = reduction(&bits.slice(1..2)?, BitOr),
            xor = reduction(&bits.slice(2..3)?, BitXor),
            all = reduction(&truths.slice(0..1)?, LogicalAnd),
            any = reduction(&truths.slice(1..2)?, LogicalOr),
        ] |i: Item| {
            let x = values[i];
            *sum += x.into();
            *product *= if x % 97 == 0 { -2.0 } else { 1.0 };
            least.combine(x);
            most.combine(x);
            *and &= x as u8 | 0x3c;
            *or |= x as u8 & 0x81;
            *xor ^= x as u8;
            all.combine(x < 990);
            any.combine(x > 990);
        });
        queue.parallel_for(count, reduce)?;

        let values = || values.iter().copied();
        expect(&sum, [5 + values().map(i64::from).sum::<i64>()])?;
        expect(&product, [3.0 * (-2f64).powi(values().filter(|x| x % 97 == 0).count() as i32)])?;
        expect(&extremes, [values().fold(-990, i32::min), values().max().unwrap()])?;
        let bytes = || values().map(|x| x as u8);
        let (and, or) =
            (bytes().fold(0xf7, |a, x| a & (x | 0x3c)), bytes().fold(0x10, |a, x| a | x & 0x81));
        expect(&bits, [and, or, bytes().fold(0x55, |a, x| a ^ x)])?;
        expect(&truths, [values().all(|x| x < 990), values().any(|x| x > 990)])?;
    }
    Ok(())
}

/// It has padding, and no identity.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Pod)]
struct Best {
    score: i16,
    at: u64,
}

fn better(a: Best, b: Best) -> Best {
    if (b.score, a.at) > (a.score, b.at) { b } else { a }
}

/// 4.9.2 (R2): an operator without an identity, to which some, or no, work-items contribute.
#[apply(case)]
fn a_custom_operator_needs_no_identity(queue: &Queue) -> Outcome {
    let values = samples(5000);
    let (input, start) = (Buffer::from(&values[..]), Best { score: i16::MIN, at: 77 });
    for every in [1, 1999, 10_000] {
        let best = Buffer::from([start]);
        let search = kernel!([
            every, input = input.read(), best = reduction(&best, DeviceFn::new(better)),
        ] |i: Item| {
            if i.linear_id() % every == every - 1 {
                // All are below the zero that a made-up identity would have.
                best.combine(Best { score: input[i] as i16 - 1001, at: i.linear_id() as u64 });
            }
        });
        queue.parallel_for(5000, search)?;
        let chosen = (every - 1..5000).step_by(every).max_by_key(|&at| (values[at], !at));
        expect(
            &best,
            [chosen.map_or(start, |at| Best { score: values[at] as i16 - 1001, at: at as u64 })],
        )?;
    }
    Ok(())
}

/// 4.9.2.1 (R1, R2): an operator with state, and a supplied identity or start that counts once.
#[apply(case)]
fn an_initial_value_replaces_the_old_one(queue: &Queue) -> Outcome {
    let modulus = 1_000_003u64;
    let times = device_fn!([modulus] |a: u64, b: u64| a * b % modulus);
    for (count, start) in [(0, 9), (1, 1), (3000, 1), (3000, 7)] {
        let product = Buffer::from([123_456]);
        let factorial = kernel!([product = reduction(&product, times).initialize_to(start)] |i: Item| {
            product.combine(i.linear_id() as u64 + 1);
        });
        queue.parallel_for(count, factorial)?;
        expect(&product, [(1..=count as u64).fold(start, |a, b| a * b % modulus)])?;
    }
    Ok(())
}

/// 4.9.2.1 (R4): each element of an array on its own, and nothing beside the window.
#[apply(case)]
fn an_array_reduces_element_by_element(queue: &Queue) -> Outcome {
    let values = samples(20_000);
    let (counts, most) = (filled([19], 1u32), filled([3], 5000));
    let tally = kernel!([
        values = Buffer::from(&values[..]).read(),
        counts = array_reduction::<17, _, _>(&counts.slice(1..18)?, Plus),
        most = array_reduction::<3, _, _>(&most, Maximum).initialize_to_identity(),
    ] |i: Item| {
        counts[values[i].rem_euclid(16) as usize] += 1;
        counts[0] += 2;
        most[usize::from(values[i] < 0)].combine(values[i]);
    });
    queue.parallel_for(values.len(), tally)?;
    let mut expected = [1; 19];
    values.iter().for_each(|x| expected[1 + x.rem_euclid(16) as usize] += 1);
    expected[1] += 40_000;
    expect(&counts, expected)?;
    let greatest =
        |is_negative| values.iter().copied().filter(|&x| (x < 0) == is_negative).max().unwrap();
    expect(&most, [greatest(false), greatest(true), i32::MIN])
}

#[derive(KernelArgs)]
struct Totals {
    sum: sycl::Reduction<f32, Plus>,
    squares: Option<sycl::Reduction<f32, Plus>>,
}

#[sycl::kernel]
fn moments(i: Item, values: &[f32], totals: TotalsInKernel, bins: [&mut Reducer<u32, Plus>; 2]) {
    *totals.sum += values[i];
    totals.squares.into_iter().for_each(|squares| *squares += values[i] * values[i]);
    *bins[usize::from(values[i] > 0.0)] += 1;
}

/// 4.9.2.3 (R5): the order is ours to choose, and it is the same every run. A reduction is an argument
/// like any other, so it can be in a struct, an `Option` or an array, and serve a named kernel.
#[apply(case)]
fn a_float_sum_has_the_same_bits_every_run(queue: &Queue) -> Outcome {
    let values: Vec<_> = samples(100_003).iter().map(|&x| (x as f32).powi(3) / 7.0).collect();
    let input = Buffer::from(&values[..]);
    let mut runs = Vec::new();
    for run in 0..8 {
        let (sums, bins) = (filled([2], 0f32), filled([2], 0u32));
        let [sum, squares] =
            [sums.slice(0..1)?, sums.slice(1..2)?].map(|sum| reduction(&sum, Plus));
        let totals = Totals { sum, squares: (run == 0).then_some(squares) };
        let by_sign = [bins.slice(0..1)?, bins.slice(1..2)?].map(|bin| reduction(&bin, Plus));
        // Queues run side by side, which varies the timing.
        Queue::with_device(queue.device())?
            .parallel_for(values.len(), moments(input.read(), totals, by_sign))?;
        runs.push((sums, bins));
    }
    let exact = |power| values.iter().map(|&x| f64::from(x).powi(power)).sum::<f64>();
    let scale: f64 = values.iter().map(|&x| f64::from(x).abs()).sum();
    let first = runs[0].0.to_vec()?;
    assert!((f64::from(first[0]) - exact(1)).abs() < 1e-6 * scale, "{first:?}");
    assert!((f64::from(first[1]) / exact(2) - 1.0).abs() < 1e-5, "{first:?}");
    let positive = values.iter().filter(|&&x| x > 0.0).count() as u32;
    for (sums, bins) in &runs[1..] {
        expect(sums, [first[0], 0.0])?;
        expect(bins, [100_003 - positive, positive])?;
    }
    Ok(())
}

/// 4.9.2.1: a result feeds the next launch without the host, in a buffer or in any kind of USM.
#[apply(case)]
fn results_stay_on_the_device(queue: &Queue) -> Outcome {
    let mut totals = vec![Window::clone(&Buffer::from([0usize]))];
    for kind in super::usm::kinds(queue) {
        totals.push(Window::clone(&*Usm::from_slice(kind, &[0usize], queue)?));
    }
    for total in totals {
        let (data, mut model) = (numbered([1000]), Vec::from_iter(0..1000usize));
        let gate = Gate::close(queue)?;
        for _ in 0..5 {
            let sum = kernel!([x = data.read(), total = reduction(&total, Plus).initialize_to_identity()] |i: Item| {
                *total += x[i];
            });
            queue.submit(|h| {
                h.depends_on(&gate.event);
                h.parallel_for(1000, sum);
            })?;
            let stir = kernel!([x = data.each_mut(), total = total.read()] |_: Item| *x = (*x * 3 + total[0]) % 1009);
            queue.parallel_for(1000, stir)?;
            let sum: usize = model.iter().sum();
            model.iter_mut().for_each(|x| *x = (*x * 3 + sum) % 1009);
        }
        drop(gate);
        expect(&data, model)?;
    }
    Ok(())
}
