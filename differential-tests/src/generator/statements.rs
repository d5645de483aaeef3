//! Statements that hold no barrier.

use super::operations::{OVERFLOWING, PANICKING};
use super::types::{Scalar, Type};
use super::{Function, Generator, Variable};

const DEEPEST_NESTING: usize = 4;

impl Generator {
    /// At least one statement, and more while the budget lasts.
    pub(super) fn statements(&mut self, most: usize) {
        for _ in 0..self.random.within(1..=most) {
            self.statement();
            if self.budget == 0 {
                break;
            }
        }
    }

    pub(super) fn statement(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        let may_nest = self.budget > 0 && self.scope.nesting < DEEPEST_NESTING;
        if may_nest && self.scope.is_uniform && self.random.percent(40) {
            return self.group_statement();
        }
        if !self.scope.exits.is_empty() && self.random.percent(20) {
            let (exit, condition) = (self.random.pick(&self.scope.exits), self.condition());
            return self.line(format!("if {condition} {{ {exit}; }}"));
        }
        if self.scope.has_trace && !self.callees.is_empty() && self.random.percent(20) {
            let callee = self.random.pick(&self.callees);
            return self.call(&callee);
        }
        match self.random.below(if may_nest { 22 } else { 12 }) {
            0..=2 => self.declaration(),
            3..=5 if self.scope.has_trace && self.may_panic => self.risk(),
            3..=11 => self.assignment(),
            12 | 13 => self.branch(),
            14 => self.match_integer(),
            15 => self.match_option(),
            16 | 17 => self.match_enum(),
            18..=20 => self.bounded_loop(),
            _ => self.closure(),
        }
    }

    fn declaration(&mut self) {
        let scalar = self.type_in_use();
        let ty = match self.random.below(10) {
            0 | 1 => Type::Option(scalar),
            2..=4 => Type::Array(scalar, self.random.pick(&[2, 3, 4, 5, 9, 17])),
            5 => Type::Enum,
            6 => Type::Scalar(Scalar::BOOL),
            _ => Type::Scalar(scalar),
        };
        let value = self.expression(ty);
        self.declare(ty, &value);
    }

    fn assignment(&mut self) {
        let target = self.random.pick_if(&self.scope.variables, |variable| variable.is_mutable);
        let Some(Variable { name, ty, .. }) = target else { return self.declaration() };
        let line = match (ty, self.random.below(6)) {
            (Type::Array(_, length), 0) => {
                format!(
                    "{{ let (i, j) = ({}, {}); {name}.swap(i, j); }}",
                    self.index(length),
                    self.index(length)
                )
            }
            (Type::Array(scalar, length), _) => {
                format!("{name}[{}] = {};", self.index(length), self.value(scalar))
            }
            // These keep the old value alive.
            (Type::Scalar(scalar), 0..=3) => {
                let operator = if scalar.is_float() { "+=" } else { "^=" };
                self.last_read.clone_from(&name);
                format!("{name} {operator} {};", self.value(scalar))
            }
            _ => format!("{name} = {};", self.expression(ty)),
        };
        self.line(line);
    }

    /// Something that may panic. Its result goes only to the trace, so that whether a work-item is
    /// armed changes nothing that another one sees.
    pub(super) fn risk(&mut self) {
        let overflows = self.has_overflow_checks && self.random.percent(40);
        let scalar = Scalar::integer(&mut self.random);
        let value = self.fill(if overflows { OVERFLOWING } else { PANICKING }, scalar, 0);
        self.line(format!("if is_armed {{ observe(trace, {value}); }}"));
    }

    fn branch(&mut self) {
        let condition = self.condition();
        self.divergent(format!("if {condition}"), |this| this.statements(2));
        if self.random.percent(50) {
            self.divergent("else", |this| this.statements(2));
        }
    }

    fn match_integer(&mut self) {
        let (value, guard) = (self.scalar(Scalar::U32, 1), self.condition());
        let guarded = format!("_ if {guard}");
        let patterns: [&[&str]; 3] =
            [&["0", "1", "2", "_"], &["0 | 7", "2..=4", "_"], &["3", &guarded, "_"]];
        let patterns = self.random.pick(&patterns);
        self.divergent(format!("match {value} % 8"), |this| {
            for pattern in patterns {
                this.block(format!("{pattern} =>"), |this| this.statement());
            }
        });
    }

    fn match_option(&mut self) {
        let scalar = self.type_in_use();
        let (value, name) = (self.option(scalar, 1), self.name("x"));
        self.divergent(format!("if let Some({name}) = {value}"), |this| {
            this.bind(&name, scalar);
            this.statements(2);
        });
    }

    fn match_enum(&mut self) {
        let variable =
            self.random.pick_if(&self.scope.variables, |variable| variable.ty == Type::Enum);
        let value = variable.map_or_else(|| self.expression(Type::Enum), |variable| variable.name);
        self.divergent(format!("match {value}"), |this| {
            for (at, fields) in this.variants.clone().into_iter().enumerate() {
                let names: Vec<_> = fields.iter().map(|_| this.name("x")).collect();
                this.block(format!("E::V{at}({}) =>", names.join(", ")), |this| {
                    for (name, scalar) in names.iter().zip(fields) {
                        this.bind(name, scalar);
                        this.observe(name, Type::Scalar(scalar));
                    }
                    this.statement();
                });
            }
            this.line("E::Empty => {}");
        });
    }

    /// The body cannot assign the counter, and `continue` cannot skip its step.
    fn bounded_loop(&mut self) {
        let (counter, label, most) = (self.name("i"), self.name("'l"), self.random.within(2..=7));
        let bound = format!("{} % {most}", self.leaf(Scalar::U32));
        let (head, step) = match self.random.below(6) {
            0 => (format!("for {counter} in 0..{bound}"), None),
            1 => (format!("for {counter} in (0..={bound}).rev()"), None),
            2 => (format!("for {counter} in ({bound}..9).step_by(2)"), None),
            3 => (format!("for {counter} in 0..{most}u32"), None),
            4 => (
                format!("while {counter} < {most} && {}", self.condition()),
                Some(format!("{counter} += 1;")),
            ),
            _ => (
                "loop".into(),
                Some(format!("{counter} += 1; if {counter} > {bound} {{ break; }}")),
            ),
        };
        if step.is_some() {
            self.line(format!("let mut {counter} = 0u32;"));
        }
        self.divergent(format!("{label}: {head}"), |this| {
            step.into_iter().for_each(|step| this.line(step));
            this.bind(&counter, Scalar::U32);
            this.scope.exits.extend([format!("break {label}"), format!("continue {label}")]);
            this.statements(3);
        });
    }

    /// A closure that later expressions may call, and an iterator that calls it.
    fn closure(&mut self) {
        let (name, parameter) = (self.name("c"), self.name("x"));
        let (from, result) = (self.type_in_use(), self.type_in_use());
        self.block(format!("let {name} = move |{parameter}: {from}| -> {result}"), |this| {
            this.bind(&parameter, from);
            let value = this.value(result);
            this.line(value);
        });
        self.line(";");
        let elements = format!("[{}].into_iter().map({name})", self.leaves(&[from; 3]));
        let step = if result.is_float() { "sum + x" } else { "sum.wrapping_add(x)" };
        let sum = format!("{elements}.fold(0{result}, |sum, x| {step})");
        self.declare(Type::Scalar(result), &sum);
        self.scope.functions.push(Function { name, parameters: vec![from], result });
    }
}
