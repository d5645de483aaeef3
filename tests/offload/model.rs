//! Random commands on random windows, each also applied at once to plain vectors.

use std::ops;

use sycl::prelude::*;

use self::failures::unplanned;
use crate::harness::{counting, touch};

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) % limit as u64) as usize
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// Often all of `0..extent`, and seldom none of it.
    fn part_of(&mut self, extent: usize) -> ops::Range<usize> {
        let start = self.below(extent);
        match self.below(40) {
            0 => start..start,
            1..12 => 0..extent,
            _ => start..start + 1 + self.below(extent - start),
        }
    }
}

#[derive(Clone)]
pub(crate) enum AnyWindow {
    One(Window<u32>),
    Two(Window<u32, 2>),
    Three(Window<u32, 3>),
}

/// Evaluates `$body` with `$window` bound to the window inside, whatever its dimensions.
macro_rules! open {
    ($any:expr, $window:ident => $body:expr) => {
        match $any {
            AnyWindow::One($window) => $body,
            AnyWindow::Two($window) => $body,
            AnyWindow::Three($window) => $body,
        }
    };
}

mod extras;
mod failures;
mod replays;

/// A random part of `window`, and the positions of its elements within `window`.
fn part_of<const D: usize>(
    window: &Window<u32, D>,
    random: &mut Random,
) -> (Window<u32, D>, Vec<usize>) {
    let range: [usize; D] = window.range().into();
    let bounds = range.map(|extent| random.part_of(extent));
    let positions = bounds.iter().zip(range).fold(vec![0], |outer, (bounds, extent)| {
        outer.iter().flat_map(|outer| bounds.clone().map(move |at| outer * extent + at)).collect()
    });
    (window.slice(bounds).unwrap(), positions)
}

struct Part {
    window: AnyWindow,
    /// Where its elements lie in [`Model::expected`].
    positions: Vec<usize>,
}

fn scramble(old: u32, value: u32) -> u32 {
    old.wrapping_mul(31).wrapping_add(value)
}

fn scrambling<const D: usize>(
    to: &Window<u32, D>,
    value: u32,
) -> impl Kernel<Space = sycl::Region<D>> + use<D> {
    kernel!([value, x = to.each_mut()] |_i: Item<D>| *x = scramble(*x, value))
}

fn number_on<const D: usize>(cpu: &Queue, to: &Window<u32, D>, first: u32) -> sycl::Result<Event> {
    let kernel = kernel!([first, x = to.each_mut().no_init()] |i: Item<D>| {
        *x = first + i.linear_id() as u32;
    });
    cpu.parallel_for(to.range(), kernel)
}

pub(crate) struct Model<'a> {
    random: Random,
    queues: &'a [Queue],
    /// Each window, and where its elements start in `expected`.
    windows: Vec<(AnyWindow, usize)>,
    expected: Vec<u32>,
    /// Which elements carry a planned failure.
    spoiled: Vec<bool>,
    last_event: Event,
    last_fails: bool,
    has_extras: bool,
}

impl<'a> Model<'a> {
    /// Nothing else may write `windows`. One of `queues` is the CPU's.
    pub(crate) fn new(seed: u64, queues: &'a [Queue], windows: Vec<AnyWindow>) -> Self {
        let mut expected = Vec::new();
        let windows = Vec::from_iter(windows.into_iter().map(|window| {
            let start = expected.len();
            expected.extend(open!(&window, window => window.to_vec().unwrap()));
            (window, start)
        }));
        Self {
            random: Random(seed),
            queues,
            windows,
            spoiled: vec![false; expected.len()],
            expected,
            last_event: Event::default(),
            last_fails: false,
            has_extras: false,
        }
    }

