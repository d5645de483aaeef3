//! Turns recursion into a loop over a stack of known size, which is checked at every call.
//!
//! A GPU's own stack would not do: only the vendor's compiler knows how much a call takes of it, and
//! an overflow ruins the context. So the functions of each cycle become one, in which a call saves
//! what the caller still needs and jumps, and a return jumps back. It runs after the optimiser, which
//! has removed tail calls and made frames small.

use std::collections::HashSet;

use super::{isolate, panics};
use crate::call_graph::CallGraph;
use crate::cfg::Cfg;
use crate::liveness::Liveness;
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Type, Value};

/// Unless a kernel names its depth, it gets as many frames as fit these bytes, within these limits.
/// A GPU reserves the stack for every work-item that it can hold at once.
const USUAL_BYTES: u64 = 8 << 10;
const USUAL_DEPTHS: [u64; 2] = [64, 1024];

/// Says whether there was any.
pub(crate) fn run(module: &Module, machine: &Machine, depth: Option<u64>) -> bool {
    let cycles = CallGraph::of(module).cycles();
    for functions in &cycles {
        let merged = Merged::new(module, functions);
        merged.replace_calls(module, machine, depth);
        merged.become_their_body();
        machine.run_on_function(merged.function, "sroa,instcombine,simplifycfg");
    }
    !cycles.is_empty()
}

/// The one function. It takes the number of the member to run and then every member's parameters,
/// and returns every member's result.
struct Merged {
    function: Value,
    members: Vec<Member>,
    /// A variable: the number of the running call's frame.
    level: Value,
}

struct Member {
    /// Without a body until the end.
    original: Value,
    entry: Block,
    /// Where its returns lead.
    exit: Block,
    /// Variables, which hold a value only during the jump.
    parameters: Vec<Value>,
    result: Value,
    /// Its own allocas, whose addresses may be kept anywhere.
    objects: Vec<Value>,
    /// Those that it makes to members.
    calls: Vec<Value>,
}

/// What a frame holds, after the 32-bit number of the call that it is making.
struct Layout {
    objects: Vec<(Value, u64)>,
    /// Each call, with the variables that it saves.
    calls: Vec<(Value, Vec<(Value, u64)>)>,
    size: u64,
    alignment: u64,
}

/// A member's result as a value, even if it is `void`.
fn result_type(member: Value) -> Type {
    Some(member.signature().result()).filter(|&of| of != Type::void()).unwrap_or(Type::integer(1))
}

fn number(value: usize) -> Value {
    Value::integer(32, value as u64)
}

impl Merged {
    /// Moves the bodies in. Their calls to each other are still calls.
    fn new(module: &Module, functions: &[Value]) -> Self {
        let results: Vec<_> = functions.iter().copied().map(result_type).collect();
        let parameters = [vec![number(0)], functions.iter().flat_map(|f| f.parameters()).collect()];
        let signature = Type::structure(&results).taking(&parameters.concat());
        let function = module.add_function("recursion", signature);
        function.add_attribute("noinline");

        let start = Builder::at_end(function.add_block());
        let level = start.alloca(Type::integer(32));
        start.store(number(0), level);
        let mut given = function.parameters().into_iter().skip(1);
        let members = functions.iter().map(|&original| {
            let member = Member::move_into(function, &start, original, functions);
            member
                .parameters
                .iter()
                .zip(&mut given)
                .for_each(|(&to, value)| _ = start.store(value, to));
            member
        });
        let members: Vec<_> = members.collect();
        let entries: Vec<_> = members.iter().map(|member| member.entry).collect();
        start.switch(function.parameters()[0], &entries);
        Self { function, members, level }
    }

