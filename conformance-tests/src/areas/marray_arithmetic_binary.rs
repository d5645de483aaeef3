//! Arithmetic on marrays (4.14.3.1).

use sycl::Marray;

use super::lanes::*;
use super::panics::panic_of;
use crate::support::*;

/// 4.14.3.1 (V4, V5): each operator works per element, with a scalar on either side.
#[apply(case)]
fn operators_work_per_element(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        binary!(side, Marray<i8, 3>: + - * / %);
        binary!(side, Marray<u64, 1>: + - * / %);
        binary!(side, Marray<f32, 33>: -);
        binary!(side, Marray<f16, 1>: - /);
        binary!(side, Marray<f64, 5>: + - * /);
    })
}

/// 4.14.3.1 (V4): a division by zero in any element panics, at the kernel's line.
#[apply(case)]
fn division_by_zero_panics(queue: &Queue) -> Outcome {
    let data = Buffer::from([Marray::new([1, 2, 3, 4, 0u32])]);
    let (line, kernel) = (line!(), kernel!([x = data.each_mut()] |_: Item| *x = 12 / *x));
    let panic = panic_of(queue.parallel_for(1, kernel))?;
    assert_mentions(&panic.message, "divide by zero");
    assert_eq!((&*panic.file, panic.line), (file!(), line));
    Ok(())
}
