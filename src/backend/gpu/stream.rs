//! A stream of operations on one of a driver's queues. Events are made only on demand.

use std::any::Any;
use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Mutex, MutexGuard};

use super::backoff::Backoff;
use super::device::Gpu;
use super::enqueue::Progress;
use super::fault::{Records, Watch};
use super::mirror::Mirror;
use super::raw::{Called, RawEvent, RawQueue};
use super::replay::Replay;
use super::timer::Timer;
use super::workspace::Workspace;
use crate::backend::{Address, Memory, Operation, Refusal, Stream, Ticket};
use crate::value::clock::Times;
use crate::value::error::{Errc, Error, Result, error};
use crate::value::properties::UsmKind;

/// A stream that is never idle gets an event this often, so that its commands can still retire.
const EVENT_INTERVAL: Ticket = 256;

pub(super) struct GpuStream {
    pub(super) device: &'static Gpu,
    pub(super) queue: RawQueue,
    /// Three words of device memory: two for a launch's `claim`, then one to scribble on.
    pub(super) scratch: Address,
    pub(super) mirror: Option<Mirror>,
    state: Mutex<State>,
    finished: AtomicU64,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) issued: Ticket,
    /// The last ticket whose outcome has been taken.
    taken: Ticket,
    pub(super) records: Records,
    /// Events, each of which completes after the operation with its ticket.
    events: VecDeque<(Ticket, RawEvent)>,
    pub(super) launches: VecDeque<(Ticket, Watch)>,
    pub(super) replays: VecDeque<(Ticket, Replay)>,
    pub(super) workspace: Option<Workspace>,
    pub(super) timer: Option<Timer>,
    /// The first ticket whose fate is unknown, and why.
    lost: Option<(Ticket, Error)>,
}

impl GpuStream {
    pub(super) fn new(device: &'static Gpu, is_timed: bool) -> Result<Self> {
        let timer = is_timed.then(|| Timer::new(device)).transpose()?;
        let state = Mutex::new(State { timer, ..State::default() });
        let scratch = device.allocate(UsmKind::Device, 24, 8)?;
        // SAFETY: the memory was just allocated, and is not used again.
        let queue =
            RawQueue::new(device, is_timed).inspect_err(|_| unsafe { device.free(scratch) })?;
        device.queues.lock().push(queue);
        let finished = AtomicU64::new(0);
        let mut stream = Self { device, queue, scratch, mirror: None, state, finished };
        // SAFETY: the stream frees the memory only after draining its queue.
        let mirror = unsafe {
            queue.clear_words(device, scratch, 24).and_then(|()| Mirror::new(device, queue))
        };
        stream.mirror = mirror.map_err(|cause| {
            cause.during(Errc::Runtime, format_args!("{device} cannot make a queue"))
        })?;
        Ok(stream)
    }

    fn next_ticket(&self, state: &mut State) -> Ticket {
        if state.taken == state.issued {
            self.device.busy_streams.fetch_add(1, Ordering::AcqRel);
        }
        state.issued += 1;
        state.issued
    }

    fn note_taken(&self, mut state: MutexGuard<'_, State>, ticket: Ticket) {
        let is_done = state.taken < ticket && ticket == state.issued;
        state.taken = ticket;
        let was_last = is_done && self.device.busy_streams.fetch_sub(1, Ordering::SeqCst) == 1;
        drop(state);
        if was_last {
            self.device.trim_if_idle();
        }
    }

    /// An event that completes no earlier than `ticket`, if the device can make one.
    fn event_after(&self, state: &mut State, ticket: Ticket) -> Option<RawEvent> {
        if let Some(&(_, event)) = state.events.iter().find(|(after, _)| *after >= ticket) {
            return Some(event);
        }
        self.device.has_usable_events().then_some(())?;
        // SAFETY: the queue is live.
        let event = unsafe { self.device.raw.record_event(self.queue) }.ok()?;
        state.events.push_back((state.issued, event));
        Some(event)
    }

    /// Waits inside the driver, without the lock. A poll then tells how that ended.
    fn sleep_until(&self, ticket: Ticket) {
        let mut state = self.state.lock();
        if self.finished.load(Ordering::Acquire) < ticket
            && let Some(event) = self.event_after(&mut state, ticket)
        {
            let mut state = Some(state);
            // SAFETY: the lock keeps the event live.
            let _ = unsafe { self.device.raw.sleep_until(event, &mut || drop(state.take())) };
        }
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
                    match unsafe { self.device.raw.is_complete(event) } {
                        Ok(true) => {}
                        _ => break,
                    }
                    let is_checked = self.device.abilities.events_hide_failures;
                    if let Some(Err(cause)) = is_checked.then(|| self.queue.is_idle(self.device)) {
                        return self.note_drained(state, Err(cause));
                    }
                    self.note_finished(state, ticket);
                }
            }
            drained => self.note_drained(state, drained.map(drop)),
        }
    }

    fn note_drained(&self, state: &mut State, outcome: Called) {
        if let Err(cause) = outcome {
            let what = format!("{} is lost (restart the program to use it again)", self.device);
            let first_unknown = self.finished.load(Ordering::Acquire) + 1;
            state.lost.get_or_insert((first_unknown, error!(Runtime, "{what}: {cause}")));
        }
        self.note_finished(state, state.issued);
    }

    fn note_finished(&self, state: &mut State, ticket: Ticket) {
        self.finished.store(ticket, Ordering::Release);
        while let Some((_, event)) = state.events.pop_front_if(|(after, _)| *after <= ticket) {
            // SAFETY: the event is live, and is used only under the lock on `state`.
            if let Err(cause) = unsafe { self.device.raw.release_event(event) } {
                tracing::warn!(device = %self.device, %cause, "an event could not be destroyed");
            }
        }
    }
}

