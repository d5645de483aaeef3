//! Writes a panic into the launch's fault record, and ends the work-item.
//!
//! Nothing is formatted here: that code is large, and would cost every kernel registers. Values are
//! recorded as bytes with their kind, and the host makes the text.

use core::fmt::{Arguments, Debug};
use core::panic::Location;
use core::sync::atomic::{AtomicU64, Ordering};
use core::{mem, ptr};

use crate::abi::*;

unsafe extern "C" {
    #[link_name = "sycl.launch_header"]
    pub safe fn launch_header() -> &'static LaunchHeader;
    /// The grid that was launched, unless the kernel goes over several by itself.
    #[link_name = "sycl.grid"]
    safe fn current_grid(launched: u32) -> u32;
    #[link_name = "sycl.local_id"]
    safe fn local_id(axis: u32) -> u32;
    #[link_name = "sycl.group_id"]
    safe fn group_id(axis: u32) -> u32;
    /// Ends this work-item. Barriers no longer wait for it.
    #[link_name = "sycl.exit"]
    safe fn exit() -> !;
}

/// The longest file name that is kept, which leaves most of the record to the message.
const LONGEST_FILE: usize = 256;

pub type At = &'static Location<'static>;

#[derive(Clone, Copy)]
pub struct Site {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
}

impl From<&Site> for Site {
    #[inline]
    fn from(site: &Site) -> Self {
        *site
    }
}

