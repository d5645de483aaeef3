//! A device's allocations, and when their memory goes back to the driver.
//!
//! Freeing waits for the whole device on CUDA. So a pool's surplus goes back once the device is idle,
//! or else before the pool grows.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, MutexGuard};

use super::device::Gpu;
use super::pool::{ALIGNMENT, Order, Pool};
use super::raw::Called;
use super::staging;
use crate::backend::{Address, Memory, Runs};
use crate::value::error::{Errc, Result};
use crate::value::properties::UsmKind;

const KINDS: [UsmKind; 3] = [UsmKind::Device, UsmKind::Host, UsmKind::Shared];

pub(super) struct Pools {
    /// In the order of `KINDS`. The lock is never held across a driver's call.
    pools: Mutex<[Pool; 3]>,
    /// Held to call the driver, or an allocation could fail for want of a slab that is on its way back.
    turn: Mutex<()>,
    has_surplus: AtomicBool,
}

type Turn<'a> = MutexGuard<'a, ()>;

impl Pools {
    pub(super) fn new() -> Self {
        // Shared blocks would take each other's pages with them, and pinned memory is scarce.
        let pools = Mutex::new([Pool::sharing(), Pool::default(), Pool::default()]);
        Self { pools, turn: Mutex::new(()), has_surplus: AtomicBool::new(false) }
    }

    fn update<T>(&self, change: impl FnOnce(&mut [Pool; 3]) -> T) -> T {
        let mut pools = self.pools.lock();
        let outcome = change(&mut pools);
        self.has_surplus.store(pools.iter().any(Pool::has_surplus), Ordering::SeqCst);
        outcome
    }

    fn with<T>(&self, kind: UsmKind, change: impl FnOnce(&mut Pool) -> T) -> T {
        self.update(|[device, host, shared]| match kind {
            UsmKind::Device => change(device),
            UsmKind::Host => change(host),
            UsmKind::Shared => change(shared),
        })
    }
}

impl Gpu {
    fn allocate_from_driver(&self, kind: UsmKind, bytes: usize) -> Result<Address> {
        let memory = match kind {
            UsmKind::Device => "device",
            UsmKind::Host => "pinned host",
            UsmKind::Shared => "shared",
        };
        self.raw.allocate(kind, bytes).map_err(|cause| {
            let what = format!("{self} cannot allocate {bytes} bytes of {memory} memory (drop buffers, or use smaller ones)");
            cause.during(Errc::MemoryAllocation, what)
        })
    }

    /// Host memory that the device reaches directly, if only with its copies. It is never freed.
    pub(super) fn allocate_pinned(&self, bytes: usize) -> Result<Address> {
        let allocate = || self.allocate_from_driver(UsmKind::Host, bytes);
        allocate().or_else(|error| {
            if self.release_all_unused(&self.pools.turn.lock()) { allocate() } else { Err(error) }
        })
    }

    /// Frees a pool's empty slabs for as long as it `has_too_much`, and says whether there were any.
    fn release(&self, _: &Turn, kind: UsmKind, has_too_much: fn(&Pool) -> bool) -> bool {
        let mut has_released = false;
        while let Some(slab) =
            self.pools.with(kind, |pool| has_too_much(pool).then(|| pool.shed())?)
        {
            // SAFETY: it is a base address from the driver, and its last use has finished.
            if let Err(cause) = unsafe { self.raw.free(kind, slab) } {
                tracing::warn!(device = %self, %cause, "memory could not be freed");
            }
            has_released = true;
        }
        has_released
    }

    fn release_all_unused(&self, turn: &Turn) -> bool {
        KINDS.map(|kind| self.release(turn, kind, |_| true)).contains(&true)
    }

    /// Returns the surplus to the driver, unless that would have to wait. Whoever had the turn calls
    /// this after it, and so sees to what others have left.
    pub(super) fn trim_if_idle(&self) {
        while self.pools.has_surplus.load(Ordering::SeqCst)
            && self.is_idle()
            && let Some(turn) = self.pools.turn.try_lock()
        {
            for kind in KINDS {
                self.release(&turn, kind, Pool::has_surplus);
            }
        }
    }

    /// Commands that have finished may be in flight for long, if nobody waits for them.
    fn is_idle(&self) -> bool {
        // SAFETY: a queue leaves the list before it is destroyed.
        let is_idle = |&queue| unsafe { self.raw.is_idle(queue) }.unwrap_or(false);
        self.busy_streams.load(Ordering::SeqCst) == 0 || self.queues.lock().iter().all(is_idle)
    }

    /// Makes a call for which the driver may need memory, and again if the pools had some to spare.
    pub(super) fn with_spare_memory<T>(&self, call: impl Fn() -> Called<T>) -> Called<T> {
        match call() {
            Err(cause) if cause.is_out_of_memory() => {
                // Another thread may be freeing, which makes room too.
                let was_busy = self.pools.turn.is_locked();
                let has_released = self.release_all_unused(&self.pools.turn.lock());
                self.trim_if_idle();
                if has_released || was_busy { call() } else { Err(cause) }
            }
            outcome => outcome,
        }
    }

    /// Gets a new slab, and a block from that.
    fn grow(&self, kind: UsmKind, bytes: usize, alignment: usize) -> Result<Address> {
        let turn = self.pools.turn.lock();
        // Another thread may have made room meanwhile.
        let found =
            |pool: &mut Pool| pool.take(bytes, alignment).ok_or_else(|| pool.order_for(bytes));
        let usual = match self.pools.with(kind, found) {
            Ok(block) => return Ok(block),
            Err(order) => order,
        };
        self.release(&turn, kind, Pool::has_large_surplus);
        let ask = |order: Order| Ok((self.allocate_from_driver(kind, order.bytes)?, order));
        let slab: Result<_> = ask(usual)
            .or_else(|error| if self.release_all_unused(&turn) { ask(usual) } else { Err(error) })
            .or_else(
                |error| if bytes < usual.bytes { ask(Order::exactly(bytes)) } else { Err(error) },
            );
        slab.map(|slab| self.pools.with(kind, |pool| pool.take_from_new(slab, bytes, alignment)))
    }
}

impl Memory for Gpu {
    fn allocate(&self, kind: UsmKind, bytes: usize, alignment: usize) -> Result<Address> {
        let bytes = bytes.saturating_add(alignment.saturating_sub(ALIGNMENT));
        let pooled = self.pools.with(kind, |pool| pool.take(bytes, alignment));
        let block = pooled.map_or_else(|| self.grow(kind, bytes, alignment), Ok);
        self.trim_if_idle();
        block
    }

    unsafe fn free(&self, address: Address) {
        if !self.is_lost.load(Ordering::Acquire) {
            self.pools.update(|pools| pools.iter_mut().any(|pool| pool.give_back(address)));
            self.trim_if_idle();
        }
    }

    unsafe fn upload(&self, host: Address, device: Address, runs: Runs<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        staging::share_out(self, runs, |stage, next| unsafe {
            stage.upload(self, host, device, next)
        })
    }

    unsafe fn download(&self, device: Address, host: Address, runs: Runs<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        staging::share_out(self, runs, |stage, next| unsafe {
            stage.download(self, device, host, next)
        })
    }

    unsafe fn zero(&self, device: Address, runs: Runs<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        self.stages.with_one(self, |stage| unsafe { stage.zero(self, device, runs) })
    }
}
