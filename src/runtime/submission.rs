//! Places a command among those before it.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use smallvec::SmallVec;
use tracing::field::Empty;

use super::action::Action;
use super::area::{Need, Needs};
use super::command::{Command, Commands, Origin};
use super::discovery::DeviceRecord;
use super::job::{self, Dependencies, Mover};
use super::lane::Lane;
use super::reporter::{AsyncHandler, Reporter};
use super::storage::Place;
use crate::value::clock;
use crate::value::error::Result;

/// A program that never waits has its finished commands retired every so many submissions.
const RETIRE_INTERVAL: usize = 32;

/// The runtime's side of a queue.
pub(crate) struct Submitter {
    /// Its number in traces.
    id: u64,
    lane: Arc<Lane>,
    /// The latest command, if the queue is in order.
    predecessor: Option<Mutex<Arc<Command>>>,
    /// What every later command waits for.
    barriers: Mutex<Commands>,
    has_barriers: AtomicBool,
    submissions: AtomicUsize,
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
            lane: Lane::new(device, is_timed, handler)?,
            barriers: Mutex::default(),
            has_barriers: AtomicBool::new(false),
            predecessor: in_order.then(|| Mutex::new(Command::completed())),
            submissions: AtomicUsize::new(0),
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
        let (device, origin) = (self.lane.device, self.origin(after));
        action.span = tracing::debug_span!(
            "command",
            queue = self.id,
            %device,
            name = action.name,
            start_ns = Empty,
            end_ns = Empty,
        );
        let count = self.submissions.fetch_add(1, Ordering::Relaxed) + 1;
        // The CPU is cheap to ask, and host memory has no pool that could reclaim dropped buffers.
        if Place::of(device) == Place::Host || count.is_multiple_of(RETIRE_INTERVAL) {
            self.lane.retire_finished(None);
        }

        let mut needs: Needs = action.needs.iter().map(Need::tracked).collect();
        needs.sort_unstable_by_key(|need| need.area.storage.id);
        let mut buffers: SmallVec<[_; 4]> = SmallVec::new();
        for needs in needs.chunk_by(|a, b| a.area.storage.id == b.area.storage.id) {
            buffers.push((needs[0].area.storage.regions.lock(), needs));
        }

        let mut dependencies = Dependencies::default();
        for (regions, needs) in &mut buffers {
            for need in needs.iter() {
                regions.bring(need, Mover::Caller)?;
                regions.conflicts(need, &mut dependencies);
            }
        }
        if self.has_barriers.load(Ordering::Acquire) {
            self.barriers.lock().iter().for_each(|barrier| dependencies.add_earlier(barrier));
        }
        let mut predecessor = self.predecessor.as_ref().map(Mutex::lock);
        after
            .iter()
            .chain(predecessor.as_deref())
            .for_each(|event| dependencies.add_earlier(event));

        let command = job::submit_action(&self.lane, action, dependencies)?;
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

    fn origin(&self, after: &[Arc<Command>]) -> Option<Box<Origin>> {
        let is_handled = self.lane.reporter.has_handler();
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

    /// Commands that are all complete once everything that has been submitted is.
    pub(crate) fn outstanding(&self) -> Vec<Arc<Command>> {
        self.poll();
        self.lane.outstanding()
    }

    /// Completes what the device has finished, without blocking.
    pub(crate) fn poll(&self) {
        self.lane.retire_finished(None);
    }

    /// Makes every later command wait for `command`.
    pub(crate) fn add_barrier(&self, command: &Arc<Command>) {
        let mut barriers = self.barriers.lock();
        barriers.retain(|barrier| !barrier.is_complete());
        barriers.push(command.clone());
        self.has_barriers.store(true, Ordering::Release);
    }

    /// Waits for every command submitted so far. Their failures are left with the reporter.
    pub(crate) fn wait(&self) -> Result<()> {
        self.lane.finish()
    }
}

impl Drop for Submitter {
    fn drop(&mut self) {
        if self.lane.reporter.has_handler() {
            self.poll();
        }
        self.lane.abandon();
        // A handler that panics, as many do, would abort a thread that is unwinding already.
        if self.lane.reporter.has_handler() && !std::thread::panicking() {
            let _ = self.lane.reporter.throw();
        }
    }
}
