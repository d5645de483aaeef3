//! Each macro and derive, in each of its forms, under the lints that strict crates turn on.

#![deny(warnings, missing_docs, unreachable_pub, unused_qualifications, unused_results)]
#![forbid(unsafe_code)]

use sycl::accessor::{EachMut, Read};
use sycl::prelude::*;

sycl::kernels!();

/// A struct with padding.
#[derive(Clone, Copy, DeviceCopy, Pod)]
pub struct Particle<T, const N: usize> {
    position: [T; N],
    kind: u8,
}

#[derive(Clone, Copy, DeviceCopy, Pod)]
struct Metres(f32);

#[derive(Clone, Copy, DeviceCopy, Pod)]
struct Marker;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(u8)]
enum Boundary {
    Open = 1,
    Wall { friction: f32 },
}

/// Arguments that travel together.
#[derive(KernelArgs)]
pub struct Transfer<T: DeviceCopy> {
    /// The source.
    pub from: Read<T>,
    /// The destination.
    pub to: EachMut<T>,
}

/// A public struct whose field has a private type.
#[derive(KernelArgs)]
pub struct Ruler {
    _length: Metres,
}

#[derive(KernelArgs)]
struct Scaled(EachMut<f32>, f32);

/// A public, generic kernel.
#[sycl::kernel(work_group_size_hint(4), fma)]
pub fn transfer<T: DeviceCopy>(i: Item, job: TransferInKernel<T>) {
    *job.to = job.from[i];
}

#[sycl::kernel(reqd_work_group_size(N))]
fn rotate<const N: usize>(it: NdItem, x: &mut f32, mut by: usize, #[local] tile: Tile<f32, N>) {
    by += it.local_id()[0];
    tile.set(it.local_id(), *x);
    it.barrier();
    *x = tile.get(by % N);
}

#[sycl::kernel]
fn apply<F: Fn(f32) -> f32>(_: Item, x: &mut f32, f: F, (low, high): (f32, f32)) {
    *x = f(*x).max(low).min(high);
}

type Scratch<'item, T> = Tile<'item, T, 2, 2>;

#[sycl::kernel]
fn aliased<T: Pod>(_: NdItem, x: &mut T, #[local] scratch: Scratch<T>) {
    *x = scratch.get([1, 1]);
}

#[sycl::kernel]
fn idle(_: Item<3>) {}

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?;
    let (x, y, a) = (Buffer::from([1.0f32; 4]), Buffer::from([2.0f32; 4]), 3.0f32);

    queue.parallel_for(4, transfer(Transfer { from: x.read(), to: y.each_mut() }))?.wait()?;
    queue.parallel_for(NdRange::new(4, 4), rotate::<4>(x.each_mut(), 1))?.wait()?;
    queue.parallel_for(NdRange::new(4, 4), aliased(x.each_mut()))?.wait()?;
    queue.parallel_for([1, 1, 1], idle())?.wait()?;

    let negate = device_fn!(|x: f32| -x);
    let scale = device_fn!([a, negate, b = a + 1.0] |x: f32| a * negate(x) + b);
    queue.parallel_for(4, apply(x.each_mut(), scale, (0.0, 1.0)))?.wait()?;

    let job = Scaled(x.each_mut(), a);
    queue.parallel_for(4, kernel!(#[fast_math] [job] |_: Item| *job.0 *= job.1))?.wait()?;
    queue.single_task(kernel!(|| ()))?.wait()?;

    let data = (Particle { position: [a; 3], kind: 0 }, Metres(a), Marker);
    for boundary in [Boundary::Open, Boundary::Wall { friction: 0.5 }] {
        let brake = kernel!([data, boundary, y = y.each_mut(),] move |_: Item| {
            if let Boundary::Wall { friction } = boundary {
                *y = friction * data.0.position[usize::from(data.0.kind)] + data.1.0;
            }
        });
        queue.parallel_for(4, brake)?.wait()?;
    }
    Ok(())
}
