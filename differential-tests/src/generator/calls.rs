//! Helpers that inlining cannot remove: recursive ones, and ones that data chooses among.
//!
//! None holds a barrier. Each takes the trace, so it may panic, and shows every value on its way.

use super::types::{Scalar, Type};
use super::{Function, Generator};

/// The most calls of recursive helpers that are open at once.
const DEEPEST: usize = 12;
const CONTEXT: &str = "trace: &mut u64, is_armed: bool, ";

/// A helper that takes [`CONTEXT`], and then a depth or a choice.
#[derive(Clone)]
pub(super) struct Callee {
    function: Function,
    /// The depth or the choice must be below this.
    limit: usize,
}

impl Generator {
    /// Writes one kind or both. A dispatcher's targets may call the recursion, which is written first.
    pub(super) fn recursion_and_dispatch(&mut self) {
        let kinds = self.random.below(4);
        if kinds != 0 {
            let function = self.recursion();
            self.callees.push(Callee { function, limit: DEEPEST });
        }
        if kinds != 1 {
            let (dispatcher, limit) = (self.signature("dispatch"), self.random.within(2..=3));
            match self.random.percent(50) {
                true => self.trait_objects(&dispatcher, limit),
                false => self.function_pointers(&dispatcher, limit),
            }
            self.callees.push(Callee { function: dispatcher, limit });
        }
    }

    pub(super) fn call(&mut self, Callee { function, limit }: &Callee) {
        let selector = format!("{} % {limit}", self.leaf(Scalar::U32));
        self.call_as(&function.name, function, &selector);
    }

    /// Calls `target`, which has the signature of `function`, and returns the result's variable.
    fn call_as(&mut self, target: &str, function: &Function, selector: &str) -> String {
        let arguments = self.leaves(&function.parameters);
        let call = format!("{target}(trace, is_armed, {selector}, {arguments})");
        self.declare(Type::Scalar(function.result), &call)
    }

    /// A ring of helpers with different signatures, each of which calls the next. Returns the first.
    fn recursion(&mut self) -> Function {
        let ring: Vec<_> =
            (0..self.random.within(1..=3)).map(|_| self.signature("recurse")).collect();
        for (at, function) in ring.iter().enumerate() {
            self.define(function, &format!("{CONTEXT}depth: u32, "), |this, returned| {
                this.scope.has_trace = true;
                this.bind("depth", Scalar::U32);
                let array = this.private_array();
                this.statement();
                this.block("if depth > 0", |this| {
                    this.descend(&ring[(at + 1) % ring.len()], "depth - 1", &array);
                    // Dividing the depth keeps the whole tree under 50 calls.
                    if this.random.percent(40) {
                        let (other, condition) = (this.random.pick(&ring), this.condition());
                        this.block(format!("if {condition}"), |this| {
                            this.descend(&other, "depth / 4", &array);
                        });
                    }
                    this.statement();
                    this.accumulate(returned, function.result);
                });
                if this.may_panic && this.random.percent(30) {
                    this.risk();
                }
            });
        }
        ring[0].clone()
    }

    /// An array that is observed when the helper ends, so it lives across the calls.
    fn private_array(&mut self) -> Array {
        let (element, length) = (self.type_in_use(), self.random.pick(&[2, 3, 5, 9]));
        let ty = Type::Array(element, length);
        let value = self.expression(ty);
        Array { name: self.declare(ty, &value), element, length }
    }

    /// One recursive call, whose result goes into `array` at a place that data decides.
    fn descend(&mut self, next: &Function, depth: &str, array: &Array) {
        let target = if self.random.percent(30) { self.indirect(next) } else { next.name.clone() };
        let result = self.call_as(&target, next, depth);
        let (index, value) =
            (self.index(array.length), next.result.convert(&result, array.element));
        self.line(format!("{}[{index}] = {value};", array.name));
    }

