//! A buffer's memory on the host and on each device, without its element type.

use std::ops;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use super::area::Array;
use super::discovery::DeviceRecord;
use super::host_memory::HostMemory;
use super::regions::Regions;
use super::room::with_room_on;
use super::sync::{Mutex, OnceLock};
use crate::backend::Address;
use crate::value::axes::Axes;
use crate::value::error::{Result, error};
use crate::value::properties::UsmKind;
use crate::value::rect::Rect;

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

/// Where a USM allocation stays. One on a device has a copy on the host too, for guards; for the other
/// kinds, the host's copy is the one that devices use.
#[derive(Clone, Copy)]
pub(crate) struct Home {
    pub(crate) kind: UsmKind,
    pub(crate) device: &'static DeviceRecord,
    pub(crate) alignment: usize,
}

impl Home {
    fn is_reached_from(&self, device: &'static DeviceRecord) -> bool {
        match self.kind {
            UsmKind::Device => Place::of(device) == Place::of(self.device),
            _ if Place::of(device) == Place::Host || device == self.device => true,
            _ => device.platform == self.device.platform && self.device.driver.shares_host_memory(),
        }
    }
}

/// One buffer. Every command that uses it holds it, so its memory outlives the last use.
pub(crate) struct Storage {
    pub(crate) id: u64,
    pub(crate) array: Array,
    pub(crate) home: Option<Home>,
    pub(crate) host: HostMemory,
    replicas: Mutex<SmallVec<[(&'static DeviceRecord, Address); 1]>>,
    /// The first of them, which a launch finds without the lock.
    first_replica: OnceLock<(&'static DeviceRecord, Address)>,
    pub(super) regions: Mutex<Regions>,
}

impl Storage {
    /// `host` holds as many elements as `extent` has.
    pub(crate) fn new(
        host: HostMemory,
        extent: Axes,
        dimensions: usize,
        home: Option<Home>,
    ) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            array: Array { offset: 0, extent, dimensions, element_size: host.element.size() },
            home,
            regions: Mutex::new(Regions::new(extent, host.is_zeroed)),
            host,
            replicas: Mutex::default(),
            first_replica: OnceLock::new(),
        })
    }

    pub(super) fn host_address(&self) -> Address {
        self.host.address
    }

    /// What every copy is aligned to, at least.
    pub(super) fn alignment(&self) -> usize {
        self.host.alignment
    }

    /// Where `device` works on it.
    #[inline]
    pub(crate) fn place_on(&self, device: &'static DeviceRecord) -> Place {
        match self.home {
            Some(home) if home.kind != UsmKind::Device && home.is_reached_from(device) => {
                Place::Host
            }
            _ => Place::of(device),
        }
    }

    /// Refuses a kernel on `device` a USM allocation that would have to move.
    #[inline]
    pub(crate) fn check_reach(&self, device: &'static DeviceRecord) -> Result<()> {
        match self.home.filter(|home| !home.is_reached_from(device)) {
            Some(Home { kind, device: owner, .. }) => Err(error!(
                Invalid,
                "{device} cannot reach a {kind} allocation that was made for {owner}; copy it to one \
                 made for this queue, or use a `Buffer`"
            )),
            None => Ok(()),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        Rect::whole(self.array.extent).volume() * self.array.element_size
    }

    /// The first element's address in `place`, where the buffer is allocated on first use.
    #[inline]
    pub(crate) fn address(&self, place: Place) -> Result<Address> {
        match (place, self.first_replica.get()) {
            (Place::Host, _) => Ok(self.host.address),
            (Place::Device(device), Some(&(owner, address))) if owner == device => Ok(address),
            (Place::Device(device), _) => self.address_on(device),
        }
    }

    pub(super) fn check_fits(&self, device: &DeviceRecord) -> Result<()> {
        let (bytes, limit) = (self.bytes(), device.properties.max_allocation);
        if bytes as u64 > limit {
            return Err(error!(
                MemoryAllocation,
                "a buffer of {bytes} bytes does not fit on {device}, whose limit is {limit}; \
                 work on smaller buffers in turn"
            ));
        }
        Ok(())
    }

    fn address_on(&self, device: &'static DeviceRecord) -> Result<Address> {
        let bytes = self.bytes();
        let Some(memory) = device.driver.memory().filter(|_| bytes > 0) else {
            // Nothing is ever read through it, and it is aligned.
            return Ok(self.host.address);
        };
        self.check_fits(device)?;
        with_room_on(device, || {
            let mut replicas = self.replicas.lock();
            if let Some(&(_, address)) = replicas.iter().find(|(owner, _)| *owner == device) {
                return Ok(address);
            }
            let alignment = self.alignment().max(self.home.map_or(1, |home| home.alignment));
            let address = memory.allocate(UsmKind::Device, bytes, alignment)?;
            replicas.push((device, address));
            self.first_replica.get_or_init(|| (device, address));
            Ok(address)
        })
    }

    /// The byte ranges that hold `rect`.
    pub(super) fn byte_runs(&self, rect: &Rect) -> impl Iterator<Item = ops::Range<usize>> + use<> {
        let size = self.array.element_size;
        rect.runs(self.array.extent)
            .take_while(move |_| size > 0)
            .map(move |run| run.start * size..run.end * size)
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
