//! Slices' methods, which call `memcmp` and `memmove`, or recurse.

use std::cmp::Reverse;

use super::*;

/// Bytes compare as unsigned, and wider elements by value, not by their bytes.
fn slices_compare(dice: &mut Dice) -> [u64; 6] {
    let bytes = dice.array::<40>(256).map(|n| n as u8);
    let mut other = bytes;
    other[dice.index(40)] ^= dice.pick(&[0, 1, 0x80]);
    let (start, end) = (dice.index(9), 8 + dice.index(32));
    let (a, b) = (&bytes[start..end], &other[start..end + dice.index(2)]);
    let widen = |byte: u8| i32::from(byte as i8) * 0x181;
    let (c, d) = (bytes.map(widen), other.map(widen));
    [
        (a == b).into(),
        a.cmp(b) as u64,
        b.starts_with(a).into(),
        (bytes == other).into(),
        (c[start..end] == d[start..end]).into(),
        c[start..end].cmp(&d[start..]) as u64,
    ]
}

/// The ranges overlap in both directions, at every alignment.
fn slices_move(dice: &mut Dice) -> [u64; 8] {
    fn moves<T: Copy + Into<u64>>(dice: &mut Dice, original: [T; 48]) -> [u64; 4] {
        let [mut rotated, mut copied, mut swapped, mut filled] = [original; 4];
        let length = dice.index(49);
        rotated[..length].rotate_left(dice.index(length + 1));
        rotated[48 - length..].rotate_right(dice.index(length + 1));
        let (from, to) = (dice.index(49 - length), dice.index(49 - length));
        copied.copy_within(from..from + length, to);
        let (front, back) = swapped.split_at_mut(24);
        front[..length / 2].swap_with_slice(&mut back[24 - length / 2..]);
        swapped[from..].reverse();
        filled[from..from + length].fill(original[to / 2]);
        filled[..length / 3].copy_from_slice(&original[to..to + length / 3]);
        [rotated, copied, swapped, filled].map(digest)
    }

    let words = dice.array(u64::MAX);
    let [a, b, c, d] = moves(dice, words.map(|word| word as u8));
    let [e, f, g, h] = moves(dice, words);
    [a, b, c, d, e, f, g, h]
}

#[apply(case)]
fn slices_compare_and_move(queue: &Queue) -> Outcome {
    agree(queue, |dice| join::<14>(&[&slices_compare(dice), &slices_move(dice)]))
}

/// Up to 64 keys, and their count. Long lists, duplicates and runs each take another path in `core`.
fn keys(dice: &mut Dice) -> ([u32; 64], usize) {
    let variety = dice.pick(&[3, 40, 1 << 32]);
    let mut keys = dice.array(variety).map(|key| key as u32);
    match dice.below(8) {
        0 => keys.sort(),
        1 => keys.sort_by_key(|&key| Reverse(key)),
        2 => keys[..50].sort(),
        _ => {}
    }
    (keys, dice.index(80).min(64))
}

/// The host's stable sort is another algorithm.
#[apply(case)]
fn sort_unstable(queue: &Queue) -> Outcome {
    let mut lists = inputs(keys);
    let found = results(queue, &lists, |(mut keys, length): ([u32; 64], usize)| {
        keys[..length].sort_unstable();
        (keys, length)
    })?;
    lists.iter_mut().for_each(|(keys, length)| keys[..*length].sort());
    assert_same(&found, &lists, "");
    Ok(())
}

/// Elements of more than 8 bytes take another small sort. The keys are distinct, so one order is right.
#[apply(case)]
fn sort_unstable_by_key(queue: &Queue) -> Outcome {
    let mut lists = inputs(|dice| {
        let (keys, length) = keys(dice);
        (std::array::from_fn(|at| [keys[at], at as u32, dice.roll() as u32]), length)
    });
    let found = results(queue, &lists, |(mut records, length): ([[u32; 3]; 64], usize)| {
        records[..length].sort_unstable_by_key(|&[key, at, _]| (Reverse(key), at));
        (records, length)
    })?;
    for (records, length) in &mut lists {
        records[..*length].sort_by_key(|&[key, ..]| Reverse(key));
    }
    assert_same(&found, &lists, "");
    Ok(())
}

#[apply(case)]
fn select_nth_unstable(queue: &Queue) -> Outcome {
    let lists = inputs(|dice| {
        let (keys, length) = keys(dice);
        (keys, length.max(1), dice.index(length.max(1)))
    });
    let found = results(queue, &lists, |(mut keys, length, nth): ([u32; 64], usize, usize)| {
        keys[..length].select_nth_unstable(nth);
        keys
    })?;
    for (at, (mut found, (mut keys, length, nth))) in found.into_iter().zip(lists).enumerate() {
        // The order within each side is open.
        found[..nth].sort();
        found[nth + 1..length].sort();
        keys[..length].sort();
        assert_same(&found, &keys, &format!("work-item {at}: "));
    }
    Ok(())
}

/// A linear search gives the answers.
#[apply(case)]
fn binary_search(queue: &Queue) -> Outcome {
    let lists = inputs(|dice| {
        let steps = dice.array::<32>(3);
        let keys: [u64; 32] =
            std::array::from_fn(|at| at as u64 + steps[..=at].iter().sum::<u64>());
        (keys, dice.index(33), dice.below(50))
    });
    let found = results(queue, &lists, |(keys, length, wanted): ([u64; 32], usize, u64)| {
        let (keys, by_half) = (&keys[..length], |key: &u64| key / 2 < wanted / 2);
        [keys.binary_search(&wanted).unwrap_or_else(|at| !at), keys.partition_point(by_half)]
    })?;
    let expected = lists.iter().map(|(keys, length, wanted)| {
        let below = |end: u64| keys[..*length].iter().filter(|&&key| key < end).count();
        let at = below(*wanted);
        [if keys[..*length].contains(wanted) { at } else { !at }, below(wanted & !1)]
    });
    assert_same(&found, &Vec::from_iter(expected), "");
    Ok(())
}
