//! Loads, stores and atomics, of at most 64 aligned bits each.

use super::limbs::Limbs;
use super::pointers::Indexed;
use super::spaces::Space;
use super::translate::{Translated, Translator};
use super::{steps, unknown};
use crate::llvm::{Builder, Opcode, Ordering, Type, Value};
use crate::passes::argument_block;

impl Translator<'_> {
    pub(super) fn access(&self, old: Value) -> Translated {
        let (builder, arithmetic, operands) = (&self.builder, self.arithmetic(), old.operands());
        let of = match old.opcode() {
            Opcode::Load => old.type_of(),
            Opcode::Store => operands[0].type_of(),
            _ => operands[1].type_of(),
        };
        let bits = self.bits_of(of);
        let bytes = u64::from(bits.div_ceil(8));
        if let Some(offset) = argument_block::offset_read_by(old, self.plan.entry) {
            // Only code that never runs reads past the end.
            let word =
                |at| self.block_words.get(at as usize).copied().unwrap_or(Value::integer(64, 0));
            let limbs = Vec::from_iter((offset / 8..(offset + bytes).div_ceil(8)).map(word));
            let whole = Limbs { bits: 64 * limbs.len() as u32, limbs };
            return Ok(self.with_bits(of, arithmetic.extract(&whole, offset % 8 * 8, bits)));
        }
        if self.plan.machine.size_of(of) == 0 {
            return Ok(Limbs::zero(bits).limbs);
        }
        let unit = 1 << (bytes | old.alignment() | 8).trailing_zeros();
        let word = match 8 * unit == u64::from(bits) {
            true if of.is_float() && !old.is_atomic() => of,
            false if old.is_atomic() => {
                return Err(unknown(format_args!("an atomic `{}`", of.name())));
            }
            _ => Type::integer(8 * unit as u32),
        };
        let (spaces, bases) = (self.spaces_of(old), self.surroundings.bases);
        let first = self.split(old.accessed().expect("it is an access"), word)?;
        let load_or_store = |at: u64, value: Option<Value>| {
            let at = Indexed { index: builder.add(first.index, Value::integer(64, at)), ..first };
            if spaces.len() > 1 && !old.is_atomic() && !old.is_volatile() {
                return vec![bases.anywhere(self.plan, builder, &spaces, at, value)];
            }
            bases.in_each(builder, &spaces, at, |builder, pointer| {
                let new = value
                    .map_or_else(|| builder.load(word, pointer), |it| builder.store(it, pointer));
                if old.is_atomic() && unit >= 4 {
                    new.set_ordering(Ordering::Relaxed);
                } else if old.is_atomic() || old.is_volatile() {
                    new.make_volatile();
                }
                Vec::from_iter(Some(new.aligned(unit)).filter(|_| value.is_none()))
            })
        };

        Ok(match old.opcode() {
            Opcode::Load if word.is_float() => load_or_store(0, None),
            Opcode::Store if word.is_float() => load_or_store(0, Some(self.one(operands[0])?)),
            Opcode::Load => {
                let whole = (0..bytes / unit).fold(Limbs::zero(8 * bytes as u32), |whole, at| {
                    arithmetic.insert(
                        &whole,
                        8 * unit * at,
                        &Limbs::one(load_or_store(at, None)[0]),
                    )
                });
                self.with_bits(of, arithmetic.resize(&whole, bits, false))
            }
            Opcode::Store => {
                let whole = arithmetic.resize(&self.limbs(operands[0])?, 8 * bytes as u32, false);
                for at in 0..bytes / unit {
                    load_or_store(
                        at,
                        Some(arithmetic.extract(&whole, 8 * unit * at, 8 * unit as u32).limbs[0]),
                    );
                }
                Vec::new()
            }
            Opcode::AtomicUpdate => {
                let value = self.one(operands[1])?;
                bases.in_each(builder, &spaces, first, |builder, at| {
                    vec![builder.update_like(old, at, value)]
                })
            }
            _ => {
                let (expected, new) = (self.one(operands[1])?, self.one(operands[2])?);
                let exchange = |builder: &Builder, at| {
                    vec![builder.field(builder.compare_exchange(at, expected, new), 0)]
                };
                let found = bases.in_each(builder, &spaces, first, exchange)[0];
                let whole = arithmetic.insert(
                    &Limbs::zero(self.bits_of(old.type_of())),
                    0,
                    &Limbs::one(found),
                );
                arithmetic
                    .insert(&whole, bits.into(), &Limbs::one(builder.equal(found, expected)))
                    .limbs
            }
        })
    }

    /// Those that `access` may be in, of which there is at least one.
    fn spaces_of(&self, access: Value) -> Vec<Space> {
        let reached = self.plan.spaces.reached_by(access.accessed().expect("it is an access"));
        // Nothing writes the block, and atomics on private memory have been made plain.
        let is_possible = |&space: &Space| match space {
            Space::BLOCK if access.opcode() != Opcode::Load || access.is_atomic() => false,
            Space::PRIVATE if access.is_atomic() => false,
            _ => reached.has(space),
        };
        let mut spaces = Vec::from_iter(
            [Space::BLOCK, Space::PRIVATE, Space::LOCAL].into_iter().filter(is_possible),
        );
        if reached.has_real() || spaces.is_empty() {
            spaces.push(Space::GLOBAL);
        }
        spaces
    }

    fn split(&self, mut address: Value, word: Type) -> Translated<Indexed> {
        let unit = self.plan.machine.size_of(word);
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
        Ok(Indexed { base, index, word })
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