impl From<At> for Site {
    #[inline]
    fn from(at: At) -> Self {
        Self { file: at.file(), line: at.line(), column: at.column() }
    }
}

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Text(&'a str),
    /// A value, and what the compiler put in place of a formatting function for its type.
    Value(*const u8, usize),
    Debug(&'a dyn Debug),
    Formatted(Arguments<'a>),
}

/// The word that holds the launch's serial number once it has failed.
#[inline]
fn failure(claim: *mut u64) -> &'static AtomicU64 {
    // SAFETY: the runtime gives every launch two aligned words of device memory.
    unsafe { AtomicU64::from_ptr(claim.add(1)) }
}

/// Ends the work-item if any in its launch has panicked.
#[unsafe(export_name = "sycl.leave_if_failed")]
fn leave_if_failed() {
    let header = launch_header();
    if failure(header.claim).load(Ordering::Relaxed) == header.serial {
        exit()
    }
}

/// Promises that a work-item will report a panic.
#[unsafe(export_name = "sycl.announce_failure")]
fn announce_failure() {
    let header = launch_header();
    failure(header.claim).store(header.serial, Ordering::Relaxed);
}

#[inline]
pub fn fail_with_text(at: At, text: &str) -> ! {
    fail_with_numbers(at, text, 0, 0)
}

/// The bytes 1 and 2 in `text` stand for the numbers.
#[inline]
pub fn fail_with_numbers(at: At, text: &str, first: usize, second: usize) -> ! {
    let LaunchHeader { record, claim, serial, grid, .. } = *launch_header();
    report_numbers(record, claim, serial, current_grid(grid), at, text, first, second)
}

#[inline]
pub fn fail_with_parts(site: Site, parts: &[Part<'_>]) -> ! {
    let LaunchHeader { record, claim, serial, grid, .. } = *launch_header();
    report_parts(record, claim, serial, current_grid(grid), &site, parts)
}

/// Declares a function that stays out of line, and gives its body a writer if it is the first to fail.
///
/// A kernel is given as many registers as its hungriest callee needs, so these take few parameters.
macro_rules! reporter {
    ($name:ident($writer:ident, $site:ident: $site_type:ty, $($parameter:ident: $type:ty),*) $body:block) => {
        #[inline(never)]
        #[allow(clippy::too_many_arguments)]
        #[unsafe(export_name = concat!("sycl.out_of_line.", stringify!($name)))]
        fn $name(
            record: *mut FaultRecord, claim: *mut u64, serial: u64, grid: u32,
            $site: $site_type, $($parameter: $type),*
        ) -> ! {
            if let Some(mut $writer) = Writer::claim(record, claim, serial, grid) {
                $writer.site($site.into());
                $body
            }
            exit()
        }
    };
}

reporter!(report_numbers(writer, at: At, text: &str, first: usize, second: usize) {
    // SAFETY: as in `claim`.
    unsafe { (*writer.record).numbers = [first, second] };
    writer.bytes(KIND_TEMPLATE, text.as_bytes());
});

reporter!(report_parts(writer, site: &Site, parts: &[Part<'_>]) {
    for &part in parts {
        match part {
            Part::Text(text) => writer.text(text.as_bytes()),
            // SAFETY: the two belong together.
            Part::Value(value, formatter) => unsafe { writer.value(value, formatter, 0, NO_PRECISION) },
            Part::Debug(value) => writer.debug(value),
            Part::Formatted(arguments) => writer.formatted(arguments),
        }
    }
});

/// Sole access to a launch's record.
struct Writer {
    record: *mut FaultRecord,
    length: u32,
}

impl Writer {
    fn claim(record: *mut FaultRecord, claim: *mut u64, serial: u64, grid: u32) -> Option<Self> {
        let failure = failure(claim);
        // SAFETY: as in `failure`.
        let claim = unsafe { AtomicU64::from_ptr(claim) };
        // Loading first spares the rest an atomic each when a million work-items fail.
        if claim.load(Ordering::Relaxed) == serial
            || claim.swap(serial, Ordering::Relaxed) == serial
        {
            return None;
        }
        failure.store(serial, Ordering::Relaxed);
        // SAFETY: only the work-item that won the claim writes the record, and the host reads it
        // only after the launch.
        unsafe {
            ((*record).serial, (*record).grid) = (serial, grid);
            (*record).group_id = [group_id(0), group_id(1), group_id(2)];
            (*record).local_id = [local_id(0), local_id(1), local_id(2)];
        }
        Some(Self { record, length: 0 })
    }

    fn site(&mut self, Site { file, line, column }: Site) {
        // SAFETY: as in `claim`.
        unsafe { ((*self.record).line, (*self.record).column) = (line, column) };
        self.text(
            file.as_bytes().get(file.len().saturating_sub(LONGEST_FILE)..).unwrap_or_default(),
        );
    }

    /// Appends as much of a piece as there is room for.
    fn piece(
        &mut self,
        [kind, style, precision]: [u8; 3],
        size: usize,
        byte: impl Fn(usize) -> u8,
    ) {
        // SAFETY: as in `claim`.
        let FaultRecord { pieces, length, .. } = unsafe { &mut *self.record };
        let rest = pieces.get_mut(self.length as usize..).unwrap_or_default();
        let Some((header, room)) = rest.split_first_chunk_mut() else { return };
        let size = size.min(room.len());
        *header = [kind, style, precision, size as u8, (size >> 8) as u8];
        for at in 0..size {
            // SAFETY: it is within the room. A volatile loop is not widened into many registers.
            unsafe { room.as_mut_ptr().add(at).write_volatile(byte(at)) };
        }
        self.length += size as u32 + 5;
        *length = self.length;
    }

    fn bytes(&mut self, kind: u8, bytes: &[u8]) {
        // SAFETY: a piece asks only for the bytes below its size.
        self.piece([kind, STYLE_DISPLAY, NO_PRECISION], bytes.len(), |at| unsafe {
            *bytes.get_unchecked(at)
        });
    }

    fn text(&mut self, text: &[u8]) {
        self.bytes(KIND_TEXT, text);
    }

    /// # Safety
    ///
    /// `formatter` is what the compiler put in place of a formatting function for `value`'s type.
    unsafe fn value(
        &mut self,
        mut value: *const u8,
        formatter: usize,
        extra_style: u8,
        precision: u8,
    ) {
        let [kind, style, size, references, _, _, _, tag] = formatter.to_le_bytes();
        if tag != FORMATTER_TAG || kind == KIND_OTHER {
            return self.piece([KIND_OTHER, 0, 0], 0, |_| 0);
        }
        let mut size = usize::from(size);
        for left in (0..references).rev() {
            // SAFETY: the type has this many references around it; the one to a `str` is wide.
            unsafe {
                if kind == KIND_TEXT && left == 0 {
                    let text = *value.cast::<&str>();
                    (value, size) = (text.as_ptr(), text.len());
                } else {
                    value = *value.cast::<*const u8>();
                }
            }
        }
        // SAFETY: the value is a primitive or a string of this size.
        self.piece([kind, style | extra_style, precision], size, |at| unsafe { *value.add(at) });
    }

    fn debug(&mut self, value: &dyn Debug) {
        if !cfg!(known_format_layout) {
            return self.text(b"<value>");
        }
        // SAFETY: the compiler has checked that a trait object is laid out like this.
        unsafe {
            let (value, vtable): (*const u8, *const usize) = mem::transmute(value);
            self.value(value, *vtable.add(3), 0, NO_PRECISION);
        }
    }

    /// Walks the template that `format_args!` makes, whose encoding `core::fmt` documents.
    fn formatted(&mut self, message: Arguments<'_>) {
        match message.as_str() {
            Some(text) => return self.text(text.as_bytes()),
            None if !cfg!(known_format_layout) => return self.text(b"<a formatted message>"),
            None => {}
        }
        // SAFETY: the compiler has checked the layout of the arguments and the template's encoding,
        // and a template names only arguments that exist.
        unsafe {
            let (mut template, arguments): (*const u8, *const (*const u8, usize)) =
                mem::transmute_copy(&message);
            let take = |template: &mut *const u8, bytes: usize| {
                let field = (0..bytes)
                    .fold(0, |field, at| field | usize::from(*template.add(at)) << (8 * at));
                *template = template.add(bytes);
                field
            };
            let mut next_argument = 0;
            loop {
                let head = take(&mut template, 1);
                if head == 0 {
                    return;
                }
                if head <= 0x80 {
                    let length = if head == 0x80 { take(&mut template, 2) } else { head };
                    self.text(&*ptr::slice_from_raw_parts(template, length));
                    template = template.add(length);
                    continue;
                }
                let mut field =
                    |bit: usize, bytes| (head & bit != 0).then(|| take(&mut template, bytes));
                let (flags, _width, precision) =
                    (field(1, 4).unwrap_or(0), field(2, 2), field(4, 2));
                let argument = field(8, 2).unwrap_or(next_argument);
                next_argument = argument + 1;
                // A precision that comes from an argument is not followed.
                let has_precision = flags & 1 << 28 != 0 && head & 32 == 0;
                let precision = if has_precision {
                    precision.unwrap_or(0).min(100) as u8
                } else {
                    NO_PRECISION
                };
                let alternate = if flags & 1 << 23 != 0 { STYLE_ALTERNATE } else { 0 };
                let (value, formatter) = *arguments.add(argument);
                self.value(value, formatter, alternate, precision);
            }
        }
    }
}
