//! Ordinary Rust means on a device what it means on the host.
//!
//! Inputs come from a buffer, so that nothing is computed at build time, and differ between
//! neighbours, so that warps diverge. Each kernel costs build time, so related cases share one, with
//! a slot of its result each.

mod atomics;
mod closures;
mod control_flow;
mod dispatch;
mod enums;
mod formatting;
mod iterators;
mod ownership;
mod recursion;
mod slices;
mod statics;
mod text;
mod traits;

use std::fmt::Debug;

use super::panics::panic_of;
use crate::support::*;

/// More than one group, and a last warp that is not full.
const ITEMS: usize = 333;

/// A work-item's own stream of random numbers (SplitMix64).
struct Dice(u64);

impl Dice {
    fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    fn below(&mut self, end: u64) -> u64 {
        self.roll() % end
    }

    fn index(&mut self, length: usize) -> usize {
        self.below(length as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())]
    }

    fn array<const N: usize>(&mut self, end: u64) -> [u64; N] {
        std::array::from_fn(|_| self.below(end))
    }
}

/// One input for each work-item, the same on every run.
fn inputs<T>(mut make: impl FnMut(&mut Dice) -> T) -> Vec<T> {
    let mut dice = Dice(1);
    (0..ITEMS).map(|_| make(&mut dice)).collect()
}

/// Neither commutative nor associative: it shows a wrong order, and a recursion that ends in it
/// cannot be turned into a loop.
fn mix(state: u64, word: u64) -> u64 {
    (state.rotate_left(23) ^ word).wrapping_mul(0x2545_f491_4f6c_dd1d).wrapping_add(1)
}

fn digest<T: Into<u64>>(words: impl IntoIterator<Item = T>) -> u64 {
    words.into_iter().fold(0, |state, word| mix(state, word.into()))
}

/// The slots of several topics that share a kernel, `N` in all.
fn join<const N: usize>(parts: &[&[u64]]) -> [u64; N] {
    let (mut slots, mut filled) = ([0; N], 0);
    for part in parts {
        slots[filled..][..part.len()].copy_from_slice(part);
        filled += part.len();
    }
    slots
}

/// What a work-item computes from its input. Each such type is one kernel.
trait Body<In, Out>: Fn(In) -> Out + Copy + Send + Sync + 'static {}
impl<In, Out, F: Fn(In) -> Out + Copy + Send + Sync + 'static> Body<In, Out> for F {}

fn launch<In: DeviceCopy, Out: Pod, F: Body<In, Out>>(
    queue: &Queue,
    inputs: &[In],
    to: &Buffer<Out>,
    f: F,
) -> sycl::Result<Event> {
    let from = Buffer::from(inputs);
    let kernel = kernel!([f = DeviceFn::new(f), from = from.read(), to = to.each_mut()] |i: Item| {
        *to = f(from[i]);
    });
    queue.parallel_for(inputs.len(), kernel)
}

/// What `f` makes of each input, in a kernel.
fn results<In: DeviceCopy, Out: Pod>(
    queue: &Queue,
    inputs: &[In],
    f: impl Body<In, Out>,
) -> Outcome<Vec<Out>> {
    let to = Buffer::zeroed(inputs.len())?;
    launch(queue, inputs, &to, f)?.wait()?;
    Ok(to.to_vec()?)
}

/// Asserts that `f` gives the same in a kernel as on the host.
#[track_caller]
fn agree_on<In: DeviceCopy + Debug, const N: usize>(
    queue: &Queue,
    inputs: &[In],
    f: impl Body<In, [u64; N]>,
) -> Outcome {
    let expected = Vec::from_iter(inputs.iter().map(|&input| f(input)));
    let found = results(queue, inputs, f)?;
    for slot in 0..N {
        let varies = expected.iter().any(|row| row[slot] != expected[0][slot]);
        assert!(varies, "slot {slot} is the same for every input, so it proves little");
        for (at, input) in inputs.iter().enumerate() {
            let (found, expected) = (found[at][slot], expected[at][slot]);
            assert_eq!(found, expected, "in slot {slot} of work-item {at}, for {input:?}");
        }
    }
    Ok(())
}

/// As [`agree_on`], for a function that draws its own inputs.
#[track_caller]
fn agree<const N: usize>(
    queue: &Queue,
    f: impl Fn(&mut Dice) -> [u64; N] + Copy + Send + Sync + 'static,
) -> Outcome {
    agree_on(queue, &inputs(Dice::roll), move |seed| f(&mut Dice(seed)))
}

/// Puts `fatal` among harmless `inputs`, and asserts that its work-item panics with `message`, on
/// this `line` of the caller's file.
#[track_caller]
fn assert_panics<In: DeviceCopy, Out: Pod>(
    queue: &Queue,
    (inputs, fatal): (&[In], In),
    f: impl Body<In, Out>,
    (message, line): (&str, u32),
) -> Outcome {
    for victim in [0, 45, inputs.len() - 1] {
        let mut inputs = inputs.to_vec();
        inputs[victim] = fatal;
        let panic = panic_of(launch(queue, &inputs, &Buffer::zeroed(inputs.len())?, f))?;
        assert_eq!((&*panic.message, &*panic.work_item), (message, &[victim][..]));
        assert_eq!((&*panic.file, panic.line), (std::panic::Location::caller().file(), line));
    }
    Ok(())
}
