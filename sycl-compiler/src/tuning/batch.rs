//! Has each thread run several work-items of a short kernel, and start all their loads at once.
//!
//! One small load a thread cannot keep a GPU's memory busy. A thread takes the same place in each of
//! several neighbouring groups, so that every access stays as contiguous as it was, at any alignment.
//! Work-items of a plain range are unordered, so one's loads may pass another's stores.

use std::collections::HashSet;

use crate::cfg::Cfg;
use crate::llvm::{Block, Builder, Linkage, Module, Opcode, Type, Value};
use crate::passes::argument_block;
use crate::passes::leave_host::OUT_OF_LINE_PREFIX;
use crate::support::abi::LaunchHeader;
use crate::targets::Target;

const ITEMS: usize = 4;
/// A longer kernel is not waiting for memory.
const MOST_INSTRUCTIONS: usize = 400;
/// Nor is one that has this much in flight already.
const MOST_LOADED_BYTES: u64 = 64;

const ITEM: &str = "sycl.item";
const NEXT_ITEM: &str = "sycl.next_item";

/// What the work-item's function is called for.
#[derive(Clone, Copy)]
enum Errand {
    Run = 0,
    /// Only to return whether the work-item passes its guards.
    Ask = 1,
    /// To run one that does.
    Trust = 2,
}

/// Returns how many work-items a thread now runs.
pub(super) fn run(
    module: &Module,
    entry: Value,
    header_offset: u64,
    axis: usize,
    target: &dyn Target,
) -> usize {
    let machine = target.machine();
    if !would_gain(entry, target) {
        return 1;
    }
    let group_id = format!("{}{}", target.facts().group_id_prefix, ["x", "y", "z"][axis]);
    let guards = guards(entry);
    let item = outline(module, entry, header_offset, &group_id);
    serve_errands(item, &guards);

    let block = entry.parameters()[0];
    item.set_linkage(Linkage::External);
    module.link(machine.parse(&batch_function(&block.type_of().name())));
    let builder = Builder::at_end(entry.add_block());
    builder.call_by_name(module, "sycl.batch", Type::void(), &[block]);
    builder.leave_with_nothing();
    for name in [ITEM, "sycl.batch"] {
        module.function(name).expect("it was just made").set_linkage(Linkage::Internal);
    }
    machine.run(module, "always-inline,globaldce,function(instsimplify,simplifycfg)");

    let starts = entry.instructions().into_iter().filter(|call| call.is_call_to(NEXT_ITEM));
    let mut starts: Vec<_> = starts.collect();
    starts.sort_by_key(|start| start.arguments()[0].as_integer());
    starts.iter().for_each(|&start| hoist_loads(start, starts[0]));
    starts.into_iter().for_each(Value::delete);
    machine.run_on_function(entry, "early-cse,instcombine,early-cse,simplifycfg");
    ITEMS
}

fn would_gain(entry: Value, target: &dyn Target) -> bool {
    let (cfg, instructions) = (Cfg::of(entry), entry.instructions());
    let is_load = |i: &&Value| {
        i.opcode() == Opcode::Load && argument_block::offset_read_by(**i, entry).is_none()
    };
    let sizes = instructions.iter().filter(is_load).map(|i| target.machine().size_of(i.type_of()));
    // Loops are work enough, may be uneven, and may wait for another work-item.
    cfg.loops.is_empty()
        && !cfg.irreducible.contains(&true)
        && instructions.len() <= MOST_INSTRUCTIONS
        && sizes.sum::<u64>() <= MOST_LOADED_BYTES
        && instructions.iter().all(|i| {
            let is_known = i.is_call_to("llvm.") || i.is_call_to(OUT_OF_LINE_PREFIX);
            !i.is_atomic() && (i.callee().is_none() || is_known)
        })
}

