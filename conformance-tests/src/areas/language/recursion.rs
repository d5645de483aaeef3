//! Recursion. Most calls are followed by work, so they cannot become loops.

use super::*;

/// A loop and closed forms give the answers.
#[apply(case)]
fn fibonacci_and_ackermann(queue: &Queue) -> Outcome {
    fn fibonacci(n: u32) -> u32 {
        if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) }
    }

    fn ackermann(m: u32, n: u32) -> u32 {
        match (m, n) {
            (0, _) => n + 1,
            (_, 0) => ackermann(m - 1, 1),
            _ => ackermann(m - 1, ackermann(m, n - 1)),
        }
    }

    // Ackermann's depth is about its value, which is at most 29 here.
    let cases = inputs(|dice| {
        let m = dice.below(4);
        [dice.below(16), m, dice.below(if m == 3 { 3 } else { 10 })].map(|n| n as u32)
    });
    let found = results(queue, &cases, |[k, m, n]: [u32; 3]| [fibonacci(k), ackermann(m, n)])?;
    let expected = cases.iter().map(|&[k, m, n]| {
        let (fibonacci, _) = (0..k).fold((0, 1), |(a, b), _| (b, a + b));
        [fibonacci, [n + 1, n + 2, 2 * n + 3, (8 << n) - 3][m as usize]]
    });
    assert_same(&found, &Vec::from_iter(expected), "");
    Ok(())
}

/// Each cycle is entered at each of its functions, and one cycle calls the other.
#[apply(case)]
fn mutual_recursion(queue: &Queue) -> Outcome {
    fn ping(depth: u8, word: u64) -> u64 {
        if depth == 0 {
            return word;
        }
        let (low, is_odd) = pong(word as i16, depth - 1, word & 4 == 0);
        mix(word, low as u64) ^ u64::from(is_odd)
    }

    fn pong(low: i16, depth: u8, flips: bool) -> (i16, bool) {
        if depth == 0 {
            return (low, flips);
        }
        let word = ping(depth - 1, mix(low as u64, depth.into()));
        ((word >> 20) as i16 ^ low, (word % 2 == 1) != flips)
    }

    fn wide(n: u128, depth: u32) -> u128 {
        let mut bytes = (n as u32).to_le_bytes();
        if depth > 0 {
            in_place(&mut bytes[n as usize % 3..], depth - 1);
        }
        let word = u32::from_le_bytes(bytes);
        (n.wrapping_mul(n | 3) / (u128::from(word) + 1)) ^ n << (word % 128)
    }

    fn in_place(bytes: &mut [u8], depth: u32) {
        if let Some(x) = optional(depth, f32::from(bytes[0]) / 3.0) {
            bytes[1] ^= x.to_bits().to_le_bytes()[5];
        }
        bytes.reverse();
    }

    fn optional(depth: u32, x: f32) -> Option<f64> {
        let n = wide(u128::from(x.to_bits()) * 0x1_0000_0100_0001_0001, depth.checked_sub(1)?);
        Some(ping(n as u8 % 4, (n >> 30) as u64) as f64 * f64::from(x))
    }

    agree(queue, |dice| {
        let word = dice.roll();
        let (low, is_odd) = pong(word as i16, dice.below(40) as u8, word > 1 << 63);
        let n = wide(u128::from(word) << 50 | 5, dice.below(24) as u32);
        let mut bytes = word.to_le_bytes();
        in_place(&mut bytes, dice.below(24) as u32);
        [
            ping(dice.below(40) as u8, word),
            mix(low as u64, is_odd.into()),
            mix(n as u64, (n >> 64) as u64),
            digest(bytes),
            optional(dice.below(24) as u32, f32::from(word as u8)).map_or(1, f64::to_bits),
        ]
    })
}

