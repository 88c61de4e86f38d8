// Products and lengths of vectors.

#for T in floating
#for N in 1 2 3 4
T dot(TN a, TN b) {
    T sum = a[0] * b[0];
    if (N > 1) sum = __mad(a[1], b[1], sum);
    if (N > 2) sum = __mad(a[2], b[2], sum);
    if (N > 3) sum = __mad(a[3], b[3], sum);
    return sum;
}

// Both products are rounded, so that the cross product of a vector with itself is exactly zero.
#for T in floating
#for N in 3 4
TN cross(TN a, TN b) {
    TN result = (TN)(0);
    result.xyz = a.yzx * b.zxy - a.zxy * b.yzx;
    return result;
}

// Whether a sum of squares has overflowed, or lost digits to underflow.
#for T in floating
static bool is_out_of_range(T squares) {
    return (squares < BY_TYPE(0x1p-100f, 0x1p-960)) | (squares == INFINITY);
}

// The power of two that scales a vector whose sum of squares is out of range into range.
#for T in floating
static T get_scale_factor(T squares) {
    return __select(squares < 1, BY_TYPE(0x1p100f, 0x1p600), BY_TYPE(0x1p-100f, 0x1p-600));
}

#for T in floating
#for N in 1 2 3 4
T length(TN v) {
    T squares = dot(v, v);
    T result = __sqrt(squares);
    if (is_out_of_range(squares)) {
        TN scaled = v * get_scale_factor(squares);
        result = __sqrt(dot(scaled, scaled)) / get_scale_factor(squares);
    }
    return result;
}

#for T in floating
#for N in 1 2 3 4
T distance(TN a, TN b) { return length(a - b); }

#for T in floating
#for N in 1 2 3 4
TN normalize(TN v) {
    T squares = dot(v, v);
    if (is_out_of_range(squares)) {
        T scale = get_scale_factor(squares);
        TN scaled = v * scale;
        // Infinite components alone set the direction. A zero vector stays as it is.
        bool is_infinite = dot(scaled, scaled) == INFINITY;
        scaled = __select(is_infinite, __copysign(select((TN)(0), (TN)(1), (T_signedN)isinf(v)), v), scaled);
        T reciprocal = __rsqrt(__max(SMALLEST_NORMAL, dot(scaled, scaled)));
        // A small component of a large vector would underflow if it were scaled down first.
        return __select(is_infinite | (scale > 1), scaled * reciprocal, v * reciprocal * scale);
    }
    return v * __rsqrt(squares);
}

// The specification defines these two by this formula, with its overflow and underflow.
#for N in 1 2 3 4
float fast_length(floatN v) { return __sqrt(dot(v, v)); }

#for N in 1 2 3 4
float fast_distance(floatN a, floatN b) { return fast_length(a - b); }

#for N in 1 2 3 4
floatN fast_normalize(floatN v) { return normalize(v); }
