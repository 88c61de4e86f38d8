#define CHECK_MODES(T, x, nearest, zero, up, down) \
    CHECK(convert_##T##_rte(x) == nearest && convert_##T##_rtz(x) == zero); \
    CHECK(convert_##T##_rtp(x) == up && convert_##T##_rtn(x) == down)

kernel void to_floats() {
    CHECK_MODES(float, 16777219, 16777220, 16777218, 16777220, 16777218);
    CHECK_MODES(float, -16777217, -16777216, -16777216, -16777216, -16777218);
    CHECK_MODES(float, INT_MAX, 0x1p31f, 0x1.fffffep30f, 0x1p31f, 0x1.fffffep30f);
    CHECK_MODES(float, INT_MIN, -0x1p31f, -0x1p31f, -0x1p31f, -0x1p31f);
    CHECK_MODES(float, (uchar)255, 255, 255, 255, 255);
    CHECK_MODES(float, ULONG_MAX, 0x1p64f, 0x1.fffffep63f, 0x1p64f, 0x1.fffffep63f);
    CHECK_MODES(double, LONG_MAX, 0x1p63, 0x1.fffffffffffffp62, 0x1p63, 0x1.fffffffffffffp62);
    CHECK_MODES(double, UINT_MAX, 4294967295.0, 4294967295.0, 4294967295.0, 4294967295.0);
    CHECK_MODES(float, 1e300, INFINITY, FLT_MAX, INFINITY, FLT_MAX);
    CHECK_MODES(float, -1e-300, 0, 0, 0, -0x1p-149f);
    CHECK_MODES(float, (double)-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY);
    CHECK(isnan(convert_float_rtp((double)NAN)));
    CHECK(all(convert_float2_rtp((int2)(1, 16777217)) == (float2)(1, 16777218)));
}

kernel void to_integers() {
    CHECK_MODES(int, -2.5f, -2, -2, -2, -3);
    CHECK_MODES(uchar, 3.5, 4, 3, 4, 3);
    CHECK(convert_uchar_sat(-1) == 0 && convert_char_sat(200u) == 127 && convert_long_sat(ULONG_MAX) == LONG_MAX);
    CHECK(all(convert_short4_sat_rte((float4)(NAN, 1e9f, -INFINITY, 0.5f)) == (short4)(0, 32767, -32768, 0)));
}