/// Each call has its own argument and its own place for the result.
fn large_structs(dice: &mut Dice) -> [u64; 4] {
    #[derive(Clone, Copy)]
    struct Survey {
        calls: u16,
        bins: [u64; 12],
        mean: f32,
    }

    fn survey(depth: u64, word: u64, mut start: Survey) -> Survey {
        start.bins[word as usize % 12] ^= word;
        if depth == 0 {
            return Survey { calls: 1, mean: f32::from(word as u8), ..start };
        }
        let left = survey(depth - 1, mix(word, 1), start);
        let right = survey(depth / 3, mix(word, 2), start);
        Survey {
            calls: left.calls + right.calls + 1,
            bins: std::array::from_fn(|at| {
                mix(left.bins[at], right.bins[11 - at]) ^ start.bins[at]
            }),
            mean: (left.mean + right.mean) / 2.0,
        }
    }

    let start = Survey { calls: 0, bins: dice.array(1000), mean: 0.0 };
    let Survey { calls, bins, mean } = survey(dice.below(12), dice.roll(), start);
    [calls.into(), digest(bins), mean.to_bits().into(), digest(start.bins)]
}

/// The deepest call reads and writes a local of every caller.
fn a_linked_list_on_the_stack(dice: &mut Dice) -> [u64; 2] {
    struct Node<'a> {
        value: std::cell::Cell<u64>,
        next: Option<&'a Node<'a>>,
    }

    fn extend(next: Option<&Node>, more: u64, dice: &mut Dice) -> [u64; 2] {
        let node = Node { value: dice.roll().into(), next };
        let [walked, unwound] = if more > 0 {
            extend(Some(&node), more - 1, dice)
        } else {
            let nodes = std::iter::successors(Some(&node), |node| node.next);
            [nodes.fold(0, |state, node| mix(state, node.value.replace(state))), 0]
        };
        [walked, mix(unwound, node.value.get())]
    }

    extend(None, dice.below(50), dice)
}

/// Arrays are indexed by the input, so they stay in memory, where each call needs its own.
fn private_arrays(dice: &mut Dice) -> [u64; 3] {
    fn private(depth: u64, dice: &mut Dice) -> u64 {
        let mut words = dice.array::<9>(1000);
        for _ in 0..depth.min(1 + dice.below(8) / 7) {
            let below = private(depth - 1, dice);
            words[dice.index(9)] ^= below;
        }
        digest(words)
    }

    #[repr(align(64))]
    struct Line([u8; 5]);

    /// It starts from zeros each time, and lends its array to the next call.
    fn lent(depth: u64, callers: &mut [u8], dice: &mut Dice) -> u64 {
        let mut line = Line([0; 5]);
        line.0[dice.index(5)] = callers[dice.index(callers.len())];
        let below = if depth == 0 { 0 } else { lent(depth - 1, &mut line.0, dice) };
        callers[dice.index(callers.len())] ^= below as u8;
        // Without `black_box` the compiler would assume the alignment.
        let misalignment = std::hint::black_box(&raw const line).addr() % 64;
        mix(below, digest(line.0) ^ misalignment as u64)
    }

    let mut bytes = dice.roll().to_le_bytes();
    [private(dice.below(12), dice), lent(dice.below(30), &mut bytes, dice), digest(bytes)]
}

/// Floats that live across a call keep every bit, and nothing is fused or reordered.
fn floats(dice: &mut Dice) -> [u64; 3] {
    fn pairwise(terms: &[f32]) -> f32 {
        match terms {
            [] => 0.0,
            [only] => *only,
            _ => {
                let (left, right) = terms.split_at(terms.len() / 2);
                pairwise(left) + pairwise(right)
            }
        }
    }

    fn horner(x: f32, coefficients: &[f32]) -> f32 {
        coefficients.split_first().map_or(0.0, |(first, rest)| first + x * horner(x, rest))
    }

    /// The area under a square root, divided more finely where it bends.
    fn area(from: f64, to: f64, depth: u32) -> f64 {
        let middle = (from + to) / 2.0;
        let (chord, height) = ((from.sqrt() + to.sqrt()) / 2.0, middle.sqrt());
        if depth == 0 || height - chord < 1e-3 {
            return height * (to - from);
        }
        area(from, middle, depth - 1) + area(middle, to, depth - 1)
    }

    let terms = dice.array::<24>(2000).map(|n| (n as f32 - 1000.0) / 7.0);
    let terms = &terms[..dice.index(25)];
    [
        pairwise(terms).to_bits().into(),
        horner(dice.below(100) as f32 / 90.0, terms).to_bits().into(),
        area(dice.below(3) as f64, 3.0 + dice.below(99) as f64 / 9.0, 10).to_bits(),
    ]
}