/// Whether it only computes, so that it can run early, or twice.
fn is_pure(instruction: Value) -> bool {
    match instruction.opcode() {
        Opcode::Call => instruction.callee().is_some_and(|f| f.has_attribute("speculatable")),
        Opcode::Load | Opcode::Store | Opcode::Alloca | Opcode::Phi | Opcode::Fence => false,
        Opcode::AtomicUpdate | Opcode::CompareExchange => false,
        _ => instruction.next().is_some(),
    }
}

/// The branches at the start by which a work-item leaves, by its position alone. Each comes with the
/// position, among its successors, of the block where the others go on.
fn guards(entry: Value) -> Vec<(Value, usize)> {
    let cfg = Cfg::of(entry);
    let (mut guards, mut block) = (Vec::new(), 0);
    let leaves = |block: usize| cfg.blocks[block].first_instruction().opcode() == Opcode::Return;
    while let [then, otherwise] = cfg.successors[block][..] {
        let (mut body, onward) = (cfg.blocks[block].instructions(), usize::from(leaves(then)));
        let branch = body.pop().expect("a block has a terminator");
        let is_harmless = |&i: &Value| {
            is_pure(i)
                || i.opcode() == Opcode::Alloca
                || argument_block::offset_read_by(i, entry).is_some()
        };
        block = [then, otherwise][onward];
        if branch.opcode() != Opcode::Branch
            || leaves(then) == leaves(otherwise)
            || cfg.predecessors[block].len() > 1
            || cfg.blocks[block].first_instruction().opcode() == Opcode::Phi
            || !body.iter().all(is_harmless)
        {
            break;
        }
        guards.push((branch, onward));
    }
    guards
}

/// Moves the entry's code to a function of the block, the work-item's slot in its batch, and an errand.
fn outline(module: &Module, entry: Value, header_offset: u64, group_id: &str) -> Value {
    let (block, word) = (entry.parameters()[0], Type::integer(32));
    let is_grid = |&load: &Value| {
        argument_block::offset_read_by(load, entry)
            == Some(header_offset + std::mem::offset_of!(LaunchHeader, grid) as u64)
    };
    // A panic's report names the hardware's group, so the slot goes with the number of the grid.
    let grids: Vec<_> = entry.instructions().into_iter().filter(is_grid).collect();
    let groups = module.calls_to(group_id).into_iter().filter(|call| call.function() == entry);
    let scaled: Vec<_> = groups.chain(grids).collect();

    let item = module.add_function(ITEM, Type::integer(1).function(&[block.type_of(), word, word]));
    item.add_attribute("alwaysinline");
    item.take_blocks(entry);
    block.replace_with(item.parameters()[0]);
    for number in scaled {
        let (users, builder) = (number.users(), Builder::before(number.next().expect("no end")));
        let first = builder.multiply(number, Value::integer(32, ITEMS as u64));
        let own = builder.add(first, item.parameters()[1]);
        users.into_iter().for_each(|user| user.replace_operand(number, own));
    }
    item
}

fn serve_errands(item: Value, guards: &[(Value, usize)]) {
    let truth = |holds: bool| Value::integer(1, holds.into());
    let is = |builder: &Builder, errand: Errand| {
        builder.equal(item.parameters()[2], Value::integer(32, errand as u64))
    };
    for end in item.instructions().into_iter().filter(|end| end.opcode() == Opcode::Return) {
        Builder::before(end).leave(truth(false));
        end.delete();
    }
    for &(branch, onward) in guards {
        let (builder, condition) = (Builder::before(branch), branch.operands()[0]);
        let trusted = builder.select(is(&builder, Errand::Trust), truth(onward == 0), condition);
        branch.replace_operand(condition, trusted);
    }
    let answer = |question: Block, rest: Block| {
        let (builder, yes) = (Builder::at_end(question), item.add_block());
        builder.branch_if(is(&builder, Errand::Ask), yes, rest);
        Builder::at_end(yes).leave(truth(true));
    };
    match guards.last() {
        Some(&(branch, onward)) => {
            let question = item.add_block();
            answer(question, branch.block().successors()[onward]);
            branch.set_successor(onward, question);
        }
        None => {
            let (question, first) = (item.add_block(), item.blocks()[0]);
            question.move_before(first);
            let allocas = first.instructions().into_iter().filter(|i| i.opcode() == Opcode::Alloca);
            allocas.for_each(|alloca| Builder::at_end(question).take(alloca));
            answer(question, first);
        }
    }
}

