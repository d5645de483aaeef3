//! The queries that `get_info` answers, each a type that knows its answer's type.

use crate::argument::Sealed;
use crate::value::error::{Result, error};

/// A query about an `Object`.
pub trait Descriptor<Object>: Sealed {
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

        impl $(<const $dimensions: usize>)? super::Sealed for $name $(<$dimensions>)? {}

        impl $(<const $dimensions: usize>)? super::Descriptor<$type> for $name $(<$dimensions>)? {
            type Value = $value;

            fn query($object: &$type) -> super::Result<$value> {
                Option::from($answer).ok_or_else(|| super::unanswered(stringify!($name), $object))
            }
        }
    )*};
}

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
    descriptors! {
        context: crate::Context;
        /// The platform of its devices.
        Platform: crate::Platform = context.platform();
        /// Its devices.
        Devices: Vec<crate::Device> = context.devices().to_vec();
    }
}

/// Queries about a [`Device`](crate::Device).
pub mod device {
    use crate::value::axes::from_axes;
    use crate::{Aspect, Range};

    descriptors! {
        device: crate::Device;
        /// Its name.
        Name: String = device.0.properties.name.clone();
        /// Who made it.
        Vendor: String = device.0.properties.vendor.clone();
        /// Its maker's PCI id.
        VendorId: u32 = device.0.properties.vendor_id;
        /// The version of its driver.
        DriverVersion: String = device.0.properties.driver_version.clone();
        /// The kind of hardware.
        DeviceType: crate::DeviceType = device.0.properties.device_type;
        /// The platform that it belongs to.
        Platform: crate::Platform = device.platform();
        /// Every aspect that it has.
        Aspects: Vec<Aspect> = device.0.properties.aspects.clone();
        /// Its cores or multiprocessors.
        MaxComputeUnits: u32 = device.0.properties.compute_units;
        /// Its clock, in megahertz.
        MaxClockFrequency: u32 = device.0.properties.clock_megahertz;
        /// The width of its pointers, which is the host's.
        AddressBits: u32 = usize::BITS;
        /// The most dimensions that a range can have.
        MaxWorkItemDimensions: u32 = 3;
        /// The most work-items in a group.
        MaxWorkGroupSize: usize = device.0.properties.max_group_size;
        /// The largest extent of a group in each of `D` dimensions.
        MaxWorkItemSizes<D>: Range<D> = Range(from_axes(device.0.properties.max_group_extent));
        /// Its memory, in bytes.
        GlobalMemSize: u64 = device.0.properties.global_memory;
        /// The largest buffer that it can hold, in bytes.
        MaxMemAllocSize: u64 = device.0.properties.max_allocation;
        /// The local memory that one group can have, in bytes.
        LocalMemSize: u64 = device.0.properties.local_memory as u64;
        /// The room for a kernel's arguments, in bytes. An accessor takes up to 64.
        MaxParameterSize: usize = device.0.properties.max_parameter_size;
    }
}