#[apply(case)]
fn recursive_calls_keep_their_locals(queue: &Queue) -> Outcome {
    agree(queue, |dice| {
        join::<12>(&[
            &large_structs(dice),
            &a_linked_list_on_the_stack(dice),
            &private_arrays(dice),
            &floats(dice),
        ])
    })
}

/// The recursion works on global memory. A chunk of 48 bounds its depth.
#[apply(case)]
fn quicksort_in_chunks(queue: &Queue) -> Outcome {
    fn quicksort(keys: &mut [u64]) {
        let Some((&mut pivot, rest)) = keys.split_last_mut() else { return };
        let mut smaller = 0;
        for at in 0..rest.len() {
            if rest[at] < pivot {
                rest.swap(at, smaller);
                smaller += 1;
            }
        }
        keys.swap(smaller, keys.len() - 1);
        let (left, right) = keys.split_at_mut(smaller);
        quicksort(left);
        quicksort(&mut right[1..]);
    }

    let mut keys = inputs(|dice| dice.array::<48>(200)).concat();
    // The first chunk is the deepest case, and the last is short.
    keys[..48].sort();
    keys.truncate(keys.len() - 17);
    let data = Buffer::from(&keys[..]);
    queue.parallel_for(ITEMS, kernel!([chunk = data.chunks_mut(48)] |_: Item| quicksort(chunk)))?;
    keys.chunks_mut(48).for_each(<[u64]>::sort);
    expect(&data, keys)
}

/// No function here calls itself by name.
#[apply(case)]
fn recursion_through_dyn_and_pointers(queue: &Queue) -> Outcome {
    trait Rule {
        fn expand(&self, rules: &[&dyn Rule], depth: u64, word: u64) -> u64;
    }

    struct Chain(u64);
    struct Fork;

    fn descend(rules: &[&dyn Rule], depth: u64, word: u64) -> u64 {
        let rule = rules[(word >> 32) as usize % rules.len()];
        if depth == 0 { word } else { rule.expand(rules, depth - 1, word) }
    }

    impl Rule for Chain {
        fn expand(&self, rules: &[&dyn Rule], depth: u64, word: u64) -> u64 {
            mix(descend(rules, depth, mix(word, self.0)), self.0)
        }
    }

    impl Rule for Fork {
        fn expand(&self, rules: &[&dyn Rule], depth: u64, word: u64) -> u64 {
            mix(descend(rules, depth, mix(word, 1)), descend(rules, depth / 2, mix(word, 2)))
        }
    }

    /// Collatz's steps, by the parity of `n`. The table and its functions refer to each other.
    static STEPS: [fn(u64, u64) -> u64; 3] = [
        |n, fuel| mix(step(n / 2, fuel - 1), n),
        |n, fuel| mix(n, step(3 * n + 1, fuel - 1)),
        |n, _| n,
    ];

    fn step(n: u64, fuel: u64) -> u64 {
        STEPS[if n == 1 || fuel == 0 { 2 } else { n as usize % 2 }](n, fuel)
    }

    /// Each level wraps the continuation in a closure on its own stack.
    fn continued(depth: u64, word: u64, then: &dyn Fn(u64) -> u64) -> u64 {
        match depth {
            0 => then(word),
            _ => !continued(depth - 1, mix(word, depth), &|x| mix(then(x ^ word), depth)),
        }
    }

    agree(queue, |dice| {
        let rules: [&dyn Rule; 3] = [&Chain(dice.roll()), &Fork, &Chain(3)];
        [
            descend(&rules, dice.below(14), dice.roll()),
            step(1 + dice.below(100), dice.below(25)),
            continued(dice.below(20), dice.roll(), &|x| x / 3),
        ]
    })
}

