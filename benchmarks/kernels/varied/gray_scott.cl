// Two chemicals react and diffuse on a grid that wraps.
kernel void gray_scott(global const float2* in, global float2* out, int size, float feed, float kill) {
    int x = get_global_id(0), y = get_global_id(1), mask = size - 1;
    float2 here = in[y * size + x];
    float2 around = in[y * size + (x + 1 & mask)] + in[y * size + (x - 1 & mask)] + in[(y + 1 & mask) * size + x] +
                    in[(y - 1 & mask) * size + x];
    float reaction = here.x * here.y * here.y;
    float2 change = (float2)(feed * (1 - here.x) - reaction, reaction - (feed + kill) * here.y);
    out[y * size + x] = here + (float2)(0.2f, 0.1f) * (around - 4 * here) + change;
}
