//! However commands are spread over queues, devices and threads, they act as if run in order.

use std::thread;

use offload_double::Direction;
use sycl::prelude::*;

use crate::harness::{Child, as_child, three_gpus};
use crate::model::{AnyWindow, Model, shared_buffers};

/// An in-order and an out-of-order queue on every device.
fn two_queues_a_device() -> sycl::Result<Vec<Queue>> {
    let builders = Device::all()?.into_iter().map(|device| Queue::builder().device(device));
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
