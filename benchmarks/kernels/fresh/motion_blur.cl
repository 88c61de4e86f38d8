// Averages samples along each pixel's own direction of travel.
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void motion_blur(read_only image2d_t in, write_only image2d_t out, int samples) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 here = convert_float2(at) + 0.5f, step = (here - (float2)(480, 270)) / 400;
    float4 sum = 0;
    for (int k = 0; k < samples; k++) sum += read_imagef(in, linear, here - k * step);
    write_imagef(out, at, sum / samples);
}
