//! The order of the passes, from one kernel's IR to its images.

use crate::llvm::{Linkage, Machine, Module, Value};
use crate::passes::describe::Kernel;
use crate::passes::pin_barriers::Depths;
use crate::passes::{
    Refusal, arithmetic, atomics, constants, coordinates, fault_checks, free_arrays,
    hidden_parameters, host_processor, inclusive_ranges, indirect_calls, inline, leave_host,
    legality, library_calls, local_limits, lockstep, math_calls, narrow_comparisons, panics,
    pin_barriers, private_atomics, read_only, recursion, reserved_memory, uniform_barriers, unroll,
    unroll_requests,
};
use crate::support::Support;
use crate::targets::{Emission, Target};
use crate::{Image, Tuned, tuning};

pub(crate) const BODY: &str = "sycl.body";

/// O3 has no option for this. A loop that is gone frees its arrays, but one that is unrolled in part is
/// the next compiler's choice to make. With a block on each edge, a counter's step no longer depends on
/// the loop's own test, which can crash Intel's vectoriser.
const UNROLLING_ONLY_WHOLLY: &str = "default<O3>,function(loop-unroll<O3;no-partial;no-peeling;no-runtime>,\
    sroa,break-crit-edges,instcombine,gvn,simplifycfg,instcombine,adce)";

/// `module` holds `kernel` and all that it reaches, inlined.
pub(crate) fn run(
    module: &Module,
    kernel: &Kernel,
    support: &Support<'_>,
    targets: &[Box<dyn Target>],
    tunes: bool,
) -> Result<Vec<Image>, Refusal> {
    let depths = prepare(module, kernel, support)?;
    leave_host::inline_rare_math(module);
    let image = |target: &dyn Target| {
        let image = Image {
            key: kernel.key,
            target: target.name().into(),
            symbol: kernel.symbol(),
            local_bytes: (kernel.reserved.bytes() + target.own_local_bytes(module, kernel))
                as usize,
            prints: kernel.prints,
            code: target.facts().check_launch(kernel).map(|()| Vec::new()),
            constants: Vec::new(),
            tuned: None,
        };
        if image.code.is_err() {
            return Ok(image);
        }
        let mut lowering = Lowering { module: module.clone(), kernel, support, target };
        lowering.optimise(tunes);
        lowering.complete(image, &depths, tunes)
    };
    targets.iter().map(|target| image(&**target)).collect()
}

/// The passes that are the same for every target.
pub(crate) fn prepare(
    module: &Module,
    kernel: &Kernel,
    support: &Support<'_>,
) -> Result<Depths, Refusal> {
    let machine = support.machine;
    kernel.body.set_name(BODY);
    leave_host::keep_only(module, machine, &[kernel.body]);
    if indirect_calls::run(module, machine) {
        inline::run(module, machine);
    }
    hidden_parameters::bind_item_slot(module, machine, kernel.body);
    let depths = pin_barriers::pin(module, machine, kernel.body)?;
    unroll_requests::run(module, machine);
    let equivalents = machine.parse(host_processor::EQUIVALENTS);
    host_processor::run(module, &equivalents);
    link_if_used(module, equivalents);
    read_only::prepare(module);
    coordinates::prepare(module);
    constants::prepare(module, machine);
    arithmetic::run(module, kernel.arithmetic);
    panics::report_foreign_assertions(module, support.builtins());
    panics::report_the_rest(module);
    if math_calls::run(module, machine, kernel) {
        link_if_used(module, support.math().clone());
    }
    library_calls::run(module);
    inclusive_ranges::run(module, machine);
    Ok(depths)
}

struct Lowering<'a> {
    module: Module,
    kernel: &'a Kernel,
    support: &'a Support<'a>,
    target: &'a dyn Target,
}

/// An image, or why this one target cannot have it.
type Code = Result<Vec<u8>, String>;

