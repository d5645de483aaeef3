//! Something that runs kernels (SYCL 2020, 4.6.4).

use std::fmt;

use crate::info::Descriptor;
use crate::launchable::Kernel;
use crate::platform::Platform;
use crate::runtime::binder::Binder;
use crate::runtime::discovery::{self, DeviceRecord};
use crate::runtime::program;
use crate::value::error::{Result, error};
use crate::value::properties::{Aspect, Backend};

/// A CPU or GPU.
///
/// ```
/// use sycl::prelude::*;
///
/// let device = Device::select(aspect_selector(&[Aspect::Fp64], &[]))?;
/// assert!(device.get_info::<info::device::MaxWorkGroupSize>()? >= 1);
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Device(pub(crate) &'static DeviceRecord);

impl Device {
    /// Every usable device, in the order of [`Platform::all`].
    ///
    /// # Errors
    ///
    /// As for [`Platform::all`].
    pub fn all() -> Result<Vec<Self>> {
        Ok(Platform::all()?.iter().flat_map(Platform::devices).collect())
    }

    /// The device that `selector` scores highest, the first of equals. A negative score rules a
    /// device out.
    ///
    /// # Errors
    ///
    /// [`Errc::Runtime`](crate::Errc::Runtime) if none is left, saying which were skipped and why;
    /// otherwise as for [`Platform::all`].
    pub fn select(mut selector: impl FnMut(&Self) -> i32) -> Result<Self> {
        let scored = Self::all()?.into_iter().map(|device| (selector(&device), device));
        match scored.filter(|(score, _)| *score >= 0).min_by_key(|(score, _)| -score) {
            Some((_, device)) => Ok(device),
            None => {
                Err(error!(Runtime, "no device matches the selector; {}", discovery::system()?))
            }
        }
    }

    /// The platform that it belongs to.
    pub fn platform(&self) -> Platform {
        Platform(self.0.platform)
    }

    /// What it is.
    pub fn backend(&self) -> Backend {
        self.platform().backend()
    }

    /// Its number within its backend, as `SYCL_DEVICE_SELECTOR` counts them.
    pub fn index(&self) -> usize {
        self.0.index
    }

    /// Whether it has `aspect`.
    pub fn has(&self, aspect: Aspect) -> bool {
        self.0.properties.aspects.contains(&aspect)
    }

    /// Whether it is a CPU.
    pub fn is_cpu(&self) -> bool {
        self.has(Aspect::Cpu)
    }

    /// Whether it is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.has(Aspect::Gpu)
    }

    /// Whether it is an accelerator.
    pub fn is_accelerator(&self) -> bool {
        self.has(Aspect::Accelerator)
    }

    /// Answers a query from [`info::device`](crate::info::device).
    ///
    /// # Errors
    ///
    /// [`Errc::FeatureNotSupported`](crate::Errc::FeatureNotSupported) if the driver does not say.
    pub fn get_info<I: Descriptor<Self>>(&self) -> Result<I::Value> {
        I::query(self)
    }

    /// The largest work-group to use for `kernel` here, given its registers and its arguments' local
    /// memory. For a kernel with a required size, it is that size.
    ///
    /// On a GPU it is the largest that keeps the device fullest; a larger one may still launch.
    ///
    /// # Errors
    ///
    /// [`Errc::KernelNotSupported`](crate::Errc::KernelNotSupported) if the kernel cannot run here,
    /// and [`Errc::MemoryAllocation`](crate::Errc::MemoryAllocation) if its local memory does not fit.
    pub fn max_work_group_size(&self, kernel: &impl Kernel) -> Result<usize> {
        let mut binder = Binder::measuring();
        kernel.pack(&mut binder);
        program::max_group_size(self.0, &kernel.descriptor(), binder.local_bytes())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.0)
    }
}
