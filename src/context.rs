//! A set of one platform's devices (SYCL 2020, 4.6.3).

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::device::Device;
use crate::info::Descriptor;
use crate::kernel::pointer::DevicePtr;
use crate::platform::Platform;
use crate::runtime::allocations::{self, ContextIdentity};
use crate::runtime::reporter::AsyncHandler;
use crate::value::error::{Error, Result, error};
use crate::value::properties::{Backend, UsmKind};

/// Some devices of one platform. Buffers and events work across contexts, so most programs never
/// name one.
///
/// ```
/// # use sycl::prelude::*;
/// let cpu = Device::select(cpu_selector)?;
/// let context = Context::new(&[cpu.clone()])?;
/// let queue = Queue::builder().context(&context).build()?;
/// assert_eq!((queue.device(), queue.context()), (&cpu, &context));
/// # sycl::Result::Ok(())
/// ```
#[derive(Clone)]
pub struct Context {
    /// Tells apart contexts of the same devices. A platform's default has zero.
    serial: u64,
    devices: Arc<[Device]>,
    pub(crate) handler: Option<AsyncHandler>,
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
        Ok(Self {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            devices: devices.into(),
            handler: None,
        })
    }

    /// As [`new`](Self::new), with an [`async_handler`](crate::QueueBuilder::async_handler) for those
    /// of its queues that have none of their own.
    pub fn with_async_handler(
        devices: &[Device],
        handler: impl Fn(Vec<Error>) + Send + Sync + 'static,
    ) -> Result<Self> {
        Ok(Self { handler: Some(Arc::new(handler)), ..Self::new(devices)? })
    }

    pub(crate) fn default_of(platform: &Platform) -> Self {
        Self { serial: 0, devices: platform.devices().into(), handler: None }
    }

    /// What tells it from every other.
    pub(crate) fn identity(&self) -> ContextIdentity {
        (self.serial, self.devices[0].0)
    }

    /// Refuses a device that is neither one of its own nor part of one.
    pub(crate) fn check_covers(&self, device: &Device, owner: &str) -> Result<()> {
        match self.devices.iter().any(|own| device.is_part_of(own)) {
            true => Ok(()),
            false => Err(error!(
                Invalid,
                "{} is not in the {owner}'s context; choose one of `context.devices()`", device.0
            )),
        }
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
    ///
    /// # Errors
    ///
    /// None: each of these queries has an answer.
    pub fn get_info<I: Descriptor<Self>>(&self) -> Result<I::Value> {
        I::query(self)
    }

    /// The kind of this context's [`Usm`](crate::Usm) allocation that `pointer` leads into, if any.
    pub fn pointer_type<T>(&self, pointer: DevicePtr<T>) -> Option<UsmKind> {
        allocations::home_of(pointer.as_ptr().addr(), self.identity()).map(|home| home.kind)
    }

    /// The device that such an allocation was made for. For a host allocation it is the context's first.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if there is no such allocation.
    pub fn pointer_device<T>(&self, pointer: DevicePtr<T>) -> Result<Device> {
        match allocations::home_of(pointer.as_ptr().addr(), self.identity()) {
            Some(home) if home.kind == UsmKind::Host => Ok(self.devices[0].clone()),
            Some(home) => Ok(Device(home.device)),
            None => Err(error!(
                Invalid,
                "{pointer:?} is in none of this context's USM allocations; check with `pointer_type`"
            )),
        }
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Context {}

impl Hash for Context {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("serial", &self.serial)
            .field("devices", &self.devices)
            .finish()
    }
}
