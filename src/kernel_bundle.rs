//! Sets of kernels that are prepared before their first launch (SYCL 2020, 4.11).

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use self::bundle_state::{Executable, Input, Object};
use crate::context::Context;
use crate::data::DeviceCopy;
use crate::device::Device;
use crate::kernel_id::{DeviceKernel, KernelId};
use crate::runtime::program;
use crate::runtime::specializations::Specializations;
use crate::specialization::SpecializationId;
use crate::value::error::{Result, error};
use crate::value::properties::Backend;

/// The states of a [`KernelBundle`].
pub mod bundle_state {
    /// It takes values for specialization constants.
    #[derive(Debug)]
    pub enum Input {}

    /// It can be linked with others.
    #[derive(Debug)]
    pub enum Object {}

    /// The drivers have compiled it, and a command group can use it.
    #[derive(Debug)]
    pub enum Executable {}
}

/// Some kernels for some devices of a context, with values for their specialization constants.
///
/// A driver compiles a kernel at its first launch. Making an executable bundle has that done at once,
/// for every queue.
///
/// ```
/// use sycl::prelude::*;
///
/// let (queue, data) = (Queue::new()?, Buffer::from([1, 2]));
/// let double = kernel!([x = data.each_mut()] |_: Item| *x *= 2);
/// let (id, device) = (KernelId::of(&double), queue.device().clone());
/// let bundle = KernelBundle::executable(queue.context(), &[device.clone()], &[id])?;
/// assert!(bundle.kernel(id)?.get_info::<info::kernel_device_specific::WorkGroupSize>(&device)? >= 1);
/// # sycl::Result::Ok(())
/// ```
pub struct KernelBundle<State = Executable>(pub(crate) Arc<Contents>, PhantomData<State>);

#[derive(Clone)]
pub(crate) struct Contents {
    pub(crate) context: Context,
    pub(crate) devices: Vec<Device>,
    pub(crate) kernels: Vec<KernelId>,
    pub(crate) values: Specializations,
}

fn distinct<T: Clone + PartialEq>(items: &[T]) -> Vec<T> {
    let is_first = |(at, item): &(usize, &T)| !items[..*at].contains(item);
    items.iter().enumerate().filter(is_first).map(|(_, item)| item.clone()).collect()
}

impl Contents {
    fn new(context: &Context, devices: &[Device], kernels: &[KernelId]) -> Result<Self> {
        if devices.is_empty() {
            return Err(error!(Invalid, "a kernel bundle needs at least one device, and has none"));
        }
        devices.iter().try_for_each(|device| context.check_covers(device, "bundle"))?;
        let contents = Self {
            context: context.clone(),
            devices: distinct(devices),
            kernels: distinct(kernels),
            values: Specializations::default(),
        };
        match kernels
            .iter()
            .find(|kernel| !devices.iter().any(|device| kernel.is_compatible(device)))
        {
            Some(misfit) => {
                let why = program::find(devices[0].0, &misfit.0).err().map(|why| why.to_string());
                Err(error!(
                    Invalid,
                    "none of the bundle's devices can run a kernel: {}",
                    why.unwrap_or_default()
                ))
            }
            None => Ok(contents),
        }
    }

    /// The same for only `devices`, without the kernels that suit none of them.
    fn for_devices(&self, devices: &[Device]) -> Result<Self> {
        if let Some(stranger) = devices.iter().find(|device| !self.devices.contains(device)) {
            return Err(error!(
                Invalid,
                "{} is not one of the bundle's devices; choose among `bundle.devices()`",
                stranger.0
            ));
        }
        let mut kernels = self.kernels.clone();
        kernels.retain(|kernel| devices.iter().any(|device| kernel.is_compatible(device)));
        Ok(Self { values: self.values.clone(), ..Self::new(&self.context, devices, &kernels)? })
    }

    /// All of `parts`, which are for the same devices. Of two values for a constant, the first stays.
    fn union(parts: &[Self]) -> Result<Self> {
        let [first, rest @ ..] = parts else {
            return Err(error!(
                Invalid,
                "there are no kernel bundles to combine; give at least one"
            ));
        };
        let mut whole = first.clone();
        for part in rest {
            if part.context != whole.context {
                return Err(error!(
                    Invalid,
                    "kernel bundles of different contexts cannot be combined; make them in one"
                ));
            }
            let is_common = |device: &Device| whole.devices.contains(device);
            if part.devices.len() != whole.devices.len() || !part.devices.iter().all(is_common) {
                return Err(error!(
                    Invalid,
                    "kernel bundles for {:?} and for {:?} cannot be joined; make them for the same devices",
                    whole.devices,
                    part.devices
                ));
            }
            whole.kernels.extend(&part.kernels);
            whole.values.add_missing(&part.values);
        }
        Ok(Self { kernels: distinct(&whole.kernels), ..whole })
    }

