//! Arithmetic on integers of any width, in the widths that SPIR-V has.

use crate::llvm::Opcode::{self, *};
use crate::llvm::Predicate::{self, Above, AtLeast, AtMost, Below, Equal, Unequal};
use crate::llvm::{Builder, Module, Type, Value};

/// The result calls it for the upper half of a product of 64-bit integers.
pub(in crate::targets::spirv) const MULTIPLY_HIGH: &str = "sycl.driver.multiply_high";

/// One integer of the next width up, or several of 64 bits, the lowest first. Spare bits are zero.
#[derive(Clone)]
pub(super) struct Limbs {
    pub(super) limbs: Vec<Value>,
    pub(super) bits: u32,
}

/// One limb of a constant integer.
pub(super) fn of_constant(builder: &Builder, constant: Value, limb: u32) -> u64 {
    let shifted =
        builder.binary(ShiftRight, constant, constant.type_of().number(i64::from(64 * limb)));
    builder.resize(shifted, Type::integer(64)).as_integer().expect("constants fold")
}

impl Limbs {
    fn limb_bits(bits: u32) -> u32 {
        if bits == 1 { 1 } else { bits.next_power_of_two().clamp(8, 64) }
    }

    pub(super) fn types(bits: u32) -> Vec<Type> {
        vec![Type::integer(Self::limb_bits(bits)); bits.div_ceil(64) as usize]
    }

    pub(super) fn one(limb: Value) -> Self {
        Self { limbs: vec![limb], bits: limb.type_of().integer_bits().expect("it is an integer") }
    }

    pub(super) fn zero(bits: u32) -> Self {
        Self { limbs: Self::types(bits).into_iter().map(Type::zero).collect(), bits }
    }

    fn limb_type(&self) -> Type {
        self.limbs[0].type_of()
    }

    fn spare_bits(&self) -> u32 {
        Self::limb_bits(self.bits) * self.limbs.len() as u32 - self.bits
    }
}

pub(super) struct Arithmetic<'a> {
    pub(super) module: &'a Module,
    pub(super) builder: &'a Builder,
}

