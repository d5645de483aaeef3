//! Launches one kernel in two ways, and finds where they differ.
//!
//! Only an *armed* work-item can panic, and being armed changes nothing that another one sees.
//! So when several panic, and a device reports any one of them, arming that one alone in the plain
//! form gives the panic that it must have had.

use super::ITEMS;
use super::inputs::{self, Row};
use super::trial::{Outcome, Trial};
use crate::random::Random;

const INPUT_SETS: usize = 2;
/// With all armed, the first risky line hides the rest; lone work-items get further.
const LONE_ITEMS: usize = 3;

/// A kernel on a device. The error is a failure other than a panic.
pub type Subject<'a> = &'a dyn Fn(&Trial) -> Result<Outcome, String>;

/// How many launches agreed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreed {
    /// On their outputs.
    pub outputs: usize,
    /// On their panic.
    pub panics: usize,
}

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
            let trial = Trial { rows: rows.clone(), uniform, armed: armed.clone() };
            let found = subject(&trial)?;
            let replayed = match &found {
                Ok(_) => armed.clone(),
                Err((work_item, panic)) => match work_item[..] {
                    [id] if armed.contains(&id) => id..id + 1,
                    _ => return Err(format!("with {armed:?} armed, another panicked: {panic}")),
                },
            };
            let expected = oracle(&Trial { armed: replayed, ..trial })?;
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

fn difference(expected: &Outcome, found: &Outcome, rows: &[Row]) -> Option<String> {
    let describe = |outcome: &Outcome| match outcome {
        Ok(_) => "no panic".to_owned(),
        Err((_, panic)) => panic.clone(),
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
