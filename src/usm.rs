//! Unified shared memory: allocations with a fixed address (SYCL 2020, 4.8).

use std::alloc::Layout;
use std::hash::{Hash, Hasher};
use std::{fmt, ops};

use crate::accessor::Pointer;
use crate::data::{DeviceCopy, Pod};
use crate::kernel::pointer::DevicePtr;
use crate::queue::Queue;
use crate::runtime::allocations;
use crate::runtime::host_memory::HostMemory;
use crate::runtime::storage::{Home, Storage};
use crate::value::error::{Result, error};
use crate::value::properties::{Aspect, UsmKind};
use crate::window::Window;

/// A buffer that never moves: it has one address, on a device, in pinned host memory, or shared.
///
/// It has a [`Window`]'s accessors and guards, and its commands are ordered as a buffer's are. Copies
/// between two are asynchronous, so with several queues they overlap kernels. It is freed after its
/// last use, and clones share the data.
///
/// ```
/// use sycl::prelude::*;
///
/// let queue = Queue::new()?;
/// let staged = Usm::from_slice(UsmKind::Host, &[1, 2, 3], &queue)?;
/// let resident = Usm::<i32>::device(3, &queue)?;
/// queue.copy(&staged, &resident)?;
/// queue.parallel_for(3, kernel!([x = resident.each_mut()] |_: Item| *x *= 10))?;
/// queue.copy(&resident, &staged)?;
/// assert_eq!(*staged.host_read()?, [10, 20, 30]);
/// # sycl::Result::Ok(())
/// ```
///
/// A guard on a device allocation works on a copy, which goes back when a command next needs it.
pub struct Usm<T> {
    window: Window<T>,
    kind: UsmKind,
    address: usize,
}

impl<T: Pod> Usm<T> {
    /// `len` zeros in the memory of `queue`'s device.
    ///
    /// # Errors
    ///
    /// As for [`aligned`](Self::aligned).
    pub fn device(len: usize, queue: &Queue) -> Result<Self> {
        Self::aligned(UsmKind::Device, 1, len, queue)
    }

    /// `len` zeros in pinned host memory.
    ///
    /// # Errors
    ///
    /// As for [`aligned`](Self::aligned).
    pub fn host(len: usize, queue: &Queue) -> Result<Self> {
        Self::aligned(UsmKind::Host, 1, len, queue)
    }

    /// `len` zeros in memory that the driver moves between the host and the device.
    ///
    /// # Errors
    ///
    /// As for [`aligned`](Self::aligned).
    pub fn shared(len: usize, queue: &Queue) -> Result<Self> {
        Self::aligned(UsmKind::Shared, 1, len, queue)
    }

    /// `len` zeros at a multiple of `alignment` bytes, or of the element's own if that is greater.
    ///
    /// # Errors
    ///
    /// | Code | When |
    /// |---|---|
    /// | `FeatureNotSupported` | the device lacks the aspect for `kind` |
    /// | `Invalid` | `alignment` is not a power of two |
    /// | `MemoryAllocation` | there is too little memory |
    pub fn aligned(kind: UsmKind, alignment: usize, len: usize, queue: &Queue) -> Result<Self> {
        let home = home_for(kind, alignment, queue)?;
        Self::in_memory(host_memory(Layout::new::<T>(), len, home)?, len, home, queue)
    }
}

impl<T: DeviceCopy> Usm<T> {
    /// An allocation that holds a copy of `data`.
    ///
    /// # Errors
    ///
    /// As for [`aligned`](Self::aligned).
    pub fn from_slice(kind: UsmKind, data: &[T], queue: &Queue) -> Result<Self> {
        let home = home_for(kind, 1, queue)?;
        let mut memory = host_memory(Layout::new::<T>(), data.len(), home)?;
        // SAFETY: it was just made for them.
        unsafe { memory.overwrite(data) };
        Self::in_memory(memory, data.len(), home, queue)
    }

