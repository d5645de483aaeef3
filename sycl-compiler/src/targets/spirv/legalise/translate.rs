//! Builds one function again.

use std::collections::HashMap;

use super::frames::REGISTERS;
use super::limbs::{self, Arithmetic, Limbs};
use super::pointers::{Bases, is_in};
use super::spaces::Space;
use super::{
    ARGUMENT, OPAQUE_ZERO, Plan, Surroundings, bits_of, count_parts, part_of, part_types, steps,
    unknown,
};
use crate::cfg::Cfg;
use crate::llvm::Opcode::*;
use crate::llvm::{Block, Builder, Kind, Predicate, Type, Value};
use crate::targets::LOCAL_MEMORY;
use crate::targets::spirv::registers::{EXTENTS, REGISTER};

/// How much of a narrow index's arithmetic is done again.
const WIDENING_DEPTH: u32 = 4;

/// What stands for one value: a float, or an integer's limbs.
pub(super) type Parts = Vec<Value>;
pub(super) type Translated<T = Parts> = Result<T, String>;

pub(super) struct Translator<'a> {
    pub(super) plan: &'a Plan<'a>,
    old: Value,
    pub(super) builder: Builder,
    pub(super) surroundings: Surroundings,
    /// In the entry point, each word of the argument block.
    pub(super) block_words: Vec<Value>,
    values: HashMap<Value, Parts>,
}

