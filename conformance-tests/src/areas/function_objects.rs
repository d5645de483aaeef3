//! The standard operators, and their identities (4.17.1, 4.9.2).

use std::num::Wrapping;

use half::f16;

use crate::support::*;

/// 4.17.1: each operator on integers, floats and `bool`, in a kernel.
#[apply(case)]
fn operators_compute(queue: &Queue) -> Outcome {
    let pairs = [(12, -10), (-7, -7), (0, i16::MAX.into()), (3, 0)];
    let (input, integers) = (Buffer::from(pairs), filled([4], [0i32; 7]));
    let (floats, truths) = (filled([4], [0f64; 4]), filled([4], [false; 2]));
    let apply = kernel!([
        input = input.read(), integers = integers.each_mut(), floats = floats.each_mut(),
        truths = truths.each_mut(),
    ] |i: Item| {
        let (a, b) = input[i];
        let (x, y) = (f64::from(a) / 4.0, f64::from(b) / 4.0);
        *integers = [
            Plus.apply(a, b), Multiplies.apply(a, b), Minimum.apply(a, b), Maximum.apply(a, b),
            BitAnd.apply(a, b), BitOr.apply(a, b), BitXor.apply(a, b),
        ];
        *floats = [Plus.apply(x, y), Multiplies.apply(x, y), Minimum.apply(x, y), Maximum.apply(x, y)];
        *truths = [LogicalAnd.apply(a != 0, b > 0), LogicalOr.apply(a > 0, b > 0)];
    });
    queue.parallel_for(4, apply)?;
    expect(&integers, pairs.map(|(a, b)| [a + b, a * b, a.min(b), a.max(b), a & b, a | b, a ^ b]))?;
    let quarters = pairs.map(|(a, b)| (f64::from(a) / 4.0, f64::from(b) / 4.0));
    expect(&floats, quarters.map(|(x, y)| [x + y, x * y, x.min(y), x.max(y)]))?;
    assert!(LogicalAnd.apply(true, true));
    expect(&truths, [[false, true], [false, false], [false, true], [false, true]])
}

/// 4.17.1 (G7): of two equal values, `Minimum` and `Maximum` give the first. A NaN always loses.
#[apply(case)]
fn ties_go_to_the_first(queue: &Queue) -> Outcome {
    let pairs = [(0.0f32, -0.0f32), (-0.0, 0.0), (1.0, f32::NAN), (f32::NAN, 2.0)];
    let (input, bits) = (Buffer::from(pairs), filled([4], [0u32; 2]));
    let choose = kernel!([input = input.read(), bits = bits.each_mut()] |i: Item| {
        let (a, b) = input[i];
        *bits = [Minimum.apply(a, b).to_bits(), Maximum.apply(a, b).to_bits()];
    });
    queue.parallel_for(4, choose)?;
    expect(&bits, [0.0f32, -0.0, 1.0, 2.0].map(|winner| [winner.to_bits(); 2]))
}

fn identity<T: Identity<Op>, Op>(_: Op) -> T {
    T::IDENTITY
}

/// 4.9.2 (R3): the known identities, which for floats are the infinities.
#[apply(case)]
fn identities(queue: &Queue) -> Outcome {
    type All = ([i8; 7], [u64; 7], [f32; 4], [f16; 4], [bool; 2], Wrapping<u16>);
    let all: Buffer<Option<All>> = Buffer::from([None]);
    let gather = kernel!(
        [all = all.each_mut()] || {
            macro_rules! of {
            ($($operator:ident)*) => { [$(identity($operator)),*] };
        }
            *all = Some((
                of!(Plus Multiplies Minimum Maximum BitAnd BitOr BitXor),
                of!(Plus Multiplies Minimum Maximum BitAnd BitOr BitXor),
                of!(Plus Multiplies Minimum Maximum),
                of!(Plus Multiplies Minimum Maximum),
                of!(LogicalAnd LogicalOr),
                identity(BitAnd),
            ));
        }
    );
    queue.single_task(gather)?;
    let floats = [0.0, 1.0, f32::INFINITY, f32::NEG_INFINITY];
    let (signed, unsigned) = ([0, 1, 127, -128, -1, 0, 0], [0, 1, u64::MAX, 0, u64::MAX, 0, 0]);
    expect(
        &all,
        [Some((
            signed,
            unsigned,
            floats,
            floats.map(f16::from_f32),
            [true, false],
            Wrapping(65535),
        ))],
    )
}
