//! What the areas of vectors and marrays share: many checks in one kernel. It has no tests.
//!
//! A script draws inputs and checks results, and [`probe!`] runs it three times over a tape of words.
//! The host writes random inputs; the device reads them and writes what the library gives; the host
//! then compares those with what the script expects.

mod samples;

use std::any::type_name;
use std::slice::IterMut;

use fastrand::Rng;
pub(super) use half::f16;

pub(super) use self::samples::{Half, Number, Real, Sample};
use crate::support::*;

pub(super) type Tape = [u64; 2048];

/// How many work-items run a script, each with its own inputs.
const ROUNDS: usize = 256;

/// Where a script is running. Its closures run only on the host.
///
/// Both sides hand their work to functions that are not inlined, which keeps the build short.
pub(super) trait Side {
    /// Inputs, each of which `accept` takes at its index.
    fn draw_if<T: Sample, const N: usize>(&mut self, accept: impl Fn(usize, T) -> bool) -> [T; N];

    /// Each lane has the expected bits, or both are NaN.
    #[track_caller]
    fn check<T: Sample, const N: usize>(
        &mut self,
        found: impl Into<[T; N]>,
        expected: impl Fn(usize) -> T,
    );

    /// Each lane is within `bound` ULP of the expected value, or of `floor()` if that is greater.
    #[track_caller]
    fn check_close<T: Real, const N: usize>(
        &mut self,
        found: impl Into<[T; N]>,
        bound: usize,
        floor: impl Fn() -> f64,
        expected: impl Fn(usize) -> f64,
    );

    fn draw<T: Sample, const N: usize>(&mut self) -> [T; N] {
        self.draw_if(|_, _| true)
    }

    /// `a`, `b` and a scalar, with which `a op b`, `a op scalar` and `scalar op b` do not overflow.
    #[inline(never)]
    fn operands<T: Number, const N: usize>(&mut self, op: &str) -> ([T; N], [T; N], T) {
        let [scalar] = self.draw_if(|_, s| T::fits(op, s, s) || T::fits(op, T::default(), s));
        let a: [T; N] = self.draw_if(|_, a| T::fits(op, a, scalar));
        (a, self.draw_if(|at, b| T::fits(op, a[at], b) && T::fits(op, scalar, b)), scalar)
    }
}

/// A lane of a vector's mask.
pub(super) fn truth<M: Sample>(holds: bool) -> M {
    M::from_word(if holds { u64::MAX } else { 0 })
}

pub(super) struct OnDevice<'a>(pub(super) IterMut<'a, u64>);

impl OnDevice<'_> {
    #[inline(never)]
    fn read<T: Sample>(&mut self, inputs: &mut [T]) {
        for input in inputs {
            *input = T::from_word(self.0.next().map_or(0, |word| *word));
        }
    }

    #[inline(never)]
    fn write<T: Sample>(&mut self, results: &[T]) {
        for result in results {
            if let Some(word) = self.0.next() {
                *word = result.to_word();
            }
        }
    }
}

impl Side for OnDevice<'_> {
    fn draw_if<T: Sample, const N: usize>(&mut self, _: impl Fn(usize, T) -> bool) -> [T; N] {
        let mut inputs = [T::from_word(0); N];
        self.read(&mut inputs);
        inputs
    }

    fn check<T: Sample, const N: usize>(
        &mut self,
        found: impl Into<[T; N]>,
        _: impl Fn(usize) -> T,
    ) {
        self.write(&found.into());
    }

    fn check_close<T: Real, const N: usize>(
        &mut self,
        found: impl Into<[T; N]>,
        _: usize,
        _: impl Fn() -> f64,
        _: impl Fn(usize) -> f64,
    ) {
        self.write(&found.into());
    }
}

pub(super) struct OnHost<'a> {
    words: IterMut<'a, u64>,
    /// It is there before the launch, when inputs are written and nothing is judged.
    rng: Option<Rng>,
    inputs: Vec<String>,
}

impl OnHost<'_> {
    /// Has `script` write a tape for each work-item, launches it, and has it judge the tapes.
    pub(super) fn run(
        script: fn(&mut OnHost<'_>),
        launch: &dyn Fn(&Buffer<Tape>) -> sycl::Result<Event>,
    ) -> Outcome {
        let tapes = Buffer::<Tape>::zeroed(ROUNDS)?;
        let play = |tape: &mut Tape, rng| {
            script(&mut OnHost { words: tape.iter_mut(), rng, inputs: Vec::new() });
        };
        for (seed, tape) in (0..).zip(tapes.host_write()?.iter_mut()) {
            play(tape, Some(Rng::with_seed(seed)));
        }
        launch(&tapes)?;
        tapes.host_write()?.iter_mut().for_each(|tape| play(tape, None));
        Ok(())
    }

    #[inline(never)]
    fn choose<T: Sample>(&mut self, inputs: &mut [T], accept: &dyn Fn(usize, T) -> bool) {
        for (at, input) in inputs.iter_mut().enumerate() {
            let word = self.words.next().expect("the script fits the tape");
            if let Some(rng) = &mut self.rng {
                let mut samples = std::iter::repeat_with(|| T::random(rng)).take(100_000);
                *word = samples.find(|&x| accept(at, x)).expect("some input will do").to_word();
            }
            *input = T::from_word(*word);
        }
        self.inputs.push(format!("{inputs:?}"));
    }

    /// Fails if `fault` says what is wrong with a result's word.
    #[track_caller]
    #[inline(never)]
    fn judge(&mut self, lanes: usize, fault: &dyn Fn(usize, u64) -> Option<String>) {
        for at in 0..lanes {
            let word = self.words.next().expect("the script fits the tape");
            if let Some(rng) = &mut self.rng {
                *word = rng.u64(..);
            } else if let Some(fault) = fault(at, *word) {
                let inputs = self.inputs[self.inputs.len().saturating_sub(3)..].join(", ");
                panic!("lane {at} of {lanes}: {fault}; the last inputs were {inputs}");
            }
        }
    }

    #[track_caller]
    #[inline(never)]
    fn judge_bits<T: Sample>(&mut self, lanes: usize, expected: &dyn Fn(usize) -> T) {
        self.judge(lanes, &|at, word| {
            let (found, expected, name) = (T::from_word(word), expected(at), type_name::<T>());
            (word != expected.to_word())
                .then(|| format!("the {name} is {found:?}, not {expected:?}"))
        });
    }

    #[track_caller]
    #[inline(never)]
    fn judge_error<T: Real>(
        &mut self,
        lanes: usize,
        bound: f64,
        truth: &dyn Fn(usize) -> [f64; 2],
    ) {
        self.judge(lanes, &|at, word| {
            let (found, [expected, floor], name) =
                (T::from_word(word), truth(at), type_name::<T>());
            let error = found.ulps(expected, floor);
            (error > bound)
                .then(|| format!("the {name} {found:?} is {error:.1} ULP from {expected:?}"))
        });
    }
}

