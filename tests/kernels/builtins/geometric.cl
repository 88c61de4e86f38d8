#define NEAR(a, b) all(fabs((a) - (b)) <= 4e-7f * fabs(b))

kernel void products() {
    CHECK(dot(2.0f, 3.0f) == 6 && dot((float4)(1, 2, 3, 4), (float4)(5, 6, 7, 8)) == 70);
    CHECK(dot((double3)(1, 2, 3), (double3)(4, 5, 6)) == 32);
    CHECK(all(cross((float3)(1, 2, 3), (float3)(4, 5, 6)) == (float3)(-3, 6, -3)));
    CHECK(all(cross((double4)(1, 0, 0, 9), (double4)(0, 1, 0, 9)) == (double4)(0, 0, 1, 0)));
}

kernel void lengths() {
    CHECK(length(-2.0f) == 2 && length((float3)(2, 3, 6)) == 7 && length((float4)(0)) == 0);
    CHECK(length((float2)(0x3p120f, 0x4p120f)) == 0x5p120f && length((float2)(0x3p-149f, 0x4p-149f)) == 0x5p-149f);
    CHECK(length((double2)(0x3p1000, 0x4p1000)) == 0x5p1000 && length((double2)(0x3p-1074, 0x4p-1074)) == 0x5p-1074);
    CHECK(distance((float2)(1, 1), (float2)(4, 5)) == 5 && fast_distance((float2)(1, 1), (float2)(4, 5)) == 5);
    CHECK(fast_length((float4)(1)) == 2);
}

kernel void directions() {
    CHECK(NEAR(normalize((float2)(3, -4)), (float2)(0.6f, -0.8f)));
    CHECK(NEAR(normalize((float2)(0x3p120f, 0x4p120f)), (float2)(0.6f, 0.8f)));
    CHECK(NEAR(normalize((double2)(0x3p-1074, 0x4p-1074)), (double2)(0.6, 0.8)));
    CHECK(NEAR(normalize((float3)(-INFINITY, 5, INFINITY)), (float3)(-M_SQRT1_2_F, 0, M_SQRT1_2_F)));
    CHECK(all(normalize((float4)(0)) == 0) && all(fast_normalize((float3)(0)) == 0));
    CHECK(all(isnan(normalize((float2)(NAN, 1)))) && fabs(normalize(-3.0f) + 1) < 4e-7f);
    CHECK(NEAR(fast_normalize((float2)(3, 4)), (float2)(0.6f, 0.8f)));
}

kernel void components_of_very_different_magnitudes() {
    CHECK(all(normalize((float2)(0x1p66f, 0x1p-55f)) == (float2)(1, 0x1p-121f)));
    CHECK(all(normalize((float3)(-0x1p-22f, 0, -0x1p127f)) == (float3)(-0x1p-149f, 0, -1)));
    CHECK(all(normalize((float2)(0x1p-51f, 0x1p-149f)) == (float2)(1, 0x1p-98f)));
    CHECK(all(normalize((double2)(0x1p520, 0x1p-500)) == (double2)(1, 0x1p-1020)));
    CHECK(NEAR(normalize((float4)(FLT_MAX)), (float4)(0.5f)));
    CHECK(NEAR(fast_normalize((float2)(0x3p-90f, 0x4p-90f)), (float2)(0.6f, 0.8f)));
    CHECK(NEAR(fast_normalize((float2)(0x3p90f, 0x4p90f)), (float2)(0.6f, 0.8f)));
    CHECK(length((float2)(0x1p66f, 0x1p-149f)) == 0x1p66f && distance(0x1p-149f, -0x1p-149f) == 0x1p-148f);
}
