//! `core`'s atomics in private memory, where a GPU's atomic instructions do not work.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI16, AtomicPtr, AtomicU8, AtomicU32, AtomicU64};

use super::*;

/// Performs one operation, which the dice choose, and gives the old value.
macro_rules! any_operation {
    ($atomic:expr, $dice:ident) => {{
        let (atomic, x, guess) = ($atomic, ($dice.below(7) as i64 - 3) as _, $dice.below(3) as _);
        let old = match $dice.below(12) {
            0 => atomic.fetch_add(x, Relaxed),
            1 => atomic.fetch_sub(x, SeqCst),
            2 => atomic.fetch_and(x, Acquire),
            3 => atomic.fetch_or(x, Release),
            4 => atomic.fetch_xor(x, AcqRel),
            5 => atomic.fetch_nand(x, Relaxed),
            6 => atomic.fetch_min(x, Relaxed),
            7 => atomic.fetch_max(x, SeqCst),
            8 => atomic.swap(x, AcqRel),
            9 => atomic.compare_exchange(guess, x, SeqCst, Acquire).unwrap_or_else(|old| !old),
            10 => atomic.update(AcqRel, Relaxed, |old| old.wrapping_mul(x)),
            _ => {
                let old = atomic.load(Acquire);
                atomic.store(x, SeqCst);
                old
            }
        };
        old as u64
    }};
}

#[apply(case)]
fn local_atomics(queue: &Queue) -> Outcome {
    agree(queue, |dice| {
        let (byte, short) = (AtomicU8::new(1), AtomicI16::new(-1));
        let (word, long) = (AtomicU32::new(2), AtomicU64::new(dice.roll()));
        let (flag, mut targets) = (AtomicBool::new(false), dice.array::<3>(100));
        let first = targets.as_mut_ptr();
        let (pointer, mut seen) = (AtomicPtr::new(first), [0; 6]);
        for _ in 0..dice.below(12) {
            let old = pointer.swap(first.wrapping_add(dice.index(3)), AcqRel);
            let olds = [
                any_operation!(&byte, dice),
                any_operation!(&short, dice),
                any_operation!(&word, dice),
                any_operation!(&long, dice),
                flag.fetch_xor(dice.below(2) == 0, SeqCst).into(),
                // SAFETY: it points to an element of `targets`, which nothing else uses.
                unsafe { *old },
            ];
            seen = std::array::from_fn(|at| mix(seen[at], olds[at]));
        }
        seen
    })
}

/// A narrow atomic leaves its neighbours alone, and one instruction serves private and global memory.
#[apply(case)]
fn atomics_chosen_at_run_time(queue: &Queue) -> Outcome {
    #[inline(never)]
    fn operate(byte: &AtomicU8, word: &AtomicU32, dice: &mut Dice) -> u64 {
        mix(any_operation!(byte, dice), any_operation!(word, dice))
    }

    fn exercise(seed: u64, global: &mut u32) -> [u64; 3] {
        let dice = &mut Dice(seed);
        let (bytes, words) = ([0, 1, 2, 3, 4].map(AtomicU8::new), [5, 6].map(AtomicU32::new));
        // SAFETY: the two types have one alignment here, and `global` is not otherwise used again.
        let global = unsafe { AtomicU32::from_ptr(global) };
        let seen = digest((0..4 + dice.below(12)).map(|_| {
            let word = dice.pick(&[&words[0], &words[1], global]);
            operate(&bytes[dice.index(5)], word, dice)
        }));
        [seen, digest(bytes.map(AtomicU8::into_inner)), digest(words.map(AtomicU32::into_inner))]
    }

    let (seeds, mut words) = (inputs(Dice::roll), inputs(|dice| dice.below(3) as u32));
    let (from, global) = (Buffer::from(&seeds[..]), Buffer::from(&words[..]));
    let to = filled([ITEMS], [0; 3]);
    let kernel = kernel!([from = from.read(), word = global.each_mut(), to = to.each_mut()] |i: Item| {
        *to = exercise(from[i], word);
    });
    queue.parallel_for(ITEMS, kernel)?;
    expect(&to, seeds.iter().zip(&mut words).map(|(&seed, word)| exercise(seed, word)))?;
    expect(&global, words)
}
