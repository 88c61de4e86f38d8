"""Writes rust/clc/library/polynomials.cl: the constants and minimax polynomials of the math built-ins.

Run it with `./dev run python scripts/polynomials.py`. Errors are relative to the built-in's result, in units of
2^-24 for float and 2^-53 for double. A unit is between half an ulp and one ulp.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path
from typing import Any

from mpmath import mp  # type: ignore[import-untyped]

type Real = Any
type RealFunction = Callable[[Real], Real]

mp.prec = 256
GRID_POINTS = 600
LN2 = mp.log(2)


@dataclass(frozen=True)
class Precision:
    name: str
    bits: int
    suffix: str

    def round(self, number: Real, mode: str = "n") -> Real:
        return mp.fadd(number, 0, prec=self.bits, rounding=mode)

    def format_literal(self, number: Real) -> str:
        digits, exponent = float(number).hex().split("p")
        return f"{digits.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"


FLOAT = Precision("float", 24, "f")
DOUBLE = Precision("double", 53, "")


@dataclass(frozen=True)
class Fit:
    """A polynomial P(x) for `target`, whose error times `weight` is the relative error of the built-in."""

    name: str
    formula: str
    interval: tuple[Real, Real]
    tolerance: float
    target: RealFunction
    weight: RealFunction


def compose_with_sqrt(function: RealFunction) -> RealFunction:
    return lambda square: function(mp.sqrt(square))


def fit_exponential(name: str, base: Real, tolerance: float) -> Fit:
    limit = 0.5001 * LN2 / mp.log(base)
    return Fit(
        name, f"{name}(x) = 1 + x P(x)", (-limit, limit), tolerance, lambda x: (base**x - 1) / x, lambda x: x / base**x
    )


def fit_odd_function(name: str, function: RealFunction, limit: Real, tolerance: float) -> Fit:
    target, weight = (
        compose_with_sqrt(lambda x: (function(x) - x) / x**3),
        compose_with_sqrt(lambda x: x**3 / function(x)),
    )
    return Fit(name, f"{name}(x) = x + x^3 P(x^2)", (0, limit**2), tolerance, target, weight)


def fit_logarithms(precision: Precision) -> Iterator[Fit]:
    limit = 3 - mp.sqrt(8)
    if precision == FLOAT:
        interval = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
        formula = "log1p(x) = x + x^2 P(x)"
        yield Fit("log1p", formula, interval, 0.6, lambda x: (mp.log1p(x) - x) / x**2, lambda x: x**2 / mp.log1p(x))
    else:
        target, weight = (
            compose_with_sqrt(lambda x: 2 * (mp.atanh(x) - x) / x**3),
            compose_with_sqrt(lambda x: x**3 / 2 / mp.atanh(x)),
        )
        yield Fit("log1p", "2 atanh(x) = 2 x + x^3 P(x^2)", (0, limit**2), 0.3, target, weight)

    # The power functions multiply this error by as much as the logarithm of the largest number.
    power, series, tolerance = (3, "x", 0.03) if precision == FLOAT else (5, "(x + x^3 / 3)", 0.008)
    yield Fit(
        "power",
        f"2 atanh(x) / ln 2 = 2 {series} / ln 2 + x^{power} P(x^2)",
        (0, limit**2),
        tolerance,
        compose_with_sqrt(lambda x: 2 / LN2 * (mp.atanh(x) - sum(x**k / k for k in range(1, power, 2))) / x**power),
        compose_with_sqrt(lambda x: x**power * LN2 / 2 / mp.atanh(x)),
    )


def fit_error_functions(precision: Precision) -> Iterator[Fit]:
    erf_limit, erfc_limit = (4.1, 10.5) if precision == FLOAT else (6.1, 27.5)
    # For a large x, little of the error reaches the result, but it must stay small enough to act linearly.
    min_slope = mp.ldexp(16, -precision.bits)
    yield Fit(
        "erf",
        "erf(x) = -expm1(x P(x))",
        (0, erf_limit),
        4,
        lambda x: mp.log(mp.erfc(x)) / x,
        lambda x: x * max(mp.erfc(x) / mp.erf(x), min_slope),
    )

    def scaled_erfc(ratio: Real) -> Real:
        x = 3 * (1 + ratio) / (1 - ratio)
        return mp.erfc(x) * mp.exp(x * x) * (x + 3)

    interval = (-1, (erfc_limit - 3) / (erfc_limit + 3))
    formula = "erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (x + 3)"
    yield Fit("erfc", formula, interval, 6, scaled_erfc, lambda ratio: 1 / scaled_erfc(ratio))


def list_fits(precision: Precision) -> Iterator[Fit]:
    yield fit_exponential("exp", mp.e, 1.6)
    yield fit_exponential("exp2", mp.mpf(2), 1.6)
    yield fit_exponential("exp10", mp.mpf(10), 0.5)
    limit = 0.5001 * LN2
    formula = "expm1(x) = x + x^2 P(x)"
    yield Fit("expm1", formula, (-limit, limit), 0.4, lambda x: (mp.expm1(x) - x) / x**2, lambda x: x**2 / mp.expm1(x))
    yield from fit_logarithms(precision)
    # The quadrant of a large angle is rounded, which leaves a little more than pi / 4.
    limit = 1.02 * mp.pi / 4
    yield fit_odd_function("sin", mp.sin, limit, 1)
    target, weight = compose_with_sqrt(lambda x: (mp.cos(x) - 1) / x**2), compose_with_sqrt(lambda x: x**2 / mp.cos(x))
    # The reduction of a huge double loses more, which leaves a smaller error budget for its tangent.
    tolerance = 1 if precision == FLOAT else 0.5
    yield Fit("cos", "cos(x) = 1 + x^2 P(x^2)", (0, limit**2), tolerance, target, weight)
    yield fit_odd_function("asin", mp.asin, 0.5, 0.6)
    yield fit_odd_function("atan", mp.atan, 1, 1)
    yield from fit_error_functions(precision)


def evaluate(coefficients: list[Real], x: Real) -> Real:
    return mp.polyval(coefficients[::-1], x)


@dataclass(frozen=True)
class Sample:
    x: Real
    target: Real
    weight: Real

    def error(self, coefficients: list[Real]) -> Real:
        return (evaluate(coefficients, self.x) - self.target) * self.weight


def sample_fit(fit: Fit) -> list[Sample]:
    """Samples at Chebyshev points, which cluster at the ends as the error's extrema do, and exclude 0."""
    low, high = fit.interval
    points = (low + (high - low) * (1 - mp.cospi((index + 0.5) / GRID_POINTS)) / 2 for index in range(GRID_POINTS))
    return [Sample(x, fit.target(x), abs(fit.weight(x))) for x in points]


