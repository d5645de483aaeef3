//! Runs random programs through the API, and checks all that their threads see.

use std::sync::Arc;

use parking_lot::Mutex;
use shuttle::future::block_on;

use super::device::{BACKEND, error_of};
use super::explore::{explore, step, until_idle};
use super::history::{Call, Cause, Effect, mix};
use super::log::Log;
use super::machine::{self, Fault, GARBAGE, now};
use super::program::{LENGTH, Part, Program, Step, Work};
use crate::backend::Address;
use crate::value::error::Result;
use crate::{Buffer, Error, Event, EventStatus, Handler, Queue, Window, khr};

#[test]
fn random_programs_act_as_if_run_in_order() {
    explore(1000, || check(&Program::random(false)));
}

#[test]
fn random_programs_with_faults_act_as_if_run_in_order() {
    explore(2000, || check(&Program::random(true)));
}

/// One thread's handles.
#[derive(Clone)]
struct User {
    queues: Vec<Queue>,
    buffers: Vec<Buffer<u32>>,
    log: Arc<Mutex<Log>>,
    latest: Arc<Mutex<Option<(u32, Event)>>>,
    events: Vec<(u32, Event)>,
    guards: usize,
}

fn check(program: &Program) -> Result<()> {
    let initial = [[101, 102, 103], [0; LENGTH]];
    let buffers = vec![Buffer::from(initial[0]), Buffer::zeroed(LENGTH)?];
    let (log, latest, events) = Default::default();
    let mut main = User { queues: Vec::new(), buffers, log, latest, events, guards: 0 };
    main.make_queues(program)?;
    machine::with(|machine| machine.outage = program.outage);
    let threads = Vec::from_iter(program.threads.iter().cloned().map(|steps| {
        let mut user = main.clone();
        shuttle::thread::spawn(move || {
            user.take(&steps);
            user.events
        })
    }));
    main.queues.retain(|_| program.keeps_queues);
    main.buffers.retain(|_| program.keeps_buffers);
    main.events = threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect();
    machine::with(|machine| machine.outage = None);
    main.finish();

    main.log.lock().check(program, &initial.concat());
    Ok(())
}

impl User {
    fn make_queues(&mut self, program: &Program) -> Result<()> {
        for &(kind, is_in_order) in &program.queues {
            let mut builder = if is_in_order { kind.builder().in_order() } else { kind.builder() };
            if program.has_handlers {
                let log = self.log.clone();
                builder = builder.async_handler(move |errors| {
                    log.lock().delivered.extend(errors.iter().map(Cause::of))
                });
            }
            let queue = builder.build()?;
            if program.is_warm {
                (0..2).try_for_each(|_| queue.submit(|_| ()).map(drop))?;
                queue.wait()?;
            }
            self.queues.push(queue);
        }
        Ok(())
    }

    /// Learns how the commands went, and what they left.
    fn finish(&mut self) {
        if self.queues.is_empty() {
            // Commands end without their queues, and with nobody waiting.
            until_idle();
            assert!(self.events.iter().all(|(_, event)| event.0.is_complete()));
        }
        (0..self.queues.len()).for_each(|queue| self.wait_for_queue(queue));
        for (value, event) in &self.events {
            assert!(event.0.is_complete(), "{value} outlasted a wait for its queue");
            let outcome = event.wait().map_err(|error| Cause::of(&error));
            self.log.lock().calls.get_mut(value).unwrap().outcome = Some(outcome);
        }
        // These come too late to excuse a queue that kept a failure back.
        let returned = self.log.lock().returned.clone();
        for buffer in 0..self.buffers.len() {
            if !self.guard(&Part { buffer, elements: 0..LENGTH }, false, false, &[]) {
                for at in 0..LENGTH {
                    self.guard(&Part { buffer, elements: at..at + 1 }, false, false, &[]);
                }
            }
        }
        self.log.lock().returned = returned;
        until_idle();
    }

