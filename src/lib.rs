//! A SYCL 2020-style runtime: write a kernel in ordinary, safe Rust, and run it on a CPU or GPU.
//!
//! ```
//! use sycl::prelude::*;
//!
//! fn main() -> sycl::Result<()> {
//!     let queue = Queue::new()?; // the best device here; the CPU is always there
//!     let x = Buffer::from(vec![1.0f32; 1024]);
//!     let y = Buffer::from(vec![2.0f32; 1024]);
//!     let a = 3.0f32;
//!     queue.parallel_for(x.range(), kernel!([a, x = x.read(), y = y.each_mut()] |i: Item| *y += a * x[i]))?;
//!
//!     assert_eq!(y.host_read()?[0], 5.0); // waits for the kernel and brings the data back
//!     Ok(())
//! }
//! ```
//!
//! A [`Queue`] runs commands on a [`Device`]. A kernel is a [`kernel!`](prelude::kernel) closure or a
//! [`#[sycl::kernel]`](macro@kernel) function; [`KernelArg`] lists what it can be given. Data lives in
//! [`Buffer`]s, and a launch's [accessors](accessor) decide what it waits for and what is moved.
//!
//! | For | See |
//! |---|---|
//! | Memory with a fixed address, or a group's own | [`Usm`], [`Local`], [`Tile`] |
//! | Combining work-items' values | [`reduction()`], the [`group`] algorithms, [`AtomicRef`] |
//! | Ready-made sums, scans, sorts and the like | [`algorithms`] |
//! | Vectors, built-ins and text in a kernel | [`Vector`], [`Marray`], [`math`], [`println!`] |
//! | Host code and native libraries among the commands | [`Queue::host_task`], [`interop`] |
//! | Explicit order, profiling and error handlers | [`Handler`], [`Event`], [`QueueBuilder`] |
//! | Preparing and querying kernels | [`KernelBundle`], [`SpecializationId`], [`Device::cpu_code`] |
//! | Khronos's extensions | [`khr`] |
//!
//! The repository's `docs/from-sycl.md` sets each C++ construct beside its Rust form.
//!
//! The Cargo features `half`, `glam`, `num-complex` and `nalgebra` make those crates' types
//! [`DeviceCopy`], and most of them [`Pod`]. `bytemuck` adds `Bits<T>`, which does so for any
//! `bytemuck::Pod` type that it wraps. `ndarray` converts its arrays to and from buffers.
//!
//! The versions are `half` 2, `glam` 0.34, `num-complex` 0.4, `nalgebra` 0.35, `bytemuck` 1 and
//! `ndarray` 0.17. Each feature will keep its version of the crate.
//!
//! Whatever these pages hide, or whose name starts with `__`, serves the macros and may change.

pub mod accessor;
pub mod algorithms;
pub mod info;
pub mod interop;
pub mod khr;

mod argument;
mod backend;
mod buffer;
mod context;
mod cpu_code;
mod data;
mod device;
mod device_fn;
mod event;
mod handler;
mod host_access;
mod host_task;
mod kernel;
mod kernel_bundle;
mod kernel_id;
mod launchable;
mod local;
#[cfg(feature = "ndarray")]
mod ndarray_interop;
mod platform;
mod queue;
mod queue_builder;
mod recording;
mod reduction;
mod runtime;
mod selector;
mod specialization;
mod usm;
mod usual;
mod value;
mod window;

pub use sycl_macros::{DeviceCopy, KernelArgs, Pod, device_fn, kernel, kernels};

