//! Expressions. None has a side effect, and each can take a method call as it stands.

use super::operations::*;
use super::types::{Scalar, Type};
use super::{Generator, Variable};

impl Generator {
    /// An expression of the usual size.
    pub(super) fn value(&mut self, scalar: Scalar) -> String {
        let depth = self.random.within(1..=2);
        self.scalar(scalar, depth)
    }

    /// A `bool` on which work-items may differ.
    pub(super) fn condition(&mut self) -> String {
        self.scalar(Scalar::BOOL, 1)
    }

    pub(super) fn index(&mut self, length: usize) -> String {
        format!("{} as usize % {length}", self.leaf(Scalar::U32))
    }

    pub(super) fn expression(&mut self, ty: Type) -> String {
        match ty {
            Type::Scalar(scalar) => self.value(scalar),
            Type::Option(scalar) => self.option(scalar, 1),
            Type::Array(scalar, length) if length <= 5 => {
                format!("[{}]", self.leaves(&vec![scalar; length]))
            }
            Type::Array(scalar, length) => {
                let (first, second) = (self.leaf(scalar), self.leaf(scalar));
                let element = format!("|i| if i % 3 == 0 {{ {first} }} else {{ {second} }}");
                format!("core::array::from_fn::<_, {length}, _>({element})")
            }
            Type::Enum => {
                let arms: String = (self.variants.clone().iter().enumerate())
                    .map(|(at, fields)| format!("{at} => E::V{at}({}), ", self.leaves(fields)))
                    .collect();
                let (choice, count) = (self.leaf(Scalar::U32), self.variants.len() + 1);
                format!("(match {choice} % {count} {{ {arms}_ => E::Empty }})")
            }
        }
    }

    pub(super) fn scalar(&mut self, scalar: Scalar, depth: usize) -> String {
        if depth == 0 {
            return self.leaf(scalar);
        }
        if self.random.percent(15)
            && let Some(callee) = self.random.pick_if(&self.scope.functions, |_| true)
        {
            let call = format!("{}({})", callee.name, self.leaves(&callee.parameters));
            return callee.result.convert(&call, scalar);
        }
        let is_bool = scalar == Scalar::BOOL;
        let operand = if is_bool { self.type_in_use() } else { scalar };
        let templates = match self.random.below(20) {
            0..4 if is_bool => LOGIC,
            4..7 if is_bool && operand.is_float() => FLOAT_CLASS,
            _ if is_bool => COMPARISON,
            0..4 => ANY_NUMBER,
            _ if scalar.is_float() => FLOAT,
            4..7 if !self.has_overflow_checks => OVERFLOWING,
            7 if scalar.is_signed() => SIGNED,
            _ => INTEGER,
        };
        self.fill(templates, operand, depth - 1)
    }

    pub(super) fn option(&mut self, scalar: Scalar, depth: usize) -> String {
        let is_wanted = |variable: &Variable| variable.ty == Type::Option(scalar);
        match self.random.pick_if(&self.scope.variables, is_wanted) {
            Some(variable) if self.random.percent(60) => variable.name,
            _ if !scalar.is_float() && self.random.percent(70) => {
                self.fill(INTEGER_OPTION, scalar, 0)
            }
            _ if depth == 0 => self.fill(&ANY_OPTION[..2], scalar, 0),
            _ => self.fill(ANY_OPTION, scalar, depth - 1),
        }
    }

    /// One of `templates`, with expressions of at most `depth` in its holes.
    pub(super) fn fill(&mut self, templates: &[&str], scalar: Scalar, depth: usize) -> String {
        let mut pieces = self.random.pick(templates).split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            let depth = if self.random.percent(65) { depth } else { 0 };
            text += &match hole {
                "N" => scalar.to_string(),
                "K" => self.random.within(2..=99).to_string(),
                "W" => self.random.below(scalar.bits()).to_string(),
                "O" => self.option(scalar, depth),
                _ => {
                    let scalar = match hole {
                        "T" => scalar,
                        "B" => Scalar::BOOL,
                        "U" => Scalar::U32,
                        "I" => Scalar::integer(&mut self.random),
                        "F" => Scalar::float(&mut self.random),
                        "S" => Scalar::number(&mut self.random),
                        _ => panic!("a template has the unknown hole `${hole}`"),
                    };
                    self.scalar(scalar, depth)
                }
            };
            text += rest;
        }
        text
    }

    /// Mostly a variable, since the optimiser would fold literals before any target saw them.
    pub(super) fn leaf(&mut self, scalar: Scalar) -> String {
        if scalar != Scalar::BOOL && self.random.percent(12) {
            return scalar.literal(&mut self.random);
        }
        let must_match = self.random.percent(70);
        // Reading one variable twice in a row gives `x ^ x` and `x < x`, which fold too.
        let mut variables = self.scope.variables.clone();
        variables.retain(|variable| variable.ty != Type::Enum && variable.name != self.last_read);
        let variable = (self.random)
            .pick_if(&variables, |variable| must_match && variable.ty == Type::Scalar(scalar))
            .or_else(|| self.random.pick_if(&variables, |_| true));
        let Some(Variable { name, ty, .. }) = variable else {
            self.last_read.clear();
            return scalar.literal(&mut self.random);
        };
        self.last_read.clone_from(&name);
        match ty {
            Type::Scalar(from) => from.convert(&name, scalar),
            Type::Option(from) => from.convert(&format!("{name}.unwrap_or_default()"), scalar),
            Type::Array(from, length) => {
                from.convert(&format!("{name}[{}]", self.index(length)), scalar)
            }
            Type::Enum => unreachable!("only `match` reads an enum"),
        }
    }

    pub(super) fn leaves(&mut self, scalars: &[Scalar]) -> String {
        scalars.iter().map(|&scalar| self.leaf(scalar)).collect::<Vec<_>>().join(", ")
    }

    /// A number type; often a variable's, so that not every operand is a cast.
    pub(super) fn type_in_use(&mut self) -> Scalar {
        match self.random.pick_if(&self.scope.variables, |_| true).map(|variable| variable.ty) {
            Some(Type::Scalar(scalar)) if scalar != Scalar::BOOL && self.random.percent(60) => {
                scalar
            }
            _ => Scalar::number(&mut self.random),
        }
    }
}
