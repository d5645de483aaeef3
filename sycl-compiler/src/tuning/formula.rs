//! Restates a kernel's integers as terms that the host can bound, given only the launch.
//!
//! A term must cover every value that its integer can take. It should also be tight, since one premise
//! that fails needlessly costs the launch its tuned image: what intervals bound badly is not restated.

use super::facts::{self, Fact, Relation};
use super::term::{Earlier, LATE_BYTES, MAX_TERMS, SMALL, Term};
use crate::cfg::Cfg;
use crate::llvm::{Block, Kind, Opcode, Predicate, Type, Value};
use crate::passes::{argument_block, coordinates};

/// How many values one requirement may visit. It also ends the cycles through a loop's counters.
const FUEL: usize = 200;

pub(super) struct Formulas {
    entry: Value,
    header_offset: u64,
    local_id_prefix: &'static str,
    /// Each with whether it differs among work-items or iterations.
    terms: Vec<(Term, bool)>,
    fuel: usize,
}

/// Where in the kernel a value is used.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) cfg: &'a Cfg,
    pub(super) facts: &'a [Fact],
}

impl Formulas {
    pub(super) fn new(entry: Value, header_offset: u64, local_id_prefix: &'static str) -> Self {
        Self { entry, header_offset, local_id_prefix, terms: Vec::new(), fuel: 0 }
    }

    pub(super) fn into_terms(self) -> Vec<Term> {
        self.terms.into_iter().map(|(term, _)| term).collect()
    }

    /// Keeps the terms that `attempt` adds only if it succeeds.
    fn whole_or_nothing(&mut self, attempt: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let before = self.terms.len();
        self.fuel = FUEL;
        let has_succeeded = attempt(self).is_some();
        if !has_succeeded {
            self.terms.truncate(before);
        }
        has_succeeded
    }

    /// Makes it a premise that `pointer` leads into a buffer whose units of `1 << shift` bytes are few,
    /// if there is room.
    pub(super) fn require_small_allocation(&mut self, pointer: Term, shift: u8) -> bool {
        self.whole_or_nothing(|this| {
            let pointer = this.add(pointer, false)?;
            this.add(Term::IsInSmallBuffer(pointer, shift), false).map(drop)
        })
    }

    /// Makes it a premise that `leaf` is below [`SMALL`], if there is room.
    pub(super) fn require_small(&mut self, leaf: Term) -> bool {
        self.whole_or_nothing(|this| {
            let varies = !matches!(leaf, Term::Field(..));
            let (leaf, limit) = (this.add(leaf, varies)?, this.constant(SMALL)?);
            this.add(Term::IsBelow(leaf, limit), false).map(drop)
        })
    }

    /// Makes it a premise that all of `claims` hold at `place`, if that can be said.
    pub(super) fn require(&mut self, claims: &[Fact], place: Place<'_>) -> bool {
        self.whole_or_nothing(|this| {
            claims.iter().try_for_each(|&Fact(a, relation, b)| {
                let (a, b) = (this.restate(a, place)?, this.restate(b, place)?);
                (!this.varies(a) || !this.varies(b)).then_some(())?;
                let requirement = match relation {
                    Relation::Below => Term::IsBelow,
                    Relation::AtMost => Term::IsAtMost,
                    Relation::Differs => Term::Differs,
                };
                this.add(requirement(a, b), false).map(drop)
            })
        })
    }

    /// Whether both sides of `fact` can be restated.
    pub(super) fn can_use(&mut self, Fact(a, _, b): Fact, place: Place<'_>) -> bool {
        let mut is_usable = false;
        self.whole_or_nothing(|this| {
            is_usable = [a, b].iter().all(|&side| this.derive(side, place).is_some());
            None
        });
        is_usable
    }

    fn add(&mut self, term: Term, varies: bool) -> Option<Earlier> {
        let known = self.terms.iter().position(|&(known, _)| known == term);
        if known.is_none() {
            (self.terms.len() < MAX_TERMS).then_some(())?;
            self.terms.push((term, varies));
        }
        known.unwrap_or(self.terms.len() - 1).try_into().ok()
    }

    fn constant(&mut self, number: u64) -> Option<Earlier> {
        self.add(Term::Constant(number), false)
    }

    fn varies(&self, term: Earlier) -> bool {
        self.terms[usize::from(term)].1
    }

    fn combine(
        &mut self,
        term: impl Fn(Earlier, Earlier) -> Term,
        a: Earlier,
        b: Earlier,
    ) -> Option<Earlier> {
        self.add(term(a, b), self.varies(a) || self.varies(b))
    }

