//! Random programs on random windows, against a model that runs one command at a time.

use std::{array, thread};

use fastrand::Rng;
use sycl::accessor::EachMut;

use super::grind;
use crate::support::*;

/// A window, and where its elements are in the model.
struct Place<const D: usize> {
    window: Window<usize, D>,
    cells: Vec<usize>,
}

impl<const D: usize> Place<D> {
    fn meets(&self, other: &Self) -> bool {
        self.cells.iter().any(|cell| other.cells.binary_search(cell).is_ok())
    }
}

/// The kernel that reads one window and writes another. `read` is not generic in the dimensions.
trait Source<const D: usize> {
    fn mix_into(
        &self,
        queue: &Queue,
        x: EachMut<usize, D>,
        keeps: bool,
        rounds: usize,
    ) -> sycl::Result<Event>;
}

macro_rules! sources {
    ($($d:literal)*) => {$(
        impl Source<$d> for Window<usize, $d> {
            fn mix_into(
                &self,
                queue: &Queue,
                x: EachMut<usize, $d>,
                keeps: bool,
                rounds: usize,
            ) -> sycl::Result<Event> {
                let kernel = kernel!([keeps, rounds, source = self.read(), x] |i: Item<$d>| {
                    *x = grind(source[i], rounds) ^ if keeps { *x } else { 0 };
                });
                queue.parallel_for(self.range(), kernel)
            }
        }
    )*};
}
sources!(1 2 3);

struct Program<const D: usize> {
    seed: u64,
    rng: Rng,
    range: [usize; D],
    queues: Vec<Queue>,
    buffers: [Buffer<usize, D>; 3],
    /// Every buffer's elements, one buffer after another.
    model: Vec<usize>,
}

