kernel void comparisons() {
    float4 x = (float4)(1, 2, 3, NAN), y = 2;
    CHECK(all(isequal(x, y) == (int4)(0, -1, 0, 0)) && all(isnotequal(x, y) == (int4)(-1, 0, -1, -1)));
    CHECK(all(isless(x, y) == (int4)(-1, 0, 0, 0)) && all(islessequal(x, y) == (int4)(-1, -1, 0, 0)));
    CHECK(all(isgreater(x, y) == (int4)(0, 0, -1, 0)) && all(isgreaterequal(x, y) == (int4)(0, -1, -1, 0)));
    CHECK(all(islessgreater(x, y) == (int4)(-1, 0, -1, 0)));
    CHECK(all(isordered(y, x) == (int4)(-1, -1, -1, 0)) && all(isunordered(y, x) == (int4)(0, 0, 0, -1)));
    CHECK(isless(1.0, 2.0) == 1 && sizeof(isless(1.0, 2.0)) == 4);
}

kernel void classes() {
    double4 x = (double4)(-0x1p-1074, 1, -INFINITY, fabs(NAN));
    CHECK(all(isfinite(x) == (long4)(-1, -1, 0, 0)) && all(isinf(x) == (long4)(0, 0, -1, 0)));
    CHECK(all(isnan(x) == (long4)(0, 0, 0, -1)) && all(isnormal(x) == (long4)(0, -1, 0, 0)));
    CHECK(all(signbit(x) == (long4)(-1, 0, -1, 0)) && signbit(-0.0f) == 1);
}

kernel void top_bits() {
    CHECK(any(1) == 0 && any(-1) == 1 && all((char)-128) == 1 && all(1L) == 0);
    CHECK(any((short3)(1, 1, -1)) == 1 && any((short3)(1)) == 0 && all((int3)(-1, -1, 1)) == 0);
    char16 v = 1;
    CHECK(!any(v) && all(-v));
    v.sd = -1;
    CHECK(any(v) && !all(-v));
}

kernel void selections() {
    CHECK(select(1.0f, 2.0f, 1) == 2 && select(1L, 2L, 0ul) == 1);
    CHECK(all(select((float3)(1), (float3)(2), (int3)(1, -1, 0)) == (float3)(1, 2, 1)));
    CHECK(all(select((char2)(1), (char2)(2), (uchar2)(127, 128)) == (char2)(1, 2)));
    CHECK(bitselect((uchar)0xf0, (uchar)0x0f, (uchar)0x3c) == 0xcc && bitselect(3.0, -1.0, -0.0) == -3);
}

kernel void shuffles() {
    CHECK(all(shuffle((float4)(1, 2, 3, 4), (uint2)(3, 5)) == (float2)(4, 2)));
    CHECK(all(shuffle((char2)(1, 2), (uchar4)(1, 0, 255, 2)) == (char4)(2, 1, 2, 1)));
    CHECK(all(shuffle2((long2)(1, 2), (long2)(3, 4), (ulong4)(3, 0, 6, 5)) == (long4)(4, 1, 3, 2)));
}
