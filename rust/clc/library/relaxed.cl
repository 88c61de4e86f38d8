// With -cl-fast-relaxed-math, a call that resolves to the float form of a function calls its relaxed_ helper instead.

// The logarithm has no extra precision, and infinities and NaNs get no special treatment.
static float relaxed_powr(float x, float y) { return __select(y == 0, 1.0f, exp2(y * log2(x))); }

static float relaxed_pow(float x, float y) {
    float magnitude = relaxed_powr(__fabs(x), y);
    return __select((x < 0) & (__trunc(0.5f * y) != 0.5f * y), -magnitude, magnitude);
}

static float relaxed_pown(float x, int n) {
    float magnitude = relaxed_powr(__fabs(x), n);
    return __select((x < 0) & n, -magnitude, magnitude);
}