/// Work-items come back from different depths, and must meet again at each barrier.
#[apply(case)]
fn recursion_between_barriers(queue: &Queue) -> Outcome {
    const GROUP: usize = 72;

    fn churn(depth: u64, word: u64) -> u64 {
        if depth == 0 { word } else { mix(churn(depth - 1, mix(word, depth)), word) }
    }

    #[sycl::kernel]
    fn relay(it: NdItem, rounds: usize, word: &mut u64, #[local] tile: Tile<u64, GROUP>) {
        let me = it.local_id()[0];
        for round in 0..rounds {
            tile.set(me, churn(*word % 20, *word));
            it.barrier();
            let theirs = tile.get((me + 31 + round) % GROUP);
            *word ^= churn(theirs % 7, theirs);
            it.barrier();
        }
    }

    let (mut words, rounds) = (inputs(Dice::roll)[..4 * GROUP].to_vec(), 5);
    let data = Buffer::from(&words[..]);
    queue.parallel_for(NdRange::new(words.len(), GROUP), relay(rounds, data.each_mut()))?;
    for group in words.chunks_mut(GROUP) {
        for round in 0..rounds {
            let tile = Vec::from_iter(group.iter().map(|&word| churn(word % 20, word)));
            for (word, &theirs) in group.iter_mut().zip(tile.iter().cycle().skip(31 + round)) {
                *word ^= churn(theirs % 7, theirs);
            }
        }
    }
    expect(&data, words)
}

/// One work-item panics 37 calls down, while its neighbours are at other depths.
#[apply(case)]
fn a_panic_at_depth(queue: &Queue) -> Outcome {
    let line = line!() + 2;
    fn dive(depth: u64, floor: u64, rock: u64) -> u64 {
        assert!(depth != rock, "a rock at {depth} of {floor}");
        if depth == floor { rock } else { mix(dive(depth + 1, floor, rock), depth) }
    }

    let dive = |[floor, rock]: [u64; 2]| [dive(0, floor, rock)];
    let harmless = inputs(|dice| [dice.below(50), 50 + dice.below(50)]);
    assert_panics(queue, (&harmless, [44, 37]), dive, ("a rock at 37 of 44", line))?;
    // The abandoned calls leave nothing behind for the next launch.
    agree_on(queue, &harmless, dive)
}

/// A GPU has room for as many nested calls as the option says. One more is a panic, not a crash.
#[apply(case)]
fn the_depth_can_be_set_and_is_checked(queue: &Queue) -> Outcome {
    const DEPTH: u64 = 3000;

    fn sink(calls: u64, word: u64) -> u64 {
        if calls == 1 { word } else { mix(sink(calls - 1, mix(word, calls)), word) }
    }

    #[sycl::kernel(recursion_depth(DEPTH as usize))]
    fn deep(_: Item, x: &mut u64) {
        *x = sink(*x, 7);
    }

    let calls = [1, DEPTH, 2, DEPTH - 1];
    let data = Buffer::from(calls);
    queue.parallel_for(4, deep(data.each_mut()))?;
    expect(&data, calls.map(|calls| sink(calls, 7)))?;

    if queue.device().backend() != Backend::NativeCpu {
        // The optimiser may have inlined a few levels into each frame.
        let data = Buffer::from([1, 2, 8 * DEPTH, 3]);
        let panic = panic_of(queue.parallel_for(4, deep(data.each_mut())))?;
        assert_mentions(&panic.message, "3000 calls");
        assert_mentions(&panic.message, "recursion_depth");
        assert_eq!((&*panic.file, &*panic.work_item), (file!(), &[2][..]));
    }
    Ok(())
}
