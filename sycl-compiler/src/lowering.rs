//! From a crate's IR to its images: finds each kernel, and compiles those that have changed.

use std::slice;

use crate::driver::Job;
use crate::driver::cache::{Cache, Digest};
use crate::driver::casualties::Casualties;
use crate::driver::journal::{Entry, Journal};
use crate::driver::upstream::Upstream;
use crate::host::Host;
use crate::host::instruction_set::InstructionSet;
use crate::link::{self, Dependencies};
use crate::llvm::{self, Machine, Module};
use crate::passes::describe::{Kernel, Side};
use crate::passes::{
    Refusal, checking, describe, formatters, inline, leave_host, merge_barriers, panics,
    printed_floats,
};
use crate::support::Support;
use crate::targets::{self, Target};
use crate::{Diagnostic, digest, pipeline};

/// A kernel that has no images yet.
#[derive(Clone)]
struct Pending {
    describer: String,
    digest: Digest,
}

struct Lowerer<'a> {
    machine: &'a Machine,
    support: Support<'a>,
    dependencies: Dependencies<'a>,
    targets: Vec<Box<dyn Target>>,
    host: Option<Host>,
    casualties: Casualties<'a>,
    crate_id: u64,
    /// Whether kernels get a tuned image too, which a build for debugging does not wait for.
    tunes: bool,
    cache: &'a Cache,
    journal: &'a Journal,
}

/// Compiles every kernel of the job, or says why none can be compiled on this machine.
pub(crate) fn run(job: &Job, journal: &Journal) -> Result<(), String> {
    llvm::load()?;
    let (machine, cache) = (&targets::neutral_machine(), &Cache::open(job));
    let (module, describers) = link::own_crate(job.bitcode(), machine);
    panics::name_foreign_assertions(&module);

    let mut pending = Vec::new();
    split(module.clone(), machine, &describers, String::as_str, &mut |module, describer| {
        let digest = digest::of(module);
        match cache.images(digest) {
            Some(images) => images.iter().for_each(|image| journal.write(image)),
            None => pending.push(Pending { describer: describer.clone(), digest }),
        }
    });
    if !pending.is_empty() {
        let upstream = &Upstream::new(job, cache);
        let sets: Vec<_> = job.targets.iter().filter_map(|it| InstructionSet::named(it)).collect();
        let gpus = job.targets.iter().filter(|name| InstructionSet::named(name).is_none());
        let lowerer = Lowerer {
            machine,
            support: Support::new(job, machine),
            dependencies: Dependencies::new(upstream),
            targets: gpus.map(|name| targets::named(name, &job.scratch)).collect(),
            host: Host::new(&sets, job.host.crate_id(), !job.host.has_debug_assertions()),
            casualties: Casualties(&job.scratch),
            crate_id: job.host.crate_id(),
            tunes: !job.host.has_debug_assertions(),
            cache,
            journal,
        };
        // Formatting code is large and only panics use it as a rule, so it is left out at first.
        let formatting = lowerer.compile_all(module.clone(), &pending, false);
        lowerer.compile_all(module, &formatting, true);
    }
    cache.sweep();
    Ok(())
}

/// Gives each kernel a module of its own. Halving keeps the copying near linear in their number.
fn split<K>(
    module: Module,
    machine: &Machine,
    kernels: &[K],
    describer: fn(&K) -> &str,
    take: &mut dyn FnMut(Module, &K),
) {
    leave_host::prune(&module, machine, &kernels.iter().map(describer).collect::<Vec<_>>());
    match kernels {
        [] => {}
        [kernel] => take(module, kernel),
        _ => {
            let (first, second) = kernels.split_at(kernels.len() / 2);
            split(module.clone(), machine, first, describer, take);
            split(module, machine, second, describer, take);
        }
    }
}