    fn replace_calls(&self, module: &Module, machine: &Machine, depth: Option<u64>) {
        let layout = self.lay_out(machine);
        let [least, most] = USUAL_DEPTHS;
        let depth = depth.unwrap_or((USUAL_BYTES / layout.size).clamp(least, most));
        let stack = Builder::at_start(self.function).alloca(Type::bytes(depth * layout.size));
        stack.aligned(layout.alignment);
        let level = |builder: &Builder| builder.load(Type::integer(32), self.level);
        let frame =
            |builder: &Builder| builder.element(Type::bytes(layout.size), stack, level(builder));
        let step = |builder: &Builder, by: i32| {
            let next = builder.add(level(builder), Value::integer(32, by.cast_unsigned().into()));
            builder.store(next, self.level);
        };

        for &(object, offset) in &layout.objects {
            for user in object.users().into_iter().collect::<HashSet<_>>() {
                if user.is_lifetime_marker() {
                    user.delete();
                } else {
                    let builder = Builder::before(user);
                    user.replace_operand(object, builder.offset(frame(&builder), offset));
                }
            }
        }

        let too_deep = format!(
            "recursion went deeper than the {depth} calls that the kernel has room for; \
             raise that with its option `recursion_depth`"
        );
        let mut continuations = vec![Vec::new(); self.members.len()];
        for (call, saved) in &layout.calls {
            let is_callee = |member: &Member| Some(member.original) == call.callee();
            let at = self.members.iter().position(is_callee).expect("it calls a member");
            let (callee, head) = (&self.members[at], call.block());
            isolate::split_before(*call);
            head.terminator().delete();

            let [overflow, enter] = [(); 2].map(|()| self.function.add_block());
            let builder = Builder::at_end(head);
            let is_last = builder.equal(level(&builder), Value::integer(32, depth - 1));
            builder.branch_if(is_last, overflow, enter);
            let builder = Builder::at_end(overflow);
            panics::report(module, &builder, *call, &too_deep);
            builder.unreachable();

            let (before, after) = (Builder::at_end(enter), Builder::before(*call));
            let (old_frame, same_frame) = (frame(&before), frame(&after));
            before.store(number(continuations[at].len()), old_frame);
            for &(variable, offset) in saved {
                let (of, alignment) = (variable.allocated_type(), variable.alignment());
                before
                    .store(before.load(of, variable), before.offset(old_frame, offset))
                    .aligned(alignment);
                after.store(
                    after.load(of, after.offset(same_frame, offset)).aligned(alignment),
                    variable,
                );
            }
            call.arguments()
                .into_iter()
                .zip(&callee.parameters)
                .for_each(|(value, &to)| _ = before.store(value, to));
            step(&before, 1);
            before.branch(callee.entry);

            continuations[at].push(call.block());
            if call.type_of() != Type::void() {
                call.replace_with(after.load(call.type_of(), callee.result));
            }
            call.delete();
        }

        for (at, (member, continuations)) in self.members.iter().zip(continuations).enumerate() {
            let [finish, resume] = [(); 2].map(|()| self.function.add_block());
            member.exit.terminator().delete();
            let builder = Builder::at_end(member.exit);
            builder.branch_if(builder.equal(level(&builder), number(0)), finish, resume);

            let builder = Builder::at_end(finish);
            let result = builder.load(member.result.allocated_type(), member.result);
            builder.leave(builder.with_field(
                self.function.signature().result().poison(),
                at,
                result,
            ));

            let builder = Builder::at_end(resume);
            step(&builder, -1);
            builder.switch(builder.load(Type::integer(32), frame(&builder)), &continuations);
        }
    }

