// The cosine transform of each 8x8 block, through local memory.
kernel void dct(global const float* in, global float* out, constant float* basis, int width) {
    local float block[8][8], rows[8][8];
    int u = get_local_id(0), v = get_local_id(1), at = get_global_id(1) * width + get_global_id(0);
    block[v][u] = in[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k < 8; k++) sum += basis[u * 8 + k] * block[v][k];
    rows[v][u] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (int k = 0; k < 8; k++) sum += basis[v * 8 + k] * rows[k][u];
    out[at] = sum;
}
