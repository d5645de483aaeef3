//! Each call that any kind of command makes is failed in turn: once, for lack of memory, or with its
//! whole device. `failures` does the same for discovery, and for a random program.

mod leaks;
mod rig;
mod steps;

use std::collections::{BTreeSet, HashMap};
use std::{env, process};

use offload_double::{Call, Detail, Failure, Script};
use sycl::prelude::*;

use self::rig::{RESIDENT, Rig};
use self::steps::STEPS;
use crate::harness::{Child, Gpu, as_child, failing, once_on_demand, one, queues};

/// Set in the child that only shows which calls there are to fail.
const SURVEY: &str = "OFFLOAD_TEST_SURVEY";

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Once,
    OutOfMemory,
    LostDevice,
}

impl Fault {
    fn explains(self, error: &Error) -> bool {
        let (code, message) = (error.code(), error.to_string());
        let is_usual = [Errc::Runtime, Errc::MemoryAllocation, Errc::Build].contains(&code);
        match self {
            Self::OutOfMemory => code == Errc::MemoryAllocation && message.contains("drop buffers"),
            Self::LostDevice if message.contains("A is lost") => code == Errc::Runtime,
            Self::Once | Self::LostDevice => is_usual && message.contains("scripted failure"),
        }
    }
}

fn survive(fault: Fault) -> sycl::Result<()> {
    let [a, b, cpu] = queues();
    let rig = Rig::new(a.device(), b.device(), cpu.device())?;
    let (outcomes, waited) = failing(|| (STEPS.map(|step| step(&rig)), rig.wait()));
    if env::var_os(SURVEY).is_some() {
        outcomes.into_iter().chain(waited).for_each(Result::unwrap);
        process::exit(0);
    }
    for error in outcomes.iter().chain(&waited).filter_map(|outcome| outcome.as_ref().err()) {
        assert!(
            fault.explains(error) && error.others().iter().all(|it| fault.explains(it)),
            "{error:?}"
        );
    }
    if fault == Fault::LostDevice {
        rig.check(Some(a.device()));
        let rig = Rig::new(b.device(), cpu.device(), cpu.device())?;
        STEPS.iter().try_for_each(|step| step(&rig))?;
        rig.check_all_succeeded();
        return Ok(());
    }
    rig.check(None);
    for (step, _) in STEPS.iter().zip(outcomes).filter(|(_, outcome)| outcome.is_err()) {
        step(&rig)?;
    }
    rig.check_all_succeeded();
    drop(rig);
    // What a lost device might still use is left on purpose, so this is only for the other faults.
    leaks::assert_none([&a, &b]);
    Ok(())
}

fn two_gpus() -> Script {
    let gpu = |name| Gpu::cuda().name(name).memory(leaks::MEMORY as u64);
    one(gpu("A")).device(gpu("B")).graphs().polls(1)
}

/// Runs a child for each call that `choose` makes a failure of, and gives the functions that failed.
fn sweep(
    child: fn(Script) -> Child,
    mut choose: impl FnMut(&Call, Failure) -> Option<Failure>,
) -> BTreeSet<String> {
    let calls = child(two_gpus()).env(SURVEY, "1").run().calls;
    let ends_setup = |call: &Call| matches!(&call.detail, Some(Detail::Fill { pattern, .. }) if *pattern == RESIDENT.to_ne_bytes());
    let (mut counts, mut failed) = (HashMap::new(), BTreeSet::new());
    for call in calls.iter().skip_while(|call| !ends_setup(call)).skip(1) {
        let function = call.driver_function.as_ref().unwrap_or(&call.function);
        let count = *counts.entry(function).and_modify(|count| *count += 1).or_insert(1);
        let Some(failure) = choose(call, once_on_demand(function, count)) else { continue };
        let log = child(two_gpus().fail(failure)).run();
        // The devices have no room for slabs, and say so in just these words.
        let is_scripted = |call: &Call| call.error.as_ref().is_some_and(|it| it != "out of memory");
        let first = log.calls.into_iter().find(is_scripted);
        failed.extend(
            first
                .into_iter()
                .flat_map(|call| [Some(call.function), call.driver_function])
                .flatten(),
        );
    }
    failed
}

