//! What a device is, and what discovery learns about it.

use std::fmt;

use serde::Serialize;

use super::axes::Axes;

/// Declares an enum whose variants have a lower-case word, shown by `Display` and `Serialize`.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            #[allow(dead_code, reason = "only the enums that variables name are parsed")]
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.word())
            }
        }
    };
}

words! {
    /// What a device is. Platforms are listed in this order.
    Backend {
        /// NVIDIA's GPUs.
        Cuda = "cuda",
        /// AMD's GPUs.
        Hip = "hip",
        /// Intel's GPUs.
        LevelZero = "level_zero",
        /// Whatever an OpenCL driver offers.
        OpenCl = "opencl",
        /// The processor that runs the program.
        NativeCpu = "native_cpu",
    }
}

words! {
    /// How a device is reached. No program's source needs to depend on it.
    Mechanism {
        /// LLVM's liboffload.
        Liboffload = "liboffload",
        /// The vendor's own driver interface.
        Direct = "direct",
        /// oneAPI's Unified Runtime.
        Ur = "ur",
        /// This crate itself, for the CPU.
        Builtin = "builtin",
    }
}

words! {
    /// The kind of hardware.
    DeviceType {
        /// A general-purpose processor.
        Cpu = "cpu",
        /// A graphics processor.
        Gpu = "gpu",
        /// Anything else, such as an FPGA.
        Accelerator = "accelerator",
    }
}

words! {
    /// An optional feature of a device (SYCL 2020, 4.6.4.5).
    Aspect {
        /// It is a CPU.
        Cpu = "cpu",
        /// It is a GPU.
        Gpu = "gpu",
        /// It is an accelerator.
        Accelerator = "accelerator",
        /// It is a custom device, which runs only built-in kernels.
        Custom = "custom",
        /// It is emulated.
        Emulated = "emulated",
        /// The host's debugger can step through its kernels.
        HostDebuggable = "host_debuggable",
        /// It has half-precision arithmetic.
        Fp16 = "fp16",
        /// It has double-precision arithmetic.
        Fp64 = "fp64",
        /// It has 64-bit atomics.
        Atomic64 = "atomic64",
        /// It has images.
        Image = "image",
        /// It can compile kernel bundles at run time.
        OnlineCompiler = "online_compiler",
        /// It can link kernel bundles at run time.
        OnlineLinker = "online_linker",
        /// Its queues can time their commands.
        QueueProfiling = "queue_profiling",
        /// It has device allocations.
        UsmDeviceAllocations = "usm_device_allocations",
        /// It can reach host allocations.
        UsmHostAllocations = "usm_host_allocations",
        /// It can share atomics with the host in host allocations.
        UsmAtomicHostAllocations = "usm_atomic_host_allocations",
        /// It has shared allocations.
        UsmSharedAllocations = "usm_shared_allocations",
        /// It can share atomics with the host in shared allocations.
        UsmAtomicSharedAllocations = "usm_atomic_shared_allocations",
        /// It can reach memory from the system's allocator.
        UsmSystemAllocations = "usm_system_allocations",
    }
}

words! {
    /// Where a [`Usm`](crate::Usm) allocation lives (SYCL 2020, 4.8.2).
    UsmKind {
        /// In one device's own memory.
        Device = "device",
        /// In pinned host memory, which a device reaches over the bus and copies at full speed.
        Host = "host",
        /// Wherever it was last used: the driver moves it page by page.
        Shared = "shared",
    }
}

words! {
    /// How a shared allocation will be used. It never changes a result.
    Advice {
        /// Takes back all earlier advice.
        Default = "default",
        /// Everyone who reads it may keep a copy.
        ReadMostly = "read_mostly",
        /// It is best kept on the queue's device.
        PreferDevice = "prefer_device",
        /// It is best kept on the host.
        PreferHost = "prefer_host",
        /// The queue's device should reach it without a fault, wherever it is.
        AccessedByDevice = "accessed_by_device",
    }
}

words! {
    /// Something that a kernel's floating-point arithmetic does (SYCL 2020, 4.6.4.4).
    FpConfig {
        /// It keeps subnormal numbers.
        Denorm = "denorm",
        /// It has infinities and NaNs.
        InfNan = "inf_nan",
        /// It rounds to the nearest, ties to even.
        RoundToNearest = "round_to_nearest",
        /// `mul_add` rounds once.
        Fma = "fma",
        /// Division and `sqrt` are correctly rounded.
        CorrectlyRoundedDivideSqrt = "correctly_rounded_divide_sqrt",
    }
}

/// A `CUdevice`, and the address of its primary context.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CudaHandles {
    pub(crate) device: i32,
    pub(crate) context: usize,
}

/// The addresses of a `cl_platform_id`, a `cl_device_id` and a `cl_context`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OpenClHandles {
    pub(crate) platform: usize,
    pub(crate) device: usize,
    pub(crate) context: usize,
}

/// A device or driver that discovery left out, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// How it would have been reached.
    pub mechanism: Mechanism,
    /// The device, unless a whole driver is missing.
    pub device: Option<String>,
    /// What went wrong, and what to do about it.
    pub reason: String,
}

#[derive(Clone, Debug)]
pub(crate) struct PlatformProperties {
    pub(crate) backend: Backend,
    pub(crate) mechanism: Mechanism,
    pub(crate) name: String,
    pub(crate) vendor: Option<String>,
    pub(crate) version: Option<String>,
}

/// A device is usable without the optional fields; they are `None` if the driver gave no answer.
#[derive(Clone, Debug)]
pub(crate) struct DeviceProperties {
    pub(crate) device_type: DeviceType,
    pub(crate) name: String,
    pub(crate) vendor: Option<String>,
    pub(crate) vendor_id: Option<u32>,
    pub(crate) driver_version: Option<String>,
    pub(crate) aspects: Vec<Aspect>,
    pub(crate) compute_units: Option<u32>,
    pub(crate) clock_megahertz: Option<u32>,
    pub(crate) max_group_size: usize,
    pub(crate) max_group_extent: Axes,
    pub(crate) global_memory: Option<u64>,
    pub(crate) max_allocation: u64,
    pub(crate) local_memory: usize,
    pub(crate) max_parameter_size: usize,
    /// From the least to the greatest.
    pub(crate) sub_group_sizes: &'static [usize],
    /// The one that a kernel gets unless it asks.
    pub(crate) sub_group_size: usize,
    /// The width of a work-item's vector registers in bytes, or zero if it has none.
    pub(crate) vector_bytes: u32,
    pub(crate) cache_size: Option<u64>,
    /// Its number in its vendor's driver, which is the same through every mechanism.
    pub(crate) ordinal: Option<usize>,
}
