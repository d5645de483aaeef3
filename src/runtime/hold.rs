//! The host's turn with a buffer: a command that lasts until its guard is dropped.

use std::marker::PhantomData;
use std::sync::Arc;
use std::{mem, thread};

use super::command::{Command, Failure, Phase};
use super::job::{Dependencies, Job, Work};
use super::storage::{Area, Mode, Need, Place, Storage};
use super::worker;
use crate::value::error::Result;

/// While it lives, the area is current on the host and conflicting commands wait.
pub(crate) struct Hold {
    command: Arc<Command>,
    /// What it is still behind. Empty once it has been acquired.
    dependencies: Dependencies,
    _storage: Arc<Storage>,
    /// Deadlock detection relies on a hold staying with its thread.
    _not_send: PhantomData<*const ()>,
}

impl Hold {
    pub(crate) fn acquire(area: &Area, mode: Mode) -> Result<Self> {
        let need = Need { area: area.clone(), mode };
        // Waiting before taking a place in line means that a failure leaves no trace, and that the
        // download can usually be done right here.
        let mut earlier = Dependencies::default();
        area.storage.regions.lock().conflicts(&need, Place::Host, &mut earlier);
        earlier.iter().try_for_each(Command::wait)?;

        let mut dependencies = Dependencies::default();
        let mut regions = area.storage.regions.lock();
        if mode != Mode::Discard {
            regions.bring(area, Place::Host)?;
        }
        regions.conflicts(&need, Place::Host, &mut dependencies);
        dependencies.inputs.iter().try_for_each(|input| input.result())?;
        if dependencies.iter().next().is_some() {
            worker::start()?;
        }
        let command = dependencies.pending_command(Some(thread::current().id()));
        regions.record(&need, Place::Host, &command);
        drop(regions);

        // Only commands that other threads submitted in between are left to wait for.
        let mut hold =
            Self { command, dependencies, _storage: area.storage.clone(), _not_send: PhantomData };
        if let Err(deadlock) = hold.dependencies.iter().try_for_each(Command::wait) {
            if mode == Mode::Discard {
                // It stands as the writer of elements that it neither fetched nor wrote.
                hold.command.fail(|| Failure::new(deadlock.clone()));
            }
            return Err(deadlock);
        }
        hold.dependencies.inputs.iter().try_for_each(|input| input.result())?;
        hold.dependencies = Dependencies::default();
        Ok(hold)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let dependencies = mem::take(&mut self.dependencies);
        if dependencies.iter().next().is_none() {
            self.command.advance(Phase::Complete);
        } else {
            // It gave up, but those behind it must still come after those before it.
            let after = dependencies.iter().cloned().collect();
            self.command.advance(Phase::Pending { after, holder: None });
            Job::new(self.command.clone(), Work::Nothing, dependencies).try_start();
        }
    }
}
