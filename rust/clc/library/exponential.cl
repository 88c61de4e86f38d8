// Exponentials and hyperbolic functions. Each splits its result into a power of two and a polynomial near 1.

// Up to this magnitude, an exponential and its reciprocal are normal numbers.
#define MAX_NORMAL_EXP_ARGUMENT 80

// x 2^n, for x near 1, where `shifted` is n + SHIFTER. Where n is far out of range, x may be anything.
#for T in floating
static T apply_exponent(T x, T shifted) {
    T n = shifted - SHIFTER;
    T result = as_T(as_T_signed(x) + (as_T_signed(shifted) << FRACTION_BITS));
    if (!(__fabs(n) < BIAS - 1)) {
        result = times_large_power_of_two(x, unshift(shifted));
        result = __select(__fabs(n) > BIAS + FRACTION_BITS + 2, __select(n > 0, (T)INFINITY, 0), result);
    }
    return result;
}

// x - n ln 2 for the nearest n, with n + SHIFTER in `shifted`.
#for T in floating
static T reduce_by_ln2(T x, T* shifted) {
    *shifted = __mad(x, M_LOG2E, SHIFTER);
    T n = *shifted - SHIFTER;
    return __mad(n, -LN2_LOW, __fma(n, -LN2, x));
}

// e^x 2^n, which overflows only if the product does.
#for T in floating
static T scaled_exp(T x, int n) {
    T shifted;
    T reduced = reduce_by_ln2(x, &shifted);
    return apply_exponent(__mad(exp_polynomial(reduced), reduced, 1), n == 0 ? shifted : shifted + n);
}

#for T in floating
#lift
T exp(T x) { return scaled_exp(x, 0); }

#for T in floating
#lift
T exp2(T x) {
    T shifted = x + SHIFTER;
    T reduced = x - (shifted - SHIFTER);
    return apply_exponent(__mad(exp2_polynomial(reduced), reduced, 1), shifted);
}

#for T in floating
#lift
T exp10(T x) {
    T shifted = __mad(x, LOG2_10, SHIFTER);
    T n = shifted - SHIFTER;
    T reduced = __mad(n, -LOG10_2_LOW, __fma(n, -LOG10_2, x));
    return apply_exponent(__mad(exp10_polynomial(reduced), reduced, 1), shifted);
}

// The sign of a zero is lost.
#for T in floating
static T expm1_in_range(T x) {
    T shifted;
    T reduced = reduce_by_ln2(x, &shifted);
    T scale = as_T(as_T_signed((T)1) + (as_T_signed(shifted) << FRACTION_BITS));
    return __mad(scale, __mad(reduced * reduced, expm1_polynomial(reduced), reduced), scale - 1);
}

#for T in floating
#lift
T expm1(T x) {
    T result = __copysign(expm1_in_range(x), x);
    if (__fabs(x) > MAX_NORMAL_EXP_ARGUMENT) result = exp(x) - 1;
    return result;
}

#for T in floating
#lift
T sinh(T x) {
    T exponential = expm1_in_range(__fabs(x));
    T result = 0.5f * (exponential + exponential / (exponential + 1));
    if (__fabs(x) > MAX_NORMAL_EXP_ARGUMENT) result = scaled_exp(__fabs(x), -1);
    return __copysign(result, x);
}

#for T in floating
#lift
T cosh(T x) {
    T exponential = scaled_exp(__fabs(x), -1);
    return exponential + 0.25f / exponential;
}

#for T in floating
#lift
T tanh(T x) {
    T exponential = expm1_in_range(min_keeping_nan(2 * __fabs(x), (T)MAX_NORMAL_EXP_ARGUMENT));
    return __copysign(exponential / (exponential + 2), x);
}
