// One radix-2 pass of a Stockham transform.
kernel void fft_pass(global const float2* in, global float2* out, int span) {
    int i = get_global_id(0), half_size = get_global_size(0), k = i & (span - 1);
    float2 a = in[i], b = in[i + half_size];
    float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
    b = (float2)(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
    int j = (i << 1) - k;
    out[j] = a + b;
    out[j + span] = a - b;
}
