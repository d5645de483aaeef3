//! Sets of lanes, as integers with a bit for each. Comparisons of ids give them without any vector.

use super::Widener;
use crate::host::shapes::Affine;
use crate::llvm::{Opcode, Predicate, Type, Value};

/// How far a condition is taken apart in search of comparisons of ids.
const DEPTH: u32 = 4;

/// A condition, as far as it matters here.
enum Condition {
    Not(Value),
    /// Whether both hold, if the flag is set, or else whether either does.
    Both(bool, [Value; 2]),
    /// `left` has a stride, and `right` is affine.
    Relation {
        left: Value,
        predicate: Predicate,
        is_signed: bool,
        right: Value,
    },
    Other,
}

impl Widener<'_> {
    pub(super) fn mask_type(&self) -> Type {
        Type::integer(self.lanes())
    }

    pub(super) fn running(&self) -> Value {
        self.mask.get().unwrap_or(self.mask_type().all_ones())
    }

    pub(super) fn is_full(&self, lanes: Value) -> Value {
        self.builder.equal(lanes, lanes.type_of().all_ones())
    }

    /// As a vector of truth values.
    pub(super) fn unpack(&self, lanes: Value) -> Value {
        let count = lanes.type_of().integer_bits().expect("it is a mask");
        self.unpack_as(lanes, &Vec::from_iter((0..count).map(Some)))
    }

    /// For each of `picks`, whether it is one of `lanes`. Their number is a power of two.
    pub(super) fn unpack_as(&self, lanes: Value, picks: &[Option<u32>]) -> Value {
        let (builder, of, word) = (&self.builder, lanes.type_of(), Type::integer(32));
        let count = of.integer_bits().expect("it is a mask");
        if self.set.has_mask_registers {
            let truths = builder.cast(Opcode::BitCast, lanes, Type::integer(1).vector(count));
            let picks = picks.iter().map(|lane| lane.or(Some(count)));
            return builder.pick_from_both([truths, truths.type_of().zero()], picks);
        }
        // The back ends would move the bits one at a time.
        let words = count.div_ceil(32);
        let all = builder.resize(lanes, Type::integer(32 * words));
        let all = builder.cast(Opcode::BitCast, all, word.vector(words));
        let own = builder.pick(all, picks.iter().map(|lane| lane.map_or(0, |lane| lane / 32)));
        let bit = |lane: &Option<u32>| word.number(lane.map_or(0, |lane| 1 << (lane % 32)));
        builder.not(builder.is_zero(builder.and(own, Value::of_lanes(picks.iter().map(bit)))))
    }

    /// A lane that does not run may hold poison, which must not spread to the rest.
    pub(super) fn pack(&self, truths: Value) -> Value {
        self.builder.cast(Opcode::BitCast, self.builder.freeze(truths), self.mask_type())
    }

    /// The number of the first of `lanes`, which are not none.
    pub(super) fn first_of(&self, lanes: Value) -> Value {
        let first =
            self.builder.intrinsic("cttz", &[lanes.type_of()], &[lanes, Value::integer(1, 1)]);
        self.builder.resize(first, Type::integer(64))
    }

    fn affine(&self, value: Value) -> Option<Affine> {
        self.shapes.of(value).affine()
    }

    fn is_flat(&self, value: Value) -> bool {
        self.affine(value).is_some_and(|affine| affine.stride == 0)
    }

    fn parse(&self, condition: Value) -> Condition {
        let bit = Type::integer(1);
        let (no, yes, opcode) = (bit.zero(), bit.all_ones(), condition.opcode());
        match (opcode, &*if opcode == Opcode::Other { Vec::new() } else { condition.operands() }) {
            (Opcode::Xor, &[a, b]) if b == yes => Condition::Not(a),
            (Opcode::And | Opcode::Or, &[a, b]) => Condition::Both(opcode == Opcode::And, [a, b]),
            (Opcode::Select, &[a, b, c]) if c == no => Condition::Both(true, [a, b]),
            (Opcode::Select, &[a, b, c]) if b == yes => Condition::Both(false, [a, c]),
            (Opcode::Compare, &[left, right])
                if left.type_of() != Type::pointer()
                    && self.affine(left).and(self.affine(right)).is_some() =>
            {
                let (predicate, is_signed) = condition.relation();
                match self.is_flat(left) {
                    false => Condition::Relation { left, predicate, is_signed, right },
                    true => {
                        let predicate = predicate.mirrored();
                        Condition::Relation { left: right, predicate, is_signed, right: left }
                    }
                }
            }
            _ => Condition::Other,
        }
    }

    /// The lanes in which `condition` holds. Of those that do not run, any may be among them.
    pub(super) fn bits(&self, condition: Value) -> Value {
        self.bits_within(condition, DEPTH)
    }

    /// As [`bits`](Self::bits), for the branch that ends a `node`. A count of rounds equals no lane's
    /// limit for as long as it is below the least of them, which is found before the loop.
    pub(super) fn bits_of_branch(&self, condition: Value, node: usize) -> Value {
        let (builder, flow) = (&self.builder, &self.shapes.flow);
        let depth = flow.nodes[node].depth;
        let is_from_outside = |value: Value| {
            let node = || flow.node_of(value.block());
            self.affine(value).is_none() && node().is_some_and(|at| flow.nodes[at].depth < depth)
        };
        if self.is_thorough
            && condition.opcode() == Opcode::Compare
            && let [round, limit] = condition.operands()[..]
            && let (predicate @ (Predicate::Equal | Predicate::Unequal), _) = condition.relation()
            && round.type_of().integer_bits().is_some_and(|bits| bits <= 64)
            && self.shapes.is_uniform(round)
            && is_from_outside(limit)
        {
            let mut limits = builder.freeze(self.vector(limit));
            // What an idle lane holds would do no harm, but `valgrind` would report a branch on it.
            if let Some(lanes) = self.lanes_in_loop_around(node) {
                let never = builder.splat(limit.type_of().all_ones(), self.lanes());
                limits = builder.select(self.unpack(lanes), limits, never);
            }
            let least = builder.intrinsic("vector.reduce.umin", &[limits.type_of()], &[limits]);
            let is_early = builder.compare(Predicate::Below, self.scalar(round), least);
            let early = self.mask_type().number(-i64::from(predicate == Predicate::Unequal));
            return self.either(is_early, || vec![early], || vec![self.bits(condition)])[0];
        }
        self.bits(condition)
    }

    /// Those that entered the innermost, unless all did.
    fn lanes_in_loop_around(&self, node: usize) -> Option<Value> {
        let mut starts = self.shapes.flow.nodes[node..].iter().filter_map(|end| end.repeats);
        let entrants = self.entrants[starts.find(|&start| start <= node)?];
        entrants.map(|it| self.builder.load(it.allocated_type(), it)).or(self.live)
    }

    fn bits_within(&self, condition: Value, depth: u32) -> Value {
        let (builder, row) = (&self.builder, Type::integer(self.step.chunk.columns));
        if self.is_flat(condition) {
            let all_or_none = |holds| builder.cast(Opcode::SignExtend, builder.freeze(holds), row);
            return self.join_rows([condition], |[holds]| all_or_none(holds));
        }
        let inner = |part| self.bits_within(part, depth - 1);
        match self.parse(condition) {
            _ if !self.compares_ids(condition, depth) => self.pack(self.vector(condition)),
            Condition::Not(part) => builder.not(inner(part)),
            Condition::Both(true, [a, b]) => builder.and(inner(a), inner(b)),
            Condition::Both(false, [a, b]) => builder.or(inner(a), inner(b)),
            Condition::Relation { left, predicate, is_signed, right } => {
                let may_wrap = !self.shapes.never_wraps(left);
                self.join_rows([left, right], |sides| {
                    self.columns_where(
                        sides.map(|it| builder.freeze(it)),
                        predicate,
                        is_signed,
                        may_wrap,
                    )
                })
            }
            Condition::Other => unreachable!("it compares no ids"),
        }
    }

    /// Whether part of it compares consecutive numbers with one number.
    fn compares_ids(&self, condition: Value, depth: u32) -> bool {
        match self.parse(condition) {
            _ if depth == 0 => false,
            Condition::Not(part) => self.compares_ids(part, depth - 1),
            Condition::Both(_, parts) => parts.iter().any(|&it| self.compares_ids(it, depth - 1)),
            Condition::Relation { left, right, .. } => {
                self.affine(left).is_some_and(|left| left.stride == 1) && self.is_flat(right)
            }
            Condition::Other => false,
        }
    }

    /// The bases of affine `values`, for as many rows as differ.
    fn by_rows<const N: usize>(&self, values: [Value; N]) -> Vec<[Value; N]> {
        let parts = values.map(|value| self.parts(value));
        let count = parts.iter().map(Vec::len).max().unwrap_or(1);
        (0..count).map(|row| parts.each_ref().map(|bases| bases[row % bases.len()])).collect()
    }

    fn join_rows<const N: usize>(
        &self,
        values: [Value; N],
        row: impl Fn([Value; N]) -> Value,
    ) -> Value {
        let (builder, of, chunk) = (&self.builder, self.mask_type(), self.step.chunk);
        let rows: Vec<_> =
            self.by_rows(values).into_iter().map(|it| builder.resize(row(it), of)).collect();
        let placed = (0..chunk.rows).zip(rows.iter().cycle()).map(|(at, &row)| {
            builder.binary(Opcode::ShiftLeft, row, of.number((at * chunk.columns).into()))
        });
        placed.reduce(|a, b| builder.or(a, b)).expect("a chunk has a row")
    }

    /// The columns for which `base + column` is so related to `limit`.
    fn columns_where(
        &self,
        sides: [Value; 2],
        predicate: Predicate,
        is_signed: bool,
        may_wrap: bool,
    ) -> Value {
        let (builder, of, columns) = (&self.builder, sides[0].type_of(), self.step.chunk.columns);
        let row = Type::integer(columns);
        let sign = of.number(-1 << (of.integer_bits().unwrap_or(64) - 1));
        let [base, limit] = if is_signed { sides.map(|it| builder.add(it, sign)) } else { sides };
        // A number for a column, as a set that holds it alone if there is such a column.
        let only = |column: Value| {
            let exists = builder.compare(Predicate::Below, column, of.number(columns.into()));
            let bit = builder.binary(Opcode::ShiftLeft, row.number(1), builder.resize(column, row));
            builder.select(exists, bit, row.zero())
        };
        let before = |column| builder.subtract(only(column), row.number(1));
        let distance = builder.subtract(limit, base);
        let below = || {
            let starts_below = builder.compare(Predicate::Below, base, limit);
            let first = builder.select(starts_below, before(distance), row.zero());
            if !may_wrap {
                return first;
            }
            // From where it wraps to zero, until it is at the limit again.
            let wrapped = builder.not(before(builder.subtract(of.zero(), base)));
            let within = builder.compare(Predicate::AtMost, base, limit);
            let again = builder.select(within, row.all_ones(), before(distance));
            builder.or(
                first,
                builder.select(builder.is_zero(base), row.zero(), builder.and(wrapped, again)),
            )
        };
        match predicate {
            Predicate::Equal => only(distance),
            Predicate::Unequal => builder.not(only(distance)),
            Predicate::Below => below(),
            Predicate::AtLeast => builder.not(below()),
            Predicate::AtMost => builder.or(below(), only(distance)),
            _ => builder.not(builder.or(below(), only(distance))),
        }
    }

    /// A quick test that passes only if `condition` is `truth` in every lane, and does as a rule then.
    pub(super) fn surely(&self, condition: Value, truth: bool) -> Option<Value> {
        self.surely_within(condition, truth, DEPTH)
    }

    fn surely_within(&self, condition: Value, truth: bool, depth: u32) -> Option<Value> {
        let builder = &self.builder;
        let all = |tests: Vec<Value>| tests.into_iter().reduce(|a, b| builder.and(a, b));
        if self.is_flat(condition) {
            let rows = self.parts(condition).into_iter().map(|holds| builder.freeze(holds));
            return all(rows.map(|holds| if truth { holds } else { builder.not(holds) }).collect());
        }
        let inner = |part, truth| self.surely_within(part, truth, depth.checked_sub(1)?);
        match self.parse(condition) {
            Condition::Not(part) => inner(part, !truth),
            Condition::Both(is_both, [a, b]) if is_both == truth => {
                all(vec![inner(a, truth)?, inner(b, truth)?])
            }
            Condition::Relation { left, predicate, is_signed, right } => {
                let predicate = if truth { predicate } else { predicate.negated() };
                let rows = self.by_rows([left, right]).into_iter();
                let row = |bases| self.holds_at_ends([left, right], bases, (predicate, is_signed));
                all(rows.map(row).collect::<Option<_>>()?)
            }
            _ => None,
        }
    }

    /// Two lines that do not wrap, and are in order at both ends of a row, are so all along it.
    fn holds_at_ends(
        &self,
        sides: [Value; 2],
        bases: [Value; 2],
        relation: (Predicate, bool),
    ) -> Option<Value> {
        let (builder, of, (predicate, is_signed)) = (&self.builder, bases[0].type_of(), relation);
        let last_column = i64::from(self.step.chunk.columns - 1);
        let span = |side: Value| {
            let span = self.affine(side)?.stride.checked_mul(last_column)?;
            (span.unsigned_abs() >> (of.integer_bits()?.min(64) - 1) == 0).then_some(span)
        };
        let (spans, firsts) =
            ([span(sides[0])?, span(sides[1])?], bases.map(|it| builder.freeze(it)));
        let lasts = [0, 1].map(|at| builder.add(firsts[at], of.number(spans[at])));
        let is_rising = spans[0] >= spans[1];
        let [left, right] = match predicate {
            Predicate::Equal => return None,
            Predicate::Unequal => {
                // The gap goes from one end's to the other's, and must not pass zero on the way.
                let [left, right] = if is_rising { firsts } else { lasts };
                let width = spans[0].checked_sub(spans[1])?.checked_abs()?;
                return Some(builder.compare(
                    Predicate::Above,
                    builder.subtract(right, left),
                    of.number(width),
                ));
            }
            // Only the end at which they are nearest needs a look.
            Predicate::Below | Predicate::AtMost => {
                if is_rising {
                    lasts
                } else {
                    firsts
                }
            }
            _ => {
                if is_rising {
                    firsts
                } else {
                    lasts
                }
            }
        };
        let may_wrap = (0..2).filter(|&at| !self.shapes.never_wraps(sides[at]));
        Some(may_wrap.fold(builder.relate(relation, left, right), |holds, at| {
            let order = if spans[at] > 0 { Predicate::Below } else { Predicate::Above };
            builder.and(holds, builder.relate((order, is_signed), firsts[at], lasts[at]))
        }))
    }
}