/// IR that runs a thread's work-items in a straight line if they all pass their guards, and otherwise
/// in a loop.
fn batch_function(block: &str) -> String {
    let call = |slot: &str, errand: Errand| {
        format!("call i1 @{ITEM}({block} %block, i32 {slot}, i32 {})", errand as u32)
    };
    let (mut asking, mut running) = (String::new(), String::new());
    for slot in 0..ITEMS {
        let [ask, trust] = [Errand::Ask, Errand::Trust].map(|it| call(&slot.to_string(), it));
        asking +=
            &format!("%own{slot} = {ask}\n%all{} = and i1 %all{slot}, %own{slot}\n", slot + 1);
        running += &format!("call void @{NEXT_ITEM}(i32 {slot})\n{trust}\n");
    }
    format!(
        "declare i1 @{ITEM}({block}, i32, i32)
         declare void @{NEXT_ITEM}(i32) noduplicate
         define void @sycl.batch({block} %block) alwaysinline convergent nounwind {{
         start:
           %all0 = and i1 true, true
           {asking}
           br i1 %all{ITEMS}, label %straight, label %loop
         straight:
           {running}
           ret void
         loop:
           %slot = phi i32 [0, %start], [%next, %loop]
           {}
           %next = add i32 %slot, 1
           %more = icmp ult i32 %next, {ITEMS}
           br i1 %more, label %loop, label %end, !llvm.loop !0
         end:
           ret void
         }}
         !0 = distinct !{{!0, !{{!\"llvm.loop.unroll.disable\"}}}}",
        call("%slot", Errand::Run)
    )
}

/// Moves to before `place` the loads that the work-item which begins at `start` is sure to make, and
/// which none of its own stores can affect.
fn hoist_loads(start: Value, place: Value) {
    let own = std::iter::successors(start.next(), |instruction| instruction.next());
    let own = own.take_while(|i| i.callee().is_none() || is_pure(*i) || i.is_lifetime_marker());
    let (mut movable, mut fixed, mut has_stored) = (Vec::new(), HashSet::new(), false);
    for instruction in own.collect::<Vec<_>>() {
        let is_free = match instruction.opcode() {
            Opcode::Load => {
                // Each work-item's variables may come to share the same memory.
                let origins = instruction.operands()[0].origins();
                let is_argument = argument_block::offset_read_by(instruction, start.function());
                !instruction.is_volatile()
                    && origins.iter().all(|origin| origin.opcode() != Opcode::Alloca)
                    && (!has_stored
                        || is_argument.is_some()
                        || instruction.has_metadata("invariant.load"))
            }
            _ => is_pure(instruction),
        };
        has_stored |= instruction.opcode() == Opcode::Store;
        if is_free && instruction.operands().iter().all(|operand| !fixed.contains(operand)) {
            movable.push(instruction);
        } else {
            fixed.insert(instruction);
        }
    }
    let mut needed = HashSet::new();
    for &instruction in movable.iter().rev() {
        if instruction.opcode() == Opcode::Load || needed.contains(&instruction) {
            needed.extend(instruction.operands().into_iter().chain([instruction]));
        }
    }
    let builder = Builder::before(place);
    for instruction in movable.into_iter().filter(|i| needed.contains(i)) {
        // LLVM would sink such a load to the block that uses it again.
        if instruction.block() != place.block() {
            instruction.remove_metadata("invariant.load");
        }
        builder.take(instruction);
    }
}
