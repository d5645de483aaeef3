//! Arguments made of other arguments, and closures as arguments (4.12.4).

use sycl::accessor::{EachMut, Read, ReadWrite};

use crate::support::*;

#[derive(KernelArgs)]
struct Field<T: Pod, const D: usize> {
    from: Read<T, 1>,
    to: EachMut<T, D>,
}

#[derive(KernelArgs)]
struct Counter(ReadWrite<usize>, usize);

#[derive(KernelArgs)]
struct Job {
    is_reversed: bool,
    field: Field<usize, 1>,
    counter: Option<Counter>,
    scratch: Local<usize>,
}

/// A struct is passed field by field, and its accessors make dependencies as any others do.
#[apply(case)]
fn nested_structs(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn run(it: NdItem, job: JobInKernel) {
        let me = it.local_id()[0];
        job.scratch.set(me, job.field.from[it]);
        it.barrier();
        *job.field.to = job.scratch.get(if job.is_reversed { 7 - me } else { me });
        if let Some(CounterInKernel(total, step)) = job.counter {
            total.atomic(0).fetch_add(step, Relaxed);
        }
    }
    let (from, to, total) = (numbered([8]), numbered([8]), numbered([1]));
    let job = |is_reversed, counter| {
        let field = Field { from: from.read(), to: to.each_mut() };
        run(Job { is_reversed, field, counter, scratch: Local::new(8) })
    };
    add(queue, &from, 10)?;
    queue.parallel_for(NdRange::new(8, 8), job(true, None))?;
    expect(&to, (10..18).rev())?;
    queue.parallel_for(NdRange::new(8, 8), job(false, Some(Counter(total.read_write(), 3))))?;
    expect(&to, 10..18)?;
    expect(&total, [24])
}

/// A generic struct works in a generic kernel and in a closure, and its overlaps are seen.
#[apply(case)]
fn generic_structs(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn spread<T: Pod, const D: usize>(i: Item<D>, field: FieldInKernel<T, D>) {
        *field.to = field.from[i.id()[0]];
    }
    let (from, to) = (Buffer::from([1.5f32, 2.5]), filled([2, 2], 0.0));
    queue.parallel_for([2, 2], spread::<f32, 2>(Field { from: from.read(), to: to.each_mut() }))?;
    expect(&to, [1.5, 1.5, 2.5, 2.5])?;

    let bytes = Buffer::from([1u8, 2, 3, 4]);
    let double = |from: Window<u8>, to: Window<u8>| {
        let field = Field { from: from.read(), to: to.each_mut() };
        queue.parallel_for(2, kernel!([field] |i: Item| *field.to = 2 * field.from[i]))
    };
    refused(double(bytes.slice(0..2)?, bytes.slice(1..3)?), Errc::Invalid);
    double(bytes.slice(0..2)?, bytes.slice(2..4)?)?;
    expect(&bytes, [1, 2, 2, 4])
}

/// An array of accessors may be indexed at run time.
#[apply(case)]
fn arrays(queue: &Queue) -> Outcome {
    let sources = [10, 20, 30].map(|first| Buffer::from_iter(first..first + 6));
    let targets = [(); 2].map(|()| filled([6], 0));
    let (from, to) =
        (sources.each_ref().map(|b| b.read()), targets.each_ref().map(|b| b.each_mut()));
    let route = kernel!([from, to] |i: Item| *to[i.linear_id() % 2] = from[i.linear_id() % 3][i]);
    queue.parallel_for(6, route)?;
    expect(&targets[0], [10, 0, 32, 0, 24, 0])?;
    expect(&targets[1], [0, 21, 0, 13, 0, 35])
}

/// Tuples and options mix values and accessors.
#[apply(case)]
fn tuples_and_options(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn blend(i: Item, (scale, bias): (usize, Option<&[usize]>), out: (&mut usize,)) {
        *out.0 = *out.0 * scale + bias.map_or(0, |bias| bias[i]);
    }
    let (bias, out) = (filled([4], 100), numbered([4]));
    for bias in [Some(bias.read()), None] {
        queue.parallel_for(4, blend((2usize, bias), (out.each_mut(),)))?;
    }
    expect(&out, [200, 204, 208, 212])
}

#[sycl::kernel]
fn map<F: Fn(usize) -> usize>(_: Item, f: F, x: &mut usize) {
    *x = f(*x);
}

/// One generic kernel serves different closures, and one closure different captures.
#[apply(case)]
fn device_closures(queue: &Queue) -> Outcome {
    fn square(x: usize) -> usize {
        x * x
    }
    let data = numbered([50]);
    queue.parallel_for(50, map(device_fn!(|x: usize| x + 1), data.each_mut()))?;
    queue.parallel_for(50, map(device_fn!(|x: usize| x * 2), data.each_mut()))?;
    queue.parallel_for(50, map(DeviceFn::new(square), data.each_mut()))?;
    for (small, wide) in [(3u8, 1u128 << 70), (5, 1 << 72)] {
        let f = device_fn!([small, wide] |x: usize| x * usize::from(small) + (wide >> 70) as usize);
        queue.parallel_for(50, map(f, data.each_mut()))?;
    }
    expect(&data, (0..50).map(|x| (square((x + 1) * 2) * 3 + 1) * 5 + 4))
}

/// Closures capture closures, and travel in structs.
#[apply(case)]
fn nested_device_closures(queue: &Queue) -> Outcome {
    #[derive(KernelArgs)]
    struct Pass<F: Copy + Send + Sync> {
        f: DeviceFn<F>,
        x: EachMut<usize>,
    }
    let (step, factor, data) = (7usize, 3usize, numbered([50]));
    let shift = device_fn!([step] |x: usize| x + step);
    let twice = device_fn!([shift, factor] |x: usize| shift(factor * shift(x)));
    let f = device_fn!([twice, shift] |x: usize| twice(x) * shift(0));
    let pass = Pass { f, x: data.each_mut() };
    queue.parallel_for(50, kernel!([pass] |_: Item| *pass.x = (pass.f)(*pass.x)))?;
    expect(&data, (0..50).map(|x| (3 * (x + 7) + 7) * 7))
}

/// A capture that an image would read differently fails the launch, and gives no wrong value.
#[apply(case)]
fn a_capture_with_two_layouts(queue: &Queue) -> Outcome {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(u8)]
    enum Mode {
        // Only the device compiler's own run of rustc has this variable.
        Shifting = 1 + option_env!("SYCL_COMPILER_FOLDER").is_some() as u8,
    }
    let (mode, found) = (Mode::Shifting, filled([1], 0u8));
    let read = device_fn!([mode] || mode as u8);
    let kernel = kernel!([read, found = found.each_mut()] || *found = read());
    let is_plain_rust = is_plain_rust(queue, &kernel);
    queue.single_task(kernel)?;
    if is_plain_rust {
        return expect(&found, [1]);
    }
    assert_mentions(&refused(found.to_vec(), Errc::Kernel), "type layouts");
    Ok(())
}
