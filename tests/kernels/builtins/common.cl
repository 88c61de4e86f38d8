kernel void common() {
    CHECK(clamp(5.0f, 1.0f, 2.0f) == 2 && clamp(-5.0, 1.0, 2.0) == 1 && clamp(NAN, 1.0f, 2.0f) == 1);
    CHECK(min(1.0f, -2.0f) == -2 && all(max((double2)(1, 3), 2.0) == (double2)(2, 3)));
    CHECK(mix(2.0f, 10.0f, 0.25f) == 4 && all(mix((float2)(0, 4), (float2)(2, 0), 0.5f) == (float2)(1, 2)));
    CHECK(all(step(1.0f, (float3)(0.5f, 1, 2)) == (float3)(0, 1, 1)));
    CHECK(all(smoothstep(2.0, 6.0, (double4)(0, 3, 4, 9)) == (double4)(0, 0.15625, 0.5, 1)));
    CHECK(all(as_uint4(sign((float4)(-7, -0.0f, NAN, 0.1f))) == (uint4)(0xbf800000, 0x80000000, 0, 0x3f800000)));
}
