//! SYCL's built-in functions that Rust's numbers lack.
//!
//! They work in kernels and on the host. Each states its greatest error in ULP, units in the last
//! place of the result, which holds for every input unless the kernel asks for `fast_math`. `f16` is
//! computed as `f32` and rounded, so it is within 1 ULP. Special values are those of C and OpenCL.
//!
//! [`Vector::map`](crate::Vector::map) and the like apply a scalar function to each lane.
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
mod geometric;
mod half_turns;
mod hyperbolic;
mod integer;
mod parts;
mod powers;
mod relational;
mod remainders;

pub use self::common::{fdim, fma, mad, maxmag, minmag, mix, sign, smoothstep, step};
pub use self::error_function::{erf, erfc};
pub use self::float::Float;
pub use self::gamma::{lgamma, tgamma};
pub use self::geometric::{
    cross, distance, dot, fast_distance, fast_length, fast_normalize, length, normalize,
};
pub use self::half_turns::{acospi, asinpi, atan2pi, atanpi, cospi, sinpi, tanpi};
pub use self::hyperbolic::{acosh, asinh, atanh};
pub use self::integer::{
    Integer, Upsample, hadd, mad_hi, mad_sat, mad24, mul_hi, mul24, rhadd, upsample,
};
pub use self::parts::{fract, frexp, ilogb, ldexp, logb, modf, nextafter};
pub use self::powers::{exp10, powr, rootn, rsqrt};
pub use self::relational::{
    Condition, all, any, bitselect, islessgreater, isordered, isunordered, select,
};
pub use self::remainders::{remainder, remquo};
