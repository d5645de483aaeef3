//! A size that overflows, or exceeds the device or the host, is refused before any work is done.

use std::array;

use fastrand::Rng;
use sycl::prelude::*;

use crate::harness::{
    Gpu, add_nothing, assert_error, calls_during, counting, one, queues, touch, with_liboffload,
};

const MAX: usize = usize::MAX;

#[test]
fn a_refusal_names_the_value_the_limit_and_the_fix_and_calls_no_driver() {
    with_liboffload(one(Gpu::cuda().memory(1 << 30)), || {
        let ([gpu, _], data) = (queues(), counting([4]));
        let (most, huge) = (&*MAX.to_string(), &*(1usize << 50).to_string());
        // A refusal must not wait for this.
        gpu.fill(&data, 7)?;
        let log = calls_during(|| {
            let lacks =
                |outcome, words: &[&str]| assert_error(outcome, Errc::MemoryAllocation, words);
            let square = "[4294967296, 4294967296]";
            lacks(Buffer::<u8, 2>::zeroed([1 << 32; 2]).map(drop), &[square, most, "smaller"]);
            lacks(Buffer::<[u8; 0], 2>::zeroed([1 << 32; 2]).map(drop), &[square, most]);
            lacks(Buffer::<u64>::zeroed(MAX).map(drop), &[most, "8 bytes", "at most", "fewer"]);
            for (len, written) in [(1 << 50, huge), (MAX, most)] {
                lacks(Usm::<u32>::device(len, &gpu).map(drop), &[written, "1073741824", "fewer"]);
                lacks(Usm::<u32>::host(len, &gpu).map(drop), &[written, "at most", "fewer"]);
                lacks(Usm::<u32>::shared(len, &gpu).map(drop), &[written, "at most", "fewer"]);
            }
            let aligned = Usm::<u8>::aligned(UsmKind::Host, 1 << 50, 1, &gpu);
            lacks(aligned.map(drop), &["multiple of", huge, "at most"]);

            assert_error(data.slice(2..MAX), Errc::Invalid, &[most, "0..4", "give bounds"]);
            assert_error(data.reshape([MAX, 2]), Errc::Invalid, &[most, "16 bytes", "give a"]);
            assert_error(Buffer::from_vec(vec![1], [MAX, 2]), Errc::Invalid, &[most, "has 1;"]);
            assert_error(data.copy_from_slice(&[1]), Errc::Invalid, &["1 el", "of 4", "slice"]);
            Ok(())
        });
        assert_eq!(log.calls, []);

        let outcome = gpu.parallel_for(MAX, add_nothing(&data.slice(0..1)?));
        assert_error(outcome, Errc::NdRange, &[most, &isize::MAX.to_string(), "smaller"]);
        Ok(())
    });
}

/// Small, or near a power of two at which a product or a sum overflows.
fn awkward(random: &mut Rng) -> usize {
    match random.choice([0, 0, 0, 21, 31, 32, 62, 63, 64]).unwrap() {
        0 => random.usize(0..4),
        bits => ((1u128 << bits) + random.u128(0..3) - 1).min(MAX as u128) as usize,
    }
}

fn volume(range: [usize; 3]) -> Option<usize> {
    let product = range.iter().fold(1, |product: u128, &it| product.saturating_mul(it as u128));
    product.try_into().ok()
}

/// Elements of no size, and empty buffers, let the extents be anything.
#[test]
fn windows_of_any_extent_agree_with_wide_arithmetic() {
    with_liboffload(one(Gpu::cuda()), || {
        let (queues, random) = (queues::<2>(), &mut Rng::with_seed(1));
        let mut windows = 0;
        for _ in 0..2000 {
            let (queue, range) = (&queues[random.usize(0..2)], array::from_fn(|_| awkward(random)));
            if range.contains(&0) {
                let empty = Buffer::<u32, 3>::zeroed(range)?;
                queue.fill(&empty, 1).and(touch(queue, &empty))?;
                assert_eq!(empty.reshape(0)?.to_vec()?, empty.to_vec()?);
            }
            let buffer = Buffer::<[u8; 0], 3>::zeroed(range);
            assert_eq!(buffer.as_ref().ok().map(|it| it.len()), volume(range), "{range:?}");
            let Ok(buffer) = buffer else { continue };

            let other = array::from_fn(|_| awkward(random));
            let reshaped = buffer.reshape(other).map(|it| it.len());
            assert_eq!(reshaped.ok(), volume(other).filter(|&it| it == buffer.len()), "{other:?}");

            let bounds = range.map(|extent| match random.u8(0..4) {
                0 => awkward(random)..awkward(random),
                _ => awkward(random) % extent.max(1)..extent,
            });
            let fits =
                bounds.iter().zip(range).all(|(it, most)| it.start <= it.end && it.end <= most);
            let window = buffer.slice(bounds.clone());
            assert_eq!(window.is_ok(), fits, "{bounds:?} of {range:?}");
            let Ok(window) = window else { continue };
            assert_eq!(Some(window.len()), volume(bounds.map(|it| it.len())));
            queue.fill(&window, [])?;
            queue.copy(&window, &Buffer::<_, 3>::zeroed(range)?.slice(range.map(|end| 0..end))?)?;
            assert_eq!(window.host_read()?.range(), window.range());
            windows += usize::from(!window.is_empty());
        }
        assert!(windows > 50, "{windows}");
        queues.iter().try_for_each(Queue::wait)
    });
}
