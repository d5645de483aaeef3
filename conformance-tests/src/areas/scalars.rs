//! Values on their way to a device and back (3.13.1, 4.12.4).

use std::fmt::Debug;
use std::marker::PhantomData;
use std::num::{NonZero, Wrapping};

use crate::support::*;

/// Sends `a` by value and `b` through a buffer, each behind a byte that upsets its alignment.
pub(super) fn round_trip<T: DeviceCopy + PartialEq + Debug>(queue: &Queue, a: T, b: T) -> Outcome {
    let (from, out) = (Buffer::from([a, b]), filled([3], (0, b, 0, a)));
    let copy = kernel!([x = 1u8, a, y = 2u8, from = from.read(), out = out.each_mut()] |_: Item| {
        *out = (x, a, y, from[1]);
    });
    queue.parallel_for(2, copy)?;
    expect(&out, [(1, a, 2, b), (1, a, 2, b), (0, b, 0, a)])
}

/// Swaps neighbours by way of shared global memory and local memory.
pub(super) fn share<T: Pod + PartialEq + Debug>(queue: &Queue, a: T, b: T) -> Outcome {
    let data = Buffer::from([a, b, b, a]);
    let swap = kernel!([data = data.read_write(), scratch = Local::<T>::new(2)] |it: NdItem| {
        scratch.set(it.local_id(), data.get(it));
        it.barrier();
        data.set(it, scratch.get(1 - it.local_id()[0]));
    });
    queue.parallel_for(NdRange::new(4, 2), swap)?;
    expect(&data, [b, a, a, b])
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Pod)]
#[repr(C)]
struct Padded {
    tag: u8,
    wide: u64,
    tail: [u16; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Pod)]
#[repr(align(256))]
struct Aligned<T>(T, u8);

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
enum Shape {
    Point,
    Circle(f32),
    Box { sides: [f64; 2], is_solid: bool },
}

/// 4.12.4: integers of every width, at their extremes.
#[apply(case)]
fn integers(queue: &Queue) -> Outcome {
    round_trip(queue, i8::MIN, -1)?;
    round_trip(queue, u16::MAX, 0x8001)?;
    round_trip(queue, i32::MIN, i32::MAX)?;
    round_trip(queue, u64::MAX - 1, 1 << 63)?;
    round_trip(queue, u128::MAX - 1, 1 << 64)?;
    round_trip(queue, (i128::MIN, Wrapping(7u16), isize::MIN), (-1, Wrapping(0), 1))
}

/// 4.12.4: floats keep every bit while they are only moved, even a signalling NaN's.
#[apply(case)]
fn floats(queue: &Queue) -> Outcome {
    let out = filled([1], (0.0f32, 0.0f64));
    for (single, double) in [(1, 1), (1 << 31, 1 << 63), (0x7f80_0001, 0xfff0_0000_0000_0001)] {
        let (a, b) = (f32::from_bits(single), f64::from_bits(double));
        queue.single_task(kernel!([a, b, out = out.each_mut()] || *out = (a, b)))?;
        let (a, b) = out.host_read()?[0];
        assert_eq!((a.to_bits(), b.to_bits()), (single, double));
    }
    Ok(())
}

/// 3.13.1: types with invalid bit patterns, and options that hide in them.
#[apply(case)]
fn niches(queue: &Queue) -> Outcome {
    round_trip(queue, true, false)?;
    round_trip(queue, [Some(true), None, Some(false)], [None; 3])?;
    round_trip(queue, ('\u{10ffff}', NonZero::new(5u32)), ('a', None))?;
    round_trip(queue, Some(Some(Shape::Point)), Some(None))
}

/// 3.13.1: the device reads an enum's variants as the host wrote them.
#[apply(case)]
fn enums(queue: &Queue) -> Outcome {
    fn grow(shape: Shape, by: Shape) -> Shape {
        match (shape, by) {
            (Shape::Point, _) => by,
            (Shape::Circle(r), Shape::Circle(more)) => Shape::Circle(r + more),
            (Shape::Circle(r), _) => Shape::Box { sides: [r.into(); 2], is_solid: true },
            (Shape::Box { is_solid: true, sides }, _) => Shape::Circle(sides[1] as f32),
            (Shape::Box { .. }, _) => Shape::Point,
        }
    }
    let [hollow, solid] = [false, true].map(|is_solid| Shape::Box { sides: [2.0, 3.0], is_solid });
    let shapes = [Shape::Point, Shape::Circle(1.5), hollow, solid];
    for by in shapes {
        let data = Buffer::from(shapes);
        queue.parallel_for(4, kernel!([by, x = data.each_mut()] |_: Item| *x = grow(*x, by)))?;
        expect(&data, shapes.map(|shape| grow(shape, by)))?;
    }
    Ok(())
}

