//! A buffer's memory on the host and on each device, without its element type.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ops;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::discovery::DeviceRecord;
use super::regions::Regions;
use super::room::with_room_on;
use crate::backend::Address;
use crate::data::{DeviceCopy, Pod};
use crate::kernel::strided::Strided;
use crate::value::axes::{Axes, linearize};
use crate::value::error::{Result, error};
use crate::value::rect::Rect;

/// How a command uses the elements that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Read,
    ReadWrite,
    /// It writes them, and their old contents do not matter.
    Discard,
}

/// A memory that can hold a copy of a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Host,
    Device(&'static DeviceRecord),
}

impl Place {
    /// Where `device` works.
    pub(crate) fn of(device: &'static DeviceRecord) -> Self {
        if device.driver.memory().is_some() { Self::Device(device) } else { Self::Host }
    }
}

/// The initialised elements on the host, from Rust's global allocator.
pub(crate) struct HostMemory {
    address: Address,
    allocation: Layout,
    element: Layout,
    is_zeroed: bool,
}

impl HostMemory {
    pub(crate) fn from_vec<T: DeviceCopy>(data: Vec<T>) -> Self {
        let mut data = ManuallyDrop::new(data);
        let element = Layout::new::<T>();
        // SAFETY: this is the layout that the vector allocated with.
        let allocation = unsafe {
            Layout::from_size_align_unchecked(element.size() * data.capacity(), element.align())
        };
        Self { address: Address(data.as_mut_ptr().cast()), allocation, element, is_zeroed: false }
    }

    pub(crate) fn zeroed<T: Pod>(count: usize) -> Option<Self> {
        let allocation = Layout::array::<T>(count).ok()?;
        let address = match allocation.size() {
            0 => std::ptr::dangling_mut::<T>().cast(),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc::alloc_zeroed(allocation) },
        };
        let element = Layout::new::<T>();
        (!address.is_null()).then(|| Self {
            address: Address(address),
            allocation,
            element,
            is_zeroed: true,
        })
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if self.allocation.size() > 0 {
            // SAFETY: both constructors allocated with this layout, and `Copy` elements need no drop.
            unsafe { alloc::dealloc(self.address.0, self.allocation) };
        }
    }
}

/// One buffer. Every command that uses it holds it, so its memory outlives the last use.
pub(crate) struct Storage {
    pub(crate) id: u64,
    pub(crate) extent: Axes,
    pub(crate) dimensions: usize,
    host: HostMemory,
    replicas: Mutex<SmallVec<[(&'static DeviceRecord, Address); 1]>>,
    pub(super) regions: Mutex<Regions>,
}

impl Storage {
    /// `host` holds as many elements as `extent` has.
    pub(crate) fn new(host: HostMemory, extent: Axes, dimensions: usize) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            extent,
            dimensions,
            regions: Mutex::new(Regions::new(extent, host.is_zeroed)),
            host,
            replicas: Mutex::default(),
        })
    }

    pub(super) fn host_address(&self) -> Address {
        self.host.address
    }

    pub(super) fn element_size(&self) -> usize {
        self.host.element.size()
    }

    /// The first element's address in `place`, where the buffer is allocated on first use.
    pub(super) fn address(&self, place: Place) -> Result<Address> {
        let bytes = Rect::whole(self.extent).volume() * self.element_size();
        let Place::Device(device) = place else { return Ok(self.host.address) };
        let Some(memory) = device.driver.memory().filter(|_| bytes > 0) else {
            // Nothing is ever read through it, and it is aligned.
            return Ok(self.host.address);
        };
        let limit = device.properties.max_allocation;
        if bytes as u64 > limit {
            return Err(error!(
                MemoryAllocation,
                "a buffer of {bytes} bytes does not fit on {device}, whose limit is {limit}; \
                 work on smaller buffers in turn"
            ));
        }
        with_room_on(device, || {
            let mut replicas = self.replicas.lock();
            if let Some(&(_, address)) = replicas.iter().find(|(owner, _)| *owner == device) {
                return Ok(address);
            }
            let address = memory.allocate(bytes, self.host.element.align())?;
            replicas.push((device, address));
            Ok(address)
        })
    }

    /// The byte ranges that hold `rect`.
    pub(super) fn byte_runs(&self, rect: &Rect) -> impl Iterator<Item = ops::Range<usize>> + use<> {
        let size = self.element_size();
        rect.runs(self.extent)
            .map(move |run| run.start * size..run.end * size)
            .filter(|run| !run.is_empty())
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        for (device, address) in self.replicas.get_mut().drain(..) {
            if let Some(memory) = device.driver.memory() {
                // SAFETY: it came from this device, and every command that used it held `self`.
                unsafe { memory.free(address) };
            }
        }
    }
}

/// A box within a buffer.
#[derive(Clone)]
pub(crate) struct Area {
    pub(crate) storage: Arc<Storage>,
    pub(crate) rect: Rect,
}

impl Area {
    /// The box as a raw view of the copy that starts at `base`. `T` is the buffer's element.
    pub(super) fn at<T, const D: usize>(&self, base: Address) -> Strided<T, D> {
        let outer = self.storage.extent;
        let skipped = if self.rect.is_empty() { 0 } else { linearize(self.rect.start, outer) };
        Strided::new(base.0.cast::<T>().wrapping_add(skipped), self.rect.extent(), outer)
    }

    pub(crate) fn on_host<T, const D: usize>(&self) -> Strided<T, D> {
        self.at(self.storage.host.address)
    }
}

/// A command's use of an area.
#[derive(Clone)]
pub(super) struct Need {
    pub(super) area: Area,
    pub(super) mode: Mode,
}

pub(super) type Needs = SmallVec<[Need; 4]>;
