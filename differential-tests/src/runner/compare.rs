//! Launches one kernel in two ways, and finds where they differ.
//!
//! Only an *armed* work-item can panic, and being armed changes nothing that another one sees.
//! So when several panic, and a device reports any one of them, arming that one alone in the plain
//! form gives the panic that it must have had.

use std::ops::Range;

use sycl::{Buffer, Event, KernelPanic, Queue};

use super::inputs::{self, Row};
use super::{ITEMS, Output};
use crate::random::Random;

const INPUT_SETS: usize = 2;
/// With all armed, the first risky line hides the rest; lone work-items get further.
const LONE_ITEMS: usize = 3;

/// What every generated kernel is launched with.
#[derive(Debug)]
pub struct Arguments {
    /// A row for each work-item.
    pub rows: Buffer<Row>,
    /// Bits that decide uniform branches and loops.
    pub uniform: u32,
    /// The start and the end of the ids that may panic.
    pub armed: [usize; 2],
    /// An element for each work-item.
    pub outputs: Buffer<Output>,
}

/// Submits one kernel.
pub type Launch = fn(&Queue, &Arguments) -> sycl::Result<Event>;

/// A kernel on a device.
pub type Subject<'queue> = (Launch, &'queue Queue);

/// How many launches agreed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreed {
    /// On their outputs.
    pub outputs: usize,
    /// On their panic.
    pub panics: usize,
}

type Outcome = Result<Vec<Output>, KernelPanic>;

/// Compares `subject` with `oracle`, on inputs that `seed` and `number` decide.
///
/// # Errors
///
/// Describes the first difference, or a launch that failed other than by a panic.
pub fn compare(
    seed: u64,
    number: usize,
    oracle: Subject,
    subject: Subject,
) -> Result<Agreed, String> {
    let mut random = Random::new(!seed, number);
    let mut agreed = Agreed::default();
    for _ in 0..INPUT_SETS {
        let rows: Vec<_> = (0..ITEMS).map(|_| inputs::row(&mut random)).collect();
        let uniform = random.next() as u32;
        let mut trials = vec![0..0, 0..ITEMS];
        trials.extend((0..LONE_ITEMS).map(|_| random.below(ITEMS)).map(|id| id..id + 1));
        for armed in trials {
            let found = launch(subject, &rows, uniform, armed.clone())?;
            let replayed = match &found {
                Ok(_) => armed.clone(),
                Err(panic) => match panic.work_item[..] {
                    [id] if armed.contains(&id) => id..id + 1,
                    _ => return Err(format!("with {armed:?} armed, another panicked: {panic:?}")),
                },
            };
            let expected = launch(oracle, &rows, uniform, replayed)?;
            if let Some(difference) = difference(&expected, &found, &rows) {
                return Err(format!(
                    "with uniform = {uniform:#x} and {armed:?} armed, {difference}"
                ));
            }
            agreed.outputs += usize::from(found.is_ok());
            agreed.panics += usize::from(found.is_err());
            // If none of them panics, none does alone.
            if found.is_ok() && armed.len() == ITEMS {
                break;
            }
        }
    }
    Ok(agreed)
}

fn launch(
    (launch, queue): Subject,
    rows: &[Row],
    uniform: u32,
    armed: Range<usize>,
) -> Result<Outcome, String> {
    let arguments = Arguments {
        rows: Buffer::from(rows.to_vec()),
        uniform,
        armed: [armed.start, armed.end],
        outputs: Buffer::from(vec![Output::default(); ITEMS]),
    };
    let outputs = launch(queue, &arguments)
        .and_then(|event| event.wait())
        .and_then(|()| Ok(arguments.outputs.host_read()?.to_vec()));
    outputs.map(Ok).or_else(|error| match error.kernel_panic() {
        Some(panic) => Ok(Err(panic.clone())),
        None => Err(format!("a launch on {:?} failed: {error}", queue.device())),
    })
}

fn difference(expected: &Outcome, found: &Outcome, rows: &[Row]) -> Option<String> {
    let describe = |outcome: &Outcome| match outcome {
        Ok(_) => "no panic".to_owned(),
        Err(panic) => format!("{panic:?}"),
    };
    let (Ok(expected), Ok(found)) = (expected, found) else {
        return (expected != found).then(|| {
            format!(
                "the panics differ\n  expected {}\n  found    {}",
                describe(expected),
                describe(found)
            )
        });
    };
    let wrong: Vec<_> = (0..ITEMS).filter(|&id| expected[id] != found[id]).collect();
    let &id = wrong.first()?;
    Some(format!(
        "{} of {ITEMS} outputs differ, first at work-item {id}\n  row      {:x?}\n  expected {:x?}\n  found    {:x?}",
        wrong.len(),
        rows[id],
        expected[id],
        found[id]
    ))
}
