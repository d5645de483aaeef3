//! Loads, stores and atomics, through a pointer into the right space, of at most 64 aligned bits each.

use super::limbs::Limbs;
use super::spaces::Space;
use super::translate::{Parts, Translated, Translator};
use super::{GLOBAL, steps, unknown};
use crate::llvm::{Opcode, Ordering, Type, Value};
use crate::passes::argument_block;

/// An address as `base + index * unit`. A driver vectorises only what is indexed by its own width.
#[derive(Clone, Copy)]
struct Indexed {
    base: Value,
    index: Value,
    unit: u64,
}

impl Translator<'_> {
    pub(super) fn access(&self, old: Value) -> Translated {
        let (builder, operands) = (&self.builder, old.operands());
        let of = match old.opcode() {
            Opcode::Load => old.type_of(),
            Opcode::Store => operands[0].type_of(),
            _ => operands[1].type_of(),
        };
        let bits = self.bits_of(of);
        if let Some(offset) = argument_block::offset_read_by(old, self.plan.entry) {
            let words = offset / 8..(offset + u64::from(bits.div_ceil(8))).div_ceil(8);
            // Only code that never runs reads past the end.
            let word =
                |at| self.block_words.get(at as usize).copied().unwrap_or(Value::integer(64, 0));
            let limbs = Vec::from_iter(words.map(word));
            let whole = Limbs { bits: 64 * limbs.len() as u32, limbs };
            return Ok(self.with_bits(of, self.arithmetic().extract(&whole, offset % 8 * 8, bits)));
        }
        if self.plan.machine.size_of(of) == 0 {
            return Ok(Limbs::zero(bits).limbs);
        }
        let unit = 1 << (u64::from(bits.div_ceil(8)) | old.alignment() | 8).trailing_zeros();
        let is_whole = 8 * unit == u64::from(bits);
        if old.is_atomic() && !is_whole {
            return Err(unknown(format_args!("an atomic `{}`", of.name())));
        }
        let word = if is_whole && of.is_float() && !old.is_atomic() {
            of
        } else {
            Type::integer(8 * unit as u32)
        };
        let count = u64::from(bits.div_ceil(8)) / unit;
        let words = |pointer: Value| {
            (0..count).map(move |at| builder.element(word, pointer, Value::integer(64, at)))
        };
        let like_old = |access: Value| {
            if old.is_atomic() && unit >= 4 {
                access.set_ordering(Ordering::Relaxed);
            } else if old.is_atomic() || old.is_volatile() {
                access.make_volatile();
            }
            access.aligned(unit)
        };

        match old.opcode() {
            Opcode::Load => {
                let load = |at| like_old(builder.load(word, at));
                let loaded =
                    self.in_each_space(old, word, |pointer| words(pointer).map(load).collect())?;
                if word.is_float() {
                    return Ok(loaded);
                }
                let (arithmetic, mut whole) =
                    (self.arithmetic(), Limbs::zero(bits.next_multiple_of(8)));
                for (at, word) in (0..).zip(loaded) {
                    whole = arithmetic.insert(&whole, 8 * unit * at, &Limbs::one(word));
                }
                Ok(self.with_bits(of, arithmetic.resize(&whole, bits, false)))
            }
            Opcode::Store => {
                let values = if word.is_float() {
                    self.parts(operands[0])?
                } else {
                    let arithmetic = self.arithmetic();
                    let whole = arithmetic.resize(
                        &self.limbs(operands[0])?,
                        bits.next_multiple_of(8),
                        false,
                    );
                    (0..count)
                        .map(|at| {
                            arithmetic.extract(&whole, 8 * unit * at, 8 * unit as u32).limbs[0]
                        })
                        .collect()
                };
                self.in_each_space(old, word, |pointer| {
                    for (at, &value) in words(pointer).zip(&values) {
                        like_old(builder.store(value, at));
                    }
                    Vec::new()
                })
            }
            Opcode::AtomicUpdate => {
                let value = self.one(operands[1])?;
                self.in_each_space(old, word, |pointer| {
                    vec![builder.update_like(old, pointer, value)]
                })
            }
            _ => {
                let (expected, new) = (self.one(operands[1])?, self.one(operands[2])?);
                let exchange = |pointer| {
                    vec![builder.field(builder.compare_exchange(pointer, expected, new), 0)]
                };
                let found = self.in_each_space(old, word, exchange)?[0];
                let (arithmetic, whole) =
                    (self.arithmetic(), Limbs::zero(self.bits_of(old.type_of())));
                let whole = arithmetic.insert(&whole, 0, &Limbs::one(found));
                Ok(arithmetic
                    .insert(&whole, bits.into(), &Limbs::one(builder.equal(found, expected)))
                    .limbs)
            }
        }
    }

    pub(super) fn is_in(&self, space: Space, address: Value) -> Value {
        let upper = self.builder.binary(Opcode::ShiftRight, address, Value::integer(64, 32));
        self.builder.equal(upper, Value::integer(64, space.start() >> 32))
    }

    /// Has `access` do what `old` does, given a pointer to its first `word`, wherever that may be.
    fn in_each_space(&self, old: Value, word: Type, access: impl Fn(Value) -> Parts) -> Translated {
        let (builder, address) = (&self.builder, old.accessed().expect("it is an access"));
        let reached = self.plan.spaces.reached_by(address);
        // Nothing writes the block, and atomics on private memory have been made plain.
        let is_possible = |&space: &Space| match space {
            Space::BLOCK if old.opcode() != Opcode::Load || old.is_atomic() => false,
            Space::PRIVATE if old.is_atomic() => false,
            _ => reached.has(space),
        };
        let mut spaces = Vec::from_iter(
            [Space::BLOCK, Space::PRIVATE, Space::LOCAL].into_iter().filter(is_possible),
        );
        let last = if reached.has_real() { None } else { spaces.pop() };
        let indexed = self.split(address, self.plan.machine.size_of(word))?;
        let access_in = |space| {
            access(builder.wrapping_element(word, self.pointer(space, indexed.base), indexed.index))
        };
        if spaces.is_empty() {
            return Ok(access_in(last.unwrap_or(Space::GLOBAL)));
        }

        // The base alone may lie outside its space.
        let whole = builder
            .add(indexed.base, builder.multiply(indexed.index, Value::integer(64, indexed.unit)));
        let ([join], mut arms) = (builder.new_blocks(), Vec::new());
        let mut arm = |space| {
            arms.push((access_in(space), builder.block()));
            builder.branch(join);
        };
        for space in spaces {
            let [then, otherwise] = builder.new_blocks();
            builder.branch_if(self.is_in(space, whole), then, otherwise);
            builder.enter(then);
            arm(space);
            builder.enter(otherwise);
        }
        arm(last.unwrap_or(Space::GLOBAL));
        builder.enter(join);
        let blocks = Vec::from_iter(arms.iter().map(|&(_, block)| block));
        let choose = |at: usize| {
            builder.choose(&Vec::from_iter(arms.iter().map(|(parts, _)| parts[at])), &blocks)
        };
        Ok((0..arms[0].0.len()).map(choose).collect())
    }

    fn pointer(&self, space: Space, address: Value) -> Value {
        let (builder, surroundings) = (&self.builder, self.surroundings);
        let start = match space {
            Space::BLOCK => surroundings.block,
            Space::LOCAL => surroundings.local,
            Space::PRIVATE => surroundings.private,
            _ => {
                return builder.cast(Opcode::IntegerToPointer, address, Type::pointer_into(GLOBAL));
            }
        };
        let offset = builder.subtract(address, Value::integer(64, space.start()));
        builder.wrapping_element(Type::integer(8), start, offset)
    }

    fn split(&self, mut address: Value, unit: u64) -> Translated<Indexed> {
        let (builder, mut all) = (&self.builder, Vec::new());
        while address.operation() == Opcode::ElementPointer {
            all.extend(steps(self.plan.machine, address).into_iter().rev());
            address = address.operands()[0];
        }
        let (mut base, mut index, mut constant) = (self.one(address)?, Value::integer(64, 0), 0u64);
        let mut add = |count: Value, bytes: u64| match bytes % unit {
            0 => {
                index = builder.add(
                    index,
                    builder
                        .multiply(count, Value::integer(64, (bytes as i64 / unit as i64) as u64)),
                )
            }
            _ => base = builder.add(base, builder.multiply(count, Value::integer(64, bytes))),
        };
        for (count, bytes) in all.into_iter().rev() {
            let (count, bytes) = with_factor(count, bytes, unit);
            let count = self.index(count)?;
            match count.as_integer() {
                Some(count) => constant = constant.wrapping_add(count.wrapping_mul(bytes)),
                None => add(count, bytes),
            }
        }
        add(Value::integer(64, 1), constant);
        Ok(Indexed { base, index, unit })
    }
}

/// Moves a constant factor of `count` into `bytes`, if those are not whole units without it.
fn with_factor(count: Value, bytes: u64, unit: u64) -> (Value, u64) {
    let is_wanted = !bytes.is_multiple_of(unit) && count.type_of() == Type::integer(64);
    let factor = match count.opcode() {
        Opcode::ShiftLeft if is_wanted => {
            count.operands()[1].as_integer().and_then(|by| 1u64.checked_shl(by as u32))
        }
        Opcode::Multiply if is_wanted => count.operands()[1].as_integer(),
        _ => None,
    };
    factor.map_or((count, bytes), |factor| (count.operands()[0], bytes.wrapping_mul(factor)))
}
