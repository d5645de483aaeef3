//! Strips a module of all that ties it to the host, and of all that no kernel reaches.

use crate::llvm::{Kind, Linkage, Machine, Module, Value};

const INTRINSIC_PREFIX: &str = "sycl::kernel::intrinsics::sycl_intrinsic_";

/// Builtins with this prefix are called, not inlined, so that many panics can share one.
pub(crate) const OUT_OF_LINE_PREFIX: &str = "sycl.out_of_line.";

const HOST_ATTRIBUTES: &[&str] = &[
    "target-cpu",
    "target-features",
    "tune-cpu",
    "probe-stack",
    "frame-pointer",
    "uwtable",
    "nonlazybind",
    "noinline",
    "optnone",
    "ssp",
    "sspreq",
    "sspstrong",
];

/// Gives `sycl`'s intrinsics the short names that the passes and the targets know them by.
pub(crate) fn name_intrinsics(module: &Module) {
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        if let Some(name) = function.path().strip_prefix(INTRINSIC_PREFIX) {
            match module.function(&format!("sycl.{name}")) {
                // From another version of `sycl`.
                Some(first) => function.replace_with(first),
                None => function.set_name(&format!("sycl.{name}")),
            }
        }
    }
}

/// Deletes whatever `roots` do not reach.
pub(crate) fn keep_only(module: &Module, machine: &Machine, roots: &[Value]) {
    // These lists keep the host's constructors and `#[used]` statics alive.
    module
        .globals()
        .into_iter()
        .filter(|global| global.name().starts_with("llvm."))
        .for_each(Value::delete);
    for alias in module.aliases() {
        alias.replace_with(alias.operands()[0]);
        alias.set_linkage(Linkage::Internal);
    }
    for function in module.definitions() {
        function.set_linkage(if roots.contains(&function) {
            Linkage::External
        } else {
            Linkage::Internal
        });
    }
    let variables = || module.globals().into_iter().filter(|global| !global.is_declaration());
    variables().for_each(|global| global.set_linkage(Linkage::Internal));
    machine.run(module, "globaldce");
    // If a mutable static were internal, the optimiser would fold it to its first value, and the
    // kernel would quietly miss what the host has stored since.
    variables()
        .filter(|global| !global.is_constant())
        .for_each(|global| global.set_linkage(Linkage::External));
}

/// Must run before any pass that could duplicate or move a call.
pub(crate) fn run(module: &Module, machine: &Machine) {
    module.remove_assembly();
    for function in
        module.functions().into_iter().filter(|function| !function.name().starts_with("llvm."))
    {
        HOST_ATTRIBUTES.iter().for_each(|name| function.remove_attribute(name));
        // Any function may reach a barrier. LLVM drops the attribute from those that do not.
        function.add_attribute("convergent");
        function.add_attribute("nounwind");
        if function.name().starts_with(OUT_OF_LINE_PREFIX) {
            function.add_attribute("noinline");
        } else if !function.is_declaration() {
            function.add_attribute("alwaysinline");
        }
    }
    // A panic ends the work-item where it is, so nothing unwinds.
    machine.run(module, "function(lower-invoke,unreachableblockelim,sroa)");
    for function in module.definitions() {
        function.remove_personality();
        for call in function.instructions() {
            let Some(callee) = call.callee() else { continue };
            call.remove_attribute("noinline");
            if callee.kind() == Kind::Instruction || callee.kind() == Kind::Argument {
                call.add_attribute("convergent");
            }
        }
    }
}
