//! A kernel's second image, which is right only for some launches, and faster for those.
//!
//! It comes with *premises* about the arguments and the range. The runtime proves them for every
//! work-item at submission, and launches the general image if it cannot.

mod addresses;
mod batch;
mod checks;
mod facts;
mod formula;
mod narrow;
#[allow(unreachable_pub, reason = "the text is shared with the runtime")]
pub(crate) mod term;

use self::formula::Formulas;
use self::term::Term;
use crate::llvm::{Module, Value};
use crate::passes::describe::{Kernel, Launches};
use crate::passes::{coordinates, leave_host, local_limits};
use crate::targets::Target;

/// In a larger kernel, a few checks are not worth a second compilation.
const MOST_INSTRUCTIONS: usize = 6000;

/// What the runtime must know about a tuned image.
pub(crate) struct Tuning {
    /// How many groups along each axis one of the hardware's runs.
    pub(crate) batch: [usize; 3],
    pub(crate) premises: Vec<Term>,
}

/// Whether to try. `module` is optimised.
pub(crate) fn may_pay(module: &Module, entry: Value, kernel: &Kernel) -> bool {
    kernel.launches != Launches::Once
        && leave_host::is_whole(module, entry)
        && entry.instructions().len() <= MOST_INSTRUCTIONS
}

/// Tunes `module`, unless that would gain nothing, and then leaves it unusable.
pub(crate) fn run(
    module: &Module,
    entry: Value,
    kernel: &Kernel,
    target: &dyn Target,
) -> Option<Tuning> {
    let machine = target.machine();
    module.remove_debug_information();
    let mut formulas = Formulas::new(entry, kernel.header_offset, target.facts().local_id_prefix);
    narrow::require_small_range(module, &mut formulas)?;
    let proved = checks::remove_provable(entry, &mut formulas);
    machine.run_on_function(entry, "instsimplify,simplifycfg,adce");
    let is_gpu = target.facts().is_gpu;
    if is_gpu {
        narrow::run(module, machine, entry, &mut formulas);
    } else {
        local_limits::run(module, target.facts().local_id_prefix);
    }
    coordinates::remove_markers(module);
    machine.run(module, "always-inline,function(instcombine,early-cse,simplifycfg),globaldce");
    // They have served, and would keep dead values alive.
    module.calls_to("llvm.assume").into_iter().for_each(Value::delete);
    machine.run_on_function(entry, "adce,simplifycfg");

    let mut batch = [1; 3];
    if let Launches::Independent { axis } = kernel.launches
        && is_gpu
    {
        batch[axis] = batch::run(module, entry, kernel.header_offset, axis, target);
    }
    (proved > 0 || batch != [1; 3]).then_some(())?;
    if is_gpu {
        addresses::run(machine, entry, &mut formulas);
    }
    Some(Tuning { batch, premises: formulas.into_terms() })
}
