//! Makes it a premise that what indices are computed from fits 32 bits, which is a GPU's own width.

use std::collections::HashSet;

use super::formula::Formulas;
use crate::cfg::Cfg;
use crate::llvm::{Builder, Linkage, Machine, Module, Opcode, Type, Value};
use crate::passes::coordinates;

const NARROW: &str = "
    declare void @llvm.assume(i1)
    define i64 @sycl.narrow(i64 %wide) alwaysinline {
      %low = trunc i64 %wide to i32
      %fits = icmp sge i32 %low, 0
      call void @llvm.assume(i1 %fits)
      %narrow = zext i32 %low to i64
      ret i64 %narrow
    }";

/// Comes before any other premise, so that there is room for it.
pub(super) fn require_small_range(module: &Module, formulas: &mut Formulas) -> Option<()> {
    let mut coordinates = coordinates::markers(module).into_iter().map(coordinates::marked_by);
    coordinates.all(|known| known.is_some_and(|it| formulas.require_small(it))).then_some(())
}

pub(super) fn run(module: &Module, machine: &Machine, entry: Value, formulas: &mut Formulas) {
    let is_required =
        |&load: &Value| formulas.field(load).is_some_and(|field| formulas.require_small(field));
    for wide in index_sources(module, entry).into_iter().filter(is_required) {
        let builder = Builder::before(wide);
        let low = builder.load(Type::integer(32), wide.operands()[0]).aligned(wide.alignment());
        low.set_non_negative();
        wide.replace_with(builder.resize_signed(low, 64));
    }
    module.link(machine.parse(NARROW));
    let narrow = module.function("sycl.narrow").expect("it was just linked");
    for wide in coordinates::markers(module) {
        let users = wide.users();
        let narrowed =
            Builder::before(wide.next().expect("it ends no block")).call(narrow, &[wide]);
        users.into_iter().for_each(|user| user.replace_operand(wide, narrowed));
    }
    narrow.set_linkage(Linkage::Internal);
}

/// The 64-bit loads that reach an address or a bounds check by linear arithmetic alone. A seed or a
/// hash's multiplier, which would not fit, passes through something else first.
fn index_sources(module: &Module, entry: Value) -> Vec<Value> {
    let cfg = Cfg::of(entry);
    let uses = coordinates::markers(module).into_iter().flat_map(Value::users);
    let limits = uses.filter(|user| user.opcode() == Opcode::Compare);
    let mut unvisited: Vec<_> = limits.flat_map(Value::operands).collect();
    for (block, successors) in cfg.successors.iter().enumerate() {
        for instruction in cfg.blocks[block].instructions() {
            let is_check = || successors.iter().any(|&next| !cfg.can_return[next]);
            match instruction.opcode() {
                Opcode::ElementPointer => unvisited.extend(&instruction.operands()[1..]),
                Opcode::Branch if successors.len() == 2 && is_check() => {
                    let condition = instruction.operands()[0];
                    if condition.opcode() == Opcode::Compare {
                        unvisited.extend(condition.operands());
                    }
                }
                _ => {}
            }
        }
    }
    let (mut seen, mut loads) = (HashSet::new(), Vec::new());
    while let Some(value) = unvisited.pop() {
        match value.opcode() {
            _ if value.type_of().integer_bits() != Some(64) || !seen.insert(value) => {}
            Opcode::Load => loads.push(value),
            Opcode::Add | Opcode::Subtract | Opcode::Multiply | Opcode::Phi => {
                unvisited.extend(value.operands())
            }
            Opcode::Or if value.is_disjoint() => unvisited.extend(value.operands()),
            Opcode::ShiftLeft => unvisited.push(value.operands()[0]),
            _ => {}
        }
    }
    loads
}
