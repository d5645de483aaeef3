//! The items of a kernel's file: its enum, its helpers, the kernel, and its `launch` function.

use std::ops::RangeInclusive;

use super::types::{Scalar, Type};
use super::{Function, Generator};
use crate::runner::{F32_COLUMNS, F64_COLUMNS, GROUP_SIZE, INTEGER_COLUMNS, ITEMS};

/// Roughly how many statements a kernel's body has. Build time is proportional to it.
const BODY_BUDGET: usize = 9;
const HELPER_BUDGET: usize = 3;

impl Function {
    /// Its parameters, as its definition lists them.
    pub(super) fn declared(&self) -> String {
        let declare = |(at, scalar)| format!("p{at}: {scalar}");
        self.parameters.iter().enumerate().map(declare).collect::<Vec<_>>().join(", ")
    }
}

impl Generator {
    pub(super) fn file(&mut self, name: &str) {
        self.line("use differential_tests::observe::{Observe, observe};");
        self.line("use differential_tests::runner::{Arguments, Output, Row};");
        self.line("use sycl::prelude::*;");
        self.line("pub const SUB_GROUP_SIZE: Option<usize> = None;");
        self.enumeration();
        if self.random.percent(50) {
            self.helper();
        }
        if self.has_calls {
            self.recursion_and_dispatch();
        }
        let has_groups = self.random.percent(55);
        if has_groups && self.random.percent(45) {
            self.helper_with_barriers();
        }
        self.kernel(name, has_groups);

        let range = match has_groups {
            true => format!("NdRange::new({ITEMS}, {GROUP_SIZE})"),
            false => ITEMS.to_string(),
        };
        let arguments = "with.rows.read(), with.uniform, with.armed, with.outputs.each_mut()";
        self.block(
            "pub fn launch(queue: &Queue, with: &Arguments) -> sycl::Result<Event>",
            |this| {
                this.line(format!("queue.parallel_for({range}, {name}({arguments}))"));
            },
        );
        self.block(
            "pub fn query(device: &Device, with: &Arguments) -> Option<sycl::CpuCode>",
            |this| this.line(format!("device.cpu_code(&{name}({arguments}))")),
        );
    }

    fn enumeration(&mut self) {
        self.variants = (0..self.random.within(1..=3)).map(|_| self.scalars(1..=2)).collect();
        self.line("#[derive(Clone, Copy)]");
        self.block("enum E", |this| {
            this.line("Empty,");
            for (at, fields) in this.variants.clone().into_iter().enumerate() {
                let fields: Vec<_> = fields.iter().map(Scalar::to_string).collect();
                this.line(format!("V{at}({}),", fields.join(", ")));
            }
        });
    }

    /// A function of its arguments alone, which any expression may call.
    fn helper(&mut self) {
        let helper = self.function("", |this, result| {
            let exit = format!("return {}", this.leaf(result));
            this.scope.exits.push(exit);
            this.statements(2);
        });
        self.scope.functions.push(helper);
    }

    fn helper_with_barriers(&mut self) {
        let tile = self.tile();
        let context =
            format!("it: NdItem, tile: {tile}, trace: &mut u64, is_armed: bool, uniform: u32, ");
        self.group_helper = Some(self.function(&context, |this, _| {
            (this.scope.is_uniform, this.scope.has_trace) = (true, true);
            this.group_statement_or_exchange();
            this.statement();
        }));
    }

    fn function(&mut self, context: &str, body: impl FnOnce(&mut Self, Scalar)) -> Function {
        let function = self.signature("helper");
        self.define(&function, context, |this, _| body(this, function.result));
        function
    }

    pub(super) fn signature(&mut self, prefix: &str) -> Function {
        let (name, parameters) = (self.name(prefix), self.scalars(2..=3));
        Function { name, parameters, result: Scalar::number(&mut self.random) }
    }

    /// `context` precedes the parameters, and `body` is given the variable that is returned.
    pub(super) fn define(
        &mut self,
        function: &Function,
        context: &str,
        body: impl FnOnce(&mut Self, &str),
    ) {
        let (Function { name, parameters, result }, declared) = (function, function.declared());
        let attribute =
            self.random.pick(&["", "#[inline] ", "#[inline(always)] ", "#[inline(never)] "]);
        self.budget = HELPER_BUDGET;
        self.block(format!("{attribute}fn {name}({context}{declared}) -> {result}"), |this| {
            for (at, &scalar) in parameters.iter().enumerate() {
                this.bind(&format!("p{at}"), scalar);
            }
            let first = this.value(*result);
            let returned = this.declare(Type::Scalar(*result), &first);
            body(this, &returned);
            this.observe_since(0);
            this.scope.has_trace = false;
            this.line(returned);
        });
    }

    fn kernel(&mut self, name: &str, has_groups: bool) {
        let (item, id, tile) = match has_groups {
            true => ("NdItem", "global_id", format!(", #[local] tile: {}", self.tile())),
            false => ("Item", "id", String::new()),
        };
        let requires_size = has_groups && self.random.percent(40);
        self.line(match requires_size {
            true => format!("#[sycl::kernel(reqd_work_group_size({GROUP_SIZE}))]"),
            false => "#[sycl::kernel]".into(),
        });
        let parameters = "rows: &[Row], uniform: u32, armed: [usize; 2], output: &mut Output";
        self.budget = BODY_BUDGET;
        self.block(format!("fn {name}(it: {item}, {parameters}{tile})"), |this| {
            this.line(format!("let id = it.{id}()[0];"));
            this.line("let (row, trace) = (&rows[id], &mut 0u64);");
            this.line("let is_armed = armed[0] <= id && id < armed[1];");
            if has_groups && this.random.percent(50) {
                this.line("let uniform = uniform.rotate_left(it.group_id()[0] as u32);");
            }
            (this.scope.is_uniform, this.scope.has_trace) = (has_groups, true);
            let inputs = [
                Scalar::U32,
                Scalar::number(&mut this.random),
                Scalar::number(&mut this.random),
                Scalar::number(&mut this.random),
            ];
            let names = inputs.map(|scalar| this.input(scalar));
            if has_groups {
                this.statement();
                this.group_statement_or_exchange();
            }
            while this.budget > 0 {
                this.statement();
            }
            for callee in this.callees.clone() {
                this.call(&callee);
            }
            this.observe_since(names.len());
            this.scope.has_trace = false;
            this.line(format!("*output = [*trace, {}.word()];", names.join(".word(), ")));
        });
    }

    fn input(&mut self, scalar: Scalar) -> String {
        let mut column = |columns| format!("row[{}]", self.random.within(columns));
        let value = match (scalar.is_float(), scalar.bits()) {
            (true, 32) => format!("f32::from_bits({} as u32)", column(F32_COLUMNS)),
            (true, _) => format!("f64::from_bits({})", column(F64_COLUMNS)),
            (false, 128) => {
                format!(
                    "({} as {scalar}) << 64 | {} as {scalar}",
                    column(INTEGER_COLUMNS),
                    column(INTEGER_COLUMNS)
                )
            }
            (false, _) => format!("{} as {scalar}", column(INTEGER_COLUMNS)),
        };
        self.declare(Type::Scalar(scalar), &value)
    }

    fn scalars(&mut self, count: RangeInclusive<usize>) -> Vec<Scalar> {
        (0..self.random.within(count)).map(|_| Scalar::any(&mut self.random)).collect()
    }

    fn tile(&self) -> String {
        format!("Tile<{}, {GROUP_SIZE}>", self.element)
    }
}
