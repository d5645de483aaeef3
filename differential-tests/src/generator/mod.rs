//! Writes one random kernel, which is deterministic and terminates.
//!
//! The first variables are the kernel's output. The rest are mixed into a hash, the trace, as their
//! block ends.

mod barriers;
mod calls;
mod expressions;
mod ids;
mod items;
mod operations;
mod statements;
mod types;

use self::calls::Callee;
use self::types::{Scalar, Type};
use crate::random::Random;

/// Whether the kernel with this number is to be built with overflow checks.
pub(crate) fn has_overflow_checks(number: usize) -> bool {
    number.is_multiple_of(2)
}

/// Whether it is one of the kernels that compute with [`ids`].
fn is_about_ids(number: usize) -> bool {
    number % 4 < 2
}

/// Whether it uses recursion and dispatch. A stream of its own decides, so that a change to those
/// leaves the other kernels as they are.
fn has_calls(seed: u64, number: usize) -> bool {
    Random::new(!seed, number).percent(25)
}

/// The source of a module with the kernel `k{number}` and its `launch` function.
pub(crate) fn kernel(seed: u64, number: usize) -> String {
    let mut random = Random::new(seed, number);
    if is_about_ids(number) {
        return ids::kernel(random, &format!("k{number}"));
    }
    let mut generator = Generator {
        has_overflow_checks: has_overflow_checks(number),
        has_calls: has_calls(seed, number),
        may_panic: random.percent(60),
        element: Scalar::number(&mut random),
        variants: Vec::new(),
        group_helper: None,
        callees: Vec::new(),
        scope: Scope::default(),
        budget: 0,
        names: 0,
        last_read: String::new(),
        source: String::new(),
        random,
    };
    generator.file(&format!("k{number}"));
    generator.source
}

struct Generator {
    random: Random,
    has_overflow_checks: bool,
    has_calls: bool,
    may_panic: bool,
    /// The type of the tile's elements.
    element: Scalar,
    /// The fields of the enum's variants, apart from `Empty`.
    variants: Vec<Vec<Scalar>>,
    /// A function with barriers.
    group_helper: Option<Function>,
    /// The ways into recursion and dispatch, which statements may call.
    callees: Vec<Callee>,
    scope: Scope,
    /// How many more statements to write; blocks that are open still get their first.
    budget: usize,
    names: usize,
    last_read: String,
    source: String,
}

/// What the next statement may use.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    functions: Vec<Function>,
    /// The jumps that one work-item may take alone, as they skip no barrier.
    exits: Vec<String>,
    /// Whether the whole group gets here together, with a tile.
    is_uniform: bool,
    has_trace: bool,
    nesting: usize,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_mutable: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<Scalar>,
    result: Scalar,
}

impl Generator {
    fn line(&mut self, text: impl AsRef<str>) {
        self.source += &format!("{}{}\n", "    ".repeat(self.scope.nesting), text.as_ref());
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn block(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()));
        let outer = self.scope.clone();
        self.scope.nesting += 1;
        body(self);
        self.observe_since(outer.variables.len());
        self.scope = outer;
        self.line("}");
    }

    /// A block that only some work-items may enter.
    fn divergent(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        self.block(head, |this| {
            this.scope.is_uniform = false;
            body(this);
        });
    }

    fn declare(&mut self, ty: Type, value: &str) -> String {
        let name = self.name("v");
        self.line(format!("let mut {name}: {ty} = {value};"));
        self.scope.variables.push(Variable { name: name.clone(), ty, is_mutable: true });
        name
    }

    /// Makes a parameter, a counter or a pattern's binding readable.
    fn bind(&mut self, name: &str, scalar: Scalar) {
        let variable = Variable { name: name.into(), ty: Type::Scalar(scalar), is_mutable: false };
        self.scope.variables.push(variable);
    }

    /// Observes the declared variables, apart from the `first` so many.
    fn observe_since(&mut self, first: usize) {
        let variables = self.scope.variables[first..].to_vec();
        for variable in variables.iter().filter(|variable| variable.is_mutable) {
            self.observe(&variable.name, variable.ty);
        }
    }

    fn observe(&mut self, name: &str, ty: Type) {
        if !self.scope.has_trace {
            return;
        }
        match ty {
            Type::Scalar(_) => self.line(format!("observe(trace, {name});")),
            Type::Option(_) => {
                self.line(format!("if let Some(x) = {name} {{ observe(trace, x); }}"))
            }
            Type::Array(..) => self.line(format!("for &x in &{name} {{ observe(trace, x); }}")),
            Type::Enum => {
                for at in 0..self.variants.len() {
                    self.line(format!("if let E::V{at}(.., x) = {name} {{ observe(trace, x); }}"));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{is_about_ids, kernel};

    #[test]
    fn a_seed_and_a_number_decide_the_kernel() {
        assert_eq!(kernel(1, 7), kernel(1, 7));
        assert_ne!(kernel(1, 7), kernel(2, 7));
        assert_ne!(kernel(1, 7).replace("k7", "k11"), kernel(1, 11));
    }

    #[test]
    fn a_quarter_of_the_general_kernels_recurse_or_dispatch() {
        let numbers = (0..800).filter(|&number| !is_about_ids(number));
        let sources = Vec::from_iter(numbers.map(|number| kernel(1, number)));
        let count = |parts: &[&str]| {
            sources.iter().filter(|source| parts.iter().any(|part| source.contains(part))).count()
        };
        assert!((80..=120).contains(&count(&["= recurse", "= dispatch"])));
        for form in
            ["depth - 1", "depth / 4", "&dyn Fn", "&dyn Method", "static TABLE", "let table"]
        {
            assert!(count(&[form]) >= 5, "hardly any kernel has `{form}`");
        }
    }
}
