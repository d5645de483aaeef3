//! What the branches on the way to a block say about its values.

use crate::cfg::Cfg;
use crate::llvm::{Opcode, Predicate, Value};
use crate::passes::reserved_memory;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Below,
    AtMost,
    Differs,
}

/// A comparison of unsigned integers.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fact(pub(super) Value, pub(super) Relation, pub(super) Value);

/// The conditions that, all together, are the same as `condition` having the value `truth`. Each comes
/// with its own truth, and with the instruction that uses it.
pub(super) fn parts(condition: Value, truth: bool, user: Value) -> Vec<(Value, bool, Value)> {
    let is = |value: Value, flag: bool| value.as_integer() == Some(flag.into());
    let pair = match (condition.opcode(), truth) {
        (Opcode::And, true) | (Opcode::Or, false) => Some([0, 1]),
        (Opcode::Select, true) if is(condition.operands()[2], false) => Some([0, 1]),
        (Opcode::Select, false) if is(condition.operands()[1], true) => Some([0, 2]),
        _ => None,
    };
    // A part is changed in place, which must not reach any other user.
    match pair.filter(|_| condition.users().len() == 1) {
        Some(pair) => pair.map(|at| parts(condition.operands()[at], truth, condition)).concat(),
        None => vec![(condition, truth, user)],
    }
}

/// The facts that are the same as the one comparison `condition` having the value `truth`.
pub(super) fn of_comparison(condition: Value, truth: bool) -> Option<Vec<Fact>> {
    use Relation::*;
    (condition.opcode() == Opcode::Compare).then_some(())?;
    let [a, b] = condition.operands()[..] else { return None };
    Some(match (condition.predicate(), truth) {
        (Predicate::Equal, true) | (Predicate::Unequal, false) => {
            vec![Fact(a, AtMost, b), Fact(b, AtMost, a)]
        }
        (Predicate::Unequal, true) | (Predicate::Equal, false) => vec![Fact(a, Differs, b)],
        (Predicate::Below, true) | (Predicate::AtLeast, false) => vec![Fact(a, Below, b)],
        (Predicate::AtMost, true) | (Predicate::Above, false) => vec![Fact(a, AtMost, b)],
        (Predicate::Above, true) | (Predicate::AtMost, false) => vec![Fact(b, Below, a)],
        (Predicate::AtLeast, true) | (Predicate::Below, false) => vec![Fact(b, AtMost, a)],
        (Predicate::Other, _) => return None,
    })
}

/// All that `user`'s `condition` having the value `truth` says, if facts can say it.
pub(super) fn of_condition(condition: Value, truth: bool, user: Value) -> Option<Vec<Fact>> {
    let each = parts(condition, truth, user).into_iter();
    let facts = each.map(|(part, truth, _)| of_comparison(part, truth));
    Some(facts.collect::<Option<Vec<_>>>()?.concat())
}

/// What holds when control passes from one block to the other.
pub(super) fn on_edge(cfg: &Cfg, from: usize, to: usize) -> Option<Vec<Fact>> {
    let branch = cfg.blocks[from].terminator();
    match cfg.successors[from][..] {
        [then, otherwise] if branch.opcode() == Opcode::Branch && then != otherwise => {
            of_condition(branch.operands()[0], to == then, branch)
        }
        _ => None,
    }
}

/// The facts under which `block` runs, unless something else decides that too. `joins` has each
/// block's immediate post-dominator.
pub(super) fn guarding(cfg: &Cfg, joins: &[Option<usize>], mut block: usize) -> Option<Vec<Fact>> {
    // What comes before a reducing kernel's note of its grid only decides which work-items exist.
    let starts_work_item = |block: usize| {
        cfg.blocks[block].instructions().into_iter().any(reserved_memory::is_grid_note)
    };
    let mut facts = Vec::new();
    while block != 0 && !starts_work_item(block) {
        let before = cfg.immediate_dominator(block);
        if !std::iter::successors(joins[before], |&join| joins[join]).any(|join| join == block) {
            // A loop's own back edges come from blocks that have passed this way already.
            let entries = cfg.predecessors[block].iter().filter(|&&p| !cfg.dominates(block, p));
            entries.eq([&before]).then_some(())?;
            facts.extend(on_edge(cfg, before, block)?);
        }
        block = before;
    }
    Some(facts)
}
