//! Makes an address a pointer again, into the space that it is in.

use super::spaces::Space;
use super::translate::Parts;
use super::{GLOBAL, Plan};
use crate::llvm::{Builder, Opcode, Type, Value};

/// It starts the names of the functions that load or store wherever an address leads.
const ANYWHERE: &str = "sycl.anywhere.";
/// A kernel with more calls to one of them is formatting text, or the like. Copies would only slow the
/// driver's compiler.
const MOST_INLINED: usize = 32;

/// An address as `base + index` words. A driver vectorises only what is indexed by its own width.
#[derive(Clone, Copy)]
pub(super) struct Indexed {
    pub(super) base: Value,
    pub(super) index: Value,
    pub(super) word: Type,
}

/// Where the spaces start whose addresses are not real.
#[derive(Clone, Copy)]
pub(super) struct Bases {
    pub(super) block: Value,
    pub(super) local: Value,
    pub(super) private: Value,
}

pub(super) fn is_in(builder: &Builder, space: Space, address: Value) -> Value {
    let upper = builder.binary(Opcode::ShiftRight, address, Value::integer(64, 32));
    builder.equal(upper, Value::integer(64, space.start() >> 32))
}

impl Indexed {
    pub(super) fn address(self, builder: &Builder) -> Value {
        let bytes = self.word.scalar_bits().expect("it is a scalar") / 8;
        builder.add(self.base, builder.multiply(self.index, Value::integer(64, bytes.into())))
    }
}

impl Bases {
    pub(super) fn pointer(self, builder: &Builder, space: Space, at: Indexed) -> Value {
        let from = |start| {
            let offset = builder.subtract(at.base, Value::integer(64, space.start()));
            builder.wrapping_element(Type::integer(8), start, offset)
        };
        let base = match space {
            Space::BLOCK => from(self.block),
            Space::LOCAL => from(self.local),
            Space::PRIVATE => from(self.private),
            _ => builder.cast(Opcode::IntegerToPointer, at.base, Type::pointer_into(GLOBAL)),
        };
        builder.wrapping_element(at.word, base, at.index)
    }

    /// Has `access` use a pointer into whichever of `spaces` the address is in. Only the last may be
    /// global.
    pub(super) fn in_each(
        self,
        builder: &Builder,
        spaces: &[Space],
        at: Indexed,
        access: impl Fn(&Builder, Value) -> Parts,
    ) -> Parts {
        let access_in = |space| access(builder, self.pointer(builder, space, at));
        let (&last, others @ [_, ..]) = spaces.split_last().expect("it leads somewhere") else {
            return access_in(spaces[0]);
        };
        let (address, [join], mut arms) = (at.address(builder), builder.new_blocks(), Vec::new());
        let mut arm = |space| {
            arms.push((access_in(space), builder.block()));
            builder.branch(join);
        };
        for &space in others {
            let [then, otherwise] = builder.new_blocks();
            builder.branch_if(is_in(builder, space, address), then, otherwise);
            builder.enter(then);
            arm(space);
            builder.enter(otherwise);
        }
        arm(last);
        builder.enter(join);
        let blocks = Vec::from_iter(arms.iter().map(|&(_, block)| block));
        let choose = |at: usize| {
            builder.choose(&Vec::from_iter(arms.iter().map(|(parts, _)| parts[at])), &blocks)
        };
        (0..arms[0].0.len()).map(choose).collect()
    }

    /// Loads one word, or stores `value`, through a function that all such accesses share.
    pub(super) fn anywhere(
        self,
        plan: &Plan<'_>,
        builder: &Builder,
        spaces: &[Space],
        at: Indexed,
        value: Option<Value>,
    ) -> Value {
        let arguments = Vec::from_iter(
            [self.block, self.local, self.private, at.address(builder)].into_iter().chain(value),
        );
        let (result, bytes) =
            (if value.is_some() { Type::void() } else { at.word }, plan.machine.size_of(at.word));
        let name = format!("{ANYWHERE}{spaces:?}.{}.{}", at.word.name(), value.is_some());
        let function = plan.module.function(&name).unwrap_or_else(|| {
            let function = plan.module.add_function(&name, result.taking(&arguments));
            let (builder, own) = (Builder::at_end(function.add_block()), function.parameters());
            let (bases, at) = (
                Self { block: own[0], local: own[1], private: own[2] },
                Indexed { base: own[3], index: Value::integer(64, 0), ..at },
            );
            let loaded = bases.in_each(&builder, spaces, at, |builder, pointer| match own.get(4) {
                Some(&value) => {
                    builder.store(value, pointer).aligned(bytes);
                    Vec::new()
                }
                None => vec![builder.load(at.word, pointer).aligned(bytes)],
            });
            loaded
                .first()
                .map_or_else(|| builder.leave_with_nothing(), |&word| builder.leave(word));
            function
        });
        builder.call(function, &arguments)
    }
}

pub(super) fn limit_inlining(plan: &Plan<'_>) {
    let shared = Vec::from_iter(
        plan.module.definitions().into_iter().filter(|it| it.name().starts_with(ANYWHERE)),
    );
    if shared.iter().map(|function| function.calls().len()).sum::<usize>() > MOST_INLINED {
        shared.into_iter().for_each(|function| function.add_attribute("noinline"));
    }
}
