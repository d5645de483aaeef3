//! Random commands on views of one buffer, compared with an array of bytes.
//!
//! The runtime tracks a view by a box of the buffer's own elements around it, so most of these
//! commands share an element with another without sharing a byte.

use std::fmt::Debug;

use bytemuck::{cast_slice, pod_read_unaligned};
use fastrand::Rng;

use crate::support::*;

const BYTES: usize = 288;

trait Element: Pod + bytemuck::Pod + PartialEq + Debug {
    /// Flips the bits of `mask` in every byte.
    fn flip(self, mask: u8) -> Self;
}

impl Element for u8 {
    fn flip(self, mask: u8) -> Self {
        self ^ mask
    }
}

impl Element for u32 {
    fn flip(self, mask: u8) -> Self {
        self ^ Self::from_ne_bytes([mask; 4])
    }
}

impl<T: Element, const N: usize> Element for [T; N]
where
    Self: bytemuck::Pod,
{
    fn flip(self, mask: u8) -> Self {
        self.map(|part| part.flip(mask))
    }
}

struct Program {
    rng: Rng,
    context: String,
    queues: Vec<Queue>,
    bytes: Buffer<u8>,
    /// The buffer's own element size and range.
    own: (usize, [usize; 3]),
    model: Vec<u8>,
}

impl Program {
    /// A window on a view, and the position of each of its bytes.
    fn pick<T: Element>(&mut self) -> sycl::Result<(Window<T, 3>, Vec<usize>)> {
        let (rng, size) = (&mut self.rng, size_of::<T>());
        let range = match size == self.own.0 && rng.bool() {
            true => self.own.1,
            false => [rng.usize(1..3), rng.usize(1..4), rng.usize(1..=BYTES / size / 6)],
        };
        let len = size * range.iter().product::<usize>();
        let start = rng.usize(0..=(BYTES - len) / align_of::<T>()) * align_of::<T>();
        let bounds = range.map(|extent| {
            let first = rng.usize(0..extent);
            if rng.bool() { 0..extent } else { first..rng.usize(first..extent) + 1 }
        });
        let elements = ranks_inside(range, &bounds).into_iter().map(|at| start + at * size);
        let view = self.bytes.slice(start..start + len)?.reinterpret::<T, 3>(range)?;
        Ok((view.slice(bounds)?, elements.flat_map(|at| at..at + size).collect()))
    }

    fn store(&mut self, places: &[usize], bytes: &[u8]) {
        places.iter().zip(bytes).for_each(|(&at, &byte)| self.model[at] = byte);
    }

    fn load(&self, places: &[usize]) -> Vec<u8> {
        places.iter().map(|&at| self.model[at]).collect()
    }

    /// Whether a command on two views was taken. It must be if they lie apart, and not if they meet.
    fn was_taken(&self, result: sycl::Result<Event>, a: &[usize], b: &[usize]) -> bool {
        if result.is_ok() {
            assert!(!a.iter().any(|at| b.contains(at)), "{}an overlap was taken", self.context);
            return true;
        }
        let text = refused(result, Errc::Invalid);
        assert!(a.first() <= b.last() && b.first() <= a.last(), "{}{text}", self.context);
        false
    }

    fn step<T: Element>(&mut self) -> Outcome {
        let queue = self.queues[self.rng.usize(..self.queues.len())].clone();
        let (window, places) = self.pick::<T>()?;
        let noise = Vec::from_iter(places.iter().map(|_| self.rng.u8(..)));
        let flipped = |old: Vec<u8>, mask: u8| Vec::from_iter(old.iter().map(|byte| byte ^ mask));
        match self.rng.u8(0..9) {
            0 => {
                let pattern = &noise[..size_of::<T>()];
                queue.fill(&window, pod_read_unaligned(pattern))?;
                self.store(&places, &pattern.repeat(window.len()));
            }
            1 => {
                let elements = noise.chunks(size_of::<T>()).map(pod_read_unaligned);
                window.copy_from_slice(&Vec::from_iter(elements))?;
                self.store(&places, &noise);
            }
            2 | 3 => {
                let mut pair = [(window, places), self.pick::<T>()?];
                pair.sort_by_key(|(window, _)| window.len());
                let [(from, source), (to, target)] = pair;
                if self.was_taken(queue.copy(&from, &to), &source, &target[..source.len()]) {
                    self.store(&target, &self.load(&source));
                }
            }
            4 | 5 => {
                let at = self.rng.usize(..BYTES);
                let mask = self.bytes.slice(at..at + 1)?.read();
                let flip = kernel!([mask, x = window.each_mut()] |_: Item<3>| *x = x.flip(mask[0]));
                if self.was_taken(queue.parallel_for(window.range(), flip), &places, &[at]) {
                    self.store(&places, &flipped(self.load(&places), self.model[at]));
                }
            }
            6 => {
                let mask = noise[0];
                let flip = move |mut view: ViewMut<'_, T, 3>| {
                    view.rows_mut().flatten().for_each(|x| *x = x.flip(mask));
                };
                match self.rng.bool() {
                    true => drop(queue.host_task(window.read_write(), flip)?),
                    false => flip(window.host_write()?.view_mut()),
                }
                self.store(&places, &flipped(self.load(&places), mask));
            }
            7 => drop(queue.prefetch(&window)?),
            _ => assert_same(cast_slice(&window.to_vec()?), &self.load(&places), &self.context),
        }
        Ok(())
    }
}

fn check<T: Element>(queue: &Queue, range: [usize; 3]) -> Outcome {
    for seed in 0..6 {
        // A vector of bytes need not be aligned for the other views.
        let buffer = Buffer::<T, 3>::zeroed(range)?;
        let mut program = Program {
            rng: Rng::with_seed(seed),
            context: format!("{range:?}, seed {seed}: "),
            queues: peers()?.into_iter().chain([queue.clone()]).collect(),
            bytes: buffer.reinterpret(BYTES)?,
            own: (size_of::<T>(), range),
            model: vec![0; BYTES],
        };
        for _ in 0..100 {
            match program.rng.u8(0..4) {
                0 => program.step::<u8>()?,
                1 => program.step::<[u8; 4]>()?,
                2 => program.step::<u32>()?,
                _ => program.step::<[u32; 3]>()?,
            }
        }
        assert_same(cast_slice(&buffer.host_read()?), &program.model, &program.context);
    }
    Ok(())
}

/// 4.7.2.2 (BUF7, DEP1): commands on views of a row take effect in the order of submission.
#[apply(case)]
fn random_views_of_a_row(queue: &Queue) -> Outcome {
    check::<[u32; 3]>(queue, [1, 1, 24])
}

/// 4.7.2.2 (BUF7, DEP1): so do those on views that pass from row to row.
#[apply(case)]
fn random_views_of_a_grid(queue: &Queue) -> Outcome {
    check::<u8>(queue, [1, 18, 16])
}

/// 4.7.2.2 (BUF7, DEP1): and from plane to plane.
#[apply(case)]
fn random_views_of_a_cube(queue: &Queue) -> Outcome {
    check::<u32>(queue, [4, 3, 6])
}
