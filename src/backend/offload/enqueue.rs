//! Turns an operation into the driver calls that put it on a stream's queue.

use std::mem::MaybeUninit;

use offload_sys::raw::{ol_dimensions_t, ol_kernel_launch_size_args_t};

use super::fault::Watch;
use super::library::{CallError, ol};
use super::stream::{OffloadStream, State};
use super::timer::Timer;
use super::workspace::Workspace;
use crate::backend::{Address, Launch, Operation, Pattern, Span};
use crate::kernel::abi::LaunchHeader;
use crate::value::axes::{Axes, as_written};
use crate::value::error::{Errc, Error, Result};

/// Each launch that prints holds a mebibyte of pinned memory, so one more than this waits for them.
const MOST_PRINTING: usize = 8;

/// Counts the driver calls of one operation that have succeeded.
pub(super) struct Progress(pub(super) usize);

impl Progress {
    fn step(&mut self, call: Result<(), CallError>) -> Result<(), CallError> {
        call.inspect(|()| self.0 += 1)
    }
}

impl OffloadStream {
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
            Operation::Launch(launch) => unsafe { self.watch_and_launch(state, launch, progress) },
            // SAFETY: the caller's promise.
            Operation::Fill { to, pattern } => unsafe { self.fill(to, pattern, progress) }
                .map_err(|cause| self.cannot("fill", cause)),
            Operation::Copy { from, to } => {
                // liboffload copies from the host to itself only by blocking, but a device reaches
                // pinned memory as its own.
                let source = if from.is_pinned { device.host } else { device.handle };
                let destination =
                    if to.is_pinned && !from.is_pinned { device.host } else { device.handle };
                let copy = |(from, to, bytes)| {
                    // SAFETY: the caller's promise.
                    progress.step(unsafe {
                        self.queue.copy(device, (from, source), (to, destination), bytes)
                    })
                };
                from.paired_with(to).try_for_each(copy).map_err(|cause| self.cannot("copy", cause))
            }
            Operation::Hint { about, hint } => {
                // The driver works in pages, so the gaps between rows are included.
                let extent = about.runs().reduce(|(start, _), (last, bytes)| {
                    (start, last.0.addr() + bytes - start.0.addr())
                });
                if let Some((cuda, extent)) = device.cuda.zip(extent) {
                    cuda.hint(device.offload(), extent, *hint);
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
        let stamp = |state: &State, which| {
            let stamp = |timer: &Timer| timer.stamp(self.device, self.queue, which);
            self.make_current().and_then(|()| state.timer.iter().try_for_each(stamp))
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

    fn cannot(&self, what: &str, cause: CallError) -> Error {
        cause.during(Errc::Runtime, format_args!("{} cannot {what}", self.device))
    }

    /// Gives this thread the device's context, which a launch needs and does not set.
    fn make_current(&self) -> Result<(), CallError> {
        if self.device.is_current() {
            return Ok(());
        }
        // SAFETY: the last word of the scratch memory is for this.
        unsafe { self.queue.fill(self.device, self.scratch.plus(16), 4, &[MaybeUninit::new(0); 4]) }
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
        let watch = Watch::new(device, launch)?;
        if let Some(workspace) = &workspace {
            launch.block.header_mut().reduction = workspace.header(watch.grids.limit);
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
        let grids = watch.grids;
        let dimensions = |axes: Axes| ol_dimensions_t {
            x: axes[0] as u32,
            y: axes[1] as u32,
            z: axes[2] as u32,
        };
        let mut enqueue = || {
            self.make_current()?;
            // A kernel that reduces goes on to the other grids by itself.
            let reduces = launch.kernel.reductions.is_some();
            for grid in 0..if reduces { 1 } else { grids.count() } {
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
                    NumGroups: dimensions(if reduces {
                        grids.limit
                    } else {
                        grids.groups_from(first_group)
                    }),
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
        // A reinterpreted array need not start at a multiple of its element's size.
        let word = 1 << (pattern.len() | to.base.0.addr()).trailing_zeros().min(2);
        let mut first_run = None;
        for (start, bytes) in to.runs() {
            // SAFETY: `word` divides each element's address and every run's size.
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
}
