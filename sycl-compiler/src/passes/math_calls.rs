//! Sends transcendental functions to the math library. No device can lower them itself.

use super::describe::{Arithmetic, Kernel, Side};
use crate::llvm::{Builder, Kind, Machine, Module, Value};

/// By the name that LLVM's intrinsic and C's function share, with how many arguments each takes.
const FUNCTIONS: [(usize, &[&str]); 2] = [
    (
        1,
        &[
            "acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "exp",
            "exp10", "exp2", "expm1", "log", "log10", "log1p", "log2", "sin", "sincos", "sinh",
            "tan", "tanh",
        ],
    ),
    (2, &["atan2", "fdim", "hypot", "ldexp", "pow"]),
];

/// Those that `fast_math` approximates on a GPU, for `f32`.
const APPROXIMATED: &[&str] =
    &["cos", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "sin"];

/// Says whether the kernel needs the library. It leaves nothing of which the optimiser could make more.
pub(crate) fn run(module: &Module, machine: &Machine, kernel: &Kernel) -> bool {
    let calls = || {
        let instructions = module.instructions().into_iter();
        instructions.filter_map(|call| Some((call, function_called_by(call)?))).collect::<Vec<_>>()
    };
    // This turns `powf(2.0)` into a product, and the like.
    if calls().iter().any(|&(_, name)| name == "pow") {
        machine.run(module, "function(instcombine)");
    }
    if calls().iter().any(|(call, _)| call.arguments()[0].type_of().name().starts_with('<')) {
        machine.run(module, "function(scalarizer)");
    }
    let mut is_needed = false;
    for (call, name) in calls() {
        let arguments = call.arguments();
        // The linker renames a declaration by appending a number, so no name may end in one: `exp`
        // would be taken for `exp2`.
        let builtin = match arguments[0].type_of().name().as_str() {
            "float"
                if kernel.side == Side::Gpu
                    && (kernel.arithmetic == Arithmetic::Fast && APPROXIMATED.contains(&name)) =>
            {
                format!("sycl.approximate.{name}.float")
            }
            "float" if kernel.side == Side::Gpu && name == "exp" => {
                "sycl.hardware.exp.float".into()
            }
            float @ ("float" | "double") => format!("sycl.math.{name}.{float}"),
            _ => continue,
        };
        // A new call, because the old one has the kernel's fast-math flags.
        call.replace_with(Builder::before(call).call_by_name(
            module,
            &builtin,
            call.type_of(),
            &arguments,
        ));
        call.delete();
        is_needed = true;
    }
    is_needed
}

fn function_called_by(call: Value) -> Option<&'static str> {
    let callee = call
        .callee()
        .filter(|callee| callee.kind() == Kind::Function && callee.is_declaration())?;
    let (symbol, arguments) = (callee.name(), call.arguments());
    let name = match symbol.strip_prefix("llvm.") {
        Some(intrinsic) => intrinsic.split('.').next()?,
        // Anyone can declare a foreign function of the same name and another type.
        None => {
            let (name, float) =
                symbol.strip_suffix('f').map_or((&*symbol, "double"), |name| (name, "float"));
            let is_uniform =
                arguments.iter().chain([&call]).all(|value| value.type_of().name() == float);
            Some(name).filter(|name| is_uniform && !matches!(*name, "ldexp" | "sincos"))?
        }
    };
    let (_, names) = FUNCTIONS.iter().find(|(count, _)| *count == arguments.len())?;
    names.iter().copied().find(|&known| known == name)
}
