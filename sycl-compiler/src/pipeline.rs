//! The order of the passes, from a crate's IR to one image a kernel.

use std::fs;
use std::path::Path;

use crate::driver::journal::{Entry, Journal};
use crate::driver::upstream::Upstream;
use crate::llvm::{self, Linkage, Machine, Module, Value};
use crate::passes::describe::{self, Kernel};
use crate::passes::{
    Refusal, arithmetic, atomics, fault_checks, formatters, host_processor, inline, leave_host,
    legality, library_calls, link_upstream, math_calls, merge_barriers, panics, pin_barriers,
    read_only, uniform_barriers, unroll,
};
use crate::targets::ptx;
use crate::{Diagnostic, Image, builtins, math};

/// Images share the host's type layouts, which suit a device only if they are these.
const HOST_ARCHITECTURES: [&str; 2] = ["x86_64", "aarch64"];

const BODY: &str = "sycl.body";

struct Pipeline<'a> {
    machine: Machine,
    builtins: Module,
    math: math::Library,
    crate_id: u64,
    journal: &'a mut Journal,
}

/// Compiles every kernel in `bitcode`, or says why none can be compiled on this machine.
pub(crate) fn run(
    bitcode: &Path,
    folder: &Path,
    crate_id: u64,
    upstream: &Upstream<'_>,
    journal: &mut Journal,
) -> Result<(), String> {
    llvm::load()?;
    let module = Module::parse(&fs::read(bitcode).expect("rustc wrote the crate's bitcode"));
    let triple = module.triple();
    if !HOST_ARCHITECTURES.iter().any(|name| triple.split('-').next() == Some(name))
        || triple.ends_with("32")
    {
        return Err(format!("it is built for {triple}, and images need 64-bit x86 or Arm"));
    }
    leave_host::name_intrinsics(&module);
    let describers = describe::find_describers(&module);
    if describers.is_empty() {
        return Ok(());
    }

    let (machine, builtins) = (ptx::machine(), builtins::compile(folder));
    machine.adopt(&builtins);
    leave_host::run(&builtins, &machine);
    machine.run(
        &builtins,
        "always-inline,globaldce,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg)",
    );

    // Cutting off panics' code first keeps it from being sought upstream.
    let prepare = |module: &Module| {
        machine.adopt(module);
        leave_host::name_intrinsics(module);
        formatters::run(module);
        panics::use_stand_ins(module, &builtins);
    };
    prepare(&module);
    let load = |name: &str| {
        upstream
            .bitcode(name)
            .iter()
            .map(|bitcode| Module::parse(bitcode))
            .inspect(prepare)
            .collect()
    };
    link_upstream::run(&module, load, || leave_host::keep_only(&module, &machine, &describers));
    leave_host::run(&module, &machine);
    merge_barriers::run(&module, &machine);
    let names: Vec<_> = describers.into_iter().map(Value::name).collect();
    let math = math::Library::new(folder);
    Pipeline { machine, builtins, math, crate_id, journal }.split(module, &names);
    Ok(())
}