def find_minimax(samples: list[Sample], degree: int) -> tuple[list[Real], Real]:
    """Returns the coefficients and their largest error, by Remez's exchange."""
    reference = [samples[(2 * index + 1) * len(samples) // (2 * degree + 4)] for index in range(degree + 2)]
    while True:
        rows = [
            [point.x**k for k in range(degree + 1)] + [(-1) ** i / point.weight] for i, point in enumerate(reference)
        ]
        *coefficients, level = mp.lu_solve(rows, [point.target for point in reference])
        errors = [(point.error(coefficients), point) for point in samples]
        peaks = [max(run, key=lambda pair: abs(pair[0])) for _, run in groupby(errors, lambda pair: pair[0] > 0)]
        worst = max(abs(error) for error, _ in peaks)
        if worst < 1.001 * abs(level):
            return coefficients, worst
        while len(peaks) > degree + 2:
            peaks.pop(0 if abs(peaks[0][0]) < abs(peaks[-1][0]) else -1)
        reference = [point for _, point in peaks]


def format_polynomial(fit: Fit, precision: Precision) -> str:
    """Returns the function of the lowest degree that meets the tolerance."""
    samples = sample_fit(fit)
    candidates = (find_minimax(samples, degree) for degree in count(1))
    exact = next(found for found, error in candidates if mp.ldexp(error, precision.bits) <= fit.tolerance)
    coefficients = [precision.round(coefficient) for coefficient in exact]
    error = mp.ldexp(max(abs(point.error(coefficients)) for point in samples), precision.bits)
    highest, *others, lowest = (precision.format_literal(coefficient) for coefficient in reversed(coefficients))
    steps = "".join(f"    sum = __mad(sum, x, {coefficient});\n" for coefficient in others)
    return (
        f"// {fit.formula}, within {float(error):.2g} units\n"
        f"static {precision.name} {fit.name}_polynomial({precision.name} x) {{\n"
        f"    {precision.name} sum = {highest};\n{steps}    return __mad(sum, x, {lowest});\n}}\n"
    )


def format_constant(name: str, value: Real, parts: int = 1, rounding: str = "n") -> str:
    """Returns macros that split `value` into a sum of `parts` numbers."""
    residuals, lines = {FLOAT: value, DOUBLE: value}, ""
    for suffix in ["", "_LOW", "_LOWER"][:parts]:
        rounded = {precision: precision.round(residual, rounding) for precision, residual in residuals.items()}
        literals = ", ".join(precision.format_literal(number) for precision, number in rounded.items())
        lines += f"#define {name}{suffix} BY_TYPE({literals})\n"
        residuals = {precision: residual - rounded[precision] for precision, residual in residuals.items()}
    return lines


def main() -> None:
    header = (
        "// Written by scripts/polynomials.py. A unit is a relative error of 2^-24 in a float, or 2^-53 in a double.\n"
    )
    constants = [
        format_constant("LN2", LN2, 2),
        format_constant("LOG2_10", mp.log(10, 2)),
        format_constant("POWER_LINEAR", 2 / LN2, 2),
        format_constant("POWER_CUBIC", 2 / LN2 / 3, 2),
        format_constant("PI", +mp.pi, 2),
        # Rounding down makes every part positive, so their multiples agree in the sign of an infinity or a zero.
        format_constant("LOG10_2", mp.log10(2), 2, rounding="d"),
        format_constant("HALF_PI", mp.pi / 2, 3, rounding="d"),
    ]
    functions = [format_polynomial(fit, precision) for precision in (FLOAT, DOUBLE) for fit in list_fits(precision)]
    output = Path(__file__).parent.parent / "rust/clc/library/polynomials.cl"
    output.write_text("\n".join([header, "".join(constants), *functions]))


if __name__ == "__main__":
    main()
