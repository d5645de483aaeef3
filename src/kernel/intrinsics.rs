//! The functions that the device compiler recognises by name and gives a device's body.
//!
//! They are neither generic nor inline, so they reach it as declarations. The bodies here serve the
//! plain form.

use std::cell::Cell;
use std::io::{self, Write};
use std::panic::Location;
use std::sync::atomic::{self, Ordering};
use std::{fmt, ptr};

use super::checks::{Step, with_inspector};
use super::work_item::WorkItem;

pub(crate) type Site = &'static Location<'static>;

/// What the plain form needs from whoever runs its work-group.
pub(crate) trait GroupRunner {
    /// Returns once every work-item of the group has arrived from `site`.
    fn barrier(&self, site: Site);
    /// The same for the sub-group.
    fn sub_group_barrier(&self, site: Site);
    /// Returns once every work-item of the sub-group has arrived from `site`, with each one's `word`.
    fn meet(&self, word: u32, site: Site) -> &[Cell<u32>];
    /// Lets other work-items run, and ends this one if the launch has failed.
    fn spin_wait(&self);
    fn sub_group_size(&self) -> u32;
    /// As [`sycl_intrinsic_scratch`], for the most sub-groups that any group can have.
    fn scratch(&self, slot_bytes: usize) -> *mut u8;
}

thread_local! {
    /// The work-item of a group whose own code this thread is running, or null.
    static RUNNING: Cell<*const ()> = const { Cell::new(ptr::null()) };
}

/// Sets [`RUNNING`] when it is dropped, however that comes about.
struct Restore(*const ());

impl Drop for Restore {
    fn drop(&mut self) {
        RUNNING.set(self.0);
    }
}

/// Runs `body` as `item`, which the functions here then act for.
pub(crate) fn run_as(item: &WorkItem<'_>, body: impl FnOnce()) {
    RUNNING.set(ptr::from_ref(item).cast());
    let _restore = Restore(ptr::null());
    body();
}

