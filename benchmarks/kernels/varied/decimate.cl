// Shifts a complex signal down in frequency, filters it, and keeps every fifth sample.
kernel void decimate(global const short2* in, global const float* taps, global float2* out, int count, float frequency) {
    int i = get_global_id(0);
    float2 sum = 0;
    for (int k = 0; k < count; k++) sum += taps[k] * convert_float2(in[5 * i + k]);
    float phase = frequency * (i % 1000), c = cos(phase), s = sin(phase);
    out[i] = (float2)(sum.x * c + sum.y * s, sum.y * c - sum.x * s);
}