    /// The term for `value`, narrowed by the facts about it.
    fn restate(&mut self, value: Value, place: Place<'_>) -> Option<Earlier> {
        let mut term = self.derive(value, place)?;
        for &Fact(a, relation, b) in place.facts {
            let (narrowed, other): (fn(_, _) -> _, _) = match relation {
                _ if a != value && b != value || !self.varies(term) => continue,
                Relation::Below if a == value => (Term::Below, b),
                Relation::Below => (Term::Above, a),
                Relation::AtMost if a == value => (Term::AtMost, b),
                Relation::AtMost => (Term::AtLeast, a),
                Relation::Differs => (Term::Except, if a == value { b } else { a }),
            };
            let other = self.derive(other, Place { facts: &[], ..place })?;
            term = self.combine(narrowed, term, other)?;
        }
        Some(term)
    }

    fn derive(&mut self, value: Value, place: Place<'_>) -> Option<Earlier> {
        self.fuel = self.fuel.checked_sub(1)?;
        let bits = value.type_of().integer_bits().filter(|&bits| bits <= 64)? as u8;
        if let Some(number) = value.as_integer() {
            return self.constant(number);
        }
        let operands = if value.opcode() == Opcode::Other { return None } else { value.operands() };
        let mut operand = |at: usize| self.restate(operands[at], place);
        match value.opcode() {
            Opcode::Load => self.add(self.field(value)?, false),
            Opcode::ZeroExtend => operand(0),
            Opcode::Compare
                if value.predicate() == Predicate::Unequal
                    && operands[1].as_integer() == Some(0) =>
            {
                let (a, one) = (operand(0)?, self.constant(1)?);
                self.combine(Term::Minimum, a, one)
            }
            Opcode::Truncate => {
                let wide = operand(0)?;
                self.add(Term::Truncate(wide, bits), self.varies(wide))
            }
            Opcode::ShiftLeft | Opcode::ShiftRight => {
                let a = operand(0)?;
                let by = operands[1].as_integer().filter(|&by| by < bits.into())?;
                let factor = self.constant(1 << by)?;
                match value.opcode() {
                    Opcode::ShiftLeft => self.combine(|a, b| Term::Multiply(a, b, bits), a, factor),
                    _ => self.combine(Term::Divide, a, factor),
                }
            }
            Opcode::Xor if operands[1] == value.type_of().all_ones() => {
                let (a, ones) = (operand(0)?, operand(1)?);
                self.combine(|a, b| Term::Subtract(a, b, bits), ones, a)
            }
            Opcode::Or if !value.is_disjoint() => None,
            opcode @ (Opcode::Add
            | Opcode::Or
            | Opcode::Subtract
            | Opcode::Multiply
            | Opcode::Divide
            | Opcode::Remainder
            | Opcode::And) => {
                let (a, b) = (operand(0)?, operand(1)?);
                // Intervals know nothing of how two values move together, or of negative factors.
                let is_negative = |at: usize| operands[at].as_integer() >= Some(1 << (bits - 1));
                let term = match opcode {
                    Opcode::Subtract if self.varies(a) && self.varies(b) => return None,
                    Opcode::Multiply if is_negative(1) => return None,
                    Opcode::Subtract => Term::Subtract(a, b, bits),
                    Opcode::Multiply => Term::Multiply(a, b, bits),
                    Opcode::Divide => Term::Divide(a, b),
                    Opcode::Remainder => Term::Remainder(a, b),
                    Opcode::And => Term::And(a, b),
                    _ => Term::Add(a, b, bits),
                };
                self.combine(|_, _| term, a, b)
            }
            Opcode::Select => {
                let mut arm = |at: usize, truth: bool| {
                    let own = facts::of_condition(operands[0], truth, value)?;
                    own.iter().try_for_each(|&Fact(a, _, b)| {
                        self.derive(a, place).and(self.derive(b, place)).map(drop)
                    })?;
                    self.restate(
                        operands[at],
                        Place { facts: &[place.facts, &own].concat(), ..place },
                    )
                };
                let (a, b) = (arm(1, true)?, arm(2, false)?);
                self.add(Term::Either(a, b), true)
            }
            Opcode::Phi => self.counter(value, bits, place),
            Opcode::Call => self.call(value, bits, place),
            _ => None,
        }
    }

