//! The things that a stream can be asked to do.

use std::any::Any;
use std::mem::{self, MaybeUninit};
use std::sync::Arc;
use std::{fmt, iter};

use smallvec::SmallVec;

use super::{Address, HostCode, Inspection, KernelHandle};
use crate::data::DeviceCopy;
use crate::kernel::entry::{Block, Descriptor};
use crate::kernel::work_item::Header;
use crate::value::axes::{Axes, as_written, linearize, per_axis};
use crate::value::error::{Error, KernelPanic};
use crate::value::properties::Advice;
use crate::value::rect::Rect;

#[allow(clippy::large_enum_variant, reason = "boxing would cost each launch an allocation")]
#[derive(Clone)]
pub(crate) enum Operation {
    Nothing,
    Launch(Launch),
    Fill {
        to: Span,
        pattern: Pattern,
    },
    /// Copies all of `from`, which is no larger than `to` and does not overlap it.
    Copy {
        from: Span,
        to: Span,
    },
    /// `about` is in a shared allocation that the device reaches.
    Hint {
        about: Span,
        hint: Hint,
    },
    /// It fails as its first step that does, and the later ones may then be skipped.
    Replay(Arc<Sequence>),
}

impl Operation {
    /// Puts `launch` in the place of [`Nothing`](Self::Nothing), where it can be completed.
    #[inline(always)]
    pub(crate) fn become_launch(&mut self, launch: Launch) -> &mut Launch {
        // With nothing to drop first, it is built right here.
        mem::forget(mem::replace(self, Self::Launch(launch)));
        let Self::Launch(launch) = self else { unreachable!("it was just assigned") };
        launch
    }
}

/// Launches, fills and copies, which run one after another.
pub(crate) struct Sequence {
    pub(crate) steps: Vec<Operation>,
    /// What [`Driver::prepare`](super::Driver::prepare) made of them.
    pub(crate) prepared: Option<Prepared>,
}

pub(crate) type Prepared = Box<dyn Any + Send + Sync>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Hint {
    Prefetch,
    Advice(Advice),
}

/// A launch of at least one work-item, or else of a kernel that reduces.
#[derive(Clone)]
pub(crate) struct Launch {
    pub(crate) kernel: Descriptor,
    pub(crate) handle: KernelHandle,
    /// The driver's figure for this kernel. A larger group may or may not launch.
    pub(crate) max_group_size: usize,
    pub(crate) block: ArgumentBlock,
    pub(crate) group_size: Axes,
    /// How many groups along each axis one of the hardware's runs. At most one of them is not 1.
    pub(crate) batch: Axes,
    pub(crate) sub_group_size: usize,
    /// Including what the image keeps for itself.
    pub(crate) local_bytes: usize,
    /// The room for one group's part of the reductions.
    pub(crate) reduction_bytes: usize,
    pub(crate) prints: bool,
    /// What the CPU device runs, unless that is the plain form.
    pub(crate) host_code: Option<&'static HostCode>,
    /// An output with an element for each work-item, if it is too large to be worth the CPU's caches.
    pub(crate) streamed: Option<Box<Span>>,
    /// Only the checking device gets one.
    pub(crate) inspection: Option<Box<Inspection>>,
}

impl Launch {
    pub(crate) fn blame(&self) -> Blame {
        Blame {
            name: self.kernel.attributes.source.name,
            dimensions: self.kernel.dimensions,
            offset: self.block.header().offset,
        }
    }
}

/// What it takes to report a launch's panic.
#[derive(Clone, Copy)]
pub(crate) struct Blame {
    pub(crate) name: &'static str,
    dimensions: usize,
    offset: Axes,
}

impl Blame {
    /// `position` counts from the launch's offset.
    pub(crate) fn panic(
        &self,
        position: Axes,
        message: String,
        (file, line, column): (String, u32, u32),
    ) -> Error {
        let id = per_axis(|a| self.offset[a].wrapping_add(position[a]));
        let work_item = as_written(id, self.dimensions);
        Error::from_panic(self.name, KernelPanic { message, file, line, column, work_item })
    }
}

/// A box of a buffer's elements in the memory where a device works.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) base: Address,
    pub(crate) outer: Axes,
    pub(crate) rect: Rect,
    pub(crate) element_size: usize,
    /// Whether it is in pinned host memory.
    pub(crate) is_pinned: bool,
}

impl Span {
    /// That of the element at `position` in the box.
    pub(crate) fn address_of(&self, position: Axes) -> Address {
        let in_buffer = per_axis(|a| self.rect.start[a] + position[a]);
        self.base.plus(linearize(in_buffer, self.outer) * self.element_size)
    }

