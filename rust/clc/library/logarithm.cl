// Logarithms and inverse hyperbolic functions.

// Splits a positive, normal x into a power of two and a significand between 1 / sqrt 2 and sqrt 2.
#for T in floating
static T split_normal_exponent(T x, T* exponent) {
    T_unsigned min_significand = as_T_unsigned((T)M_SQRT1_2);
    T_unsigned bits = as_T_unsigned(x) + (as_T_unsigned((T)1) - min_significand);
    *exponent = as_T(bits >> FRACTION_BITS | as_T_unsigned(SHIFTER)) - (SHIFTER + BIAS);
    return as_T((bits & (((T_unsigned)1 << FRACTION_BITS) - 1)) + min_significand);
}

// For any x. Where the logarithm is infinite or a NaN, the exponent is that, and the significand is still near 1.
#for T in floating
static T split_exponent(T x, T* exponent) {
    T significand = split_normal_exponent(x, exponent);
    if (!((x >= SMALLEST_NORMAL) & (x < INFINITY))) {
        T scaled_exponent;
        T scaled_significand = split_normal_exponent(x * 0x1p64f, &scaled_exponent);
        T special = __select(x == 0, (T)-INFINITY, __select(x < 0, (T)NAN, x));
        *exponent = __select((x > 0) & (x < 1), scaled_exponent - 64, special);
        significand = scaled_significand;
    }
    return significand;
}

// log1p(x), for 1 + x between 1 / sqrt 2 and sqrt 2, with `leading` in place of its first term, x.
static float small_log1p(float x, float leading) {
    return __mad(x * x, log1p_polynomial(x), leading);
}

// A division saves two thirds of the terms: log1p(x) = 2 atanh(s), where s = x / (2 + x) and so 2 s = x - s x.
static double small_log1p(double x, double leading) {
    double s = x / (2 + x);
    return __mad(s, __mad(s * s, log1p_polynomial(s * s), -x), leading);
}

#for T in floating
#lift
T log(T x) {
    T exponent;
    T fraction = split_exponent(x, &exponent) - 1;
    return __mad(exponent, LN2, small_log1p(fraction, fraction));
}

#for T in floating
#lift
T log2(T x) {
    T exponent;
    T fraction = split_exponent(x, &exponent) - 1;
    return __mad(small_log1p(fraction, fraction), M_LOG2E, exponent);
}

#for T in floating
#lift
T log10(T x) {
    T exponent;
    T fraction = split_exponent(x, &exponent) - 1;
    return __fma(exponent, LOG10_2, __mad(small_log1p(fraction, fraction), M_LOG10E, exponent * LOG10_2_LOW));
}

#for T in floating
#lift
T log1p(T x) {
    T sum = 1 + x, exponent;
    // The sum has lost digits of x, so it only chooses the power of two by which to scale.
    T scale = split_normal_exponent(sum, &exponent) / sum;
    T fraction = __mad(x, scale, scale - 1);
    T result = __copysign(__fma(exponent, LN2, fraction + small_log1p(fraction, exponent * LN2_LOW)), x);
    T special = __select(sum == 0, (T)-INFINITY, __select(sum < 0, (T)NAN, x));
    return __select((sum > 0) & (sum < INFINITY), result, special);
}

// Above this, x^2 + 1 rounds to x^2, and both functions below are log(x) + ln 2.
#define ASYMPTOTIC_THRESHOLD 0x1p50f

#for T in floating
#lift
T asinh(T x) {
    T magnitude = __fabs(x);
    T fraction = magnitude + magnitude * magnitude / (1 + __sqrt(__mad(magnitude, magnitude, 1)));
    bool is_large = magnitude > ASYMPTOTIC_THRESHOLD;
    return __copysign(log1p(__select(is_large, magnitude, fraction)) + __select(is_large, LN2, 0), x);
}

#for T in floating
#lift
T acosh(T x) {
    T above = x - 1;
    T fraction = __select(x < 1, (T)NAN, above + __sqrt(__mad(above, above, 2 * above)));
    return log1p(__select(x > ASYMPTOTIC_THRESHOLD, x, fraction)) + __select(x > ASYMPTOTIC_THRESHOLD, LN2, 0);
}

#for T in floating
#lift
T atanh(T x) {
    return __copysign(0.5f * log1p(2 * __fabs(x) / (1 - __fabs(x))), x);
}