    fn load(self) -> Result<KernelBundle> {
        for device in &self.devices {
            for kernel in self.kernels.iter().filter(|kernel| kernel.is_compatible(device)) {
                program::find(device.0, &kernel.0)?.load()?;
            }
        }
        Ok(self.into_bundle())
    }

    fn into_bundle<State>(self) -> KernelBundle<State> {
        KernelBundle(Arc::new(self), PhantomData)
    }
}

impl KernelBundle<Input> {
    /// A bundle of `kernels` that takes values for specialization constants.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if there are no `devices`, one is not in `context`, or
    /// a kernel can run on none of them.
    pub fn input(context: &Context, devices: &[Device], kernels: &[KernelId]) -> Result<Self> {
        Ok(Contents::new(context, devices, kernels)?.into_bundle())
    }

    /// Sets a constant for launches that use what is built from this bundle. Clones are not affected.
    pub fn set_specialization_constant<T: DeviceCopy>(
        &mut self,
        id: &'static SpecializationId<T>,
        value: T,
    ) {
        Arc::make_mut(&mut self.0).values.set(id.key(), value);
    }

    /// The bundle for some of its `devices`, ready to link.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if there are none, or one is not the bundle's.
    pub fn compile(&self, devices: &[Device]) -> Result<KernelBundle<Object>> {
        Ok(self.0.for_devices(devices)?.into_bundle())
    }

    /// Compiles and links.
    ///
    /// # Errors
    ///
    /// As for [`compile`](Self::compile) and [`link`](KernelBundle::link).
    pub fn build(&self, devices: &[Device]) -> Result<KernelBundle> {
        self.0.for_devices(devices)?.load()
    }
}

impl KernelBundle {
    /// Has the drivers compile `kernels` for `devices` now.
    ///
    /// # Errors
    ///
    /// As for [`input`](KernelBundle::input), and [`Errc::Build`](crate::Errc::Build) if a driver
    /// refuses an image.
    pub fn executable(context: &Context, devices: &[Device], kernels: &[KernelId]) -> Result<Self> {
        Contents::new(context, devices, kernels)?.load()
    }

    /// One executable bundle of all that `objects` hold, for `devices`.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if there are no objects or no devices, the contexts
    /// differ, or an object lacks a device. [`Errc::Build`](crate::Errc::Build) if a driver refuses an
    /// image.
    pub fn link(objects: &[KernelBundle<Object>], devices: &[Device]) -> Result<Self> {
        let parts = objects.iter().map(|object| object.0.for_devices(devices));
        Contents::union(&parts.collect::<Result<Vec<_>>>()?)?.load()
    }

    /// One of its kernels, for queries.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if the bundle lacks it.
    pub fn kernel(&self, id: KernelId) -> Result<DeviceKernel> {
        match self.has_kernel(id) {
            true => Ok(DeviceKernel { id, context: self.0.context.clone() }),
            false => Err(error!(
                Invalid,
                "the bundle has {:?}, and not kernel `{}`; list it when you make the bundle",
                self.0.kernels,
                id.name()
            )),
        }
    }
}

impl<State> KernelBundle<State> {
    /// One bundle of all that `bundles` hold. If several set a constant, the first one's value stays.
    ///
    /// # Errors
    ///
    /// [`Errc::Invalid`](crate::Errc::Invalid) if there are none, or their contexts or devices differ.
    pub fn join(bundles: &[Self]) -> Result<Self> {
        let parts: Vec<_> = bundles.iter().map(|bundle| Contents::clone(&bundle.0)).collect();
        Ok(Contents::union(&parts)?.into_bundle())
    }

    /// The context that it belongs to.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The backend of that context.
    pub fn backend(&self) -> Backend {
        self.0.context.backend()
    }

    /// Its devices, each once.
    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    /// Its kernels, each once.
    pub fn kernel_ids(&self) -> &[KernelId] {
        &self.0.kernels
    }

    /// Whether it has no kernels.
    pub fn is_empty(&self) -> bool {
        self.0.kernels.is_empty()
    }

    /// Whether it has this kernel.
    pub fn has_kernel(&self, id: KernelId) -> bool {
        self.0.kernels.contains(&id)
    }

    /// The value that was set for a constant, or else its default.
    pub fn specialization_constant<T: DeviceCopy>(&self, id: &'static SpecializationId<T>) -> T {
        id.value_in(&self.0.values)
    }
}

impl<State> Clone for KernelBundle<State> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

/// A bundle equals its clones, until a constant is set in one.
impl<State> PartialEq for KernelBundle<State> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<State> Eq for KernelBundle<State> {}

impl<State> Hash for KernelBundle<State> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl<State> fmt::Debug for KernelBundle<State> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KernelBundle")
            .field("devices", &self.0.devices)
            .field("kernels", &self.0.kernels)
            .finish_non_exhaustive()
    }
}
