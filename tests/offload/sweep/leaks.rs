//! Whether all that the driver handed out has been given back.

use std::thread;
use std::time::Duration;

use offload_double::{Call, Detail, Log, Memory};
use sycl::prelude::*;

use crate::harness::{calls, either};

/// Room for a queue's reductions but not for a slab, so that each block is an allocation.
pub(super) const MEMORY: usize = 1200 << 10;

/// Pinned blocks of this size and more are the runtime's own, and are kept for good.
const OWN_PINNED: usize = 64 << 10;
/// Those of this size come with a queue for transfers, which is kept too.
const STAGE: usize = 4 << 20;

/// Each kind of thing of which more were made than given back, with how many. To try counts as giving.
fn leaks(log: &Log, live_queues: usize) -> Vec<(&'static str, isize)> {
    let pinned = |sizes: std::ops::RangeInclusive<usize>| {
        let is_one = |call: &&Call| match call.detail {
            Some(Detail::Allocation { memory: Memory::Host, bytes }) => sizes.contains(&bytes),
            _ => false,
        };
        log.calls.iter().filter(is_one).count()
    };
    let events = either(0, log.count("olCreateEvent"));
    let pairs = [
        // Each queue has a block of scratch memory.
        ("olMemAlloc", "olMemFree", live_queues + pinned(OWN_PINNED..=usize::MAX)),
        ("olCreateQueue", "olDestroyQueue", live_queues + pinned(STAGE..=STAGE)),
        // The driver's events are used again instead.
        ("olCreateEvent", "olDestroyEvent", events),
        ("cuGraphCreate", "cuGraphDestroy", 0),
        ("cuGraphInstantiateWithFlags", "cuGraphExecDestroy", 0),
    ];
    let left = pairs.map(|(make, give_back, kept)| {
        let given = log.calls.iter().filter(|call| call.is(give_back)).count();
        (make, log.count(make) as isize - (given + kept) as isize)
    });
    left.into_iter().filter(|&(_, count)| count != 0).collect()
}

/// All has been dropped but `idle`, a queue on each device that has never been used.
pub(super) fn assert_none(idle: [&Queue; 2]) {
    let mut left = Vec::new();
    // Other threads let go of dropped queues.
    for pause in (0..15).map(|round| Duration::from_millis(1 << round)) {
        // This never fits, so the pool first gives back all that it can.
        idle.iter().for_each(|queue| assert!(Usm::<u8>::device(MEMORY, queue).is_err()));
        left = leaks(&calls(), idle.len());
        if left.is_empty() {
            return;
        }
        thread::sleep(pause);
    }
    panic!("these leaked: {left:?}");
}
