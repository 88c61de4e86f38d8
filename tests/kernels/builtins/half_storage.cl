// Each row is a number stored to nearest, towards zero, up and down.
//> launch store 10
//>   in = double[] 1 -0 1.00048828125 -1.00146484375 65520 -1e30 inf 2.98023223876953125e-8 6.1e-5 1.0004882812501
//>   out = ushort[40]
//>   expect out = ushort[] 0x3c00 0x3c00 0x3c00 0x3c00  0x8000 0x8000 0x8000 0x8000  0x3c00 0x3c00 0x3c01 0x3c00
//>     ... 0xbc02 0xbc01 0xbc01 0xbc02  0x7c00 0x7bff 0x7c00 0x7bff  0xfc00 0xfbff 0xfbff 0xfc00
//>     ... 0x7c00 0x7c00 0x7c00 0x7c00  0 0 1 0  0x3ff 0x3ff 0x400 0x3ff  0x3c01 0x3c00 0x3c01 0x3c00
kernel void store(global double* in, global half* out) {
    size_t i = get_global_id(0);
    vstore_half_rte(in[i], 4 * i, out);
    vstore_half_rtz(in[i], 4 * i + 1, out);
    vstore_half_rtp(in[i], 4 * i + 2, out);
    vstore_half_rtn(in[i], 4 * i + 3, out);
}

//> launch load
//>   in = ushort[] 0x3555 0x8000 1 0x83ff 0x400 0x7bff 0xfc00 0x7c01
//>   out = float[8]
//>   expect out = float[] 0.333251953125 -0 5.9604645e-8 -6.097555e-5 6.1035156e-5 65504 -inf nan
kernel void load(global half* in, global float8* out) {
    *out = vload_half8(0, in);
}

//> launch round_trip 9362
kernel void round_trip() {
    ushort bits = get_global_id(0) * 7, back;
    float number = vload_half(0, (half*)&bits);
    vstore_half(number, 0, (half*)&back);
    CHECK(isnan(number) ? (back & 0x7fff) > 0x7c00 : back == bits);
}

// Only the aligned forms give three components the size of four.
kernel void three_components() {
    ushort bits[8] = {0};
    vstorea_half3_rtz((float3)(1, 2, 3), 1, (half*)bits);
    CHECK(bits[3] == 0 && bits[4] == 0x3c00 && bits[7] == 0);
    CHECK(all(vloada_half3(1, (half*)bits) == (float3)(1, 2, 3)) && all(vload_half3(1, (half*)bits) == (float3)(0, 1, 2)));
}
