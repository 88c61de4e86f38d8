// Floating-point literals, conversions and contraction.

kernel void literals() {
    CHECK(as_uint(1.f) == 0x3f800000 && .5f == 5e-1F && 1E+2 == 100 && sizeof 1.0 == 8 && 0.1f != 0.1 && 09.5 == 9.5);
    CHECK(0x1.8p1f == 3 && 0x.8p0 == 0.5 && 0X10P-4 == 1 && as_uint(0x1p-149f) == 1 && as_ulong(0x1p-1074) == 1);
    CHECK(as_uint(0x1.000001p0f) == 0x3f800000 && as_uint(0x1.000003p0f) == 0x3f800002);
    CHECK(as_uint(0x1.00000100000000000000000000000000001p0f) == 0x3f800001);
    CHECK(0x1p-150f == 0 && as_uint(0x1.1p-150f) == 1 && 0x1.ffffffp127f == INFINITY && 0x1p99999f == INFINITY);
    CHECK(as_uint(FLT_MAX) == 0x7f7fffff && as_uint(M_PI_F) == 0x40490fdb && as_ulong(M_E) == 0x4005bf0a8b145769);
}

kernel void conversions() {
    float x = -2.7f, nan = NAN, zero = 0;
    CHECK((int)x == -2 && (uint)3e9f == 3000000000u && (float)ULONG_MAX == 0x1p64f && (double)x != -2.7);
    CHECK(nan != nan && !(nan < x) && !(nan >= x) && nan && !-zero && as_uint(-zero) == 0x80000000);
    x++;
    CHECK(x == -2.7f + 1);
}

float separate(float a, float b, float c) {
#pragma OPENCL FP_CONTRACT OFF
    return a * b + c;
}

kernel void contraction() {
    float a = 1 + 0x1p-12f, c = 1 + 0x1p-11f, sum = -c, error = mad(a, a, -c);
    sum += a * a;
    CHECK(a * a - c == error && -c + a * a == error && c - a * a == -error && sum == error);
    CHECK(separate(a, a, -c) == 0);
}
