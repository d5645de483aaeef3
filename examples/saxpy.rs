//! The smallest useful program: `y += a * x`.

use sycl::prelude::*;

#[rustfmt::skip]
fn main() -> sycl::Result<()> {
    let queue = Queue::new()?; // the best device here; the CPU is always there
    println!("{}", queue.device().get_info::<info::device::Name>()?);

    let x = Buffer::from(vec![1.0f32; 1 << 20]);
    let y = Buffer::from(vec![2.0f32; 1 << 20]);
    let a = 3.0f32;
    queue.parallel_for(x.range(), kernel!([a, x = x.read(), y = y.each_mut()] |i: Item| *y += a * x[i]))?;

    assert_eq!(y.host_read()?[0], 5.0); // waits for the kernel and brings the data back
    Ok(())
}