impl Pipeline<'_> {
    /// Gives each kernel a module of its own. Halving keeps the copying near linear in their number.
    fn split(&mut self, module: Module, describers: &[String]) {
        let roots: Vec<_> = describers.iter().filter_map(|name| module.function(name)).collect();
        leave_host::keep_only(&module, &self.machine, &roots);
        if describers.len() == 1 {
            return self.compile(&module);
        }
        let (first, second) = describers.split_at(describers.len() / 2);
        self.split(module.clone(), first);
        self.split(module, second);
    }

    fn compile(&mut self, module: &Module) {
        let message = "the device compiler failed while it inlined a kernel".to_owned();
        self.journal.write(&Entry::Attempt(Diagnostic { site: None, message }));
        inline::run(module, &self.machine);
        let kernel = describe::run(module, &self.machine);

        let site = Some(kernel.site).filter(|_| kernel.origin == self.crate_id);
        let subject = format!("kernel `{}` ({}:{})", kernel.name, kernel.file, kernel.line);
        let message = format!("the device compiler failed on {subject}");
        self.journal.write(&Entry::Attempt(Diagnostic { site, message }));
        let code = match ptx::refusal(&kernel) {
            Some(reason) => Ok(Err(reason)),
            None => self.lower(module, &kernel).map(Ok),
        };
        self.journal.write(&match code {
            Ok(code) => Entry::Image(Image {
                key: kernel.key,
                target: ptx::NAME.into(),
                symbol: kernel.symbol(),
                code,
            }),
            Err(Refusal { problem, calls, help }) => {
                let calls: String = calls.iter().map(|call| format!("\n  {call}")).collect();
                Entry::Error(Diagnostic {
                    site,
                    message: format!("{subject} {problem}{calls}\nhelp: {help}"),
                })
            }
        });
    }

    fn lower(&self, module: &Module, kernel: &Kernel) -> Result<Vec<u8>, Refusal> {
        let machine = &self.machine;
        kernel.body.set_name(BODY);
        leave_host::keep_only(module, machine, &[kernel.body]);
        let depths = pin_barriers::pin(module, machine, kernel.body)?;
        let equivalents = self.parse(host_processor::EQUIVALENTS);
        host_processor::run(module, &equivalents);
        self.link_if_used(module, equivalents);
        read_only::prepare(module);
        arithmetic::run(module, kernel.arithmetic);
        panics::report_foreign_assertions(module, &self.builtins);
        panics::report_the_rest(module);
        if math_calls::run(module, machine, kernel.arithmetic) {
            self.link_if_used(module, self.math.module(machine));
        }
        library_calls::run(module);

        module.link(self.parse(&ptx::entry_point(kernel, BODY)));
        let entry = module.function(&kernel.symbol()).expect("it was just linked");
        self.link_intrinsics(module, kernel, entry);
        machine.run(module, "default<O3>");

        pin_barriers::unpin(module, entry, &depths)?;
        read_only::run(module);
        fault_checks::run(module, entry);
        uniform_barriers::run(module, entry, ptx::LOCAL_ID_PREFIX);
        unroll::run(machine, entry);
        // The optimiser may have made more of them.
        library_calls::run(module);
        self.link_if_used(module, self.parse(ptx::LATE_INTRINSICS));
        self.link_intrinsics(module, kernel, entry);
        machine.run(module, "function(sroa,early-cse,instsimplify,adce),globaldce");
        legality::check(module, ptx::INTRINSIC_PREFIX)?;

        atomics::run(module, ptx::DEVICE_SCOPE);
        module.remove_debug_information();
        module.verify();
        Ok(machine.emit_assembly(module))
    }

    fn parse(&self, ir: &str) -> Module {
        let module = Module::parse(ir.as_bytes());
        self.machine.adopt(&module);
        module
    }

    fn link_if_used(&self, module: &Module, library: Module) {
        for function in library
            .definitions()
            .into_iter()
            .filter(|function| function.linkage() == Linkage::External)
        {
            function.set_linkage(Linkage::IfUsed);
            if !function.has_attribute("noinline") {
                function.add_attribute("alwaysinline");
            }
        }
        module.link(library);
    }

    /// Links and inlines the builtins and the target's intrinsics that the kernel calls.
    fn link_intrinsics(&self, module: &Module, kernel: &Kernel, entry: Value) {
        self.link_if_used(module, self.builtins.clone());
        self.link_if_used(module, self.parse(&ptx::early_intrinsics(kernel)));
        leave_host::keep_only(module, &self.machine, &[entry]);
        self.machine.run(module, "always-inline,globaldce");
        // Every argument block starts with the launch's header.
        for call in module
            .calls_to("sycl.launch_header")
            .into_iter()
            .filter(|call| call.function() == entry)
        {
            call.replace_with(entry.parameter(0));
            call.delete();
        }
    }
}
