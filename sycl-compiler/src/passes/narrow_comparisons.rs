//! Compares in 32 bits the 64-bit integers that are known to fit them.
//!
//! LLVM keeps a comparison wide if the wide value has another use, as an index has in the report of its
//! bounds check. On a GPU that is two instructions, one after the other, in front of a load.

use crate::llvm::{Builder, Opcode, Predicate, Value};

/// How far back a value's width is sought.
const DEPTH: u32 = 4;

pub(crate) fn run(function: Value) {
    for comparison in function.instructions() {
        if comparison.opcode() != Opcode::Compare || comparison.predicate() == Predicate::Other {
            continue;
        }
        let sides = comparison.operands();
        if sides.iter().all(|&side| side.type_of().integer_bits() == Some(64) && fits(side, DEPTH))
        {
            let builder = Builder::before(comparison);
            let [a, b] = [sides[0], sides[1]].map(|side| builder.resize_signed(side, 32));
            comparison.replace_with(builder.compare(comparison.predicate(), a, b));
            comparison.delete();
        }
    }
}

/// Whether the upper half of a 64-bit value is zero.
fn fits(value: Value, depth: u32) -> bool {
    let operand_fits = |&operand: &Value| depth > 0 && fits(operand, depth - 1);
    match value.opcode() {
        Opcode::ZeroExtend => value.operands()[0].type_of().integer_bits() <= Some(32),
        Opcode::And => value.operands().iter().any(operand_fits),
        Opcode::Phi => value.incoming().iter().all(|(incoming, from)| {
            // A loop's counter comes round only while it is below its bound.
            let branch = from.terminator();
            let is_bounded = || {
                let test = branch.operands()[0];
                test.opcode() == Opcode::Compare
                    && test.predicate() == Predicate::Below
                    && test.operands()[0] == *incoming
                    && operand_fits(&test.operands()[1])
            };
            let comes_if_true = matches!(from.successors()[..], [then, otherwise]
                if branch.opcode() == Opcode::Branch && then == value.block() && otherwise != then);
            comes_if_true && is_bounded() || operand_fits(incoming)
        }),
        _ => value.as_integer().is_some_and(|number| number <= u32::MAX.into()),
    }
}