impl Side for OnHost<'_> {
    fn draw_if<T: Sample, const N: usize>(&mut self, accept: impl Fn(usize, T) -> bool) -> [T; N] {
        let mut inputs = [T::from_word(0); N];
        self.choose(&mut inputs, &accept);
        inputs
    }

    fn check<T: Sample, const N: usize>(
        &mut self,
        _: impl Into<[T; N]>,
        expected: impl Fn(usize) -> T,
    ) {
        self.judge_bits(N, &expected);
    }

    fn check_close<T: Real, const N: usize>(
        &mut self,
        _: impl Into<[T; N]>,
        bound: usize,
        floor: impl Fn() -> f64,
        expected: impl Fn(usize) -> f64,
    ) {
        self.judge_error::<T>(N, bound as f64, &|at| [expected(at), floor()]);
    }
}

/// Runs a script in one kernel, and judges its results.
macro_rules! probe {
    ($queue:expr, |$side:ident| $script:block) => {{
        fn script($side: &mut impl Side) $script

        OnHost::run(|host| script(host), &|tapes| {
            let kernel = kernel!([tape = tapes.each_mut()] |_: Item| script(&mut OnDevice(tape.iter_mut())));
            $queue.parallel_for(tapes.range(), kernel)
        })
    }};
}
pub(super) use probe;

/// Checks binary operators against the scalar ones, with a scalar on neither side and on each.
macro_rules! binary {
    ($side:ident, $name:ident<$type:ty, $lanes:literal>: $($op:tt)*) => {$(
        let (a, b, scalar) = $side.operands::<$type, $lanes>(stringify!($op));
        $side.check($name::new(a) $op $name::new(b), |at| a[at] $op b[at]);
        $side.check($name::new(a) $op scalar, |at| a[at] $op scalar);
        $side.check(scalar $op $name::new(b), |at| scalar $op b[at]);
    )*};
}
pub(super) use binary;

/// Checks compound assignments against the scalar ones.
macro_rules! assignments {
    ($side:ident, $name:ident<$type:ty, $lanes:literal>: $($op:tt)*) => {$(
        let (a, b, scalar) = $side.operands::<$type, $lanes>(stringify!($op));
        let (mut by_lanes, mut by_scalar) = ($name::new(a), $name::new(a));
        by_lanes $op $name::new(b);
        by_scalar $op scalar;
        let assigned = |mut a: $type, b: $type| {
            a $op b;
            a
        };
        $side.check(by_lanes, |at| assigned(a[at], b[at]));
        $side.check(by_scalar, |at| assigned(a[at], scalar));
    )*};
}
pub(super) use assignments;

/// Checks comparisons and logical operators. `$lane` makes a result's lane from a `bool`.
macro_rules! comparisons {
    ($side:ident, $name:ident<$type:ty, $lanes:literal>, $lane:expr) => {
        let (a, b) = ($side.draw::<$type, $lanes>(), $side.draw::<$type, $lanes>());
        let (x, y, zero) = ($name::new(a), $name::new(b), <$type>::default());
        $side.check(x.each_eq(y), |at| $lane(a[at] == b[at]));
        $side.check(x.each_ne(y), |at| $lane(a[at] != b[at]));
        $side.check(x.each_lt(y), |at| $lane(a[at] < b[at]));
        $side.check(x.each_le(y), |at| $lane(a[at] <= b[at]));
        $side.check(x.each_gt(y), |at| $lane(a[at] > b[at]));
        $side.check(x.each_ge(y), |at| $lane(a[at] >= b[at]));
        $side.check(x.each_eq(a[0]), |at| $lane(a[at] == a[0]));
        $side.check(x.each_le(a[0]), |at| $lane(a[at] <= a[0]));
        $side.check(x.each_and(y), |at| $lane(a[at] != zero && b[at] != zero));
        $side.check(x.each_or(b[0]), |at| $lane(a[at] != zero || b[0] != zero));
        $side.check(x.each_not(), |at| $lane(a[at] == zero));
        let same = |b: [$type; $lanes]| (0..$lanes).all(|at| a[at] == b[at]);
        $side.check([x == y, x == a], |at| same([b, a][at]));
    };
}
pub(super) use comparisons;
