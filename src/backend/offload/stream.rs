//! A stream of operations on one of liboffload's queues. Events are made only on demand.

use std::any::Any;
use std::collections::VecDeque;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};

use offload_sys::info;
use offload_sys::raw::{ol_dimensions_t, ol_event_handle_t, ol_kernel_launch_size_args_t};
use parking_lot::Mutex;

use super::device::OffloadDevice;
use super::fault::Watch;
use super::library::{CallError, Handle, ol};
use super::queue::{Backoff, RawQueue};
use crate::backend::{Address, Launch, Memory, Operation, Pattern, Refusal, Span, Stream, Ticket};
use crate::kernel::abi::LaunchHeader;
use crate::value::axes::{Axes, as_written};
use crate::value::error::{Errc, Error, Result, error};

/// A stream that is never idle gets an event this often, so that its commands can still retire.
const EVENT_INTERVAL: Ticket = 256;

pub(super) struct OffloadStream {
    device: &'static OffloadDevice,
    queue: RawQueue,
    /// Three words of device memory: two for a launch's `claim`, then one to scribble on.
    scratch: Address,
    state: Mutex<State>,
    finished: AtomicU64,
}

#[derive(Default)]
struct State {
    issued: Ticket,
    /// Events, each of which completes after the operation with its ticket.
    events: VecDeque<(Ticket, Handle<ol_event_handle_t>)>,
    launches: VecDeque<(Ticket, Watch)>,
    /// The first ticket whose fate is unknown, and why.
    lost: Option<(Ticket, Error)>,
}

/// Counts the driver calls of one operation that have succeeded.
struct Progress(usize);

impl Progress {
    fn step(&mut self, call: Result<(), CallError>) -> Result<(), CallError> {
        call.inspect(|()| self.0 += 1)
    }
}

impl OffloadStream {
    pub(super) fn new(device: &'static OffloadDevice) -> Result<Self> {
        let failed = |cause: CallError| {
            cause.during(Errc::Runtime, format_args!("{device} cannot make a queue"))
        };
        let scratch = device.allocate(24, 8)?;
        // SAFETY: the memory was just allocated, and is not used again.
        let queue = RawQueue::new(device)
            .map_err(failed)
            .inspect_err(|_| unsafe { device.free(scratch) })?;
        let stream =
            Self { device, queue, scratch, state: Mutex::default(), finished: AtomicU64::new(0) };
        // SAFETY: the stream frees the memory only after draining its queue.
        unsafe { queue.fill(device, scratch, 24, &[MaybeUninit::new(0); 4]) }.map_err(failed)?;
        Ok(stream)
    }

    unsafe fn launch(
        &self,
        launch: &mut Launch,
        watch: &Watch,
        progress: &mut Progress,
    ) -> Result<(), Error> {
        let device = self.device;
        let grids = watch.grids;
        let dimensions = |axes: Axes| ol_dimensions_t {
            x: axes[0] as u32,
            y: axes[1] as u32,
            z: axes[2] as u32,
        };
        let mut enqueue = || {
            if !device.is_current() {
                // SAFETY: the last word of the scratch memory is for this.
                unsafe {
                    self.queue.fill(device, self.scratch.plus(16), 4, &[MaybeUninit::new(0); 4])
                }?;
            }
            for grid in 0..grids.count() {
                let first_group = grids.first_group(grid);
                launch.block.header_mut().launch = LaunchHeader {
                    record: watch.record(),
                    claim: self.scratch.0.cast(),
                    serial: watch.serial,
                    grid: grid as u32,
                    first_group,
                };
                let size = ol_kernel_launch_size_args_t {
                    Dimensions: 3,
                    NumGroups: dimensions(grids.groups_from(first_group)),
                    GroupSize: dimensions(launch.group_size),
                    DynSharedMemory: launch.local_bytes,
                };
                let (block, bytes) = (launch.block.as_ptr().cast(), launch.kernel.block_size);
                // SAFETY: the caller's promise; the block is copied during the call.
                progress.step(unsafe {
                    ol!(
                        device.offload(),
                        olLaunchKernel(
                            self.queue.0.0,
                            device.handle.0,
                            launch.handle.symbol(),
                            block,
                            bytes,
                            &size
                        )
                    )
                })?;
            }
            Ok(())
        };
        enqueue().map_err(|cause: CallError| {
            let name = launch.kernel.attributes.source.name;
            // Only the driver knows whether the registers of a group above its figure suffice.
            if launch.group_size.iter().product::<usize>() > launch.max_group_size {
                let (size, limit) = (as_written(launch.group_size, launch.kernel.dimensions), launch.max_group_size);
                let what = format!("{device} cannot run kernel `{name}` in groups of {size:?}; use at most {limit} work-items");
                cause.during(Errc::NdRange, what)
            } else {
                cause.during(Errc::Runtime, format_args!("{device} cannot launch kernel `{name}`"))
            }
        })
    }

