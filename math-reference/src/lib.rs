//! What the tests of `sycl`'s math share: each function's bound, inputs for it, and its true value.

mod inputs;
mod precise;
mod table;
mod ulp;

use self::precise::Precise;
pub use self::table::{FUNCTIONS, METHODS};
pub use self::ulp::{Float, ulps};

/// A function of one or two floats.
#[derive(Debug)]
pub struct Function {
    /// As Rust or `sycl::math` has it.
    pub name: &'static str,
    /// The greatest error allowed, in units in the last place.
    pub bound: f64,
    /// What its second argument is.
    pub second: Second,
    reference: fn(f64, f64) -> Precise,
}

/// The kind of a function's second argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Second {
    /// It is ignored.
    None,
    /// Any float.
    Float,
    /// An integer, passed as a float.
    Integer,
}

/// The greatest error among some results.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    /// In units in the last place.
    pub error: f64,
    /// The arguments that gave it.
    pub at: [f64; 2],
}

impl Worst {
    /// The worse of the two.
    pub fn max(self, other: Self) -> Self {
        if other.error > self.error { other } else { self }
    }
}

/// The entry of [`FUNCTIONS`] that has this name.
pub fn function(name: &str) -> &'static Function {
    FUNCTIONS.iter().find(|function| function.name == name).expect("the table has that function")
}

impl Function {
    /// The magnitude below which errors at `x` count as absolute. Only `lgamma` has one, for the
    /// zeros between its poles.
    pub fn floor(&self, x: f64) -> f64 {
        if self.name == "lgamma" && x < 0.0 { 1.0 } else { 0.0 }
    }

    /// How far `found` is from the true value at `x` and `y`.
    pub fn error<T: Float>(&self, x: T, y: T, found: T) -> f64 {
        let Precise(high, low) = (self.reference)(x.into(), y.into());
        ulps(found, [high, low], self.floor(x.into()))
    }

    /// The worst of `results`, which go with `inputs`.
    pub fn worst<T: Float>(&self, inputs: &[[T; 2]], results: &[T]) -> Worst {
        assert_eq!(inputs.len(), results.len());
        (inputs.iter().zip(results))
            .map(|(&[x, y], &found)| Worst {
                error: self.error(x, y, found),
                at: [x.into(), y.into()],
            })
            .fold(Worst::default(), Worst::max)
    }

    /// Asserts that `results` are within the bound.
    #[track_caller]
    pub fn check_results<T: Float>(&self, inputs: &[[T; 2]], results: &[T]) -> Worst {
        let worst @ Worst { error, at } = self.worst(inputs, results);
        let float = std::any::type_name::<T>();
        assert!(
            error <= self.bound,
            "{} for {float} is off by {error:.2} ULP at {at:?}",
            self.name
        );
        worst
    }

    /// Asserts that `body` is within the bound, on special and seeded inputs.
    #[track_caller]
    pub fn check<T: Float>(&self, body: impl Fn(T, T) -> T) {
        let inputs = self.inputs::<T>(0, 50_000);
        let results: Vec<_> = inputs.iter().map(|&[x, y]| body(x, y)).collect();
        let Worst { error, .. } = self.check_results(&inputs, &results);
        println!("{} for {}: {error:.2} ULP", self.name, std::any::type_name::<T>());
    }
}