impl Arithmetic<'_> {
    fn shifted(&self, opcode: Opcode, limb: Value, by: u32) -> Value {
        if by == 0 {
            limb
        } else {
            self.builder.binary(opcode, limb, limb.type_of().number(by.into()))
        }
    }

    /// Clears the spare bits.
    fn trimmed(&self, limbs: Vec<Value>, bits: u32) -> Limbs {
        let mut value = Limbs { limbs, bits };
        let (spare, last) = (value.spare_bits(), value.limbs.len() - 1);
        if spare > 0 {
            let mask = self.shifted(ShiftRight, value.limb_type().all_ones(), spare);
            value.limbs[last] = self.builder.and(value.limbs[last], mask);
        }
        value
    }

    /// The limbs, with the sign in the spare bits if the value `is_signed`.
    pub(super) fn filled(&self, value: &Limbs, is_signed: bool) -> Vec<Value> {
        let (mut limbs, spare) = (value.limbs.clone(), value.spare_bits());
        if let Some(last) = limbs.last_mut().filter(|_| is_signed) {
            *last = self.shifted(SignedShiftRight, self.shifted(ShiftLeft, *last, spare), spare);
        }
        limbs
    }

    pub(super) fn resize(&self, value: &Limbs, bits: u32, is_signed: bool) -> Limbs {
        let (builder, types) = (self.builder, Limbs::types(bits));
        let first = value.limbs[0];
        let mut limbs = match (value.bits, bits) {
            _ if value.bits == bits => return value.clone(),
            (1, _) => {
                let set = if is_signed { types[0].all_ones() } else { types[0].number(1) };
                vec![builder.select(first, set, types[0].zero())]
            }
            (_, 1) => {
                let lowest = builder.and(first, first.type_of().number(1));
                vec![builder.compare(Unequal, lowest, first.type_of().zero())]
            }
            _ if is_signed => {
                let width = Limbs::limb_bits(bits);
                self.filled(value, true)
                    .into_iter()
                    .map(|it| builder.resize_signed(it, width))
                    .collect()
            }
            _ => value.limbs.iter().map(|&limb| builder.resize(limb, types[0])).collect(),
        };
        let padding = match is_signed && limbs.len() < types.len() {
            true => self.shifted(SignedShiftRight, limbs[limbs.len() - 1], 63),
            false => types[0].zero(),
        };
        limbs.resize(types.len(), padding);
        self.trimmed(limbs, bits)
    }

    /// `None` for a division of several limbs.
    pub(super) fn binary(&self, opcode: Opcode, a: &Limbs, b: &Limbs) -> Option<Limbs> {
        let (builder, bits) = (self.builder, a.bits);
        let is_signed = matches!(opcode, SignedDivide | SignedRemainder);
        let limbs = match opcode {
            And | Or | Xor => {
                let pairs = a.limbs.iter().zip(&b.limbs);
                return Some(Limbs {
                    limbs: pairs.map(|(&a, &b)| builder.binary(opcode, a, b)).collect(),
                    bits,
                });
            }
            _ if bits == 1 => {
                let [a, b] = [a, b].map(|it| self.resize(it, 8, is_signed));
                return Some(self.resize(&self.binary(opcode, &a, &b)?, 1, false));
            }
            ShiftLeft | ShiftRight | SignedShiftRight => self.shift(opcode, a, b.limbs[0]),
            _ if a.limbs.len() == 1 => {
                vec![builder.binary(
                    opcode,
                    self.filled(a, is_signed)[0],
                    self.filled(b, is_signed)[0],
                )]
            }
            Add | Subtract => self.with_carries(opcode, &a.limbs, &b.limbs),
            Multiply => self.product(&a.limbs, &b.limbs),
            _ => return None,
        };
        Some(self.trimmed(limbs, bits))
    }

    fn with_carries(&self, opcode: Opcode, a: &[Value], b: &[Value]) -> Vec<Value> {
        let (builder, long) = (self.builder, Type::integer(64));
        let step = |a, b| {
            let result = builder.binary(opcode, a, b);
            (result, builder.compare(if opcode == Add { Below } else { Above }, result, a))
        };
        let mut carry = long.zero();
        let limb = |(&a, &b)| {
            let (partial, first) = step(a, b);
            let (whole, second) = step(partial, carry);
            carry = builder.select(builder.or(first, second), long.number(1), long.zero());
            whole
        };
        a.iter().zip(b).map(limb).collect()
    }

    fn product(&self, a: &[Value], b: &[Value]) -> Vec<Value> {
        let (builder, long) = (self.builder, Type::integer(64));
        let mut sum = vec![long.zero(); a.len()];
        for (at, &factor) in a.iter().enumerate().filter(|&(_, &factor)| factor != long.zero()) {
            let high = |&other: &Value| match other == long.zero() {
                true => other,
                false => builder.call_by_name(self.module, MULTIPLY_HIGH, long, &[factor, other]),
            };
            let lows =
                Vec::from_iter(b[..a.len() - at].iter().map(|&it| builder.multiply(factor, it)));
            let highs = Vec::from_iter(b[..a.len() - at - 1].iter().map(high));
            for (start, row) in [(at, lows), (at + 1, highs)] {
                let upper = self.with_carries(Add, &sum[start..], &row);
                sum[start..].copy_from_slice(&upper);
            }
        }
        sum
    }

    /// A distance that is too great gives some value, never a driver's poison.
    fn shift(&self, opcode: Opcode, value: &Limbs, by: Value) -> Vec<Value> {
        let (builder, of) = (self.builder, value.limb_type());
        let last_bit = of.number(i64::from(Limbs::limb_bits(value.bits)) - 1);
        let (within, mut limbs) =
            (builder.and(by, last_bit), self.filled(value, opcode == SignedShiftRight));
        if let [only] = limbs[..] {
            return vec![builder.binary(opcode, only, within)];
        }
        let padding = match opcode {
            SignedShiftRight => self.shifted(opcode, limbs[limbs.len() - 1], 63),
            _ => of.zero(),
        };
        // In this order, bits move towards the start.
        let (away, back) =
            if opcode == ShiftLeft { (ShiftLeft, ShiftRight) } else { (ShiftRight, ShiftLeft) };
        if opcode == ShiftLeft {
            limbs.reverse();
        }
        let later = |limbs: &[Value], at: usize| limbs.get(at).copied().unwrap_or(padding);
        for step in (0..limbs.len().next_power_of_two().ilog2()).map(|power| 1usize << power) {
            let stays = builder.is_zero(builder.and(by, of.number(64 * step as i64)));
            let moved = |at| match stays.as_integer() {
                Some(stays) => later(&limbs, if stays == 1 { at } else { at + step }),
                None => builder.select(stays, limbs[at], later(&limbs, at + step)),
            };
            limbs = (0..limbs.len()).map(moved).collect();
        }
        let moved = |at: usize| {
            let next = later(&limbs, at + 1);
            let incoming = match within.as_integer() {
                Some(0) => return limbs[at],
                Some(within) => self.shifted(back, next, 64 - within as u32),
                None => builder.binary(
                    back,
                    self.shifted(back, next, 1),
                    builder.subtract(last_bit, within),
                ),
            };
            builder.or(builder.binary(away, limbs[at], within), incoming)
        };
        let mut limbs = Vec::from_iter((0..limbs.len()).map(moved));
        if opcode == ShiftLeft {
            limbs.reverse();
        }
        limbs
    }

    pub(super) fn compare(
        &self,
        (predicate, is_signed): (Predicate, bool),
        a: &Limbs,
        b: &Limbs,
    ) -> Value {
        let builder = self.builder;
        let [a, b] =
            [a, b].map(|it| self.filled(&self.resize(it, it.bits.max(8), is_signed), is_signed));
        let relate = |predicate, at: usize| {
            let has_sign = is_signed && at + 1 == a.len() && predicate != Equal;
            builder.relate((predicate, has_sign), a[at], b[at])
        };
        (1..a.len()).fold(relate(predicate, 0), |lower, at| match predicate {
            Equal => builder.and(lower, relate(Equal, at)),
            Unequal => builder.or(lower, relate(Unequal, at)),
            Below | AtMost => builder.select(relate(Equal, at), lower, relate(Below, at)),
            Above | AtLeast | Predicate::Other => {
                builder.select(relate(Equal, at), lower, relate(Above, at))
            }
        })
    }

    /// `ctlz` or `ctpop`.
    pub(super) fn count(&self, name: &str, value: &Limbs) -> Limbs {
        let (builder, wide) = (self.builder, self.resize(value, value.bits.max(32), false));
        let of = wide.limb_type();
        let count = match name {
            "ctpop" => wide.limbs.iter().fold(of.zero(), |sum, &limb| {
                builder.add(sum, builder.intrinsic(name, &[of], &[limb]))
            }),
            _ => {
                let zeros = wide.limbs.iter().fold(of.zero(), |lower, &limb| {
                    let own = builder.intrinsic(name, &[of], &[limb, Value::integer(1, 0)]);
                    builder.add(own, builder.select(builder.is_zero(limb), lower, of.zero()))
                });
                builder
                    .subtract(zeros, of.number((wide.spare_bits() + wide.bits - value.bits).into()))
            }
        };
        self.resize(&Limbs::one(count), value.bits, false)
    }

    /// The `bits` of `whole` that come after the first `offset`.
    pub(super) fn extract(&self, whole: &Limbs, offset: u64, bits: u32) -> Limbs {
        let mut limbs = whole.limbs[offset as usize / 64..].to_vec();
        limbs.truncate((offset as u32 % 64 + bits).div_ceil(64) as usize);
        let rest = Limbs { bits: Limbs::limb_bits(whole.bits) * limbs.len() as u32, limbs };
        let limbs = match offset % 64 {
            0 => rest.limbs.clone(),
            by => self.shift(ShiftRight, &rest, rest.limb_type().number(by as i64)),
        };
        self.resize(&Limbs { limbs, ..rest }, bits, false)
    }

    /// `whole`, with `part` in place of the bits that come after the first `offset`.
    pub(super) fn insert(&self, whole: &Limbs, offset: u64, part: &Limbs) -> Limbs {
        let (builder, of, first) = (self.builder, whole.limb_type(), offset as usize / 64);
        if part.bits == whole.bits {
            return part.clone();
        }
        let count = (offset as u32 % 64 + part.bits).div_ceil(64);
        let place = |value: &Limbs| {
            let wide = self.resize(value, Limbs::limb_bits(whole.bits) * count, false);
            self.shift(ShiftLeft, &wide, of.number(offset as i64 % 64))
        };
        let ones = self
            .trimmed(Limbs::types(part.bits).into_iter().map(Type::all_ones).collect(), part.bits);
        let mut whole = whole.clone();
        for ((limb, new), mask) in
            whole.limbs[first..].iter_mut().zip(place(part)).zip(place(&ones))
        {
            *limb = builder.or(builder.and(*limb, builder.not(mask)), new);
        }
        whole
    }
}