/// Accepts the calls that succeed, but only a few of each of `functions`.
fn only_the_first_of(functions: [&str; 2]) -> impl FnMut(&Call) -> bool {
    let mut counts = [0; 2];
    move |call| {
        call.error.is_none()
            && functions.iter().position(|it| call.is(it)).is_none_or(|at| {
                counts[at] += 1;
                counts[at] <= 4
            })
    }
}

#[track_caller]
fn assert_includes(failed: &BTreeSet<String>, functions: &str) {
    let missed = Vec::from_iter(functions.split_whitespace().filter(|it| !failed.contains(*it)));
    assert!(missed.is_empty(), "{missed:?} never failed");
}

const QUEUES: &str = "olCreateQueue olDestroyQueue olGetQueueInfo olCreateEvent olWaitEvents";
const WORK: &str = "olMemAlloc olMemFree olMemcpy olMemFill olLaunchKernel";
const KERNELS: &str = "olCreateProgram olGetSymbol olCalculateOptimalOccupancy";

#[test]
fn each_call_of_liboffload_can_fail_once() {
    if !as_child(|| survive(Fault::Once)) {
        // The sweep of the driver has all of these, and what lies above them is the same.
        let mut is_wanted = only_the_first_of(["olGetQueueInfo", "olMemAlloc"]);
        let failed = sweep(Child::new, |call, failure| is_wanted(call).then_some(failure));
        assert_includes(&failed, &[QUEUES, WORK, KERNELS, "olDestroyEvent"].join(" "));
    }
}

#[test]
fn each_call_of_the_driver_can_fail_once() {
    if !as_child(|| survive(Fault::Once)) {
        let failed = sweep(Child::direct, |call, failure| call.error.is_none().then_some(failure));
        let own = "cuMemAllocManaged cuMemHostAlloc cuMemFreeHost cuMemAdvise cuMemPrefetchAsync \
            cuMemcpy2DAsync_v2 cuMemsetD2D32Async cuEventCreate cuFuncGetAttribute \
            cuFuncSetAttribute cuGraphCreate cuGraphAddKernelNode cuGraphAddMemsetNode \
            cuGraphAddMemcpyNode cuGraphInstantiateWithFlags cuGraphLaunch cuGraphDestroy \
            cuGraphExecDestroy";
        assert_includes(&failed, &[QUEUES, WORK, KERNELS, own].join(" "));
    }
}

#[test]
fn memory_can_run_out_from_any_point_on() {
    if !as_child(|| survive(Fault::OutOfMemory)) {
        let hungry = "olMemAlloc olCreateQueue olCreateProgram olGetSymbol olLaunchKernel \
            cuGraphInstantiateWithFlags cuGraphLaunch";
        let failed = sweep(Child::direct, |call, failure| {
            let is_hungry = call.error.is_none() && hungry.split_whitespace().any(|it| call.is(it));
            is_hungry.then(|| failure.out_of_memory().onwards())
        });
        assert_includes(&failed, hungry);
    }
}

#[test]
fn a_device_can_be_lost_at_any_point_and_the_others_go_on() {
    if !as_child(|| survive(Fault::LostDevice)) {
        // The mechanisms make much the same calls, so they take turns.
        for (mut turn, child) in [(false, Child::new as fn(_) -> _), (true, Child::direct)] {
            let mut is_wanted = only_the_first_of(["olMemAlloc", "olMemFree"]);
            let failed = sweep(child, |call, failure| {
                let counts = call.device == Some(0) && is_wanted(call);
                turn ^= counts;
                (counts && turn).then(|| failure.losing(0))
            });
            assert_includes(&failed, "olGetQueueInfo olMemAlloc olMemcpy olLaunchKernel");
        }
    }
}
