//! Strips a module of all that ties it to the host, and of all that no kernel reaches.

use crate::llvm::{Builder, Linkage, Machine, Module, Value};

const INTRINSIC_PREFIX: &str = "sycl::kernel::intrinsics::sycl_intrinsic_";

/// Builtins with this prefix are called, not inlined, so that many panics can share one.
pub(crate) const OUT_OF_LINE_PREFIX: &str = "sycl.out_of_line.";

/// Math with this prefix is pure, long, seldom needed, and of no use as vectors. Only a GPU inlines it.
pub(crate) const RARE_PREFIX: &str = "sycl.rare.";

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

/// These lists keep the host's constructors and `#[used]` statics alive.
pub(crate) fn forget_used_lists(module: &Module) {
    let lists = module.globals().into_iter().filter(|global| global.name().starts_with("llvm."));
    lists.for_each(Value::delete);
}

/// Deletes whatever the functions called `roots` do not reach. What is left can still be linked to.
pub(crate) fn prune(module: &Module, machine: &Machine, roots: &[impl AsRef<str>]) {
    // Optimised code has aliases where two functions turned out the same.
    module.aliases().into_iter().for_each(|alias| alias.replace_with(alias.operands()[0]));
    let exported = module.items().into_iter().filter(|item| item.linkage() == Linkage::External);
    exported
        .filter(|item| !item.is_declaration())
        .for_each(|item| item.set_linkage(Linkage::IfUsed));
    let roots = roots.iter().filter_map(|name| module.function(name.as_ref()));
    roots.for_each(|root| root.set_linkage(Linkage::External));
    machine.run(module, "globaldce");
}

/// Deletes whatever `roots` do not reach, and leaves the optimiser free to change the rest.
pub(crate) fn keep_only(module: &Module, machine: &Machine, roots: &[Value]) {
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

/// Whether all but the reports of panics has been inlined into `entry`.
pub(crate) fn is_whole(module: &Module, entry: Value) -> bool {
    module.definitions().into_iter().all(|f| f == entry || f.name().starts_with(OUT_OF_LINE_PREFIX))
}

/// Has the next inliner take what [`RARE_PREFIX`] has kept out of line.
pub(crate) fn inline_rare_math(module: &Module) {
    for function in module.definitions().into_iter().filter(|f| f.name().starts_with(RARE_PREFIX)) {
        function.remove_attribute("noinline");
        function.add_attribute("alwaysinline");
    }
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
        function.use_default_convention();
        if [OUT_OF_LINE_PREFIX, RARE_PREFIX].iter().any(|it| function.name().starts_with(it)) {
            function.add_attribute("noinline");
        } else if !function.is_declaration() {
            function.add_attribute("alwaysinline");
        }
    }
    // A panic ends the work-item where it is, so nothing unwinds.
    machine.run(module, "function(lower-invoke,unreachableblockelim,sroa)");
    for function in module.definitions() {
        function.remove_personality();
        copy_by_value_parameters(function);
        for call in function.instructions() {
            if call.callee().is_none() {
                continue;
            }
            call.remove_attribute("noinline");
            call.use_default_convention();
            (0..call.arguments().len()).for_each(|at| _ = call.take_by_value_type(at));
            if call.is_indirect_call() {
                call.add_attribute("convergent");
            }
        }
    }
}

/// C's ABI has the caller copy a large argument. With the callee doing that, a call's attributes are
/// only hints, and later passes can make new calls without them.
fn copy_by_value_parameters(function: Value) {
    for (at, parameter) in function.parameters().into_iter().enumerate() {
        if let Some(of) = function.take_by_value_type(at) {
            let builder = Builder::at_start(function);
            let copy = builder.alloca(of).aligned(function.parameter_alignment(at));
            parameter.replace_with(copy);
            builder.store(builder.load(of, parameter).aligned(1), copy);
        }
    }
}
