//! The queries that `get_info` answers, each a type that knows its answer's type.
//!
//! ```
//! # use sycl::prelude::*;
//! let cpu = Device::select(cpu_selector)?;
//! let name: String = cpu.get_info::<info::device::Name>()?;
//! let units: u32 = cpu.get_info::<info::device::MaxComputeUnits>()?;
//! assert!(!name.is_empty() && units >= 1);
//! # sycl::Result::Ok(())
//! ```

use crate::value::closed::Closed;
use crate::value::error::{Result, error};

/// A query about an `Object`.
pub trait Descriptor<Object>: Closed {
    /// The type of the answer.
    type Value;

    #[doc(hidden)]
    fn query(object: &Object) -> Result<Self::Value>;
}

macro_rules! descriptors {
    ($object:ident: $type:ty; $(
        $(#[$doc:meta])* $name:ident $(<$dimensions:ident>)?: $value:ty = $answer:expr;
    )*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name $(<const $dimensions: usize>)? {}

        impl $(<const $dimensions: usize>)? super::Closed for $name $(<$dimensions>)? {}

        impl $(<const $dimensions: usize>)? super::Descriptor<$type> for $name $(<$dimensions>)? {
            type Value = $value;

            fn query($object: &$type) -> super::Result<$value> {
                Option::from($answer).ok_or_else(|| super::unanswered(stringify!($name), $object))
            }
        }
    )*};
}

pub mod device;

fn unanswered(query: &str, object: &dyn std::fmt::Debug) -> crate::Error {
    error!(FeatureNotSupported, "the driver of {object:?} does not answer the query `{query}`")
}

/// Queries about a [`Platform`](crate::Platform).
pub mod platform {
    descriptors! {
        platform: crate::Platform;
        /// Its name.
        Name: String = platform.0.properties.name.clone();
        /// Who made its driver.
        Vendor: String = platform.0.properties.vendor.clone();
        /// Its version.
        Version: String = platform.0.properties.version.clone();
    }
}

/// Queries about a [`Context`](crate::Context).
pub mod context {
    use super::device::{ORDERS, scopes};
    use crate::{MemoryOrder, MemoryScope};

    descriptors! {
        context: crate::Context;
        /// The platform of its devices.
        Platform: crate::Platform = context.platform();
        /// Its devices.
        Devices: Vec<crate::Device> = context.devices().to_vec();
        /// The orders that all its devices' atomic operations have.
        AtomicMemoryOrderCapabilities: Vec<MemoryOrder> = ORDERS.to_vec();
        /// The scopes that all its devices' atomic operations have.
        AtomicMemoryScopeCapabilities: Vec<MemoryScope> = scopes(context.devices());
        /// The orders that all its devices' fences have.
        AtomicFenceOrderCapabilities: Vec<MemoryOrder> = ORDERS.to_vec();
        /// The scopes that all its devices' fences have.
        AtomicFenceScopeCapabilities: Vec<MemoryScope> = scopes(context.devices());
    }
}

/// Queries about a [`Queue`](crate::Queue).
pub mod queue {
    descriptors! {
        queue: crate::Queue;
        /// The context that it belongs to.
        Context: crate::Context = queue.context().clone();
        /// The device that runs its commands.
        Device: crate::Device = queue.device().clone();
    }
}

/// Queries about an [`Event`](crate::Event).
pub mod event {
    descriptors! {
        event: crate::Event;
        /// How far its command has come.
        CommandExecutionStatus: crate::EventStatus = event.status();
    }
}

/// Queries for [`Event::get_profiling_info`](crate::Event::get_profiling_info). Each is in
/// nanoseconds, on one clock for all devices.
pub mod event_profiling {
    descriptors! {
        profile: crate::event::Profile;
        /// When the command was submitted.
        CommandSubmit: u64 = profile.submitted;
        /// When it started, after its dependencies and transfers.
        CommandStart: u64 = profile.times()?[0];
        /// When it ended.
        CommandEnd: u64 = profile.times()?[1];
    }
}

/// Queries about a [`DeviceKernel`](crate::DeviceKernel) on one device.
pub mod kernel_device_specific {
    use crate::Range;
    use crate::kernel_id::KernelOnDevice;
    use crate::runtime::program;
    use crate::value::axes::as_written;

    impl KernelOnDevice {
        fn group_size(&self) -> crate::Result<usize> {
            program::max_group_size(self.device.0, &self.id.0, 0)
        }

        fn sub_group_size(&self) -> usize {
            program::sub_group_size(self.device.0, &self.id.0)
        }

        fn required_size(&self) -> Range<3> {
            let mut range = [0; 3];
            if let Some(size) = self.id.0.attributes.required_size {
                range = [1; 3];
                range[..self.id.0.dimensions]
                    .copy_from_slice(&as_written(size, self.id.0.dimensions));
            }
            Range(range)
        }
    }

    descriptors! {
        kernel: KernelOnDevice;
        /// As [`Device::max_work_group_size`](crate::Device::max_work_group_size), for a launch without
        /// local memory.
        WorkGroupSize: usize = kernel.group_size()?;
        /// Its `reqd_work_group_size` as written, with ones after it; or zeros if it has none.
        CompileWorkGroupSize: Range<3> = kernel.required_size();
        /// What a group's size is best a multiple of.
        PreferredWorkGroupSizeMultiple: usize = kernel.sub_group_size().min(kernel.group_size()?);
        /// The size of a full sub-group.
        MaxSubGroupSize: u32 = kernel.sub_group_size() as u32;
        /// Its `reqd_sub_group_size`, or zero if it has none.
        CompileSubGroupSize: u32 = kernel.id.0.attributes.sub_group_size.unwrap_or(0) as u32;
        /// The sub-groups in a group of [`WorkGroupSize`].
        MaxNumSubGroups: u32 = kernel.group_size()?.div_ceil(kernel.sub_group_size()) as u32;
    }
}
