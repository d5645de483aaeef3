//! From one kernel's IR to its images for the CPU device.
//!
//! A work-item's code is optimised once. For each instruction set it is then widened to a *chunk* of
//! work-items, made to return at its barriers, and put in loops over a group's chunks.

mod assembly;
mod broadcasts;
mod cost;
mod counters;
mod fixed_masks;
mod flow;
mod hazards;
pub(crate) mod instruction_set;
mod layout;
mod normalise;
mod own_atomics;
mod permutes;
mod prefetch;
mod resumable;
mod shapes;
mod step;
mod streaming;
#[cfg(test)]
mod tests;
mod treatment;
mod turns;
mod unroll;
mod widen;
mod work_item;
mod work_item_loops;

use self::flow::Flow;
use self::instruction_set::InstructionSet;
use self::layout::{Chunk, Layout};
use self::shapes::Shapes;
use self::step::Step;
use crate::cfg::Cfg;
use crate::driver::cache::Digest;
use crate::llvm::{Machine, Module, Opcode, Value};
use crate::passes::describe::{Kernel, Launches, OnCpu};
use crate::passes::{BARRIER, leave_host, lockstep, meetings};
use crate::support::Support;
use crate::{HostCode, HostImage};

/// The most stack that an image's own frame takes. The CPU device's threads have twice as much.
const MOST_STACK: u64 = 4 << 20;
/// Each lane of a plain range has a copy of the reducers.
const MOST_REDUCER_BYTES: u64 = 256;

const TIDY: &str = "sroa,early-cse<memssa>,instcombine,simplifycfg";

/// Makes the host images of one crate's kernels.
pub(crate) struct Host {
    sets: Vec<(&'static InstructionSet, Machine)>,
    crate_id: u64,
    /// Whether the build is one that waits for the fastest code.
    is_thorough: bool,
}

/// One kernel, on its way to one instruction set.
struct Lowering<'a> {
    module: Module,
    kernel: &'a Kernel,
    set: &'a InstructionSet,
    machine: &'a Machine,
    is_thorough: bool,
}

impl Host {
    /// `None` if there are no `sets`. They are of one architecture, the most common first.
    pub(crate) fn new(
        sets: &[&'static InstructionSet],
        crate_id: u64,
        is_thorough: bool,
    ) -> Option<Self> {
        let sets: Vec<_> = sets.iter().map(|&set| (set, set.machine())).collect();
        (!sets.is_empty()).then_some(Self { sets, crate_id, is_thorough })
    }

    /// What says that `kernel` runs as plain Rust.
    pub(crate) fn without_image(&self, kernel: &Kernel, reason: String) -> HostImage {
        HostImage {
            key: kernel.key,
            instruction_set: self.sets[0].0.name.into(),
            code: Err(reason),
        }
    }

    /// `module` holds `kernel` and all that it reaches, inlined.
    pub(crate) fn run(
        &self,
        module: &Module,
        kernel: &Kernel,
        support: &Support<'_>,
    ) -> Vec<HostImage> {
        let image = |set: &InstructionSet, code| HostImage {
            key: kernel.key,
            instruction_set: set.name.into(),
            code,
        };
        if let Err(reason) = work_item::prepare(module, kernel, support, &self.sets[0].1) {
            return vec![self.without_image(kernel, reason)];
        }
        if self.is_thorough {
            let work_item = module.function(step::WORK_ITEM).expect("it was just made");
            unroll::run(module, &self.sets[0].1, work_item);
        }
        let mut images: Vec<HostImage> = Vec::new();
        for (set, machine) in &self.sets {
            let lowering = || Lowering {
                module: module.clone(),
                kernel,
                set,
                machine,
                is_thorough: self.is_thorough,
            };
            match lowering().wide(self.crate_id) {
                Ok(code) => images.push(image(set, Ok(code))),
                // Scalar code gains little from a larger set.
                Err(_) if !images.is_empty() => {}
                Err(reason) => return vec![image(set, lowering().scalar(self.crate_id, reason))],
            }
        }
        images
    }
}

impl Lowering<'_> {
    fn has_sub_groups(&self) -> bool {
        meetings(&self.module).iter().any(|meeting| !meeting.is_call_to(BARRIER))
    }

    /// One work-item's code for such a chunk, and how its values differ among the lanes.
    fn study(&self, chunk: Chunk, is_ragged: bool) -> Result<(Step, Shapes<'_>), &'static str> {
        let Self { module, kernel, machine, .. } = self;
        let step = Step::new(module, machine, kernel, chunk, is_ragged);
        let passes =
            "correlated-propagation,instcombine,simplifycfg,loop-mssa(licm),early-cse<memssa>";
        machine.run_on_function(step.function, &format!("sroa,instcombine,simplifycfg,{passes}"));
        own_atomics::mark(&step);
        normalise::run(machine, step.function);
        if self.is_thorough {
            counters::run(step.function);
        }
        let cfg = Cfg::of(step.function);
        hazards::check_flow(&cfg)?;
        let shapes = Shapes::find(&step, Flow::of(cfg), kernel.sub_group_size, machine);
        hazards::check(&shapes)?;
        Ok((step, shapes))
    }

    fn choose_layout(&self) -> Result<Layout, &'static str> {
        let Self { kernel, set, .. } = self;
        let by_rank = self.has_sub_groups();
        let required = kernel.required_size.filter(|_| kernel.is_grouped);
        if kernel.launches == Launches::Once || required == Some([1; 3]) && !by_rank {
            return Err("it has only one work-item to run at a time");
        } else if kernel.on_cpu == OnCpu::Scalar {
            return Err("each work-item has long loops of its own");
        } else if !kernel.is_grouped && kernel.reducer_bytes > MOST_REDUCER_BYTES {
            return Err("its reductions are too large for each lane to have a copy");
        }
        let narrowest = set.lanes.max(if by_rank { kernel.sub_group_size } else { 1 });
        let mut layout = Layout::wide(kernel, [narrowest; 2], by_rank);
        // Sub-groups have no scalar form, and are simplest if each is a chunk.
        if !by_rank {
            let (trial, shapes) =
                self.study(layout.whole.unwrap_or(Chunk::row(narrowest)), layout.whole.is_none())?;
            let outer = u32::from(!kernel.is_grouped);
            if !cost::pays(&shapes, set, outer) {
                return Err(
                    "most of its work would still be done lane by lane, as gathers or calls",
                );
            }
            let breadth = if self.is_thorough { cost::breadth(&shapes, set, outer) } else { 1 };
            layout = Layout::wide(kernel, [narrowest, narrowest * breadth], by_rank);
            trial.function.delete();
        }
        if !self.is_thorough && layout.ragged.is_some() {
            layout.whole = None;
        }
        Ok(layout)
    }

