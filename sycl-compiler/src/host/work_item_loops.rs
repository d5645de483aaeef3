//! An image's entry point, which takes each chunk of a group through each region between barriers.
//!
//! For a plain range there is one chunk and one region, which holds the kernel's own loop.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::offset_of;

use super::layout::Chunk;
use super::resumable::Regions;
use super::step::{OUTSIDE, Step, fixed_parameters, most_chunks};
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Predicate, Type, Value};
use crate::passes::describe::Kernel;
use crate::support::abi::{self, PARTED_GROUP, Progress, Share};

const ENTRY: &str = "sycl.entry";

/// Where one work-item has stopped.
pub(super) struct Place {
    pub(super) chunk: Value,
    pub(super) lane: Value,
    pub(super) site: Value,
}

/// Stores to the field of `progress` at `offset`. The store stays even if a panic is all that follows.
pub(super) fn note(builder: &Builder, progress: Value, offset: usize, value: Value) {
    builder.store(value, builder.offset(progress, offset as u64)).make_volatile();
}

/// Ends the block, and the call of the image: two work-items that should have met have not.
pub(super) fn report_parting(
    module: &Module,
    builder: &Builder,
    progress: Value,
    kind: usize,
    places: [Place; 2],
) {
    note(builder, progress, offset_of!(Progress, parting), Value::integer(64, kind as u64));
    for (at, Place { chunk, lane, site }) in places.into_iter().enumerate() {
        let start = offset_of!(Progress, places) + at * size_of::<abi::Place>();
        note(builder, progress, start + offset_of!(abi::Place, chunk), chunk);
        note(builder, progress, start + offset_of!(abi::Place, lane), lane);
        note(builder, progress, start + offset_of!(abi::Place, site), site);
    }
    builder.call_by_name(module, "sycl.exit", Type::void(), &[]);
    builder.unreachable();
}

/// The steps are the whole one and the ragged one, or just one of them. They are left to be inlined.
pub(super) fn entry(
    module: &Module,
    machine: &Machine,
    kernel: &Kernel,
    steps: &[(Step, Regions)],
) -> Value {
    let fixed = fixed_parameters(kernel);
    module.link(machine.parse(&format!(
        "define void @{ENTRY}({fixed}, ptr noalias %progress, ptr noalias align 256 %local) nounwind {{
           unreachable
         }}"
    )));
    let entry = module.function(ENTRY).expect("it was just linked");
    let start = entry.blocks()[0];
    start.terminator().delete();
    let builder = Builder::at_end(start);
    let field = |offset: usize| {
        builder.load(Type::integer(64), builder.offset(entry.parameters()[1], offset as u64))
    };
    let required = kernel.required_size.filter(|_| kernel.is_grouped);
    let required = required.map(|size| Value::integer(64, size.iter().product()));

    // Only one step runs, so they share the frames' memory.
    let bytes =
        |(step, regions): &(Step, Regions)| most_chunks(kernel, step.chunk) * regions.frame.bytes;
    let alignment = steps.iter().map(|(_, regions)| regions.frame.alignment).max().unwrap_or(1);
    let loops = Loops {
        module,
        kernel,
        entry,
        frames: builder
            .alloca(Type::bytes(steps.iter().map(bytes).max().unwrap_or(0)))
            .aligned(alignment),
        scratch: builder.alloca(Type::bytes(kernel.host_scratch_bytes)).aligned(256),
        site: builder.alloca(Type::pointer()),
        items: required.unwrap_or_else(|| field(offset_of!(Share, items))),
    };
    let starts: Vec<_> = steps.iter().map(|(step, regions)| loops.around(step, regions)).collect();
    builder.branch_if(
        builder.is_zero(field(offset_of!(Share, is_ragged))),
        starts[0],
        starts[starts.len() - 1],
    );
    entry
}

struct Loops<'a> {
    module: &'a Module,
    kernel: &'a Kernel,
    entry: Value,
    frames: Value,
    scratch: Value,
    site: Value,
    /// In a group, or in the one chunk of a plain range.
    items: Value,
}

/// The state that a chunk has reached, and the source location of that barrier.
type Stop = [Value; 2];

impl Loops<'_> {
    /// The first of the blocks that run `step` to its end.
    fn around(&self, step: &Step, regions: &Regions) -> Block {
        step.function.add_attribute("alwaysinline");
        let states = (0..regions.successors.len() as u64).filter(|it| !regions.pauses.contains(it));
        let starts: BTreeMap<_, _> = states.map(|state| (state, self.entry.add_block())).collect();
        let done = self.entry.add_block();
        Builder::at_end(done).leave_with_nothing();
        for (&state, &start) in &starts {
            let (builder, (pauses, ends)) = (&Builder::at_end(start), regions.after(state));
            let sweep = Sweep { loops: self, builder, step, frame_bytes: regions.frame.bytes };
            let reached = match pauses.is_empty() {
                true => sweep.agree(|chunk| sweep.call(chunk, state)),
                false => sweep.take_turns(state, &pauses),
            };
            for next in ends {
                let [otherwise] = builder.new_blocks();
                let to = if next == OUTSIDE { done } else { starts[&next] };
                builder.branch_if(builder.equal(reached, Value::integer(32, next)), to, otherwise);
                builder.enter(otherwise);
            }
            builder.unreachable();
        }
        starts[&OUTSIDE]
    }
}