    fn take(&mut self, steps: &[Step]) {
        for step in steps {
            match *step {
                Step::Submit { queue, ref work, follows_latest, keeps_event } => {
                    let submitted = self.submit(queue, work, follows_latest);
                    self.events.extend(submitted.filter(|_| keeps_event));
                }
                Step::Guard { ref part, writes, is_async, ref inside } => {
                    self.guard(part, writes, is_async, inside);
                }
                Step::Overwrite(ref part) => self.overwrite(part),
                Step::WaitForLatest { is_async } => self.wait_for_latest(is_async),
                Step::PollLatest => self.poll_latest(),
                Step::WaitForQueue(queue) => self.wait_for_queue(queue),
                Step::PollQueue(queue) => {
                    let earlier = self.submitted_to(queue);
                    if self.queues[queue].is_empty() {
                        self.expect_ended(&earlier);
                    }
                }
                Step::Barrier(queue) => {
                    let earlier = self.submitted_to(queue);
                    match khr::command_barrier(&self.queues[queue]) {
                        Ok(()) => self.log.lock().before_barrier[queue].extend(earlier),
                        Err(error) => assert_eq!(Cause::of(&error), Cause::Outage),
                    }
                }
            }
        }
    }

    fn submit(&self, queue: usize, work: &Work, follows_latest: bool) -> Option<(u32, Event)> {
        let (value, after) = (self.new_value(), follows_latest.then(|| self.latest()).flatten());
        let mut earlier = match self.queues[queue].is_in_order() {
            true => self.submitted_to(queue),
            false => self.log.lock().before_barrier[queue].clone(),
        };
        earlier.extend(after.iter().map(|(value, _)| value));
        let (mut call, start) = (Call::default(), now());
        let submitted = self.queues[queue].submit(|h| {
            after.iter().for_each(|(_, event)| h.depends_on(event));
            call = self.describe(h, work, value);
        });
        call.span = start..now();
        let event = submitted.inspect_err(|error| {
            let is_refused =
                matches!(work, Work::Fill(_, Some(Fault::Refused { has_written: false })));
            assert!(is_refused || Cause::of(error) == Cause::Outage, "{work:?}: {error}");
        });
        let (event, mut log) = (event.ok()?, self.log.lock());
        log.calls.insert(value, call);
        log.submitted[queue].push(value);
        log.orders.extend(earlier.into_iter().map(|first| (first, value)));
        drop(log);
        // Dropping an event can take a step.
        let _previous = self.latest.lock().replace((value, event.clone()));
        Some((value, event))
    }

    fn describe(&self, h: &mut Handler, work: &Work, value: u32) -> Call {
        let (reads, to, effect, fails) = match *work {
            Work::Fill(ref to, fault) => {
                machine::with(|machine| machine.faults.extend(fault.map(|fault| (value, fault))));
                h.fill(&self.window(to), value);
                (Vec::new(), to, Effect::Set(value), fault.is_some())
            }
            Work::Copy(ref from, ref to) => {
                h.copy(&self.window(from), &self.window(to));
                (from.cells(), to, Effect::Copy, false)
            }
            Work::Task { ref from, ref to, is_native, fails } => {
                self.describe_task(
                    h,
                    [from, to].map(|it| self.window(it)),
                    is_native,
                    value,
                    fails,
                );
                ([from.cells(), to.cells()].concat(), to, Effect::Mix(value), fails)
            }
        };
        let fault = fails.then_some(Cause::Fault(value));
        Call { reads, writes: to.cells(), effect, fault, ..Call::default() }
    }

    fn describe_task(
        &self,
        h: &mut Handler,
        [from, to]: [Window<u32>; 2],
        is_native: bool,
        value: u32,
        fails: bool,
    ) {
        let log = self.log.clone();
        let task = move |from: &[u32], to: &mut [u32]| {
            machine::run_as(value, || {
                let seen = [from, to].concat();
                step();
                to.fill(if fails { GARBAGE } else { mix(value, &seen) });
                log.lock().seen.insert(value, seen);
            });
            if fails { Err(error_of(value)) } else { Ok(()) }
        };
        if !is_native {
            return h.host_task((from.read(), to.read_write()), move |(from, to)| task(from, to));
        }
        let arguments = (from.native(BACKEND).read_only(), from.read(), to.read_write());
        h.host_task(arguments, move |(native, from, to)| {
            for (at, &expected) in from.iter().enumerate() {
                let element = machine::element(Address(native.as_ptr().wrapping_add(at).cast()));
                // SAFETY: the device's memory is the host's to read, and the task has this part of it.
                assert_eq!(unsafe { element.read() }, expected, "the device's copy differs");
            }
            task(from, to)
        });
    }

