//! Makes a masked access a plain, shorter one, if its mask has turned out to be a constant run of lanes.
//!
//! The last levels of a tree are such. A processor forwards no masked store to the next level's loads.

use std::ops::Range;

use crate::llvm::{Builder, Machine, Type, Value};

/// Says whether there were any.
pub(super) fn run(machine: &Machine, function: Value) -> bool {
    let shorten = |call: &Value| {
        let (name, arguments) = (call.intrinsic()?, call.arguments());
        let (stored, pointer, mask) = match (name.as_str(), &arguments[..]) {
            ("masked.load", &[pointer, mask, _]) => (None, pointer, mask),
            ("masked.store", &[stored, pointer, mask]) => (Some(stored), pointer, mask),
            _ => return None,
        };
        let (run, lanes) = (only_run(mask)?, mask.type_of().lanes()?);
        let (builder, of) = (Builder::before(*call), stored.unwrap_or(*call).type_of().element());
        let skipped = Value::integer(64, u64::from(run.start) * machine.size_of(of));
        let start = builder.wrapping_element(Type::integer(8), pointer, skipped);
        if let Some(stored) = stored {
            builder.store(builder.pick(stored, run), start).aligned(1);
        } else {
            let short = builder.load(of.vector(run.len() as u32), start).aligned(1);
            let places = (0..lanes).map(|lane| run.contains(&lane).then(|| lane - run.start));
            let long = builder.pick_from_both([short, short.type_of().poison()], places);
            call.replace_with(builder.select(mask, long, arguments[2]));
        }
        call.delete();
        Some(())
    };
    function.instructions().iter().filter_map(shorten).count() > 0
}

/// The lanes of a constant `mask`, if they are neighbours and as many as one instruction moves.
fn only_run(mask: Value) -> Option<Range<u32>> {
    let bits: Vec<_> =
        mask.as_lanes()?.into_iter().map(Value::as_integer).collect::<Option<_>>()?;
    let (first, last) =
        (bits.iter().position(|&it| it != 0)?, bits.iter().rposition(|&it| it != 0)?);
    let run = &bits[first..=last];
    (run.len().is_power_of_two() && !run.contains(&0)).then_some(first as u32..last as u32 + 1)
}
