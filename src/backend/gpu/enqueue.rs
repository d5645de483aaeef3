//! Turns an operation into the driver calls that put it on a stream's queue.

use super::calls;
use super::fault::Watch;
use super::mirror::Mirror;
use super::raw::{Call, CallError, Called};
use super::stream::{GpuStream, State};
use super::timer::Timer;
use super::workspace::Workspace;
use crate::backend::{Launch, Operation};
use crate::kernel::abi::LaunchHeader;
use crate::value::axes::as_written;
use crate::value::error::{Errc, Error, Result};

/// Each launch that prints holds a mebibyte of pinned memory, so one more than this waits for them.
const MOST_PRINTING: usize = 8;

/// Counts the driver calls of one operation that have succeeded.
pub(super) struct Progress(pub(super) usize);

impl Progress {
    pub(super) fn step(&mut self, call: Called) -> Called {
        call.inspect(|()| self.0 += 1)
    }
}

impl GpuStream {
    /// # Safety
    ///
    /// As for [`Stream::enqueue`](crate::backend::Stream::enqueue).
    pub(super) unsafe fn put(
        &self,
        state: &mut State,
        operation: &mut Operation,
        progress: &mut Progress,
    ) -> Result<()> {
        let device = self.device;
        match operation {
            Operation::Nothing => Ok(()),
            // SAFETY: the caller's promise.
            Operation::Replay(sequence) => unsafe { self.replay(state, sequence, progress) },
            // SAFETY: the caller's promise.
            Operation::Launch(launch) => unsafe { self.watch_and_launch(state, launch, progress) },
            Operation::Fill { to, pattern } => {
                // SAFETY: the caller's promise.
                calls::fill(device, to, pattern, &mut |call| unsafe { self.make(call, progress) })
                    .map_err(|cause| self.cannot("fill", cause))
            }
            Operation::Copy { from, to } => {
                // SAFETY: the caller's promise.
                calls::copy(device, from, to, &mut |call| unsafe { self.make(call, progress) })
                    .map_err(|cause| self.cannot("copy", cause))
            }
            Operation::Hint { about, hint } => {
                // The driver works in pages, so the gaps between rows are included.
                let extent = about.runs().reduce(|(start, _), (last, bytes)| {
                    (start, last.0.addr() + bytes - start.0.addr())
                });
                // SAFETY: the caller's promise.
                let hint = |extent| unsafe { device.raw.hint(self.queue, extent, *hint) };
                if let Some(Err(cause)) = extent.map(hint) {
                    tracing::warn!(%device, %cause, "the driver did not take a hint about shared memory");
                }
                Ok(())
            }
        }
    }

    /// As [`put`](Self::put), between two stamps of the time.
    pub(super) unsafe fn put_timed(
        &self,
        state: &mut State,
        operation: &mut Operation,
        progress: &mut Progress,
    ) -> Result<()> {
        let stamp = |state: &mut State, which| {
            let stamp = |timer: &mut Timer| timer.stamp(self.device, self.queue, which);
            self.make_current().and_then(|()| state.timer.iter_mut().try_for_each(stamp))
        };
        let ticket = state.issued + 1;
        state.timer.iter_mut().try_for_each(|timer| timer.add_lap(self.device, ticket))?;
        stamp(state, 0).map_err(|cause| self.cannot("time a command", cause))?;
        // SAFETY: the caller's promise.
        unsafe { self.put(state, operation, progress) }?;
        // The work is on its way, and only its times are lost.
        let _ = stamp(state, 1);
        Ok(())
    }

    pub(super) fn cannot(&self, what: &str, cause: CallError) -> Error {
        cause.during(Errc::Runtime, format_args!("{} cannot {what}", self.device))
    }

    /// Gives this thread the device's context, if a launch needs it and does not set it.
    fn make_current(&self) -> Called {
        if !self.device.raw.needs_a_fill_first() {
            return Ok(());
        }
        // SAFETY: the last word of the scratch memory is for this.
        unsafe { self.queue.clear_words(self.device, self.scratch.plus(16), 4) }
    }

    unsafe fn watch_and_launch(
        &self,
        state: &mut State,
        launch: &mut Launch,
        progress: &mut Progress,
    ) -> Result<()> {
        let device = self.device;
        let printing = || state.launches.iter().filter(|(_, watch)| watch.holds_text()).count();
        if launch.prints && printing() >= MOST_PRINTING {
            self.queue.drain(device).map_err(|cause| self.cannot("finish printing", cause))?;
            // SAFETY: the queue is idle.
            state.launches.iter_mut().for_each(|(_, watch)| unsafe { watch.show_text(device) });
        }
        let workspace = match (launch.kernel.reductions, &mut state.workspace) {
            (None, _) => None,
            (_, Some(workspace)) => Some(workspace),
            (_, none) => Some(none.insert(Workspace::new(device, self.queue)?)),
        };
        let watch = Watch::new(device, launch, &mut state.records)?;
        if let Some(workspace) = &workspace {
            launch.block.header_mut().reduction = workspace.header(watch.suspect.grids.limit);
        }
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.launch(launch, &watch, progress) };
        if progress.0 > 0 {
            workspace.into_iter().for_each(Workspace::note_launched);
            state.launches.push_back((state.issued + 1, watch));
        } else {
            // SAFETY: no kernel was given its record.
            let _ = unsafe { watch.finish(device) };
        }
        outcome
    }

    unsafe fn launch(
        &self,
        launch: &mut Launch,
        watch: &Watch,
        progress: &mut Progress,
    ) -> Result<(), Error> {
        let device = self.device;
        let header = LaunchHeader {
            record: self.mirror.map_or(watch.record(), Mirror::record),
            claim: self.scratch.0.cast(),
            serial: watch.serial,
            ..LaunchHeader::EMPTY
        };
        // SAFETY: the caller's promise.
        let mut make = |call: Call<'_>| unsafe { self.make(call, progress) };
        let outcome = self.make_current().and_then(|()| {
            // SAFETY: the mirror is this queue's.
            self.mirror.map_or(Ok(()), |it| unsafe { it.prepare(device, self.queue, watch) })?;
            calls::launch(launch, &watch.suspect.grids, header, &mut make)?;
            self.mirror.map_or(Ok(()), |mirror| mirror.copy_back(watch, make))
        });
        outcome.map_err(|cause: CallError| {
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

    #[inline]
    unsafe fn make(&self, call: Call<'_>, progress: &mut Progress) -> Called {
        let Self { device, queue, .. } = *self;
        // SAFETY: the caller's promise.
        progress.step(unsafe {
            match call {
                Call::Launch(grid) => device.with_spare_memory(|| device.raw.launch(queue, grid)),
                Call::Fill(strip, word) => device.raw.fill(queue, strip, word),
                Call::Copy(strip, direction) => device.raw.copy(queue, strip, direction),
            }
        })
    }
}