    /// A pointer or a `dyn` that mostly leads to `next`, and sometimes ends the recursion.
    fn indirect(&mut self, next: &Function) -> String {
        let (name, signature) = (self.name("next"), next.as_type());
        let (ty, by) = self.random.pick(&[("fn", ""), ("&dyn Fn", "&")]);
        let last = next.parameters[0].convert("p0", next.result);
        let end = format!("|_, _, _, {}| {last}", next.declared());
        self.line(format!("let {name}: [{ty}{signature}; 2] = [{by}{}, {by}{end}];", next.name));
        format!("{name}[usize::from({} % 8 == 5)]", self.leaf(Scalar::U32))
    }

    fn accumulate(&mut self, name: &str, scalar: Scalar) {
        let operator = if scalar.is_float() { "+=" } else { "^=" };
        name.clone_into(&mut self.last_read);
        let value = self.value(scalar);
        self.line(format!("{name} {operator} {value};"));
    }

    /// `count` functions in a table, which is static or local.
    fn function_pointers(&mut self, dispatcher: &Function, count: usize) {
        let names: Vec<_> = (0..count).map(|_| self.name("target")).collect();
        for name in &names {
            self.target(name, dispatcher, None);
        }
        let table = format!("[fn{}; {count}] = [{}];", dispatcher.as_type(), names.join(", "));
        let (keyword, name) = self.random.pick(&[("static", "TABLE"), ("let", "table")]);
        self.dispatcher(dispatcher, |this| {
            this.line(format!("{keyword} {name}: {table}"));
            format!("{name}[choice as usize]")
        });
    }

    /// `count` structs with a field each, which implement one trait.
    fn trait_objects(&mut self, dispatcher: &Function, count: usize) {
        let (declared, result) = (dispatcher.declared(), dispatcher.result);
        self.block("trait Method", |this| {
            this.line(format!("fn run(&self, {CONTEXT}choice: u32, {declared}) -> {result};"));
        });
        let fields: Vec<_> = (0..count).map(|_| Scalar::any(&mut self.random)).collect();
        for (at, &field) in fields.iter().enumerate() {
            self.line(format!("struct Object{at} {{ field: {field} }}"));
            self.block(format!("impl Method for Object{at}"), |this| {
                this.target("run", dispatcher, Some(field));
            });
        }
        self.dispatcher(dispatcher, |this| {
            let objects: String = (fields.iter().enumerate())
                .map(|(at, &field)| format!("&Object{at} {{ field: {} }}, ", this.leaf(field)))
                .collect();
            this.line(format!("let objects: [&dyn Method; {count}] = [{objects}];"));
            "objects[choice as usize].run".into()
        });
    }

    /// One of a dispatcher's targets. With a `field` it is a method.
    fn target(&mut self, name: &str, dispatcher: &Function, field: Option<Scalar>) {
        let function = Function { name: name.into(), ..dispatcher.clone() };
        let receiver = if field.is_some() { "&self, " } else { "" };
        self.define(&function, &format!("{receiver}{CONTEXT}choice: u32, "), |this, returned| {
            this.scope.has_trace = true;
            if let Some(field) = field {
                this.bind("self.field", field);
                this.observe("self.field", Type::Scalar(field));
            }
            this.statements(2);
            this.accumulate(returned, function.result);
        });
    }

    /// The function that makes the indirect call. `choose` writes the table, and returns the callee.
    fn dispatcher(&mut self, function: &Function, choose: impl FnOnce(&mut Self) -> String) {
        self.define(function, &format!("{CONTEXT}choice: u32, "), |this, returned| {
            let target = choose(this);
            let result = this.call_as(&target, function, "choice");
            this.line(format!("{returned} = {result};"));
        });
    }
}

struct Array {
    name: String,
    element: Scalar,
    length: usize,
}

impl Function {
    /// What follows `fn` or `Fn` in the type of a [`Callee`] with this signature.
    fn as_type(&self) -> String {
        let parameters: Vec<_> = self.parameters.iter().map(Scalar::to_string).collect();
        format!("(&mut u64, bool, u32, {}) -> {}", parameters.join(", "), self.result)
    }
}
