// Twists an image about its center.
constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;

kernel void swirl(read_only image2d_t in, write_only image2d_t out, float strength) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 p = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(out)) - 0.5f;
    float radius = length(p), angle = atan2(p.y, p.x) + strength * radius;
    write_imagef(out, at, read_imagef(in, smooth, 0.5f + radius * (float2)(cos(angle), sin(angle))));
}
