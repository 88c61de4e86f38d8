// Turns the hue of a float image.
kernel void hue(read_only image2d_t in, write_only image2d_t out, float turn) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 p = read_imagef(in, at);
    float high = fmax(p.x, fmax(p.y, p.z)), range = high - fmin(p.x, fmin(p.y, p.z)) + 1e-6f, h;
    if (high == p.x) h = (p.y - p.z) / range;
    else if (high == p.y) h = 2 + (p.z - p.x) / range;
    else h = 4 + (p.x - p.y) / range;
    h = fmod(h + turn + 6, 6);
    float rising = high - range * (1 - (h - floor(h))), falling = high - range * (h - floor(h)), low = high - range;
    switch ((int)h) {
        case 0: p.xyz = (float3)(high, rising, low); break;
        case 1: p.xyz = (float3)(falling, high, low); break;
        case 2: p.xyz = (float3)(low, high, rising); break;
        case 3: p.xyz = (float3)(low, falling, high); break;
        case 4: p.xyz = (float3)(rising, low, high); break;
        default: p.xyz = (float3)(high, low, falling);
    }
    write_imagef(out, at, p);
}
