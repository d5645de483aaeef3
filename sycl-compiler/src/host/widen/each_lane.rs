//! What has no form for vectors is done in a loop over the running lanes, in their order.

use std::collections::HashMap;

use super::Widener;
use super::arithmetic::LINE;
use super::values::Parts;
use crate::host::treatment::{Treatment, lane_types};
use crate::llvm::{Opcode, Type, Update, Value};

/// Marks an alloca that holds nothing at any barrier.
pub(in crate::host) const TEMPORARY: &str = "sycl.temporary";

/// No chunk has fewer lanes.
const UNROLLED: i64 = 4;

/// A vector in memory, whose lanes can be reached one at a time.
#[derive(Clone, Copy)]
struct Array {
    start: Value,
    of: Type,
    /// As `of`, but in whole bytes.
    stored: Type,
}

impl Widener<'_> {
    /// An array that no other of those `taken` is.
    fn array(&self, of: Type, taken: &mut HashMap<Type, usize>) -> Array {
        let stored =
            of.integer_bits().map_or(of, |bits| Type::integer(bits.max(8).next_power_of_two()));
        let (mut variables, count) =
            (self.variables.borrow_mut(), taken.entry(stored).or_default());
        let all = variables.temporaries.entry(stored).or_default();
        if *count == all.len() {
            let start = self.prologue.alloca(stored.array(self.lanes().into())).aligned(LINE);
            start.set_flag_metadata(TEMPORARY);
            all.push(start);
        }
        *count += 1;
        Array { start: all[*count - 1], of, stored }
    }

    fn convert(&self, value: Value, to: Type) -> Value {
        if value.type_of() == to { value } else { self.builder.resize(value, to) }
    }

    fn needs_vectors(&self, value: Value) -> bool {
        self.shapes.of(value).affine().is_none_or(|affine| affine.by_row)
    }

    /// `value`, after what it is made from, one step at a time, if an addressing mode has those steps.
    /// Only the first then needs a vector, which is often half as wide.
    fn address_chain(&self, value: Value) -> Vec<Value> {
        let is_link = self.shapes.of(value).affine().is_none()
            && matches!(
                value.opcode(),
                Opcode::ElementPointer | Opcode::ZeroExtend | Opcode::SignExtend
            );
        let operands = if is_link { value.operands() } else { Vec::new() };
        match Vec::from_iter(operands.into_iter().filter(|&it| self.needs_vectors(it)))[..] {
            [only] => [self.address_chain(only), vec![value]].concat(),
            _ => vec![value],
        }
    }

    /// Whether `value` is a load just before `user`, which one lane can simply repeat.
    fn can_reload(&self, value: Value, user: Value) -> bool {
        value.opcode() == Opcode::Load
            && self.shapes.flow.node_of(value.block()) == self.shapes.flow.node_of(user.block())
            && value.has_metadata("invariant.load")
            && self.shapes.treatment(value) == Treatment::Rows { step: 1 }
            && !self.needs_vectors(value.operands()[0])
    }

    fn reload(&self, load: Value, lane: Value) -> Value {
        let again = self.builder.copy(load, &[self.at_lane(load.operands()[0], lane)]);
        again.make_volatile();
        again
    }

    pub(super) fn each_lane(&self, instruction: Value) -> Parts {
        let (builder, lanes, taken) = (&self.builder, self.lanes(), &mut HashMap::new());
        let operands = instruction.operands();
        let mut spill = |vector: Value| {
            let array = self.array(vector.type_of().element(), taken);
            builder
                .store(self.convert(vector, array.stored.vector(lanes)), array.start)
                .aligned(LINE);
            array
        };
        let chains: Vec<_> = operands.iter().map(|&it| self.address_chain(it)).collect();
        let is_spilled = |value| self.needs_vectors(value) && !self.can_reload(value, instruction);
        let spilled: Vec<Vec<_>> = (chains.iter())
            .map(|it| if is_spilled(it[0]) { self.vectors(it[0]) } else { Vec::new() })
            .map(|vectors| vectors.into_iter().map(&mut spill).collect())
            .collect();
        let fields = lane_types(instruction.type_of()).filter(|_| !instruction.users().is_empty());
        let results: Vec<_> =
            fields.into_iter().flatten().map(|of| self.array(of, taken)).collect();

        let is_call = instruction.callee().is_some();
        self.for_running_lanes(self.is_thorough && !is_call, |lane| {
            let place = |array: &Array| builder.element(array.stored, array.start, lane);
            let fetch = |array: &Array| {
                let stored = builder.load(array.stored, place(array));
                // The optimiser would rather take it out of the register, which is slower.
                stored.make_volatile();
                self.convert(stored, array.of)
            };
            let own = |(chain, arrays): (&Vec<Value>, &Vec<Array>)| {
                let first = self.computed_at(chain[0], lane).unwrap_or_else(|| {
                    match is_spilled(chain[0]) {
                        true => {
                            self.assemble(chain[0].type_of(), arrays.iter().map(fetch).collect())
                        }
                        false => self.reload(chain[0], lane),
                    }
                });
                chain[1..].iter().fold(first, |before, &link| {
                    let each = link.operands().into_iter();
                    let operands = each.map(|it| self.computed_at(it, lane).unwrap_or(before));
                    builder.operate_like(link, &Vec::from_iter(operands), link.type_of())
                })
            };
            let operands: Vec<_> = chains.iter().zip(&spilled).map(own).collect();
            if is_call && instruction.intrinsic().is_none() {
                self.blame(lane);
            }
            let result = builder.copy(instruction, &operands);
            for (array, field) in results.iter().zip(self.take_apart(result)) {
                builder.store(self.convert(field, array.stored), place(array));
            }
        });
        let gather = |array: Array| {
            let stored = builder.load(array.stored.vector(lanes), array.start).aligned(LINE);
            self.convert(stored, array.of.vector(lanes))
        };
        results.into_iter().map(gather).collect()
    }

    fn for_running_lanes(&self, may_unroll: bool, body: impl Fn(Value)) {
        let (builder, before, word) = (&self.builder, self.builder.block(), Type::integer(64));
        let [repeat, after] = builder.new_blocks();
        builder.branch(repeat);
        builder.enter(repeat);
        // The lanes that are left, or else the next one's number.
        let first = self.mask.get().unwrap_or(word.zero());
        let cursor = builder.phi(first.type_of());
        let one = first.type_of().number(1);
        let (next, last) = if self.mask.get().is_some() {
            body(self.first_of(cursor));
            (builder.and(cursor, builder.subtract(cursor, one)), 0)
        } else {
            let count = if may_unroll { UNROLLED } else { 1 };
            (0..count).for_each(|at| body(builder.add(cursor, word.number(at))));
            (builder.add(cursor, word.number(count)), self.lanes())
        };
        cursor.add_incoming(first, before);
        cursor.add_incoming(next, builder.block());
        builder.branch_if(builder.equal(next, first.type_of().number(last.into())), after, repeat);
        builder.enter(after);
    }

    pub(super) fn store_last_lane(&self, store: Value) -> Parts {
        let (builder, running) = (&self.builder, self.running());
        let above =
            builder.intrinsic("ctlz", &[running.type_of()], &[running, Value::integer(1, 1)]);
        let last = builder.subtract(running.type_of().number((self.lanes() - 1).into()), above);
        let last = builder.resize(last, Type::integer(64));
        let operands: Vec<_> =
            store.operands().into_iter().map(|it| self.at_lane(it, last)).collect();
        builder.copy(store, &operands);
        Vec::new()
    }

    pub(super) fn combine_updates(&self, update: Value) -> Parts {
        let (builder, operands, of) = (&self.builder, update.operands(), update.type_of());
        let lowest = of.number(-1 << (of.integer_bits().unwrap_or(64) - 1));
        let (name, identity) = match update.update() {
            Update::And => ("and", of.all_ones()),
            Update::Or => ("or", of.zero()),
            Update::Xor => ("xor", of.zero()),
            Update::Max => ("umax", of.zero()),
            Update::Min => ("umin", of.all_ones()),
            Update::SignedMax => ("smax", lowest),
            Update::SignedMin => ("smin", builder.not(lowest)),
            _ => ("add", of.zero()),
        };
        let (running, idle) = (self.unpack(self.running()), builder.splat(identity, self.lanes()));
        let values = builder.select(running, self.vector(operands[1]), idle);
        let all =
            builder.intrinsic(&format!("vector.reduce.{name}"), &[values.type_of()], &[values]);
        builder.copy(update, &[self.scalar(operands[0]), all]);
        Vec::new()
    }
}
