//! Buffers and launches have up to three dimensions, and a launch can cover part of a buffer.
//!
//! Indices are `[row, column]`. The last varies fastest, as in SYCL, so it is CUDA's `x`.

use sycl::prelude::*;

#[sycl::kernel]
fn laplacian(item: Item<2>, u: View<i32, 2>, out: &mut i32) {
    let [y, x] = item.id().into();
    *out = u[[y - 1, x]] + u[[y + 1, x]] + u[[y, x - 1]] + u[[y, x + 1]] - 4 * u[[y, x]];
}

fn main() -> sycl::Result<()> {
    let queue = Queue::new()?;
    println!("Running on {}", queue.device());

    // The Laplacian of y³ + x² is 6y + 2.
    let heights = (0..4).flat_map(|y| (0..5).map(move |x| y * y * y + x * x));
    let u = Buffer::from_vec(heights.collect(), [4, 5])?;
    let out = Buffer::zeroed([4, 5])?;

    // Only the interior has four neighbours.
    queue.parallel_for([1..3, 1..4], laplacian(u.read(), out.each_mut()))?;

    let expected = [[0; 5], [0, 8, 8, 8, 0], [0, 14, 14, 14, 0], [0; 5]];
    assert_eq!(out.to_vec()?, expected.as_flattened());
    println!("The interior is right, and the edge is untouched");
    Ok(())
}
