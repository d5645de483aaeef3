//! Vectors in memory (4.14.2.1, 4.14.2.6).

use sycl::vector::{Lanes, Supported};
use sycl::{Char3, Double16, Float3, Float4, Half2, Int2, Vector, swizzle};

use super::lanes::*;
use super::panics::panic_of;
use super::scalars::{round_trip, share};
use crate::support::*;

fn with_slices<T: Number, const N: usize>(side: &mut impl Side)
where
    Lanes<N>: Supported,
{
    let a = side.draw::<T, 34>();
    let [from, to] = side.draw_if(|_, offset: usize| offset < 33 / N);
    // Skipping one element spoils any alignment.
    let (v, mut stored) = (Vector::<T, N>::load(from, &a[1..]), a);
    side.check(v, |at| a[1 + from * N + at]);
    v.store(to, &mut stored[..33]);
    side.check(stored, |at| if at / N == to { a[1 + from * N + at % N] } else { a[at] });
}

/// 4.14.2.1 (V2): an offset counts `N` elements, so three for three lanes, and no others change.
#[apply(case)]
fn slices(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        with_slices::<u64, 1>(side);
        with_slices::<f16, 2>(side);
        with_slices::<i32, 3>(side);
        with_slices::<f32, 4>(side);
        with_slices::<f64, 8>(side);
        with_slices::<u8, 16>(side);
    })
}

/// 4.14.2.1 (V2): the same in shared global and local memory, at any alignment.
#[apply(case)]
fn shared_memory(queue: &Queue) -> Outcome {
    #[sycl::kernel]
    fn reverse(it: NdItem, data: Shared<f32>, #[local] tile: Tile<f32, 12>) {
        let at = it.local_id()[0];
        swizzle!(Float3::load_shared(at, data), zyx).store_shared(3 - at, tile.as_shared());
        it.barrier();
        if at < 3 {
            Float4::load_shared(at, tile.as_shared()).store_shared(at, data);
        }
    }
    let data = Buffer::from_iter((0..14u8).map(f32::from));
    queue.parallel_for(NdRange::new(4, 4), reverse(data.slice(1..13)?.read_write()))?;
    expect(&data, [0, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 13u8].map(f32::from))
}

/// 4.14.2.1 (V2): a run that is partly out of bounds panics, as does an offset that would wrap.
#[apply(case)]
fn bounds(queue: &Queue) -> Outcome {
    for (way, offset) in (0..4).flat_map(|way| [(way, 2usize), (way, 1 << 63)]) {
        let (own, shared) = (filled([5], 0), filled([5], 0));
        let kernel = kernel!([way, offset, own = own.chunks_mut(5), shared = shared.read_write()] |_: Item| {
            match way {
                0u8 => own[0] = Int2::load(offset, own).x(),
                1 => Int2::splat(1).store(offset, own),
                2 => own[0] = Int2::load_shared(offset, shared).x(),
                _ => Int2::splat(1).store_shared(offset, shared),
            }
        });
        let panic = panic_of(queue.parallel_for(1, kernel))?;
        assert_mentions(&panic.message, "out of bounds");
        assert_eq!(panic.file, file!());
    }
    Ok(())
}

/// 4.14.2.6 (V1, V5): vectors are arguments and elements, of buffers and of local memory.
#[apply(case)]
fn as_elements(queue: &Queue) -> Outcome {
    let [a, b] = [1i8, -50].map(|first| {
        let chars = Char3::from_fn(|at| first + at as i8);
        let doubles = Double16::from_fn(|at| f64::from(first) * at as f64);
        (chars, doubles, Half2::new([first.into(), f16::MAX]), chars.convert::<f32>())
    });
    round_trip(queue, a, b)?;
    share(queue, a, b)
}

/// 4.14.2.6 (V1): code that is generic over the length can put vectors in buffers.
#[apply(case)]
fn buffers_of_vectors(queue: &Queue) -> Outcome {
    fn copy<const N: usize>(queue: &Queue) -> Outcome
    where
        Lanes<N>: Supported,
    {
        let vectors = (0..100).map(|row| Vector::<f32, N>::from_fn(|at| (row * N + at) as f32));
        let (from, to) = (Buffer::from_iter(vectors.clone()), Buffer::zeroed(100)?);
        let kernel = kernel!([from = from.read(), to = to.each_mut()] |i: Item| *to = from[i]);
        queue.parallel_for(100, kernel)?;
        expect(&to, vectors)
    }
    copy::<3>(queue)?;
    copy::<4>(queue)
}
