//! Takes out what a kernel tells the checking device, which runs only the plain form.

use crate::llvm::{Module, Opcode, Value};

/// It need not be linked: all that `turn_off` leaves is a dev build's test of its address for null.
pub(crate) const SWITCH: &str = "sycl::kernel::checks::IS_CHECKING";
const STEP: &str = "sycl.check";

pub(crate) fn turn_off(module: &Module) {
    let switches = module.globals().into_iter().filter(|global| global.path() == SWITCH);
    for load in switches.flat_map(Value::users).filter(|user| user.opcode() == Opcode::Load) {
        load.replace_with(load.type_of().zero());
        load.delete();
    }
}

/// Nothing in `module` unwinds any more.
pub(crate) fn remove_steps(module: &Module) {
    module.calls_to(STEP).into_iter().for_each(Value::delete);
}
