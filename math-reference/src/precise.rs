//! True values, from the C library's `long double` functions, which have 11 bits more than `f64`.
//!
//! Rust can reach those only through assembly. Hosts other than x86-64 use the `double` functions,
//! whose own error then counts against a result.

use std::f64::consts::{FRAC_1_PI, PI};

/// A sum of two floats. A second part of -0 keeps the sign of a first that is zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Precise(pub(crate) f64, pub(crate) f64);

impl From<f64> for Precise {
    fn from(value: f64) -> Self {
        Self(value, -0.0)
    }
}

impl Precise {
    fn times(self, [high, low]: [f64; 2]) -> Self {
        let product = self.0 * high;
        if product == 0.0 || !product.is_finite() {
            return product.into();
        }
        Self(product, self.0.mul_add(high, -product) + self.0 * low + self.1 * high)
    }

    pub(crate) fn over_pi(self) -> Self {
        self.times([FRAC_1_PI, -1.9678676675182486e-17])
    }

    fn reciprocal(self) -> Self {
        let high = 1.0 / self.0;
        let low = (high.mul_add(-self.0, 1.0) - high * self.1) * high;
        Self(high, if low.is_finite() { low } else { -0.0 })
    }
}

/// Calls the C function of this name, on one or two arguments.
#[cfg(all(target_arch = "x86_64", unix))]
macro_rules! c {
    ($name:ident($x:expr $(, $y:expr)?)) => {{
        unsafe extern "C" {
            #[link_name = concat!(stringify!($name), "l")]
            fn function();
        }
        let arguments = [Precise::from($x), $(Precise::from($y),)? Precise::from(0.0)];
        // SAFETY: each of these takes one or two `long double`s, and returns one.
        unsafe { $crate::precise::call(function, [arguments[0], arguments[1]]) }
    }};
}

#[cfg(not(all(target_arch = "x86_64", unix)))]
macro_rules! c {
    ($name:ident($x:expr $(, $y:expr)?)) => {{
        unsafe extern "C" {
            safe fn $name(x: f64, y: f64) -> f64;
        }
        let arguments = [Precise::from($x), $(Precise::from($y),)? Precise::from(0.0)];
        Precise::from($name(arguments[0].0, arguments[1].0))
    }};
}
pub(crate) use c;

/// # Safety
///
/// `function` takes one or two `long double`s, and returns one.
#[cfg(all(target_arch = "x86_64", unix))]
pub(crate) unsafe fn call(function: unsafe extern "C" fn(), mut values: [Precise; 2]) -> Precise {
    // SAFETY: such arguments go on the stack, which stays aligned, and the result is popped from the
    // x87's. The callee keeps `r12`, through which only `values` is touched.
    unsafe {
        std::arch::asm!(
            "sub rsp, 32",
            "fld qword ptr [r12]", "fadd qword ptr [r12 + 8]", "fstp tbyte ptr [rsp]",
            "fld qword ptr [r12 + 16]", "fadd qword ptr [r12 + 24]", "fstp tbyte ptr [rsp + 16]",
            "call rax",
            "add rsp, 32",
            "fst qword ptr [r12]", "fsub qword ptr [r12]", "fstp qword ptr [r12 + 8]",
            in("rax") function,
            in("r12") &raw mut values,
            clobber_abi("C"),
        );
    }
    values[0]
}

pub(crate) fn sinpi(x: f64) -> Precise {
    let turn = x.abs() % 2.0;
    let half = turn % 1.0;
    let sign = if turn > 1.0 { -x.signum() } else { x.signum() };
    c!(sin(Precise::from(half.min(1.0 - half)).times([PI, 1.2246467991473532e-16])))
        .times([sign, 0.0])
}

pub(crate) fn cospi(x: f64) -> Precise {
    let turn = x.abs() % 2.0;
    match turn.min(2.0 - turn) {
        near @ ..0.25 => c!(cos(Precise::from(near).times([PI, 1.2246467991473532e-16]))),
        far => sinpi(0.5 - far),
    }
}

pub(crate) fn tanpi(x: f64) -> Precise {
    let Precise(high, low) = cospi(x).reciprocal();
    sinpi(x).times([high, low])
}

pub(crate) fn rsqrt(x: f64) -> Precise {
    c!(sqrt(x)).reciprocal()
}

pub(crate) fn powr(x: f64, y: f64) -> Precise {
    if (y * x.ln()).is_nan() { f64::NAN.into() } else { c!(pow(x.abs(), y)) }
}

pub(crate) fn rootn(x: f64, n: f64) -> Precise {
    let is_odd = n % 2.0 != 0.0;
    if n == 0.0 || (x < 0.0 && !is_odd) {
        return f64::NAN.into();
    }
    c!(pow(x.abs(), Precise::from(n).reciprocal()))
        .times([if is_odd { x.signum() } else { 1.0 }, 0.0])
}

pub(crate) fn ldexp(x: f64, n: f64) -> Precise {
    unsafe extern "C" {
        safe fn ldexp(x: f64, n: i32) -> f64;
    }
    ldexp(x, n as i32).into()
}
