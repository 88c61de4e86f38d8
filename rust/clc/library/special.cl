// The error and gamma functions.

// Beyond the polynomial's interval, the result rounds to 1.
#for T in floating
#lift
T erf(T x) {
    T magnitude = min_keeping_nan(__fabs(x), BY_TYPE(4.1f, 6.1));
    return __copysign(expm1_in_range(magnitude * erf_polynomial(magnitude)), x);
}

// Beyond the polynomial's interval, the tail rounds to 0.
#for T in floating
#lift
T erfc(T x) {
    T magnitude = min_keeping_nan(__fabs(x), BY_TYPE(10.5f, 27.5));
    T square = magnitude * magnitude, reciprocal = 1 / (magnitude + 3);
    T factor = erfc_polynomial((magnitude - 3) * reciprocal) * reciprocal;
    // The exponential would magnify the square's rounding error, so the factor compensates for it.
    T tail = exp(-square) * __mad(__fma(-magnitude, magnitude, square), factor, factor);
    return __select(x < 0, 2 - tail, __select(x == 0, (T)1, tail));
}

// Stirling's series, at x + 8, for a positive float. It cancels near 1 and 2, but only a double's digits.
static double log_gamma(double x) {
    double z = x + 8, product = 1, inverse = 1 / z, square = inverse * inverse, series = 0;
    double terms[] = {1. / 156, -691. / 360360, 1. / 1188, -1. / 1680, 1. / 1260, -1. / 360, 1. / 12};
    for (int k = 0; k < 7; k++) series = __mad(series, square, terms[k]);
    for (int k = 0; k < 8; k++) product *= x + k;
    double result = (z - 0.5) * log(z) - z + (0.91893853320467274 + series * inverse) - log(product);
    return __select((x == 1) | (x == 2), 0., result);
}

#for T in floating
#lift
T tgamma(T x) {
    if ((T_BITS == 32) & (x > 0) & (x < INFINITY)) return exp(log_gamma((double)x));
    return __libm("tgamma", x);
}

#for T in floating
#lift
T lgamma(T x) {
    if ((T_BITS == 32) & (x > 0) & (x < INFINITY)) return log_gamma((double)x);
    return __libm("lgamma", x);
}

// Gamma changes sign at each of its poles, where the sign is given as 0.
#for T in floating
#lift
T lgamma_r(T x, int* sign) {
    T below = __floor(x);
    bool is_negative = (x < 0) & (__floor(0.5f * below) != 0.5f * below);
    *sign = __select((x <= 0) & (x == below), 0, __select(is_negative, -1, 1));
    return lgamma(x);
}