impl Stream for GpuStream {
    unsafe fn enqueue(
        &self,
        operation: &mut Operation,
        _: &mut dyn Iterator<Item = Ticket>,
    ) -> Result<Ticket, Refusal> {
        let mut state = self.state.lock();
        let mut progress = Progress(0);
        let outcome = match &state.lost {
            Some((_, error)) => Err(error.clone()),
            // Another queue's kernel may still be running, and would overwrite the result.
            _ if self.device.is_lost.load(Ordering::Acquire) => {
                Err(error!(Runtime, "{} is lost; restart the program to use it again", self.device))
            }
            // SAFETY: the caller's promise.
            _ if state.timer.is_some() => unsafe {
                self.put_timed(&mut state, operation, &mut progress)
            },
            // SAFETY: the caller's promise.
            _ => unsafe { self.put(&mut state, operation, &mut progress) },
        };
        // SAFETY: the queue is live.
        unsafe { self.device.raw.flush(self.queue) };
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
                || other.event_after(&mut state, ticket).is_some_and(|event| {
                    // SAFETY: both queues are of one device, and the lock keeps the event live.
                    unsafe { self.device.raw.follow(self.queue, event) }.is_ok()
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
        if self.device.waits_in_driver {
            self.sleep_until(ticket);
        }
        let mut backoff = Backoff::default();
        while self.poll(Some(ticket)) < ticket {
            if backoff.is_long() {
                let mut state = self.state.lock();
                // Without an event, another thread could keep the queue from ever looking idle.
                if ticket < state.issued && self.event_after(&mut state, ticket).is_none() {
                    self.note_drained(&mut state, self.queue.block(self.device));
                }
            }
            backoff.pause();
        }
    }

    fn take_successes(&self, last: Ticket) -> Ticket {
        let mut guard = self.state.lock();
        let State { launches, replays, records, lost, taken, .. } = &mut *guard;
        let ends = [lost.as_ref().map(|it| it.0), replays.front().map(|it| it.0)];
        let mut last = ends.into_iter().flatten().fold(last, |last, end| last.min(end - 1));
        while let Some((ticket, watch)) = launches.front().filter(|(ticket, _)| *ticket <= last) {
            // SAFETY: the launch has finished, and its watch goes.
            if !unsafe { watch.finish_quietly(self.device, records) } {
                last = ticket - 1;
                break;
            }
            launches.pop_front();
        }
        let last = last.max(*taken);
        self.note_taken(guard, last);
        last
    }

    fn take_outcome(&self, ticket: Ticket) -> Result<()> {
        let mut state = self.state.lock();
        let lost = state.lost.as_ref().filter(|(first_unknown, _)| ticket >= *first_unknown);
        let mut outcome = lost.map_or(Ok(()), |(_, error)| Err(error.clone()));
        // Otherwise its kernels may still be running, so what they were given is never used again.
        let has_finished = outcome.is_ok();
        // A replay has a launch for each of its kernels, or else a graph.
        while let Some((_, watch)) = state.launches.pop_front_if(|(at, _)| *at == ticket) {
            if has_finished {
                // SAFETY: the launch has finished.
                outcome = outcome.and(unsafe { watch.finish(self.device) });
            }
        }
        match state.replays.pop_front_if(|(at, _)| *at == ticket) {
            // SAFETY: the replay has finished.
            Some((_, replay)) if has_finished => outcome = unsafe { replay.finish(self.device) },
            replay => mem::forget(replay),
        }
        self.note_taken(state, ticket);
        outcome
    }

    fn take_times(&self, ticket: Ticket) -> Option<Times> {
        let mut state = self.state.lock();
        state.lost.is_none().then_some(())?;
        // SAFETY: it has finished.
        unsafe { state.timer.as_mut()?.take(self.device, ticket) }
    }
}

impl Drop for GpuStream {
    fn drop(&mut self) {
        self.device.queues.lock().retain(|&queue| queue != self.queue);
        self.state.get_mut().records.give_all_back(self.device);
        // liboffload leaks a queue that is destroyed while busy. Every command has retired by now, so
        // at most a fill of the scratch memory is left.
        if self.queue.drain(self.device).is_ok() {
            self.note_drained(&mut self.state.lock(), Ok(()));
            // SAFETY: the queue is idle, its events are gone, and nothing else uses the memory.
            unsafe {
                if let Some(timer) = &mut self.state.get_mut().timer {
                    timer.take(self.device, Ticket::MAX);
                }
                self.device.free(self.scratch);
                self.state
                    .get_mut()
                    .workspace
                    .iter()
                    .for_each(|used| self.device.free(used.memory));
                self.queue.destroy(self.device);
            }
        }
    }
}
