//! `sycl::random`: published values, and the distributions.

use sycl::random::{Philox, philox4x32};

use crate::support::*;

/// Counter, key and result: the lines `philox4x32 10` of `kat_vectors` in Random123, by D. E. Shaw
/// Research.
const KNOWN_ANSWERS: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([!0; 4], [!0; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

#[apply(case)]
fn blocks_are_those_of_random123(queue: &Queue) -> Outcome {
    let (cases, blocks) = (Buffer::from(KNOWN_ANSWERS), filled([3], [0; 4]));
    let kernel = kernel!([cases = cases.read(), block = blocks.each_mut()] |i: Item| {
        *block = philox4x32(cases[i].0, cases[i].1);
    });
    queue.parallel_for(3, kernel)?;
    expect(&blocks, KNOWN_ANSWERS.map(|(_, _, block)| block))
}

/// How to reach a word: draw some, skip some, and draw some more.
#[derive(Clone, Copy, DeviceCopy)]
struct Route {
    seed: u64,
    stream: u64,
    steps: [u64; 3],
}

fn words_after(queue: &Queue, routes: &[Route]) -> sycl::Result<Buffer<u32>> {
    let (routes, words) = (Buffer::from(routes), filled([routes.len()], 0));
    let kernel = kernel!([routes = routes.read(), word = words.each_mut()] |i: Item| {
        let Route { seed, stream, steps: [before, skipped, after] } = routes[i];
        let mut random = Philox::new(seed, stream);
        (0..before).for_each(|_| _ = random.next_u32());
        random.skip(skipped);
        (0..=after).for_each(|_| *word = random.next_u32());
    });
    queue.parallel_for(words.range(), kernel)?;
    Ok(words)
}

/// C++26 requires this of the 10000th call of `std::philox4x32` with its default seed. The numbers are
/// as NVIDIA's libcu++ documents them.
#[apply(case)]
fn the_ten_thousandth_word_is_that_of_cpp(queue: &Queue) -> Outcome {
    let steps = [[9999, 0, 0], [0, 9999, 0], [1, 9997, 1], [3, 2, 9994]];
    let routes = steps.map(|steps| Route { seed: 20111115, stream: 0, steps });
    expect(&*words_after(queue, &routes)?, [1955073260; 4])
}

#[apply(case)]
fn seed_stream_and_position_select_the_word(queue: &Queue) -> Outcome {
    let (seed, stream) = (0x1111_2222_3333_4444, 0x5555_6666_7777_8888);
    let skips = [0, 1, 2, 3, 4, 7, (1 << 34) - 2, 0xfedc_ba98_7654_3210, u64::MAX - 1, u64::MAX];
    let routes = Vec::from_iter(ids([5, skips.len(), 5]).map(|[before, skip, after]| Route {
        seed,
        stream,
        steps: [before as u64, skips[skip], after as u64],
    }));
    let expected = routes.iter().map(|route| {
        let position = route.steps.into_iter().fold(0, u64::wrapping_add);
        let counter = [(position >> 2) as u32, (position >> 34) as u32, 0x7777_8888, 0x5555_6666];
        philox4x32(counter, [0x3333_4444, 0x1111_2222])[position as usize % 4]
    });
    expect(&*words_after(queue, &routes)?, expected)
}

#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
struct Draws {
    wide: u64,
    uniform: [f64; 2],
    normal: [f64; 2],
    below: u64,
}

const SEED: u64 = 7;
const STREAMS: usize = 1 << 15;

fn draw(stream: usize, bound: u64) -> Draws {
    let mut random = Philox::new(SEED, stream as u64);
    Draws {
        wide: random.next_u64(),
        uniform: [random.uniform_f32().into(), random.uniform_f64()],
        normal: [random.normal_f32().into(), random.normal_f64()],
        below: random.below(bound),
    }
}

fn draw_on(queue: &Queue, bound: u64) -> sycl::Result<Vec<Draws>> {
    let draws = filled([STREAMS], Draws::default());
    let kernel = kernel!([bound, it = draws.each_mut()] |i: Item| *it = draw(i.linear_id(), bound));
    queue.parallel_for(STREAMS, kernel)?;
    draws.to_vec()
}

/// Asserts that the mean of `samples` is within four standard errors of `expected`.
#[track_caller]
fn assert_mean(samples: impl Iterator<Item = f64>, expected: f64, variance: f64) {
    let (sum, count) = samples.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    let (mean, limit) = (sum / count, 4.0 * f64::sqrt(variance / count));
    assert!((mean - expected).abs() <= limit, "the mean is {mean}, not {expected} ± {limit}");
}

#[track_caller]
fn assert_share(samples: impl Iterator<Item = bool>, probability: f64) {
    assert_mean(samples.map(f64::from), probability, probability * (1.0 - probability));
}

#[apply(case)]
fn draws_follow_from_the_words(queue: &Queue) -> Outcome {
    for (stream, found) in draw_on(queue, 1000)?.into_iter().enumerate().take(2000) {
        let words = [0, 1, 2, 3].map(|block| philox4x32([block, 0, stream as u32, 0], [7, 0]));
        let word = |at: usize| u64::from(words[at / 4][at % 4]);
        let wide = |at: usize| word(at) + (word(at + 1) << 32);
        let fraction = |bits: u64, count: i32| bits as f64 * 0.5f64.powi(count);
        assert_eq!(found.wide, wide(0));
        assert_eq!(found.uniform, [fraction(word(2) >> 8, 24), fraction(wide(3) >> 11, 53)]);
        assert_eq!(u128::from(found.below), (u128::from(wide(11)) * 1000) >> 64);

        let normal = |tail: f64, turns: f64| {
            (-2.0 * tail.ln()).sqrt() * (std::f64::consts::TAU * turns).cos()
        };
        let single = normal(fraction(word(5) + 1, 32), fraction(word(6) >> 8, 24));
        let double = normal(fraction(wide(7), 64), fraction(wide(9) >> 11, 53));
        assert!((found.normal[0] - single).abs() < 1e-5, "{found:?} has no {single}");
        assert!((found.normal[1] - double).abs() < 1e-13, "{found:?} has no {double}");
    }
    Ok(())
}

#[apply(case)]
fn floats_have_their_distributions(queue: &Queue) -> Outcome {
    let draws = draw_on(queue, 1)?;
    for width in 0..2 {
        let uniform = || draws.iter().map(|it| it.uniform[width]);
        assert!(uniform().all(|x| (0.0..1.0).contains(&x)));
        assert_mean(uniform(), 0.5, 1.0 / 12.0);
        assert_mean(uniform().map(|x| (x - 0.5).powi(2)), 1.0 / 12.0, 1.0 / 180.0);
        let neighbours = uniform().zip(uniform().skip(1));
        assert_mean(neighbours.map(|(x, y)| (x - 0.5) * (y - 0.5)), 0.0, 1.0 / 144.0);

        for (power, moment, variance) in [(1, 0., 1.), (2, 1., 2.), (3, 0., 15.), (4, 3., 96.)] {
            assert_mean(draws.iter().map(|it| it.normal[width].powi(power)), moment, variance);
        }
        assert_share(draws.iter().map(|it| it.normal[width].abs() > 3.0), 0.0026998);
    }
    Ok(())
}

/// Under the largest bound, a remainder would favour the first third, and scaling without a second
/// try would favour the multiples of three.
#[apply(case)]
fn bounded_integers_are_unbiased(queue: &Queue) -> Outcome {
    assert!(draw_on(queue, 1)?.iter().all(|it| it.below == 0));
    for bound in [6, 3 << 62] {
        let draws = draw_on(queue, bound)?;
        assert!(draws.iter().all(|it| it.below < bound));
        for third in 0..3 {
            assert_share(draws.iter().map(|it| it.below % 3 == third), 1.0 / 3.0);
            assert_share(draws.iter().map(|it| it.below / (bound / 3) == third), 1.0 / 3.0);
        }
    }
    Ok(())
}

#[apply(case)]
fn a_bound_of_zero_fails_the_launch(queue: &Queue) -> Outcome {
    let error = draw_on(queue, 0).expect_err("it has nothing to draw");
    assert_mentions(&error.to_string(), "a bound of 0");
    Ok(())
}
