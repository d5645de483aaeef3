//! Gives the shuffles within sub-groups their instructions, once it is known which have fixed patterns.

use super::widen::PERMUTE;
use crate::llvm::{Builder, Module, Type, Value};

/// Says whether there were any.
pub(super) fn run(module: &Module) -> bool {
    let permutes = module.functions().into_iter().filter(|it| it.name().starts_with(PERMUTE));
    let calls: Vec<_> = permutes.flat_map(Value::calls).collect();
    for &call in &calls {
        let (builder, arguments) = (Builder::before(call), call.arguments());
        let (words, sources, of) = (arguments[0], arguments[1], call.type_of());
        let permuted = match sources.as_lanes() {
            Some(lanes) => {
                builder.pick(words, lanes.iter().map(|it| it.as_integer().unwrap_or(0) as u32))
            }
            None => {
                let lanes = of.lanes().expect("it is a vector");
                let array = Builder::at_start(call.function()).alloca(of).aligned(64);
                builder.store(words, array).aligned(64);
                // An idle lane's source may be poison.
                let last = builder.splat(Value::integer(32, (lanes - 1).into()), lanes);
                let places = builder.wrapping_element(
                    of.element(),
                    array,
                    builder.and(builder.freeze(sources), last),
                );
                let all = Type::integer(1).vector(lanes).all_ones();
                builder.intrinsic(
                    "masked.gather",
                    &[of, places.type_of()],
                    &[places, all, of.poison()],
                )
            }
        };
        call.replace_with(permuted);
        call.delete();
    }
    !calls.is_empty()
}
