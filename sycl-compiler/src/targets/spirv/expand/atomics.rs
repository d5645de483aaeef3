//! Leaves only relaxed atomics on 32 and 64 bits, between fences: all that OpenCL 1.2 can say.

use crate::llvm::{Builder, Machine, Module, Opcode, Ordering, Type, Update, Value};
use crate::passes::private_atomics;

pub(super) fn run(module: &Module, machine: &Machine) -> Result<(), String> {
    let accesses =
        module.instructions().into_iter().filter(|it| it.is_atomic() && it.accessed().is_some());
    for atomic in Vec::from_iter(accesses) {
        fence(atomic);
        if matches!(atomic.opcode(), Opcode::Load | Opcode::Store) {
            continue;
        }
        let bits = atomic.operands()[1].type_of().scalar_bits().unwrap_or(0);
        if bits > 64 || atomic.operands()[1].type_of().is_float() {
            return Err(format!(
                "it updates a `{}` atomically",
                atomic.operands()[1].type_of().name()
            ));
        }
        let is_update = atomic.opcode() == Opcode::AtomicUpdate;
        if bits < 32 || is_update && matches!(atomic.update(), Update::Nand | Update::Other) {
            let retrying = retry(module, machine, atomic, bits);
            atomic.replace_with(Builder::before(atomic).call(retrying, &atomic.operands()));
            atomic.delete();
        }
    }
    Ok(())
}

fn fence(atomic: Value) {
    let is_exchange = atomic.opcode() == Opcode::CompareExchange;
    let orderings = if is_exchange { atomic.exchange_orderings() } else { [atomic.ordering(); 2] };
    let has = |wanted: &[Ordering]| orderings.iter().any(|ordering| wanted.contains(ordering));
    let before = match () {
        () if has(&[Ordering::Sequential]) => Some(Ordering::Sequential),
        () => {
            has(&[Ordering::Release, Ordering::AcquireRelease]).then_some(Ordering::AcquireRelease)
        }
    };
    let acquires = has(&[Ordering::Acquire, Ordering::AcquireRelease, Ordering::Sequential]);
    let after = (acquires && atomic.opcode() != Opcode::Store).then_some(Ordering::AcquireRelease);
    for (ordering, place) in
        [before.zip(Some(atomic)), after.zip(atomic.next())].into_iter().flatten()
    {
        Builder::before(place).fence(ordering, "");
    }
}

/// A function that does what `atomic` does, by exchanging the whole word around its `bits`.
fn retry(module: &Module, machine: &Machine, atomic: Value, bits: u32) -> Value {
    // It applies the plain form of the operation to a copy.
    let plain = private_atomics::wrap(module, atomic);
    machine.run_on_function(plain, "lower-atomic");
    let function = module.add_function("atomic", plain.signature());
    function.add_attribute("alwaysinline");
    let (builder, mut arguments) = (Builder::at_end(function.add_block()), function.parameters());
    let (word, long) = (Type::integer(bits.max(32)), Type::integer(64));
    let bytes = u64::from(bits.max(32) / 8);
    let copy = builder.alloca(word);
    let address = builder.cast(Opcode::PointerToInteger, arguments[0], long);
    let within = builder.and(address, Value::integer(64, bytes - 1));
    let start = builder.wrapping_element(
        Type::integer(8),
        arguments[0],
        builder.subtract(long.zero(), within),
    );
    arguments[0] = builder.wrapping_element(Type::integer(8), copy, within);
    let ([attempt, done], first) = (builder.new_blocks(), builder.block());
    builder.branch(attempt);

    builder.enter(attempt);
    let guess = builder.phi(word);
    builder.store(guess, copy);
    let result = builder.call(plain, &arguments);
    let exchange = builder.compare_exchange(start, guess, builder.load(word, copy));
    guess.add_incoming(word.zero(), first);
    guess.add_incoming(builder.field(exchange, 0), attempt);
    builder.branch_if(builder.field(exchange, 1), done, attempt);
    Builder::at_end(done).leave(result);
    function
}
