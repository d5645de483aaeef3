//! The operators of vectors (4.14.2.1).

use sycl::{Int4, Vector};

use super::lanes::*;
use super::panics::panic_of;
use crate::support::*;

/// 4.14.2.1 (V1): integer arithmetic works per lane, with a scalar on either side.
#[apply(case)]
fn integer_arithmetic(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        binary!(side, Vector<i8, 8>: -);
        // The unused fourth lane must not be divided by.
        binary!(side, Vector<i32, 3>: + - * / %);
        binary!(side, Vector<u64, 2>: + - * / %);
        assignments!(side, Vector<u16, 4>: += -= *= /= %=);
        let a: [i16; 8] = side.draw_if(|_, a| a != i16::MIN);
        side.check(-Vector::new(a), |at| 0 - a[at]);
    })
}

/// 4.14.2.1 (V1, V5): float arithmetic gives the scalars' bits in each lane.
#[apply(case)]
fn float_arithmetic(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        binary!(side, Vector<f16, 2>: - *);
        binary!(side, Vector<f32, 4>: + - * /);
        binary!(side, Vector<f32, 1>: %);
        assignments!(side, Vector<f64, 3>: += -= *= /=);
        let a = side.draw::<f32, 8>();
        side.check(-Vector::new(a), |at| -a[at]);
    })
}

/// 4.14.2.1 (V1): bit operators and shifts work per lane; `>>` keeps a sign.
#[apply(case)]
fn bits(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        binary!(side, Vector<i8, 4>: & | ^ << >>);
        binary!(side, Vector<u32, 3>: & | ^ << >>);
        assignments!(side, Vector<i64, 2>: &= |= ^= <<= >>=);
        let a = side.draw::<u16, 16>();
        side.check(!Vector::new(a), |at| u16::MAX - a[at]);
    })
}

/// 4.14.2.1 (V2, V5): a comparison gives -1 or 0 in signed lanes of the same width, and with a NaN
/// only `!=` holds.
#[apply(case)]
fn comparisons_give_masks(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        comparisons!(side, Vector<u8, 8>, truth::<i8>);
        comparisons!(side, Vector<f16, 2>, truth::<i16>);
        comparisons!(side, Vector<f32, 4>, truth::<i32>);
        comparisons!(side, Vector<f64, 3>, truth::<i64>);
        comparisons!(side, Vector<isize, 1>, truth::<isize>);
    })
}

/// 4.14.2.1 (V1): overflow follows the profile, and a panic blames the kernel's line.
#[apply(case)]
fn overflow_is_the_scalars(queue: &Queue) -> Outcome {
    let data = Buffer::from([Int4::new([1, 2, 3, i32::MAX])]);
    let (line, kernel) = (line!(), kernel!([x = data.each_mut()] |_: Item| *x += 1));
    let launch = queue.parallel_for(1, kernel);
    if !cfg!(debug_assertions) {
        launch?;
        return expect(&data, [Int4::new([2, 3, 4, i32::MIN])]);
    }
    let panic = panic_of(launch)?;
    assert_mentions(&panic.message, "overflow");
    assert_eq!((&*panic.file, panic.line), (file!(), line));
    Ok(())
}