impl<const D: usize> Program<D>
where
    Window<usize, D>: Source<D>,
{
    fn run(seed: u64, range: [usize; D], queues: Vec<Queue>) -> Outcome {
        let buffers = [numbered(range), numbered(range), Buffer::zeroed(range)?];
        let size = buffers[0].len();
        let model = (0..size).chain(0..size).chain(vec![0; size]).collect();
        let mut program = Self { seed, rng: Rng::with_seed(seed), range, queues, buffers, model };
        for _ in 0..150 {
            match program.rng.u8(0..12) {
                0 => program.read_on_the_host()?,
                1 => program.write_on_the_host()?,
                _ => program.submit()?,
            }
        }
        for (buffer, model) in program.buffers.iter().zip(program.model.chunks(size)) {
            assert_same(&buffer.to_vec()?, model, &format!("with seed {seed}, "));
        }
        Ok(program.queues.iter().try_for_each(Queue::wait)?)
    }

    fn extent(&mut self) -> [usize; D] {
        self.range.map(|limit| match self.rng.u8(0..40) {
            0 => 0,
            1..10 => limit,
            _ => self.rng.usize(1..=limit),
        })
    }

    fn place(&mut self, extent: [usize; D]) -> sycl::Result<Place<D>> {
        let buffer = self.rng.usize(0..3);
        let bounds: Bounds<D> = array::from_fn(|d| {
            let start = self.rng.usize(0..=self.range[d] - extent[d]);
            start..start + extent[d]
        });
        let base = buffer * self.buffers[0].len();
        let cells = ranks_inside(self.range, &bounds).iter().map(|rank| base + rank).collect();
        Ok(Place { window: self.buffers[buffer].slice(bounds)?, cells })
    }

    fn any_place(&mut self) -> sycl::Result<Place<D>> {
        let extent = self.extent();
        self.place(extent)
    }

    fn submit(&mut self) -> Outcome {
        let queue = self.queues[self.rng.usize(..self.queues.len())].clone();
        let (extent, salt) = (self.extent(), self.rng.usize(..));
        let (from, to) = (self.place(extent)?, self.place(extent)?);
        let rounds = if self.rng.u8(0..8) == 0 { 2000 } else { 1 };
        match self.rng.u8(0..5) {
            0 => {
                queue.fill(&to.window, salt)?;
                to.cells.iter().for_each(|&cell| self.model[cell] = salt);
            }
            1 => {
                // Another shape, which may be too small.
                let to = if self.rng.bool() { to } else { self.any_place()? };
                if !from.meets(&to) && from.cells.len() <= to.cells.len() {
                    queue.copy(&from.window, &to.window)?;
                    self.update(&from, &to, |from, _| from);
                }
            }
            2 => {
                let x = to.window.read_write();
                let kernel = kernel!([salt, rounds, x] |i: Item<D>| {
                    x.set(i, grind(x.get(i) ^ salt, rounds));
                });
                queue.parallel_for(extent, kernel)?;
                self.update(&to, &to, |_, to| grind(to ^ salt, rounds));
            }
            kind => {
                let (keeps, x) = (kind == 3, to.window.each_mut());
                let x = if keeps { x } else { x.no_init() };
                let launch = from.window.mix_into(&queue, x, keeps, rounds);
                if from.meets(&to) {
                    refused(launch, Errc::Invalid);
                } else {
                    launch?;
                    self.update(&from, &to, |from, to| {
                        grind(from, rounds) ^ if keeps { to } else { 0 }
                    });
                }
            }
        }
        Ok(())
    }

    fn update(&mut self, from: &Place<D>, to: &Place<D>, f: impl Fn(usize, usize) -> usize) {
        for (&from, &to) in from.cells.iter().zip(&to.cells) {
            self.model[to] = f(self.model[from], self.model[to]);
        }
    }

    /// Commands submitted while a guard lives come after it, and change nothing under it.
    fn read_on_the_host(&mut self) -> Outcome {
        let place = self.any_place()?;
        let expected = Vec::from_iter(place.cells.iter().map(|&cell| self.model[cell]));
        let guard = place.window.host_read()?;
        (0..self.rng.u8(0..4)).try_for_each(|_| self.submit())?;
        let found = Vec::from_iter(guard.view().rows().flatten().copied());
        assert_same(&found, &expected, &format!("with seed {}, ", self.seed));
        Ok(())
    }

    /// They also see what the guard writes after they were submitted.
    fn write_on_the_host(&mut self) -> Outcome {
        let (place, salt) = (self.any_place()?, self.rng.usize(..));
        if self.rng.bool() {
            self.update(&place, &place, |_, _| salt);
            return Ok(place.window.copy_from_slice(&vec![salt; place.cells.len()])?);
        }
        let mut guard = place.window.host_write()?;
        self.update(&place, &place, |_, x| x ^ salt);
        (0..self.rng.u8(0..4)).try_for_each(|_| self.submit())?;
        guard.view_mut().rows_mut().flatten().for_each(|x| *x ^= salt);
        Ok(())
    }
}

/// Queues of both kinds on this device, and one on every device.
fn queues(queue: &Queue) -> sycl::Result<Vec<Queue>> {
    Ok([vec![queue.clone(), in_order(queue)?], peers()?].concat())
}

/// 3.8.1 (DEP1): whatever runs at once, the result is that of submission order.
#[apply(case)]
fn random_programs_in_one_dimension(queue: &Queue) -> Outcome {
    (100..120).try_for_each(|seed| Program::run(seed, [97], queues(queue)?))
}

/// 3.8.1 (DEP1): rectangles split and join.
#[apply(case)]
fn random_programs_in_two_dimensions(queue: &Queue) -> Outcome {
    (200..220).try_for_each(|seed| Program::run(seed, [9, 13], queues(queue)?))
}

/// 3.8.1 (DEP1): so do boxes.
#[apply(case)]
fn random_programs_in_three_dimensions(queue: &Queue) -> Outcome {
    (300..320).try_for_each(|seed| Program::run(seed, [4, 5, 6], queues(queue)?))
}

/// 3.9.9: programs on their own buffers may share queues.
#[apply(case)]
fn random_programs_on_several_threads(queue: &Queue) -> Outcome {
    let queues = &queues(queue)?;
    thread::scope(|scope| {
        let start = |seed| scope.spawn(move || Program::run(seed, [9, 13], queues.clone()));
        [400, 401, 402, 403].map(start).into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