impl Lowering<'_> {
    fn entry(&self) -> Value {
        self.module.function(&self.kernel.symbol()).expect("it has been linked")
    }

    fn optimise(&mut self, is_thorough: bool) {
        let Self { module, kernel, target, .. } = &*self;
        let machine = target.machine();
        target.adopt(module);
        module.link(machine.parse(&target.entry_point(kernel, BODY)));
        self.link_intrinsics(self.entry());
        if !target.facts().is_gpu {
            return machine.run_without_unrolling(module, UNROLLING_ONLY_WHOLLY);
        }
        machine.run(module, "default<O3>");
        if is_thorough && let Some(better) = free_arrays::attempt(module, machine, &kernel.symbol())
        {
            self.module = better;
        }
    }

    /// Gives `image` its code.
    fn complete(&self, image: Image, depths: &Depths, tunes: bool) -> Result<Image, Refusal> {
        let Self { module, kernel, target, .. } = self;
        let (machine, facts, entry) = (target.machine(), target.facts(), self.entry());
        pin_barriers::unpin(module, entry, depths)?;
        let is_system_wide = atomics::take_system_scope(module);
        let scope = if is_system_wide { atomics::SYSTEM_SCOPE } else { facts.device_scope };
        read_only::run(module);
        let constants = constants::take(module, machine, entry);
        let twin = (tunes && tuning::may_pay(module, entry, kernel))
            .then(|| Self { module: module.clone(), ..*self });
        if !facts.is_gpu {
            local_limits::run(module, facts.local_id_prefix);
        }
        coordinates::remove_markers(module);
        let job = Emission { kernel, scope, constants: &constants };
        let (code, tuned) = (self.finish(&job)?, twin.and_then(|twin| twin.tune(&job)));
        Ok(Image { code, constants, tuned, ..image })
    }

    fn tune(&self, job: &Emission) -> Option<Tuned> {
        let tuning = tuning::run(&self.module, self.entry(), self.kernel, self.target)?;
        let code = self.finish(job).ok()?.ok()?;
        Some(Tuned { batch: tuning.batch, premises: format!("{:?}", tuning.premises), code })
    }

    /// The passes that come after the optimiser.
    fn finish(&self, job: &Emission) -> Result<Code, Refusal> {
        let Self { module, kernel, target, .. } = self;
        let (machine, facts, entry) = (target.machine(), target.facts(), self.entry());
        reserved_memory::drop_unread_grid_slots(module, entry);
        if recursion::run(module, machine, kernel.recursion_depth) {
            self.link_intrinsics(entry);
        }
        fault_checks::run(module);
        uniform_barriers::run(module, entry, facts.local_id_prefix);
        if facts.is_gpu {
            unroll::run(machine, entry);
        }
        if facts.runs_in_lockstep {
            lockstep::announce_panics(module, machine);
        }
        private_atomics::run(module, machine, entry);
        // The optimiser may have made more of them.
        library_calls::run(module);
        link_if_used(module, machine.parse(&target.late_intrinsics()));
        self.link_intrinsics(entry);
        if facts.exits_by_returning {
            lockstep::exit_by_returning(module, machine, entry);
        }
        if facts.is_gpu {
            narrow_comparisons::run(entry);
        }
        machine.run(module, "function(sroa,early-cse,instsimplify,adce),globaldce");
        legality::check(module, facts.intrinsic_prefix)?;

        atomics::set_scopes(module, job.scope);
        module.remove_debug_information();
        Ok(facts
            .check_private_memory(module, machine)
            .and_then(|()| target.emit(module, entry, job)))
    }

    /// Links and inlines the builtins and the target's intrinsics that the kernel calls.
    fn link_intrinsics(&self, entry: Value) {
        let (module, machine): (_, &Machine) = (&self.module, self.target.machine());
        let builtins = self.support.builtins().clone();
        self.target.adopt(&builtins);
        link_if_used(module, builtins);
        link_if_used(module, machine.parse(&self.target.early_intrinsics(self.kernel)));
        leave_host::keep_only(module, machine, &[entry]);
        machine.run(module, "always-inline,globaldce");
        hidden_parameters::bind_header(module, entry, self.kernel.header_offset);
    }
}

pub(crate) fn link_if_used(module: &Module, library: Module) {
    for function in library.definitions().into_iter().filter(|f| f.linkage() == Linkage::External) {
        function.set_linkage(Linkage::IfUsed);
        if !function.has_attribute("noinline") {
            function.add_attribute("alwaysinline");
        }
    }
    module.link(library);
}
