//! Places a command among those before it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::action::Action;
use super::command::Command;
use super::discovery::DeviceRecord;
use super::job::{self, Dependencies};
use super::lane::Lane;
use super::storage::{Mode, Needs, Place};
use crate::value::error::Result;

/// A program that never waits has its finished commands retired every so many submissions.
const RETIRE_INTERVAL: usize = 32;

/// The runtime's side of a queue.
pub(crate) struct Submitter {
    lane: Arc<Lane>,
    /// The latest command, if the queue is in order.
    predecessor: Option<Mutex<Arc<Command>>>,
    submissions: AtomicUsize,
}

impl Submitter {
    pub(crate) fn new(device: &'static DeviceRecord, in_order: bool) -> Result<Self> {
        Ok(Self {
            lane: Lane::new(device)?,
            predecessor: in_order.then(|| Mutex::new(Command::completed())),
            submissions: AtomicUsize::new(0),
        })
    }

    pub(crate) fn is_in_order(&self) -> bool {
        self.predecessor.is_some()
    }

    /// After an error, no buffer's contents have changed.
    pub(crate) fn submit(
        &self,
        action: &mut Action,
        after: &[Arc<Command>],
    ) -> Result<Arc<Command>> {
        let place = Place::of(self.lane.device);
        let count = self.submissions.fetch_add(1, Ordering::Relaxed) + 1;
        // The CPU is cheap to ask, and host memory has no pool that could reclaim dropped buffers.
        if place == Place::Host || count.is_multiple_of(RETIRE_INTERVAL) {
            self.lane.retire_finished(None);
        }

        let mut needs: Needs = action.needs.clone();
        needs.sort_unstable_by_key(|need| need.area.storage.id);
        let mut buffers: SmallVec<[_; 4]> = SmallVec::new();
        for needs in needs.chunk_by(|a, b| a.area.storage.id == b.area.storage.id) {
            buffers.push((needs[0].area.storage.regions.lock(), needs));
        }

        let mut dependencies = Dependencies::default();
        for (regions, needs) in &mut buffers {
            for need in needs.iter() {
                if need.mode != Mode::Discard {
                    regions.bring(&need.area, place)?;
                }
                regions.conflicts(need, place, &mut dependencies);
            }
        }
        let mut predecessor = self.predecessor.as_ref().map(Mutex::lock);
        after
            .iter()
            .chain(predecessor.as_deref())
            .for_each(|event| dependencies.add_earlier(event));

        let command = job::submit_action(&self.lane, action, dependencies)?;
        for (regions, needs) in &mut buffers {
            needs.iter().for_each(|need| regions.record(need, place, &command));
        }
        if let Some(predecessor) = &mut predecessor {
            **predecessor = command.clone();
        }
        Ok(command)
    }

    pub(crate) fn wait(&self) -> Result<()> {
        self.lane.finish()
    }
}

impl Drop for Submitter {
    fn drop(&mut self) {
        self.lane.abandon();
    }
}
