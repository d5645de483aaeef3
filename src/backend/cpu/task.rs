//! One running operation, cut into pieces that the pool's threads claim in order.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::{mem, ops, ptr};

use parking_lot::Mutex;

use super::check::{self, Checker, Level, Run};
use super::group::GroupEngine;
use super::image::{Claim, ImageEngine};
use super::partials::Partials;
use super::stream::Line;
use super::{panics, pieces};
use crate::backend::{Address, Launch, Operation, Pattern};
use crate::kernel::plain_form::{PlainForm, RunRange};
use crate::value::axes::delinearize;
use crate::value::clock;
use crate::value::error::Error;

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
    claim: Claim,
    started: OnceLock<u64>,
    line: Arc<Line>,
    /// Which of a launch's runs this is, if it is being checked.
    checked: Option<Mutex<Run>>,
}

/// What one thread runs a launch's pieces with.
#[allow(clippy::large_enum_variant, reason = "boxing would cost each launch an allocation")]
enum Engine<'task> {
    None,
    Range(RunRange, Option<Box<Checker<'task>>>),
    Groups(GroupEngine<'task>),
    Image(ImageEngine<'task>),
}

impl<'task> Engine<'task> {
    fn checker(&self) -> Option<&Checker<'task>> {
        match self {
            Self::Range(_, checker) => checker.as_deref(),
            Self::Groups(engine) => engine.checker(),
            Self::None | Self::Image(_) => None,
        }
    }
}

fn is_grouped(launch: &Launch) -> bool {
    matches!(launch.kernel.plain_form, PlainForm::Groups(_))
}

impl Task {
    /// `operation` is one that [`Stream::enqueue`](crate::backend::Stream::enqueue) was given.
    pub(super) fn new(operation: Operation, line: Arc<Line>) -> Arc<Self> {
        let Operation::Launch(launch @ Launch { inspection: Some(_), .. }) = &operation else {
            return Self::for_run(operation, line, None);
        };
        // SAFETY: it is this launch's turn, and no thread has it yet.
        match unsafe { Run::begin(launch) } {
            Ok(run) => Self::for_run(operation, line, Some(run)),
            Err(error) => {
                let task = Self::for_run(operation, line, None);
                task.fail(error);
                task
            }
        }
    }

    fn for_run(operation: Operation, line: Arc<Line>, run: Option<Run>) -> Arc<Self> {
        let (mut units, mut piece) = (1, 1);
        if let Operation::Launch(launch) = &operation {
            let header = launch.block.header();
            let group_size = is_grouped(launch).then(|| launch.group_size.iter().product());
            units =
                if is_grouped(launch) { header.group_range } else { header.range }.iter().product();
            units = usize::max(units, 1);
            piece = pieces::length(units, group_size, line.pool.size(), launch.host_code);
        }
        let (mut partials, mut failure) = (Partials::NONE, OnceLock::new());
        if let Operation::Launch(launch) = &operation
            && launch.kernel.reductions.is_some()
        {
            match Partials::new(launch, units.div_ceil(piece)) {
                Ok(made) => partials = made,
                Err(error) => failure = error.into(),
            }
            // SAFETY: they were just made, and starting them only copies the operators.
            unsafe { partials.start(launch) };
        }
        Arc::new(Self {
            checked: run.map(Mutex::new),
            operation,
            units,
            piece,
            partials,
            started: OnceLock::new(),
            next_unit: AtomicUsize::new(0),
            unaccounted: AtomicUsize::new(units),
            failure,
            claim: Claim::default(),
            line,
        })
    }

    pub(super) fn useful_threads(&self) -> usize {
        match &self.operation {
            Operation::Launch(launch) if check::shares_memory(launch) => 1,
            _ => self.units.div_ceil(self.piece),
        }
    }

    fn has_failed(&self) -> bool {
        self.failure.get().is_some() || self.claim.has_failed()
    }

    fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
        self.claim.announce_failure();
    }

    fn engine(&self) -> Engine<'_> {
        let Operation::Launch(launch) = &self.operation else { return Engine::None };
        let is_muted =
            self.checked.as_ref().is_some_and(|run| matches!(*run.lock(), Run::Second(_)));
        match (launch.host_code, launch.kernel.plain_form) {
            (Some(code), _) => ImageEngine::new(launch, code, &self.claim, is_grouped(launch))
                .map_err(|error| self.fail(error))
                .map_or(Engine::None, Engine::Image),
            (None, PlainForm::Groups(run)) => {
                Engine::Groups(GroupEngine::new(launch, run, is_muted, &self.failure))
            }
            (None, PlainForm::Range(run)) => {
                Engine::Range(run, Checker::new(launch, ptr::null_mut(), is_muted, &self.failure))
            }
        }
    }

    /// Runs pieces until none is left. The thread that accounts for the last unit ends the task, and is
    /// given the stream's next.
    pub(super) fn help(&self) -> Option<Arc<Self>> {
        if self.next_unit.load(Ordering::Relaxed) == self.units {
            return None;
        }
        // Making an engine may wait for stacks, and others may wait for the groups that this claims.
        let mut engine = self.engine();
        if self.line.is_timed {
            self.started.get_or_init(clock::now);
        }
        loop {
            // After a failure, one claim takes all that is left.
            let has_failed = self.has_failed();
            let end_of = |start: usize| {
                if has_failed { self.units } else { self.units.min(start + self.piece) }
            };
            let claim = |start| (start < self.units).then(|| end_of(start));
            let start =
                self.next_unit.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim).ok()?;
            let units = start..end_of(start);
            let count = units.len();
            if !has_failed {
                // SAFETY: `enqueue`'s caller vouched for the operation, and only this thread claimed
                // these units.
                unsafe { self.run(units, &mut engine) };
            }
            if self.unaccounted.fetch_sub(count, Ordering::AcqRel) == count {
                engine.checker().inspect(|checker| checker.finish());
                drop(engine);
                if let Operation::Launch(launch) = &self.operation {
                    // SAFETY: every piece has been run, and its partial result left.
                    self.combine(launch, || unsafe { self.partials.commit(launch) });
                }
                return self.finish();
            }
        }
    }

    /// Gives the task that comes next. Every piece has been accounted for.
    fn finish(&self) -> Option<Arc<Self>> {
        let mut failure = self.failure.get().cloned();
        if let (Some(run), Operation::Launch(launch)) = (&self.checked, &self.operation) {
            let run = mem::replace(&mut *run.lock(), Run::Only);
            let next = match failure.take() {
                Some(failure) => Err(run.explain(launch, failure)),
                // SAFETY: the stream has not moved on, and no work-item is left.
                None => unsafe { run.end(launch) },
            };
            if let Ok(Some(run)) = next {
                let task = Self::for_run(self.operation.clone(), self.line.clone(), Some(run));
                self.started.get().inspect(|&&started| _ = task.started.set(started));
                return Some(task);
            }
            failure = next.err();
        }
        self.line.finish(failure, self.started.get().copied())
    }

    unsafe fn run(&self, units: ops::Range<usize>, engine: &mut Engine<'_>) {
        match &self.operation {
            Operation::Nothing | Operation::Hint { .. } => {}
            Operation::Replay(_) => unreachable!("a stream runs its steps"),
            Operation::Launch(launch) if launch.block.header().range.contains(&0) => {}
            // SAFETY: the caller's promise.
            Operation::Launch(launch) => unsafe { self.launch(launch, units, engine) },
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

    unsafe fn launch(
        &self,
        launch: &Launch,
        mut units: ops::Range<usize>,
        engine: &mut Engine<'_>,
    ) {
        let mut number = units.start / self.piece;
        if let Some(order) = check::order(launch, Level::Pieces, 0, self.units.div_ceil(self.piece))
        {
            number = order.at(number);
            units = number * self.piece..self.units.min((number + 1) * self.piece);
        }
        let partial = self.partials.at(number);
        // SAFETY: the launch is running, and the units, the engine and the piece's partial result are
        // this thread's.
        unsafe {
            let partials = match engine {
                Engine::None => return,
                Engine::Range(run, checker) => {
                    return self.run_range(launch, (*run, checker.as_deref()), partial, units);
                }
                Engine::Groups(engine) => {
                    engine.partials.start(launch);
                    let order = check::order(launch, Level::Units, units.start, units.len());
                    for turn in (0..units.len()).take_while(|_| !self.has_failed()) {
                        engine.run(units.start + order.map_or(turn, |order| order.at(turn)));
                    }
                    &engine.partials
                }
                Engine::Image(engine) => {
                    engine.partials.start(launch);
                    let outcome = if is_grouped(launch) {
                        engine.run_groups(units)
                    } else {
                        engine.run_range(units)
                    };
                    outcome.unwrap_or_else(|error| self.fail(error));
                    &engine.partials
                }
            };
            self.combine(launch, || partials.merge_into(launch, partial));
        }
    }

    /// Runs the reductions' operators, unless the launch has failed. If they panic, the first work-item is blamed.
    fn combine(&self, launch: &Launch, operators: impl FnOnce()) {
        if launch.kernel.reductions.is_some()
            && !self.has_failed()
            && let Err(panic) = panics::catch(operators)
        {
            self.failure.get_or_init(|| panic.into_error(launch, [0; 3]));
        }
    }

    unsafe fn run_range(
        &self,
        launch: &Launch,
        (run, checker): (RunRange, Option<&Checker<'_>>),
        partial: *mut u8,
        ranks: ops::Range<usize>,
    ) {
        let culprit = Cell::new(0);
        // SAFETY: the block is this kernel's, and the caller's promise.
        let run = |ranks| unsafe { run(launch.block.as_ptr(), partial, ranks, &culprit) };
        let outcome = panics::catch(|| match checker {
            Some(checker) => checker.run_range(ranks, run),
            None => run(ranks),
        });
        if let Err(panic) = outcome {
            let position = delinearize(culprit.get(), launch.block.header().range);
            let cause = || checker?.cause(culprit.get());
            self.failure
                .get_or_init(|| cause().unwrap_or_else(|| panic.into_error(launch, position)));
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