/// Takes every chunk through one region.
struct Sweep<'a> {
    loops: &'a Loops<'a>,
    builder: &'a Builder,
    step: &'a Step,
    frame_bytes: u64,
}

impl Sweep<'_> {
    fn lanes(&self) -> Value {
        Value::integer(64, self.step.chunk.lanes().into())
    }

    /// The work-items in `chunk` and after it.
    fn items_from(&self, chunk: Value) -> Value {
        self.builder.subtract(self.loops.items, self.builder.multiply(chunk, self.lanes()))
    }

    fn variable(&self, of: Type) -> Value {
        Builder::at_start(self.loops.entry).alloca(of)
    }

    fn each_chunk(&self, body: impl FnOnce(Value)) {
        let (builder, word, before) = (self.builder, Type::integer(64), self.builder.block());
        let [repeat, after] = builder.new_blocks();
        builder.branch(repeat);
        builder.enter(repeat);
        let chunk = builder.phi(word);
        body(chunk);
        chunk.add_incoming(word.zero(), before);
        chunk.add_incoming(builder.add(chunk, word.number(1)), builder.block());
        let has_more = match most_chunks(self.loops.kernel, self.step.chunk) {
            1 => Value::integer(1, 0),
            _ => builder.compare(Predicate::Above, self.items_from(chunk), self.lanes()),
        };
        builder.branch_if(has_more, repeat, after);
        builder.enter(after);
    }

    /// Runs one chunk from `state`.
    fn call(&self, chunk: Value, state: u64) -> Stop {
        let Loops { kernel, entry, frames, scratch, site, .. } = *self.loops;
        let [block, share, progress, local] = entry.parameters()[..] else { unreachable!() };
        let (builder, word, left) = (self.builder, Type::integer(64), self.items_from(chunk));
        let some = builder.not(builder.binary(Opcode::ShiftLeft, word.all_ones(), left));
        let is_partial = builder.compare(Predicate::Below, left, self.lanes());
        let live = builder.select(is_partial, some, word.all_ones());
        // Widened code notes it on its way to a panic.
        if kernel.is_grouped && self.step.chunk == Chunk::ONE {
            note(builder, progress, offset_of!(Progress, round), chunk);
        }
        builder.store(Type::pointer().zero(), site);
        let frame = builder.element(Type::bytes(self.frame_bytes), frames, chunk);
        let (zero, state) = (word.zero(), Value::integer(32, state));
        let arguments =
            [block, share, progress, local, scratch, chunk, zero, zero, live, state, frame, site];
        [builder.call(self.step.function, &arguments), builder.load(Type::pointer(), site)]
    }

    /// The state that `stop` gives for every chunk. Two that differ are reported.
    fn agree(&self, stop: impl FnOnce(Value) -> Stop) -> Value {
        let (builder, word) = (self.builder, Type::integer(64));
        let last = [Type::integer(32), Type::pointer()].map(|of| self.variable(of));
        last.iter().for_each(|&it| _ = builder.store(it.allocated_type().zero(), it));
        let recall = || last.map(|it| builder.load(it.allocated_type(), it));
        self.each_chunk(|chunk| {
            let ([reached, site], [last_state, last_site]) = (stop(chunk), recall());
            let [parted, agreed] = builder.new_blocks();
            let agrees = builder.or(builder.is_zero(chunk), builder.equal(reached, last_state));
            builder.branch_if(agrees, agreed, parted);

            builder.enter(parted);
            let places = [(builder.subtract(chunk, word.number(1)), last_site), (chunk, site)];
            let places = places.map(|(chunk, site)| Place { chunk, lane: word.zero(), site });
            let progress = self.loops.entry.parameters()[2];
            report_parting(self.loops.module, builder, progress, PARTED_GROUP, places);

            builder.enter(agreed);
            builder.store(reached, last[0]);
            builder.store(site, last[1]);
        });
        recall()[0]
    }

    /// Runs the chunks from `state`, and again and again those that stop at one of `pauses`.
    fn take_turns(&self, state: u64, pauses: &BTreeSet<u64>) -> Value {
        let (builder, bit) = (self.builder, Type::integer(1));
        let chunks = most_chunks(self.loops.kernel, self.step.chunk);
        let stops =
            [Type::integer(32), Type::pointer()].map(|of| (of, self.variable(of.array(chunks))));
        let recall =
            |chunk| stops.map(|(of, all)| builder.load(of, builder.element(of, all, chunk)));
        let run = |chunk, state| {
            for (value, (of, all)) in self.call(chunk, state).into_iter().zip(stops) {
                builder.store(value, builder.element(of, all, chunk));
            }
        };
        self.each_chunk(|chunk| run(chunk, state));

        let (has_run, [again, after]) = (self.variable(bit), builder.new_blocks());
        builder.branch(again);
        builder.enter(again);
        builder.store(bit.zero(), has_run);
        for &pause in pauses {
            self.each_chunk(|chunk| {
                let [resume, next] = builder.new_blocks();
                let is_here = builder.equal(recall(chunk)[0], Value::integer(32, pause));
                builder.branch_if(is_here, resume, next);
                builder.enter(resume);
                run(chunk, pause);
                builder.store(bit.all_ones(), has_run);
                builder.branch(next);
                builder.enter(next);
            });
        }
        builder.branch_if(builder.load(bit, has_run), again, after);
        builder.enter(after);
        self.agree(recall)
    }
}
