//! A set of one platform's devices (SYCL 2020, 4.6.3).

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::device::Device;
use crate::info::Descriptor;
use crate::platform::Platform;
use crate::value::error::{Result, error};
use crate::value::properties::Backend;

/// Some devices of one platform. Buffers and events work across contexts, so most programs never
/// name one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Context {
    /// Tells apart contexts of the same devices. A platform's default has zero.
    serial: u64,
    devices: Arc<[Device]>,
}

impl Context {
    /// A new context of `devices`.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if there are none, or they are of several platforms.
    pub fn new(devices: &[Device]) -> Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let [first, ..] = devices else {
            return Err(error!(Invalid, "a context needs at least one device, and was given none"));
        };
        if let Some(other) = devices.iter().find(|device| device.platform() != first.platform()) {
            return Err(error!(
                Invalid,
                "{} and {} are of different platforms; give each a context of its own",
                first.0,
                other.0
            ));
        }
        Ok(Self { serial: SERIAL.fetch_add(1, Ordering::Relaxed), devices: devices.into() })
    }

    pub(crate) fn default_of(platform: &Platform) -> Self {
        Self { serial: 0, devices: platform.devices().into() }
    }

    /// Its devices, of which there is at least one.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// The platform of its devices.
    pub fn platform(&self) -> Platform {
        self.devices[0].platform()
    }

    /// What its devices are.
    pub fn backend(&self) -> Backend {
        self.platform().backend()
    }

    /// Answers a query from [`info::context`](crate::info::context).
    pub fn get_info<I: Descriptor<Self>>(&self) -> Result<I::Value> {
        I::query(self)
    }
}
