// Adds a bias and applies GELU, eight values at a time.
kernel void gelu(global const float8* in, global const float8* bias, global float8* out, uint columns) {
    size_t i = get_global_id(0);
    float8 x = in[i] + bias[i % columns];
    out[i] = 0.5f * x * (1 + tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}
