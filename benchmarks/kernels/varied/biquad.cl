// A recursive filter along each channel, with its state in memory.
kernel void biquad(global const float* in, global float* out, global float2* state, constant float* c, int samples) {
    int channel = get_global_id(0);
    global const float* x = in + channel * samples;
    global float* y = out + channel * samples;
    state[channel] = 0;
    for (int n = samples; n > 0; n--, x++, y++) {
        *y = c[0] * *x + state[channel].x;
        state[channel] = (float2)(c[1] * *x - c[3] * *y + state[channel].y, c[2] * *x - c[4] * *y);
    }
}
