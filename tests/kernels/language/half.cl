// Arithmetic on half rounds at each step.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// 2049 is halfway between two halves.
//> launch steps
//> in = ushort[] 0x6800 0x3c00 0x7bff 1
//> step = ushort 0x3c00
kernel void steps(global half* in, half step) {
    half large = in[0], one = in[1], largest = in[2], smallest = in[3];
    CHECK(large + one + step == 2048 && large + (one + step) == 2050 && large + 1.0f == 2049);
    CHECK(isinf(largest * 2 / 2) && smallest / 2 == 0 && smallest * 3 / 2 == 0x1p-23f);
    CHECK((one / 3) * 3 == 1 && one / 3 == 0.333251953125f && fma(large, one, smallest + one) == 2048);
    CHECK(fma(large + 2, one / 2, -smallest) == 1025 && as_ushort(-(one - one)) == 0x8000);
    large += 3;
    CHECK(large == 2052 && ++one == 2 && !(one - 2) && (one ? 1 : 0));
    CHECK(sizeof(one + 1) == 2 && sizeof(one + 1.0f) == 4 && sizeof(half3) == 8 && sizeof(1.0h) == 2);
}

// The double is just above a tie, which a float would round it to.
//> launch conversions
//> in = double[] 1.0004882812500002 -70000 2049
kernel void conversions(global double* in) {
    CHECK(as_ushort((half)in[0]) == 0x3c01 && as_ushort(1.0004882812500002h) == 0x3c01 && 0x1.8p1h == 3);
    CHECK(convert_half_rtz(in[1]) == -HALF_MAX && convert_half_rtp((long)in[1]) == -HALF_MAX && isinf((half)in[1]));
    CHECK(convert_half_rtp((int)in[2]) == 2050 && convert_half_rtn((ushort)in[2]) == 2048);
    CHECK(convert_char_sat((half)in[2]) == 127 && convert_int_rtp((half)in[0]) == 2 && (short)(half)in[2] == 2048);
}

//> launch vectors 19
//> data = ushort[76] fill 0x3c00 0x4000 0xc200 0x3800
//> expect data = ushort[76] fill 0x3a00 0xc000 0x4600 0x4000
kernel void vectors(global half4* data) {
    half4 v = data[get_global_id(0)];
    short4 is_negative = v < 0.0h;
    CHECK(all(is_negative == (short4)(0, 0, -1, 0)) && dot(v, v) == 14.25f && all(isnan(v) == (short)0));
    CHECK(all(vload2(1, (global half*)data + 4 * get_global_id(0)) == v.hi) && all(fmax(v, 1.0h).odd == (half2)(2, 1)));
    data[get_global_id(0)] = select(v * v + v, v + 1.0h, is_negative).wzyx;
}

//> launch print
//> prints 0.333 1.5,-2.0
kernel void print() { printf("%.3f %.1v2hf\n", 1.0h / 3, (half2)(1.5h, -2)); }

//> launch images
//> in = image 2x1 RGBA HALF_FLOAT ushort[] 0x3c00 0x4000 1 0xfc00 0 0 0 0
//> out = image 1x1 RGBA UNORM_INT8 uchar[4]
//> expect out = uchar[] 64 128 0 0
kernel void images(read_only image2d_t in, write_only image2d_t out) {
    half4 pixel = read_imageh(in, (int2)0);
    CHECK(all(as_ushort4(pixel) == (ushort4)(0x3c00, 0x4000, 1, 0xfc00)));
    write_imageh(out, (int2)0, pixel / 4.0h);
}
