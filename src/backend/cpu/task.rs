//! One running operation, cut into pieces that the pool's threads claim in order.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::{ops, ptr};

use super::group::GroupEngine;
use super::panics;
use super::partials::Partials;
use super::stream::Line;
use crate::backend::{Address, Launch, Operation, Pattern};
use crate::kernel::plain_form::{PlainForm, RunRange};
use crate::value::axes::delinearize;
use crate::value::clock;
use crate::value::error::Error;

/// Enough pieces that uneven work balances out.
const PIECES_PER_THREAD: usize = 32;
/// Few enough work-items that the other threads soon notice a failure.
const LARGEST_PIECE: usize = 1 << 20;
/// Each piece of a reducing launch keeps a partial result.
const MOST_PIECES: usize = 1 << 16;

pub(super) struct Task {
    operation: Operation,
    /// The work-items of a plain range, the groups of an nd-range, or 1.
    units: usize,
    piece: usize,
    next_unit: AtomicUsize,
    /// Units that have been neither run nor given up.
    unaccounted: AtomicUsize,
    /// One for each piece. They are combined at the end, so it does not matter who ran which.
    partials: Partials,
    failure: OnceLock<Error>,
    started: OnceLock<u64>,
    line: Arc<Line>,
}

impl Task {
    /// `operation` is one that [`Stream::enqueue`](crate::backend::Stream::enqueue) was given.
    pub(super) fn new(operation: Operation, line: Arc<Line>) -> Arc<Self> {
        let units = match &operation {
            Operation::Launch(launch) => match launch.kernel.plain_form {
                PlainForm::Range(_) => launch.block.header().range.iter().product(),
                PlainForm::Groups(_) => launch.block.header().group_range.iter().product(),
            },
            _ => 1,
        };
        let units = usize::max(units, 1);
        let mut piece = (units / (line.pool.size() * PIECES_PER_THREAD)).clamp(1, LARGEST_PIECE);
        let (mut partials, mut failure) = (Partials::NONE, OnceLock::new());
        if let Operation::Launch(launch) = &operation
            && launch.kernel.reductions.is_some()
        {
            piece = piece.max(units / MOST_PIECES);
            match Partials::new(launch, units.div_ceil(piece)) {
                Ok(made) => partials = made,
                Err(error) => failure = error.into(),
            }
            // SAFETY: they were just made, and starting them only copies the operators.
            unsafe { partials.start(launch) };
        }
        Arc::new(Self {
            operation,
            units,
            piece,
            partials,
            started: OnceLock::new(),
            next_unit: AtomicUsize::new(0),
            unaccounted: AtomicUsize::new(units),
            failure,
            line,
        })
    }

    pub(super) fn useful_threads(&self) -> usize {
        self.units.div_ceil(self.piece)
    }

