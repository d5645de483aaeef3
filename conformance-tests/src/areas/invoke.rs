//! The ways to write and launch a kernel (4.9.4.2, 4.12).

use num_traits::Float;

use crate::support::*;

/// 4.9.4.2.1: a single task runs once, from the queue or a handler.
#[apply(case)]
fn single_task_runs_once(queue: &Queue) -> Outcome {
    let calls = numbered([1]);
    let count = kernel!([calls = calls.read_write()] || _ = calls.atomic(0).fetch_add(1, Relaxed));
    queue.single_task(&count)?;
    queue.submit(|h| h.single_task(&count))?;
    expect(&calls, [2])
}

/// 4.12.2: a kernel needs no arguments. Its panic shows that it ran.
#[apply(case)]
fn a_kernel_without_arguments(queue: &Queue) -> Outcome {
    let event = queue.single_task(kernel!(|| panic!("it ran")))?;
    assert_mentions(&refused(event.wait(), Errc::Kernel), "it ran");
    Ok(())
}

/// 4.12.2: arguments are taken when the kernel is made, and each work-item has its own copy.
#[apply(case)]
fn values_are_copied(queue: &Queue) -> Outcome {
    let (out, mut table) = (numbered([500]), [1, 2, 3]);
    let kernel = kernel!([table, out = out.each_mut()] |i: Item| {
        table[i.linear_id() % 3] += i.linear_id();
        *out = table.iter().sum();
    });
    table[0] = 1000;
    queue.submit(|h| h.parallel_for(500, kernel))?;
    assert_eq!(table, [1000, 2, 3]);
    expect(&out, 6..506)
}

/// 4.12.2: `return` ends one work-item only.
#[apply(case)]
fn early_returns(queue: &Queue) -> Outcome {
    let data = numbered([99]);
    let kernel = kernel!([x = data.each_mut()] |_: Item| {
        if *x % 3 == 0 {
            return;
        }
        *x = 0;
    });
    queue.parallel_for(99, kernel)?;
    expect(&data, (0..99).map(|x| if x % 3 == 0 { x } else { 0 }))
}

#[sycl::kernel]
fn axpy<T: Float + Pod>(i: Item, a: T, x: &[T], y: &mut T) {
    *y = a * x[i] + *y;
}

/// 4.12.1: type parameters are inferred or given, and literals take their parameter's type.
#[apply(case)]
fn type_parameters_and_untyped_literals(queue: &Queue) -> Outcome {
    let (x, y) = (Buffer::from([1.0f32, 2.0]), Buffer::from([10.0f32, 20.0]));
    queue.parallel_for(2, axpy(3.0, x.read(), y.each_mut()))?;
    expect(&y, [13.0, 26.0])?;
    let (x, y) = (Buffer::from([0.1, 0.2]), Buffer::from([1.0, 2.0]));
    queue.parallel_for(2, axpy::<f64>(3.0, x.read(), y.each_mut()))?;
    expect(&y, [3.0 * 0.1 + 1.0, 3.0 * 0.2 + 2.0])?;

    #[sycl::kernel]
    fn store(_: Item, a: u8, b: [f32; 2], c: Option<i64>, out: &mut (u8, [f32; 2], Option<i64>)) {
        *out = (a, b, c);
    }
    let (out, bytes) = (filled([1], (0, [0.0; 2], None)), Buffer::from([1u8]));
    queue.parallel_for(1, store(200, [0.5, 1.5], Some(1 << 40), out.each_mut()))?;
    queue.single_task(kernel!([step = 200, byte = bytes.each_mut()] || *byte += step))?;
    expect(&out, [(200, [0.5, 1.5], Some(1 << 40))])?;
    expect(&bytes, [201])
}

/// 4.12.1: instances that differ only in a constant or a marker type are different kernels.
#[apply(case)]
fn instances_are_told_apart(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn stamp<Marker, const N: usize>(_: Item, out: &mut usize) {
        *out = *out * 100 + 10 * size_of::<Marker>() + N;
    }
    let out = numbered([1]);
    queue.parallel_for(1, stamp::<u8, 1>(out.each_mut()))?;
    queue.parallel_for(1, stamp::<u8, 2>(out.each_mut()))?;
    queue.parallel_for(1, stamp::<u32, 2>(out.each_mut()))?;
    queue.parallel_for(1, stamp::<u8, 1>(out.each_mut()))?;
    expect(&out, [11_12_42_11])
}