    /// Does one random thing. The model takes on what is accepted and ignores what is refused, so
    /// that even after a failure, whatever can be read must match it.
    pub(crate) fn step(&mut self) -> sycl::Result<()> {
        // Left alone, failures would soon cover most elements, and hide their values.
        if self.spoiled.contains(&true) && self.random.below(3) == 0 {
            let checked = (0..4).try_for_each(|_| self.read()).and(self.check());
            return checked.and(self.restore());
        }
        if self.has_extras && self.random.below(12) == 0 {
            return self.await_something();
        }
        match self.random.below(Self::KINDS + 14).checked_sub(2) {
            Some(kind) => self.step_of(kind),
            None => self.record_and_replay(),
        }
    }

    /// Every kind of step but a replay has a number below this.
    pub(crate) const KINDS: usize = 13;

    pub(crate) fn step_of(&mut self, kind: usize) -> sycl::Result<()> {
        match kind {
            0 => self.read(),
            1 => self.overwrite(),
            2 => self.write_while_submitting(),
            3 => self.read_while_submitting(),
            4 => self.wait_for_last()(),
            5 => unplanned(self.random.pick(self.queues).wait()),
            _ => self.submit(kind),
        }
    }

    /// It never waits, so it may be called under a guard.
    fn submit(&mut self, kind: usize) -> sycl::Result<()> {
        if self.has_extras && self.random.below(3) == 0 {
            return self.submit_extra();
        }
        let queue = self.random.pick(self.queues);
        let (cpu, to, value) = (self.cpu(), self.part(), self.value());
        self.last_event = match kind % 7 {
            0 => {
                let event =
                    open!(&to.window, to => cpu.parallel_for(to.range(), scrambling(to, value)))?;
                self.update(&to, |_, old| scramble(old, value));
                self.spread(&to.positions, &to.positions);
                event
            }
            1 => {
                let event = open!(&to.window, to => number_on(cpu, to, value))?;
                self.update(&to, |at, _| value + at as u32);
                self.spread(&[], &to.positions);
                event
            }
            2 if queue.device().backend() != Backend::Hip => {
                let event = open!(&to.window, to => touch(queue, to))?;
                self.spread(&to.positions, &to.positions);
                event
            }
            2 | 3 => {
                let event = queue.submit(|h| {
                    h.depends_on(&self.last_event);
                    open!(&to.window, to => h.fill(to, value));
                })?;
                self.update(&to, |_, _| value);
                self.spread(&[], &to.positions);
                event
            }
            _ => self.copy(queue)?,
        };
        Ok(())
    }

    fn parts_to_copy(&mut self) -> (Part, Part) {
        loop {
            let (from, mut to) = (self.part(), self.part());
            if from.positions.len() <= to.positions.len() {
                to.positions.truncate(from.positions.len());
                if !to.positions.iter().any(|at| from.positions.binary_search(at).is_ok()) {
                    break (from, to);
                }
            }
        }
    }

    fn copy(&mut self, queue: &Queue) -> sycl::Result<Event> {
        let (from, to) = self.parts_to_copy();
        let event = open!(&from.window, from => open!(&to.window, to => queue.copy(from, to)))?;
        let values = self.values(&from);
        self.update(&to, |at, _| values[at]);
        self.spread(&from.positions, &to.positions);
        Ok(event)
    }

    fn read(&mut self) -> sycl::Result<()> {
        let part = self.part();
        if let Some(values) = self.access(&part, open!(&part.window, window => window.to_vec()))? {
            assert_eq!(values, self.values(&part));
        }
        Ok(())
    }

    fn overwrite(&mut self) -> sycl::Result<()> {
        let (part, first) = (self.part(), self.value());
        let values = Vec::from_iter((first..).take(part.positions.len()));
        open!(&part.window, window => window.copy_from_slice(&values))?;
        self.update(&part, |at, _| values[at]);
        self.mark(&part.positions, false);
        Ok(())
    }

    /// Commands submitted under the guard must see what is written just before it is dropped.
    fn write_while_submitting(&mut self) -> sycl::Result<()> {
        let (part, value) = (self.part(), self.value());
        open!(&part.window, window => {
            let Some(mut guard) = self.access(&part, window.host_write())? else { return Ok(()) };
            self.update(&part, |_, old| scramble(old, value));
            let submitted = self.submit_a_few();
            guard.view_mut().rows_mut().flatten().for_each(|x| *x = scramble(*x, value));
            submitted
        })
    }

