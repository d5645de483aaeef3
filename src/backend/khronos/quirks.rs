//! Where a driver departs from what it reports, or from OpenCL. `docs/spirv.md` lists the faults.

use crate::value::properties::{Backend, PlatformProperties};

#[derive(Clone, Copy, Default)]
pub(super) struct Quirks {
    /// OpenCL says that SPIR-V ignores `-cl-std`. But without 2.0 the driver takes a sub-group's barrier
    /// for the whole group's, and with it, it locks the bus for each atomic in local memory.
    pub(super) scopes_need_version_2: bool,
    /// After a conditional barrier, all of a group may take its first work-item's branches.
    pub(super) mistakes_barriers: bool,
    /// The bytes that a whole group's variables may take, if the driver overruns its stack with more.
    pub(super) group_stack: Option<usize>,
    /// It reports the least room for arguments that OpenCL allows, but passes each one's address.
    pub(super) takes_any_arguments: bool,
    /// It gives 256 as every kernel's largest group.
    pub(super) understates_groups: bool,
}

impl Quirks {
    pub(super) fn of(platform: &PlatformProperties, is_cpu: bool) -> Self {
        let none = Self::default();
        match &*platform.name {
            _ if platform.backend != Backend::OpenCl => none,
            name if name.starts_with("Intel") => Self { scopes_need_version_2: true, ..none },
            "NVIDIA CUDA" => Self { understates_groups: true, ..none },
            "Portable Computing Language" => Self {
                mistakes_barriers: true,
                group_stack: is_cpu.then(|| default_stack_bytes() / 2),
                takes_any_arguments: is_cpu,
                ..none
            },
            _ => none,
        }
    }
}

/// That of a thread that a C library starts.
fn default_stack_bytes() -> usize {
    #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
    let mut bytes = 1 << 20;
    #[cfg(target_os = "linux")]
    // SAFETY: the attributes are used only between their making and their destruction.
    unsafe {
        let mut attributes = std::mem::zeroed();
        if libc::pthread_attr_init(&raw mut attributes) == 0 {
            libc::pthread_attr_getstacksize(&raw const attributes, &raw mut bytes);
            libc::pthread_attr_destroy(&raw mut attributes);
        }
    }
    bytes
}
