// Each group normalizes one row of halves.
kernel void layer_norm(global const half* in, global const float* gain, global half* out, int columns) {
    local float2 partial[64];
    int lid = get_local_id(0), row = get_group_id(0) * columns;
    float2 sums = 0;
    for (int k = lid; k < columns; k += get_local_size(0)) {
        float x = vload_half(row + k, in);
        sums += (float2)(x, x * x);
    }
    partial[lid] = sums;
    for (int step = 1; step < 64; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid % (2 * step) == 0) partial[lid] += partial[lid + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float mean = partial[0].x / columns, scale = rsqrt(partial[0].y / columns - mean * mean + 1e-5f);
    for (int k = lid; k < columns; k += get_local_size(0))
        vstore_half((vload_half(row + k, in) - mean) * scale * gain[k], row + k, out);
}
