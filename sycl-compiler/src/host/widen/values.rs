//! How a chunk holds what each of its work-items has.

use std::collections::HashMap;

use super::Widener;
use crate::host::shapes::Shape;
use crate::host::treatment::lane_types;
use crate::llvm::{Block, Builder, Kind, Type, Value};

/// An affine value's bases, one for all rows or one for each; or a varying value's vectors, one for each
/// field.
pub(super) type Parts = Vec<Value>;

pub(super) type Computed = HashMap<Value, Parts>;

#[derive(Default)]
pub(super) struct Variables {
    /// Of the values that are used outside their node.
    homes: HashMap<Value, Parts>,
    /// Of phis, which the ways into their block write.
    arrivals: HashMap<Value, Parts>,
    /// Of one lane's values, for the code that reports its panic.
    pub(super) blamed: HashMap<Value, Value>,
    /// The arrays that loops over lanes use, by their elements.
    pub(super) temporaries: HashMap<Type, Vec<Value>>,
    /// Each block at which a node is over, and all that it computed; or `None`, if it was skipped.
    pub(super) endings: Vec<(usize, Block, Option<Computed>)>,
}

impl Widener<'_> {
    fn part_types(&self, value: Value) -> Vec<Type> {
        let of = value.type_of();
        match self.shapes.of(value) {
            Shape::Affine(affine) => vec![of; self.base_count(affine.by_row)],
            Shape::Varying => {
                let fields = lane_types(of).expect("other types are a hazard");
                fields.into_iter().map(|field| field.vector(self.lanes())).collect()
            }
        }
    }

    pub(super) fn base_count(&self, by_row: bool) -> usize {
        if by_row { self.step.chunk.rows as usize } else { 1 }
    }

    fn variables_in(
        &self,
        value: Value,
        table: fn(&mut Variables) -> &mut HashMap<Value, Parts>,
    ) -> Parts {
        let make =
            || self.part_types(value).into_iter().map(|of| self.prologue.alloca(of)).collect();
        table(&mut self.variables.borrow_mut()).entry(value).or_insert_with(make).clone()
    }

    fn read(&self, variables: &[Value]) -> Parts {
        variables.iter().map(|&it| self.builder.load(it.allocated_type(), it)).collect()
    }

    pub(super) fn parts(&self, value: Value) -> Parts {
        let known = self.computed.borrow().get(&value).cloned();
        known.unwrap_or_else(|| match value.kind() {
            Kind::Instruction => self.read(&self.variables_in(value, |all| &mut all.homes)),
            _ if value == self.step.column => vec![value.type_of().zero()],
            _ if value == self.step.row => {
                (0..self.step.chunk.rows).map(|row| value.type_of().number(row.into())).collect()
            }
            _ => vec![value],
        })
    }

    /// For a uniform value.
    pub(super) fn scalar(&self, value: Value) -> Value {
        self.parts(value)[0]
    }

    /// `count` of an affine value's, which is at least as many as it has.
    pub(super) fn bases(&self, value: Value, count: usize) -> Parts {
        self.parts(value).into_iter().cycle().take(count).collect()
    }

    pub(super) fn vectors(&self, value: Value) -> Parts {
        let (builder, parts) = (&self.builder, self.parts(value));
        match (self.shapes.of(value), value.type_of().fields()) {
            (Shape::Varying, _) => parts,
            (Shape::Affine(_), Some(fields)) => (0..fields.len())
                .map(|at| builder.splat(builder.field(parts[0], at), self.lanes()))
                .collect(),
            (Shape::Affine(affine), None) => vec![self.spread(&parts, affine.stride)],
        }
    }

    /// For a value that is no struct.
    pub(super) fn vector(&self, value: Value) -> Value {
        self.vectors(value)[0]
    }

    /// The vector with these bases and this stride.
    pub(super) fn spread(&self, bases: &[Value], stride: i64) -> Value {
        let (builder, width) = (&self.builder, self.lanes() / bases.len() as u32);
        let rows = || {
            builder.concatenate(&Vec::from_iter(bases.iter().map(|&it| builder.splat(it, width))))
        };
        if stride == 0 {
            return rows();
        }
        let offset = |lane| i64::from(lane % self.step.chunk.columns).wrapping_mul(stride);
        let offsets =
            |of: Type| Value::of_lanes((0..self.lanes()).map(|lane| of.number(offset(lane))));
        if bases[0].type_of() != Type::pointer() {
            return builder.add(rows(), offsets(bases[0].type_of()));
        }
        // A gather is quicker from one base.
        let start = if let [base] = *bases { base } else { rows() };
        builder.wrapping_element(Type::integer(8), start, offsets(Type::integer(64)))
    }

    /// What the column `by` places on has, given an affine value's base.
    pub(super) fn advance(&self, base: Value, stride: i64, by: Value) -> Value {
        let builder = &self.builder;
        let offset = |of: Type| builder.multiply(builder.resize(by, of), of.number(stride));
        match base.type_of() {
            _ if stride == 0 => base,
            of if of == Type::pointer() => {
                builder.wrapping_element(Type::integer(8), base, offset(Type::integer(64)))
            }
            of => builder.add(base, offset(of)),
        }
    }

    /// One lane's value, if it can be had without a vector.
    pub(super) fn computed_at(&self, value: Value, lane: Value) -> Option<Value> {
        let affine = self.shapes.of(value).affine().filter(|affine| !affine.by_row)?;
        let last = lane.type_of().number((self.step.chunk.columns - 1).into());
        Some(self.advance(self.scalar(value), affine.stride, self.builder.and(lane, last)))
    }

    pub(super) fn at_lane(&self, value: Value, lane: Value) -> Value {
        self.computed_at(value, lane).unwrap_or_else(|| {
            let fields = self.vectors(value).into_iter().map(|it| self.builder.lane(it, lane));
            self.assemble(value.type_of(), fields.collect())
        })
    }

    /// A value from its fields, unless it is no struct and so is the only one.
    pub(super) fn assemble(&self, of: Type, fields: Vec<Value>) -> Value {
        let insert = |whole, (at, field)| self.builder.with_field(whole, at, field);
        if of.fields().is_some() {
            fields.into_iter().enumerate().fold(of.poison(), insert)
        } else {
            fields[0]
        }
    }

    pub(super) fn take_apart(&self, value: Value) -> Vec<Value> {
        let fields = value.type_of().fields();
        fields.map_or(vec![value], |all| {
            (0..all.len()).map(|at| self.builder.field(value, at)).collect()
        })
    }

    /// Gives `phi` its `value` for the next time that its block runs, in these lanes or else in all.
    pub(super) fn arrive(&self, phi: Value, value: Value, only: Option<Value>) {
        let variables = self.variables_in(phi, |all| &mut all.arrivals);
        let parts = match self.shapes.of(phi) {
            Shape::Affine(_) => self.bases(value, variables.len()),
            Shape::Varying => self.vectors(value),
        };
        for (variable, new) in variables.into_iter().zip(parts) {
            let blend =
                |lanes| self.builder.select(self.unpack(lanes), new, self.read(&[variable])[0]);
            self.builder.store(only.map_or(new, blend), variable);
        }
    }

    pub(super) fn take_arrival(&self, phi: Value) -> Parts {
        let parts = self.read(&self.variables_in(phi, |all| &mut all.arrivals));
        self.forget_arrival(phi);
        parts
    }

    /// Otherwise it would seem to be needed until the next round of a loop.
    pub(super) fn forget_arrival(&self, phi: Value) {
        for variable in self.variables_in(phi, |all| &mut all.arrivals) {
            self.builder.store(variable.allocated_type().poison(), variable);
        }
    }

    /// Stores each value that has turned out to be used outside its node.
    pub(super) fn fill_variables(&self) {
        let Variables { homes, endings, .. } = &*self.variables.borrow();
        for (node, block, computed) in endings {
            let builder = Builder::before(block.terminator());
            for value in self.shapes.flow.nodes[*node].instructions() {
                for (at, &home) in homes.get(&value).into_iter().flatten().enumerate() {
                    let part = computed.as_ref().map(|computed| computed[&value][at]);
                    builder.store(part.unwrap_or(home.allocated_type().poison()), home);
                }
            }
        }
    }
}
