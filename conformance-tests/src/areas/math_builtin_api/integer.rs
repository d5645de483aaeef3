//! Integer functions, against 128-bit arithmetic (4.17.7).

use sycl::math::{self, Integer, Upsample};

use crate::areas::lanes::*;
use crate::support::*;

fn sums_and_products<T>(side: &mut impl Side)
where
    T: Integer + Sample + Into<i128> + num_traits::Bounded,
{
    let [x, y, z] = side.draw::<T, 3>();
    let ([a, b, c], bits): ([i128; 3], _) = ([x, y, z].map(T::into), 8 * size_of::<T>());
    let wrapped = |exact: i128| T::from_word(exact as u64);
    side.check([math::hadd(x, y)], |_| wrapped((a + b).div_euclid(2)));
    side.check([math::rhadd(x, y)], |_| wrapped((a + b + 1).div_euclid(2)));
    // The bits that a product of two `u64` wraps into the sign are still the right ones.
    side.check([math::mul_hi(x, y)], |_| wrapped(a.wrapping_mul(b) >> bits));
    side.check([math::mad_hi(x, y, z)], |_| wrapped((a.wrapping_mul(b) >> bits) + c));
    side.check([math::mad_sat(x, y, z)], |_| {
        let exact = a.saturating_mul(b).saturating_add(c);
        wrapped(exact.clamp(T::min_value().into(), T::max_value().into()))
    });
}

fn upsample<T: Upsample<Low: Sample + Into<i128>, Joined: Sample> + Sample + Into<i128>>(
    side: &mut impl Side,
) {
    let ([hi], [lo]) = (side.draw::<T, 1>(), side.draw::<T::Low, 1>());
    let expected = || hi.into() * (1 << (8 * size_of::<T>())) + lo.into();
    side.check([math::upsample(hi, lo)], |_| Sample::from_word(expected() as u64));
}

/// 4.17.7 (M4): none of them overflows on the way to its result.
#[apply(case)]
fn integer_functions(queue: &Queue) -> Outcome {
    probe!(queue, |side| {
        sums_and_products::<i8>(side);
        sums_and_products::<u8>(side);
        sums_and_products::<i16>(side);
        sums_and_products::<u16>(side);
        sums_and_products::<i32>(side);
        sums_and_products::<u32>(side);
        sums_and_products::<i64>(side);
        sums_and_products::<u64>(side);
        upsample::<i8>(side);
        upsample::<u16>(side);
        upsample::<i32>(side);
        upsample::<u32>(side);

        let [x, y, z] = side.draw::<i32, 3>();
        let low = |value: i32| (i64::from(value) + (1 << 23)).rem_euclid(1 << 24) - (1 << 23);
        side.check([math::mul24(x, y)], |_| (low(x) * low(y)) as i32);
        side.check([math::mad24(x, y, z)], |_| (low(x) * low(y) + i64::from(z)) as i32);
        let ([x, y, z], low) = (side.draw::<u32, 3>(), |value: u32| u64::from(value) % (1 << 24));
        side.check([math::mad24(x, y, z)], |_| (low(x) * low(y) + u64::from(z)) as u32);
    })
}

/// 4.17.7 (M4): Rust's methods stand for the rest; zero has as many leading and trailing zeros as bits.
#[apply(case)]
fn integer_methods(queue: &Queue) -> Outcome {
    macro_rules! methods {
        ($side:ident: $($type:ident),*) => {$(
            let [x, y] = $side.draw::<$type, 2>();
            let ([a, b], bits) = ([x, y].map(i128::from), 0..$type::BITS);
            let is_clear = |bit: &u32| a >> bit & 1 == 0;
            $side.check([x.leading_zeros()], |_| bits.clone().rev().take_while(is_clear).count() as u32);
            $side.check([x.trailing_zeros()], |_| bits.clone().take_while(is_clear).count() as u32);
            $side.check([x.count_ones()], |_| bits.end - bits.clone().filter(is_clear).count() as u32);
            $side.check([u64::from(x.abs_diff(y))], |_| (a - b).unsigned_abs() as u64);
            $side.check([x.saturating_add(y), x.saturating_sub(y)], |at| {
                [a + b, a - b][at].clamp($type::MIN.into(), $type::MAX.into()) as $type
            });
            $side.check([x.rotate_left(y as u32)], |_| {
                let ones = bits.clone().filter(|bit| !is_clear(bit));
                ones.fold(0, |sum: $type, bit| sum | 1 << (b + i128::from(bit)).rem_euclid(bits.end.into()))
            });
        )*};
    }
    probe!(queue, |side| {
        methods!(side: i8, u16, i32, u32, i64);
    })
}
