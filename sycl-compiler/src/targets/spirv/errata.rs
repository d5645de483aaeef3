//! Hides from drivers the patterns that they get wrong, by mixing in a zero that none can know.
//!
//! `docs/spirv.md` lists the faults.

use std::collections::{HashMap, HashSet};

use super::expand::rewrite;
use super::legalise::OPAQUE_ZERO;
use super::meetings;
use crate::cfg::Cfg;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Kind, Module, Predicate, Type, Value};
use crate::targets::Emission;

/// How far a sum is followed. A longer one is taken to share a term with any other.
const MOST_TERMS: usize = 64;

/// Nothing may optimise the module afterwards.
pub(super) fn run(module: &Module, job: &Emission) {
    rewrite(module, |builder, old| {
        integer_negation(module, builder, old).or_else(|| float_from_bool(module, builder, old))
    });
    module.definitions().into_iter().for_each(|function| hide_loop_bounds(module, function));
    if meetings::has_any(module) {
        hide_float_negations(module, !job.constants.is_empty());
    }
    // Like a register, it is the same throughout a group.
    module.function(OPAQUE_ZERO).inspect(|zero| zero.add_attribute("speculatable"));
}

fn opaque_zero(module: &Module, builder: &Builder, of: Type) -> Value {
    builder.resize(builder.call_by_name(module, OPAQUE_ZERO, Type::integer(64), &[]), of)
}

fn bits_of(builder: &Builder, number: Value) -> Value {
    builder.cast(BitCast, number, Type::integer(number.type_of().scalar_bits().expect("a number")))
}

/// The same number or pointer, of which a driver knows nothing.
fn veil(module: &Module, builder: &Builder, value: Value) -> Value {
    if value.type_of().address_space().is_some() {
        let zero = opaque_zero(module, builder, Type::integer(64));
        return builder.wrapping_element(Type::integer(8), value, zero);
    }
    let bits = bits_of(builder, value);
    let zero = opaque_zero(module, builder, bits.type_of());
    builder.cast(BitCast, builder.or(bits, zero), value.type_of())
}

/// Intel's and NVIDIA's compilers get the sign of `-MIN` wrong, if they recognise a negation.
fn integer_negation(module: &Module, builder: &Builder, old: Value) -> Option<Value> {
    let of = Some(old.type_of()).filter(|of| of.integer_bits() > Some(1))?;
    (old.opcode() == Subtract && old.operands()[0] == of.zero())
        .then(|| builder.subtract(opaque_zero(module, builder, of), old.operands()[1]))
}

/// NVIDIA's compiler can take the bits of a converted `bool` for the integer itself.
fn float_from_bool(module: &Module, builder: &Builder, cast: Value) -> Option<Value> {
    let flag =
        matches!(cast.opcode(), SignedToFloat | UnsignedToFloat).then(|| cast.operands()[0])?;
    (flag.type_of() == Type::integer(1)).then_some(())?;
    let of = cast.type_of();
    let one = of.real(if cast.opcode() == SignedToFloat { -1.0 } else { 1.0 });
    Some(builder.select(flag, one, veil(module, builder, of.zero())))
}

/// NVIDIA's compiler takes a counter to be nearing its bound if it knows the distance between them at
/// the start. So it ends `while start + i >= start`, which is a check for overflow, after one turn.
fn hide_loop_bounds(module: &Module, function: Value) {
    let cfg = Cfg::of(function);
    for comparison in function.instructions() {
        let is_order = comparison.opcode() == Compare
            && !matches!(comparison.relation().0, Predicate::Equal | Predicate::Unequal);
        let Some(block) = cfg.number_of(comparison).filter(|_| is_order) else { continue };
        let sides = comparison.operands();
        // The one in fewer loops, so that the driver can hoist the veil.
        let depth = |value: Value| {
            let at = (value.kind() == Kind::Instruction).then(|| cfg.number_of(value)).flatten();
            cfg.loops.iter().filter(|it| it.body[block] && at.is_some_and(|at| it.body[at])).count()
        };
        let bound = usize::from(depth(sides[1]) <= depth(sides[0]));
        if depth(comparison) > 0 && may_share_a_term(sides[0], sides[1]) {
            comparison.set_operand(bound, veil(module, &Builder::before(comparison), sides[bound]));
        }
    }
}

fn may_share_a_term(one: Value, other: Value) -> bool {
    let [one, other] = [one, other].map(terms);
    !one.is_empty()
        && !other.is_empty()
        && (one.len().max(other.len()) > MOST_TERMS || !one.is_disjoint(&other))
}

/// `sum`, and what it is made of, as far as an analysis of counters can follow.
fn terms(sum: Value) -> HashSet<Value> {
    let (mut found, mut unvisited) = (HashSet::new(), vec![sum]);
    while let Some(term) = unvisited.pop().filter(|_| found.len() <= MOST_TERMS) {
        if term.kind() != Kind::Integer
            && found.insert(term)
            && matches!(
                term.opcode(),
                Phi | Add
                    | Subtract
                    | Multiply
                    | ShiftLeft
                    | Or
                    | Xor
                    | ElementPointer
                    | Freeze
                    | Truncate
                    | ZeroExtend
                    | SignExtend
                    | PointerToInteger
            )
        {
            unvisited.extend(term.operands());
        }
    }
    found
}

/// Across a barrier, Intel's CPU runtime keeps one work-item's negated float for the whole group. It is
/// left nothing to make a negation of. A kernel that `is_specialized` has numbers that only it will know.
fn hide_float_negations(module: &Module, is_specialized: bool) {
    rewrite(module, |builder, old| {
        let of = (old.opcode() == FloatNegate).then(|| old.type_of())?;
        let [value, sign] = [old.operands()[0], of.real(-0.0)].map(|it| bits_of(builder, it));
        Some(builder.cast(BitCast, builder.binary(Xor, value, sign), of))
    });
    for instruction in module.instructions() {
        // A phi may list a block twice, and needs the same value both times.
        let mut veils = HashMap::new();
        for (at, operand) in instruction.operands().into_iter().enumerate() {
            if may_negate(instruction, operand) {
                let place = match instruction.opcode() {
                    Phi => instruction.incoming()[at].1.terminator(),
                    _ => instruction,
                };
                let make = || veil(module, &Builder::before(place), operand);
                instruction.set_operand(at, *veils.entry((place, operand)).or_insert_with(make));
            }
        }
        if is_specialized && may_be_specialized(instruction) {
            let users = instruction.users();
            let after = Builder::before(instruction.next().expect("it is no terminator"));
            let veiled = veil(module, &after, instruction);
            users.into_iter().for_each(|user| user.replace_operand(instruction, veiled));
        }
    }
}

/// Whether `operand` is a constant that an optimiser could combine with a float into its negation.
fn may_negate(user: Value, operand: Value) -> bool {
    let of = operand.type_of();
    match (user.opcode(), of.integer_bits()) {
        (FloatCompare, _) => false,
        (Xor | Or | Add | Subtract, Some(size @ (32 | 64))) => {
            operand == Value::integer(size, 1 << (size - 1))
        }
        _ => of.is_float() && [-0.0, -1.0].map(|it| of.real(it)).contains(&operand),
    }
}

/// Whether it makes a float of an integer, or reads one from the arguments.
fn may_be_specialized(instruction: Value) -> bool {
    let is_parameter = |origin: &Value| instruction.function().parameters().contains(origin);
    instruction.type_of().is_float()
        && match instruction.opcode() {
            BitCast | SignedToFloat => true,
            Load => instruction.operands()[0].origins().iter().any(is_parameter),
            _ => false,
        }
}
