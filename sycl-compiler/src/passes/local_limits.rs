//! Restates `position < limit` as a limit on the local id.
//!
//! A CPU's driver then ends its loop over a group's work-items early. Otherwise it masks all that they do.

use super::coordinates;
use crate::llvm::{Builder, Module, Opcode, Predicate, Value};
use crate::tuning::term::Term;

/// A position is its group's first plus the local id, and never wraps.
pub(crate) fn run(module: &Module, local_id_prefix: &str) {
    let is_local_id = |it: Value| {
        it.opcode() == Opcode::ZeroExtend && it.operands()[0].is_call_to(local_id_prefix)
    };
    for marker in coordinates::markers(module) {
        let sum = marker.arguments()[1];
        let is_sum = sum.opcode() == Opcode::Add || sum.opcode() == Opcode::Or && sum.is_disjoint();
        if !is_sum || !matches!(coordinates::marked_by(marker), Some(Term::Position(_))) {
            continue;
        }
        let (first, local_id) = match sum.operands()[..] {
            [a, b] if is_local_id(b) => (a, b),
            [a, b] if is_local_id(a) => (b, a),
            _ => continue,
        };
        for test in marker.users().into_iter().filter(|it| it.opcode() == Opcode::Compare) {
            let (sides, (relation, is_signed)) = (test.operands(), test.relation());
            let at = usize::from(sides[0] != marker);
            // `a <= b` is the opposite of `b < a`.
            let is_limit = match relation {
                Predicate::Below | Predicate::AtLeast => at == 0,
                Predicate::Above | Predicate::AtMost => at == 1,
                _ => false,
            };
            let limit = sides[1 - at];
            if is_limit && !is_signed && limit.opcode() == Opcode::Load {
                let (builder, mut sides) = (Builder::before(test), [local_id; 2]);
                sides[1 - at] = builder.intrinsic("usub.sat", &[limit.type_of()], &[limit, first]);
                test.replace_with(builder.compare(relation, sides[0], sides[1]));
                test.delete();
            }
        }
    }
}
