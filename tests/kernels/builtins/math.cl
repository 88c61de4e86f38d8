// What the accuracy tests leave out: second results, exact results, and the vector forms.

#define SAME(a, b) ((a) == (b) && signbit(a) == signbit(b))

#define CHECK_TYPE(T, smallest, least_exponent) { \
    T whole, infinity = INFINITY, nothing = NAN, zero = 0; \
    int n; \
    CHECK(fract((T)-1.25, &whole) == 0.75 && whole == -2); \
    CHECK(fract(-smallest, &whole) == nextafter((T)1, zero) && whole == -1); \
    CHECK(SAME(fract(-infinity, &whole), -zero) && whole == -infinity); \
    CHECK(SAME(fract(-zero, &whole), -zero) && isnan(fract(nothing, &whole)) && isnan(whole)); \
    CHECK(modf((T)-2.5, &whole) == -0.5 && whole == -2); \
    CHECK(ilogb((T)0.75) == -1 && ilogb(smallest) == least_exponent && ilogb(infinity) == INT_MAX); \
    CHECK(ilogb(zero) == FP_ILOGB0 && ilogb(nothing) == FP_ILOGBNAN); \
    CHECK(logb((T)-8) == 3 && logb(zero) == -infinity && logb(-infinity) == infinity && isnan(logb(nothing))); \
    CHECK(nextafter(zero, (T)-1) == -smallest && SAME(nextafter(-smallest, (T)1), -zero)); \
    CHECK(SAME(nextafter(zero, -zero), -zero) && isnan(nextafter(zero, nothing))); \
    CHECK(nextafter((T)-1, -infinity) < -1 && isfinite(nextafter(infinity, zero))); \
    CHECK(remquo((T)1003, (T)-2, &n) == -1 && n == -(502 % 128)); \
    CHECK(isnan(remquo(infinity, (T)2, &n)) && n == 0); \
    CHECK(fmax(nothing, (T)1) == 1 && fmax((T)1, nothing) == 1 && fmax((T)1, (T)2) == 2); \
    CHECK(fmin(nothing, (T)1) == 1 && fmin((T)1, nothing) == 1 && fmin((T)1, (T)2) == 1); \
    CHECK(maxmag((T)-3, (T)2) == -3 && maxmag((T)-2, (T)2) == 2 && maxmag(nothing, (T)2) == 2); \
    CHECK(minmag((T)-3, (T)2) == 2 && minmag((T)2, (T)-2) == -2 && minmag((T)2, nothing) == 2); \
    CHECK(SAME(lgamma((T)1), zero) && lgamma((T)-3) == infinity); \
    CHECK(fabs(lgamma((T)(1 + 0x1p-20)) / -5.5047501e-7 - 1) < 1e-6 && fabs(lgamma((T)1e30) / 6.8077553e31 - 1) < 1e-6); \
    CHECK(fabs(lgamma_r((T)-0.5, &n) - 1.2655121) < 1e-6 && n == -1); \
    CHECK(fabs(lgamma_r((T)-1.5, &n) - 0.8600470) < 1e-6 && n == 1); \
    CHECK(SAME(sinpi((T)3), zero) && SAME(sinpi((T)-4), -zero) && SAME(cospi((T)-1.5), zero)); \
    CHECK(SAME(tanpi((T)3), -zero) && tanpi((T)2.5) == infinity && tanpi((T)1.5) == -infinity); \
    CHECK(pow((T)2, (T)10) == 1024 && pow((T)-3, (T)2) == 9 && pown((T)-3, 5) == -243); \
    CHECK(pow((T)1, nothing) == 1 && pow(nothing, zero) == 1 && pown(nothing, 0) == 1); \
    CHECK(exp2((T)least_exponent) == smallest && log2(smallest) == least_exponent); \
    CHECK(copysign((T)2, -zero) == -2 && mad((T)2, (T)3, (T)4) == 10); \
}

kernel void floats() CHECK_TYPE(float, 0x1p-149f, -149)

kernel void doubles() CHECK_TYPE(double, 0x1p-1074, -1074)

kernel void fused() {
    CHECK(fma(1 + FLT_EPSILON, 1 - FLT_EPSILON, -1.0f) == -0x1p-46f);
    CHECK(fma(1 + DBL_EPSILON, 1 - DBL_EPSILON, -1.0) == -0x1p-104);
    CHECK(isnan(nan(0u)) && isnan(nan(5ul)) && sizeof(nan(0ul)) == 8);
}

//> launch vectors
//>   exponents = int[4]
//>   expect exponents = int[] 4 0 -1 0
kernel void vectors(global int3* exponents) {
    CHECK(all(frexp((float3)(8, 0, -0.375f), exponents) == (float3)(0.5f, 0, -0.75f)));
    CHECK(all(ldexp((double2)(1, 3), 2) == (double2)(4, 12)));
    CHECK(all(ldexp((float2)(1, 3), (int2)(-1, 1)) == (float2)(0.5f, 6)));
    CHECK(all(fmax((float4)(-1, NAN, 1, 2), 0.0f) == (float4)(0, 0, 1, 2)));
    CHECK(all(hypot((float8)(3), (float8)(4)) == 5));
    local float16 cosines;
    CHECK(all(sincos((float16)(0), &cosines) == 0) && all(cosines == 1));
}

// Of millions of samples, this one had the largest error.
//> launch huge_tangent
//>   x = double[] -2.3944650533530716e187
//>   expect x = double[] 0.9233157864641108 within 4 ulp
kernel void huge_tangent(global double* x) { *x = tan(*x); }