    /// Isolates the calls, and gives a place in the frame to all that must outlast one.
    fn lay_out(&self, machine: &Machine) -> Layout {
        let allocas = || {
            let first = self.function.blocks()[0].instructions().into_iter();
            first.filter(|instruction| instruction.opcode() == Opcode::Alloca)
        };
        let earlier: HashSet<_> = allocas().collect();
        let calls: Vec<_> = self.members.iter().flat_map(|member| member.calls.clone()).collect();
        isolate::calls(machine, self.function, &calls);

        let cfg = Cfg::of(self.function);
        let liveness = Liveness::of(&cfg);
        let variables: Vec<_> = (allocas().filter(|alloca| !earlier.contains(alloca)))
            .map(|variable| (variable, liveness.of_variable(variable)))
            .collect();
        let spans = |blocks: &HashSet<usize>, call: &Value| {
            cfg.number_of(*call).is_some_and(|block| blocks.contains(&block))
        };

        let (mut size, mut alignment) = (4, 4);
        let mut place = |end: &mut u64, alloca: Value| {
            let offset = end.next_multiple_of(alloca.alignment());
            *end = offset + machine.size_of(alloca.allocated_type());
            (size, alignment) = (size.max(*end), alignment.max(alloca.alignment()));
            (alloca, offset)
        };
        let (mut objects, mut calls) = (Vec::new(), Vec::new());
        for member in &self.members {
            // An object that outlasts no call is shared by all levels.
            let outlasts_a_call = |object: &&Value| {
                let blocks = liveness.of_object(**object);
                blocks.is_none_or(|blocks| member.calls.iter().any(|call| spans(&blocks, call)))
            };
            let mut end = 4;
            objects.extend(
                member
                    .objects
                    .iter()
                    .filter(outlasts_a_call)
                    .map(|&object| place(&mut end, object)),
            );
            for &call in &member.calls {
                let (mut end, live) =
                    (end, variables.iter().filter(|(_, blocks)| spans(blocks, &call)));
                calls.push((call, live.map(|&(variable, _)| place(&mut end, variable)).collect()));
            }
        }
        Layout { objects, calls, size: size.next_multiple_of(alignment), alignment }
    }

    /// Makes each member a call to the merged function, for its callers outside the cycle.
    fn become_their_body(&self) {
        for (at, Member { original, .. }) in self.members.iter().enumerate() {
            let parameters = self.members.iter().flat_map(|member| {
                let own = member.original == *original;
                let parameters = member.original.parameters().into_iter();
                parameters.map(move |value| if own { value } else { value.type_of().poison() })
            });
            let arguments: Vec<_> = [number(at)].into_iter().chain(parameters).collect();
            let builder = Builder::at_end(original.add_block());
            let result = builder.field(builder.call(self.function, &arguments), at);
            match original.signature().result() == Type::void() {
                true => builder.leave_with_nothing(),
                false => builder.leave(result),
            }
            original.remove_attribute("noinline");
            original.add_attribute("alwaysinline");
        }
    }
}

impl Member {
    /// `start` adds to the first block of `merged`.
    fn move_into(merged: Value, start: &Builder, original: Value, cycle: &[Value]) -> Self {
        let prologue = Builder::at_start(original);
        let parameters = original.parameters().into_iter().map(|parameter| {
            let variable = start.alloca(parameter.type_of());
            parameter.replace_with(prologue.load(parameter.type_of(), variable));
            variable
        });
        let mut member = Self {
            original,
            entry: original.blocks()[0],
            exit: merged.add_block(),
            parameters: parameters.collect(),
            result: start.alloca(result_type(original)),
            objects: Vec::new(),
            calls: Vec::new(),
        };
        Builder::at_end(member.exit).unreachable();

        let instructions = original.instructions();
        merged.take_blocks(original);
        original.pass_source_to(merged);
        for instruction in instructions {
            // These promises hold within one call, and levels now run into each other.
            ["alias.scope", "noalias"]
                .into_iter()
                .for_each(|name| instruction.remove_metadata(name));
            match instruction.opcode() {
                Opcode::Call if instruction.is_call_to("llvm.experimental.noalias") => {
                    instruction.delete()
                }
                Opcode::Call => {
                    instruction.clear_tail_marker();
                    let is_recursive = instruction.callee().is_some_and(|f| cycle.contains(&f));
                    member.calls.extend(is_recursive.then_some(instruction));
                }
                Opcode::Alloca => {
                    start.take(instruction);
                    member.objects.push(instruction);
                }
                Opcode::Return => {
                    let builder = Builder::before(instruction);
                    instruction
                        .operands()
                        .into_iter()
                        .for_each(|value| _ = builder.store(value, member.result));
                    builder.branch(member.exit);
                    instruction.delete();
                }
                _ => {}
            }
        }
        member
    }
}
