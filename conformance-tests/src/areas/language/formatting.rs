//! `write!` into an array: `core`'s formatting code runs on the device.

use std::fmt::{self, Display, Formatter, Write};
use std::sync::atomic::{AtomicI8, AtomicU64};

use super::*;

const CAPACITY: usize = 200;

/// Keeps what fits, and fails if that is not all.
struct Page {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl Write for Page {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let count = text.len().min(CAPACITY - self.length);
        self.bytes[self.length..][..count].copy_from_slice(&text.as_bytes()[..count]);
        self.length += count;
        if count == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// Formats an input.
trait Print<In>: Fn(&mut dyn Write, In) -> fmt::Result + Copy + Send + Sync + 'static {}
impl<In, F: Fn(&mut dyn Write, In) -> fmt::Result + Copy + Send + Sync + 'static> Print<In> for F {}

/// The kernel that gives a page's bytes, their count, and 1 if there was no room for more.
fn on_a_page<In>(print: impl Print<In>) -> impl Body<In, ([u8; CAPACITY], usize, u8)> {
    move |input| {
        let mut page = Page { bytes: [0; CAPACITY], length: 0 };
        let has_failed = print(&mut page, input).is_err();
        (page.bytes, page.length, has_failed.into())
    }
}

/// Asserts that a kernel's pages hold what the host prints into a `String`.
#[track_caller]
fn assert_prints<In: DeviceCopy>(queue: &Queue, inputs: &[In], print: impl Print<In>) -> Outcome {
    let pages = results(queue, inputs, on_a_page(print))?;
    for (at, (&input, (bytes, length, has_failed))) in inputs.iter().zip(pages).enumerate() {
        let mut text = String::new();
        print(&mut text, input).expect("a string has room");
        let show = |bytes: &[u8]| bytes.escape_ascii().to_string();
        let expected = show(&text.as_bytes()[..text.len().min(CAPACITY)]);
        assert_eq!(show(&bytes[..length]), expected, "in work-item {at}");
        assert_eq!(has_failed == 1, text.len() > CAPACITY, "in work-item {at}, for {text:?}");
    }
    Ok(())
}

/// One integer is formatted both by `write!` and by a panic, which a GPU leaves to the host.
#[apply(case)]
fn writing_integers_and_strings(queue: &Queue) -> Outcome {
    let line = line!() + 5;
    fn print(out: &mut dyn Write, (n, width): (i64, usize)) -> fmt::Result {
        let (name, wide) = (["", "pi", "naïve", "a\t\"b\""][width % 4], i128::from(n) << 50);
        write!(out, "{n} {:+7} {:<4}| {:0width$} {wide}", n as i16, n as u8, n as i32)?;
        write!(out, " {n:x} {:#010X} {:#b}", n as u32, n as u8)?;
        assert!(width < 20, "no room for {n} in {width} columns");
        write!(out, " {name} {name:*^width$} {name:>5.3} {name:?} {}", n < 0)
    }

    let mut cases = inputs(|dice| (dice.roll() as i64 >> dice.below(64), dice.index(20)));
    cases.extend([(0, 0), (i64::MIN, 19), (i64::MAX, 1)]);
    assert_prints(queue, &cases, print)?;
    let message = "no room for -12345 in 20 columns";
    assert_panics(queue, (&cases, (-12345, 20)), on_a_page(print), (message, line))
}

/// The largest and smallest numbers overflow the page, and ties need the algorithm with big integers.
#[apply(case)]
fn writing_floats(queue: &Queue) -> Outcome {
    let mut cases = inputs(|dice| match dice.below(4) {
        0 => f64::from_bits(dice.roll()),
        1 => dice.below(100_000) as f64 / 16.0,
        _ => (dice.roll() as i64 >> dice.below(64)) as f64 / 1e6,
    });
    cases.extend([0.0, -0.0, 0.0005, 0.9995, 1e23, 5e-324, f64::MAX, -f64::INFINITY, f64::NAN]);
    assert_prints(queue, &cases, |out: &mut dyn Write, x: f64| {
        write!(out, "{x:e} {0} {0:9.3} {x:.3} {x}", x as f32)
    })
}

/// `{:#?}` indents through a writer that wraps another, once for each level.
#[apply(case)]
fn writing_debug_and_display(queue: &Queue) -> Outcome {
    #[derive(Debug)]
    #[expect(dead_code, reason = "only `Debug` reads the fields")]
    enum Order<'a> {
        Halt,
        Move(i8, Option<char>),
        Load { from: &'a [u8], until: Time },
    }

    #[derive(Clone, Copy, Debug)]
    struct Time(u16);

    impl Display for Time {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            write!(f, "{}:{:02}", self.0 / 60, self.0 % 60)?;
            f.pad(if f.alternate() { " hours" } else { "h" })
        }
    }

    assert_prints(queue, &inputs(Dice::roll), |out: &mut dyn Write, word: u64| {
        let (bytes, time) = (word.to_le_bytes(), Time(word as u16));
        let order = match bytes[7] % 4 {
            0 => Order::Halt,
            1 => Order::Move(bytes[0] as i8, (bytes[1] < 200).then_some(bytes[2].into())),
            _ => Order::Load { from: &bytes[..usize::from(bytes[6] % 4)], until: time },
        };
        write!(out, "{time} {time:>#8} {order:?} {order:#?}")
    })
}

/// `core`'s own copy of `u64`'s `Debug` has the symbol of this crate's, but takes its argument by value.
#[apply(case)]
fn writing_through_two_copies_of_one_formatter(queue: &Queue) -> Outcome {
    assert_prints(queue, &[0, 7, u64::MAX], |out: &mut dyn Write, n: u64| {
        write!(out, "{:?} {:?} {:?}", AtomicU64::new(n), !n, (AtomicI8::new(n as i8), !n as i8))
    })
}
