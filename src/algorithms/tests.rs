//! The GPU's form of each algorithm, on the CPU device, with each width of sub-group. The device suite
//! has the rest, but reaches this form only where there is a GPU.

use std::cell::Cell;

use super::staging::tile_length;
use super::*;
use crate::backend::ArgumentBlock;
use crate::kernel::entry::{Attributes, Descriptor};
use crate::runtime::binder::Binder;
use crate::value::closed::Closed;
use crate::{Buffer, Device, DeviceFn, Errc, Kernel, Plus, Queue, Result, cpu_selector};

thread_local! {
    static WIDTH: Cell<Option<usize>> = const { Cell::new(None) };
}

pub(super) fn forced_width() -> Option<usize> {
    WIDTH.get()
}

pub(super) struct WithForcedWidth<K>(pub(super) K);

impl<K> Closed for WithForcedWidth<K> {}

impl<K: Kernel> Kernel for WithForcedWidth<K> {
    type Space = K::Space;

    fn __descriptor(&self) -> Descriptor {
        let mut descriptor = self.0.__descriptor();
        let attributes = Attributes { sub_group_size: forced_width(), ..*descriptor.attributes };
        descriptor.attributes = Box::leak(Box::new(attributes));
        descriptor
    }

    fn __pack(&self, binder: &mut Binder<'_>, block: &mut ArgumentBlock) {
        self.0.__pack(binder, block);
    }
}

fn queue_with(width: usize) -> Result<Queue> {
    WIDTH.set(Some(width));
    Queue::with_device(&Device::select(cpu_selector)?)
}

fn numbers(length: usize) -> Vec<u32> {
    let mix = |at: u64| (at.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_pow(3) >> 32) as u32;
    (1..=length as u64).map(mix).collect()
}

/// So large that a tile is short, and the tests reach many tiles. The first two words are an affine
/// map, and those do not commute.
type Map = [u64; 6];

fn compose([a, b, ..]: Map, [c, d, rest @ ..]: Map) -> Map {
    [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d), rest[0], rest[1], rest[2], rest[3]]
}

#[test]
fn scans_keep_the_order_through_every_level() -> Result<()> {
    let tile = tile_length::<Map>();
    for (width, length) in [(4, 17 * tile + 1), (8, 9 * tile), (32, 2 * tile - 1), (64, tile + 65)]
    {
        let queue = queue_with(width)?;
        let map = |x: u32| [u64::from(x | 1), x.into(), 0, 0, 0, x.into()];
        let input: Vec<Map> = numbers(length).into_iter().map(map).collect();
        let init = [3, 5, 0, 0, 0, 0];
        let (mut sum, mut exclusive) = (init, Vec::new());
        for &element in &input {
            exclusive.push(sum);
            sum = compose(sum, element);
        }
        let data = Buffer::from(input);
        exclusive_scan(&queue, &data, &data, init, DeviceFn::new(compose))?;
        assert!(data.to_vec()? == exclusive, "width {width}");
    }
    Ok(())
}

#[test]
fn scans_form_no_sum_beyond_their_results() -> Result<()> {
    let (queue, tile) = (queue_with(32)?, tile_length::<u32>());
    let add = DeviceFn::new(u32::strict_add);
    for length in [1, 31, 32, 31 * 32 + 1, tile, tile + 1] {
        let (mut input, output) = (vec![1; length], Buffer::zeroed(length)?);
        input[0] = u32::MAX - (length as u32 - 1);
        inclusive_scan(&queue, &Buffer::from(&input[..]), &output, add)?;
        assert!(output.to_vec()?.into_iter().eq(input[0]..=u32::MAX), "{length}");

        let init = std::mem::replace(&mut input[0], 1);
        input[length - 1] = u32::MAX;
        exclusive_scan(&queue, &Buffer::from(input), &output, init, add)?;
        assert!(output.to_vec()?.into_iter().eq(init..=u32::MAX), "{length}");
    }
    Ok(())
}

