//! Early exits and patterns.

use super::*;

/// `?` converts its error, and labels leave several loops at once.
fn early_exits(dice: &mut Dice) -> [u64; 6] {
    enum Fault {
        Missing,
        TooLarge,
        Odd(u8),
    }

    impl From<std::num::TryFromIntError> for Fault {
        fn from(_: std::num::TryFromIntError) -> Self {
            Self::TooLarge
        }
    }

    fn follow(links: &[u64], start: usize) -> Option<u64> {
        let next = *links.get(start)?;
        links.get(next as usize)?.checked_sub(2)
    }

    fn halve(links: &[u64], start: usize) -> Result<u8, Fault> {
        let byte = u8::try_from(follow(links, start).ok_or(Fault::Missing)? * 45)?;
        if byte % 2 == 1 { Err(Fault::Odd(byte)) } else { Ok(byte / 2) }
    }

    let (links, start) = (dice.array::<8>(10), dice.index(9));
    let halved = match halve(&links, start) {
        Ok(half) => half.into(),
        Err(Fault::Missing) => 1000,
        Err(Fault::TooLarge) => 1001,
        Err(Fault::Odd(byte)) => 2000 + u64::from(byte),
    };

    let (mut path, mut rounds) = (0, 0);
    let found = 'search: loop {
        rounds += 1;
        'rows: for row in links {
            for column in 0..row {
                path = mix(path, row * 10 + column);
                match dice.below(24) {
                    0 => break 'search column,
                    1 | 2 => continue 'search,
                    3 => break 'rows,
                    4..10 => continue 'rows,
                    _ => {}
                }
            }
        }
        if rounds >= 3 {
            break 99;
        }
    };

    let block = 'block: {
        let Some(end) = follow(&links, 0) else { break 'block 100 };
        for link in links {
            if link == end {
                break 'block link;
            }
        }
        200 + end
    };
    [follow(&links, start).unwrap_or(99), halved, found, path, rounds, block]
}

/// Slice patterns test the length and bind both ends, by value and by reference.
fn slice_patterns(dice: &mut Dice) -> [u64; 3] {
    let (mut words, length) = (dice.array::<7>(4), dice.index(8));
    let shape = match words[..length] {
        [] => 0,
        [only] => 10 + only,
        [0, second] | [second, 0] => 20 + second,
        [first @ 1..=2, .., last] if first == last => 30 + last,
        [_, ref middle @ .., 3] => digest(middle.iter().copied()),
        [.., before, last] => 40 + 4 * before + last,
    };
    let mut rest = &mut words[..length];
    while let [first, middle @ .., last] = rest {
        (*first, *last) = (*last + 4, *first);
        rest = middle;
    }
    let [head, tail @ ..] = words;
    [shape, head, digest(tail)]
}

/// Images count these loops in a way of their own. They end at their types' limits, and are looked at
/// afterwards.
fn inclusive_ranges(dice: &mut Dice) -> [u64; 4] {
    let (top, bottom, radius) =
        (252 + dice.below(4) as u8, i8::MIN + dice.index(4) as i8, dice.index(4) as i32);
    let (mut rising, mut falling) = (250 + dice.below(6) as u8..=top, bottom..=-126);
    let (mut ends, mut square, mut zipped) = (0, 0, 0);
    for at in &mut rising {
        ends = mix(ends, at.into());
        if dice.below(6) == 0 {
            break;
        }
    }
    while let Some(at) = falling.next_back() {
        ends = mix(ends, at as u64);
    }
    let left = [
        *rising.start(),
        rising.is_empty().into(),
        *falling.end() as u8,
        rising.next().unwrap_or(7),
    ];

    let weights = dice.array::<9>(100);
    for y in -1i32..=1 {
        for x in -radius..=radius {
            if x != y {
                square = mix(square, weights[(3 * y + x.clamp(-1, 1) + 4) as usize]);
            }
        }
    }
    for (weight, at) in weights.into_iter().zip(u64::MAX - dice.below(12)..=u64::MAX) {
        zipped = mix(zipped, weight ^ at);
    }
    [ends, digest(left), square, zipped]
}

#[apply(case)]
fn exits_and_patterns(queue: &Queue) -> Outcome {
    agree(queue, |dice| {
        join::<13>(&[&early_exits(dice), &slice_patterns(dice), &inclusive_ranges(dice)])
    })
}
