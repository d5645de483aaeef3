//! The operations that expressions are made of, as templates.
//!
//! | Hole | Filled with |
//! |---|---|
//! | `$N` | the name of the type that the template is for |
//! | `$T`, `$O` | an expression of that type, or of an `Option` of it |
//! | `$B`, `$U` | a `bool`, a `u32` |
//! | `$I`, `$F`, `$S` | an integer, a float, either |
//! | `$K`, `$W` | a literal from 2 to 99; one below the type's width |

pub(super) const ANY_NUMBER: &[&str] = &[
    "($I as $N)",
    "($F as $N)",
    "($S as $N)",
    "(if $B { $T } else { $T })",
    "$O.unwrap_or($T)",
    "(match $U % 8 { 0 => $T, 1 | 5 => $T, _ => $T })",
];

pub(super) const INTEGER: &[&str] = &[
    "$T.wrapping_add($T)",
    "$T.wrapping_sub($T)",
    "$T.wrapping_mul($T)",
    "$T.wrapping_mul($T).wrapping_add($T)",
    "$T.wrapping_neg()",
    "$T.wrapping_pow($U % 5)",
    "$T.saturating_add($T)",
    "$T.saturating_sub($T)",
    "$T.saturating_mul($T)",
    "($T ^ $T)",
    "($T & $T)",
    "($T | $T)",
    "(!$T)",
    "($T << $W)",
    "($T >> $W)",
    "(($T >> $W) & $K)",
    "($T >> ($U % $N::BITS))",
    "$T.wrapping_shl($U)",
    "$T.wrapping_shr($U)",
    "$T.unbounded_shl($U % 160)",
    "$T.unbounded_shr($U % 160)",
    "$T.rotate_left($U)",
    "$T.rotate_right($U)",
    "$T.rotate_left($W)",
    "($T / $K)",
    "($T % $K)",
    "$T.wrapping_div($T | 1)",
    "$T.wrapping_rem($T | 1)",
    "$T.wrapping_rem_euclid($T | 1)",
    "$T.min($T)",
    "$T.max($T)",
    "$T.midpoint($T)",
    "($T.abs_diff($T) as $N)",
    "($T.cmp(&$T) as $N)",
    "($T.count_ones() as $N)",
    "($T.leading_zeros() as $N)",
    "($T.trailing_zeros() as $N)",
    "$T.swap_bytes()",
    "$T.reverse_bits()",
    "($B as $N)",
    "($F.word() as $N)",
    "((($T as u128).wrapping_mul($T as u128) >> $N::BITS.min(64)) as $N)",
    "((($I as u8 as i32) * ($I as i16 as i32) - $K) as $N)",
    "({ let (x, carry) = $T.overflowing_add($T); x ^ (carry as $N) })",
    "({ let (x, carry) = $T.overflowing_mul($T); x ^ (carry as $N) })",
];

pub(super) const SIGNED: &[&str] =
    &["$T.wrapping_abs()", "$T.saturating_neg()", "$T.signum()", "($T / -$K)"];

/// These wrap without overflow checks, and may panic with them.
pub(super) const OVERFLOWING: &[&str] =
    &["($T + $T)", "($T - $T)", "($T * $T)", "($T << $U)", "($T >> $U)"];

pub(super) const FLOAT: &[&str] = &[
    "($T + $T)",
    "($T - $T)",
    "($T * $T)",
    "($T / $T)",
    "($T % $T)",
    "(-$T)",
    // A compiler must neither fuse these nor use a reciprocal.
    "($T * $T + $T)",
    "($T - $T * $T)",
    "($T / $K.0)",
    "(1.0 / $T.abs().sqrt())",
    "$T.mul_add($T, $T)",
    "$T.sqrt()",
    "$T.abs()",
    "$T.floor()",
    "$T.ceil()",
    "$T.trunc()",
    "$T.round()",
    "$T.round_ties_even()",
    "$T.fract()",
    "$T.signum()",
    "$T.clamp(-$K.0, $K.5)",
    // Either zero is a right answer for two zeros; the addition makes it positive.
    "($T.min($T) + 0.0)",
    "($T.max($T) + 0.0)",
    // The sign comes from an integer, since a NaN's is unspecified.
    "$T.copysign($I as i8 as $N)",
];

pub(super) const LOGIC: &[&str] =
    &["($B && $B)", "($B || $B)", "($B ^ $B)", "(!$B)", "($I & 1 == 0)", "($U % 3 == 1)"];

/// These give a `bool`, as do the next.
pub(super) const COMPARISON: &[&str] = &[
    "($T < $T)",
    "($T <= $T)",
    "($T > $T)",
    "($T >= $T)",
    "($T == $T)",
    "($T != $T)",
    "($O < $O)",
    "$O.is_some()",
];

pub(super) const FLOAT_CLASS: &[&str] =
    &["$T.is_nan()", "$T.is_finite()", "$T.is_normal()", "$T.partial_cmp(&$T).is_none()"];

pub(super) const ANY_OPTION: &[&str] = &[
    "$B.then_some($T)",
    "$B.then(|| $T)",
    "$O.or($O)",
    "$O.filter(|&x| x > $T)",
    "(|| -> Option<$N> { let x = $O?; Some(if $B { x } else { $O? }) })()",
];

pub(super) const INTEGER_OPTION: &[&str] = &[
    "$T.checked_add($T)",
    "$T.checked_sub($T)",
    "$T.checked_mul($T)",
    "$T.checked_div($T)",
    "$T.checked_rem($T)",
    "$T.checked_neg()",
    "$T.checked_shl($U % 160)",
    "$T.checked_ilog2().map(|x| x as $N)",
    "$N::try_from($I).ok()",
    "$O.and_then(|x| x.checked_add($T))",
];

/// These may panic, for an integer type. Their messages hold only what a GPU can record.
pub(super) const PANICKING: &[&str] = &[
    "($T / $T)",
    "($T % $T)",
    "$O.unwrap()",
    "$O.expect(\"nothing in $K\")",
    "[$T, $T, $T][$U as usize % 4]",
    "[$T; 6][$U as usize % 4..$U as usize % 8].len()",
    "({ assert!($B || $B, \"{} is not {:?}\", $S, $S); $T })",
    "({ assert_ne!($T & 3, $T & 3); $T })",
    "({ assert_eq!($B, $B, \"at {:#x}\", $I); $T })",
    "(if $B && $B { panic!(\"fixed message $K\") } else { $T })",
    "(match $U % 8 { 0..=5 => $T, x => unreachable!(\"case {x}\") })",
];
