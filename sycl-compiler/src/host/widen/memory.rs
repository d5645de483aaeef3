//! Loads and stores. No lane that does not run touches memory, and no store touches what lies between
//! two lanes' elements.

use std::mem::offset_of;

use super::Widener;
use super::arithmetic::LINE;
use super::values::Parts;
use crate::host::prefetch::{MAY_STRIDE, READS_ON};
use crate::host::shapes::Affine;
use crate::host::streaming::MAY_STREAM;
use crate::host::treatment::{is_private, moved_type};
use crate::llvm::{Opcode, Type, Value};
use crate::support::abi::Share;

/// For each level of cache: enough to hide a miss, and too few to fill one of its sets.
const ROUNDS_AHEAD: [(u64, u64); 2] = [(2, 1), (16, 2)];
/// In bytes. A group that is a tile has many rows to fetch, and its neighbours read on in each.
const TILES_AHEAD: u64 = 256;
const PAGE: u64 = 4096;

/// One row's share of an access.
#[derive(Clone, Copy)]
struct Row {
    /// The first column's element.
    base: Value,
    /// How many elements lie between neighbours.
    step: i64,
    /// The columns that run, unless all do.
    mask: Option<Value>,
}

impl Widener<'_> {
    pub(super) fn access_by_rows(&self, access: Value, step: i64) -> Parts {
        if !self.can_access_rows(access, step) {
            return self.access_anywhere(access, false);
        }
        let bases = self.bases(access.accessed().expect("it is an access"), self.base_count(true));
        if step > 0 {
            let bits = u64::from(self.step.chunk.columns * moved_bits(access));
            let row_bytes = step.cast_unsigned() * bits / 8;
            if access.has_metadata(MAY_STRIDE) {
                let moved = self.since_last_round(bases[0]);
                // A tile's rows would crowd each other out of the first level.
                for &(rounds, level) in &ROUNDS_AHEAD[usize::from(bases.len() > 1)..] {
                    let ahead = self.builder.multiply(moved, Value::integer(64, rounds));
                    // A row need not start a line.
                    self.prefetch(&bases, ahead, row_bytes + LINE, level);
                }
            } else if access.has_metadata(READS_ON) {
                let ahead = if self.step.chunk.rows > 1 { TILES_AHEAD } else { PAGE };
                self.prefetch(&bases, Value::integer(64, ahead), row_bytes, 2);
            }
        }
        self.access_rows(access, bases, step)
    }

    /// How far `address` has moved.
    fn since_last_round(&self, address: Value) -> Value {
        let (builder, word) = (&self.builder, Type::integer(64));
        let (last, now) =
            (self.prologue.alloca(word), builder.cast(Opcode::PointerToInteger, address, word));
        self.prologue.store(word.zero(), last);
        let moved = builder.subtract(now, builder.load(word, last));
        builder.store(now, last);
        moved
    }

    /// Asks for the `bytes` that start `ahead` of each of `bases`, into the cache of this `level`.
    fn prefetch(&self, bases: &[Value], ahead: Value, bytes: u64, level: u64) {
        let builder = &self.builder;
        let plus = |pointer, bytes| builder.wrapping_element(Type::integer(8), pointer, bytes);
        let [to_read, locality, as_data] = [0, 4 - level, 1].map(|it| Value::integer(32, it));
        for later in bases.iter().map(|&base| plus(base, ahead)) {
            for offset in (0..bytes).step_by(LINE as usize) {
                let arguments =
                    [plus(later, Value::integer(64, offset)), to_read, locality, as_data];
                builder.intrinsic("prefetch", &[Type::pointer()], &arguments);
            }
        }
    }

    fn can_access_rows(&self, access: Value, step: i64) -> bool {
        let leaves_gaps = access.opcode() == Opcode::Store && step > 1;
        let needs_mask = step != 0 && self.mask.get().is_some() || leaves_gaps;
        !needs_mask || self.set.masks.contains(&moved_bits(access))
    }

    /// Loads each lane by itself, if all run and several rows have one stride. A gather from several bases
    /// needs whole addresses, of which a register holds too few to be as quick.
    fn load_apart(&self, load: Value) -> Option<Value> {
        let (builder, pointer, of) = (&self.builder, load.accessed()?, load.type_of());
        let Affine { stride, by_row, .. } = self.shapes.of(pointer).affine()?;
        let has_rows = by_row && self.step.chunk.rows > 1 && self.mask.get().is_none();
        if !self.is_thorough || !has_rows || load.opcode() != Opcode::Load || is_private(load) {
            return None;
        }
        let columns = (0..self.step.chunk.columns).map(|it| Value::integer(64, it.into()));
        let row = |base| columns.clone().map(move |column| self.advance(base, stride, column));
        let places =
            Vec::from_iter(self.bases(pointer, self.base_count(true)).into_iter().flat_map(row));
        let four = |places: &[Value]| {
            (0..).zip(places).fold(of.vector(4).poison(), |vector, (at, &place)| {
                builder.with_lane(vector, at, builder.load(of, place).aligned(load.alignment()))
            })
        };
        Some(builder.concatenate(&Vec::from_iter(places.chunks(4).map(four))))
    }

    pub(super) fn access_anywhere(&self, access: Value, may_be_rows: bool) -> Parts {
        if let Some(loaded) = self.load_apart(access) {
            return vec![loaded];
        }
        let (builder, chunk) = (&self.builder, self.step.chunk);
        let pointers = || self.vector(access.accessed().expect("it is an access"));
        let scattered = || {
            let is_load = access.opcode() == Opcode::Load;
            if !if is_load { self.set.gathers } else { self.set.scatters }
                .contains(&moved_bits(access))
            {
                return self.each_lane(access);
            }
            let (pointers, running): (Value, _) = (pointers(), self.unpack(self.running()));
            let of = moved_type(access).vector(self.lanes());
            let (name, arguments) = match is_load {
                true => ("masked.gather", [pointers, running, of.poison()]),
                false => ("masked.scatter", [self.vector(access.operands()[0]), pointers, running]),
            };
            Vec::from_iter(
                Some(builder.intrinsic(name, &[of, pointers.type_of()], &arguments))
                    .filter(|_| is_load),
            )
        };
        if !may_be_rows || !self.can_access_rows(access, 1) {
            return scattered();
        }
        let pointers = builder.freeze(pointers());
        let first =
            |row: u32| builder.lane(pointers, Value::integer(32, (row * chunk.columns).into()));
        let bases: Vec<_> = (0..chunk.rows).map(first).collect();
        let neighbours = self.spread(&bases, (moved_bits(access) / 8).into());
        let strays = builder.not(self.pack(builder.equal(pointers, neighbours)));
        let are_rows = builder.is_zero(builder.and(strays, self.running()));
        self.either(are_rows, || self.access_rows(access, bases, 1), scattered)
    }

    fn access_rows(&self, access: Value, bases: Vec<Value>, step: i64) -> Parts {
        let (builder, columns) = (&self.builder, self.step.chunk.columns);
        let rows = (0u32..).step_by(columns as usize).zip(bases).map(|(first, base)| {
            let own = |mask: Value| {
                let shifted =
                    builder.binary(Opcode::ShiftRight, mask, mask.type_of().number(first.into()));
                builder.resize(shifted, Type::integer(columns))
            };
            (first, Row { base, step, mask: self.mask.get().map(own) })
        });
        if access.opcode() == Opcode::Load {
            let rows: Vec<_> = rows.map(|(_, row)| self.load_row(access, row)).collect();
            return vec![builder.concatenate(&rows)];
        }
        let values = self.vector(access.operands()[0]);
        rows.for_each(|(first, row)| {
            self.store_row(access, row, builder.pick(values, first..first + columns))
        });
        Vec::new()
    }

    /// The address of a row's lowest element, and the column of each element from there to the highest.
    fn layout(&self, access: Value, row: Row) -> (Value, Vec<Option<u32>>) {
        let (columns, step) = (self.step.chunk.columns, row.step.unsigned_abs() as u32);
        if row.step < 0 {
            let back = Type::integer(64).number(1 - i64::from(columns));
            let lowest = self.builder.wrapping_element(moved_type(access), row.base, back);
            return (lowest, (0..columns).rev().map(Some).collect());
        }
        (
            row.base,
            (0..=(columns - 1) * step).map(|at| (at % step == 0).then_some(at / step)).collect(),
        )
    }

    /// Whether to access each element. It pads `elements` to a length that the back ends like.
    fn element_mask(&self, row: Row, elements: &mut Vec<Option<u32>>) -> Value {
        let columns = self.step.chunk.columns;
        elements.resize(elements.len().next_power_of_two(), None);
        self.unpack_as(row.mask.unwrap_or(Type::integer(columns).all_ones()), elements)
    }

    fn load_row(&self, load: Value, row: Row) -> Value {
        let (builder, of, columns) = (&self.builder, load.type_of(), self.step.chunk.columns);
        let plain = |of, from| {
            let loaded = builder.load(of, from).aligned(load.alignment());
            if load.has_metadata("invariant.load") && row.step == 1 {
                loaded.set_flag_metadata("invariant.load");
            }
            loaded
        };
        if row.step == 0 {
            // A row that does not run reads something harmless instead.
            let harmless = |mask| builder.select(builder.is_zero(mask), self.step.share, row.base);
            let from = row.mask.map_or(row.base, harmless);
            return builder.splat(plain(of, from).aligned(load.alignment().min(8)), columns);
        }
        let (lowest, mut elements) = self.layout(load, row);
        let loaded = match row.mask.map(|_| self.element_mask(row, &mut elements)) {
            None => plain(of.vector(elements.len() as u32), lowest),
            Some(mask) => {
                let of = of.vector(elements.len() as u32);
                builder.intrinsic(
                    "masked.load",
                    &[of, Type::pointer()],
                    &[lowest, mask, of.poison()],
                )
            }
        };
        let place = |column| elements.iter().position(|&it| it == Some(column)).map(|at| at as u32);
        builder.pick(loaded, (0..columns).filter_map(place))
    }

    fn store_row(&self, store: Value, row: Row, values: Value) {
        let builder = &self.builder;
        let (lowest, mut elements) = self.layout(store, row);
        let mask =
            (row.mask.is_some() || row.step > 1).then(|| self.element_mask(row, &mut elements));
        let (of, columns) = (moved_type(store), self.step.chunk.columns);
        let values = match (of.integer_bits(), row.step) {
            // LLVM 22 can loop for ever on the shuffle that would spread them.
            (Some(bits @ (8 | 16)), step @ (2 | 4)) => {
                let spread =
                    builder.resize(values, Type::integer(bits * step as u32).vector(columns));
                builder.cast(Opcode::BitCast, spread, of.vector(columns * step as u32))
            }
            _ => builder.pick_from_both([values, values.type_of().poison()], elements),
        };
        let cached = || {
            let types = [values.type_of(), Type::pointer()];
            match mask {
                None => builder.store(values, lowest).aligned(store.alignment()),
                Some(mask) => builder.intrinsic("masked.store", &types, &[values, lowest, mask]),
            };
            Vec::new()
        };
        let bytes = u64::from(self.step.chunk.columns * moved_bits(store) / 8);
        if row.step != 1 || !store.has_metadata(MAY_STREAM) || !bytes.is_multiple_of(LINE) {
            cached();
            return;
        }
        let word = Type::integer(64);
        let streams =
            builder.load(word, builder.offset(self.step.share, offset_of!(Share, streams) as u64));
        let address = builder.cast(Opcode::PointerToInteger, lowest, word);
        let starts_line = builder.is_zero(builder.and(address, Value::integer(64, LINE - 1)));
        let is_due = builder.and(builder.not(builder.is_zero(streams)), starts_line);
        let streamed = || {
            builder.store(values, lowest).aligned(LINE).set_streaming();
            Vec::new()
        };
        self.either(
            row.mask.map_or(is_due, |mask| builder.and(is_due, self.is_full(mask))),
            streamed,
            cached,
        );
    }
}

fn moved_bits(access: Value) -> u32 {
    moved_type(access).scalar_bits().expect("other types go lane by lane")
}
