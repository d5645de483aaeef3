//! What the made-up devices share in one execution: memory, planned faults, and a record of what ran when.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::explore::step;
use crate::backend::Address;
use crate::value::error::{Result, error};

/// What memory holds before it is written, and after a write has failed.
pub(super) const GARBAGE: u32 = 0xdead_beef;

/// The error of a [`Service`].
pub(super) const OUTAGE: &str = "planned outage";

/// How a fill goes wrong. Its error's message is its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    Crashes,
    Refused {
        has_written: bool,
    },
    /// It runs only after [`device::resume`](super::device::resume).
    Stalls,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Service {
    Transfer,
    Thread,
}

#[derive(Default)]
pub(super) struct Machine {
    /// By the fill's value.
    pub(super) faults: BTreeMap<u32, Fault>,
    /// A service that fails once, after this many requests.
    pub(super) outage: Option<(Service, usize)>,
    pub(super) has_had_outage: bool,
    pub(super) most_allocations: Option<usize>,
    /// When each fill or host task ran, by its value.
    pub(super) runs: BTreeMap<u32, Range<u32>>,
    pub(super) streams: usize,
    clock: u32,
    allocations: Vec<Vec<u32>>,
    /// Kept, so that a late use is seen.
    freed: Vec<Vec<u32>>,
}

thread_local! {
    static MACHINE: RefCell<Machine> = RefCell::default();
}

/// `body` takes no step.
pub(super) fn with<T>(body: impl FnOnce(&mut Machine) -> T) -> T {
    MACHINE.with_borrow_mut(body)
}

pub(super) fn reset() {
    MACHINE.take();
}

pub(super) fn assert_all_released() {
    let left = with(|machine| (machine.streams, machine.allocations.len()));
    assert_eq!(left, (0, 0), "streams and allocations are left");
}

/// Each call gives a later time.
pub(super) fn now() -> u32 {
    with(|machine| {
        machine.clock += 1;
        machine.clock
    })
}

pub(super) fn run_as<T>(value: u32, body: impl FnOnce() -> T) -> T {
    let (start, result, end) = (now(), body(), now());
    let earlier = with(|machine| machine.runs.insert(value, start..end));
    assert_eq!(earlier, None, "{value} ran twice");
    result
}

pub(super) fn has_run(value: u32) -> bool {
    with(|machine| machine.runs.contains_key(&value))
}

pub(crate) fn ask(service: Service) -> Result<()> {
    with(|machine| {
        match &mut machine.outage {
            Some((failing, 0)) if *failing == service => {
                (machine.outage, machine.has_had_outage) = (None, true);
                return Err(error!(Runtime, "{OUTAGE}"));
            }
            Some((failing, requests)) if *failing == service => *requests -= 1,
            _ => {}
        }
        Ok(())
    })
}

pub(super) fn allocate(bytes: usize) -> Result<Address> {
    step();
    with(|Machine { allocations, most_allocations, .. }| {
        if Some(allocations.len()) == *most_allocations {
            return Err(error!(MemoryAllocation, "the device is full"));
        }
        Ok(Address(allocations.push_mut(vec![GARBAGE; bytes / 4]).as_mut_ptr().cast()))
    })
}

pub(super) fn free(address: Address) {
    step();
    with(|Machine { allocations, freed, .. }| {
        let at = allocations.iter().position(|it| it.as_ptr().addr() == address.0.addr());
        freed.push(allocations.swap_remove(at.expect("it is allocated")));
    });
}

/// The element at `address`, after a step.
pub(super) fn element(address: Address) -> *mut u32 {
    step();
    let element = address.0.cast::<u32>();
    let holds = |it: &Vec<u32>| {
        element.addr().wrapping_sub(it.as_ptr().addr()) < it.len() * size_of::<u32>()
    };
    assert!(
        !with(|machine| machine.freed.iter().any(holds)),
        "device memory is used after it was freed"
    );
    element
}
