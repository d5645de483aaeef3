//! A kernel without its arguments (SYCL 2020, 4.11.5 and 4.11.13).

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::context::Context;
use crate::device::Device;
use crate::info::Descriptor as Query;
use crate::kernel::entry::Descriptor;
use crate::launchable::Kernel;
use crate::runtime::program;
use crate::value::error::{Result, error};
use crate::value::properties::Backend;

/// Names a kernel, together with its type arguments and the types of its accessors.
///
/// ```
/// # use sycl::prelude::*;
/// #[sycl::kernel]
/// fn double(_: Item, x: &mut i32) {
///     *x *= 2;
/// }
///
/// let (a, b) = (Buffer::from([1, 2]), Buffer::from([3]));
/// let id = KernelId::of(&double(a.each_mut()));
/// assert_eq!(id, KernelId::of(&double(b.each_mut())));
/// assert_eq!(id.name(), "double");
/// ```
#[derive(Clone, Copy)]
pub struct KernelId(pub(crate) Descriptor);

impl KernelId {
    /// The id of `kernel`. The values of its arguments do not matter.
    pub fn of(kernel: &impl Kernel) -> Self {
        Self(kernel.__descriptor())
    }

    /// The function's name, or the closure's position.
    pub fn name(&self) -> &'static str {
        self.0.attributes.source.name
    }

    /// Whether the program has an image of it for `device`, and the device meets its options.
    pub fn is_compatible(&self, device: &Device) -> bool {
        program::is_compatible(device.0, &self.0)
    }
}

impl PartialEq for KernelId {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Eq for KernelId {}

impl Hash for KernelId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key.hash(state);
    }
}

impl fmt::Debug for KernelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KernelId({})", self.name())
    }
}

/// A kernel of an executable [`KernelBundle`](crate::KernelBundle), for queries: SYCL's `kernel`.
///
/// [`KernelBundle`](crate::KernelBundle) has an example.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DeviceKernel {
    pub(crate) id: KernelId,
    pub(crate) context: Context,
}

/// What the queries of [`info::kernel_device_specific`](crate::info::kernel_device_specific) are about.
#[derive(Debug)]
pub struct KernelOnDevice {
    pub(crate) id: KernelId,
    pub(crate) device: Device,
}

impl DeviceKernel {
    /// Which kernel it is.
    pub fn id(&self) -> KernelId {
        self.id
    }

    /// The context of its bundle.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The backend of that context.
    pub fn backend(&self) -> Backend {
        self.context.backend()
    }

    /// Answers a query from [`info::kernel_device_specific`](crate::info::kernel_device_specific).
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if `device` is not in the context, or cannot run the
    /// kernel.
    pub fn get_info<I: Query<KernelOnDevice>>(&self, device: &Device) -> Result<I::Value> {
        self.context.check_covers(device, "kernel")?;
        if !self.id.is_compatible(device) {
            return Err(error!(
                Invalid,
                "kernel `{}` cannot run on {}; ask only where `KernelId::is_compatible`",
                self.id.name(),
                device.0
            ));
        }
        I::query(&KernelOnDevice { id: self.id, device: device.clone() })
    }
}