    fn in_memory(memory: HostMemory, len: usize, home: Home, queue: &Queue) -> Result<Self> {
        let storage = Storage::new(memory, [len, 1, 1], 1, Some(home));
        let address = storage.address(storage.place_on(home.device))?.0.expose_provenance();
        allocations::register(address, len * size_of::<T>(), &storage, queue.context().identity());
        Ok(Self { window: Window::new(storage), kind: home.kind, address })
    }

    /// Where it lives.
    pub fn kind(&self) -> UsmKind {
        self.kind
    }

    /// Gives a kernel its address, as a [`DevicePtr`]. The launch counts as writing all of it.
    ///
    /// ```
    /// # use sycl::prelude::*;
    /// # let queue = Queue::new()?;
    /// let squares = Usm::<usize>::device(4, &queue)?;
    /// queue.parallel_for(4, kernel!([p = squares.ptr()] |i: Item| {
    ///     // SAFETY: the element exists, and is this work-item's alone.
    ///     unsafe { p.write(i.linear_id(), i.linear_id().pow(2)) }
    /// }))?;
    /// assert_eq!(squares.to_vec()?, [0, 1, 4, 9]);
    /// # sycl::Result::Ok(())
    /// ```
    pub fn ptr(&self) -> Pointer<T> {
        Pointer(self.window.clone())
    }

    /// Its address as a plain value, to keep in a data structure. A launch that follows it must still
    /// be given [`ptr`](Self::ptr).
    pub fn address(&self) -> DevicePtr<T> {
        DevicePtr::new(std::ptr::with_exposed_provenance_mut(self.address))
    }
}

fn home_for(kind: UsmKind, alignment: usize, queue: &Queue) -> Result<Home> {
    let device = queue.device();
    let aspect = match kind {
        UsmKind::Device => Aspect::UsmDeviceAllocations,
        UsmKind::Host => Aspect::UsmHostAllocations,
        UsmKind::Shared => Aspect::UsmSharedAllocations,
    };
    if !device.has(aspect) {
        return Err(error!(
            FeatureNotSupported,
            "{} lacks the aspect `{aspect}`; use a `Buffer`", device.0
        ));
    }
    if !alignment.is_power_of_two() {
        return Err(error!(
            Invalid,
            "the alignment {alignment} is not a power of two; use one, such as 64"
        ));
    }
    Ok(Home { kind, device: device.0, alignment })
}

fn host_memory(
    element: Layout,
    len: usize,
    Home { kind, device, alignment }: Home,
) -> Result<HostMemory> {
    let (bytes, limit) = (element.size() as u128 * len as u128, device.properties.max_allocation);
    // Otherwise the host's copy could be refused first, with the wrong limit.
    if kind == UsmKind::Device && bytes > limit.into() {
        return Err(error!(
            MemoryAllocation,
            "{device} cannot allocate {len} elements, which take {bytes} bytes, as its limit is \
             {limit}; use fewer"
        ));
    }
    HostMemory::zeroed(element, len, alignment, (kind != UsmKind::Device).then_some((device, kind)))
}

impl<T> Clone for Usm<T> {
    fn clone(&self) -> Self {
        Self { window: self.window.clone(), ..*self }
    }
}

/// Handles are equal if they share one allocation.
impl<T> PartialEq for Usm<T> {
    fn eq(&self, other: &Self) -> bool {
        self.window == other.window
    }
}

impl<T> Eq for Usm<T> {}

impl<T> Hash for Usm<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.window.hash(state);
    }
}

impl<T> ops::Deref for Usm<T> {
    type Target = Window<T>;

    fn deref(&self) -> &Window<T> {
        &self.window
    }
}

impl<T> fmt::Debug for Usm<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Usm")
            .field("kind", &self.kind)
            .field("address", &format_args!("{:#x}", self.address))
            .field("window", &self.window)
            .finish()
    }
}
