// Vector literals, components and operators.

#define SAME(a, ...) all((a) == (__VA_ARGS__))

constant int4 corner = (int4)(1, (int2)(2, 3), 4);
constant float2 pairs[] = {(float2)(1, 2), {3, 4}, (float){5}};
typedef int triple __attribute__((ext_vector_type(3)));

kernel void literals() {
    int x = 7;
    int4 splat = x, braced = {1, corner.yz, 4}, zero = {0};
    CHECK(SAME(splat, (int4)(7, 7, 7, 7)) && SAME(braced, corner) && SAME(zero, 0) && SAME(corner, (int4){1, 2, 3, 4}));
    CHECK((int4)(x, 2, 3, 4).x == 7 && SAME((float2)x, 7) && SAME((float2)(float)x, 7) && SAME((int2)true, -1));
    int2* literal = &(int2){x, 2};
    CHECK(literal->x == 7 && (int2){3, x}.y == 7 && SAME((int2)(true), 1));
    CHECK(pairs[1].y == 4 && pairs[2].y == 5 && sizeof pairs == 24);
    CHECK(sizeof(float3) == 16 && vec_step(triple) == 4 && vec_step(x) == 1 && _Alignof(long16) == 128);
}

kernel void components() {
    int8 v = (int8)(0, 1, 2, 3, 4, 5, 6, 7);
    CHECK(SAME(v.hi, (int4)(4, 5, 6, 7)) && SAME(v.odd.lo, (int2)(1, 3)) && SAME(v.s70, (int2)(7, 0)));
    CHECK(SAME(v.lo.wzyx, (int4)(3, 2, 1, 0)) && v.lo.rgba.b == 2);
    CHECK((v + 1).even.y == 3 && v.s0123456701234567.sF == 7);
    v.s10 = v.s01;
    v.hi.even += 10;
    v.s7++;
    CHECK(SAME(v, (int8)(1, 0, 2, 3, 14, 5, 16, 8)));
    int i = 4;
    v[i] = v[i + 1] + (v * 2)[i - 1] + v.hi[i - 2] + corner[i - 1];
    CHECK(v.s4 == 31);
    int3 t = (int3)(1, 2, 3);
    t.hi = (int2)(8, 9);
    CHECK(t.z == 8 && t.hi.x == 8 && t.odd.x == 2);
}

kernel void operators() {
    uchar2 bytes = (uchar2)(200, 1);
    float2 f = (float2)(0, 2);
    double2 d = (double2)(1, 2);
    CHECK(SAME(bytes + bytes, (uchar2)(144, 2)) && SAME(bytes << 9, (uchar2)(144, 2)));
    CHECK(SAME(~bytes, (uchar2)(55, 254)));
    CHECK(SAME(bytes > (uchar)1, (char2)(-1, 0)) && SAME(d == 2, (long2)(0, -1)) && SAME(!f, (int2)(-1, 0)));
    CHECK(SAME(f && 1, (int2)(0, -1)) && SAME(f || f.yx, -1) && SAME(2 * f - 1.0, (float2)(-1, 3)));
    CHECK(SAME((int2)(-1, 1) ? f : 5, (float2)(0, 5)) && SAME((uint2)(1, 1u << 31) ? 1 : 2, (int2)(2, 1)));
    CHECK(SAME(f.x ? f : -f, (float2)(0, -2)) && SAME(bytes++, (uchar2)(200, 1)) && bytes.y == 2);
}

kernel void reinterpretation() {
    uint word = 0x04030201;
    CHECK(SAME(as_uchar4(word), (uchar4)(1, 2, 3, 4)) && as_uint(as_short2(word)) == word);
    CHECK(as_ulong((float2)(1, as_float(word))) == 0x040302013f800000 && as_char4(-1.0f).w == -65);
    CHECK(SAME(as_int3((int4)(1, 2, 3, word)), (int3)(1, 2, 3)) && as_long2((int3)(1, 2, word)).x == 0x200000001);
}

// Three components touch twelve bytes, and a swizzle only what it names.
//> launch partial
//>   three = int[] 1 2 3
//>   two = int[] 1 2
//>   expect three = int[] 4 3 2
//>   expect two = int[] 9 1
kernel void partial(global int3* three, global int4* two) {
    *three = (*three).zyx + 1;
    two->yx = (int2)(two->x, 9);
}

//> launch transfers
//>   p = short[] 0 1 2 3 4 5 6
//>   expect p = short[] 6 5 4 3 4 5 6
kernel void transfers(global short* p) { vstore3(vload3(1, p + 1).zyx, 0, p); }
