//! More kinds of step: host tasks, commands that fail, short-lived queues and buffers, barriers and futures.

use sycl::khr;
use sycl::prelude::*;

use super::failures::{PLANNED, expect};
use super::{AnyWindow, Model, scramble};

/// What a host task is lent, in any number of dimensions.
trait Source {
    fn values(self) -> Vec<u32>;
}

trait Target {
    fn scramble(self, value: u32);
}

impl Source for &[u32] {
    fn values(self) -> Vec<u32> {
        self.to_vec()
    }
}

impl<const D: usize> Source for View<'_, u32, D> {
    fn values(self) -> Vec<u32> {
        self.rows().flatten().copied().collect()
    }
}

impl Target for &mut [u32] {
    fn scramble(self, value: u32) {
        self.iter_mut().for_each(|x| *x = scramble(*x, value));
    }
}

impl<const D: usize> Target for ViewMut<'_, u32, D> {
    fn scramble(mut self, value: u32) {
        self.rows_mut().for_each(|row| row.scramble(value));
    }
}

fn digest(values: Vec<u32>) -> u32 {
    values.into_iter().fold(1, scramble)
}

fn panic_on<const D: usize>(cpu: &Queue, to: &Window<u32, D>) -> sycl::Result<Event> {
    let kernel = kernel!([x = to.each_mut()] |i: Item<D>| {
        *x = !*x;
        assert!(i.linear_id() > 0, "as planned");
    });
    cpu.parallel_for(to.range(), kernel)
}

fn block_on<T>(future: impl IntoFuture<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(future.into_future())
}

impl Model<'_> {
    pub(crate) fn with_extras(self) -> Self {
        Self { has_extras: true, ..self }
    }

    /// It never waits, so it may be called under a guard.
    pub(super) fn submit_extra(&mut self) -> sycl::Result<()> {
        let queue = self.random.pick(self.queues);
        match self.random.below(16) {
            0 => self.panic_in_a_kernel(),
            1 => self.run_task(queue, true),
            2 => khr::command_barrier(queue),
            3 => khr::event_barrier(queue, std::slice::from_ref(&self.last_event)),
            4..9 => self.copy_through_temporaries(queue),
            _ => self.run_task(queue, false),
        }
    }

    pub(super) fn await_something(&mut self) -> sycl::Result<()> {
        if self.random.below(2) == 0 {
            return expect(self.last_fails, block_on(self.last_event.clone())).map(drop);
        }
        let part = self.part();
        open!(&part.window, window => {
            if let Some(guard) = self.access(&part, block_on(window.host_read_async()))? {
                assert_eq!(guard.view().values(), self.values(&part));
            }
        });
        Ok(())
    }

    fn panic_in_a_kernel(&mut self) -> sycl::Result<()> {
        let (cpu, to) = (self.cpu(), self.part());
        self.last_event = open!(&to.window, to => panic_on(cpu, to))?;
        self.last_fails = !to.positions.is_empty();
        self.mark(&to.positions, true);
        Ok(())
    }

    fn run_task(&mut self, queue: &Queue, fails: bool) -> sycl::Result<()> {
        let (from, to) = loop {
            let (from, to) = (self.part(), self.part());
            if !to.positions.iter().any(|at| from.positions.contains(at)) {
                break (from, to);
            }
        };
        let outcome = if fails { Err(Error::new(Errc::Runtime, PLANNED)) } else { Ok(()) };
        self.last_event = open!(&from.window, from => open!(&to.window, to => {
            queue.host_task((from.read(), to.read_write()), |(from, to)| {
                to.scramble(digest(from.values()));
                outcome
            })
        }))?;
        let value = digest(self.values(&from));
        self.update(&to, |_, old| scramble(old, value));
        self.last_fails =
            fails || self.is_spoiled(&from.positions) || self.is_spoiled(&to.positions);
        self.mark(&to.positions, self.last_fails);
        Ok(())
    }

    /// The buffer in between, the first queue and its event are dropped at once.
    fn copy_through_temporaries(&mut self, queue: &Queue) -> sycl::Result<()> {
        let (from, to) = self.parts_to_copy();
        let between = Buffer::<u32>::zeroed(from.positions.len())?;
        let device = self.random.pick(self.queues).device();
        open!(&from.window, from => Queue::with_device(device)?.copy(from, &between))?;
        self.last_event = open!(&to.window, to => queue.copy(&between, to))?;
        let values = self.values(&from);
        self.update(&to, |at, _| values[at]);
        self.spread(&from.positions, &to.positions);
        Ok(())
    }
}
