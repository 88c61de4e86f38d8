// Pairs of bytes against plain int arithmetic, and the wider types at their limits.

#define SATURATE(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define CHECK_BYTES(T, low, high) { \
    T x = get_global_id(0) * 5, y = get_global_id(1) * 17, z = x * 7 + y * 3; \
    CHECK(abs(x) == (x < 0 ? -x : x)); \
    CHECK(abs_diff(x, y) == (x < y ? y - x : x - y)); \
    CHECK(add_sat(x, y) == SATURATE(x + y, low, high)); \
    CHECK(sub_sat(x, y) == SATURATE(x - y, low, high)); \
    CHECK(mad_sat(x, y, z) == SATURATE(x * y + z, low, high)); \
    CHECK(hadd(x, y) == (x + y) >> 1); \
    CHECK(rhadd(x, y) == (x + y + 1) >> 1); \
    CHECK(mul_hi(x, y) == x * y >> 8); \
    CHECK(mad_hi(x, y, z) == (T)((x * y >> 8) + z)); \
    CHECK(min(x, y) == (x < y ? x : y) && max(x, y) == (x < y ? y : x)); \
    CHECK(rotate(x, y) == (T)((uchar)x * 0x101 << (y & 7) >> 8)); \
    CHECK(upsample(x, (uchar)y) == x * 256 + (uchar)y); \
}

//> launch bytes 256x16
kernel void bytes() {
    CHECK_BYTES(char, -128, 127)
    CHECK_BYTES(uchar, 0, 255)
}

kernel void limits() {
    CHECK(abs(INT_MIN) == 0x80000000u && abs(LONG_MIN) == 0x8000000000000000ul);
    CHECK(abs_diff(LONG_MIN, LONG_MAX) == ULONG_MAX);
    CHECK(add_sat(LONG_MAX, 1L) == LONG_MAX && sub_sat(LONG_MIN, 1L) == LONG_MIN && sub_sat(1ul, 2ul) == 0);
    CHECK(hadd(ULONG_MAX, ULONG_MAX - 1) == ULONG_MAX - 1 && rhadd(LONG_MAX, LONG_MAX - 1) == LONG_MAX);
    CHECK(mul_hi(ULONG_MAX, ULONG_MAX) == ULONG_MAX - 1 && mul_hi(-1L, 1L) == -1);
    CHECK(mad_sat(LONG_MAX, 2L, LONG_MIN) == LONG_MAX - 1 && mad_sat(LONG_MIN, -1L, -1L) == LONG_MAX);
    CHECK(mad_sat(LONG_MIN, 2L, 5L) == LONG_MIN && mad_sat(-3L, 4L, 5L) == -7);
    CHECK(mad_sat(ULONG_MAX, 1ul, 1ul) == ULONG_MAX && mad_sat(1ul << 32, 1ul << 32, 0ul) == ULONG_MAX);
    CHECK(upsample(-2, 5u) == -0x1fffffffbL && upsample((ushort)0xffff, (ushort)1) == 0xffff0001u);
    CHECK(mul24(-0x800000, 2) == -0x1000000 && mad24(0xffffffu, 2u, 3u) == 0x2000001u);
}

kernel void bits() {
    CHECK(clz((char)0) == 8 && clz((short)1) == 15 && clz(-1) == 0 && clz(1ul << 40) == 23);
    CHECK(ctz((uchar)0) == 8 && ctz(48) == 4 && ctz(0L) == 64);
    CHECK(popcount((char)-1) == 8 && popcount(0xf0f0f0f0f0ul) == 20);
    CHECK(rotate(0x80000001u, 33u) == 3 && rotate(1L, -1L) == LONG_MIN);
}

kernel void vectors() {
    CHECK(all(abs((int3)(-1, 2, INT_MIN)) == (uint3)(1, 2, 0x80000000u)));
    CHECK(all(clamp((short4)(-9, 0, 3, 9), (short)-1, (short)4) == (short4)(-1, 0, 3, 4)));
    CHECK(all(max((uint2)(1, UINT_MAX), 7u) == (uint2)(7, UINT_MAX)));
    CHECK(all(min((long8)(5), (long8)(1, 9, 2, 8, 3, 7, 4, 6)) == (long8)(1, 5, 2, 5, 3, 5, 4, 5)));
    CHECK(all(upsample((char16)(-1), (uchar16)(2)) == (short16)(-254)));
}
