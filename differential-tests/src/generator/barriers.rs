//! Statements that a whole group runs together.
//!
//! An exchange is: each work-item writes its own element of the tile, a barrier, each reads any
//! element, a barrier. Nothing else touches the tile, so there is no race.

use super::Generator;
use super::types::{Scalar, Type};
use crate::runner::GROUP_SIZE;

const BARRIER: &str = "it.barrier();";

impl Generator {
    pub(super) fn group_statement(&mut self) {
        match self.random.below(12) {
            0 | 1 => self.exchange(),
            2..=4 => self.correlated_exchange(),
            5 => self.correlated_match(),
            6 => self.uniform_branch(),
            7 | 8 => self.uniform_loop(),
            9 => self.group_closure(),
            _ => self.call_group_helper(),
        }
    }

    fn exchange(&mut self) {
        self.publish();
        self.line(BARRIER);
        self.fetch();
        self.line(BARRIER);
    }

    /// rustc's jump threading copies what lies between two `if`s on one condition.
    fn correlated_exchange(&mut self) {
        let condition = self.condition();
        let flag = self.name("flag");
        self.line(format!("let {flag} = {condition};"));
        self.divergent(format!("if {flag}"), |this| {
            this.publish();
            this.statement();
        });
        self.divergent("else", Self::publish);
        self.line(BARRIER);
        let not = self.random.pick(&["", "!"]);
        self.divergent(format!("if {not}{flag}"), |this| {
            this.fetch();
            this.statement();
        });
        self.line(BARRIER);
        if self.group_helper.is_some() && self.random.percent(30) {
            self.call_group_helper();
        }
        if self.random.percent(50) {
            self.divergent(format!("if {flag}"), Self::statement);
        }
    }

    /// The same, through a discriminant that each arm of the first `if` makes a constant.
    fn correlated_match(&mut self) {
        let scalar = self.type_in_use();
        let (condition, value) = (self.condition(), self.value(scalar));
        let (option, name) = (self.name("option"), self.name("x"));
        self.publish();
        self.line(format!("let {option} = if {condition} {{ Some({value}) }} else {{ None }};"));
        self.line(BARRIER);
        self.divergent(format!("if let Some({name}) = {option}"), |this| {
            this.bind(&name, scalar);
            this.observe(&name, Type::Scalar(scalar));
            this.fetch();
        });
        self.line(BARRIER);
    }

    fn uniform_branch(&mut self) {
        let bits = self.uniform_bits();
        self.block(format!("if {bits} % 3 != 0"), Self::group_statement_or_exchange);
        if self.random.percent(50) {
            self.block("else", |this| this.statements(2));
        }
    }

    fn uniform_loop(&mut self) {
        let (counter, label) = (self.name("i"), self.name("'l"));
        let bound = match self.random.percent(70) {
            true => format!("{} % 4", self.uniform_bits()),
            false => format!("{}u32", self.random.within(2..=3)),
        };
        self.block(format!("{label}: for {counter} in 0..{bound}"), |this| {
            this.bind(&counter, Scalar::U32);
            if this.random.percent(30) {
                let (bits, exit) = (this.uniform_bits(), this.random.pick(&["break", "continue"]));
                this.line(format!("if ({bits} ^ {counter}) % 4 == 0 {{ {exit}; }}"));
            }
            this.group_statement_or_exchange();
            // After the last barrier work-items may part ways, which tempts LLVM to split the loop.
            this.scope.is_uniform = false;
            if this.random.percent(50) {
                let condition = this.condition();
                this.line(format!("if {condition} {{ continue; }}"));
            }
            this.scope.exits.push(format!("continue {label}"));
            this.statement();
        });
    }

    fn group_closure(&mut self) {
        let (name, parameter) = (self.name("step"), self.name("x"));
        // These come first, because the closure borrows the variables.
        let inputs = self.leaves(&[Scalar::U32; 2]);
        self.line(format!("let {name}_inputs = [{inputs}];"));
        self.block(format!("let mut {name} = |{parameter}: u32|"), |this| {
            this.bind(&parameter, Scalar::U32);
            this.group_statement_or_exchange();
        });
        self.line(";");
        let calls = [
            format!("{name}({name}_inputs[0]); {name}({name}_inputs[1]);"),
            format!("{name}_inputs.into_iter().for_each({name});"),
        ];
        let calls = self.random.pick(&calls);
        self.line(calls);
    }

    fn call_group_helper(&mut self) {
        let Some(helper) = self.group_helper.clone() else {
            return self.exchange();
        };
        let arguments = self.leaves(&helper.parameters);
        let call = format!("{}(it, tile, trace, is_armed, uniform, {arguments})", helper.name);
        self.declare(Type::Scalar(helper.result), &call);
    }

    pub(super) fn group_statement_or_exchange(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        if self.budget > 0 && self.scope.nesting < 3 {
            self.group_statement()
        } else {
            self.exchange()
        }
    }

    fn uniform_bits(&mut self) -> String {
        format!("(uniform >> {})", self.random.below(28))
    }

    fn publish(&mut self) {
        let value = self.scalar(self.element, 1);
        self.line(format!("tile.set(it.local_id()[0], {value});"));
    }

    fn fetch(&mut self) {
        let index = match self.random.percent(50) {
            true => self.index(GROUP_SIZE),
            false => {
                format!("(it.local_id()[0] + {}) % {GROUP_SIZE}", self.random.below(GROUP_SIZE))
            }
        };
        self.declare(Type::Scalar(self.element), &format!("tile.get({index})"));
    }
}
