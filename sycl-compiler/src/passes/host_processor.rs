//! Lets code that is tuned for the host's processor take its portable path.
//!
//! Such code either asks which features the processor has, and is told none, or uses what every x86-64
//! has, and gets an exact equivalent.

use crate::llvm::{Builder, Kind, Linkage, Module, Opcode, Value};

/// The equivalents, each called `sycl.x86.NAME` for `llvm.x86.NAME`.
pub(crate) const EQUIVALENTS: &str = include_str!("host_processor.ll");

/// Runs after inlining. `equivalents` is [`EQUIVALENTS`], which is linked next.
pub(crate) fn run(module: &Module, equivalents: &Module) {
    let mut asks_for_features = false;
    for call in module.instructions() {
        let Some(callee) = call.callee() else { continue };
        let name = match callee.kind() {
            Kind::InlineAssembly => callee.assembly_text(),
            Kind::Function => callee.path(),
            _ => continue,
        };
        let is_assembly = callee.kind() == Kind::InlineAssembly;
        let equivalent = match name.split_whitespace().next() {
            Some("sqrtss") if is_assembly => "sycl.x86.sqrtss".to_owned(),
            Some("sqrtsd") if is_assembly => "sycl.x86.sqrtsd".to_owned(),
            _ => name.replacen("llvm.x86.", "sycl.x86.", 1),
        };
        let replacement = if is_assembly && name.contains("cpuid")
            || name.ends_with("detect::cache::detect_and_initialize")
        {
            asks_for_features = true;
            call.type_of().zero()
        } else if equivalents.function(&equivalent).map(Value::signature)
            == Some(call.called_signature())
        {
            Builder::before(call).call_by_name(
                module,
                &equivalent,
                call.type_of(),
                &call.arguments(),
            )
        } else {
            continue;
        };
        call.replace_with(replacement);
        call.delete();
    }
    if asks_for_features {
        module
            .globals()
            .into_iter()
            .filter(|global| remembers_features(&global.path()))
            .for_each(|cache| keep_empty(module, cache));
    }
}

/// The statics in which the standard library, `cpufeatures` and `libm` remember the answer.
fn remembers_features(path: &str) -> bool {
    path.ends_with("std_detect::detect::cache::CACHE")
        || path.ends_with("::STORAGE") && path.contains("cpuid")
        || path.starts_with("libm::math::arch::")
}

/// Makes a cache a constant, so that the question is asked, and folded, each time.
fn keep_empty(module: &Module, cache: Value) {
    let writes_it = |store: &Value| store.opcode() == Opcode::Store && store.operands()[1] == cache;
    module.instructions().into_iter().filter(writes_it).for_each(Value::delete);
    cache.make_constant(cache.initializer().unwrap_or_else(|| cache.signature().zero()));
    cache.set_linkage(Linkage::Internal);
}
