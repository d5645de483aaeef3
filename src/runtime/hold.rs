//! The host's turn with a buffer: a command that lasts until its guard is dropped.

use std::marker::PhantomData;
use std::sync::Arc;
use std::{mem, slice};

use super::area::{Area, Mode, Need};
use super::command::{Command, Failure, Holder, Phase};
use super::completion::Completion;
use super::dependencies::Dependencies;
use super::job::{Job, Mover, Work};
use super::storage::{Place, Storage};
use super::sync::thread;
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
        let need = Need { area: area.clone(), mode, place: Place::Host }.tracked();
        // Waiting before taking a place in line means that a failure leaves no trace, and that the
        // download can usually be done right here.
        let earlier = area.storage.regions.lock().conflicts(&need);
        earlier.iter().try_for_each(Command::wait)?;

        let mut regions = area.storage.regions.lock();
        regions.bring(slice::from_ref(&need), Mover::Caller)?;
        let dependencies = regions.conflicts(&need);
        dependencies.inputs.iter().try_for_each(|input| input.result())?;
        if dependencies.iter().next().is_some() {
            worker::start()?;
        }
        let command = dependencies.pending_command(Some(Holder::Guard(thread::current().id())));
        regions.record(&need, &command);
        drop(regions);

        // Only commands that other threads submitted in between are left to wait for.
        let mut hold =
            Self { command, dependencies, _storage: area.storage.clone(), _not_send: PhantomData };
        if let Err(deadlock) = hold.dependencies.iter().try_for_each(Command::wait) {
            if need.mode == Mode::Discard {
                // It stands as the writer of elements that it neither fetched nor wrote.
                hold.command.fail(|| Failure::new(deadlock.clone()));
            }
            return Err(deadlock);
        }
        hold.dependencies.inputs.iter().try_for_each(|input| input.result())?;
        hold.dependencies = Dependencies::default();
        Ok(hold)
    }

    /// As [`acquire`](Self::acquire), without blocking. It takes no place in line until its turn has
    /// come, so a future that is dropped, or is not polled, holds nothing up.
    pub(crate) async fn acquire_async(area: &Area, mode: Mode) -> Result<Self> {
        let need = Need { area: area.clone(), mode, place: Place::Host }.tracked();
        loop {
            let awaited = match Self::try_acquire(&need)? {
                Ok(hold) => return Ok(hold),
                Err(awaited) => awaited,
            };
            for command in awaited.iter().cloned().collect::<Vec<_>>() {
                Completion::of(command).await?;
            }
            awaited.inputs.iter().try_for_each(|input| input.result())?;
        }
    }

    /// The hold, or what is in its way.
    fn try_acquire(need: &Need) -> Result<Result<Self, Dependencies>> {
        let storage = &need.area.storage;
        let mut regions = storage.regions.lock();
        regions.bring(slice::from_ref(need), Mover::Worker)?;
        let dependencies = regions.conflicts(need);
        if dependencies.iter().next().is_some() {
            return Ok(Err(dependencies));
        }
        let command = dependencies.pending_command(Some(Holder::Guard(thread::current().id())));
        regions.record(need, &command);
        Ok(Ok(Self { command, dependencies, _storage: storage.clone(), _not_send: PhantomData }))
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
