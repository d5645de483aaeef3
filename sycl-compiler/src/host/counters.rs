//! Has a loop that counts down, as `step_by`'s does, count its rounds instead.
//!
//! That number is the same in all lanes, even if each has its own number of rounds to go.

use crate::cfg::Cfg;
use crate::llvm::{Builder, Opcode, Predicate, Value};

/// Each loop of `function` has one way in and one way back.
pub(super) fn run(function: Value) {
    let cfg = Cfg::of(function);
    for around in &cfg.loops {
        for phi in cfg.blocks[around.header].phis() {
            let [mut first, mut next] = phi.incoming()[..] else { continue };
            if around.latches.iter().any(|&latch| cfg.blocks[latch] == first.1) {
                std::mem::swap(&mut first, &mut next);
            }
            let of = phi.type_of();
            if next.0.opcode() != Opcode::Add || next.0.operands() != [phi, of.all_ones()] {
                continue;
            }
            let is_test = |user: &Value| {
                user.opcode() == Opcode::Compare
                    && matches!(user.relation().0, Predicate::Equal | Predicate::Unequal)
                    && user.operands()[1] == of.zero()
                    && cfg.number_of(*user).is_some_and(|block| around.body[block])
            };
            let Some(test) = next.0.users().into_iter().find(is_test) else { continue };

            let (round, one) = (Builder::before(phi).phi(of), of.number(1));
            round.add_incoming(of.zero(), first.1);
            round.add_incoming(Builder::before(next.1.terminator()).add(round, one), next.1);
            test.set_operand(0, round);
            test.set_operand(1, Builder::before(first.1.terminator()).subtract(first.0, one));
        }
    }
}