    /// Commands submitted under the guard must not change what it shows.
    fn read_while_submitting(&mut self) -> sycl::Result<()> {
        let part = self.part();
        open!(&part.window, window => {
            let Some(guard) = self.access(&part, window.host_read())? else { return Ok(()) };
            let expected = self.values(&part);
            let submitted = self.submit_a_few();
            assert_eq!(Vec::from_iter(guard.view().rows().flatten().copied()), expected);
            submitted
        })
    }

    fn submit_a_few(&mut self) -> sycl::Result<()> {
        // Many that start at once give races a chance.
        (0..if self.has_extras { 12 } else { 3 }).try_for_each(|_| {
            let kind = self.random.below(7);
            self.submit(kind)
        })
    }

    /// Reads every window, and gives the first failure that was not planned.
    pub(crate) fn check(&self) -> sycl::Result<()> {
        let check = |(window, start): &(AnyWindow, usize)| {
            let positions = Vec::from_iter(*start..start + open!(window, window => window.len()));
            let whole = Part { window: window.clone(), positions };
            if let Some(values) = self.access(&whole, open!(window, window => window.to_vec()))? {
                assert_eq!(values, self.values(&whole));
            }
            Ok(())
        };
        Vec::from_iter(self.windows.iter().map(check)).into_iter().collect()
    }

    /// Puts the expected values in every window, which clears any failure.
    pub(crate) fn restore(&mut self) -> sycl::Result<()> {
        self.spoiled.fill(false);
        self.windows.iter().try_for_each(|(window, start)| {
            let expected = &self.expected[*start..];
            open!(window, window => window.copy_from_slice(&expected[..window.len()]))
        })
    }

    fn part(&mut self) -> Part {
        let random = &mut self.random;
        let (whole, start) = random.pick(&self.windows);
        let (window, positions) = open!(whole, whole => {
            let (window, positions) = part_of(whole, random);
            (window.into(), positions)
        });
        Part { window, positions: positions.into_iter().map(|at| start + at).collect() }
    }

    fn cpu(&mut self) -> &'a Queue {
        let cpus = Vec::from_iter(self.queues.iter().filter(|queue| queue.device().is_cpu()));
        self.random.pick::<&Queue>(&cpus)
    }

    fn value(&mut self) -> u32 {
        self.random.below(1 << 30) as u32
    }

    fn values(&self, part: &Part) -> Vec<u32> {
        part.positions.iter().map(|&at| self.expected[at]).collect()
    }

    /// `new` gets each element's number within `part`, and its old value.
    fn update(&mut self, part: &Part, new: impl Fn(usize, u32) -> u32) {
        for (number, &at) in part.positions.iter().enumerate() {
            self.expected[at] = new(number, self.expected[at]);
        }
    }
}

macro_rules! any_window_from {
    ($($variant:ident = $dimensions:literal),*) => {$(
        impl From<Window<u32, $dimensions>> for AnyWindow {
            fn from(window: Window<u32, $dimensions>) -> Self {
                Self::$variant(window)
            }
        }
    )*};
}
any_window_from!(One = 1, Two = 2, Three = 3);

/// New buffers, cut along their fastest dimension into `shares` sets of windows.
pub(crate) fn shared_buffers(shares: usize) -> Vec<Vec<AnyWindow>> {
    let (line, cube) = (counting([24 * shares]), counting([3, 4, 3 * shares]));
    let (plane, zeros) = (counting([6, 5 * shares]), Buffer::zeroed([4, 4 * shares]).unwrap());
    let share = |n: usize| {
        let columns = |width: usize| n * width..(n + 1) * width;
        vec![
            line.slice(columns(24)).unwrap().into(),
            plane.slice([0..6, columns(5)]).unwrap().into(),
            zeros.slice([0..4, columns(4)]).unwrap().into(),
            cube.slice([0..3, 0..4, columns(3)]).unwrap().into(),
        ]
    };
    (0..shares).map(share).collect()
}