    fn call(&mut self, call: Value, bits: u8, place: Place<'_>) -> Option<Earlier> {
        let name = call.callee()?.name();
        if let Some(axis) = name.strip_prefix(self.local_id_prefix) {
            return self.add(Term::LocalId("xyz".find(axis)? as u8), true);
        } else if let Some(coordinate) = coordinates::marked_by(call) {
            return self.add(coordinate, true);
        }
        let [a, b] = call.arguments()[..] else { return None };
        let (a, b) = (self.restate(a, place)?, self.restate(b, place)?);
        match name.rsplit_once('.')?.0 {
            "llvm.umin" => self.combine(Term::Minimum, a, b),
            "llvm.umax" => self.combine(Term::Maximum, a, b),
            "llvm.usub.sat" if !self.varies(b) => {
                let raised = self.combine(Term::Maximum, a, b)?;
                self.combine(|a, b| Term::Subtract(a, b, bits), raised, b)
            }
            _ => None,
        }
    }

    /// For a `phi` that counts up to a bound, or for a number of rounds.
    fn counter(&mut self, phi: Value, bits: u8, place: Place<'_>) -> Option<Earlier> {
        let cfg = place.cfg;
        let header = cfg.number_of(phi)?;
        let around = cfg.loops.iter().find(|around| around.header == header)?;
        let [latch] = around.latches[..] else { return None };
        let [start, next, step] = progression(phi, cfg.blocks[latch])?;
        let step = step.as_integer().filter(|&step| step < 1 << (bits - 1))?;
        let repeats_if = facts::on_edge(cfg, latch, header)?;

        // `step_by` counts the rounds down to zero beside it.
        let rounds = cfg.blocks[header].phis().into_iter().find_map(|other| {
            let [rounds, left, change] = progression(other, cfg.blocks[latch])?;
            let of = Some(other.type_of()).filter(|&of| of == phi.type_of())?;
            (change == of.all_ones()
                && repeats_if.contains(&Fact(left, Relation::Differs, of.zero())))
            .then_some(rounds)
        });
        if let Some(rounds) = rounds {
            let (start, rounds) = (self.restate(start, place)?, self.restate(rounds, place)?);
            let (zero, one, step) = (self.constant(0)?, self.constant(1)?, self.constant(step)?);
            let last = self.combine(|a, b| Term::Subtract(a, b, bits), rounds, one)?;
            let round = self.add(Term::Either(zero, last), true)?;
            let distance = self.combine(|a, b| Term::Multiply(a, b, bits), round, step)?;
            return self.combine(|a, b| Term::Add(a, b, bits), start, distance);
        }

        let starts_below = |bound: Value| {
            let numbers = start.as_integer().zip(bound.as_integer());
            place.facts.contains(&Fact(start, Relation::Below, bound))
                || start.as_integer() == Some(0)
                    && place.facts.contains(&Fact(bound, Relation::Differs, start))
                || numbers.is_some_and(|(start, bound)| start < bound)
        };
        let is_fixed = |bound: Value| {
            bound.as_integer().is_some()
                || bound.kind() == Kind::Instruction
                    && cfg.number_of(bound).is_some_and(|block| !around.body[block])
        };
        let bound = repeats_if.into_iter().find_map(|fact| match fact {
            Fact(a, Relation::Below, bound) if a == next => Some(bound),
            // Going up by one from below, it cannot pass the bound.
            Fact(a, Relation::Differs, b) if step == 1 && (a == next || b == next) => {
                Some(if a == next { b } else { a }).filter(|&bound| starts_below(bound))
            }
            _ => None,
        });
        let bound = bound.filter(|&bound| is_fixed(bound))?;
        let (start, bound) = (self.restate(start, place)?, self.restate(bound, place)?);
        self.add(Term::Counter(start, bound, bits), true)
    }

    /// The term for a load of an integer or a pointer from the argument block.
    pub(super) fn field(&self, load: Value) -> Option<Term> {
        let offset = argument_block::offset_read_by(load, self.entry)?;
        let bits =
            if load.type_of() == Type::pointer() { 64 } else { load.type_of().integer_bits()? };
        let bytes = matches!(bits, 8 | 16 | 32 | 64).then_some(bits as u8 / 8)?;
        let field = Term::Field(offset.try_into().ok()?, bytes);
        let is_argument = offset + u64::from(bytes) <= self.header_offset;
        (is_argument || offset >= self.header_offset + LATE_BYTES).then_some(field)
    }
}

/// The first value, the next and the step of a `phi` that has something added to it in each round.
fn progression(phi: Value, latch: Block) -> Option<[Value; 3]> {
    let [first, second] = phi.incoming()[..] else { return None };
    let [(start, _), (next, _)] = if second.1 == latch { [first, second] } else { [second, first] };
    (next.opcode() == Opcode::Add && next.operands()[0] == phi)
        .then(|| [start, next, next.operands()[1]])
}