    /// The error says why it cannot be widened.
    fn wide(self, crate_id: u64) -> Result<HostCode, String> {
        let layout = self.choose_layout()?;
        let mut steps = Vec::new();
        for (chunk, is_ragged) in layout.chunks() {
            let (step, shapes) = self.study(chunk, is_ragged)?;
            if !is_ragged && !self.kernel.is_grouped {
                streaming::mark(&shapes);
            }
            if !is_ragged && self.is_thorough {
                prefetch::mark(&shapes, u32::from(!self.kernel.is_grouped));
            }
            widen::run(&self.module, &step, &shapes, self.set, self.is_thorough);
            self.machine
                .run_on_function(step.function, "unreachableblockelim,mem2reg,lower-expect,adce");
            steps.push(step);
        }
        let passes = match self.is_thorough {
            true => "thinlto-pre-link<O2>",
            false => &format!("function({TIDY})"),
        };
        self.finish(layout, steps, passes, crate_id)
    }

    /// The error says why it has no image at all.
    fn scalar(self, crate_id: u64, reason: String) -> Result<HostCode, String> {
        let Self { module, kernel, machine, .. } = &self;
        if self.has_sub_groups() {
            return Err(reason);
        }
        let layout = Layout::scalar(kernel);
        let step = Step::new(module, machine, kernel, Chunk::ONE, layout.ragged.is_some());
        own_atomics::mark(&step);
        for instruction in step.function.instructions().into_iter().filter(|_| kernel.is_grouped) {
            normalise::forget_scopes(instruction);
            // A variable that crosses a barrier has no alloca to mark.
            if instruction.is_lifetime_marker() {
                instruction.delete();
            }
        }
        let passes = if self.is_thorough { "default<O3>" } else { &format!("function({TIDY})") };
        let code = self.finish(layout, vec![step], passes, crate_id)?;
        Ok(HostCode { why_scalar: reason, ..code })
    }

    fn finish(
        &self,
        layout: Layout,
        steps: Vec<Step>,
        passes: &str,
        crate_id: u64,
    ) -> Result<HostCode, String> {
        let Self { module, kernel, machine, set, .. } = self;
        let work_item = module.function(step::WORK_ITEM).expect("no pass has deleted it");
        let least_piece =
            cost::least_piece(work_item, kernel, layout.chunks().any(|(it, _)| it.lanes() > 1));
        let split = |step: Step| {
            own_atomics::make_plain(module, machine, &step);
            machine.run_on_function(step.function, "early-cse,instcombine,simplifycfg");
            let regions =
                resumable::run(machine, &step, step::most_chunks(kernel, step.chunk) == 1);
            (step, regions)
        };
        let steps: Vec<_> = steps.into_iter().map(split).collect();
        let entry = work_item_loops::entry(module, machine, kernel, &steps);
        work_item::link_spin_wait(module, machine);
        leave_host::keep_only(module, machine, &[entry]);
        module.verify();
        machine.run(module, "always-inline,globaldce");
        machine.run(module, passes);
        if permutes::run(module) | (self.is_thorough && fixed_masks::run(machine, entry)) {
            machine.run_on_function(entry, TIDY);
        }
        let allocas = entry.instructions().into_iter().filter(|it| it.opcode() == Opcode::Alloca);
        let bytes: u64 =
            allocas.map(|alloca: Value| machine.size_of(alloca.allocated_type())).sum();
        if bytes > MOST_STACK {
            return Err(format!(
                "its work-items' variables take {bytes} bytes of one thread's stack, and the limit is {MOST_STACK}"
            ));
        }
        lockstep::exit_by_returning(module, machine, entry);
        broadcasts::run(entry);

        // A generic kernel may be in many crates of one program.
        let unique = Digest::of(&(kernel.key, crate_id, set.name)).to_string();
        let unique = &unique[..16];
        let symbol = format!("sycl_{}_{}_{unique}", kernel.plain_name(), set.name);
        let whole = layout.whole.map_or([0; 2], |chunk| [chunk.columns, chunk.rows]);
        Ok(HostCode {
            assembly: assembly::emit(module, machine, entry, &symbol, unique)?,
            symbol,
            whole: whole.map(|extent| extent as usize),
            ragged: layout.ragged.unwrap_or(0) as usize,
            least_piece,
            why_scalar: String::new(),
        })
    }
}