/// Other work-items may run on this thread meanwhile.
fn with_runner<R>(call: impl FnOnce(&dyn GroupRunner) -> R) -> R {
    let running = Restore(RUNNING.replace(ptr::null()));
    // SAFETY: it is null, or an item that `run_as` is borrowing further up this stack.
    let item = unsafe { running.0.cast::<WorkItem<'_>>().as_ref() };
    call(item.and_then(|item| item.runner).expect("a group was used after its work-item ended"))
}

/// Where the address of the running [`WorkItem`] is kept. It holds null outside a work-group.
#[inline(never)]
pub(crate) fn sycl_intrinsic_item_slot() -> *mut *const () {
    RUNNING.with(Cell::as_ptr)
}

#[inline(never)]
pub(crate) fn sycl_intrinsic_barrier(site: Site) {
    with_runner(|runner| runner.barrier(site));
}

#[inline(never)]
pub(crate) fn sycl_intrinsic_sub_group_barrier(site: Site) {
    with_runner(|runner| runner.sub_group_barrier(site));
}

/// The `word` of the lane `source`, or some number if there is no such lane.
#[inline(never)]
pub(crate) fn sycl_intrinsic_shuffle(word: u32, source: u32, site: Site) -> u32 {
    with_runner(|runner| runner.meet(word, site).get(source as usize).map_or(!word, Cell::get))
}

/// Each lane's `vote`, which is 0 or 1, as a bit.
#[inline(never)]
pub(crate) fn sycl_intrinsic_ballot(vote: u32, site: Site) -> u64 {
    with_runner(|runner| {
        runner.meet(vote, site).iter().rev().fold(0, |bits, vote| bits << 1 | u64::from(vote.get()))
    })
}

/// A bit for each lane whose `word` has the same low byte as this one's. The sub-group is full.
#[inline(never)]
pub(crate) fn sycl_intrinsic_same_byte(word: u32, site: Site) -> u64 {
    with_runner(|runner| {
        let words = runner.meet(word, site).iter().rev();
        words.fold(0, |bits, other| bits << 1 | u64::from(other.get() as u8 == word as u8))
    })
}

/// A power of two from 4 to 64.
#[inline(never)]
pub(crate) fn sycl_intrinsic_sub_group_size() -> u32 {
    with_runner(|runner| runner.sub_group_size())
}

/// Initialised memory that the group shares, aligned as local memory is, with a slot for each of its
/// sub-groups. `slot_bytes` is a constant.
#[inline(never)]
pub(crate) fn sycl_intrinsic_scratch(slot_bytes: usize) -> *mut u8 {
    with_runner(|runner| runner.scratch(slot_bytes))
}

#[inline(never)]
pub(crate) fn sycl_intrinsic_spin_wait() {
    with_runner(|runner| runner.spin_wait());
}

/// Tells the checking device, if that is running this. An image has no calls to it.
///
/// # Safety
///
/// As for [`Inspector::inspect`](super::checks::Inspector::inspect).
#[inline(never)]
pub(crate) unsafe fn sycl_intrinsic_check(step: &Step, site: Site) {
    // SAFETY: the caller's promise.
    with_inspector(|inspector| unsafe { inspector.inspect(step, site) });
}

/// Has an image unroll the innermost loop around it whole. Its count must fold to a constant.
#[inline(never)]
pub(crate) fn sycl_intrinsic_unroll() {
    // An empty body could be merged with another function's.
    std::hint::black_box("unroll");
}

/// A sequentially consistent fence among a work-group.
#[inline(never)]
pub(crate) fn sycl_intrinsic_group_fence() {
    atomic::fence(Ordering::SeqCst);
}

/// Gives all of a kernel's atomics and fences the system's scope, which the host's have anyway.
#[inline(never)]
pub(crate) fn sycl_intrinsic_system_scope() {
    atomic::compiler_fence(Ordering::SeqCst);
}

/// Adds `text` to the launch's output, in one piece.
#[inline(never)]
pub(crate) fn sycl_intrinsic_print(text: &[u8]) {
    if with_inspector(|inspector| inspector.is_muted()) == Some(true) {
        return;
    }
    let mut output = io::stdout().lock();
    // A closed output is no reason to fail a launch.
    let _ = output.write_all(text).and_then(|()| output.flush());
}

type Formatting<T> = fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result;

/// Offers what to use in place of `Display`, `Debug`, `LowerExp` and `UpperExp`, for `f32` and `f64`.
#[inline(never)]
#[allow(clippy::too_many_arguments, reason = "the compiler reads each as a constant")]
pub(crate) fn sycl_intrinsic_float_stand_ins(
    _: Formatting<f32>,
    _: Formatting<f32>,
    _: Formatting<f32>,
    _: Formatting<f32>,
    _: Formatting<f64>,
    _: Formatting<f64>,
    _: Formatting<f64>,
    _: Formatting<f64>,
) {
    // An empty body could be merged with another function's.
    std::hint::black_box("float_stand_ins");
}

macro_rules! image_only {
    ($($(#[$doc:meta])* fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[inline(never)]
        #[allow(clippy::too_many_arguments, reason = "the compiler reads each as a constant")]
        pub(crate) fn $name($($parameter: $type),*) $(-> $result)? {
            // Naming the function keeps equal bodies from being merged into one symbol.
            let _ = ($($parameter,)*);
            unreachable!(concat!("`", stringify!($name), "` ran on the host"))
        }
    )*};
}

image_only! {
    /// Marks its caller as the description of one kernel. Every operand folds to a constant.
    fn sycl_intrinsic_kernel(
        on_gpu: unsafe fn(*const u8),
        on_host: super::host_form::EnterOnHost,
        identity: u64,
        fingerprint: u64,
        block_size: usize,
        header_offset: usize,
        name: &'static str,
        file: &'static str,
        line: u32,
        site: u64,
        origin: u64,
        required_x: usize,
        required_y: usize,
        required_z: usize,
        arithmetic: u8,
        recursion_depth: u32,
        launches: usize,
        dimensions: usize,
        is_grouped: u8,
        reducer_bytes: usize,
        host_sub_group_size: usize,
        on_cpu: u8,
    );
    /// Offers a function that only asserts, on one type.
    fn sycl_intrinsic_probe(function: *const ());
    /// The work-item's position in its group.
    fn sycl_intrinsic_local_id(axis: u32) -> u32;
    /// The group's extent.
    fn sycl_intrinsic_local_range(axis: u32) -> u32;
    /// The group's position in the hardware's grid, which may hold only part of the launch.
    fn sycl_intrinsic_group_id(axis: u32) -> u32;
    /// Returns `position`. If the work-item runs, that is its own, from the launch's offset; if not, it
    /// is past the range by less than a few groups.
    fn sycl_intrinsic_position(axis: u32, position: usize) -> usize;
    /// Returns `position`, that of a group of the launch.
    fn sycl_intrinsic_group_position(axis: u32, position: usize) -> usize;
    /// Says that `byte`, as it was read from the argument block, is part of a specialization constant.
    fn sycl_intrinsic_constant(byte: std::mem::MaybeUninit<u8>);
    /// Whether only GPUs run the image.
    fn sycl_intrinsic_is_surely_gpu() -> bool;
    /// The start of the group's local memory.
    fn sycl_intrinsic_local_memory() -> *mut u8;
    /// Where a work-item of a reducing kernel notes which grid it is on, for a panic to report.
    fn sycl_intrinsic_grid_slot() -> *mut u32;
    /// Returns `start`, and promises that the launch writes nothing that is derived from it.
    fn sycl_intrinsic_read_only(start: *mut u8) -> *mut u8;
    /// A plain load that gives some value, rather than undefined behaviour, in a race.
    fn sycl_intrinsic_load_8(from: *const u8) -> u8;
    fn sycl_intrinsic_load_16(from: *const u16) -> u16;
    fn sycl_intrinsic_load_32(from: *const u32) -> u32;
    fn sycl_intrinsic_load_64(from: *const u64) -> u64;
    /// A plain store that may race.
    fn sycl_intrinsic_store_8(to: *mut u8, value: u8);
    fn sycl_intrinsic_store_16(to: *mut u16, value: u16);
    fn sycl_intrinsic_store_32(to: *mut u32, value: u32);
    fn sycl_intrinsic_store_64(to: *mut u64, value: u64);
}
