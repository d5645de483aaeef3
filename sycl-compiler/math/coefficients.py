#!/usr/bin/env python3
"""Writes `coefficients.rs`, here and in `src/kernel/math`. It needs mpmath and rustfmt."""

import struct
import subprocess
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 200
DIGITS = {"f32": 24, "f64": 53}


def rounded(value, digits):
    with mp.workprec(digits):
        return +value


def words(value, count):
    """A constant as a sum of floats, each the rounding of what the ones before leave."""

    def make(digits):
        parts = []
        for _ in range(count):
            parts.append(rounded(value - sum(parts), digits))
        return parts

    return f"[Self; {count}]", make


def fit(function, low, high, extra_bits=2, bits=None):
    """The shortest Chebyshev interpolant whose absolute error is below 2^-(digits + extra_bits)."""

    def make(digits):
        tolerance = mpf(2) ** -(bits or digits + extra_bits)
        for terms in range(2, 40):
            # The shift keeps every node off a removable singularity at zero.
            shifted = lambda x: function(x + mpf(2) ** -70)
            polynomial, error = mp.chebyfit(shifted, [low, high], terms, error=True)
            if error < tolerance:
                return [rounded(coefficient, digits) for coefficient in polynomial]
        raise ValueError("no polynomial is close enough")

    return "&'static [Self]", make


def odd(function, slope=1):
    """P, where function(x) = slope x + x^3 P(x^2)."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - slope) / z


def scaled_erfc(t):
    x = 3 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x)


def stirling(t):
    return mp.exp(mp.loggamma(1 / t) + (1 / t - 0.5) * mp.log(t) + 1 / t)


def literal(value, name):
    if name == "f64":
        return repr(float(value))
    is_exact = lambda text: struct.pack("f", float(text)) == struct.pack("f", float(value))
    return repr(float(next(filter(is_exact, (f"{float(value):.{n}e}" for n in range(9))))))


def write(path, rows, rest=""):
    text = "//! Written by `sycl-compiler/math/coefficients.py`. Polynomials start at their highest power.\n\n"
    text += '#![allow(clippy::approx_constant, reason = "each is rounded from the true value")]\n\n'
    text += "pub(super) trait Coefficients: Sized + 'static {\n"
    text += "".join(f"/// {doc}\nconst {name}: {kind};\n" for name, doc, (kind, _) in rows) + "}\n"
    for float_name, digits in DIGITS.items():
        text += f"\nimpl Coefficients for {float_name} {{\n"
        for name, _, (kind, make) in rows:
            values = ", ".join(literal(value, float_name) for value in make(digits))
            text += f"const {name}: {kind} = {'&' * kind.startswith('&')}[{values}];\n"
        text += "}\n"
    path.write_text(text + rest)
    subprocess.run(["rustfmt", "--edition=2024", path], check=True)


def reduction_tables():
    with mp.workprec(1400):
        bits, quarter = int(2 / mp.pi * 2 ** (64 * 19)), int(mp.pi * 2**62)
    table = ", ".join(f"{bits >> 64 * at & 2**64 - 1:#018x}" for at in reversed(range(20)))
    return (
        f"\n/// 2/π in fixed point: a word of zeros, and then the fraction.\n"
        f"pub(super) static TWO_OVER_PI: [u64; 20] = [{table}];\n"
        f"\n/// π/4, times 2^64.\npub(super) const QUARTER_PI: u64 = {quarter:#x};\n"
    )


here = Path(__file__).resolve().parent
turn = mpf("0.79") ** 2
write(here / "coefficients.rs", [
    ("LN_2", "ln 2.", words(mp.ln2, 2)),
    ("LOG2_E", "1 / ln 2.", words(1 / mp.ln2, 2)),
    ("LOG10_2", "ln 2 / ln 10.", words(mp.ln2 / mp.ln10, 2)),
    ("LOG10_E", "1 / ln 10.", words(1 / mp.ln10, 2)),
    ("HALF_PI", "π/2.", words(mp.pi / 2, 3)),
    ("TWO_THIRDS", "2/3.", words(mpf(2) / 3, 2)),
    ("EXP", "e^x = 1 + x + x² P(x), for |x| ≤ 0.35.", fit(lambda x: (mp.expm1(x) - x) / x**2, -0.35, 0.35)),
    ("LN", "ln(1 + x) = x + x² P(x), for -0.293 ≤ x ≤ 0.415.", fit(lambda x: (mp.log1p(x) - x) / x**2, -0.293, 0.415, 1)),
    ("ATANH", "2 atanh x = 2x + x³ (2/3 + x² P(x²)), for |x| ≤ 0.173.", fit(lambda z: (2 * odd(mp.atanh)(z) - mpf(2) / 3) / z, 0, 0.03, 0)),
    ("CBRT", "The cube root to 14 bits, for 0.7 ≤ x ≤ 1.42.", fit(mp.cbrt, 0.7, 1.42, bits=14)),
    ("SIN", "sin x = x + x³ P(x²), for |x| ≤ 0.79.", fit(odd(mp.sin), 0, turn, 1)),
    ("COS", "cos x = 1 + x² P(x²), for |x| ≤ 0.79.", fit(lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, 0, turn)),
    ("TAN", "tan x = x + x³ P(x²), for |x| ≤ 0.79.", fit(odd(mp.tan), 0, turn)),
    ("ASIN", "asin x = x + x³ P(x²), for |x| ≤ 0.5.", fit(odd(mp.asin), 0, 0.25, 1)),
    ("ATAN", "atan x = x + x³ P(x²), for |x| ≤ 1.", fit(odd(mp.atan), 0, 1, 1)),
    ("SINH", "sinh x = x + x³ P(x²), for |x| ≤ 1.", fit(odd(mp.sinh), 0, 1)),
], reduction_tables())
write(here.parents[1] / "src/kernel/math/coefficients.rs", [
    ("PI", "π.", words(+mp.pi, 2)),
    ("SINPI", "sin πx = πx + x³ P(x²), for |x| ≤ 0.25.", fit(odd(mp.sinpi, mp.pi), 0, 0.0625, -3)),
    ("COSPI", "cos πx = 1 + x² P(x²), for |x| ≤ 0.25.", fit(lambda z: (mp.cospi(mp.sqrt(z)) - 1) / z, 0, 0.0625, -2)),
    ("ERF", "erf x = x + x P(x²), for |x| ≤ 1.", fit(lambda z: odd(mp.erf)(z) * z, 0, 1)),
    ("ERFC", "(1 + 2x) e^(x²) erfc x = P((x - 3) / (x + 3)), for 0 ≤ x ≤ 28.", fit(scaled_erfc, -1, 0.81, 1)),
    ("GAMMA", "1 / Γ(1 + x) = 1 + x P(x), for |x| ≤ 0.5.", fit(lambda x: (mp.rgamma(1 + x) - 1) / x, -0.5, 0.5)),
    ("STIRLING", "Γ(x) = x^(x - 1/2) e^-x P(1/x), for x ≥ 10.", fit(stirling, 0, 0.1, 1)),
])