/// 4.12.2: so are closures from one macro, and siblings that only one profile has.
#[apply(case)]
fn sibling_closures_are_told_apart(queue: &Queue) -> Outcome {
    let out = numbered([1]);
    macro_rules! append {
        ($($digit:literal)*) => {{
            $(queue.single_task(kernel!([x = out.each_mut()] || *x = *x * 10 + $digit))?;)*
        }};
    }
    #[cfg(debug_assertions)]
    append!(9);
    append!(1 2 3);
    expect(&out, [if cfg!(debug_assertions) { 9123 } else { 123 }])
}

/// Kernels are ordinary Rust: tables, statics, iterators and functions that are not inlined.
#[apply(case)]
fn ordinary_rust(queue: &Queue) -> Outcome {
    static PRIMES: [usize; 6] = [2, 3, 5, 7, 11, 13];
    const NAMES: [&str; 3] = ["one", "three", "eleven"];
    #[inline(never)]
    fn digest(n: usize) -> usize {
        let mut digits = [0; 5];
        digits.iter_mut().zip(&PRIMES).for_each(|(digit, prime)| *digit = n % prime);
        digits.rotate_left(n % 5);
        let letter = NAMES[n % 3].as_bytes().get(n % 4).map_or(0, |&byte| usize::from(byte));
        let place = PRIMES.binary_search(&(n % 14)).unwrap_or_else(|gap| gap + 6);
        let is_even = usize::from(digits[..n % 3] == digits[2..2 + n % 3]);
        digits.iter().fold(letter + place + is_even, |sum, digit| sum * 13 + digit)
    }
    let data = numbered([1000]);
    queue.parallel_for(1000, kernel!([x = data.each_mut()] |_: Item| *x = digest(*x)))?;
    expect(&data, (0..1000).map(digest))
}

#[sycl::kernel(reqd_work_group_size(N, N))]
fn matmul<T: Float + Pod, const N: usize>(
    it: NdItem<2>,
    a: View<T, 2>,
    b: View<T, 2>,
    c: &mut T,
    #[local] tile_a: Tile<T, N, N>,
    #[local] tile_b: Tile<T, N, N>,
) {
    let ([row, column], [y, x]) = (it.global_id().into(), it.local_id().into());
    let mut sum = T::zero();
    for k in (0..a.range()[1]).step_by(N) {
        tile_a.set([y, x], a[[row, k + x]]);
        tile_b.set([y, x], b[[k + y, column]]);
        it.barrier();
        for j in 0..N {
            sum = tile_a.get([y, j]).mul_add(tile_b.get([j, x]), sum);
        }
        it.barrier();
    }
    *c = sum;
}

fn check_matmul<T: Float + Pod + std::fmt::Debug, const N: usize>(queue: &Queue) -> Outcome {
    let [rows, inner, columns] = [2 * N, 4 * N, 3 * N];
    let entries = |count, modulus: usize| {
        Vec::from_iter((0..count).map(|at| T::from((at % modulus) as f64 / 7.0 - 1.0).unwrap()))
    };
    let (a, b) = (entries(rows * inner, 23), entries(inner * columns, 19));
    let product = Vec::from_iter(ids([rows, columns]).map(|[y, x]| {
        (0..inner).fold(T::zero(), |sum, k| a[y * inner + k].mul_add(b[k * columns + x], sum))
    }));
    let (a, b) = (Buffer::from_vec(a, [rows, inner])?, Buffer::from_vec(b, [inner, columns])?);
    let c = Buffer::zeroed([rows, columns])?;
    let kernel = matmul::<T, N>(a.read(), b.read(), c.each_mut());
    queue.parallel_for(NdRange::new([rows, columns], [N, N]), kernel)?;
    expect(&c, product)
}

/// 4.12.1, 5.8.1: one constant sets a generic kernel's required size and its tiles.
#[apply(case)]
fn generic_tiled_matmul(queue: &Queue) -> Outcome {
    check_matmul::<f32, 16>(queue)?;
    check_matmul::<f64, 5>(queue)
}