impl<'a> Translator<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, old: Value) -> Self {
        let new = plan.functions[&old];
        let (builder, mut parameters) = (Builder::at_end(new.add_block()), new.parameters());
        let (mut values, mut block_words) = (HashMap::new(), Vec::new());
        let surroundings = if old == plan.entry {
            let read = |word| {
                builder.call_by_name(
                    plan.module,
                    ARGUMENT,
                    Type::integer(64),
                    &[Value::integer(32, word)],
                )
            };
            block_words.extend((0..plan.block_words).map(read));
            let [constants, extents] = [0, 1].map(|at| read(plan.block_words + at));
            let private =
                builder.alloca(Type::integer(64).array(plan.frames.bytes.div_ceil(8).max(1)));
            values.insert(old.parameters()[0], vec![Value::integer(64, Space::BLOCK.start())]);
            Surroundings {
                bases: Bases { block: parameters[0], local: parameters[1], private },
                constants,
                extents,
            }
        } else {
            for own in old.parameters() {
                values.insert(
                    own,
                    parameters.drain(..part_types(plan.machine, own.type_of()).len()).collect(),
                );
            }
            let [block, local, private, constants, extents] =
                [0, 1, 2, 3, 4].map(|at| parameters[at]);
            Surroundings { bases: Bases { block, local, private }, constants, extents }
        };
        Self { plan, old, builder, surroundings, block_words, values }
    }

    /// Where the entry point leaves a register for its callees, if it does.
    fn register_word(&self, built_in: u64, axis: u64) -> Option<Value> {
        let at = REGISTERS.iter().position(|&it| it as u64 == built_in)? as u64;
        Some(self.result_word(self.plan.frames.registers? + 3 * at + axis))
    }

    fn leave_registers(&self) {
        for (built_in, axis) in
            REGISTERS.into_iter().flat_map(|it| [0, 1, 2].map(|axis| (it as u64, axis)))
        {
            if let Some(word) = self.register_word(built_in, axis) {
                let which = [built_in, axis].map(|number| Value::integer(32, number));
                let value = self.builder.call_by_name(
                    self.plan.module,
                    REGISTER,
                    Type::integer(64),
                    &which,
                );
                self.builder.store(value, word);
            }
        }
    }

    pub(super) fn run(mut self) -> Translated<()> {
        if self.old == self.plan.entry {
            self.leave_registers();
        }
        let blocks = Cfg::of(self.old).blocks;
        let starts: HashMap<_, _> =
            blocks.iter().map(|&old| (old, self.builder.new_blocks::<1>()[0])).collect();
        self.builder.branch(starts[&blocks[0]]);
        // An access may split a block.
        let mut ends = HashMap::new();
        for &block in &blocks {
            self.builder.enter(starts[&block]);
            for old in block.instructions().into_iter().filter(|&it| it != block.terminator()) {
                let parts = self.instruction(old)?;
                self.values.insert(old, parts);
            }
            ends.insert(block, self.terminator(block, &starts)?);
        }
        for phi in blocks.into_iter().flat_map(Block::phis) {
            for (value, from) in phi.incoming() {
                let Some(&from) = ends.get(&from) else { continue };
                self.builder = Builder::before(from.terminator());
                // Two edges from one block have become one.
                if self.values[&phi][0].incoming().iter().all(|&(_, known)| known != from) {
                    let parts = self.parts(value)?;
                    self.values[&phi]
                        .iter()
                        .zip(parts)
                        .for_each(|(new, part)| new.add_incoming(part, from));
                }
            }
        }
        Ok(())
    }

    /// Returns the block that it ends.
    fn terminator(&self, block: Block, starts: &HashMap<Block, Block>) -> Translated<Block> {
        let (old, builder) = (block.terminator(), &self.builder);
        match (old.opcode(), &block.successors()[..]) {
            (Branch, &[then, otherwise]) if then != otherwise => {
                builder.branch_if(self.one(old.condition())?, starts[&then], starts[&otherwise]);
            }
            (Branch, &[next, ..]) => builder.branch(starts[&next]),
            (Return | Unreachable, _) => {
                let result = self.old.signature().result();
                let parts = match old.operands().first() {
                    Some(&value) => self.parts(value)?,
                    None => {
                        part_types(self.plan.machine, result).into_iter().map(Type::zero).collect()
                    }
                };
                if let [only] = parts[..] {
                    builder.leave(only);
                } else {
                    (0..)
                        .zip(parts)
                        .for_each(|(at, part)| _ = builder.store(part, self.result_word(at)));
                    builder.leave_with_nothing();
                }
            }
            _ => return Err(unknown("a kind of branch")),
        }
        Ok(builder.block())
    }

    fn result_word(&self, at: u64) -> Value {
        self.builder.element(
            Type::integer(64),
            self.surroundings.bases.private,
            Value::integer(64, at),
        )
    }

    pub(super) fn arithmetic(&self) -> Arithmetic<'_> {
        Arithmetic { module: self.plan.module, builder: &self.builder }
    }

    pub(super) fn bits_of(&self, of: Type) -> u32 {
        bits_of(self.plan.machine, of)
    }

    pub(super) fn parts(&self, value: Value) -> Translated {
        let (of, address) = (value.type_of(), |at: u64| vec![Value::integer(64, at)]);
        let types = || part_types(self.plan.machine, of);
        Ok(match value.kind() {
            Kind::Instruction | Kind::Argument => self.values[&value].clone(),
            _ if matches!(value.kind(), Kind::Undefined | Kind::Poison) || value == of.zero() => {
                types().into_iter().map(Type::zero).collect()
            }
            Kind::Integer => {
                let limb = |(at, of): (u32, Type)| {
                    of.number(limbs::of_constant(&self.builder, value, at) as i64)
                };
                (0..).zip(types()).map(limb).collect()
            }
            Kind::Global if value.name() == LOCAL_MEMORY => {
                address(Space::LOCAL.start() + self.plan.own_bytes)
            }
            Kind::Global if value.is_declaration() => address(Space::LOCAL.start()),
            Kind::Global => {
                let offset = Value::integer(64, self.plan.constants.offset_of(value));
                vec![self.builder.add(self.surroundings.constants, offset)]
            }
            Kind::Expression => self.instruction(value)?,
            _ if of.is_float() => vec![value],
            _ => {
                let refuse = || unknown(format_args!("a constant `{}`", of.name()));
                let part = |at| self.limbs(value.constant_part(at).ok_or_else(refuse)?);
                self.assemble(of, (0..count_parts(of).ok_or_else(refuse)?).map(part))?
            }
        })
    }

    fn assemble(&self, of: Type, parts: impl Iterator<Item = Translated<Limbs>>) -> Translated {
        let mut whole = Limbs::zero(self.bits_of(of));
        for (at, part) in (0..).zip(parts) {
            whole = self.insert(&whole, part_of(self.plan.machine, of, at), &part?);
        }
        Ok(whole.limbs)
    }

    fn insert(&self, whole: &Limbs, (of, offset): (Type, u64), part: &Limbs) -> Limbs {
        match self.plan.machine.size_of(of) {
            0 => whole.clone(),
            _ => self.arithmetic().insert(whole, offset, part),
        }
    }

    /// For a value that has one part.
    pub(super) fn one(&self, value: Value) -> Translated<Value> {
        match self.parts(value)?[..] {
            [only] => Ok(only),
            _ => Err(unknown(format_args!("an operation on `{}`", value.type_of().name()))),
        }
    }

    /// Its bits, whatever its type.
    pub(super) fn limbs(&self, value: Value) -> Translated<Limbs> {
        let (mut limbs, bits) = (self.parts(value)?, self.bits_of(value.type_of()));
        if value.type_of().is_float() {
            limbs[0] = self.builder.cast(BitCast, limbs[0], Type::integer(bits));
        }
        Ok(Limbs { limbs, bits })
    }

    /// The value of a type that has these bits.
    pub(super) fn with_bits(&self, of: Type, value: Limbs) -> Parts {
        if of.is_float() {
            vec![self.builder.cast(BitCast, value.limbs[0], of)]
        } else {
            value.limbs
        }
    }

    /// A signed number as 64 bits.
    pub(super) fn index(&self, value: Value) -> Translated<Value> {
        Ok(self.arithmetic().resize(&self.limbs(value)?, 64, true).limbs[0])
    }

    /// An unsigned number as 64 bits, from operands of that width where it can be. A driver vectorises no
    /// index that might wrap.
    fn widened(&self, value: Value, depth: u32) -> Translated<Value> {
        let (opcode, operands) = (value.opcode(), value.operands());
        let opcode = match opcode {
            Truncate
                if operands[0].is_call_to(REGISTER) && value.type_of() == Type::integer(32) =>
            {
                return self.one(operands[0]);
            }
            _ if depth == 0 => Other,
            Add | Subtract | Multiply if value.never_wraps() => opcode,
            ShiftLeft
                if value.never_wraps() && operands[1].as_integer().is_some_and(|by| by < 64) =>
            {
                opcode
            }
            Or if value.is_disjoint() => Add,
            _ => Other,
        };
        if opcode == Other {
            return Ok(self.arithmetic().resize(&self.limbs(value)?, 64, false).limbs[0]);
        }
        Ok(self.builder.binary(
            opcode,
            self.widened(operands[0], depth - 1)?,
            self.widened(operands[1], depth - 1)?,
        ))
    }

    /// Or a constant expression.
    fn instruction(&self, old: Value) -> Translated {
        let (builder, arithmetic, of) = (&self.builder, self.arithmetic(), old.type_of());
        let (operands, opcode) = (old.operands(), old.operation());
        let limbs = |at: usize| self.limbs(operands[at]);
        let refuse =
            || unknown(format_args!("an operation ({opcode:?}) that gives `{}`", of.name()));
        let is_scalar = |it: &Value| it.type_of().scalar_bits().is_some();
        Ok(match opcode {
            Phi => {
                part_types(self.plan.machine, of).into_iter().map(|of| builder.phi(of)).collect()
            }
            Freeze | AddressSpaceCast => self.parts(operands[0])?,
            BitCast => self.with_bits(of, limbs(0)?),
            Alloca => {
                vec![Value::integer(64, Space::PRIVATE.start() + self.plan.frames.offsets[&old])]
            }
            Load | Store | AtomicUpdate | CompareExchange => self.access(old)?,
            Fence => vec![builder.copy(old, &[])],
            Call => self.call(old)?,
            Field | WithField | Lane | WithLane | Pick => self.rearrange(old)?,
            Select if is_scalar(&operands[0]) => {
                let condition = self.one(operands[0])?;
                let pairs = self.parts(operands[1])?.into_iter().zip(self.parts(operands[2])?);
                pairs.map(|(then, otherwise)| builder.select(condition, then, otherwise)).collect()
            }
            _ if !operands.iter().chain([&old]).all(is_scalar) => return Err(refuse()),
            ElementPointer => {
                let mut address = self.one(operands[0])?;
                for (count, bytes) in steps(self.plan.machine, old) {
                    address = builder.add(
                        address,
                        builder.multiply(self.index(count)?, Value::integer(64, bytes)),
                    );
                }
                vec![address]
            }
            Compare => vec![arithmetic.compare(old.relation(), &limbs(0)?, &limbs(1)?)],
            ZeroExtend if of == Type::integer(64) => {
                vec![self.widened(operands[0], WIDENING_DEPTH)?]
            }
            Truncate | ZeroExtend | SignExtend | PointerToInteger | IntegerToPointer => {
                arithmetic.resize(&limbs(0)?, self.bits_of(of), opcode == SignExtend).limbs
            }
            Or if old.kind() == Kind::Instruction
                && old.is_disjoint()
                && self.bits_of(of) == 64 =>
            {
                vec![builder.add(self.one(operands[0])?, self.one(operands[1])?)]
            }
            // Not every driver converts narrow integers.
            FloatToSigned | FloatToUnsigned if self.bits_of(of) <= 64 => {
                let wide = Type::integer(if self.bits_of(of) <= 32 { 32 } else { 64 });
                let integer = Limbs::one(builder.cast(opcode, self.one(operands[0])?, wide));
                arithmetic.resize(&integer, self.bits_of(of), false).limbs
            }
            SignedToFloat | UnsignedToFloat
                if let bits @ ..=64 = self.bits_of(operands[0].type_of()) =>
            {
                let wide = arithmetic.resize(
                    &limbs(0)?,
                    bits.next_power_of_two().max(32),
                    opcode == SignedToFloat,
                );
                vec![builder.cast(opcode, wide.limbs[0], of)]
            }
            _ if operands.iter().all(|it| it.type_of().is_float())
                && (of.is_float() || opcode == FloatCompare) =>
            {
                let operands = operands.iter().map(|&it| self.one(it)).collect::<Translated>()?;
                vec![builder.operate_like(old, &operands, of)]
            }
            _ if operands.len() == 2 => {
                arithmetic.binary(opcode, &limbs(0)?, &limbs(1)?).ok_or_else(refuse)?.limbs
            }
            _ => return Err(refuse()),
        })
    }

    /// Moves fields, elements or lanes.
    fn rearrange(&self, old: Value) -> Translated {
        let (machine, arithmetic, operands) =
            (self.plan.machine, self.arithmetic(), old.operands());
        let part = |whole: Value, (of, offset): (Type, u64)| match machine.size_of(of) {
            0 => Ok(Limbs::zero(self.bits_of(of))),
            _ => {
                self.limbs(whole).map(|whole| arithmetic.extract(&whole, offset, self.bits_of(of)))
            }
        };
        let lane = |vector: Value, at: u32| part(vector, part_of(machine, vector.type_of(), at));
        let place = |path: Vec<u32>| {
            path.into_iter().fold((operands[0].type_of(), 0), |(of, offset), at| {
                let (of, inner) = part_of(machine, of, at);
                (of, offset + inner)
            })
        };
        let lanes = |vector: Value| 0..vector.type_of().lanes().unwrap_or(0);
        // For a constant `index`, the choice folds.
        let if_lane = |index: Value, at: u32, then: Limbs, otherwise: Limbs| -> Translated<Limbs> {
            let is_it = self.builder.compare(
                Predicate::Equal,
                self.index(index)?,
                Value::integer(64, at.into()),
            );
            let pairs = then.limbs.into_iter().zip(otherwise.limbs);
            Ok(Limbs {
                limbs: pairs.map(|(a, b)| self.builder.select(is_it, a, b)).collect(),
                ..then
            })
        };
        match old.opcode() {
            Field => Ok(self.with_bits(old.type_of(), part(operands[0], place(old.field_path()))?)),
            WithField => Ok(self
                .insert(
                    &self.limbs(operands[0])?,
                    place(old.field_path()),
                    &self.limbs(operands[1])?,
                )
                .limbs),
            Lane => {
                let choose = |other, at| if_lane(operands[1], at, lane(operands[0], at)?, other);
                let none = Limbs::zero(self.bits_of(old.type_of()));
                Ok(self.with_bits(old.type_of(), lanes(operands[0]).try_fold(none, choose)?))
            }
            WithLane => {
                let new =
                    |at| if_lane(operands[2], at, self.limbs(operands[1])?, lane(operands[0], at)?);
                self.assemble(old.type_of(), lanes(old).map(new))
            }
            _ => {
                let picked = |at| old.picked(at).unwrap_or((operands[0], 0));
                self.assemble(
                    old.type_of(),
                    lanes(old).map(picked).map(|(vector, at)| lane(vector, at)),
                )
            }
        }
    }

    fn call(&self, old: Value) -> Translated {
        let (builder, callee, of) =
            (&self.builder, old.callee().expect("it is a call"), old.type_of());
        let arguments = old.arguments();
        let parts = || {
            Ok::<_, String>(
                arguments
                    .iter()
                    .map(|&it| self.parts(it))
                    .collect::<Translated<Vec<_>>>()?
                    .concat(),
            )
        };
        if let Some(&function) = self.plan.functions.get(&callee) {
            let Surroundings { bases: Bases { block, local, private }, constants, extents } =
                self.surroundings;
            let result = builder.call(
                function,
                &[parts()?, vec![block, local, private, constants, extents]].concat(),
            );
            let word = |at| builder.load(Type::integer(64), self.result_word(at));
            return Ok(match part_types(self.plan.machine, of).len() as u64 {
                1 => vec![result],
                count => (0..count).map(word).collect(),
            });
        }
        Ok(match (old.intrinsic().as_deref(), callee.name().as_str()) {
            (Some(name @ ("ctlz" | "ctpop")), _) => {
                self.arithmetic().count(name, &self.limbs(arguments[0])?).limbs
            }
            // Inlining has added them.
            _ if old.is_lifetime_marker() => Vec::new(),
            (_, REGISTER)
                if self.old != self.plan.entry
                    && let [Some(built_in), Some(axis)] =
                        [0, 1].map(|at| arguments[at].as_integer())
                    && let Some(word) = self.register_word(built_in, axis) =>
            {
                vec![builder.load(of, word)]
            }
            (_, EXTENTS) => vec![self.surroundings.extents],
            // The table is aligned.
            (_, OPAQUE_ZERO) => vec![builder.and(self.surroundings.constants, of.number(1))],
            (_, "sycl.is_private") => vec![is_in(builder, Space::PRIVATE, self.one(arguments[0])?)],
            // The printer knows the rest, or refuses them. Only a barrier takes a pointer, and has no use for it.
            (_, name) => {
                let legal = |argument: &Value| match argument.type_of() {
                    of if of.address_space().is_some() => Ok(of.zero()),
                    of if part_types(self.plan.machine, of) == [of] => self.one(*argument),
                    _ => Err(unknown(format_args!("a call to `{name}`"))),
                };
                vec![builder.call(callee, &arguments.iter().map(legal).collect::<Translated>()?)]
            }
        })
    }
}