    /// Runs pieces until none is left. The thread that accounts for the last unit ends the task.
    pub(super) fn help(&self) {
        // Making an engine may wait for stacks, and others may wait for the groups that this claims.
        let mut engine = match &self.operation {
            _ if self.next_unit.load(Ordering::Relaxed) == self.units => return,
            Operation::Launch(launch) => match launch.kernel.plain_form {
                PlainForm::Groups(run) => Some(GroupEngine::new(launch, run, &self.failure)),
                PlainForm::Range(_) => None,
            },
            _ => None,
        };
        if self.line.is_timed {
            self.started.get_or_init(clock::now);
        }
        loop {
            // After a failure, one claim takes all that is left.
            let has_failed = self.failure.get().is_some();
            let end_of = |start: usize| {
                if has_failed { self.units } else { self.units.min(start + self.piece) }
            };
            let claim = |start| (start < self.units).then(|| end_of(start));
            let Ok(start) =
                self.next_unit.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim)
            else {
                return;
            };
            let units = start..end_of(start);
            let count = units.len();
            if !has_failed {
                // SAFETY: `enqueue`'s caller vouched for the operation, and only this thread claimed
                // these units.
                unsafe { self.run(units, &mut engine) };
            }
            if self.unaccounted.fetch_sub(count, Ordering::AcqRel) == count {
                drop(engine);
                if let (Operation::Launch(launch), None) = (&self.operation, self.failure.get()) {
                    // SAFETY: every piece has been run, and its partial result left.
                    self.combine(launch, || unsafe { self.partials.commit(launch) });
                }
                return self.line.finish(self.failure.get().cloned(), self.started.get().copied());
            }
        }
    }

    unsafe fn run(&self, units: ops::Range<usize>, engine: &mut Option<GroupEngine<'_>>) {
        let partial = self.partials.at(units.start / self.piece);
        match &self.operation {
            Operation::Nothing | Operation::Hint { .. } => {}
            Operation::Replay(_) => unreachable!("a stream runs its steps"),
            Operation::Launch(launch) if launch.block.header().range.contains(&0) => {}
            Operation::Launch(launch) => match launch.kernel.plain_form {
                // SAFETY: the caller's promise.
                PlainForm::Range(run) => unsafe { self.run_range(launch, run, partial, units) },
                PlainForm::Groups(_) => {
                    let engine = engine.as_mut().expect("`help` made it");
                    // SAFETY: the launch is running, and the engine is this thread's.
                    unsafe { engine.partials.start(launch) };
                    for group in units.take_while(|_| self.failure.get().is_none()) {
                        // SAFETY: the caller's promise.
                        unsafe { engine.run(group) };
                    }
                    if self.failure.get().is_none() {
                        // SAFETY: as above; the piece's partial result is this thread's too.
                        self.combine(launch, || unsafe {
                            engine.partials.merge_into(launch, partial)
                        });
                    }
                }
            },
            Operation::Fill { to, pattern } => {
                // SAFETY: the caller's promise.
                to.runs().for_each(|(start, bytes)| unsafe { fill(start, bytes, pattern) });
            }
            Operation::Copy { from, to } => {
                for (from, to, bytes) in from.paired_with(to) {
                    // SAFETY: the caller's promise; the two do not overlap.
                    unsafe { ptr::copy_nonoverlapping(from.0, to.0, bytes) };
                }
            }
        }
    }

    /// Runs the reductions' operators, which may panic. The first work-item is then blamed.
    fn combine(&self, launch: &Launch, operators: impl FnOnce()) {
        if let Err(panic) = panics::catch(operators) {
            self.failure.get_or_init(|| panic.into_error(launch, [0; 3]));
        }
    }

    unsafe fn run_range(
        &self,
        launch: &Launch,
        run: RunRange,
        partial: *mut u8,
        ranks: ops::Range<usize>,
    ) {
        let culprit = Cell::new(0);
        // SAFETY: the block is this kernel's, and the caller's promise.
        let outcome =
            panics::catch(|| unsafe { run(launch.block.as_ptr(), partial, ranks, &culprit) });
        if let Err(panic) = outcome {
            let position = delinearize(culprit.get(), launch.block.header().range);
            self.failure.get_or_init(|| panic.into_error(launch, position));
        }
    }
}

/// Writes the pattern once, then doubles what is written, up to a size that stays in the cache.
unsafe fn fill(start: Address, bytes: usize, pattern: &Pattern) {
    const CACHED: usize = 32 << 10;
    let (pattern, mut stride) = (pattern.bytes(), 0);
    // SAFETY: the run is a whole number of elements, at least one, and only this thread uses it.
    unsafe { ptr::copy_nonoverlapping(pattern.as_ptr().cast(), start.0, pattern.len()) };
    let mut written = pattern.len();
    while written < bytes {
        stride = if stride < CACHED { written } else { stride };
        let more = stride.min(bytes - written);
        // SAFETY: both parts lie in the run, and the source ends where the destination may start.
        unsafe { ptr::copy_nonoverlapping(start.0, start.0.add(written), more) };
        written += more;
    }
}
