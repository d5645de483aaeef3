//! However commands are spread over queues, devices and threads, they act as if run in order.

use std::sync::Mutex;
use std::{env, thread};

use offload_double::{Direction, Failure, Script};
use sycl::prelude::*;

use crate::harness::{Child, SWITCH, as_child, failing, three_gpus};
use crate::model::{AnyWindow, Model, shared_buffers};

/// An in-order and an out-of-order queue on every device.
fn two_queues_a_device() -> sycl::Result<Vec<Queue>> {
    let builders = Device::all()?.into_iter().map(|device| Queue::builder().device(&device));
    builders.flat_map(|builder| [builder.clone().build(), builder.in_order().build()]).collect()
}

fn run(seed: u64, queues: &[Queue], windows: Vec<AnyWindow>) -> sycl::Result<()> {
    let mut model = Model::new(seed, queues, windows);
    (0..150).try_for_each(|_| model.step())?;
    model.check()
}

/// Runs `body` with devices that are prompt, and with ones that leave work queued for long.
fn at_each_pace(body: impl FnOnce() -> sycl::Result<()>) {
    if as_child(body) {
        return;
    }
    let children = [1, 3, 12].map(|polls| Child::new(three_gpus().polls(polls)));
    for child in children.into_iter().chain([Child::direct(three_gpus().polls(12))]) {
        let log = child.run();
        let ways = [Direction::ToDevice, Direction::ToHost, Direction::WithinDevice];
        assert!(ways.iter().all(|&way| log.copies(way).len() > 100));
        assert!(log.count("olWaitEvents") > 0 && !log.launches().is_empty());
    }
}

#[test]
fn one_thread_matches_the_model() {
    at_each_pace(|| {
        let queues = two_queues_a_device()?;
        (0..8).try_for_each(|seed| run(seed, &queues, shared_buffers(1).remove(0)))
    });
}

#[test]
fn threads_that_share_queues_and_buffers_each_match_their_model() {
    at_each_pace(|| {
        let queues = &two_queues_a_device()?;
        for round in 1..=2 {
            thread::scope(|scope| {
                for (seed, windows) in (100 * round..).zip(shared_buffers(4)) {
                    scope.spawn(move || run(seed, queues, windows).unwrap());
                }
            });
        }
        Ok(())
    });
}

/// The variable that tells a child its seed.
const SEED: &str = "OFFLOAD_TEST_SEED";

/// Two models on the same buffers and queues, each of which two threads take turns with. `judge` is
/// given each failure that no step planned.
fn mix_everything(judge: fn(Error)) -> sycl::Result<()> {
    let (queues, seed) = (&two_queues_a_device()?, env::var(SEED).unwrap().parse::<u64>().unwrap());
    // With only a GPU's queues and one of the CPU's, a command is often behind its input on one stream.
    let few = [0, 1, queues.len() - 2].map(|at| queues[at].clone());
    let new =
        |((seed, queues), windows)| Mutex::new(Model::new(seed, queues, windows).with_extras());
    let models =
        Vec::from_iter((2 * seed..).zip([&queues[..], &few]).zip(shared_buffers(2)).map(new));
    let take_turns = |model: &Mutex<Model<'_>>| {
        for turn in 0..150 {
            let mut model = model.lock().unwrap();
            model.step().unwrap_or_else(judge);
            let wait = model.wait_for_last();
            drop(model);
            if turn % 8 == 0 {
                wait().unwrap_or_else(judge);
            }
        }
    };
    failing(|| {
        thread::scope(|scope| {
            models.iter().chain(&models).for_each(|model| _ = scope.spawn(|| take_turns(model)));
        });
    });
    for model in models {
        let mut model = model.into_inner().unwrap();
        model.check().unwrap_or_else(judge);
        model.restore()?;
        model.check()?;
    }
    Ok(())
}

/// Runs a child for each seed, at several paces and through both mechanisms.
fn for_each_seed(script: impl Fn(u64) -> Script, check: impl Fn(offload_double::Log)) {
    let effort = env::var("SYCL_TEST_EFFORT").map_or(1, |text| text.parse().unwrap());
    for seed in 0..6 * effort {
        let script = script(seed).polls([1, 3, 12][seed as usize % 3]);
        let child = if seed % 2 == 0 { Child::new(script) } else { Child::direct(script) };
        check(child.env(SEED, seed.to_string()).run());
    }
}

#[test]
fn tasks_drops_and_failing_commands_match_the_model() {
    if !as_child(|| mix_everything(|error| panic!("{error}"))) {
        for_each_seed(|_| three_gpus(), |log| assert!(log.count("olCreateQueue") > 6));
    }
}

#[test]
fn whatever_can_be_read_while_the_driver_fails_matches_the_model() {
    let judge = |error: Error| assert!(error.to_string().contains("scripted failure"), "{error}");
    if as_child(|| mix_everything(judge)) {
        return;
    }
    let script = |seed: u64| {
        let calls =
            |function, gap| (1..=6).map(move |n| Failure::nth(function, n * gap + seed % gap));
        let gaps = [
            ("olMemcpy", 150),
            ("olMemFill", 30),
            ("olLaunchKernel", 5),
            ("olCreateEvent", 9),
            ("olWaitEvents", 3),
        ];
        let failures = gaps.into_iter().flat_map(|(function, gap)| calls(function, gap));
        failures.map(|failure| failure.while_exists(SWITCH)).fold(three_gpus(), Script::fail)
    };
    for_each_seed(script, |log| {
        assert!(log.calls.iter().filter(|call| call.error.is_some()).count() > 6)
    });
}
