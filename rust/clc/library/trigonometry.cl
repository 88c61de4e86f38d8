// Trigonometric functions and their inverses.

// x minus the nearest multiple of pi / 2. The low bits of `quadrant` receive that multiple.
#for T in floating
static T reduce_small_angle(T x, T_signed* quadrant) {
    T shifted = __mad(x, M_2_PI, SHIFTER);
    T n = shifted - SHIFTER;
    *quadrant = as_T_signed(shifted);
    return __fma(n, -HALF_PI_LOWER, __fma(n, -HALF_PI_LOW, __fma(n, -HALF_PI, x)));
}

// For any angle: three parts of pi / 2 are not enough for a large one.
static float reduce_angle(float x, int* quadrant) {
    float reduced = reduce_small_angle(x, quadrant);
    if (__fabs(x) >= 0x1p17f) {
        long wide_quadrant;
        reduced = reduce_angle((double)x, &wide_quadrant);
        *quadrant = wide_quadrant;
    }
    return reduced;
}

static double reduce_angle(double x, long* quadrant) {
    double reduced = reduce_small_angle(x, quadrant);
    if (__fabs(x) >= 0x1p40) {
        reduced = __libm("quadrant_rest", x);
        *quadrant = as_long(__libm("quadrant", x) + 0x1.8p52);
    }
    return reduced;
}

#for T in floating
static T small_sin(T x) { return x * __mad(x * x, sin_polynomial(x * x), 1); }

#for T in floating
static T small_cos(T x) { return __mad(x * x, cos_polynomial(x * x), 1); }

// sin(quadrant pi / 2 + reduced). The cosine is the sine of the next quadrant.
#for T in floating
static T sin_in_quadrant(T reduced, T_signed quadrant) {
    T magnitude = __select(quadrant & 1, small_cos(reduced), small_sin(reduced));
    return as_T(as_T_signed(magnitude) ^ (quadrant & 2) << (T_BITS - 2));
}

#for T in floating
static T tan_in_quadrant(T reduced, T_signed quadrant) {
    T sine = small_sin(reduced), cosine = small_cos(reduced);
    return __select(quadrant & 1, -cosine, sine) / __select(quadrant & 1, sine, cosine);
}

#for T in floating
#lift
T sincos(T x, T* cosine) {
    T_signed quadrant;
    T reduced = reduce_angle(x, &quadrant);
    *cosine = sin_in_quadrant(reduced, quadrant + 1);
    return sin_in_quadrant(reduced, quadrant);
}

#for T in floating
#lift
T sin(T x) {
    T_signed quadrant;
    T reduced = reduce_angle(x, &quadrant);
    return sin_in_quadrant(reduced, quadrant);
}

#for T in floating
#lift
T cos(T x) {
    T_signed quadrant;
    T reduced = reduce_angle(x, &quadrant);
    return sin_in_quadrant(reduced, quadrant + 1);
}

#for T in floating
#lift
T tan(T x) {
    T_signed quadrant;
    T reduced = reduce_angle(x, &quadrant);
    return tan_in_quadrant(reduced, quadrant);
}

// sin(pi x + quadrant_offset pi / 2). Both reductions are exact.
#for T in floating
static T sinpi_with_offset(T x, int quadrant_offset) {
    T in_period = __mad(__rint(0.5f * x), -2, x);
    T shifted = __mad(in_period, 2, SHIFTER);
    T reduced = __mad(shifted - SHIFTER, -0.5f, in_period);
    return sin_in_quadrant(__fma(reduced, PI, reduced * PI_LOW), as_T_signed(shifted) + quadrant_offset);
}

#for T in floating
#lift
T sinpi(T x) {
    T sine = sinpi_with_offset(x, 0);
    return __select(sine == 0, __copysign(sine, x), sine);
}

// Adding 0 makes every zero positive.
#for T in floating
#lift
T cospi(T x) { return sinpi_with_offset(x, 1) + 0; }

#for T in floating
#lift
T tanpi(T x) { return sinpi(x) / cospi(x); }

// asin(magnitude) up to 0.5. Above that, acos(magnitude) / 2.
#for T in floating
static T reduced_asin(T magnitude) {
    T square = __select(magnitude > 0.5f, __mad(magnitude, -0.5f, 0.5f), magnitude * magnitude);
    T sine = __select(magnitude > 0.5f, __sqrt(square), magnitude);
    return __mad(sine * square, asin_polynomial(square), sine);
}

#for T in floating
#lift
T asin(T x) {
    T angle = reduced_asin(__fabs(x));
    return __copysign(__select(__fabs(x) > 0.5f, __mad(angle, -2, PI / 2), angle), x);
}

#for T in floating
#lift
T acos(T x) {
    T angle = __copysign(reduced_asin(__fabs(x)), x);
    return __select(__fabs(x) > 0.5f, __mad(angle, 2, __select(x < 0, PI, 0)), PI / 2 - angle);
}

// The angle of a point with no negative coordinate.
#for T in floating
static T first_quadrant_angle(T y, T x) {
    T ratio = __select(y > x, x, y) / __select(y > x, y, x);
    T angle = __mad(ratio * ratio * ratio, atan_polynomial(ratio * ratio), ratio);
    return __select(y > x, PI / 2 - (angle - PI_LOW / 2), angle);
}

#for T in floating
#lift
T atan(T x) { return __copysign(first_quadrant_angle(__fabs(x), (T)1), x); }

#for T in floating
#lift
T atan2(T y, T x) {
    // Two zeros or two infinities have no ratio.
    T diagonal = __select(y == 0, (T)0, PI / 4);
    T angle = __select(__fabs(y) == __fabs(x), diagonal, first_quadrant_angle(__fabs(y), __fabs(x)));
    return __copysign(__select(as_T_signed(x) < 0, PI - angle, angle), y);
}

// Dividing, unlike multiplying by the reciprocal, makes the right angles exact.
#for T in floating
#lift
T asinpi(T x) { return asin(x) / PI; }

#for T in floating
#lift
T acospi(T x) { return acos(x) / PI; }

#for T in floating
#lift
T atanpi(T x) { return atan(x) / PI; }

#for T in floating
#lift
T atan2pi(T y, T x) { return atan2(y, x) / PI; }
