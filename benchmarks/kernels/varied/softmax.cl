// Each item normalizes one row.
kernel void softmax(global const float* in, global float* out, int columns) {
    int row = get_global_id(0) * columns;
    float most = -INFINITY, sum = 0;
    for (int k = 0; k < columns; k++) most = fmax(most, in[row + k]);
    for (int k = 0; k < columns; k++) {
        float weight = exp(in[row + k] - most);
        out[row + k] = weight;
        sum += weight;
    }
    for (int k = 0; k < columns; k++) out[row + k] /= sum;
}
