//! Enums, whose layout the host's compiler chose.

use std::cmp::Ordering;
use std::num::NonZeroU8;

use super::*;

/// Variants of different sizes and alignments share one private array.
fn enums_with_data(dice: &mut Dice) -> [u64; 5] {
    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    enum Step {
        Negate,
        Add(u8),
        Blend { weight: f32, bias: i16 },
        Bytes([u8; 7]),
        Wide(u128),
    }

    fn draw(dice: &mut Dice) -> Step {
        let bits = dice.roll();
        match dice.below(5) {
            0 => Step::Negate,
            1 => Step::Add(bits as u8 % 4),
            2 => Step::Blend { weight: f32::from(bits as u8) / 7.0, bias: (bits >> 8) as i16 },
            3 => Step::Bytes(std::array::from_fn(|at| (bits >> (8 * at)) as u8)),
            _ => Step::Wide(u128::from(bits) << 40),
        }
    }

    #[inline(never)]
    fn perform(state: u64, step: Step) -> u64 {
        match step {
            Step::Negate | Step::Add(0) => !state,
            Step::Add(n) => state.wrapping_add(n.into()),
            Step::Blend { weight, bias } if bias < 0 => mix(state, weight.to_bits().into()),
            Step::Blend { bias, .. } => mix(state, bias as u64),
            Step::Bytes(bytes) => mix(state, digest(bytes)),
            Step::Wide(n) => mix(state ^ n as u64, (n >> 64) as u64),
        }
    }

    let mut steps: [Step; 6] = std::array::from_fn(|_| draw(dice));
    let before = steps.into_iter().fold(1, perform);
    let replaced = std::mem::replace(&mut steps[dice.index(6)], draw(dice));
    if let Step::Bytes(bytes) = &mut steps[dice.index(6)] {
        bytes[dice.index(7)] ^= 0xff;
    }
    let order = steps[0].partial_cmp(&steps[1]).map_or(9, |order| order as u64);
    let after = steps.into_iter().fold(1, perform);
    [before, after, perform(1, replaced), order, steps[1..].contains(&steps[0]).into()]
}

/// The discriminant hides in a value that the payload cannot have.
fn niches(dice: &mut Dice) -> [u64; 7] {
    #[derive(Clone, Copy)]
    enum Token {
        Letter(char),
        Space,
        End,
    }

    #[derive(Clone, Copy)]
    #[repr(i16)]
    enum Sparse {
        Low = -300,
        Middle = 5,
        High = 299,
    }

    /// Sends the value through memory, so that it really is encoded and decoded.
    #[inline(never)]
    fn one_of<T: Copy>(dice: &mut Dice, choices: &[T]) -> T {
        dice.pick(choices)
    }

    let [a, b] = dice.array(4);
    let flags = one_of(dice, &[None, Some(None), Some(Some(a < b))]);
    let order = one_of(dice, &[None, Some(Ordering::Less), Some(a.cmp(&b))]);
    let count = one_of(dice, &[NonZeroU8::new(a as u8), NonZeroU8::new(255)]);
    let reference = one_of(dice, &[None, Some(&a), Some(&b)]);
    let slice = one_of(dice, &[Err(a as u8), Ok(&[][..]), Ok(std::slice::from_ref(&b))]);
    let letter = Token::Letter(dice.pick(&['\0', 'é', char::MAX]));
    let token = one_of(dice, &[None, Some(letter), Some(Token::Space), Some(Token::End)]);
    let sparse = one_of(dice, &[None, Some(Sparse::Low), Some(Sparse::Middle), Some(Sparse::High)]);
    [
        flags.map_or(3, |inner| inner.map_or(2, u64::from)),
        order.map_or(9, |order| order as u64),
        count.map_or(1000, |count| count.get().into()),
        reference.map_or(9, |&n| n),
        slice.map_or_else(u64::from, |slice| !digest(slice.iter().copied())),
        match token {
            Some(Token::Letter(letter)) => letter.into(),
            Some(Token::Space) => 1,
            Some(Token::End) => 2,
            None => 3,
        },
        sparse.map_or(0, |sparse| sparse as u64),
    ]
}

#[apply(case)]
fn enums_and_niches(queue: &Queue) -> Outcome {
    agree(queue, |dice| join::<12>(&[&enums_with_data(dice), &niches(dice)]))
}
