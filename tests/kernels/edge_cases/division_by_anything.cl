// Some work-items divide by zero, and some divide the most negative number by -1. The others get the exact quotient.
//> launch divide 20
//>   dividends = long[20] fill 100 7 0 101
//>   divisors = long[20] fill 7 0 -1 10
//>   out = long[40]
//>   expect out = long[40] fill 224 32 _ _ _ _ 160 16
#define DIVIDE(T) { \
    T x = dividends[id] ? dividends[id] : 1L << (8 * sizeof(T) - 1), y = divisors[id]; \
    T##4 xs = x, ys = y; \
    sums += (long2)(x / y, x % y); \
    sums += (long2)((xs / ys).z, (xs % ys).w); \
}

kernel void divide(global const long* dividends, global const long* divisors, global long2* out) {
    size_t id = get_global_id(0);
    long2 sums = 0;
    DIVIDE(char) DIVIDE(uchar) DIVIDE(short) DIVIDE(ushort) DIVIDE(int) DIVIDE(uint) DIVIDE(long) DIVIDE(ulong)
    out[id] = sums;
}