    /// Drivers fill reliably only with one word, so a longer pattern is written once and doubled.
    unsafe fn fill(
        &self,
        to: &Span,
        pattern: &Pattern,
        progress: &mut Progress,
    ) -> Result<(), CallError> {
        let (device, pattern) = (self.device, pattern.bytes());
        let word = 1 << pattern.len().trailing_zeros().min(2);
        let mut first_run = None;
        for (start, bytes) in to.runs() {
            // SAFETY: an element's size, and so `word`, divides its address and every run's size.
            // The caller's promise covers the memory, and all runs of a box have one size.
            unsafe {
                if pattern.len() == word {
                    progress.step(self.queue.fill(device, start, bytes, pattern))?;
                } else if let Some(first_run) = first_run {
                    progress.step(self.copy(first_run, start, bytes))?;
                } else {
                    for (at, part) in pattern.chunks(word).enumerate() {
                        progress.step(self.queue.fill(
                            device,
                            start.plus(at * word),
                            word,
                            part,
                        ))?;
                    }
                    let mut written = pattern.len();
                    while written < bytes {
                        progress.step(self.copy(
                            start,
                            start.plus(written),
                            written.min(bytes - written),
                        ))?;
                        written *= 2;
                    }
                    first_run = Some(start);
                }
            }
        }
        Ok(())
    }

    unsafe fn copy(&self, from: Address, to: Address, bytes: usize) -> Result<(), CallError> {
        let device = self.device;
        // SAFETY: the caller's promise.
        unsafe { self.queue.copy(device, (from, device.handle), (to, device.handle), bytes) }
    }

    fn next_ticket(&self, state: &mut State) -> Ticket {
        self.device.in_flight.fetch_add(1, Ordering::AcqRel);
        state.issued += 1;
        state.issued
    }

    /// An event that completes no earlier than `ticket`, if the device can make one.
    fn event_after(&self, state: &mut State, ticket: Ticket) -> Option<Handle<ol_event_handle_t>> {
        if let Some(&(_, event)) = state.events.iter().find(|(after, _)| *after >= ticket) {
            return Some(event);
        }
        let mut event = ptr::null_mut();
        self.device.has_usable_events().then_some(())?;
        // SAFETY: the queue is live.
        unsafe { ol!(self.device.offload(), olCreateEvent(self.queue.0.0, &raw mut event)) }
            .ok()?;
        state.events.push_back((state.issued, Handle(event)));
        Some(Handle(event))
    }

    /// Asks the device how far it is.
    fn update(&self, state: &mut State) {
        if self.finished.load(Ordering::Acquire) == state.issued {
            return;
        }
        match self.queue.is_idle(self.device) {
            Ok(false) => {
                while let Some(&(ticket, event)) = state.events.front() {
                    // SAFETY: the event and its queue are live.
                    match unsafe { self.device.offload().info::<info::event::IsComplete>(event.0) }
                    {
                        Ok(true) => self.note_finished(state, ticket),
                        _ => break,
                    }
                }
            }
            drained => self.note_drained(state, drained.map(drop)),
        }
    }

    fn note_drained(&self, state: &mut State, outcome: Result<(), CallError>) {
        if let Err(cause) = outcome {
            let what = format!("{} is lost (restart the program to use it again)", self.device);
            let first_unknown = self.finished.load(Ordering::Acquire) + 1;
            state.lost.get_or_insert((first_unknown, cause.during(Errc::Runtime, what)));
        }
        self.note_finished(state, state.issued);
    }

    fn note_finished(&self, state: &mut State, ticket: Ticket) {
        self.finished.store(ticket, Ordering::Release);
        while let Some((_, event)) = state.events.pop_front_if(|(after, _)| *after <= ticket) {
            // SAFETY: the event is live, and is used only under the lock on `state`.
            if let Err(cause) = unsafe { ol!(self.device.offload(), olDestroyEvent(event.0)) } {
                tracing::warn!(device = %self.device, %cause, "an event could not be destroyed");
            }
        }
    }
}

