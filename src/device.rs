//! Something that runs kernels (SYCL 2020, 4.6.4).

use std::fmt;

use crate::backend::ArgumentBlock;
use crate::info::Descriptor;
use crate::interop::NativeDevice;
use crate::kernel::work_item::Header;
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

/// How to divide a device into sub-devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Partition<'a> {
    /// As many as there is room for, each of this many compute units.
    Equally(u32),
    /// One for each of these numbers of compute units.
    ByCounts(&'a [u32]),
}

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

    /// Its number within its backend, as `SYCL_DEVICE_SELECTOR` counts them. A sub-device has its
    /// parent's.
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

    /// Its backend's own handles for it, such as a [`CudaDevice`](crate::interop::CudaDevice).
    ///
    /// # Errors
    ///
    /// [`Errc::BackendMismatch`](crate::Errc::BackendMismatch) if `N` is another backend's.
    pub fn native<N: NativeDevice>(&self) -> Result<N> {
        N::of(self)
    }

    /// Divides the CPU's cores among sub-devices, which run their queues' commands on threads of
    /// their own. They share the host's memory, and can be divided again.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// let cores = Device::select(cpu_selector)?.create_sub_devices(sycl::Partition::Equally(1))?;
    /// assert_eq!(cores[0].get_info::<info::device::MaxComputeUnits>()?, 1);
    /// # sycl::Result::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Errc::FeatureNotSupported`](crate::Errc::FeatureNotSupported) for any other device.
    /// [`Errc::Invalid`](crate::Errc::Invalid) if a count is zero, or they come to more than it has.
    pub fn create_sub_devices(&self, partition: Partition<'_>) -> Result<Vec<Self>> {
        let undividable = || {
            error!(FeatureNotSupported, "{} cannot be divided; use several queues on it", self.0)
        };
        let units =
            Some(self.max_sub_devices()).filter(|&units| units > 0).ok_or_else(undividable)?;
        let counts = match partition {
            Partition::Equally(each) => vec![each; units.checked_div(each).unwrap_or(0) as usize],
            Partition::ByCounts(counts) => counts.to_vec(),
        };
        let total: u64 = counts.iter().copied().map(u64::from).sum();
        if counts.contains(&0) || !(1..=units.into()).contains(&total) {
            return Err(error!(
                Invalid,
                "{} cannot be divided as {partition:?}; give each sub-device at least 1 of its \
                 {units} compute units",
                self.0
            ));
        }
        let mut end = 0;
        let next = |count: u32| {
            end += count as usize;
            self.0.part(end - count as usize..end).map(Self).ok_or_else(undividable)
        };
        counts.into_iter().map(next).collect()
    }

    pub(crate) fn max_sub_devices(&self) -> u32 {
        self.0
            .properties
            .compute_units
            .filter(|_| self.backend() == Backend::NativeCpu)
            .unwrap_or(0)
    }

    pub(crate) fn parent(&self) -> Option<Self> {
        self.0.parent.as_ref().map(|&(parent, _)| Self(parent))
    }

    /// Whether it is `whole`, or was divided from it.
    pub(crate) fn is_part_of(&self, whole: &Self) -> bool {
        std::iter::successors(Some(self.clone()), Self::parent).any(|ancestor| ancestor == *whole)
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
        kernel.__pack(&mut binder, &mut ArgumentBlock::new(Header::EMPTY));
        program::max_group_size(self.0, &kernel.__descriptor(), binder.local_bytes())
    }
}

/// Its name, with its backend and number as a selector would give them: `NVIDIA H100 (cuda:0)`.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_string())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.0)
    }
}
