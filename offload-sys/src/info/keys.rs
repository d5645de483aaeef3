//! The table of info keys.

macro_rules! keys {
    ($(
        $(#[$module_doc:meta])*
        mod $module:ident($handle:ty, $id:ident, $get:ident, $size:ident) {
            $($(#[$doc:meta])* $key:ident: $value:ty = $constant:ident,)*
        }
    )*) => {$(
        $(#[$module_doc])*
        pub mod $module {
            use std::ffi::c_void;

            use crate::info::{Key, read::Query};
            use crate::raw;

            $(
                $(#[$doc])*
                #[derive(Clone, Copy, Debug)]
                pub struct $key;

                impl Key for $key {
                    type Handle = $handle;
                    type Value = $value;
                }

                impl Query<$handle> for $key {
                    #[inline]
                    unsafe fn get(
                        api: &raw::Api,
                        handle: $handle,
                        size: usize,
                        value: *mut c_void,
                    ) -> raw::ol_result_t {
                        // SAFETY: the caller meets this function's conditions.
                        unsafe { api.$get(handle, raw::$id::$constant, size, value) }
                    }

                    unsafe fn size(
                        api: &raw::Api,
                        handle: $handle,
                        size: *mut usize,
                    ) -> raw::ol_result_t {
                        // SAFETY: the caller meets this function's conditions.
                        unsafe { api.$size(handle, raw::$id::$constant, size) }
                    }
                }
            )*

            /// Each key's number, and the name and size of its type.
            #[cfg(test)]
            pub(super) const TABLE: &[(u32, &str, usize)] =
                &[$((raw::$id::$constant.0, stringify!($value), size_of::<$value>())),*];
        }
    )*};
}

keys! {
    /// Properties of a platform.
    mod platform(
        raw::ol_platform_handle_t, ol_platform_info_t, olGetPlatformInfo, olGetPlatformInfoSize
    ) {
        /// The plugin's name, such as `CUDA`.
        Name: String = OL_PLATFORM_INFO_NAME,
        /// The vendor's name; a placeholder in this release.
        VendorName: String = OL_PLATFORM_INFO_VENDOR_NAME,
        /// The version; always `v0.0.1`.
        Version: String = OL_PLATFORM_INFO_VERSION,
        /// The native API behind the platform.
        Backend: raw::ol_platform_backend_t = OL_PLATFORM_INFO_BACKEND,
    }

    /// Properties of a device.
    mod device(raw::ol_device_handle_t, ol_device_info_t, olGetDeviceInfo, olGetDeviceInfoSize) {
        /// `GPU`, or `HOST` for the pseudo-device that labels host memory.
        Type: raw::ol_device_type_t = OL_DEVICE_INFO_TYPE,
        /// The device's platform.
        Platform: raw::ol_platform_handle_t = OL_DEVICE_INFO_PLATFORM,
        /// The name; on AMDGPU, the target, such as `gfx942`.
        Name: String = OL_DEVICE_INFO_NAME,
        /// The name under which the device is sold.
        ProductName: String = OL_DEVICE_INFO_PRODUCT_NAME,
        /// An identifier unique to the device.
        Uid: String = OL_DEVICE_INFO_UID,
        /// The vendor's name.
        Vendor: String = OL_DEVICE_INFO_VENDOR,
        /// The version of the driver's API, such as CUDA's `12040`.
        DriverVersion: String = OL_DEVICE_INFO_DRIVER_VERSION,
        /// The most work-items in a group.
        MaxWorkGroupSize: u32 = OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE,
        /// The most work-items along each axis of a group.
        MaxWorkGroupSizePerDimension: raw::ol_dimensions_t =
            OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION,
        /// The most work-items in a launch; always `u32::MAX` on CUDA.
        MaxWorkSize: u32 = OL_DEVICE_INFO_MAX_WORK_SIZE,
        /// The limit along each axis of a launch: in groups on CUDA, in work-items elsewhere.
        MaxWorkSizePerDimension: raw::ol_dimensions_t = OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION,
        /// The vendor's PCI identifier.
        VendorId: u32 = OL_DEVICE_INFO_VENDOR_ID,
        /// The number of compute units; on Level Zero, of execution units.
        NumComputeUnits: u32 = OL_DEVICE_INFO_NUM_COMPUTE_UNITS,
        /// The highest clock rate, in MHz.
        MaxClockFrequency: u32 = OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY,
        /// The memory's clock rate, in MHz.
        MemoryClockRate: u32 = OL_DEVICE_INFO_MEMORY_CLOCK_RATE,
        /// The width of a device address.
        AddressBits: u32 = OL_DEVICE_INFO_ADDRESS_BITS,
        /// The largest allocation, in bytes; always the size of global memory.
        MaxMemAllocSize: u64 = OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE,
        /// The size of global memory, in bytes.
        GlobalMemSize: u64 = OL_DEVICE_INFO_GLOBAL_MEM_SIZE,
        /// A group's local memory, in bytes, without what a CUDA kernel can opt in to.
        WorkGroupLocalMemSize: u64 = OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE,
        /// What `f32` arithmetic supports, as bits of [`raw::ol_device_fp_capability_flag_t`].
        SingleFpConfig: raw::ol_device_fp_capability_flags_t = OL_DEVICE_INFO_SINGLE_FP_CONFIG,
        /// What `f64` arithmetic supports, as for [`SingleFpConfig`].
        DoubleFpConfig: raw::ol_device_fp_capability_flags_t = OL_DEVICE_INFO_DOUBLE_FP_CONFIG,
        /// What `f16` arithmetic supports; always nothing.
        HalfFpConfig: raw::ol_device_fp_capability_flags_t = OL_DEVICE_INFO_HALF_FP_CONFIG,
        /// The lanes in a native vector of `i8`.
        NativeVectorWidthChar: u32 = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR,
        /// The lanes in a native vector of `i16`.
        NativeVectorWidthShort: u32 = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT,
        /// The lanes in a native vector of `i32`.
        NativeVectorWidthInt: u32 = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT,
        /// The lanes in a native vector of `i64`.
        NativeVectorWidthLong: u32 = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG,
        /// The lanes in a native vector of `f32`.
        NativeVectorWidthFloat: u32 = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT,
        /// The lanes in a native vector of `f64`.
        NativeVectorWidthDouble: u32 = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE,
        /// The lanes in a native vector of `f16`; always 0.
        NativeVectorWidthHalf: u32 = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF,
    }

    /// Properties of a queue.
    mod queue(raw::ol_queue_handle_t, ol_queue_info_t, olGetQueueInfo, olGetQueueInfoSize) {
        /// The queue's device.
        Device: raw::ol_device_handle_t = OL_QUEUE_INFO_DEVICE,
        /// Whether everything submitted so far is known to have finished.
        Empty: bool = OL_QUEUE_INFO_EMPTY,
    }

    /// Properties of an event.
    mod event(raw::ol_event_handle_t, ol_event_info_t, olGetEventInfo, olGetEventInfoSize) {
        /// The queue on which the event was made.
        Queue: raw::ol_queue_handle_t = OL_EVENT_INFO_QUEUE,
        /// Whether the work before the event has finished. AMDGPU's answer is not reliable.
        IsComplete: bool = OL_EVENT_INFO_IS_COMPLETE,
    }

    /// Properties of an allocation, found by any address inside it.
    mod mem(*const c_void, ol_mem_info_t, olGetMemInfo, olGetMemInfoSize) {
        /// The device for which it was allocated.
        Device: raw::ol_device_handle_t = OL_MEM_INFO_DEVICE,
        /// Its first address.
        Base: *mut c_void = OL_MEM_INFO_BASE,
        /// Its size, in bytes.
        Size: usize = OL_MEM_INFO_SIZE,
        /// Whether it is host, device or managed memory.
        Type: raw::ol_alloc_type_t = OL_MEM_INFO_TYPE,
    }

    /// Properties of a program's symbol.
    mod symbol(raw::ol_symbol_handle_t, ol_symbol_info_t, olGetSymbolInfo, olGetSymbolInfoSize) {
        /// Whether it is a kernel or a global variable.
        Kind: raw::ol_symbol_kind_t = OL_SYMBOL_INFO_KIND,
        /// A global variable's address on the device.
        GlobalVariableAddress: *mut c_void = OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS,
        /// A global variable's size, in bytes.
        GlobalVariableSize: usize = OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE,
    }
}

#[cfg(test)]
mod tests;
