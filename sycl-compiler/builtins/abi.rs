// What images and the runtime agree on. This text is compiled into both: it is a module of the
// builtins, and `sycl` gets it from a macro.

/// The start of every argument block's header.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct LaunchHeader {
    /// Host memory for the first work-item that panics to fill in.
    pub record: *mut FaultRecord,
    /// Two words of device memory. The first holds `serial` once a work-item has taken the record,
    /// and the second once any is sure to panic.
    pub claim: *mut u64,
    /// Tells this launch from every other with the same `claim`. It is never zero.
    pub serial: u64,
    /// Which of the launch's grids this is. A range beyond the hardware's limits takes several.
    pub grid: u32,
    /// The launch's id of the grid's first group.
    pub first_group: [usize; 3],
}

impl LaunchHeader {
    /// For a device that needs none of it.
    pub const EMPTY: Self = Self {
        record: core::ptr::null_mut(),
        claim: core::ptr::null_mut(),
        serial: 0,
        grid: 0,
        first_group: [0; 3],
    };
}

/// The work-items that one call of a host image runs: a group, or part of a plain range.
///
/// It takes them a *chunk* at a time, as the lanes of its vectors.
#[repr(C)]
pub struct Share {
    /// It must come first. The record is the calling thread's own.
    pub launch: LaunchHeader,
    /// The group's id, or the position of the first work-item.
    pub first: [usize; 3],
    /// The group's extent.
    pub local_range: [usize; 3],
    /// The work-items in the group, or in each chunk of a plain range.
    pub items: usize,
    /// How many chunks of a plain range there are. Whole ones stay within a row.
    pub rounds: usize,
    /// 1 if chunks take their work-items by rank, and 0 if they are whole rectangles.
    pub is_ragged: usize,
    /// 1 if whole cache lines of output should go straight to memory, and otherwise 0.
    pub streams: usize,
    /// The reducers of each rank in a group, or of each lane.
    pub partials: *mut u8,
}

/// How far a call of a host image has come.
#[derive(Default)]
#[repr(C)]
pub struct Progress {
    /// The chunk that is running.
    pub round: usize,
    /// The lane that panicked, if any did.
    pub lane: usize,
    /// A `PARTED_`, if two work-items that should have met have not; otherwise zero.
    pub parting: usize,
    /// Those two.
    pub places: [Place; 2],
}

/// Where a work-item of a group has stopped.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Place {
    /// Its chunk.
    pub chunk: usize,
    /// Its lane in that.
    pub lane: usize,
    /// The location of the call that it waits at; or null if it has returned; or `ELSEWHERE`.
    pub site: *const core::panic::Location<'static>,
}

/// The address that says that a work-item has gone another way, and not how that ends.
pub const ELSEWHERE: usize = 1;
/// They are at no one barrier of their group.
pub const PARTED_GROUP: usize = 1;
/// They are at no one collective call of their sub-group.
pub const PARTED_SUB_GROUP: usize = 2;

/// The most text that one launch can print.
pub const OUTPUT_CAPACITY: usize = 1 << 20;

/// What a launch has printed.
#[repr(C)]
pub struct Output {
    /// How many bytes it tried to print, which may be more than were kept.
    pub length: u64,
    /// The first of them.
    pub text: [u8; OUTPUT_CAPACITY],
}

/// A work-item's panic.
#[repr(C)]
pub struct FaultRecord {
    /// Host memory, which the runtime sets if the image prints.
    pub output: *mut Output,
    /// The launch that wrote it.
    pub serial: u64,
    /// The values for a `KIND_TEMPLATE`.
    pub numbers: [usize; 2],
    /// The work-item's grid.
    pub grid: u32,
    /// Its group's position in that grid.
    pub group_id: [u32; 3],
    /// Its position in that group.
    pub local_id: [u32; 3],
    /// Where it panicked.
    pub line: u32,
    /// Where in that line.
    pub column: u32,
    /// How many bytes of `pieces` are written.
    pub length: u32,
    /// The file's name, then the parts of the message. Each piece is five bytes (a `KIND_`, a
    /// `STYLE_`, a precision or `NO_PRECISION`, and a little-endian size) and then its value.
    pub pieces: [u8; 960],
}

/// UTF-8.
pub const KIND_TEXT: u8 = 1;
/// An unsigned integer of any size.
pub const KIND_UNSIGNED: u8 = 2;
/// A signed integer of any size.
pub const KIND_SIGNED: u8 = 3;
/// An `f32` or `f64`.
pub const KIND_FLOAT: u8 = 4;
/// A `bool`.
pub const KIND_BOOL: u8 = 5;
/// A `char`.
pub const KIND_CHAR: u8 = 6;
/// UTF-8 in which the bytes 1 and 2 stand for the record's `numbers`.
pub const KIND_TEMPLATE: u8 = 7;
/// A value that only its own formatting code could show.
#[allow(dead_code, reason = "the runtime treats every unknown kind so")]
pub const KIND_OTHER: u8 = 8;

/// `{}`.
pub const STYLE_DISPLAY: u8 = 0;
/// `{:?}`.
pub const STYLE_DEBUG: u8 = 1;
/// `{:x}`.
pub const STYLE_HEX: u8 = 2;
/// Added to a style for `#`.
pub const STYLE_ALTERNATE: u8 = 0x80;

/// The placeholder has no precision.
pub const NO_PRECISION: u8 = u8::MAX;

/// The top byte of what the compiler puts in place of a formatting function's address. The low bytes
/// are a `KIND_`, a `STYLE_`, the value's size, and how many references lead to it. The other three
/// tell formatting functions apart, in a kernel that calls them.
#[allow(dead_code, reason = "the runtime never sees one")]
pub const FORMATTER_TAG: u8 = 0xfa;
