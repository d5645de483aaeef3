//! Flags in local memory, by which a work-item tells its group something across one barrier.

use crate::llvm::{Builder, Module, Type, Value};
use crate::passes::BARRIER;

pub(super) struct Flags<'a> {
    module: &'a Module,
    /// A variable: how many times the work-item has [met](Self::meet) its group.
    round: Value,
}

impl<'a> Flags<'a> {
    /// `builder` is at the start of the kernel, where all of `flags` are lowered.
    pub(super) fn new(module: &'a Module, builder: &Builder, flags: &[Value]) -> Self {
        let round = builder.alloca(Type::integer(32));
        builder.store(Value::integer(32, 0), round);
        for &flag in flags {
            builder.call_by_name(module, "sycl.lower", Type::void(), &[flag]);
        }
        barrier(module, builder);
        Self { module, round }
    }

    pub(super) fn raise(&self, builder: &Builder, flag: Value) {
        let round = builder.load(Type::integer(32), self.round);
        builder.call_by_name(self.module, "sycl.raise", Type::void(), &[flag, round]);
    }

    /// Waits for the group, and gives whether any of it has raised each of `flags` since the last time.
    pub(super) fn meet<const N: usize>(&self, builder: &Builder, flags: [Value; N]) -> [Value; N] {
        let round = builder.load(Type::integer(32), self.round);
        barrier(self.module, builder);
        builder.store(builder.add(round, Value::integer(32, 1)), self.round);
        flags.map(|flag| {
            builder.call_by_name(self.module, "sycl.is_raised", Type::integer(1), &[flag, round])
        })
    }
}

pub(super) fn barrier(module: &Module, builder: &Builder) {
    builder.call_by_name(module, BARRIER, Type::void(), &[Type::pointer().zero()]);
}
