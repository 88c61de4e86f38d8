// Integer functions. min, max and clamp are in common.cl.

#for T in integer
#lift
T_unsigned abs(T x) {
    if (T_IS_SIGNED) return __max(x, -x);
    else return x;
}

#for T in integer
#lift
T_unsigned abs_diff(T x, T y) { return __max(x, y) - __min(x, y); }

#for T in integer
#lift
T add_sat(T x, T y) { return __add_sat(x, y); }

#for T in integer
#lift
T sub_sat(T x, T y) { return __sub_sat(x, y); }

#for T in integer
#lift
T mul_hi(T x, T y) { return __mul_hi(x, y); }

#for T in integer
#lift
T rotate(T x, T y) { return __rotate(x, y); }

#for T in integer
#lift
T clz(T x) { return __clz(x); }

#for T in integer
#lift
T ctz(T x) { return __ctz(x); }

#for T in integer
#lift
T popcount(T x) { return __popcount(x); }

// A sum is twice the shared bits plus the differing ones, so these never overflow.
#for T in integer
#lift
T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }

#for T in integer
#lift
T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }

#for T in integer
#lift
T mad_hi(T a, T b, T c) { return __mul_hi(a, b) + c; }

// The exact result is formed in two halves, and fits if the high one is only the extension of the low one.
#for T in integer
#lift
T mad_sat(T a, T b, T c) {
    T low = a * b + c;
    T high = __mul_hi(a, b) + ((T_unsigned)low < (T_unsigned)c) - (c < 0);
    return __select(high == (T)-(low < 0), low, __select(high < 0, (T)T_MIN, T_MAX));
}

#for T in char uchar short ushort int uint
#lift
T_wide upsample(T high, T_unsigned low) { return (T_wide)high << T_BITS | low; }

#for T in int uint
#lift
T mul24(T x, T y) { return x * y; }

#for T in int uint
#lift
T mad24(T a, T b, T c) { return a * b + c; }
