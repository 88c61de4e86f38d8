// Floating-point representation: helpers for all math, and the built-ins that decompose or round a number.

// These macros are for functions that are generic in a floating type T.
#define BY_TYPE(for_float, for_double) ((T)(T_BITS == 32 ? (for_float) : (for_double)))
#define FRACTION_BITS (T_BITS == 32 ? 23 : 52)
#define BIAS (T_BITS == 32 ? 127 : 1023)
#define SMALLEST_NORMAL BY_TYPE(FLT_MIN, DBL_MIN)
// Adding this to a small number rounds it to an integer, which is then in the sum's low bits, in two's complement.
#define SHIFTER BY_TYPE(0x1.8p23f, 0x1.8p52)

// The integer in a number that SHIFTER was added to. It is cheaper than a cast, which saturates.
#for T in floating
static T_signed unshift(T shifted) {
    return as_T_signed(shifted) - as_T_signed(SHIFTER);
}

// For an exponent of a normal number.
#for T in floating
static T times_power_of_two(T x, T_signed exponent) {
    return x * as_T((exponent + BIAS) << FRACTION_BITS);
}

// For x near 1 and an exponent up to twice that of a normal number. Only the second product rounds.
#for T in floating
static T times_large_power_of_two(T x, T_signed exponent) {
    T_signed first = exponent >> 1;
    return times_power_of_two(times_power_of_two(x, first), exponent - first);
}

// Unlike __min, it keeps a NaN.
#for T in floating
static T min_keeping_nan(T x, T limit) {
    return __select(limit < x, limit, x);
}

#for T in floating
static bool is_finite_nonzero(T x) {
    return (x != 0) & (__fabs(x) < INFINITY);
}

#for T in floating
#lift
T frexp(T x, int* exponent) {
    bool is_denormal = __fabs(x) < SMALLEST_NORMAL;
    T_unsigned bits = as_T_unsigned(x * __select(is_denormal, (T)0x1p64f, 1));
    T_unsigned field = bits & as_T_unsigned((T)INFINITY);
    *exponent = __select(is_finite_nonzero(x), (int)(field >> FRACTION_BITS) - (BIAS - 1) - 64 * is_denormal, 0);
    return __select(is_finite_nonzero(x), as_T(bits - field + as_T_unsigned((T)0.5f)), x);
}

#for T in floating
#lift
#lift except n
T ldexp(T x, int n) {
    T result = times_power_of_two(x, (T_signed)n);
    if ((uint)(n + BIAS - 1) >= 2 * BIAS) {
        int exponent;
        T fraction = frexp(x, &exponent);
        exponent = clamp(__add_sat(exponent, n), 4 - 2 * BIAS, 2 * BIAS);
        result = times_large_power_of_two(fraction, (T_signed)exponent);
    }
    return result;
}

#for T in floating
#lift
int ilogb(T x) {
    int exponent;
    frexp(x, &exponent);
    int special = __select(x == 0, FP_ILOGB0, __select(x != x, FP_ILOGBNAN, INT_MAX));
    return __select(is_finite_nonzero(x), exponent - 1, special);
}

#for T in floating
#lift
T logb(T x) {
    return __select(is_finite_nonzero(x), (T)ilogb(x), __select(x == 0, (T)-INFINITY, __fabs(x)));
}

#for T in floating
#lift
T nan(T_unsigned code) {
    return as_T(as_T_unsigned((T)INFINITY) | (T_unsigned)1 << (FRACTION_BITS - 1) | code);
}

#for T in floating
#lift
T nextafter(T x, T y) {
    T next = as_T(as_T_signed(x) + __select((x < y) == (x > 0), 1, -1));
    next = __select(x == 0, __copysign(as_T((T_signed)1), y), next);
    return __select(isunordered(x, y), x + y, __select(x == y, y, next));
}

#for T in floating
#lift
T fabs(T x) { return __fabs(x); }

#for T in floating
#lift
T copysign(T x, T y) { return __copysign(x, y); }

#for T in floating
#lift
T floor(T x) { return __floor(x); }

#for T in floating
#lift
T ceil(T x) { return __ceil(x); }

#for T in floating
#lift
T trunc(T x) { return __trunc(x); }

#for T in floating
#lift
T rint(T x) { return __rint(x); }

// Adding exactly 0.5 would round the number just below 0.5 up to 1.
#for T in floating
#lift
T round(T x) {
    return __trunc(x + __copysign(BY_TYPE(0x1.fffffep-2f, 0x1.fffffffffffffp-2), x));
}

#for T in floating
#lift
T modf(T x, T* integer_part) {
    *integer_part = __trunc(x);
    return __copysign(__select(isinf(x), (T)0, x - __trunc(x)), x);
}

#for T in floating
#lift
T fract(T x, T* integer_part) {
    *integer_part = __floor(x);
    T fraction = min_keeping_nan(x - __floor(x), BY_TYPE(0x1.fffffep-1f, 0x1.fffffffffffffp-1));
    return __select((x == 0) | isinf(x), __copysign((T)0, x), fraction);
}