    /// The address and size in bytes of each contiguous run, none of them empty.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (Address, usize)> + use<> {
        let Self { base, element_size: size, .. } = *self;
        let runs = self.rect.runs(self.outer).take_while(move |_| size > 0);
        runs.map(move |run| (base.plus(run.start * size), run.len() * size))
    }

    /// The source, destination and size of each contiguous piece of a copy to `to`.
    pub(crate) fn paired_with(
        &self,
        to: &Span,
    ) -> impl Iterator<Item = (Address, Address, usize)> + use<> {
        let (mut sources, mut destinations) = (self.runs(), to.runs());
        let (mut from, mut to) = ((self.base, 0), (to.base, 0));
        iter::from_fn(move || {
            if from.1 == 0 {
                from = sources.next()?;
            }
            if to.1 == 0 {
                to = destinations.next()?;
            }
            let piece @ (.., bytes) = (from.0, to.0, from.1.min(to.1));
            (from, to) = ((from.0.plus(bytes), from.1 - bytes), (to.0.plus(bytes), to.1 - bytes));
            Some(piece)
        })
    }
}

/// The bytes of one element, its padding uninitialised.
#[derive(Clone)]
pub(crate) struct Pattern(SmallVec<[MaybeUninit<u8>; 32]>);

impl Pattern {
    pub(crate) fn new<T: DeviceCopy>(value: T) -> Self {
        // SAFETY: any byte of any value is a valid `MaybeUninit<u8>`.
        let bytes =
            unsafe { std::slice::from_raw_parts((&raw const value).cast(), size_of::<T>()) };
        Self(SmallVec::from_slice(bytes))
    }

    pub(crate) fn repeating(byte: u8, count: usize) -> Self {
        Self(SmallVec::from_elem(MaybeUninit::new(byte), count))
    }

    pub(crate) fn bytes(&self) -> &[MaybeUninit<u8>] {
        &self.0
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Unit([MaybeUninit<u8>; 16]);

/// Room for the header, eight buffers and a few numbers. A larger block is on the heap.
const INLINE_UNITS: usize = 28;

/// A [`Block`] without its type: the packed arguments, then a header.
#[derive(Clone)]
pub struct ArgumentBlock {
    units: SmallVec<[Unit; INLINE_UNITS]>,
    header_offset: usize,
}

impl ArgumentBlock {
    /// A block with no arguments yet.
    #[inline]
    pub(crate) fn new(header: Header) -> Self {
        const { assert!(size_of::<Header>() <= INLINE_UNITS * size_of::<Unit>()) };
        let mut block = Self { units: SmallVec::new(), header_offset: 0 };
        // SAFETY: there is room, and a header is aligned to no more than a unit.
        unsafe {
            block.units.set_len(size_of::<Header>().div_ceil(size_of::<Unit>()));
            block.units.as_mut_ptr().cast::<Header>().write(header);
        }
        block
    }

    #[inline]
    pub(crate) fn set_arguments<Packed: Copy>(&mut self, arguments: Packed) {
        let units = size_of::<Block<Packed>>().div_ceil(size_of::<Unit>());
        let header = *self.header();
        if units > INLINE_UNITS {
            self.units.grow(units);
        }
        // SAFETY: there is room, a unit need not be initialised, and no block needs more alignment.
        unsafe {
            self.units.set_len(units);
            self.units.as_mut_ptr().cast::<Block<Packed>>().write(Block { arguments, header });
        }
        self.header_offset = Block::<Packed>::HEADER_OFFSET;
    }

    pub(crate) fn header(&self) -> &Header {
        // SAFETY: `new` or `set_arguments` wrote a header there.
        unsafe { &*self.units.as_ptr().byte_add(self.header_offset).cast() }
    }

    pub(crate) fn header_mut(&mut self) -> &mut Header {
        // SAFETY: as for `header`.
        unsafe { &mut *self.units.as_mut_ptr().byte_add(self.header_offset).cast() }
    }

    /// Its bytes, with some value for each byte of padding, on the hosts that can have that.
    #[inline]
    pub(crate) fn bytes(&mut self) -> Option<&[u8]> {
        cfg_select! {
            any(target_arch = "x86_64", target_arch = "aarch64") => {
                let (start, length) = (self.units.as_mut_ptr().cast::<u8>(), size_of_val(&self.units[..]));
                // SAFETY: the assembly stands for code that gives the uninitialised bytes whatever
                // values the memory has, and leaves the rest.
                unsafe {
                    std::arch::asm!("/* {} */", in(reg) start, options(nostack, preserves_flags));
                    Some(std::slice::from_raw_parts(start, length))
                }
            }
            _ => None,
        }
    }

    pub(crate) fn as_ptr(&self) -> *const u8 {
        self.units.as_ptr().cast()
    }
}

impl fmt::Debug for ArgumentBlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ArgumentBlock").finish_non_exhaustive()
    }
}
