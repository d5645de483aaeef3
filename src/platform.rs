//! The devices of one driver (SYCL 2020, 4.6.2).

use std::fmt;

use crate::context::Context;
use crate::device::Device;
use crate::info::Descriptor;
use crate::runtime::discovery::{self, PlatformRecord};
use crate::value::error::Result;
use crate::value::properties::{Aspect, Backend, Mechanism, Skipped};

/// A group of devices that one driver offers.
///
/// ```
/// use sycl::prelude::*;
///
/// for platform in Platform::all()? {
///     println!("{}: {} devices", platform.backend(), platform.devices().len());
/// }
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Platform(pub(crate) &'static PlatformRecord);

impl Platform {
    /// Every platform that has a usable device, grouped by backend. Discovery runs once, so the list
    /// never changes.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if `SYCL_DEVICE_SELECTOR` or `SYCL_MECHANISM` is
    /// malformed. A missing or faulty driver is no error: see [`skipped`](Self::skipped).
    pub fn all() -> Result<Vec<Self>> {
        Ok(discovery::system()?.platforms.iter().copied().map(Self).collect())
    }

    /// The devices and drivers that discovery left out, and why.
    ///
    /// # Errors
    ///
    /// As for [`all`](Self::all).
    pub fn skipped() -> Result<&'static [Skipped]> {
        Ok(&discovery::system()?.skipped)
    }

    /// What its devices are.
    pub fn backend(&self) -> Backend {
        self.0.properties.backend
    }

    /// How its devices are reached.
    pub fn mechanism(&self) -> Mechanism {
        self.0.properties.mechanism
    }

    /// Its devices, of which there is at least one.
    pub fn devices(&self) -> Vec<Device> {
        self.0.devices().map(Device).collect()
    }

    /// Whether all its devices have `aspect`.
    pub fn has(&self, aspect: Aspect) -> bool {
        self.devices().iter().all(|device| device.has(aspect))
    }

    /// The context of all its devices, which queues use unless they are given another.
    pub fn default_context(&self) -> Context {
        Context::default_of(self)
    }

    /// Answers a query from [`info::platform`](crate::info::platform).
    ///
    /// # Errors
    ///
    /// [`Errc::FeatureNotSupported`](crate::Errc::FeatureNotSupported) if the driver does not say.
    pub fn get_info<I: Descriptor<Self>>(&self) -> Result<I::Value> {
        I::query(self)
    }
}

impl fmt::Debug for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Platform")
            .field("backend", &self.backend())
            .field("name", &self.0.properties.name)
            .finish()
    }
}
