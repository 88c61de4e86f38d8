// Comparisons and selections, and the shuffles.

#for T in floating
#lift mask
int isequal(T x, T y) { return x == y; }

#for T in floating
#lift mask
int isnotequal(T x, T y) { return x != y; }

#for T in floating
#lift mask
int isgreater(T x, T y) { return x > y; }

#for T in floating
#lift mask
int isgreaterequal(T x, T y) { return x >= y; }

#for T in floating
#lift mask
int isless(T x, T y) { return x < y; }

#for T in floating
#lift mask
int islessequal(T x, T y) { return x <= y; }

#for T in floating
#lift mask
int islessgreater(T x, T y) { return (x < y) | (x > y); }

#for T in floating
#lift mask
int isordered(T x, T y) { return (x == x) & (y == y); }

#for T in floating
#lift mask
int isunordered(T x, T y) { return (x != x) | (y != y); }

#for T in floating
#lift mask
int isfinite(T x) { return __fabs(x) < INFINITY; }

#for T in floating
#lift mask
int isinf(T x) { return __fabs(x) == INFINITY; }

#for T in floating
#lift mask
int isnan(T x) { return x != x; }

#for T in floating
#lift mask
int isnormal(T x) { return (__fabs(x) >= SMALLEST_NORMAL) & isfinite(x); }

#for T in floating
#lift mask
int signbit(T x) { return as_T_signed(x) < 0; }

#for T in signed
#for N in widths
int any(TN x) {
    if (N == 1) return x < 0;
    else if (N == 3) return any(x.xy) | any(x.z);
    else return any(x.lo | x.hi);
}

#for T in signed
#for N in widths
int all(TN x) { return !any((TN)~x); }

#for T in number
#lift
T bitselect(T a, T b, T mask) {
    T_unsigned differing = as_T_unsigned(a) ^ as_T_unsigned(b);
    return as_T((T_unsigned)(as_T_unsigned(a) ^ (differing & as_T_unsigned(mask))));
}

// As with the ?: operator, a scalar chooses by being nonzero, and a vector's components by their top bits.
#for T in number
#for N in widths
TN select(TN a, TN b, T_signedN mask) {
    if (N == 1) return __select(mask, b, a);
    else return mask ? b : a;
}

#for T in number
#for N in widths
TN select(TN a, TN b, T_unsignedN mask) { return select(a, b, as_T_signedN(mask)); }

#for T in number
#for M in 2 4 8 16
#for N in 2 4 8 16
TN shuffle(TM x, T_unsignedN indices) {
    TN result;
    for (int i = 0; i < N; i++) result[i] = x[indices[i] & (M - 1)];
    return result;
}

#for T in number
#for M in 2 4 8 16
#for N in 2 4 8 16
TN shuffle2(TM x, TM y, T_unsignedN indices) {
    return select(shuffle(x, indices), shuffle(y, indices), (indices & (T_unsigned)M) != (T_unsigned)0);
}