/// 3.13.1: structs with padding, by value and in shared memory.
#[apply(case)]
fn padded_structs(queue: &Queue) -> Outcome {
    let a = Padded { tag: 1, wide: u64::MAX - 2, tail: [3, 4, 5] };
    let b = Padded { tag: 6, wide: 7, tail: [8, 9, u16::MAX] };
    round_trip(queue, a, b)?;
    share(queue, a, b)?;
    share(queue, (1u8, u128::MAX, [2u8; 3]), (3, 4, [5; 3]))
}

/// 3.13.1: an over-aligned type arrives whole, and is aligned wherever a reference to it exists.
#[apply(case)]
fn over_aligned_structs(queue: &Queue) -> Outcome {
    let (a, b) = (Aligned(1.5f64, 2), Aligned(-3.0, 4));
    round_trip(queue, a, b)?;
    share(queue, a, b)?;
    // The host checks the addresses: in the kernel, the optimiser would assume the answer.
    let (data, addresses) = (Buffer::from([a, b]), filled([2], 1));
    let locate = kernel!([x = data.each_mut(), address = addresses.each_mut()] |_: Item| {
        *address = std::ptr::from_mut(x).addr();
    });
    queue.parallel_for(2, locate)?;
    assert!(addresses.to_vec()?.iter().all(|address| address % 256 == 0));
    Ok(())
}

/// 3.13.1: values of no size take no room, and displace nothing.
#[apply(case)]
fn values_of_no_size(queue: &Queue) -> Outcome {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Pod)]
    struct Unit;
    round_trip(queue, (), ())?;
    round_trip(queue, (Unit, [0u128; 0], PhantomData::<str>), (Unit, [], PhantomData))?;
    share(queue, (Unit, 1u8), (Unit, 2))
}

/// 4.6.4.4 (P9): a kilobyte of arguments always fits, and more than `MaxParameterSize` is refused.
#[apply(case)]
fn large_values(queue: &Queue) -> Outcome {
    fn look_up<const N: usize>(queue: &Queue, out: &Buffer<u32>) -> sycl::Result<Event> {
        let table: [u32; N] = std::array::from_fn(|at| (at * at) as u32);
        let kernel = kernel!([table, out = out.each_mut()] |_: Item| *out = table[*out as usize]);
        queue.parallel_for(out.range(), kernel)
    }
    let out = Buffer::from_iter(0..240);
    look_up::<240>(queue, &out)?;
    assert!(queue.device().get_info::<info::device::MaxParameterSize>()? < 4 * 17_000);
    refused(look_up::<17_000>(queue, &out), Errc::KernelArgument);
    expect(&out, (0..240).map(|at| at * at))
}

/// 4.14.1 (V5): `f16` is IEEE 754's binary16. Every value widens exactly, and narrows back.
#[apply(case)]
fn every_half(queue: &Queue) -> Outcome {
    use half::f16;
    let data = Buffer::from_iter((0..=u16::MAX).map(|bits| (f16::from_bits(bits), 0.0f32)));
    let widen = kernel!([x = data.each_mut()] |_: Item| {
        *x = (f16::from_f32(-x.0.to_f32()), x.0.to_f32());
    });
    queue.parallel_for(data.range(), widen)?;
    for (bits, (negated, wide)) in (0..=u16::MAX).zip(data.to_vec()?) {
        let magnitude = match (i32::from(bits >> 10 & 31), f32::from(bits & 1023)) {
            (0, fraction) => libm::scalbnf(fraction, -24),
            (31, 0.0) => f32::INFINITY,
            (31, _) => {
                assert!(wide.is_nan() && negated.is_nan(), "for {bits:#x}");
                continue;
            }
            (exponent, fraction) => libm::scalbnf(1024.0 + fraction, exponent - 25),
        };
        assert_eq!(wide.to_bits(), magnitude.to_bits() | u32::from(bits >> 15) << 31);
        assert_eq!(negated.to_bits(), bits ^ 0x8000);
    }
    Ok(())
}

/// The derives' own methods must not take the place of a type's.
#[apply(case)]
fn derived_traits_take_no_common_names(_: &Queue) -> Outcome {
    #[derive(Clone, Copy, DeviceCopy, Pod)]
    struct Counter(u32);
    impl Counter {
        fn store(&self) -> u32 {
            self.0
        }

        fn pack(&mut self) {
            self.0 += 1;
        }
    }
    let mut counter = Counter(1);
    counter.pack();
    assert_eq!(counter.store(), 2);
    Ok(())
}
