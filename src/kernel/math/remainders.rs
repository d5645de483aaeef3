//! IEEE 754's remainder.

use super::float::{Float, Wide};

/// `x - n * y`, where `n` is the integer nearest `x / y`, and even in a tie. Exact.
pub fn remainder<T: Float>(x: T, y: T) -> T {
    remquo(x, y).0
}

/// [`remainder`], and the low seven bits of its `|n|` with the sign of `x / y`. Exact.
pub fn remquo<T: Float>(x: T, y: T) -> (T, i32) {
    let (rest, quotient) = divide(x.widen(), y.widen());
    (T::narrow(rest), quotient)
}

fn divide<T: Wide>(x: T, y: T) -> (T, i32) {
    // Long division. A multiple that overflows is larger than `x`, as it should be.
    let divisor = y.abs();
    let (mut rest, mut quotient) = (x.abs() % (divisor * T::of(128.0)), 0);
    for bit in (0..7).rev() {
        let multiple = divisor * T::power_of_two(bit);
        if rest >= multiple {
            (rest, quotient) = (rest - multiple, quotient | 1 << bit);
        }
    }
    let lack = divisor - rest;
    if rest > lack || (rest == lack && quotient & 1 == 1) {
        (rest, quotient) = (-lack, (quotient + 1) & 127);
    }
    let sign = T::of(1.0).copysign(x);
    (rest * sign, if sign == T::of(1.0).copysign(y) { quotient } else { -quotient })
}