impl Stream for OffloadStream {
    unsafe fn enqueue(
        &self,
        operation: &mut Operation,
        _: &mut dyn Iterator<Item = Ticket>,
    ) -> Result<Ticket, Refusal> {
        let mut state = self.state.lock();
        let mut progress = Progress(0);
        let failed = |what: &str, cause: CallError| {
            cause.during(Errc::Runtime, format_args!("{} cannot {what}", self.device))
        };
        let outcome = match (operation, &state.lost) {
            (_, Some((_, error))) => Err(error.clone()),
            // Another queue's kernel may still be running, and would overwrite the result.
            _ if self.device.is_lost.load(Ordering::Acquire) => {
                Err(error!(Runtime, "{} is lost; restart the program to use it again", self.device))
            }
            (Operation::Nothing, _) => Ok(()),
            (Operation::Launch(launch), _) => Watch::new(self.device, launch).and_then(|watch| {
                // SAFETY: the caller's promise.
                let outcome = unsafe { self.launch(launch, &watch, &mut progress) };
                if progress.0 > 0 {
                    let ticket = state.issued + 1;
                    state.launches.push_back((ticket, watch));
                } else {
                    // SAFETY: no kernel was given its record.
                    let _ = unsafe { watch.finish(self.device) };
                }
                outcome
            }),
            (Operation::Fill { to, pattern }, _) => {
                // SAFETY: the caller's promise.
                unsafe { self.fill(to, pattern, &mut progress) }
                    .map_err(|cause| failed("fill", cause))
            }
            (Operation::Copy { from, to }, _) => (from.paired_with(to))
                .try_for_each(|(from, to, bytes)| {
                    // SAFETY: the caller's promise.
                    progress.step(unsafe { self.copy(from, to, bytes) })
                })
                .map_err(|cause| failed("copy", cause)),
        };
        outcome.map_err(|error| Refusal { error, has_written: progress.0 > 0 })?;
        Ok(self.next_ticket(&mut state))
    }

    fn mark(&self) -> Ticket {
        self.next_ticket(&mut self.state.lock())
    }

    fn follow(&self, other: &dyn Stream, ticket: Ticket) {
        let chained = (other as &dyn Any).downcast_ref::<Self>().is_some_and(|other| {
            let mut state = other.state.lock();
            other.finished.load(Ordering::Acquire) >= ticket
                || other.event_after(&mut state, ticket).is_some_and(|Handle(mut event)| {
                    // SAFETY: both queues are of one device, and the lock keeps the event live.
                    unsafe {
                        ol!(self.device.offload(), olWaitEvents(self.queue.0.0, &raw mut event, 1))
                    }
                    .is_ok()
                })
        });
        if !chained {
            other.wait(ticket);
        }
    }

    fn poll(&self, awaited: Option<Ticket>) -> Ticket {
        let mut state = self.state.lock();
        self.update(&mut state);
        let finished = self.finished.load(Ordering::Acquire);
        let last_covered = state.events.back().map_or(finished, |(ticket, _)| *ticket);
        // The queue's own state tells when its last operation ends; any other needs an event.
        let is_buried =
            awaited.is_some_and(|ticket| ticket > last_covered && ticket < state.issued);
        if is_buried || state.issued - last_covered >= EVENT_INTERVAL {
            self.event_after(&mut state, last_covered + 1);
        }
        finished
    }

    fn wait(&self, ticket: Ticket) {
        if self.finished.load(Ordering::Acquire) >= ticket {
            return;
        }
        let backoff = Backoff::new();
        while self.poll(Some(ticket)) < ticket {
            if backoff.is_sleeping() {
                let mut state = self.state.lock();
                // Without an event, another thread could keep the queue from ever looking idle.
                if ticket < state.issued && self.event_after(&mut state, ticket).is_none() {
                    self.note_drained(&mut state, self.queue.block(self.device));
                }
            }
            backoff.pause();
        }
    }

    fn take_outcome(&self, ticket: Ticket) -> Result<()> {
        let mut state = self.state.lock();
        let watch = state.launches.pop_front_if(|(launched, _)| *launched == ticket);
        let outcome = match (&state.lost, watch) {
            // The kernel may still be running, so its record is never used again.
            (Some((first_unknown, error)), _) if ticket >= *first_unknown => Err(error.clone()),
            // SAFETY: the launch has finished.
            (_, Some((_, watch))) => unsafe { watch.finish(self.device) },
            (_, None) => Ok(()),
        };
        drop(state);
        if self.device.in_flight.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.device.release_dropped_if_idle();
        }
        outcome
    }
}

impl Drop for OffloadStream {
    fn drop(&mut self) {
        // liboffload leaks a queue that is destroyed while busy. Every command has retired by now, so
        // at most a fill of the scratch memory is left.
        if self.queue.drain(self.device).is_ok() {
            self.note_drained(&mut self.state.lock(), Ok(()));
            // SAFETY: the queue is idle, its events are gone, and nothing else uses the memory.
            unsafe {
                self.device.free(self.scratch);
                self.queue.destroy(self.device);
            }
        }
    }
}
