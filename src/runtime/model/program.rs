//! Small random programs, whose threads all use the same few elements and queues.

use std::ops::Range;

use super::device::Kind;
use super::explore::{below, one_in};
use super::machine::{Fault, Service};

/// The elements in each of the two buffers.
pub(super) const LENGTH: usize = 3;

#[derive(Debug)]
pub(super) struct Program {
    /// Each one's device, and whether it is in order.
    pub(super) queues: Vec<(Kind, bool)>,
    pub(super) threads: Vec<Vec<Step>>,
    pub(super) outage: Option<(Service, usize)>,
    pub(super) has_handlers: bool,
    /// Whether the queues start with retired commands to use again.
    pub(super) is_warm: bool,
    /// Otherwise they go with the last thread, whatever is still to run.
    pub(super) keeps_queues: bool,
    pub(super) keeps_buffers: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub(super) buffer: usize,
    pub(super) elements: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    /// The latest event may be another thread's.
    Submit {
        queue: usize,
        work: Work,
        follows_latest: bool,
        keeps_event: bool,
    },
    Guard {
        part: Part,
        writes: bool,
        is_async: bool,
        inside: Vec<Step>,
    },
    Overwrite(Part),
    WaitForLatest {
        is_async: bool,
    },
    PollLatest,
    WaitForQueue(usize),
    PollQueue(usize),
    Barrier(usize),
}

#[derive(Clone, Debug)]
pub(super) enum Work {
    Fill(Part, Option<Fault>),
    Copy(Part, Part),
    /// It reads `from`, perhaps in the device's memory too, and updates `to`.
    Task {
        from: Part,
        to: Part,
        is_native: bool,
        fails: bool,
    },
}

impl Part {
    /// Where its elements are among those of both buffers.
    pub(super) fn cells(&self) -> Vec<usize> {
        self.elements.clone().map(|at| self.buffer * LENGTH + at).collect()
    }

    fn random() -> Self {
        Self::of_length(1 + below(LENGTH))
    }

    fn of_length(length: usize) -> Self {
        let start = below(LENGTH - length + 1);
        Self { buffer: below(2), elements: start..start + length }
    }

    fn pair_apart() -> (Self, Self) {
        let first = Self::random();
        loop {
            let second = Self::of_length(first.elements.len());
            if !second.cells().iter().any(|cell| first.cells().contains(cell)) {
                return (first, second);
            }
        }
    }
}

impl Program {
    pub(super) fn random(has_faults: bool) -> Self {
        // Two queues on the GPU that chains them have the most ways to meet.
        let kinds = [Kind::Gpu, Kind::Gpu, Kind::Cpu, Kind::UnchainedGpu];
        let queues = Vec::from_iter((0..=below(3)).map(|_| (kinds[below(4)], one_in(3))));
        let author = Author { queues: queues.len(), has_faults };
        let service = [Service::Transfer, Service::Thread][below(2)];
        Self {
            threads: (0..2 + below(2)).map(|_| author.steps(2 + below(3), 0)).collect(),
            queues,
            outage: (has_faults && one_in(3)).then(|| (service, below(3))),
            has_handlers: one_in(3),
            is_warm: one_in(4),
            keeps_queues: !one_in(3),
            keeps_buffers: !one_in(5),
        }
    }
}

struct Author {
    queues: usize,
    has_faults: bool,
}

impl Author {
    fn steps(&self, count: usize, guards: usize) -> Vec<Step> {
        (0..count).map(|_| self.step(guards)).collect()
    }

    fn step(&self, guards: usize) -> Step {
        // A future behind its own thread's guard just stays pending, so blocking on it would hang.
        let (queue, is_async) = (below(self.queues), guards == 0 && one_in(3));
        match below(20) {
            0..4 if guards < 2 => {
                let inside = self.steps(below(3), guards + 1);
                Step::Guard { part: Part::random(), writes: one_in(2), is_async, inside }
            }
            4 => Step::Overwrite(Part::random()),
            5 | 6 => Step::WaitForLatest { is_async },
            7 => Step::WaitForQueue(queue),
            8 if one_in(2) => Step::PollLatest,
            8 => Step::PollQueue(queue),
            9 => Step::Barrier(queue),
            _ => Step::Submit {
                queue,
                work: self.work(),
                follows_latest: one_in(5),
                keeps_event: !one_in(3),
            },
        }
    }

    fn work(&self) -> Work {
        let ((from, to), fails) = (Part::pair_apart(), self.has_faults && one_in(3));
        let fault =
            if one_in(2) { Fault::Crashes } else { Fault::Refused { has_written: one_in(2) } };
        match below(5) {
            0 | 1 => Work::Fill(to, fails.then_some(fault)),
            2 | 3 => Work::Copy(from, to),
            _ => Work::Task { from, to, is_native: one_in(3), fails },
        }
    }
}
