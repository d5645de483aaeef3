//! Indexing is checked on every device, and a kernel's panic comes back as an error.
//!
//! Unlike a fault in CUDA, it names the line and the work-item, and the device stays usable.

use sycl::prelude::*;

#[sycl::kernel]
fn look_up(i: Item, table: &[u32], keys: &[usize], found: &mut u32) {
    *found = table[keys[i]];
}

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?;
    println!("Running on {}", queue.device());

    let table = Buffer::from([10, 20, 30]);
    let keys = Buffer::from([2, 0, 7, 1]); // the table has no element 7
    let found = Buffer::zeroed(4)?;

    // Submission succeeds. The error comes to whoever waits for the launch or needs its output.
    queue.parallel_for(4, look_up(table.read(), keys.read(), found.each_mut()))?;
    let error = found.to_vec().unwrap_err();
    assert_eq!(error.kernel_panic().unwrap().work_item, [2]);
    println!("As expected, {error}");

    // `no_init()` discards what the buffer held, and the error with it.
    keys.host_write()?[2] = 1;
    queue.parallel_for(4, look_up(table.read(), keys.read(), found.each_mut().no_init()))?;
    assert_eq!(found.to_vec()?, [30, 10, 20, 20]);
    println!("With the key mended, the answer is right");
    Ok(())
}
