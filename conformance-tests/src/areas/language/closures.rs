//! Closures whose type is known where they are called.

use super::*;

#[apply(case)]
fn closures_capture_and_nest(queue: &Queue) -> Outcome {
    fn counter(mut next: u64, step: u64) -> impl FnMut() -> u64 + Clone {
        move || {
            next += step;
            next
        }
    }

    fn compose(f: impl Fn(u64) -> u64, g: impl Fn(u64) -> u64) -> impl Fn(u64) -> u64 {
        move |x| g(f(x))
    }

    #[inline(never)]
    fn repeat(times: u64, mut f: impl FnMut(u64)) {
        for round in 0..times {
            f(round);
        }
    }

    #[inline(never)]
    fn once(f: impl FnOnce() -> u64) -> u64 {
        f()
    }

    agree(queue, |dice| {
        let [a, b, c] = dice.array(7);
        let (mut total, mut bins) = (0, [0u64; 5]);
        repeat(a, |row| {
            repeat(b + row, |column| {
                total = mix(total, row * 16 + column);
                bins[dice.index(5)] += column;
            });
        });

        // The clone goes on from the same state, and shares none.
        let mut first = counter(a, b + 1);
        repeat(c, |_| _ = first());
        let mut second = first.clone();
        repeat(b, |_| _ = second());

        let curried = |x: u64| move |y: u64| move |z: u64| digest([x, y, z]);
        let composed = compose(curried(a)(b), compose(|x| x >> c, move |x| mix(x, bins[2])));

        // Each closure borrows only its own field.
        let mut pair = (a, [b, c]);
        let (mut bump, read) = (|| pair.0 += c, || pair.1[a as usize % 2]);
        bump();
        let other = once(read);
        bump();
        [total, digest(bins), first(), once(second), composed(c), mix(pair.0, other)]
    })
}
