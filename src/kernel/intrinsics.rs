//! The functions that the device compiler recognises by name and gives a device's body.
//!
//! They are neither generic nor inline, so they reach it as declarations. The bodies here serve the
//! plain form, which calls only the group functions.

use std::panic::Location;

/// What the plain form needs from whoever runs its work-group.
pub(crate) trait GroupRunner {
    /// Returns once every work-item of the group has arrived from `site`.
    fn barrier(&self, site: &'static Location<'static>);
    /// Lets other work-items run, and ends this one if the launch has failed.
    fn spin_wait(&self);
}

/// The runner of a work-item's group. Images have none.
pub(crate) type Group<'item> = Option<&'item &'item dyn GroupRunner>;

#[inline(never)]
pub(crate) fn sycl_intrinsic_barrier(group: Group<'_>, site: &'static Location<'static>) {
    group.inspect(|runner| runner.barrier(site));
}

#[inline(never)]
pub(crate) fn sycl_intrinsic_spin_wait(group: Group<'_>) {
    group.inspect(|runner| runner.spin_wait());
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
        entry: unsafe fn(*const u8),
        identity: u64,
        fingerprint: u64,
        block_size: usize,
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
    );
    /// The work-item's position in its group.
    fn sycl_intrinsic_local_id(axis: u32) -> u32;
    /// The group's extent.
    fn sycl_intrinsic_local_range(axis: u32) -> u32;
    /// The group's position in the hardware's grid, which may hold only part of the launch.
    fn sycl_intrinsic_group_id(axis: u32) -> u32;
    /// The start of the group's local memory.
    fn sycl_intrinsic_local_memory() -> *mut u8;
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
