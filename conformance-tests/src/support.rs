//! What every area imports: the prelude, inputs, and comparisons that explain a mismatch.

use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use macro_rules_attribute::apply;
use sycl::CpuCode;
pub(crate) use sycl::MemoryOrder::{AcqRel, Acquire, Relaxed, Release, SeqCst};
pub(crate) use sycl::prelude::*;

use crate::harness::Stop;
pub(crate) use crate::harness::{Outcome, case};

/// Skips the test unless `condition` holds.
pub(crate) fn require(condition: bool, otherwise: &'static str) -> Outcome {
    if condition { Ok(()) } else { Err(Stop::Skipped(otherwise)) }
}

/// Asserts that `window` holds `expected`, in linear order.
#[track_caller]
pub(crate) fn expect<T: DeviceCopy + PartialEq + Debug, const D: usize>(
    window: &Window<T, D>,
    expected: impl IntoIterator<Item = T>,
) -> Outcome {
    assert_same(&window.to_vec()?, &Vec::from_iter(expected), "");
    Ok(())
}

/// As `assert_eq!`, but it shows the first difference instead of every element.
#[track_caller]
pub(crate) fn assert_same<T: PartialEq + Debug>(found: &[T], expected: &[T], context: &str) {
    assert_eq!(found.len(), expected.len(), "{context}the lengths differ");
    let mut wrong = (0..found.len()).filter(|&at| found[at] != expected[at]);
    if let Some(at) = wrong.next() {
        let (found, expected, count) = (&found[at], &expected[at], wrong.count() + 1);
        panic!("{context}element {at} is {found:?}, not {expected:?}; {count} differ in all");
    }
}

/// Asserts that `result` is an error with this `code`, and returns its text.
#[track_caller]
pub(crate) fn refused<T>(result: sycl::Result<T>, code: Errc) -> String {
    let Err(error) = result else { panic!("expected {code:?}, but it succeeded") };
    assert_eq!(error.code(), code, "{error}");
    error.to_string()
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} does not mention {part:?}");
}

/// Asserts that the two are one object, as a `HashMap` would see it.
#[track_caller]
pub(crate) fn assert_same_handle<T: Eq + Hash + Debug + Send + Sync>(a: &T, b: &T) {
    let hash = |handle: &T| {
        let mut hasher = DefaultHasher::new();
        handle.hash(&mut hasher);
        hasher.finish()
    };
    assert_eq!(a, b);
    assert_eq!(hash(a), hash(b));
}

/// Every id of a range, the last dimension varying fastest. It uses none of the runtime's code.
pub(crate) fn ids<const D: usize>(range: [usize; D]) -> impl Iterator<Item = [usize; D]> {
    (0..range.iter().product()).map(move |mut rank: usize| {
        let mut id = [0; D];
        for d in (0..D).rev() {
            (id[d], rank) = (rank % range[d], rank / range[d]);
        }
        id
    })
}

/// The inverse of [`ids`].
pub(crate) fn rank<const D: usize>(id: [usize; D], range: [usize; D]) -> usize {
    (0..D).fold(0, |rank, d| rank * range[d] + id[d])
}

/// A box of ids, as `slice` and `parallel_for` take it.
pub(crate) type Bounds<const D: usize> = [std::ops::Range<usize>; D];

pub(crate) fn is_inside<const D: usize>(id: [usize; D], bounds: &Bounds<D>) -> bool {
    (0..D).all(|d| bounds[d].contains(&id[d]))
}

/// The linear positions of the elements within `bounds`, in order.
pub(crate) fn ranks_inside<const D: usize>(range: [usize; D], bounds: &Bounds<D>) -> Vec<usize> {
    ids(range).filter(|&id| is_inside(id, bounds)).map(|id| rank(id, range)).collect()
}

/// A buffer in which each element is its own linear position.
pub(crate) fn numbered<const D: usize>(range: [usize; D]) -> Buffer<usize, D> {
    Buffer::from_vec((0..range.iter().product()).collect(), range).expect("the sizes agree")
}

/// A buffer of `value`, made on the host.
pub(crate) fn filled<T: DeviceCopy, const D: usize>(range: [usize; D], value: T) -> Buffer<T, D> {
    Buffer::from_vec(vec![value; range.iter().product()], range).expect("the sizes agree")
}

/// Whether `kernel` runs as the Rust function that it is, and not as an image.
pub(crate) fn is_plain_rust(queue: &Queue, kernel: &impl Kernel) -> bool {
    matches!(queue.device().cpu_code(kernel), Some(CpuCode::PlainRust { .. }))
}

/// Whether work-items that part at a barrier may be lanes of one vector, which stops right there.
pub(crate) fn is_vectorized(queue: &Queue, kernel: &impl Kernel) -> bool {
    matches!(queue.device().cpu_code(kernel), Some(CpuCode::Vectorized { .. }))
}

/// A new in-order queue on the same device.
pub(crate) fn in_order(queue: &Queue) -> sycl::Result<Queue> {
    Queue::builder().device(queue.device()).in_order().build()
}

/// A new queue on each device, the one under test included.
pub(crate) fn peers() -> sycl::Result<Vec<Queue>> {
    Device::all()?.iter().map(Queue::with_device).collect()
}

/// Adds `step` to every element, in a kernel.
pub(crate) fn add<const D: usize>(
    queue: &Queue,
    window: &Window<usize, D>,
    step: usize,
) -> sycl::Result<Event> {
    queue.parallel_for(
        window.range(),
        kernel!([step, x = window.each_mut()] |_: Item<D>| *x += step),
    )
}

/// Holds one command back until it is dropped, so that tests of ordering need no clock.
pub(crate) struct Gate {
    pub(crate) event: Event,
    _guard: sycl::HostWrite<usize>,
}

impl Gate {
    pub(crate) fn close(queue: &Queue) -> sycl::Result<Self> {
        let latch = numbered([1]);
        let guard = latch.host_write()?;
        Ok(Self { event: add(queue, &latch, 1)?, _guard: guard })
    }
}

/// Asserts that `event` is behind a guard that this thread holds, such as a [`Gate`]'s.
#[track_caller]
pub(crate) fn assert_held_up(event: &Event) {
    assert_mentions(&refused(event.wait(), Errc::Invalid), "guard");
    assert!(!event.is_complete());
}

/// Whether the device is the CPU, with `SYCL_CHECK` on.
pub(crate) fn is_checking(queue: &Queue) -> bool {
    let code = queue.device().cpu_code(&kernel!([] || {}));
    matches!(code, Some(sycl::CpuCode::PlainRust { reason, .. }) if reason.contains("SYCL_CHECK"))
}
