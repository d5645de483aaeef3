//! Iterator adapters, over slices whose length differs between work-items.

use super::*;

#[apply(case)]
fn iterator_chains(queue: &Queue) -> Outcome {
    agree(queue, |dice| {
        let (left, right) = (dice.array::<12>(50), dice.array::<9>(50));
        let (a, b) = (&left[..dice.index(13)], &right[dice.index(10)..]);
        let size = 1 + dice.index(4);
        let sums = a.iter().scan(0, |sum, &x| {
            *sum += x;
            (*sum < 200).then_some(*sum)
        });
        let mut ends = a.iter().chain(b).copied().peekable();
        let skipped = std::iter::from_fn(|| ends.next_if(|&x| x < 35)).count() as u64;
        [
            digest(a.iter().zip(b.iter().rev()).map(|(x, y)| x * 50 + y)),
            digest(a.iter().zip(b).enumerate().rev().map(|(at, (x, y))| at as u64 * x + y)),
            digest(sums),
            digest(a.iter().flat_map(|&x| (0..x % 4).map(move |y| x + y)).rev()),
            digest(a.windows(size).map(|window| window.iter().sum::<u64>())),
            digest(a.chunks(size).filter_map(|chunk| chunk.iter().copied().max())),
            digest(b.chunks_exact(size).rev().flatten().copied()),
            digest(b.iter().copied().cycle().skip(size).step_by(size).take(a.len())),
            digest(a.iter().copied().skip_while(|x| x % 2 == 0).take_while(|&x| x > 5)),
            a.iter().rfold(7, |state, &x| mix(state, x)),
            a.iter().try_fold(0u8, |sum, &x| sum.checked_add(x as u8)).map_or(999, u64::from),
            a.iter().rposition(|x| b.contains(x)).map_or(99, |at| at as u64),
            digest([skipped, ends.next_back().unwrap_or(99), ends.count() as u64]),
        ]
    })
}
