//! Finds a kernel that reads what `no_init` lent it as `&mut`.
//!
//! Nothing sees those reads. So the launch runs twice, in the same order, on different old contents, and
//! must give the same results.

use std::mem::MaybeUninit;
use std::slice;

use super::report::Reporter;
use crate::backend::{Launch, Operand, Role};
use crate::value::error::{Error, Result};

/// Each byte of a blank operand, in each run. The second makes floats that are not too small to matter,
/// and is what any element that is left unwritten shows afterwards.
const FILLINGS: [u8; 2] = [0, 0x3f];

type Contents = Vec<MaybeUninit<u8>>;

/// Which run a checked launch is in.
pub(in crate::backend::cpu) enum Run {
    Only,
    /// With what each written operand held before.
    First(Vec<Contents>),
    /// With what each held after the first.
    Second(Vec<Contents>),
}

fn written(launch: &Launch) -> impl Iterator<Item = &Operand> {
    let operands = launch.inspection.iter().flat_map(|inspection| &inspection.operands);
    operands.filter(|operand| operand.role != Role::Read)
}

/// # Safety
///
/// The operand's launch is running, and none of its work-items is during `'a`.
unsafe fn runs<'a>(operand: &Operand) -> impl Iterator<Item = &'a mut [MaybeUninit<u8>]> + use<'a> {
    // SAFETY: the caller's promise; the launch has these bytes to itself.
    operand
        .span
        .runs()
        .map(|(start, bytes)| unsafe { slice::from_raw_parts_mut(start.0.cast(), bytes) })
}

/// # Safety
///
/// As for [`runs`].
unsafe fn fill_blanks(launch: &Launch, byte: u8) {
    for blank in written(launch).filter(|operand| operand.is_blank) {
        // SAFETY: the caller's promise, and `no_init` elements accept any bits.
        unsafe { runs(blank) }.for_each(|run| run.fill(MaybeUninit::new(byte)));
    }
}

impl Run {
    /// # Safety
    ///
    /// For this and the other methods, `launch` is running, and none of its work-items is.
    pub(in crate::backend::cpu) unsafe fn begin(launch: &Launch) -> Result<Self> {
        let lends_blanks = written(launch).any(|it| it.role == Role::Lent && it.is_blank);
        let is_alone = written(launch).all(|it| !it.is_shared() || !it.is_open_to_host);
        let save = |operand: &Operand| {
            let mut contents = Contents::new();
            let bytes = operand.span.rect.volume() * operand.span.element_size;
            contents.try_reserve_exact(bytes).map_err(|_| Reporter(launch).no_memory())?;
            // SAFETY: the caller's promise.
            unsafe { runs(operand) }.for_each(|run| contents.extend_from_slice(run));
            Ok(contents)
        };
        let (run, filling) = match lends_blanks && is_alone {
            true => (Self::First(written(launch).map(save).collect::<Result<_>>()?), FILLINGS[0]),
            false => (Self::Only, FILLINGS[1]),
        };
        // SAFETY: the caller's promise.
        unsafe { fill_blanks(launch, filling) };
        Ok(run)
    }

    /// Ends a run that has not failed, and gives the next, if there is one.
    pub(in crate::backend::cpu) unsafe fn end(self, launch: &Launch) -> Result<Option<Self>> {
        match self {
            Self::Only => Ok(None),
            Self::First(mut saved) => {
                for (operand, contents) in written(launch).zip(&mut saved) {
                    let mut rest = &mut contents[..];
                    // SAFETY: the caller's promise.
                    for run in unsafe { runs(operand) } {
                        run.swap_with_slice(
                            rest.split_off_mut(..run.len()).expect("all were saved"),
                        );
                    }
                }
                // SAFETY: the caller's promise.
                unsafe { fill_blanks(launch, FILLINGS[1]) };
                Ok(Some(Self::Second(saved)))
            }
            Self::Second(first) => {
                for (operand, first) in written(launch).zip(&first).filter(|(it, _)| it.is_unpadded)
                {
                    // SAFETY: the caller's promise.
                    if let Some(address) = unsafe { first_difference(operand, first) } {
                        return Err(Reporter(launch).result_of_blank(operand, address));
                    }
                }
                Ok(None)
            }
        }
    }

    /// What a failure in this run means.
    pub(in crate::backend::cpu) fn explain(&self, launch: &Launch, failure: Error) -> Error {
        match self {
            Self::Second(_) => Reporter(launch).failure_from_blank(&failure),
            _ => failure,
        }
    }
}

/// # Safety
///
/// As for [`runs`]. The operand has no padding, and `first` was copied from it.
unsafe fn first_difference(operand: &Operand, mut first: &[MaybeUninit<u8>]) -> Option<usize> {
    // SAFETY: the caller's promise, so every byte is initialised.
    unsafe {
        runs(operand).find_map(|run| {
            let (before, now) =
                (first.split_off(..run.len())?.assume_init_ref(), run.assume_init_ref());
            let differs =
                |(&before, &now)| before != now && !(operand.is_blank && [before, now] == FILLINGS);
            let at = (before != now).then(|| before.iter().zip(now).position(differs))??;
            Some(run.as_ptr().addr() + at)
        })
    }
}
