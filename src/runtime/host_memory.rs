//! The memory in which the host reaches a buffer's elements.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ptr;

use super::discovery::DeviceRecord;
use super::room::with_room_on;
use crate::backend::{Address, Memory};
use crate::data::DeviceCopy;
use crate::value::error::{Result, error};
use crate::value::properties::UsmKind;

/// What the memory that this crate allocates is aligned to: enough for any vector.
pub(crate) const OWN_ALIGNMENT: usize = 128;
/// What allocators give anything that is at least as large.
const USUAL_ALIGNMENT: usize = 16;

/// Initialised elements.
pub(crate) struct HostMemory {
    pub(super) address: Address,
    pub(super) element: Layout,
    /// An alignment that the address does not have by chance.
    pub(super) alignment: usize,
    pub(super) is_zeroed: bool,
    source: Source,
}

enum Source {
    /// Rust's global allocator, unless the layout is empty.
    Heap(Address, Layout),
    /// The same, for a vector of this capacity.
    Vector(Layout, usize),
    Driver(&'static dyn Memory),
}

impl HostMemory {
    pub(crate) fn from_vec<T: DeviceCopy>(data: Vec<T>) -> Self {
        let mut data = ManuallyDrop::new(data);
        let (element, address) = (Layout::new::<T>(), Address(data.as_mut_ptr().cast()));
        // SAFETY: this is the layout that the vector allocated with.
        let allocation = unsafe {
            Layout::from_size_align_unchecked(element.size() * data.capacity(), element.align())
        };
        let alignment =
            element.align().max(USUAL_ALIGNMENT.min(1 << address.0.addr().trailing_zeros()));
        Self {
            address,
            element,
            alignment,
            is_zeroed: false,
            source: Source::Vector(allocation, data.capacity()),
        }
    }

    /// Gives back the vector that it was made from, if that had elements like `T`.
    ///
    /// # Safety
    ///
    /// It holds `length` valid values of `T`. If there is a result, it is not used again.
    pub(crate) unsafe fn take_vec<T>(&mut self, length: usize) -> Option<Vec<T>> {
        let Source::Vector(_, capacity) = self.source else { return None };
        (self.element == Layout::new::<T>() && self.element.size() > 0).then(|| {
            self.source = Source::Heap(self.address, Layout::new::<()>());
            // SAFETY: the allocation has the layout of `capacity` of them; the caller's promise.
            unsafe { Vec::from_raw_parts(self.address.0.cast(), length, capacity) }
        })
    }

    /// `count` elements of zero bytes, which the caller must see are valid before they are read.
    /// `pinned` is the device and the kind, for memory that a driver provides.
    pub(crate) fn zeroed(
        element: Layout,
        count: usize,
        alignment: usize,
        pinned: Option<(&'static DeviceRecord, UsmKind)>,
    ) -> Result<Self> {
        Self::allocate(element, count, alignment, pinned, true)
    }

    /// Room for `count` elements, which costs no time however large it is.
    ///
    /// # Safety
    ///
    /// Nothing reads it before writing it.
    pub(crate) unsafe fn unwritten(element: Layout, count: usize) -> Result<Self> {
        Self::allocate(element, count, 1, None, false)
    }

    fn allocate(
        element: Layout,
        count: usize,
        alignment: usize,
        pinned: Option<(&'static DeviceRecord, UsmKind)>,
        is_zeroed: bool,
    ) -> Result<Self> {
        let alignment = alignment.max(element.align()).max(OWN_ALIGNMENT);
        let too_much = || {
            let aligned = match alignment {
                OWN_ALIGNMENT => String::new(),
                _ => format!(" at a multiple of {alignment}"),
            };
            error!(
                MemoryAllocation,
                "the host cannot allocate {count} elements of {} bytes{aligned} (it has at most {} \
                 bytes); use fewer, or drop buffers",
                element.size(),
                all_memory()
            )
        };
        let bytes = element.size().saturating_mul(count);
        // Asked for any real alignment, the allocator would write the zeros, and so commit the pages.
        let padded =
            Layout::array::<u8>(bytes.saturating_add(alignment)).map_err(|_| too_much())?;
        let driver =
            pinned.and_then(|(device, kind)| Some((device, kind, device.driver.memory()?)));
        let (address, source) = match driver {
            _ if bytes == 0 => {
                let address = Address(ptr::without_provenance_mut(alignment));
                (address, Source::Heap(address, Layout::new::<()>()))
            }
            // A driver may promise any amount, and zeroing it would then end the process.
            Some(_) if padded.size() > all_memory() => return Err(too_much()),
            Some((device, kind, memory)) => {
                let address = with_room_on(device, || memory.allocate(kind, bytes, alignment))?;
                // SAFETY: the host can reach these kinds, and nobody else has the memory.
                unsafe { address.0.write_bytes(0, bytes) };
                (address, Source::Driver(memory))
            }
            None => {
                let allocate = if is_zeroed { alloc::alloc_zeroed } else { alloc::alloc };
                // SAFETY: the size is not zero.
                let start = Address(unsafe { allocate(padded) });
                if start.0.is_null() {
                    return Err(too_much());
                }
                #[cfg(target_os = "linux")]
                prefer_huge_pages(start, padded.size());
                (start.plus(start.0.addr().wrapping_neg() % alignment), Source::Heap(start, padded))
            }
        };
        Ok(Self { address, element, alignment, is_zeroed, source })
    }

    /// # Safety
    ///
    /// It was made for as many elements of this type as `data` has.
    pub(crate) unsafe fn overwrite<T: DeviceCopy>(&mut self, data: &[T]) {
        // SAFETY: the caller's promise, and nobody else has the memory yet.
        unsafe { self.address.0.cast::<T>().copy_from_nonoverlapping(data.as_ptr(), data.len()) };
        self.is_zeroed = false;
    }
}

/// The bytes of the host's memory and swap, or else the most that one allocation can have.
fn all_memory() -> usize {
    #[cfg(target_os = "linux")]
    // SAFETY: the structure is plain numbers, and the call only writes it.
    unsafe {
        let mut info: libc::sysinfo = std::mem::zeroed();
        if libc::sysinfo(&raw mut info) == 0 {
            let units = info.totalram.saturating_add(info.totalswap) as usize;
            return units.saturating_mul(info.mem_unit as usize);
        }
    }
    isize::MAX as usize
}

/// A kernel that strides through small pages spends much of its time on translating addresses.
#[cfg(target_os = "linux")]
fn prefer_huge_pages(start: Address, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = start.0.addr().wrapping_neg() % HUGE_PAGE;
    let whole = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        // SAFETY: the pages lie within the allocation, and the advice changes none of their contents.
        unsafe { libc::madvise(start.plus(skipped).0.cast(), whole, libc::MADV_HUGEPAGE) };
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        match self.source {
            Source::Heap(_, layout) | Source::Vector(layout, _) if layout.size() == 0 => {}
            // SAFETY: as for the heap.
            Source::Vector(layout, _) => unsafe { alloc::dealloc(self.address.0, layout) },
            // SAFETY: it was allocated with this layout, and `Copy` elements need no drop.
            Source::Heap(start, layout) => unsafe { alloc::dealloc(start.0, layout) },
            // SAFETY: it came from there, and every command that used it held its buffer.
            Source::Driver(memory) => unsafe { memory.free(self.address) },
        }
    }
}