    /// Says whether it got the guard.
    fn guard(&mut self, part: &Part, writes: bool, is_async: bool, inside: &[Step]) -> bool {
        let (window, value, start) = (self.window(part), self.new_value(), now());
        let call = Call { reads: part.cells(), effect: Effect::Mix(value), ..Call::default() };
        if writes {
            let guard =
                if is_async { block_on(window.host_write_async()) } else { window.host_write() };
            let call = Call { writes: part.cells(), ..call };
            let Some(mut guard) = self.note_access(value, call, start, guard) else { return false };
            let seen = self.hold(value, &guard, inside);
            guard.fill(mix(value, &seen));
        } else {
            let guard =
                if is_async { block_on(window.host_read_async()) } else { window.host_read() };
            let Some(guard) = self.note_access(value, call, start, guard) else { return false };
            self.hold(value, &guard, inside);
        }
        true
    }

    fn hold(&mut self, value: u32, elements: &[u32], inside: &[Step]) -> Vec<u32> {
        let seen = elements.to_vec();
        self.log.lock().seen.insert(value, seen.clone());
        self.guards += 1;
        step();
        self.take(inside);
        self.guards -= 1;
        assert_eq!(elements, seen, "elements changed under a guard");
        seen
    }

    fn overwrite(&self, part: &Part) {
        let (value, start) = (self.new_value(), now());
        let result = self.window(part).copy_from_slice(&vec![value; part.elements.len()]);
        let call = Call { writes: part.cells(), effect: Effect::Set(value), ..Call::default() };
        self.note_access(value, call, start, result);
    }

    fn note_access<T>(&self, value: u32, call: Call, start: u32, result: Result<T>) -> Option<T> {
        let (span, is_under_guard) = (start..now(), self.guards > 0);
        let outcome = Some(self.note_returned(result.as_ref().map(drop)));
        let call = Call { span, is_access: true, is_under_guard, outcome, ..call };
        self.log.lock().calls.insert(value, call);
        result.ok()
    }

    fn note_returned(&self, result: Result<(), &Error>) -> Result<(), Cause> {
        result.map_err(Cause::of).inspect_err(|&cause| self.log.lock().returned.push(cause))
    }

    fn wait_for_latest(&self, is_async: bool) {
        let Some((value, event)) = self.latest() else { return };
        let result = if is_async { block_on(event.into_future()) } else { event.wait() };
        match self.note_returned(result.as_ref().map(drop)) {
            // The wait itself may have failed.
            Err(Cause::Deadlock) if self.guards > 0 => {}
            Err(Cause::Outage) if is_async => {}
            outcome => {
                self.log.lock().waits.push((value, outcome));
                self.expect_ended(&[value]);
            }
        }
    }

    fn poll_latest(&self) {
        let Some((value, event)) = self.latest() else { return };
        let (before, awaited, after) = (event.status(), event.wait_list(), event.status());
        assert!(before <= after, "{before:?} came before {after:?}");
        if after == EventStatus::Complete {
            self.expect_ended(&[value]);
            assert!(awaited.iter().all(Event::is_complete), "{value} ended before a dependency");
        }
    }

    fn wait_for_queue(&self, queue: usize) {
        let earlier = self.submitted_to(queue);
        let error = self.queues[queue].wait_and_throw().err();
        let errors = error.iter().chain(error.iter().flat_map(Error::others));
        let causes = Vec::from_iter(errors.map(Cause::of));
        if causes != [Cause::Deadlock] || self.guards == 0 {
            self.log.lock().delivered.extend(causes);
            self.expect_ended(&earlier);
        }
    }

    fn expect_ended(&self, commands: &[u32]) {
        let moment = self.new_value();
        machine::run_as(moment, || ());
        self.log.lock().orders.extend(commands.iter().map(|&command| (command, moment)));
    }

    fn new_value(&self) -> u32 {
        let mut log = self.log.lock();
        log.last_value += 1;
        log.last_value
    }

    fn submitted_to(&self, queue: usize) -> Vec<u32> {
        self.log.lock().submitted[queue].clone()
    }

    fn latest(&self) -> Option<(u32, Event)> {
        self.latest.lock().clone()
    }

    fn window(&self, part: &Part) -> Window<u32> {
        self.buffers[part.buffer].slice(part.elements.clone()).unwrap()
    }
}
