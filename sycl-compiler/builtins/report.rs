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
    safe fn launch_header() -> &'static LaunchHeader;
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

#[derive(Clone, Copy)]
pub struct Site {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
}

impl From<&'static Location<'static>> for Site {
    #[inline]
    fn from(at: &'static Location<'static>) -> Self {
        Self { file: at.file(), line: at.line(), column: at.column() }
    }
}

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Text(&'a str),
    Number(usize),
    Debug(&'a dyn Debug),
    Formatted(Arguments<'a>),
}

/// Ends the work-item if any in its launch has panicked.
#[unsafe(export_name = "sycl.leave_if_failed")]
fn leave_if_failed() {
    let header = launch_header();
    // SAFETY: the runtime gives every launch an aligned word of device memory.
    if unsafe { AtomicU64::from_ptr(header.claim) }.load(Ordering::Relaxed) == header.serial {
        exit()
    }
}

#[inline]
pub fn fail_with_text(site: Site, text: &str) -> ! {
    fail_with_numbers(site, text, 0, 0)
}

/// The bytes 1 and 2 in `text` stand for the numbers.
#[inline]
pub fn fail_with_numbers(site: Site, text: &str, first: usize, second: usize) -> ! {
    // Everything is passed as scalars, so that the kernel needs no stack.
    let LaunchHeader { record, claim, serial, first_group: [x, y, z] } = *launch_header();
    report_numbers(
        record,
        claim,
        serial,
        x,
        y,
        z,
        site.file,
        site.line,
        site.column,
        text,
        first,
        second,
    )
}

#[inline]
pub fn fail_with_parts(site: Site, parts: &[Part<'_>]) -> ! {
    let LaunchHeader { record, claim, serial, first_group: [x, y, z] } = *launch_header();
    report_parts(record, claim, serial, x, y, z, site.file, site.line, site.column, parts)
}

/// Declares a function that stays out of line, and gives its body a writer if it is the first to fail.
macro_rules! reporter {
    ($name:ident($writer:ident, $($parameter:ident: $type:ty),*) $body:block) => {
        #[inline(never)]
        #[allow(clippy::too_many_arguments)]
        #[unsafe(export_name = concat!("sycl.out_of_line.", stringify!($name)))]
        fn $name(
            record: *mut FaultRecord, claim: *mut u64, serial: u64, x: usize, y: usize, z: usize,
            file: &'static str, line: u32, column: u32, $($parameter: $type),*
        ) -> ! {
            let header = LaunchHeader { record, claim, serial, first_group: [x, y, z] };
            if let Some(mut $writer) = Writer::claim(header, Site { file, line, column }) {
                $body
            }
            exit()
        }
    };
}

reporter!(report_numbers(writer, text: &str, first: usize, second: usize) {
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        let length = rest.iter().position(|&byte| byte == 1 || byte == 2).unwrap_or(rest.len());
        writer.text(rest.get(..length).unwrap_or_default());
        match rest.get(length) {
            Some(&marker) => writer.number(if marker == 1 { first } else { second }),
            None => break,
        }
        rest = rest.get(length + 1..).unwrap_or_default();
    }
});

reporter!(report_parts(writer, parts: &[Part<'_>]) {
    for &part in parts {
        match part {
            Part::Text(text) => writer.text(text.as_bytes()),
            Part::Number(number) => writer.number(number),
            Part::Debug(value) => writer.debug(value),
            Part::Formatted(arguments) => writer.formatted(arguments),
        }
    }
});

/// Sole access to a launch's record.
struct Writer {
    record: *mut FaultRecord,
    length: usize,
}

impl Writer {
    fn claim(header: LaunchHeader, site: Site) -> Option<Self> {
        let LaunchHeader { record, claim, serial, first_group: [x, y, z] } = header;
        // SAFETY: the runtime gives every launch an aligned word of device memory.
        let claim = unsafe { AtomicU64::from_ptr(claim) };
        // Loading first spares the rest an atomic each when a million work-items fail.
        if claim.load(Ordering::Relaxed) == serial
            || claim.swap(serial, Ordering::Relaxed) == serial
        {
            return None;
        }
        // SAFETY: only the work-item that won the claim writes the record, and the host reads it
        // only after the launch.
        unsafe {
            (*record).serial = serial;
            (*record).group =
                [x + group_id(0) as usize, y + group_id(1) as usize, z + group_id(2) as usize];
            (*record).local_id = [local_id(0), local_id(1), local_id(2)];
            ((*record).line, (*record).column) = (site.line, site.column);
        }
        let (mut writer, file) = (Self { record, length: 0 }, site.file.as_bytes());
        writer.text(file.get(file.len().saturating_sub(LONGEST_FILE)..).unwrap_or_default());
        Some(writer)
    }

    fn piece(
        &mut self,
        [kind, style, precision]: [u8; 3],
        size: usize,
        byte: impl Fn(usize) -> u8,
    ) {
        // SAFETY: as in `claim`.
        let FaultRecord { pieces, length, .. } = unsafe { &mut *self.record };
        let size = size.min(pieces.len());
        let header =
            u64::from_le_bytes([kind, style, precision, size as u8, (size >> 8) as u8, 0, 0, 0]);
        for at in 0..size + 5 {
            let Some(slot) = pieces.get_mut(self.length) else { break };
            *slot = if at < 5 { (header >> (8 * at)) as u8 } else { byte(at - 5) };
            self.length += 1;
        }
        *length = self.length as u32;
    }

    fn text(&mut self, text: &[u8]) {
        self.piece([KIND_TEXT, STYLE_DISPLAY, NO_PRECISION], text.len(), |at| {
            text.get(at).copied().unwrap_or(0)
        });
    }

    fn number(&mut self, number: usize) {
        self.piece([KIND_UNSIGNED, STYLE_DISPLAY, NO_PRECISION], 8, |at| {
            (number >> (8 * at)) as u8
        });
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
