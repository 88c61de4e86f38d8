// The options that trade accuracy for speed stay within the specification's bounds.
//> options -cl-fast-relaxed-math

//> launch powers 4
//> x = float[] 2 -3 -0.5 0
//> out = float[12]
//> expect out = float[] 8 4 0.6666667 -27 9 -1 -0.125 0.25 -0.16666667 0 0 0 within 8 ulp
kernel void powers(global float* x, global float* out) {
    size_t i = get_global_id(0);
    vstore3((float3)(pow(x[i], 3.0f), pown(x[i], 2), x[i] / 3), i, out);
}

// The product is 1 + 2^-9 + 2^-20, which a half cannot hold.
//> launch unrounded_product
//> in = ushort[] 0x3c01 0xbc02
kernel void unrounded_product(global half* in) { CHECK(in[0] * in[0] + in[1] == 0x1p-20f); }
