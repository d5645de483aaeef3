//! Profiling, from a stamp before and after each operation. Not every driver's events have times, and
//! where they have none a kernel of one work-item notes the GPU's clock.

use std::collections::VecDeque;

use super::device::Gpu;
use super::raw::{Called, Grid, RawEvent, RawQueue};
use crate::backend::{Address, Driver, KernelHandle, Ticket};
use crate::value::clock::{self, Times};
use crate::value::error::Result;

/// What all of a device's streams share.
#[derive(Default)]
pub(super) struct Clock {
    kernel: Option<KernelHandle>,
    /// What turns the GPU's time into the host's.
    offset: Option<i128>,
}

/// One stream's timed operations.
pub(super) struct Timer {
    /// `None` if events have times.
    kernel: Option<KernelHandle>,
    /// Each with the host's time from before it was enqueued.
    laps: VecDeque<(Ticket, Stamps, u64)>,
    latest_end: u64,
}

enum Stamps {
    /// Two words of pinned memory, which this kernel writes.
    Words(KernelHandle, Address),
    Events([Option<RawEvent>; 2]),
}

impl Stamps {
    /// Zero stands for one that was not made. The work has finished.
    unsafe fn read(self, device: &Gpu) -> Times {
        match self {
            Self::Words(_, words) => {
                // SAFETY: `add_lap` initialised them; the caller's promise.
                let times = unsafe { words.0.cast::<Times>().read() };
                device.records.give_back(words, device);
                times
            }
            // SAFETY: the events are live, and go with `self`.
            Self::Events(events) => events.map(|event| unsafe {
                let Some(event) = event else { return 0 };
                let time = device.raw.time_of(event);
                let _ = device.raw.release_event(event);
                time.unwrap_or(0)
            }),
        }
    }
}

impl Timer {
    pub(super) fn new(device: &'static Gpu) -> Result<Self> {
        let known = &mut device.clock.lock().kernel;
        if known.is_none() && !device.abilities.has_full_events {
            *known = Some(device.load(include_bytes!("stamp.ptx"), "sycl_stamp")?);
        }
        Ok(Self { kernel: *known, laps: VecDeque::new(), latest_end: 0 })
    }

    /// Makes room for the stamps of the operation that may get `ticket`.
    pub(super) fn add_lap(&mut self, device: &Gpu, ticket: Ticket) -> Result<()> {
        let mut stamps = Stamps::Events([None; 2]);
        if let Some(kernel) = self.kernel {
            let words = device.records.take(device)?;
            // SAFETY: a record is the host's memory, aligned and larger than this, and nobody else has it.
            unsafe { words.0.cast::<Times>().write([0; 2]) };
            stamps = Stamps::Words(kernel, words);
        }
        self.laps.push_back((ticket, stamps, clock::now()));
        Ok(())
    }

    /// Enqueues the latest lap's first or second stamp. The device's context is current.
    pub(super) fn stamp(&mut self, device: &Gpu, queue: RawQueue, which: usize) -> Called {
        let (kernel, to) = match self.laps.back_mut() {
            None => return Ok(()),
            Some((_, Stamps::Words(kernel, words), _)) => (*kernel, words.plus(8 * which)),
            Some((_, Stamps::Events(events), _)) => {
                // SAFETY: the queue is live.
                events[which] = Some(unsafe { device.raw.record_event(queue) }?);
                return Ok(());
            }
        };
        let grid = Grid {
            kernel,
            groups: [1; 3],
            group_size: [1; 3],
            local_bytes: 0,
            block: (&raw const to.0).cast(),
            block_size: 8,
        };
        // SAFETY: the kernel writes one word, which is kept until the lap's ticket has finished.
        device.with_spare_memory(|| unsafe { device.raw.launch(queue, &grid) })
    }

    /// The times of `ticket`, unless its stamps were not made.
    ///
    /// # Safety
    ///
    /// It has finished.
    pub(super) unsafe fn take(&mut self, device: &Gpu, ticket: Ticket) -> Option<Times> {
        let mut lap = None;
        // An operation that was refused leaves its lap to the next ticket.
        while let Some((_, stamps, enqueued)) = self.laps.pop_front_if(|lap| lap.0 <= ticket) {
            // SAFETY: the caller's promise.
            lap = Some((unsafe { stamps.read(device) }, enqueued));
        }
        let ([start, end], enqueued) =
            lap.filter(|([start, end], _)| 0 < *start && start <= end)?;

        // The two clocks drift. The operation ran between its enqueueing and now, and the offset moves
        // as little as it takes to agree with that.
        let now = clock::now();
        let least = i128::from(enqueued) - i128::from(start);
        let most = i128::from(now) - i128::from(end);
        let offset = &mut device.clock.lock().offset;
        let offset = *offset.insert(offset.unwrap_or(least).min(most).max(least));
        let on_host = ((i128::from(start) + offset) as u64).max(self.latest_end);
        // After the offset has moved back, this could otherwise end later than what waited for it starts.
        self.latest_end = (on_host + (end - start)).min(now).max(on_host);
        Some([on_host, self.latest_end])
    }
}