pub use self::argument::KernelArg;
pub use self::buffer::Buffer;
pub use self::context::Context;
pub use self::cpu_code::CpuCode;
#[cfg(feature = "bytemuck")]
pub use self::data::Bits;
pub use self::data::{DeviceCopy, Opaque, Pod};
pub use self::device::{Device, Partition};
pub use self::device_fn::DeviceFn;
pub use self::event::{Event, EventFuture, EventStatus};
pub use self::handler::{Handler, IntoResult};
pub use self::host_access::{HostRead, HostWrite};
pub use self::host_task::HostArg;
pub use self::kernel::atomic::{AtomicElement, AtomicInteger, AtomicRef};
pub use self::kernel::group;
#[doc(no_inline)]
pub use self::kernel::group::{Group, SubGroup};
pub use self::kernel::item::{Item, NdItem};
pub use self::kernel::math;
pub use self::kernel::operator::{
    BitAnd, BitOr, BitXor, Identity, LogicalAnd, LogicalOr, Maximum, Minimum, Multiplies, Operator,
    Plus,
};
pub use self::kernel::ordering::{MemoryOrder, MemoryScope, atomic_fence};
pub use self::kernel::pointer::DevicePtr;
pub use self::kernel::random;
pub use self::kernel::reducer::Reducer;
pub use self::kernel::shared::Shared;
pub use self::kernel::tile::Tile;
pub use self::kernel::vector;
#[doc(no_inline)]
pub use self::kernel::vector::aliases::*;
pub use self::kernel::vector::{Marray, RoundingMode, Vector};
pub use self::kernel::view::{View, ViewMut};
pub use self::kernel_bundle::{KernelBundle, bundle_state};
pub use self::kernel_id::{DeviceKernel, KernelId};
pub use self::launchable::{Kernel, SingleTask};
pub use self::local::Local;
pub use self::platform::Platform;
pub use self::queue::Queue;
pub use self::queue_builder::QueueBuilder;
pub use self::recording::{Recorder, Recording};
pub use self::reduction::{ArrayReduction, DeviceOperator, Reduction, array_reduction, reduction};
pub use self::selector::{
    accelerator_selector, aspect_selector, cpu_selector, default_selector, gpu_selector,
    local_rank_selector,
};
pub use self::specialization::SpecializationId;
pub use self::usm::Usm;
pub use self::value::bounds::Bounds;
pub use self::value::error::{Errc, Error, KernelPanic};
pub use self::value::properties::{
    Advice, Aspect, Backend, DeviceType, FpConfig, Mechanism, Skipped, UsmKind,
};
pub use self::value::range::{Id, NdRange, Range, Region};
pub use self::window::Window;

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What most programs need. The attribute is written `#[sycl::kernel]`, as it would clash with
/// [`kernel!`](prelude::kernel).
pub mod prelude {
    #[doc(inline)]
    pub use sycl_macros::kernel_closure as kernel;

    #[doc(no_inline)]
    pub use crate::{
        Advice, BitAnd, BitOr, BitXor, DevicePtr, Identity, KernelBundle, KernelId, LogicalAnd,
        LogicalOr, Maximum, MemoryScope, Minimum, Multiplies, Operator, Plus, Reducer,
        SpecializationId, Usm, UsmKind, array_reduction, atomic_fence, group::*, reduction,
    };
    #[doc(no_inline)]
    pub use crate::{
        Aspect, Backend, Buffer, Context, Device, DeviceCopy, DeviceFn, Errc, Error, Event,
        Handler, Id, Item, Kernel, KernelArg, KernelArgs, Local, MemoryOrder, NdItem, NdRange,
        Platform, Pod, Queue, Range, Recorder, Recording, Shared, Tile, View, ViewMut, Window,
        accelerator_selector, aspect_selector, cpu_selector, default_selector, device_fn,
        gpu_selector, info, local_rank_selector,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/from-sycl.md")]
struct FromSycl;

#[cfg(doctest)]
#[doc = include_str!("../docs/from-cuda-and-rayon.md")]
struct FromCudaAndRayon;

/// What the macros expand to. None of it is API.
#[doc(hidden)]
pub mod __private {
    pub use crate::argument::Sealed;
    pub use crate::backend::HostCode;
    pub use crate::data::{layout_of, shape_of};
    pub use crate::device_fn::{closure_parts, hold};
    pub use crate::kernel::abi::Term;
    pub use crate::kernel::entry::{Arithmetic, Attributes, Source, mix};
    pub use crate::kernel::print::print;
    pub use crate::kernel::reducer::Step;
    pub use crate::kernel::vector::swizzle::parse_swizzle;
    pub use crate::kernel::word::Form;
    pub use crate::kernel::work_item::WorkItem;
    pub use crate::launchable::{Launchable, Listed, ListedArgument, Named};
    pub use crate::local::local_tile;
    pub use crate::runtime::binder::Binder;
    pub use crate::runtime::images::{CrateImages, HostImage, Image, Tuned};
    pub use crate::usual::{Parameter, Unusual, Usual, UsualAccessor, instantiate};
}
