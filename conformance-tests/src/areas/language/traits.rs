//! Traits that are resolved at build time.

use std::ops::{AddAssign, Index};

use super::*;

trait Code {
    const BASE: u64 = 10;
    type Digit: Into<u64>;

    fn digit(&self, at: usize) -> Self::Digit;

    fn length(&self) -> usize {
        3
    }

    fn value(&self) -> u64 {
        (0..self.length()).fold(0, |value, at| value * Self::BASE + self.digit(at).into())
    }
}

impl Code for u64 {
    type Digit = u8;

    fn digit(&self, at: usize) -> u8 {
        (self >> (8 * at)) as u8
    }
}

#[derive(Clone, Copy)]
struct Vector<const N: usize>([u64; N]);

impl<const N: usize> Code for Vector<N> {
    const BASE: u64 = 2;
    type Digit = bool;

    fn digit(&self, at: usize) -> bool {
        self[at] % 2 == 1
    }

    fn length(&self) -> usize {
        N
    }
}

impl<A: Code, B: Code> Code for (A, B) {
    type Digit = u64;

    fn digit(&self, at: usize) -> u64 {
        if at == 1 { self.0.value() } else { self.1.value() }
    }
}

impl<const N: usize> Index<usize> for Vector<N> {
    type Output = u64;

    fn index(&self, at: usize) -> &u64 {
        &self.0[at % N]
    }
}

impl<const N: usize, const M: usize> AddAssign<Vector<M>> for Vector<N> {
    fn add_assign(&mut self, other: Vector<M>) {
        self.0.iter_mut().enumerate().for_each(|(at, x)| *x += other[at]);
    }
}

/// A default method sees each implementation's constants and overrides.
#[apply(case)]
fn default_methods_and_operators(queue: &Queue) -> Outcome {
    agree(queue, |dice| {
        let word = dice.roll();
        let (mut long, short) = (Vector(dice.array::<9>(99)), Vector(dice.array::<2>(99)));
        for _ in 0..dice.below(4) {
            long += short;
        }
        [word.value(), long.value(), (word, (short, long)).value(), long[dice.index(50)]]
    })
}
