// A padded 3x3 convolution layer with ReLU.
kernel void conv_layer(global const float* in, global const float* weights, global float* out, int channels, int size) {
    int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++) {
                int column = x + dx - 1, row = y + dy - 1;
                if (column >= 0 && column < size && row >= 0 && row < size)
                    sum += in[(c * size + row) * size + column] * weights[((filter * channels + c) * 3 + dy) * 3 + dx];
            }
    out[(filter * size + y) * size + x] = fmax(sum, 0);
}
