//! Sends to the builtins what LLVM would get wrong on a device, or leave to a library.

use crate::llvm::{Builder, Module, Opcode, Type, Value};

pub(crate) fn run(module: &Module) {
    for instruction in module.instructions() {
        let is_call = instruction.callee().is_some();
        if is_call && instruction.callee().is_some_and(|callee| is_spin_hint(&callee.name())) {
            instruction.delete();
        } else if let Some(name) = builtin_for(instruction) {
            let operands = if is_call { instruction.arguments() } else { instruction.operands() };
            instruction.replace_with(Builder::before(instruction).call_by_name(
                module,
                &name,
                instruction.type_of(),
                &operands,
            ));
            instruction.delete();
        }
    }
}

fn is_spin_hint(callee: &str) -> bool {
    matches!(callee, "llvm.x86.sse2.pause" | "llvm.aarch64.isb")
}

fn builtin_for(instruction: Value) -> Option<String> {
    let float = |of: Type| Some(of.name()).filter(|name| name == "float" || name == "double");
    let (result, operand) = (instruction.type_of(), || instruction.operands()[0].type_of());
    let wide = Value::integer(128, 0).type_of();
    let to_wide = |sign: char| {
        Some(format!("sycl.{}.to_{sign}128", float(operand()).filter(|_| result == wide)?))
    };
    let from_wide = |sign: char| {
        Some(format!("sycl.{}.from_{sign}128", float(result).filter(|_| operand() == wide)?))
    };
    match instruction.opcode() {
        Opcode::FloatRemainder => Some(format!("sycl.remainder.{}", float(result)?)),
        Opcode::FloatToSigned => to_wide('i'),
        Opcode::FloatToUnsigned => to_wide('u'),
        Opcode::SignedToFloat => from_wide('i'),
        Opcode::UnsignedToFloat => from_wide('u'),
        Opcode::Call => match instruction.callee()?.name().as_str() {
            "memcmp" | "bcmp" => Some("sycl.memcmp".into()),
            name if name.starts_with("llvm.fptosi.sat.") => to_wide('i'),
            name if name.starts_with("llvm.fptoui.sat.") => to_wide('u'),
            name if name.starts_with("llvm.powi.") => Some(format!("sycl.powi.{}", float(result)?)),
            _ => None,
        },
        _ => None,
    }
}