#[test]
fn a_panic_in_an_early_tile_ends_those_that_wait_for_it() -> Result<()> {
    let queue = queue_with(32)?;
    let data = Buffer::from_iter((0..5 * tile_length::<Map>()).map(|at| [at as u64; 6]));
    let fussy =
        DeviceFn::new(|a: Map, b: Map| if b[0] == 255 { panic!("not this one") } else { a });
    let error = inclusive_scan(&queue, &data, &data, fussy)?.wait().unwrap_err();
    assert_eq!(error.code(), Errc::Kernel);
    assert_eq!(error.kernel_panic().unwrap().message, "not this one");
    Ok(())
}

#[test]
fn copy_if_keeps_the_order() -> Result<()> {
    let tile = tile_length::<u32>();
    for (width, length) in [(4, 4 * tile + 1), (32, 0), (32, tile), (64, tile + 99)] {
        let (queue, input) = (queue_with(width)?, numbers(length));
        let (output, count) = (Buffer::from(vec![7; length]), Buffer::from([9]));
        let keeps = |x: u32| !x.is_multiple_of(3);
        copy_if(&queue, &Buffer::from(&input[..]), &output, &count, DeviceFn::new(keeps))?;
        let mut expected: Vec<_> = input.into_iter().filter(|&x| keeps(x)).collect();
        assert_eq!(count.to_vec()?, [expected.len()]);
        expected.resize(length, 7);
        assert!(output.to_vec()? == expected, "width {width}");
    }
    Ok(())
}

#[test]
fn reduce_and_histogram_take_each_element_once() -> Result<()> {
    let queue = queue_with(32)?;
    for length in [1, 4095, 4096, 2 * 4096 + 3841] {
        let input = numbers(length);
        let (data, sum) = (Buffer::from(&input[..]), Buffer::from([0]));
        transform_reduce(&queue, &data, &sum, 1, Plus, DeviceFn::new(u64::from))?;
        assert_eq!(sum.to_vec()?, [input.iter().fold(1, |sum, &x| sum + u64::from(x))]);

        let counts = Buffer::from([9; 5]);
        histogram(&queue, &data, &counts, DeviceFn::new(|x: u32| x as usize % 7))?;
        let count = |bin| input.iter().filter(|&&x| x % 7 == bin).count();
        assert_eq!(counts.to_vec()?, [0, 1, 2, 3, 4].map(count));
    }
    Ok(())
}

#[test]
fn sort_is_stable_across_tiles() -> Result<()> {
    for (width, length) in [(8, 4000), (32, 6 * 2048 + 1), (64, 4096)] {
        let queue = queue_with(width)?;
        // Some are equal to the padding. The values are long, so that a tile is short.
        let key = |x: u32| if x.is_multiple_of(5) { i16::MAX } else { (x >> 16) as i16 & !0x7e };
        let keys: Vec<i16> = numbers(length).into_iter().map(key).collect();
        let mut order: Vec<[u32; 5]> = (0..length as u32).map(|at| [at; 5]).collect();
        let (sorted, values) = (Buffer::from(&keys[..]), Buffer::from(&order[..]));
        sort_by_key(&queue, &sorted, &values)?;
        order.sort_by_key(|at| keys[at[0] as usize]);
        assert!(values.to_vec()? == order, "width {width}");
        assert!(sorted.to_vec()?.into_iter().eq(order.iter().map(|at| keys[at[0] as usize])));
    }
    Ok(())
}

/// Sixteen of them would fill a work-item's stack.
#[test]
fn a_histogram_takes_large_elements() -> Result<()> {
    let queue = Queue::with_device(&Device::select(cpu_selector)?)?;
    let (images, counts) = (Buffer::<[u8; 1 << 16]>::zeroed(3)?, Buffer::zeroed(2)?);
    histogram(&queue, &images, &counts, DeviceFn::new(|image: [u8; 1 << 16]| image[9].into()))?;
    assert_eq!(counts.to_vec()?, [3, 0]);
    Ok(())
}