impl Lowerer<'_> {
    /// Returns the kernels that turn out to need formatting code, unless that is allowed.
    fn compile_all(&self, module: Module, kernels: &[Pending], may_format: bool) -> Vec<Pending> {
        let (machine, mut formatting) = (self.machine, Vec::new());
        let describers: Vec<_> = kernels.iter().map(|kernel| &kernel.describer).collect();
        // Cutting off panics' code first keeps it from being sought upstream.
        let cut = || {
            leave_host::name_intrinsics(&module);
            checking::turn_off(&module);
            if !may_format {
                formatters::replace_with_tags(&module);
            }
            panics::use_stand_ins(&module, self.support.builtins());
            leave_host::prune(&module, machine, &describers);
        };
        let is_wanted = |path: &str| {
            path != checking::SWITCH && (may_format || !formatters::is_formatting_code(path))
        };
        self.dependencies.link_into(&module, machine, is_wanted, cut);
        leave_host::run(&module, machine);
        checking::remove_steps(&module);
        merge_barriers::run(&module, machine);
        split(module, machine, kernels, |kernel| &kernel.describer, &mut |module, kernel| {
            if !may_format && formatters::are_needed(&module) {
                formatting.push(kernel.clone());
            } else {
                self.compile(module, kernel);
            }
        });
        formatting
    }

    fn compile(&self, module: Module, pending: &Pending) {
        let (mut entries, mut may_keep) = (Vec::new(), true);
        if let Some(host) = &self.host {
            let module = module.clone();
            let (kernel, _) = self.describe(&module, pending, Side::Host);
            let run = || host.run(&module, &kernel, &self.support);
            let images = self.casualties.attempt(pending.digest, run).unwrap_or_else(|cause| {
                may_keep = false;
                let reason =
                    format!("the device compiler failed on it ({cause}), which is a bug in sycl");
                vec![host.without_image(&kernel, reason)]
            });
            entries.extend(images.into_iter().map(Entry::Host));
        }
        if !self.targets.is_empty() {
            let (kernel, subject) = self.describe(&module, pending, Side::Gpu);
            match pipeline::run(&module, &kernel, &self.support, &self.targets, self.tunes) {
                Ok(images) => entries.extend(images.into_iter().map(Entry::Image)),
                Err(Refusal { problem, calls, help }) => {
                    let calls: String = calls.iter().map(|call| format!("\n  {call}")).collect();
                    let message = format!("{} {problem}{calls}\nhelp: {help}", subject.message);
                    return self.journal.write(&Entry::Error(Diagnostic { message, ..subject }));
                }
            }
        }
        // A GPU's failure may be the linker's, and pass. So may a death, for want of memory.
        let has_failed =
            |entry: &Entry| matches!(entry, Entry::Image(image) if image.code.is_err());
        if may_keep && !entries.iter().any(has_failed) {
            self.cache.keep_images(pending.digest, &entries);
        }
        entries.iter().for_each(|entry| self.journal.write(entry));
    }

    /// Inlines one side of the kernel. The diagnostic holds what an error calls it.
    fn describe(&self, module: &Module, pending: &Pending, side: Side) -> (Kernel, Diagnostic) {
        let (machine, journal) = (self.machine, self.journal);
        let message = "the device compiler failed while it inlined a kernel".to_owned();
        journal.write(&Entry::Attempt(Diagnostic { site: None, message }));
        let describer = module.function(&pending.describer).expect("it was kept");
        describe::keep_side(module, side);
        printed_floats::run(module);
        leave_host::keep_only(module, machine, slice::from_ref(&describer));
        inline::run(module, machine);
        let kernel = describe::run(module, machine, describer, side);

        let site = Some(kernel.site).filter(|_| kernel.origin == self.crate_id);
        let subject = format!("kernel `{}` ({}:{})", kernel.name, kernel.file, kernel.line);
        let message = format!("the device compiler failed on {subject}");
        journal.write(&Entry::Attempt(Diagnostic { site, message }));
        (kernel, Diagnostic { site, message: subject })
    }
}
