//! Places a command among those before it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use smallvec::SmallVec;
use tracing::field::Empty;

use super::action::Action;
use super::area::{Need, USUAL_NEEDS};
use super::command::{Command, Origin};
use super::dependencies::Found;
use super::discovery::DeviceRecord;
use super::job::{self, Mover};
use super::lane::{Lane, RETIRE_INTERVAL};
use super::reporter::{AsyncHandler, Reporter};
use super::room::with_room_on;
use super::storage::Place;
use super::sync::{AtomicBool, AtomicUsize, Mutex};
use crate::value::clock;
use crate::value::error::Result;

/// The runtime's side of a queue.
pub(crate) struct Submitter {
    /// Its number in traces.
    id: u64,
    lane: Arc<Lane>,
    handler: Option<AsyncHandler>,
    /// The latest command, if the queue is in order.
    predecessor: Option<Mutex<Arc<Command>>>,
    /// What every later command waits for.
    barrier: Mutex<Option<Arc<Command>>>,
    has_barrier: AtomicBool,
    /// The latest pending command that a barrier waits for, along with all before it.
    covered: Mutex<Option<Arc<Command>>>,
    submissions: AtomicUsize,
    /// A power of two.
    retire_interval: usize,
}

impl Submitter {
    pub(crate) fn new(
        device: &'static DeviceRecord,
        in_order: bool,
        is_timed: bool,
        handler: Option<AsyncHandler>,
    ) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Ok(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            lane: Lane::new(device, is_timed, handler.as_ref())?,
            handler,
            barrier: Mutex::default(),
            has_barrier: AtomicBool::new(false),
            covered: Mutex::default(),
            predecessor: in_order.then(|| Mutex::new(Command::completed())),
            submissions: AtomicUsize::new(0),
            // The CPU is cheap to ask, and host memory has no pool that could reclaim dropped buffers.
            retire_interval: if Place::of(device) == Place::Host { 1 } else { RETIRE_INTERVAL },
        })
    }

    pub(crate) fn is_in_order(&self) -> bool {
        self.predecessor.is_some()
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.lane.is_timed
    }

    pub(crate) fn reporter(&self) -> &Reporter {
        &self.lane.reporter
    }

    /// After an error, no buffer's contents have changed.
    pub(crate) fn submit(
        &self,
        action: &mut Action,
        after: &[Arc<Command>],
    ) -> Result<Arc<Command>> {
        with_room_on(self.lane.device, || self.try_submit(action, after))
    }

    /// After an error, `action` can be submitted again.
    fn try_submit(&self, action: &mut Action, after: &[Arc<Command>]) -> Result<Arc<Command>> {
        let Action { duty, needs } = action;
        let (device, origin) = (self.lane.device, self.origin(after));
        duty.span = tracing::debug_span!(
            "command",
            queue = self.id,
            %device,
            name = duty.name,
            start_ns = Empty,
            end_ns = Empty,
        );
        // Threads may lose each other's counts, which only puts a retirement off a little.
        let count = self.submissions.load(Ordering::Relaxed).wrapping_add(1);
        self.submissions.store(count, Ordering::Relaxed);
        if count & (self.retire_interval - 1) == 0 {
            self.lane.retire_finished(None);
        }

        needs.iter_mut().for_each(Need::track);
        if !needs.is_sorted_by_key(|need| need.area.storage.id) {
            needs.sort_unstable_by_key(|need| need.area.storage.id);
        }
        let needs = &needs[..];
        let mut buffers: SmallVec<[_; USUAL_NEEDS]> = SmallVec::new();
        for needs in needs.chunk_by(|a, b| Arc::ptr_eq(&a.area.storage, &b.area.storage)) {
            buffers.push((needs[0].area.storage.regions.lock(), needs));
        }
        for (regions, needs) in &mut buffers {
            regions.bring(needs, Mover::Caller)?;
        }

        let barrier = self.has_barrier.load(Ordering::Acquire).then(|| self.barrier.lock().clone());
        let mut predecessor = self.predecessor.as_ref().map(Mutex::lock);
        let command = {
            let mut dependencies = Found::default();
            for (regions, needs) in &buffers {
                needs.iter().for_each(|need| regions.find_conflicts(need, &mut dependencies));
            }
            barrier.iter().flatten().for_each(|barrier| dependencies.add_earlier(barrier));
            after.iter().for_each(|event| dependencies.add_earlier(event));
            predecessor.iter().for_each(|predecessor| dependencies.add_earlier(predecessor));
            job::submit_action(&self.lane, duty, needs, &dependencies)?
        };
        if let Some(origin) = origin {
            command.origin.get_or_init(|| origin);
        }
        for (regions, needs) in &mut buffers {
            needs.iter().for_each(|need| regions.record(need, &command));
        }
        if let Some(predecessor) = &mut predecessor {
            **predecessor = command.clone();
        }
        Ok(command)
    }

    #[inline]
    fn origin(&self, after: &[Arc<Command>]) -> Option<Box<Origin>> {
        let is_handled = self.handler.is_some();
        if !is_handled && !self.lane.is_timed && after.is_empty() {
            return None;
        }
        let mut reporters = Vec::from_iter(is_handled.then(|| Arc::downgrade(&self.lane.reporter)));
        for inherited in
            after.iter().filter_map(|event| event.origin.get()).flat_map(|it| &it.reporters)
        {
            if inherited.strong_count() > 0
                && !reporters.iter().any(|known| Weak::ptr_eq(known, inherited))
            {
                reporters.push(inherited.clone());
            }
        }
        let submitted = self.lane.is_timed.then(clock::now);
        (submitted.is_some() || !reporters.is_empty())
            .then(|| Box::new(Origin { submitted, reporters }))
    }

    /// Whether every command is complete, without blocking.
    pub(crate) fn is_empty(&self) -> bool {
        self.poll();
        self.lane.is_empty()
    }

    /// Completes what the device has finished, without blocking.
    pub(crate) fn poll(&self) {
        self.lane.retire_finished(None);
    }

    /// Makes every later command wait for `events`, or if there is no list, for all so far.
    pub(crate) fn submit_barrier(&self, events: Option<Vec<Arc<Command>>>) -> Result<()> {
        // Under this lock each barrier waits for the one before, and so can take its place.
        let mut covered = self.covered.lock();
        let mut now_covered = covered.clone();
        let after = events.unwrap_or_else(|| {
            self.poll();
            self.lane.outstanding(&mut now_covered)
        });
        let barrier = self.submit(&mut Action::nothing(), &after)?;
        *self.barrier.lock() = Some(barrier);
        self.has_barrier.store(true, Ordering::Release);
        *covered = now_covered;
        Ok(())
    }

    /// Waits for every command submitted so far. Their failures are left with the reporter.
    pub(crate) fn wait(&self) -> Result<()> {
        self.lane.finish()
    }
}

impl Drop for Submitter {
    fn drop(&mut self) {
        if self.handler.is_some() {
            self.poll();
        }
        self.lane.abandon();
        // A handler that panics, as many do, would abort a thread that is unwinding already.
        if self.handler.is_some() && !std::thread::panicking() {
            let _ = self.lane.reporter.throw();
        }
    }
}
