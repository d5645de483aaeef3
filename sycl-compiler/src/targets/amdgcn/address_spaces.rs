//! Moves variables to the address spaces that AMD's back end needs them in. Their uses keep generic
//! pointers, which LLVM narrows where it can.

use crate::llvm::{Builder, Module, Opcode, Type, Value};

const GLOBAL: u32 = 1;

/// `module` has AMD's data layout already.
pub(super) fn move_allocas(module: &Module) {
    let is_generic = |i: &Value| i.opcode() == Opcode::Alloca && i.type_of() == Type::pointer();
    for old in module.instructions().into_iter().filter(is_generic).collect::<Vec<_>>() {
        let builder = Builder::before(old);
        let new = builder.alloca(old.allocated_type()).aligned(old.alignment());
        for marker in old.users().into_iter().filter(|user| user.is_lifetime_marker()) {
            let name = marker.callee().expect("it is a call").name().replace(".p0", ".p5");
            Builder::before(marker).call_by_name(module, &name, Type::void(), &[new]);
            marker.delete();
        }
        old.replace_with(builder.generic_address(new));
        old.delete();
    }
}

/// Every global that is defined is a constant by now.
pub(super) fn move_globals(module: &Module) {
    for old in module.globals().into_iter().filter(|global| global.type_of() == Type::pointer()) {
        let value = old.initializer().expect("declarations have been refused");
        old.replace_with(
            module.add_constant(value, GLOBAL).aligned(old.alignment()).generic_address(),
        );
        old.delete();
    }
}
