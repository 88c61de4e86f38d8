// The common functions. With arguments of mixed types the first overload wins, so floats come before integers.

#for T in floating
#lift
#lift except y
T min(T x, T y) { return __select(y < x, y, x); }

#for T in floating
#lift
#lift except y
T max(T x, T y) { return __select(x < y, y, x); }

#for T in int uint long ulong short ushort char uchar
#lift
#lift except y
T min(T x, T y) { return __min(x, y); }

#for T in int uint long ulong short ushort char uchar
#lift
#lift except y
T max(T x, T y) { return __max(x, y); }

#for T in float double int uint long ulong short ushort char uchar
#lift
#lift except low high
T clamp(T x, T low, T high) { return __min(high, __max(low, x)); }

#for T in floating
#lift
T degrees(T radians) { return radians * (T)(180 / M_PI); }

#for T in floating
#lift
T radians(T degrees) { return degrees * (T)(M_PI / 180); }

#for T in floating
#lift
#lift except weight
T mix(T x, T y, T weight) { return __mad(y - x, weight, x); }

#for T in floating
#lift
#lift except edge
T step(T edge, T x) { return __select(x < edge, (T)0, 1); }

#for T in floating
#lift
#lift except low high
T smoothstep(T low, T high, T x) {
    T t = clamp((x - low) / (high - low), (T)0, (T)1);
    return t * t * __mad(t, -2, 3);
}

#for T in floating
#lift
T sign(T x) { return __select(x != x, (T)0, __copysign(__select(x == 0, (T)0, 1), x)); }
