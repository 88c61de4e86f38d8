// Multiply-add, minimum and maximum, remainders and roots.

#for T in floating
#lift
T fma(T a, T b, T c) { return __fma(a, b, c); }

#for T in floating
#lift
T mad(T a, T b, T c) { return __mad(a, b, c); }

#for T in floating
#lift
#lift except y
T fmin(T x, T y) { return __min(y, x); }

// The operands are swapped because y is often a constant, which then needs no NaN test.
#for T in floating
#lift
#lift except y
T fmax(T x, T y) { return __max(y, x); }

#for T in floating
#lift
T minmag(T x, T y) {
    return __select(__fabs(x) < __fabs(y), x, __select(__fabs(y) < __fabs(x), y, __min(x, y)));
}

#for T in floating
#lift
T maxmag(T x, T y) {
    return __select(__fabs(x) > __fabs(y), x, __select(__fabs(y) > __fabs(x), y, __max(x, y)));
}

#for T in floating
#lift
T fdim(T x, T y) { return __select(x <= y, (T)0, x - y); }

// If the quotient is an exact integer, it is correct or one too large, and the remainder is exact.
#for T in floating
#lift
T fmod(T x, T y) {
    T divisor = __fabs(y);
    T quotient = __trunc(__fabs(x) / divisor);
    T residual = __fma(-quotient, divisor, __fabs(x));
    residual = __select(residual < 0, residual + divisor, residual);
    if (!(quotient < BY_TYPE(0x1p23f, 0x1p52)) | (residual != residual)) residual = __libm("fmod", x, y);
    return __copysign(residual, x);
}

// The remainder is exact if it is under half the divisor. A tie or a wrongly rounded quotient gives a larger one.
#for T in floating
#lift
T remainder(T x, T y) {
    T residual = __fma(-__rint(x / y), y, x);
    if (!(2 * __fabs(residual) < __fabs(y))) residual = __libm("remainder", x, y);
    return __select(residual == 0, __copysign(residual, x), residual);
}

#for T in floating
#lift
T remquo(T x, T y, int* quotient) {
    *quotient = (int)__libm("remquo_quotient", x, y);
    return remainder(x, y);
}

#for T in floating
#lift
T sqrt(T x) { return __sqrt(x); }

#for T in floating
#lift
T rsqrt(T x) { return __rsqrt(x); }

// One step of Halley's method, which triples the number of correct digits.
#for T in floating
static T refine_cube_root(T root, T x) {
    T square = root * root;
    return __mad(root, __fma(-square, root, x) / __mad(square, root + root, x), root);
}

#for T in floating
#lift
T cbrt(T x) {
    // Scaling avoids overflow and denormals in the iteration.
    bool is_small = __fabs(x) < 1;
    T scaled = __fabs(x) * __select(is_small, (T)0x1p90f, 0x1p-90f);
    // A number's bits are roughly its logarithm, so a third of them, biased again, is within 4% of the root.
    uint high_bits = as_T_unsigned(scaled) >> (T_BITS - 32);
    uint bias = (uint)((BIAS * 2.0 / 3 - 0.033) * (1 << (FRACTION_BITS + 32 - T_BITS)));
    T root = as_T((T_unsigned)(high_bits / 3 + bias) << (T_BITS - 32));
    root = refine_cube_root(refine_cube_root(root, scaled), scaled);
    if (T_BITS == 64) root = refine_cube_root(root, scaled);
    return __select(is_finite_nonzero(x), __copysign(root * __select(is_small, (T)0x1p-30f, 0x1p30f), x), x);
}

// x^2 + y^2 for |x| >= |y|, rounded almost correctly. The square root of that is exact wherever it is representable.
#for T in floating
static T sum_squares_compensated(T x, T y) {
    T square = x * x, sum = __mad(y, y, square);
    return sum + (__fma(x, x, -square) + __fma(y, y, square - sum));
}

#for T in floating
#lift
T hypot(T x, T y) {
    bool is_x_larger = __fabs(x) > __fabs(y);
    T larger = __select(is_x_larger, x, y), smaller = __select(is_x_larger, y, x);
    // Where the sum overflows, its compensation makes it a NaN.
    T squares = sum_squares_compensated(larger, smaller);
    if (is_out_of_range(squares) | (squares != squares)) {
        T scale = get_scale_factor(squares);
        T result = __sqrt(sum_squares_compensated(larger * scale, smaller * scale)) / scale;
        return __select(isinf(x) | isinf(y), (T)INFINITY, result);
    }
    return __sqrt(squares);
}
