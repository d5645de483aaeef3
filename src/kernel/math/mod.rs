//! SYCL's floating-point built-ins that `f32` and `f64` lack.
//!
//! They work in kernels and on the host. Each states its greatest error in ULP, units in the last
//! place of the result, which holds for both types and every input unless the kernel asks for
//! `fast_math`. Special values are those of C and OpenCL.
//!
//! ```
//! use sycl::math;
//!
//! assert_eq!(math::rsqrt(4.0f32), 0.5);
//! assert_eq!(math::sinpi(1e15f64), 0.0);
//! assert_eq!(math::frexp(48.0f32), (0.75, 6));
//! ```

mod coefficients;
mod common;
mod error_function;
mod float;
mod gamma;
mod half_turns;
mod hyperbolic;
mod parts;
mod powers;
mod remainders;

pub use self::common::{fdim, mad, maxmag, minmag, mix, sign, smoothstep, step};
pub use self::error_function::{erf, erfc};
pub use self::float::Float;
pub use self::gamma::{lgamma, tgamma};
pub use self::half_turns::{acospi, asinpi, atan2pi, atanpi, cospi, sinpi, tanpi};
pub use self::hyperbolic::{acosh, asinh, atanh};
pub use self::parts::{fract, frexp, ilogb, ldexp, logb, modf, nextafter};
pub use self::powers::{exp10, powr, rootn, rsqrt};
pub use self::remainders::{remainder, remquo};
