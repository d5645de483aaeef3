//! Turns the checks that lead to a panic into premises.

use super::facts;
use super::formula::{Formulas, Place};
use crate::cfg::Cfg;
use crate::llvm::{Opcode, Value};

/// Makes each check pass that the host could decide for the whole launch, and counts them.
///
/// A check under a condition that the host cannot see stays. As a premise it might fail for work-items
/// that never reach it.
pub(super) fn remove_provable(entry: Value, formulas: &mut Formulas) -> usize {
    let cfg = &Cfg::of(entry);
    let joins = cfg.immediate_post_dominators();
    let mut proved = Vec::new();
    for (block, successors) in cfg.successors.iter().enumerate() {
        let (branch, &[then, otherwise]) = (cfg.blocks[block].terminator(), &successors[..]) else {
            continue;
        };
        if branch.opcode() != Opcode::Branch || cfg.can_return[then] == cfg.can_return[otherwise] {
            continue;
        }
        let Some(facts) = facts::guarding(cfg, &joins, block) else { continue };
        let place = Place { cfg, facts: &facts };
        if !facts.iter().all(|&fact| formulas.can_use(fact, place)) {
            continue;
        }
        for part @ (condition, truth, _) in
            facts::parts(branch.operands()[0], cfg.can_return[then], branch)
        {
            let claims = facts::of_comparison(condition, truth);
            if claims.is_some_and(|claims| formulas.require(&claims, place)) {
                proved.push(part);
            }
        }
    }
    for &(condition, truth, user) in &proved {
        user.replace_operand(condition, Value::integer(1, truth.into()));
    }
    proved.len()
}
