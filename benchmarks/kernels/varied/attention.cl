// One head of causal attention, with a running softmax.
#define D 32
kernel void attention(global const float* q, global const float* k, global const float* v, global float* out) {
    int row = get_global_id(0), base = get_global_id(1) * get_global_size(0) * D;
    float sum[D] = {0}, most = -INFINITY, total = 0;
    for (int j = 0; j <= row; j++) {
        float score = 0;
        for (int d = 0; d < D; d++) score += q[base + row * D + d] * k[base + j * D + d];
        float higher = fmax(most, score), fade = exp(most - higher), weight = exp(score - higher);
        for (int d = 0; d < D; d++) sum[d] = sum[d] * fade + weight * v[base + j * D + d];
        total = total * fade + weight;
        most = higher;
    }
    for (int d = 0; d < D; d++) out[base + row * D + d] = sum[d] / total;
}
