// x^y as 2^(y log2 x). The product multiplies the logarithm's error, so that is carried in two parts.

// log2(x) as high + low. The result is their approximate sum, which is also correct where it is infinite.
#for T in floating
static T precise_log2(T x, T* high, T* low) {
    T exponent;
    T significand = split_exponent(x, &exponent);
    // The significand's logarithm is 2 atanh(s). The division's residual is scaled by its slope, 1 / (1 + s).
    T fraction = significand - 1;
    T s = fraction / (significand + 1);
    T square = s * s;
    T residual = __fma(-s, fraction, __mad(s, -2, fraction));
    T slope = __mad(s, POWER_LINEAR / -2, POWER_LINEAR / 2);
    T sum = __mad(s, POWER_LINEAR, exponent);
    T error = __mad(residual, __mad(slope, square, slope), __fma(s, POWER_LINEAR, exponent - sum));
    T tail;
    if (T_BITS == 32) {
        tail = s * __mad(square, power_polynomial(square), POWER_LINEAR_LOW);
    } else {
        // A double's exponent is larger, so the cubic term needs two parts as well.
        T cube = square * s;
        T cube_low = __mad(__fma(s, s, -square), s, __fma(square, s, -cube));
        T larger_sum = __mad(cube, POWER_CUBIC, sum);
        error += __mad(cube_low, POWER_CUBIC, __fma(cube, POWER_CUBIC, sum - larger_sum));
        sum = larger_sum;
        tail = __mad(cube, __mad(square, power_polynomial(square), POWER_CUBIC_LOW), s * POWER_LINEAR_LOW);
    }
    *high = sum;
    *low = error + tail;
    return sum + tail;
}

// True for every y for which x^y can be exact though x is not a power of two. That takes x = r^(2^j) and y = k / 2^j
// with r >= 3, and r^k fits the significand only if k < 16 in a float, or k < 34 in a double: 4 or 6 significant bits.
#for T in floating
static bool is_exact_exponent(T y) {
    T_unsigned sign_and_low_bits = (T_unsigned)1 << (T_BITS - 1) | (T_BITS == 32 ? 0xfffff : 0x7fffffffffff);
    return (as_T_unsigned(y) & sign_and_low_bits) == 0;
}

// 2^(y (high + low)), where `estimate` is about high + low.
#for T in floating
static T exp2_of_product(T y, T estimate, T high, T low) {
    T shifted = __mad(y, estimate, SHIFTER);
    T reduced = __mad(y, low, __fma(y, high, SHIFTER - shifted));
    return apply_exponent(__mad(exp2_polynomial(reduced), reduced, 1), shifted);
}

// The same, with an error of under half an ulp before the last rounding wherever the result is representable.
#for T in floating
static T compensated_exp2_of_product(T y, T estimate, T high, T low) {
    T shifted = __mad(y, estimate, SHIFTER);
    // 2^(a + b) = e^(x + x_low)
    T a = __fma(y, high, SHIFTER - shifted), b = y * low;
    T x = (a + b) * LN2;
    T x_low = __mad(a + b, LN2_LOW, __mad(b, LN2, __fma(a, LN2, -x)));
    T sum = 1 + x;
    return apply_exponent(sum + __mad(x * x, expm1_polynomial(x), __mad(x_low, sum, (1 - sum) + x)), shifted);
}

// x^n for n from 0 to 7. A constant n folds it to the multiplications that are needed.
#for T in floating
static T small_power(T x, int n) {
    T square = x * x;
    return __select(n & 1, x, 1) * __select(n & 2, square, 1) * __select(n & 4, square * square, 1);
}

// Its special values are just those that infinities and NaNs give in the product.
#for T in floating
#lift
T powr(T x, T y) {
    T high, low;
    T estimate = precise_log2(x, &high, &low);
    T result = exp2_of_product(y, estimate, high, low);
    if (is_exact_exponent(y)) {
        if ((y > 0) & (y < 8) & (__trunc(y) == y)) result = small_power(__select(x < 0, (T)NAN, __fabs(x)), (int)y);
        else result = compensated_exp2_of_product(y, estimate, high, low);
    }
    return result;
}

#for T in floating
#lift
T pow(T x, T y) {
    // Programs often square this way, with a constant that then folds the rest away.
    if (y == 2) return x * x;
    T result = powr(__fabs(x), y);
    if ((as_T_signed(x) < 0) | (result != result)) {
        bool is_integer = __trunc(y) == y;
        result = __select((y == 0) | ((__fabs(x) == 1) & ((x == 1) | is_integer)), (T)1, result);
        result = __select(is_integer & (__trunc(0.5f * y) != 0.5f * y), __copysign(result, x), result);
        result = __select(!is_integer & (x < 0) & (x > -INFINITY), (T)NAN, result);
    }
    return result;
}

// |x| to the power y (1 + error), with the sign of x if n is odd.
#for T in floating
static T signed_power(T x, int n, T y, T error, bool may_be_exact) {
    T high, low;
    T estimate = precise_log2(__fabs(x), &high, &low);
    low = __mad(estimate, error, low);
    T result = exp2_of_product(y, estimate, high, low);
    if (may_be_exact) result = compensated_exp2_of_product(y, estimate, high, low);
    return __select(n & 1, __copysign(result, x), result);
}

#for T in floating
#lift
T pown(T x, int n) {
    if ((uint)n < 8) return small_power(x, n);
    // A float cannot represent every int, but it represents each of these two parts.
    T y = n;
    return signed_power(x, n, y, ((T)(n & ~255) - y + (T)(n & 255)) / y, (uint)n < (T_BITS == 32 ? 16 : 34));
}

#for T in floating
#lift
T rootn(T x, int n) {
    T y = 1 / (T)n;
    return __select((n == 0) | ((x < 0) & !(n & 1)), (T)NAN, signed_power(x, n, y, __fma(-y, n, 1), true));
}
