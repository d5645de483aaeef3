//! Copies and fills, as loads and stores.

use crate::llvm::{Builder, Module, Opcode, Type, Value};

/// Up to this size, one of a fixed size needs no loop.
const MOST_AT_ONCE: u64 = 64;

pub(super) fn intrinsic(
    module: &Module,
    builder: &Builder,
    call: Value,
    name: &str,
) -> Option<Value> {
    let (arguments, long) = (call.arguments(), Type::integer(64));
    if name == "ptrmask" {
        let address = builder.cast(Opcode::PointerToInteger, arguments[0], long);
        let change = builder.subtract(builder.and(address, arguments[1]), address);
        return Some(builder.wrapping_element(Type::integer(8), arguments[0], change));
    }
    let operation = ["memcpy", "memmove", "memset"].into_iter().find(|it| name.starts_with(it))?;
    let (to, from, size) = (arguments[0], arguments[1], builder.resize(arguments[2], long));
    let repeated = |of: Type| {
        let ones = builder.binary(
            Opcode::Divide,
            of.all_ones(),
            builder.resize(Value::integer(8, 255), of),
        );
        builder.multiply(builder.resize(from, of), ones)
    };
    let [to_alignment, from_alignment] = [0, 1].map(|at| call.argument_alignment(at));
    if let Some(bytes @ 1..=MOST_AT_ONCE) = size.as_integer() {
        let of = Type::integer(8 * bytes as u32);
        let value = match operation {
            "memset" => repeated(of),
            _ => builder.load(of, from).aligned(from_alignment),
        };
        return Some(builder.store(value, to).aligned(to_alignment));
    }
    let alignment =
        if operation == "memset" { to_alignment } else { to_alignment.min(from_alignment) };
    let shift = trailing_zeros(size).min(alignment.trailing_zeros()).min(3);
    let count = builder.binary(Opcode::ShiftRight, size, long.number(shift.into()));
    let source = if operation == "memset" { repeated(Type::integer(8 << shift)) } else { from };
    let name = format!("sycl.{operation}_{}", 8 << shift);
    Some(builder.call_by_name(module, &name, Type::void(), &[to, source, count]))
}

/// As many as `size` is sure to have.
fn trailing_zeros(size: Value) -> u32 {
    let constant = || size.operands()[1].as_integer();
    match size.opcode() {
        Opcode::ShiftLeft => constant().unwrap_or(0) as u32,
        Opcode::Multiply | Opcode::And => constant().map_or(0, u64::trailing_zeros),
        _ => size.as_integer().map_or(0, u64::trailing_zeros),
    }
}

/// IR for each operation, on words of each width.
pub(super) fn loops() -> String {
    let of_width = |bits: u32| {
        let (of, bytes) = (format!("i{bits}"), bits / 8);
        let function = |operation: &str, source: &str, position: &str, value: &str| {
            format!(
                "define void @sycl.{operation}_{bits}(ptr %to, {source} %from, i64 %count) {{
                 start:
                   %is_empty = icmp eq i64 %count, 0
                   br i1 %is_empty, label %end, label %step
                 step:
                   %done = phi i64 [0, %start], [%next, %step]
                   %next = add i64 %done, 1
                   {position}
                   {value}
                   %target = getelementptr {of}, ptr %to, i64 %at
                   store {of} %value, ptr %target, align {bytes}
                   %more = icmp ult i64 %next, %count
                   br i1 %more, label %step, label %end
                 end:
                   ret void
                 }}\n"
            )
        };
        let forwards = "%at = add i64 %done, 0";
        let either_way = "%is_forwards = icmp ult ptr %to, %from
                          %backwards = sub i64 %count, %next
                          %at = select i1 %is_forwards, i64 %done, i64 %backwards";
        let load = format!(
            "%source = getelementptr {of}, ptr %from, i64 %at
             %value = load {of}, ptr %source, align {bytes}"
        );
        function("memcpy", "ptr", forwards, &load)
            + &function("memmove", "ptr", either_way, &load)
            + &function("memset", &of, forwards, &format!("%value = add {of} %from, 0"))
    };
    [8, 16, 32, 64].map(of_width).concat()
}
