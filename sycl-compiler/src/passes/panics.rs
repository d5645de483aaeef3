//! Sends every panic to the builtins, which record it and end the work-item.

use super::formatters;
use crate::llvm::{Builder, Frame, Module, Type, Value};

/// Redirects the calls for which the builtins have a stand-in that knows the message.
pub(crate) fn use_stand_ins(module: &Module, builtins: &Module) {
    for function in
        module.functions().into_iter().filter(|function| function.has_attribute("noreturn"))
    {
        let path = function.path();
        // A legacy symbol has no generic arguments, but a definition's line tables do.
        let arguments = function
            .source_name()
            .and_then(|name| name.find('<').map(|at| format!("::{}", &name[at..])));
        let names = [
            format!("sycl.replaces.{path}{}", arguments.unwrap_or_default()),
            format!("sycl.replaces.{path}"),
        ];
        let fits = |name: &&String| {
            builtins
                .function(name)
                .is_some_and(|stand_in| stand_in.signature() == function.signature())
        };
        if let Some(name) = names.iter().find(fits) {
            let stand_in = module.declare(name, function.signature());
            stand_in.add_attribute("noreturn");
            module
                .calls_to(&function.name())
                .into_iter()
                .for_each(|call| call.set_callee(stand_in));
        }
    }
}

/// Gives the types to those upstream instances of `assert_failed` that `sycl`'s probes call, and then
/// drops the probes.
pub(crate) fn name_foreign_assertions(module: &Module) {
    const ASSERTION: &str = "core::panicking::assert_failed";
    let is_marker = |function: &Value| function.path().ends_with("::sycl_intrinsic_probe");
    for offer in module.functions().into_iter().filter(is_marker).flat_map(Value::calls) {
        let probe = offer.arguments()[0];
        offer.delete();
        let name = probe.source_name().unwrap_or_default();
        let Some(of) = name.strip_prefix("probe<").and_then(|rest| rest.strip_suffix('>')) else {
            continue;
        };
        for callee in probe.instructions().into_iter().filter_map(Value::callee) {
            if callee.is_declaration() && callee.path() == ASSERTION {
                callee.set_name(&format!("{ASSERTION}::<{of}, {of}>"));
            }
        }
    }
}

/// Handles the instances of `assert_failed` that were made upstream, and so have no body here.
pub(crate) fn report_foreign_assertions(module: &Module, builtins: &Module) {
    const STAND_IN: &str = "sycl.assert_failed";
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let path = function.path();
        let Some(generics) = path.strip_prefix("core::panicking::assert_failed") else { continue };
        // A legacy symbol does not say what the types are, and then the values are not shown.
        let types = generics.trim_start_matches("::<").trim_end_matches('>').split_once(", ");
        let tags = <[&str; 2]>::from(types.unwrap_or_default())
            .map(|of| Value::integer(64, formatters::tag(of, "Debug")));
        for call in module.calls_to(&function.name()) {
            let arguments = [call.arguments(), tags.to_vec()].concat();
            if builtins.function(STAND_IN).map(Value::signature)
                == Some(Type::void().taking(&arguments))
            {
                Builder::before(call).call_by_name(module, STAND_IN, Type::void(), &arguments);
                call.delete();
            }
        }
    }
}

/// Reports a call to any other Rust function that never returns as a panic in that function. It runs
/// after inlining, so that it can blame the user's line.
pub(crate) fn report_the_rest(module: &Module) {
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let (name, path) = (function.name(), function.path());
        let message = match path.as_str() {
            // A trap would ruin the context for every later launch.
            "llvm.trap" | "llvm.ubsantrap" | "std::process::abort" => {
                "the work-item aborted".to_owned()
            }
            "std::process::exit" => continue,
            _ if path != name && function.has_attribute("noreturn") => format!("`{path}` panicked"),
            _ => continue,
        };
        for call in module.calls_to(&name) {
            report(module, &Builder::before(call), call, &message);
            call.delete();
        }
    }
}

/// Adds a panic that blames the innermost line of the user's code around `site`.
pub(super) fn report(module: &Module, builder: &Builder, site: Value, message: &str) {
    let (frames, unknown) = (site.frames(), Frame { file: "<unknown>".into(), line: 0, column: 0 });
    let blamed = frames.iter().find(|frame| !frame.is_in_standard_library());
    let Frame { file, line, column } = blamed.or(frames.last()).unwrap_or(&unknown);
    let position = [line, column].map(|&number| Value::integer(32, number.into()));
    let arguments = [module.add_string(message), module.add_string(file), position];
    builder.call_by_name(module, "sycl.panic", Type::void(), arguments.as_flattened());
}
