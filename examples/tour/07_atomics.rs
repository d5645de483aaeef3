//! When the data decides where a work-item writes, it needs `read_write()`, and often an atomic.
//!
//! That gives each work-item a `Shared`, which lends no references, like a slice of `Cell`s. Try
//! `counts.set(bin, counts.get(bin) + 1)` below. It is safe but wrong, and `SYCL_CHECK=1` says where.

use sycl::MemoryOrder::Relaxed;
use sycl::prelude::*;

#[sycl::kernel]
fn count_bytes(i: Item, text: &[u8], counts: Shared<u32>) {
    let bin = usize::from(text[i]);
    counts.atomic(bin).fetch_add(1, Relaxed); // CUDA's `atomicAdd`
}

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?;
    println!("Running on {}", queue.device());

    let text = Buffer::from(b"abracadabra".repeat(1000));
    let counts = Buffer::zeroed(256)?;

    queue.parallel_for(text.range(), count_bytes(text.read(), counts.read_write()))?;

    let counts = counts.host_read()?;
    assert_eq!(
        b"abcdrz".map(|letter| counts[usize::from(letter)]),
        [5000, 2000, 1000, 1000, 2000, 0]
    );
    println!("The counts are right");
    Ok(())
}
