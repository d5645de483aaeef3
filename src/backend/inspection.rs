//! What the checking device needs to know of a launch's memory.

use std::ops;

use super::Span;
use crate::value::axes::{Axes, delinearize, per_axis};

#[derive(Clone)]
pub(crate) struct Inspection {
    /// It decides the order of the work-items.
    pub(crate) seed: u64,
    pub(crate) operands: Vec<Operand>,
    /// The bytes of each local array in its group's memory, and the size of its elements.
    pub(crate) local_arrays: Vec<(ops::Range<usize>, usize)>,
}

impl Inspection {
    #[cold]
    pub(crate) fn new(seed: u64) -> Box<Self> {
        Box::new(Self { seed, operands: Vec::new(), local_arrays: Vec::new() })
    }

    /// The last line of a report.
    pub(crate) fn note(&self) -> String {
        format!("\n  note: SYCL_CHECK_SEED={} repeats this order of work-items", self.seed)
    }
}

/// How a kernel reaches an operand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Read,
    /// Through `&mut`, whose accesses nothing sees.
    Lent,
    Shared,
    Pointer,
    Reduction,
}

/// The part of a buffer that one argument reaches.
#[derive(Clone)]
pub(crate) struct Operand {
    pub(crate) role: Role,
    pub(crate) span: Span,
    pub(crate) dimensions: usize,
    /// The position that the kernel's argument calls zero.
    pub(crate) origin: Axes,
    /// The addresses of the whole buffer.
    pub(crate) allocation: ops::Range<usize>,
    /// Whether it is `no_init`.
    pub(crate) is_blank: bool,
    /// Whether its elements are known to have no padding.
    pub(crate) is_unpadded: bool,
    /// Whether the host may use it while the kernel runs.
    pub(crate) is_open_to_host: bool,
}

impl Operand {
    pub(crate) fn is_shared(&self) -> bool {
        matches!(self.role, Role::Shared | Role::Pointer)
    }

    /// The kernel's index of the element that has `address`, if that is one of these.
    pub(crate) fn index_of(&self, address: usize) -> Option<Axes> {
        let Span { base, outer, rect, element_size, .. } = self.span;
        let rank = address.checked_sub(base.0.addr())?.checked_div(element_size)?;
        let at = (rank < outer.iter().product()).then(|| delinearize(rank, outer))?;
        let is_inside = (0..3).all(|a| (rect.start[a]..rect.end[a]).contains(&at[a]));
        is_inside.then(|| per_axis(|a| at[a] - self.origin[a]))
    }
}
